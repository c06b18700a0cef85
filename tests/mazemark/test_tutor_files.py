"""What `grade` makes of the files that tutors' pages save."""

import json
import re
import shutil
from pathlib import Path

import pytest

from mazemark._assignment.parsing import parse_scheme
from mazemark._feedback.pages.anonymity import NameRedactor
from mazemark._util.errors import GraderError
from submissions import marks_table, mazemark, write_tree
from tutoring import RIGHT, SCHEME, WRONG, marked_class

DEE, LAYOUT = "z5123456 Dee Vane", ("--layout", "tutorials/plain")


@pytest.fixture(scope="module")
def first_marked(tmp_path_factory):
    return marked_class(tmp_path_factory.mktemp("tutoring"))


class Course:
    def __init__(self, folder):
        self.folder, self.out, self.students = folder, folder / "out", {}
        for page in (folder / "tutors").iterdir():
            self.data = json.loads(re.search(r'id="data">(.*)</script>', page.read_text())[1])
            self.students |= {each["name"]: each for each in self.data["students"]}

    def marking(self, name, lines=(), **fields):
        student = self.students[name]
        [file] = student["files"]
        lines = [{"made_on": file, "line": n, "place": f"line {n}", "text": t} for n, t in lines]
        nothing = {"marks": {}, "items": [], "comment": "", "causes": [], "is_seen": False}
        return student["key"], nothing | {"made_on": student["version"], "lines": lines} | fields

    def saved(self, name, saves, items=None, **students):
        """Write a file as a page would. Each letter of `saves` names one."""
        work = {key: self.data[key] for key in ("format", "version", "grading")}
        markings = dict(self.marking(who, **fields) for who, fields in students.items())
        markings = {key: {"saved_in": saves[-1]} | each for key, each in markings.items()}
        work |= {"saves": list(saves), "items": items or {}, "students": markings}
        return write_tree(self.folder, {name: json.dumps(work)}) / name

    def take(self, *files, options=(), status=0):
        given = (word for file in files for word in ("--adjustments", file))
        self.said = mazemark("grade", "--out", self.out, *given, *options, status=status).output
        return {id: row["style"] for id, row in marks_table(self.out).items() if row["style"]}

    def exported(self, who):
        options = "--to", "course", "--out", self.folder / "export"
        mazemark("export", self.out, *options, "--include", "all")
        return (self.folder / "export" / f"{who}.txt").read_text().partition("\nComment\n")[2]


@pytest.fixture
def course(first_marked, tmp_path):
    return Course(shutil.copytree(first_marked, tmp_path / "course"))


def style(mark, **fields):
    return {"marks": {"style": str(mark)}, **fields}


def test_two_tutors_files_add_up_beside_a_csv(course):
    one = course.saved("T1.json", "a", ann=style(1), bob={"items": ["style.layout"]})
    other = course.saved("T2.json", "x", **{DEE: style(0.5)})
    csv = write_tree(course.folder, {"a.csv": "submission,style\ncyd,2\n"}) / "a.csv"
    course.take(one)
    assert course.take(other, csv) == {"ann": "1.00", "bob": "1.50", "cyd": "2.00", DEE: "0.50"}
    assert course.take(options=["--clear", "T1.json"]) == {"cyd": "2.00", DEE: "0.50"}


def test_a_later_save_replaces_an_earlier_in_any_order_and_under_any_name(course):
    first = course.saved("first.json", "a", ann=style(1, comment="Old"), bob=style(1))
    second = course.saved("renamed (1).json", "ab", ann=style(2, comment="New"))
    course.take(first)
    assert course.take(second) == course.take(second) == {"ann": "2.00"}
    assert course.take(first) == {"ann": "2.00"}
    assert "first.json is an earlier save than" in course.said
    assert course.exported("ann") == "  Overall: New\n"


def test_work_is_never_replaced_by_a_file_that_has_not_grown_from_it(course):
    course.take(course.saved("one.json", "ab", ann=style(1)))
    assert course.take(course.saved("one.json", "x", bob=style(2)), status=1) == {"ann": "1.00"}
    assert "was given before with other work" in course.said
    course.take(course.saved("fork.json", "ac", ann=style(1, comment="Hm")), status=1)
    assert "both carry on from one save, and both have changed ann" in course.said
    marks = course.take(course.saved("fork.json", "ac", ann=style(0, saved_in="a"), bob=style(2)))
    assert marks == {"ann": "1.00", "bob": "2.00"}


def test_a_student_who_has_left_is_passed_over_though_another_has_the_same_files(course):
    course.take(options=[write_tree(course.folder / "later", {"T1/eve/sums.py": WRONG}), *LAYOUT])
    saved = course.saved("a.json", "a", ann=style(0, comment="For Ann"), bob=style(1))
    course.take(options=["--clear", "ann"])
    assert course.take(saved) == {"bob": "1.00"}
    assert "not in the class now, and are left out: ann" in course.said


