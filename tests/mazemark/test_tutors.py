"""Several tutors' adjustments, manual groups, and feedback sent back."""

import csv
import io
import zipfile

import pytest

from slips import SLIPS
from submissions import CORRECT, changed, cohort, mazemark, scheme_text, write_tree, zipped

UNMERGED = SLIPS["runs left unmerged"][1]
DEADLINE = "--deadline", "2026-04-28 11:59 +10:00"
WITH_STYLE = changed(
    "[limits]", "[groups.style]\nmarks = 2\nmanual = true\n[limits]", scheme_text("maze")
)


@pytest.fixture
def adjustments(tmp_path):
    """Writes each text to a file of its own, and gives the options."""

    def adjustments(*texts):
        write_tree(tmp_path, {f"{n}.csv": text for n, text in enumerate(texts)})
        return [
            word for n in range(len(texts)) for word in ("--adjustments", tmp_path / f"{n}.csv")
        ]

    return adjustments


def test_all_files_apply_and_a_copy_counts_once(tmp_path, graded, again, adjustments):
    options = adjustments(
        "submission,change,comment\na,1,Neat.\nb,\N{MINUS SIGN}9,",
        'submission;change;mark;comment\na;+0,5;;"Tidy, too."\nc;;4;\nd;9;;',
    )
    table = graded(cohort(tmp_path / "in", **dict.fromkeys("abcd", UNMERGED)), *options)
    assert [row["mark"] for row in table.values()] == ["8.50", "0.00", "4.00", "10.00"]
    assert table["a"]["comment"] == "Neat. Tidy, too."
    (tmp_path / "copy.csv").write_bytes(options[1].read_bytes().replace(b"\n", b"\r\n"))
    assert again(*options[:2], "--adjustments", tmp_path / "copy.csv") == table
    assert again("--adjustments", tmp_path / "copy.csv") == table
    table = again("--clear", "1.csv")
    assert [row["mark"] for row in table.values()] == ["8.00", "0.00", "7.00", "7.00"]


@pytest.mark.parametrize(
    ("one", "other", "conflicts"),
    [
        ("mark\na,3", "mark\nA,4", True),
        ("mark\na,3", "mark\na,3.0", False),
        ("mark\na,3", "change\na,1", True),
        ("extension\na,1", "extension\na,2", True),
        ("extension\na,1", "extension\na,2026-04-29 11:59", False),
        ("submitted\na,2026-04-29 11:59", "submitted\na,2026-04-29 11:58", True),
        ("style\na,1", "Style\na,2", True),
    ],
)
def test_two_that_conflict_stop_the_run(tmp_path, cases, adjustments, one, other, conflicts):
    write_tree(tmp_path, {"s.toml": WITH_STYLE, "in/a/x.txt": ""})
    options = *adjustments(f"submission,{one}", f"submission,{other}"), *DEADLINE
    arguments = tmp_path / "in", "--out", tmp_path / "out", "--scheme", tmp_path / "s.toml"
    error = mazemark("grade", *arguments, *options, status=conflicts).stderr
    assert ("0.csv, row 2" in error and "1.csv, row 2" in error) == conflicts


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("submission,mark\na,+1", "use the column `change`"),
        ("submission,change\na,-13", "not a number from -12.00 to 12.00"),
        ("submission,style\na,3", "not a number from 0 to 2.00"),
        ("submission,styel\na,1", "call it 'style'"),
    ],
)
def test_a_tutors_slip_is_refused(tmp_path, refusal, adjustments, text, message):
    write_tree(tmp_path, {"s.toml": WITH_STYLE})
    options = "--scheme", tmp_path / "s.toml", *adjustments(text)
    assert message in refusal(cohort(tmp_path / "in", a=""), *options)


