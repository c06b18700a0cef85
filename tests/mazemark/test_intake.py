"""Each layout, as a folder and as a zip. Nobody drops out."""

import os
import shutil
import zipfile

import pytest

from mazemark._intake import listing
from submissions import CORRECT, changed, marks_table, mazemark, write_tree, zipped

WRONG = "class Maze: pass"


METADATA = """\
---
submission_11:
  :submitters:
  - :name: A B
    :sid: '0012'
    :email: a@example.org
  - :name: C D
    :sid: N/A
    :email: c@example.org
  - :name: G H
    :sid: N/A
    :email: g@example.org
  :created_at: &1 2026-04-28 02:00:00.938335000 Z
  :history:
  - :created_at: 2026-05-28 02:00:00.000000000 Z
submission_10:
  :submitters:
  - :name: A B
    :sid: '0012'
  :created_at: 2026-04-27 02:00:00.000000000 +10:00
submission_12:
  :submitters:
  - :name: E F
    :sid: 7
  :created_at: *1
"""
# name: (files, oldest first; each row's mark and flags)
LAYOUTS = {
    "plain": (
        {
            "both/maze.py": WRONG,
            "both.py": CORRECT,
            "deep/src/v2/maze.py": CORRECT,
            "deep/.venv/maze.py": WRONG,
            "backed up/old/maze.py": WRONG,
            "backed up/maze.py": CORRECT,
            "copy/maze.py": WRONG,
            "copy/maze (1).py": CORRECT,
            "again/maze.py": WRONG,
            "again/resubmitted/maze.py": CORRECT,
            "beside/test.py": WRONG,
            "beside/final.zip": zipped({"maze.py": CORRECT}),
            "Zoë O'Neil (2).py": CORRECT,
            "shouting/MAZE.PY": CORRECT,
            "shouting/test.py": WRONG,
            "unclear/a.py": CORRECT,
            "unclear/b.py": CORRECT,
            "essay.pdf": "",
            "packed.zip": zipped({"ass2/maze.py": CORRECT, "__MACOSX/ass2/._maze.py": ""}),
            "heavy/maze.py": CORRECT,
            "heavy/film.mp4": bytes(5 << 20),
            "__MACOSX/._both.py": "",
            ".DS_Store": "",
        },
        {
            "Zoë O'Neil (2)": ("10.00", ""),
            "backed up": ("10.00", "doubled"),
            "copy": ("10.00", "doubled; misnamed"),
            "again": ("10.00", "doubled"),
            "beside": ("10.00", ""),
            "both": ("10.00", "doubled"),
            "deep": ("10.00", ""),
            "essay": ("0.00", "missing"),
            "heavy": ("10.00", "oversized"),
            "packed": ("10.00", ""),
            "shouting": ("10.00", "misnamed"),
            "unclear": ("0.00", "missing"),
        },
    ),
    "one student": ({"only/src/maze.py": CORRECT}, {"only": ("10.00", "")}),
    "wrapped": (
        {"term 3/ass2/a/maze.py": CORRECT, "term 3/ass2/b.py": WRONG},
        {"a": ("10.00", ""), "b": ("0.00", "")},
    ),
    "beside a note": (
        {"README.txt": "", "all/a/maze.py": CORRECT, "all/b/maze.py": WRONG},
        {"a": ("10.00", ""), "b": ("0.00", "")},
    ),
    "by tutorial": (
        {f"{name}/maze.py": CORRECT for name in ("T1/a", "T1/b", "T1/c", "T2/d")},
        dict.fromkeys("abcd", ("10.00", "")),
    ),
    "from a template": (
        {f"{s}/{name}": CORRECT for s in "ab" for name in ("src/maze.py", "tests/test.py")},
        dict.fromkeys("ab", ("10.00", "")),
    ),
    "Moodle": (
        {
            "A B_1_assignsubmission_file/maze.py": CORRECT,
            "A B_2_assignsubmission_file_/sub/maze.py": WRONG,
            "C-D_3_assignsubmission_file_maze.py": "from my_parts import *",
            "C-D_3_assignsubmission_file_my_parts.py": CORRECT,
            "E_4_assignsubmission_onlinetext/onlinetext.html": "",
        },
        {
            "A B_1": ("10.00", ""),
            "A B_2": ("0.00", ""),
            "C-D_3": ("10.00", ""),
            "E_4": ("", "not marked"),
        },
    ),
    "Canvas": (
        {
            "ab_1_905_maze-1.py": CORRECT,
            "ab_1_99_maze.py": WRONG,
            "plate_LATE_2_906_maze-0c6f1e0a-3b5d-4c7e-9a1b-2d3e4f5a6b7c.py": CORRECT,
            "c--d-late_3_907_ass_2_3_final.py": CORRECT,
            "ef_4_link.html": "",
            "anon_Zx9aB_908_maze.py": CORRECT,
        },
        {
            "ab_1": ("10.00", "doubled"),
            "anon_Zx9aB": ("10.00", ""),
            "c--d_3": ("10.00", "late, time unknown; misnamed"),
            "ef_4": ("", "not marked"),
            "plate_2": ("10.00", "late, time unknown"),
        },
    ),
    "Gradescope": (
        {
            "export/submission_metadata.yml": METADATA,
            "export/submission_11/maze.py": CORRECT,
            "export/submission_10/maze.py": WRONG,
            "export/submission_13/maze.py": CORRECT,
        },
        {
            "0012": ("10.00", "doubled"),
            "7": ("0.00", "missing"),
            "c@example.org": ("10.00", ""),
            "g@example.org": ("10.00", ""),
            "submission_13": ("10.00", ""),
        },
    ),
}


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(tmp_path, graded, layout, as_zip):
    files, expected = LAYOUTS[layout]
    source = write_tree(tmp_path / "in", files)
    for age, name in enumerate(files):
        os.utime(source / name, (1.7e9 + 60 * age,) * 2)
    source = shutil.make_archive(source, "zip", source) if as_zip else source
    table = graded(source, status=("", "not marked") in expected.values())
    assert {name: (row["mark"], row["flags"]) for name, row in table.items()} == expected