def test_full_marks_follow_the_scheme_and_an_item_of_doubtful_sign_stops_the_run(course):
    items = {"own-1": {"words": "Long", "group": "style", "marks": "-0.5", "saved_in": "a"}}
    course.take(course.saved("a.json", "a", items, ann=style("full"), bob={"items": ["own-1"]}))
    raised = SCHEME.replace("marks = 2\nrubric", "marks = 4\nrubric")
    scheme = write_tree(course.folder / "sums", {"assignment.toml": raised})
    assert course.take(options=["--scheme", scheme]) == {"ann": "4.00", "bob": "3.50"}
    write_tree(scheme, {"assignment.toml": raised.replace("= -", "= ")})
    course.take(options=["--scheme", scheme], status=1)
    assert "“Long” has -0.50, but the items of 'style' give marks" in course.said


def test_two_marks_for_one_group_stop_the_run(course):
    csv = write_tree(course.folder, {"a.csv": "submission,style\nann,2\n"}) / "a.csv"
    assert course.take(course.saved("a.json", "a", ann=style(1)), csv, status=1) == {}
    assert re.search(r"conflict: ann has the style '1' \(.*a.json, for ann\)", course.said)


def test_an_item_that_changes_in_the_assignment_changes_for_all_who_have_it(course):
    both = {"items": ["style.names", "style.layout"]}
    saved = course.saved(
        "a.json", "a", ann={"items": ["style.names"]}, bob=both, cyd=style(2, **both)
    )
    assert course.take(saved) == {"ann": "1.00", "bob": "0.50", "cyd": "2.00"}
    scheme = write_tree(
        course.folder / "sums", {"assignment.toml": SCHEME.replace("-1}", "-1.75}")}
    )
    marks = course.take(options=["--scheme", scheme])
    assert marks == {"ann": "0.25", "bob": "0.00", "cyd": "2.00"}
    write_tree(scheme, {"assignment.toml": SCHEME.replace("rubric.names", "rubric.other")})
    assert course.take(options=["--scheme", scheme], status=1) == marks
    assert "no longer has the rubric item 'style.names'" in course.said


def test_history_and_the_exports_have_the_items_and_the_comments(course):
    items = {"own-1": {"words": "=1+1", "group": "style", "marks": "−0,25", "saved_in": "a"}}
    ann = {"items": ["own-1"], "lines": [(2, "Why 1?")], "comment": "Close."}
    course.take(course.saved("a.json", "a", items, ann=ann))
    assert (
        course.exported("ann")
        == "  style -0.25: =1+1\n  Overall: Close.\n  sums.py, line 2: Why 1?\n"
    )
    course.take(
        course.saved("b.json", "ab", items, ann=ann | {"lines": [(2, "Why?"), (3, "Good")]})
    )
    assert "changed" not in course.said
    history = mazemark("history", course.out, "ann").stdout.splitlines()
    assert [line.partition("ann  ")[2] for line in history[1:]] == [
        "0.00 → 1.75  style 1.75; from a tutor: =1+1 (-0.25), 2 comments",
        "1.75 → 1.75  from a tutor: =1+1 (-0.25), 3 comments",
    ]
    copy = shutil.copy(course.out / "marks.csv", course.folder / "copy.csv")
    assert course.take(copy) == {"ann": "1.75"}


@pytest.mark.parametrize("is_given_first", [True, False])
def test_comments_on_replaced_files_are_held_back_and_named(course, is_given_first):
    ann, bob = style(1, lines=[(2, "Why 1?")], comment="Close."), {"lines": [(1, "Kept")]}
    saved = course.saved("a.json", "a", ann=ann, bob=bob)
    course.take(*[saved] * is_given_first)
    files = {"ann/sums.py": RIGHT, "bob/sums.py": f"{WRONG}# by Bob\n", "bob/more.py": "x = 1\n"}
    later = write_tree(course.folder / "later", files), "--layout", "plain"
    assert course.take(*[saved] * (not is_given_first), options=later) == {"ann": "1.00"}
    assert "held back: ann's general comment, ann's comment on line 2." in course.said
    assert "a tutor's marks are for the old files: ann" in course.said
    assert "comment on line 2" in marks_table(course.out)["ann"]["note"]
    assert (course.exported("ann"), course.exported("bob")) == ("", "  sums.py, line 1: Kept\n")