def test_a_manual_group(tmp_path, graded, again, adjustments):
    write_tree(tmp_path, {"s.toml": WITH_STYLE})
    options = adjustments("submission,style,submitted\na,1.5,\nb,2,2026-04-28 12:00")
    submissions = cohort(tmp_path / "in", **dict.fromkeys("abc", CORRECT))
    table = graded(submissions, "--scheme", tmp_path / "s.toml", *DEADLINE, *options)
    assert [(row["mark"], row["style"]) for row in table.values()] == [
        ("11.50", "1.50"),
        ("11.40", "2.00"),
        ("10.00", ""),
    ]
    export = mazemark("export", tmp_path / "out", "--to", "ed", "--out", tmp_path / "sent")
    assert export.stderr == "Warning: c is awaiting style\n"
    again("--scheme", "maze", status=1)
    assert "no manual group 'style'" in again.run.stderr
    check = mazemark(
        "check", submissions / "a/maze.py", "--scheme", tmp_path / "s.toml", "--count", 1
    )
    assert "A tutor marks the rest: style" in check.stdout


@pytest.mark.parametrize("name", ["mark", "Comment", "a=b"])
def test_a_manual_group_needs_a_name_of_its_own(tmp_path, refusal, name):
    write_tree(tmp_path, {"s.toml": changed("style", f'"{name}"', WITH_STYLE)})
    assert "cannot be called" in refusal(
        cohort(tmp_path / "in", a=""), "--scheme", tmp_path / "s.toml"
    )


COMMENTS = 'submission,comment,note\n1,"=a < b\nsee <script>",secret\n'


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_moodles_comments_column(export, adjustments):
    sheet = "Identifier,Full name,Grade,Maximum grade,Feedback comments\n"
    sheet += "Participant 1,A,,10,old\nParticipant 2,B,,10,kept\n"
    files = {f"{name}_assignsubmission_file/maze.py": "" for name in ("A_1", "B_2")}
    filled = export(
        files, "moodle", "--replace", "all", worksheet=sheet, grading=adjustments(COMMENTS)
    )
    comments = [row[-1] for row in csv.reader(io.StringIO(filled.read_text()))]
    assert comments[1:] == ["&#61;a &lt; b<br>see &lt;script&gt;", "kept"]


def test_moodles_zip_has_the_names_that_its_upload_takes(tmp_path, export, adjustments):
    roster = "Identifier,Full name,ID number,Grade\n" + "".join(
        f"Participant {n},{name},z{n},\n" for n, name in enumerate([". Rahul", "Zoë", "Jo_2"], 1)
    )
    write_tree(tmp_path, {"r.csv": roster})
    files = {
        ". Rahul_1_assignsubmission_file/maze.py": UNMERGED,
        "Zoë_2_assignsubmission_file_maze.py": CORRECT,
        "z3/maze.py": CORRECT,
        "z9/maze.py": CORRECT,
    }
    grading = "--roster", tmp_path / "r.csv", *adjustments(COMMENTS)
    pages = unzipped(export(files, "moodle-feedback", grading=grading))
    assert list(pages) == [
        f"{name}_assignsubmission_file/feedback.html" for name in ("Rahul_1", "Zoë_2", "Jo 2_3")
    ]
    page = next(iter(pages.values())).decode()
    assert ("7.00" in page, "see &lt;script&gt;" in page, "secret" in page) == (True, True, False)
    assert "left out" in export.stderr


def test_canvases_zip_replies_to_each_students_own_file(export, adjustments):
    files = {
        "ab_LATE_1_10_helper.py": "",
        "ab_LATE_1_11_maze-1.py": UNMERGED,
        "cd_2_12_work.zip": zipped({"maze.py": CORRECT}),
    }
    replies = unzipped(export(files, "canvas-feedback", grading=adjustments(COMMENTS)))
    assert list(replies) == ["ab_LATE_1_11_maze-1.py", "cd_2_12_work.zip"]
    text = replies["ab_LATE_1_11_maze-1.py"].decode()
    assert text.startswith("# Mark: 7.00 / 10.00\n")
    assert {"# see <script>", "# drawing: walls (−1.50 in 1 test)"} < set(text.splitlines())
    assert list(unzipped(io.BytesIO(replies["cd_2_12_work.zip"]))) == ["feedback.html"]


@pytest.mark.parametrize(
    ("name", "target"),
    [("ab_1_10_maze.py", "moodle"), ("A_1_assignsubmission_file/a.py", "canvas")],
)
def test_one_vendors_numbers_are_never_sent_to_the_other(export, name, target):
    assert not export({name: ""}, f"{target}-feedback", status=1).exists()