def test_gradescopes_times_count_against_the_deadline(tmp_path, graded):
    source = write_tree(tmp_path / "in", LAYOUTS["Gradescope"][0])
    table = graded(source, "--deadline", "2026-04-28 11:59 Australia/Sydney")
    assert (table["0012"]["mark"], table["0012"]["name"]) == ("9.50", "A B")
    assert table["submission_13"]["flags"] == "time unknown"


@pytest.mark.parametrize("name", ["../a.py", "/a.py", "a/../../b.py", "..\\a.py", "C:/a.py"])
def test_a_zip_that_escapes_is_refused(tmp_path, refusal, name):
    write_tree(tmp_path, {"in.zip": zipped({name: CORRECT})})
    assert "escape" in refusal(tmp_path / "in.zip")
    assert not (tmp_path / "out").exists()


def test_a_zip_that_unpacks_past_the_limit_is_refused(tmp_path, refusal):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        archive.writestr("a.py", "")
        archive.infolist()[0].file_size = listing._MOST_UNPACKED + 1
    assert "unpacks to more than" in refusal(tmp_path / "in.zip")


def test_what_is_no_cohort_is_refused(tmp_path, refusal):
    write_tree(tmp_path, {"cut.zip": zipped({"a.py": CORRECT})[:-30], "none/.DS_Store": ""})
    write_tree(tmp_path, {"bad/submission_metadata.yml": "- [", "bad/submission_1/maze.py": ""})
    assert "nor a whole zip" in refusal(tmp_path / "cut.zip")
    assert "holds no submission" in refusal(tmp_path / "none")
    assert "not as Gradescope writes it" in refusal(tmp_path / "bad")


def test_an_unreadable_submission_is_left_unmarked(tmp_path, graded):
    files = {"a.py": CORRECT, "broken.zip": "PK", "huge.py": bytes(5 << 20), "other.tar.gz": ""}
    files |= {f"many/v{number}/maze.py": CORRECT for number in range(9)}
    table = graded(write_tree(tmp_path / "in", files), status=1)
    assert [row["mark"] for row in table.values()] == ["10.00", "", "", "", ""]


