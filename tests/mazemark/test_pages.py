"""`mazemark report`, in a real browser."""

import re
from fractions import Fraction

import pytest
from msgspec.structs import replace

from browsing import assert_fits_a_phone
from mazemark._feedback.feedback import Feedback
from mazemark._feedback.pages import Pages, marker
from mazemark._grading.opening import open_graded
from mazemark._util.filenames import file_stem
from slips import SLIPS
from submissions import FEW_CASES, cohort, mazemark, write_tree

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
HOSTILE = "<script>document.title='ran'<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    sources = {
        "ann": SLIPS["one gate in the plural"][1],
        "bob": SLIPS["runs left unmerged"][1],
        "cyd": SLIPS["runs left unmerged"][1] + "# again",
        HOSTILE: f"print({SCRIPT!r})\nraise ValueError({SCRIPT!r})",
    }
    cohort(folder / "in", **sources)
    write_tree(folder / "cases", FEW_CASES)
    mazemark("grade", folder / "in", "--out", folder / "out", "--cases", folder / "cases", "--hunt")
    return folder / "out"


def student(out, name):
    return out / "report" / "students" / f"{file_stem(name)}.html"


def column(page, number):
    return page.locator(f"#submissions td:nth-child({number})").all_text_contents()


def test_the_markers_table_sorts_searches_and_links(out, visit):
    mazemark("report", out)
    page = visit(out / "report/index.html")
    assert column(page, 1) == [HOSTILE, "ann", "bob", "cyd"]
    for expected in ["0.00", "7.00", "7.00", "10.00"], ["10.00", "7.00", "7.00", "0.00"]:
        page.get_by_role("button", name="mark").click()
        assert column(page, 3) == expected
    page.fill("#search", "ANN known")
    assert (column(page, 1), page.inner_text("#count")) == (["ann"], "1 of 4")
    page.click("#submissions a")
    assert page.inner_text(".total").startswith("10.00")
    assert "known bug" not in page.content()
    assert page.inner_text(".cause header").splitlines() == ["Report: gates", "no marks lost"]


def test_the_markers_overview(out, visit):
    mazemark("report", out)
    page = visit(out / "report/index.html")
    bars = [text.split() for text in page.locator(".histogram tr").all_inner_texts()]
    assert [" ".join(bar) for bar in bars if len(bar) == 2] == [
        "0\N{EN DASH}0.99 1",
        "7\N{EN DASH}7.99 2",
        "10 1",
    ]
    assert page.inner_text("#rates tr").split() == ["maze_1", "drawing", "75%"]
    page.click("#rates summary")
    assert page.inner_text("#rates pre") == FEW_CASES["maze_1.txt"]
    assert page.locator("#clusters a").all_text_contents() == ["bob", "cyd"]
    assert page.locator("#look summary").all_text_contents() == [
        "1 full marks with a known bug",
        "1 import code",
    ]


def test_the_causes_are_ranked_with_who_has_them(out, visit):
    mazemark("report", out)
    page = visit(out / "report/index.html")
    assert [text.splitlines() for text in page.locator("#causes summary").all_inner_texts()] == [
        ["code run at import", "1", "10.00"],
        ["drawing: paths", "2", "3.00"],
        ["drawing: walls", "2", "3.00"],
        ["report: gates", "1", "0.00"],
    ]
    page.get_by_role("button", name="mark").click()  # who it is must not depend on the order
    page.locator("#causes summary").nth(1).click()
    page.locator("#causes a").first.wait_for()
    assert page.inner_text("#causes [open] p").split() == ["bob", "−1.50", "cyd", "−1.50"]


def test_a_submissions_text_stays_text(out, visit):
    mazemark("report", out, "--show-cases")
    page = visit(student(out, HOSTILE))
    assert page.inner_text("h1") == HOSTILE
    assert SCRIPT in page.inner_text("main")
    assert page.locator("script, img").count() == 0
    page = visit(out / "report/index.html")
    assert (page.title(), page.locator("img").count()) == ("Marks for maze.py", 0)


def test_differences_are_picked_out_side_by_side(out, visit):
    mazemark("report", out, "--show-cases")
    page = visit(student(out, "bob"))
    page.locator(".tests > summary").first.click()
    failure = page.locator(".tests details").first
    failure.locator("summary").click()
    expected, observed = (failure.locator(f".{side} svg") for side in ("expected", "observed"))
    assert expected.bounding_box()["y"] == observed.bounding_box()["y"]
    assert [side.locator(".differs path").count() for side in (expected, observed)] == [4, 13]


def test_a_students_page_holds_no_case_and_nobody_else(out):
    for options, is_shown in ([], False), (["--show-cases"], True):
        mazemark("report", out, *options)
        text = student(out, "bob").read_text()
        assert ("32310" in text) == ("maze_1" in text) == is_shown
        assert not re.search(r"\b(ann|cyd)\b", text)