def test_a_students_marks_follow_them_to_a_new_id(course):
    saved = course.saved("a.json", "a", ann=style(1))
    roster = write_tree(course.folder, {"r.csv": "id,name\nz1,ann\nz2,bob\nz3,cyd\n"}) / "r.csv"
    course.take(options=["--roster", roster])
    assert list(course.take(saved).values()) == ["1.00"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text[:-20], "is damaged (Input data was truncated)"),
        (lambda text: "", "is damaged"),
        (lambda text: text.replace('"line": 2', '"line": "2"'), "is damaged (Expected `int`"),
        (lambda text: text.replace('"line": 2', '"line": 99'), "sums.py has no line 99"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "by a newer mazemark"),
        (lambda text: text.replace('"grading": "', '"grading": "1'), "of another grading"),
        (lambda text: "{}", "was not saved from a page of `mazemark tutor`"),
        (lambda text: text.replace('"style": "1"', '"style": "9"'), "not a number from 0 to 2.00"),
        (lambda text: text.replace('"style": "1"', '"style": "x"'), "): the style 'x' is no"),
        (lambda text: text.replace('"style": "1"', '"mark": "1"'), "no manual group 'mark'"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(course, change, cause):
    saved = course.saved("a.json", "a", ann=style(1, lines=[(2, "Why?")]))
    saved.write_text(change(saved.read_text()))
    assert course.take(saved, status=1) == {}
    assert cause in course.said


def test_a_file_of_version_1_is_read(course):
    """The stored file names its grading and its student by keys, which differ in every grading."""
    text = (Path(__file__).parent / "stored" / "tutor-1.json").read_text()
    ann = course.students["ann"]
    keys = {"GRADING": course.data["grading"], "STUDENT": ann["key"], "FILES": ann["version"]}
    for name, key in (keys | {"ONE_FILE": ann["files"][0]}).items():
        text = text.replace(name, key)
    assert course.take(write_tree(course.folder, {"a.json": text}) / "a.json") == {"ann": "0.75"}
    assert course.exported("ann").splitlines() == [
        "  style -0.25: No docstring",
        "  style -1.00: Names that say nothing",
        "  Overall: Close.",
        "  On “wrong value of total”: Start from 0.",
        "  sums.py, line 2: Say what t is.",
    ]


def test_a_late_student_moves_nobody_to_another_share(course):
    def shares():
        mazemark("tutor", course.out, "--out", course.folder / "shares", "--split", 2)
        pages = sorted((course.folder / "shares").iterdir())
        return [re.findall(r'"name": "(\w+)[^"]*", "version"', page.read_text()) for page in pages]

    assert shares() == [["ann", "bob"], ["cyd", "z5123456"]]
    late = {f"T1/{id}/sums.py": RIGHT for id in ("abe", "ada")}
    course.take(options=[write_tree(course.folder / "later", late), *LAYOUT])
    assert shares() == [["ann", "bob", "abe"], ["cyd", "z5123456", "ada"]]


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("Yu Li", "# Li Yu, Yu_Li.py; li = 1", "# ▒▒▒, ▒▒▒.py; li = 1"),
        ("Anjali Unni", "# /Users/anjaliunni/ AnjaliUnni", "# /Users/▒▒▒/ ▒▒▒"),
        ("王伟", "# 作者王伟", "# 作者▒▒▒"),
        ("José Núñez", "# Jose Nunez, NÚÑEZ", "# ▒▒▒, ▒▒▒"),
        ("Will Wall", "# Will Wall: no wall", "# ▒▒▒: no wall"),
    ],
)
def test_a_name_is_blanked_however_it_is_written(name, text, shown):
    assert NameRedactor([name], {"wall"}).text(text) == shown


def test_shares_are_even_and_no_other_file_is_written_over(course):
    options = "tutor", course.out, "--out", course.folder / "shares", "--split"
    assert re.findall(r"with (\d)", mazemark(*options, 3).stdout) == ["2", "1", "1"]
    assert "earlier pages, which are not renewed: share-3.html" in mazemark(*options, 2).stderr
    assert "more than the 4 students who have files" in mazemark(*options, 5, status=1).stderr
    write_tree(course.folder / "shares", {"share-2.html": "mine"})
    assert "is not a tutor's page" in mazemark(*options, 2, status=1).stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-0.5}", "0.5}", "both gives and takes marks, so it needs `start`"),
        ("marks = 3\n", "marks = 3\nstart = 4\n", "`start` must be from 0 to 3"),
        ("marks = 5}", "marks = 5, start = 1}", "need `manual = true`"),
        ('words = "Untidy', 'text = "Untidy', "unknown field `text`"),
    ],
)
def test_a_doubtful_rubric_is_refused(old, new, cause):
    with pytest.raises(GraderError, match=cause):
        parse_scheme(SCHEME.replace(old, new))