def test_the_results_may_lie_among_the_submissions(tmp_path, graded):
    write_tree(tmp_path, {"a.py": CORRECT})
    assert graded(tmp_path).keys() == graded(tmp_path).keys() == {"a"}


def test_a_name_stays_text(tmp_path, graded):
    table = graded(write_tree(tmp_path / "in", {"=1+1\x1b[2J[red]\udcff.py": CORRECT}))
    assert list(table) == [r"'=1+1\x1b[2J[red]\xff"]
    assert r"=1+1\x1b[2J[red]" in graded.run.output


def test_a_zip_with_backslashes(tmp_path, graded):
    files = {"j.a\\": "", "j.a\\maze.py": CORRECT, "j.b\\": "", "j.b\\maze.py": CORRECT}
    write_tree(tmp_path, {"in.zip": zipped(files)})
    assert list(graded(tmp_path / "in.zip")) == ["j.a", "j.b"]


def marks(table):
    return {name: row["mark"] for name, row in table.items()}


def test_a_run_says_what_it_took_and_what_it_passed_over(tmp_path, graded):
    files = ["run.py", "subs/maze.py", "subs/.z3/maze.py", "subs/z1/maze.py", "subs/z2/maze.py"]
    assert list(graded(write_tree(tmp_path / "in", dict.fromkeys(files, "")))) == ["z1", "z2"]
    assert graded.run.stdout.splitlines()[:4] == [
        "Layout plain: 2 students",
        "Skipped run.py",
        "Skipped subs/.z3",
        "Skipped subs/maze.py",
    ]


def test_two_readings_stop_the_run_until_a_flag_chooses(tmp_path, graded, refusal):
    files = [f"{name}/maze.py" for name in ("z1/old", "z1/new", "z2/draft", "z2/final")]
    source = write_tree(tmp_path / "in", dict.fromkeys(files, CORRECT))
    assert refusal(source).splitlines()[1:] == [
        "  --layout plain  gives 2 students: z1, z2",
        "  --layout tutorials/plain  gives 4 students: draft, final, new, old",
    ]
    assert not (tmp_path / "out").exists()
    assert "not one of plain, moodle" in refusal(source, "--layout", "blackboard")
    assert "no submission in the layout canvas" in refusal(source, "--layout", "canvas")
    assert marks(graded(source, "--layout", "plain")) == {"z1": "10.00", "z2": "10.00"}


@pytest.mark.parametrize(
    ("older", "newer", "marked"),
    [
        ("maze.py", "parts/maze.py", "older"),
        ("maze.py", "backup/maze.py", "older"),
        ("final/maze.py", "old/maze.py", "older"),
        ("src/maze.py", "tests/maze.py", "older"),
        ("maze.py", "v2/maze.py", "newer"),
        ("maze.py", "Ass2/maze.py", "newer"),
        ("v2/maze.py", "maze.py", "newer"),
    ],
)
def test_a_helper_or_a_backup_is_not_the_submission(tmp_path, graded, older, newer, marked):
    files = {f"s1/{older}": WRONG, f"s1/{newer}": WRONG, "s2/maze.py": WRONG}
    files[f"s1/{older if marked == 'older' else newer}"] = CORRECT
    source = write_tree(tmp_path / "in", files)
    os.utime(source / "s1" / older, (1.7e9, 1.7e9))
    assert graded(source)["s1"]["mark"] == "10.00"


@pytest.mark.parametrize("name", ["{}/labyrinth.py", "{}_2_labyrinth-1.py", "{}.py"])
def test_another_assignments_files_are_not_marked_as_mazes(tmp_path, again, graded, name):
    files = {name.format(student): "class Labyrinth: pass" for student in ("a_7", "b_8")}
    source = write_tree(tmp_path / "in", files)
    again(source, status=1)
    assert "--scheme labyrinth" in again.run.stderr
    assert len(graded(source, "--scheme", "maze")) == 2


@pytest.mark.parametrize("folder", ["z5001", "A_1_assignsubmission_file"])
def test_work_that_is_dropped_in_gets_a_row_and_a_script_none(tmp_path, graded, folder):
    files = {f"{folder}/maze.py": "", "Cat Ng.py": WRONG}
    assert "Cat Ng" in graded(write_tree(tmp_path / "in", files))
    graded(write_tree(tmp_path / "in", {"tidy.py": "import shutil"}))
    assert "Skipped tidy.py" in graded.run.stdout


