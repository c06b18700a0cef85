"""`mazemark report`, in a real browser."""

import re

import pytest
from msgspec.structs import replace

from mazemark._feedback.feedback import Feedback
from mazemark._feedback.pages import Pages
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
    bars = [text.split() for text in page.locator(".histogram > div").all_inner_texts()]
    assert [bar for bar in bars if len(bar) == 2] == [["1", "0+"], ["2", "7+"], ["1", "10"]]
    assert page.inner_text("#rates tr").split() == ["maze_1", "drawing", "75%"]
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
    assert page.inner_text(".code").splitlines() == [f"1# {SCRIPT}", "2", r"3x = '\x1b é'"]
    assert page.locator("script, img").count() == 0