def test_the_traceback_is_cut_to_their_own_code(tmp_path, graded):
    graded(
        cohort(tmp_path / "in", a="import json\nclass Maze:\n  def __init__(s, f): json.loads(f)")
    )
    mazemark("report", tmp_path / "out")
    text = student(tmp_path / "out", "a").read_text()
    assert "line 3\n    def __init__(s, f): json.loads(f)" in text
    assert "decoder.py" not in text


def test_five_thousand_submissions_put_only_a_screenful_in_the_page(out, visit, tmp_path):
    with open_graded(out) as graded:
        graded.rows = [replace(graded.rows[1], submission=f"z{number}") for number in range(5000)]
        (tmp_path / "index.html").write_text(Pages(Feedback(graded, show_cases=False)).marker(out))
    page = visit(tmp_path / "index.html")
    assert len(column(page, 1)) == 200
    assert page.inner_text("#causes summary").splitlines() == ["report: gates", "5000", "0.00"]
    assert page.locator("#causes a").count() == 0
    page.click("#more")
    assert len(column(page, 1)) == 1200
    page.fill("#search", "z4999")
    assert column(page, 1) == ["z4999"]


def test_a_tutor_sees_their_tutorial_and_each_students_code(tmp_path, graded, visit):
    code = f"# {SCRIPT}\n\nx = '\x1b é'\n"
    files = {"T1/a/maze.py": code, "T1/a/data.bin": "", "T1/b/maze.py": "", "<T2>/c/maze.py": ""}
    graded(write_tree(tmp_path / "in", files))
    mazemark("report", tmp_path / "out")
    page = visit(tmp_path / "out/report/index.html")
    for tutorial, students in ("<T2>", ["c"]), ("All tutorials", [*"abc"]), ("T1", ["a", "b"]):
        page.select_option("#tutorial", label=tutorial)
        assert column(page, 1) == students
    page.get_by_role("link", name="code").first.click()
    lines = {
        each.get_attribute("data-line"): each.text_content() for each in page.locator(".line").all()
    }
    assert lines == {"1": f"# {SCRIPT}", "2": "", "3": r"x = '\x1b é'"}
    assert page.locator("script, img").count() == 0


@pytest.mark.parametrize(
    ("highest", "first", "last", "bands"),
    [("12", "0.99", "11-11.99", 12), ("100", "9.99", "90-99.99", 10), ("2.5", "0.49", "2-2.49", 5)],
)
def test_the_histograms_bands_have_a_round_width(highest, first, last, bands):
    top = Fraction(highest)
    bars = marker._histogram([Fraction(0), top - Fraction(1, 1000), top - Fraction(1, 100)], top)
    filled = {label.replace("\N{EN DASH}", "-"): count for label, count in bars if count}
    assert (filled, len(bars)) == ({f"0-{first}": 1, last: 1, highest: 1}, bands + 1)


def test_after_back_the_search_and_its_filter_agree(out, visit):
    mazemark("report", out)
    page = visit(out / "report/index.html")
    page.fill("#search", "bob")
    page.click("#submissions a")
    page.go_back()
    assert (page.input_value("#search"), column(page, 1)) == ("bob", ["bob"])


def test_on_a_phone_the_pages_fit_and_axe_finds_nothing_serious(out, visit):
    mazemark("report", out, "--show-cases")
    for path in "index.html", "students/bob.html", f"code/{file_stem(HOSTILE)}.html":
        assert_fits_a_phone(visit(out / "report" / path))


def test_an_empty_input_and_the_spaces_round_one_can_be_seen(tmp_path, mark, visit):
    scheme = 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 2\n'
    files = {"assignment.toml": scheme + 'run = "f(INPUT)"', "cases/a.txt": ""}
    files |= {"cases/b.txt": "\n a b  \n", "model.py": "def f(n): print(len(open(n).read()))"}
    mark(files, ann="def f(n): print(-1)")
    mazemark("report", tmp_path / "out", "--show-cases")
    page = visit(student(tmp_path / "out", "ann"))
    assert {*page.locator(".input pre").all_text_contents()} == {"(an empty file)", "\n a b  \n"}
    signs = page.locator(".tests .blank").evaluate_all(
        "all => all.map(each => getComputedStyle(each, '::before').content)"
    )
    assert signs == ['"↵"', '"·"', '"··"']


def test_grade_says_that_the_pages_are_stale_until_they_are_renewed(tmp_path, graded):
    out = tmp_path / "out"

    def is_stale(*options):
        return "out of date" in mazemark("grade", "--out", out, *options).stderr

    graded(cohort(tmp_path / "in", ann=""))
    assert not is_stale()
    mazemark("report", out)
    assert not is_stale()
    comments = write_tree(tmp_path, {"a.csv": "submission,comment\nann,See me\n"}) / "a.csv"
    assert is_stale("--adjustments", comments)
    assert is_stale()
    mazemark("report", out)
    assert not is_stale()