def test_a_zip_from_dropbox(tmp_path, graded):
    write_tree(tmp_path, {"in.zip": zipped({"/": "", "a/maze.py": CORRECT})})
    assert marks(graded(tmp_path / "in.zip")) == {"a": "10.00"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_in_a_zip_without_the_flag_for_utf8(tmp_path, graded, encoding):
    name = "Zoë".encode(encoding)
    stand_in = "Q" * len(name)
    content = zipped({f"{stand_in}/maze.py": ""}).replace(stand_in.encode(), name)
    assert list(graded(write_tree(tmp_path, {"in.zip": content}) / "in.zip")) == ["Zoë"]


def test_code_that_is_not_read_gets_no_zero(tmp_path, graded):
    files = {
        "nested.zip": zipped({"inner.zip": zipped({"maze.py": CORRECT})}),
        "notebook/maze.ipynb": "{}",
        "loose.ipynb": "{}",
        "notepad/maze.py.txt": CORRECT,
        "no extension/maze": CORRECT,
        "with tests/work.rar": "",
        "with tests/test_maze.py": "",
        "cut short/work.zip": "PK",
        "cut short/run.py": "",
        "T1.zip": zipped({"a/maze.py": CORRECT, "b/maze.py": WRONG}),
        "T2.zip": zipped({"ann.py": CORRECT, "bo.py": WRONG}),
        "exported/mine.py": CORRECT,
        "exported/mine.ipynb": "{}",
        "fine/maze.py": CORRECT,
        "fine/broken.zip": "PK",
    }
    table = graded(write_tree(tmp_path / "in", files), status=1)
    assert len(table) == 11
    assert {name: mark for name, mark in marks(table).items() if mark} == dict.fromkeys(
        ["exported", "fine"], "10.00"
    )
    assert "several students" in table["T1"]["note"]


@pytest.mark.parametrize(
    "names", [["x" * 270], ["é" * 128], ["a/" * 600 + "b"], ["a", "a/b"], ["maze.py/x"]]
)
def test_a_file_that_no_folder_can_hold_is_left_out(tmp_path, graded, names):
    files = {"s.zip": zipped({"maze.py": CORRECT} | dict.fromkeys(names, ""))}
    row = graded(write_tree(tmp_path / "in", files))["s"]
    assert (row["mark"], row["note"].startswith("left out: ")) == ("10.00", True)


@pytest.mark.parametrize("others", [{}, {"film.mp4": bytes(5 << 20)}, "many"])
def test_check_and_grade_gather_the_same_files(tmp_path, others):
    files = {
        "maze.py": "from parts.whole import *",
        "parts/whole.py": changed("HEAD + ", "open('data/head.txt').read() + HEAD + "),
        "data/head.txt": "",
    }
    if others == "many":
        others = {f"old/{number}.py": "" for number in range(250)}
    folder = write_tree(tmp_path / "in" / "z1", files | others)
    mazemark("grade", tmp_path / "in", "--out", tmp_path / "out", "--layout", "plain")
    assert marks(marks_table(tmp_path / "out")) == {"z1": "10.00"}
    assert "Mark: 10.00" in mazemark("check", folder / "maze.py", "--count", 1).stdout


def test_a_note_among_the_cases_is_named(tmp_path, cases, graded):
    write_tree(cases, {"readme.txt": "Cases for 2026", "words.txt": "abc", "words.error": ""})
    graded(write_tree(tmp_path / "in", {"a.py": ""}))
    [warning] = (line for line in graded.run.stderr.splitlines() if "like a note" in line)
    assert "readme.txt" in warning


def test_another_assignments_class_is_not_marked_as_mazes(tmp_path):
    batch = write_tree(tmp_path / "in", {f"z{n}/bank.py": "class Bank: pass" for n in (1, 2)})
    run = mazemark("grade", batch, "--out", tmp_path / "out", status=1)
    assert "none of these looks like a maze.py" in run.stderr
