"""`hunt`, `check`, `explain` and `suite --from`."""

import json
import re
import subprocess

import pytest

from slips import LOGIC, SLIPS
from submissions import (
    CORRECT,
    EXAMPLES,
    FEW_CASES,
    changed,
    cohort,
    marks_table,
    mazemark,
    write_tree,
)

ANALYSE = "    def analyse(self):\n"
PAST_THE_SMALLEST = 272 + 6 * 17  # every maze of up to six points, then six rounds of families


@pytest.fixture
def hunt(tmp_path):
    def hunt(source, count=PAST_THE_SMALLEST, status=1):
        file = write_tree(tmp_path, {"maze.py": source}) / "maze.py"
        run = mazemark("hunt", file, "--seed", 1, "--count", count, "--json", status=status)
        return {failure["what"]: failure for failure in json.loads(run.stdout)["failures"]}

    return hunt


@pytest.mark.parametrize("name", SLIPS)
def test_the_hunt_finds_each_slip(hunt, name, monkeypatch):
    # The hints would double the time, and have tests of their own.
    monkeypatch.setattr(
        "mazemark._grading.hunting.with_mistakes", lambda _, __, findings, *___: findings
    )
    what, source = SLIPS[name]
    rows = hunt(source)[what]["input"].replace(" ", "").split()
    if name in LOGIC:
        assert max(len(rows), *map(len, rows)) <= 5


def test_the_hunt_finds_nothing_in_the_correct_one(hunt):
    assert hunt(CORRECT, 500, status=0) == {}


@pytest.mark.parametrize("seed", [1, 2])
def test_the_built_in_cases_catch_each_slip(tmp_path, seed):
    sources = {name: source for name, (_, source) in SLIPS.items()}
    assert len(set(sources.values())) >= 25
    submissions = cohort(tmp_path / "in", correct=CORRECT, **sources)
    mazemark("grade", submissions, "--out", tmp_path / "out", "--seed", seed)
    table = marks_table(tmp_path / "out")
    assert [name for name, row in table.items() if row["mark"] == "10.00"] == ["correct"]


def test_the_same_seed_and_count_give_the_same_smallest_input(hunt):
    source = SLIPS["swapped size limits"][1]
    found = hunt(source)
    assert found == hunt(source)
    assert found["a valid maze is refused"]["input"] == "00\n" * 32
    likeliest = found["a valid maze is refused"]["lines"][0]
    del found["error for too many digits in a row"]["lines"]
    assert "<= 31 or not" in source.splitlines()[likeliest["line"] - 1]
    assert found["error for too many digits in a row"] == {
        "input": ("0" * 32 + "\n") * 2,
        "what": "error for too many digits in a row",
        "expected": "MazeError: Incorrect input.",
        "observed": "(no error)",
    }


def test_each_crash_site_and_a_hang_is_a_fault_of_its_own(hunt):
    traps = "        [1 / (self.gates - 4)]\n        [0][self.gates == 3]\n"
    found = hunt(changed(ANALYSE, f"{ANALYSE}{traps}        while self.gates == 0: pass\n"), 16)
    assert [re.sub(r"\d+$", "N", what) for what in found] == [
        "crash: ZeroDivisionError in maze.py, line N",
        "crash: IndexError in maze.py, line N",
        "endless loop in maze.py, line N",
    ]
    assert [*found.values()][-1]["input"] == "32\n10\n"


def test_a_hint_names_the_file_as_the_student_has_it():
    arguments = EXAMPLES / "runs-class/bo.py", "--scheme", EXAMPLES / "runs", "--count", 50
    [failure] = json.loads(mazemark("hunt", *arguments, "--json", status=1).stdout)["failures"]
    assert {line["file"] for line in failure["lines"]} == {"bo.py"}
    assert "encode, in runs.py:" in mazemark("hunt", *arguments, status=1).stdout


def test_a_hunt_by_time_ends(tmp_path):
    file = write_tree(tmp_path, {"maze.py": CORRECT}) / "maze.py"
    assert "No fault found in" in mazemark("hunt", file, "--seconds", 0.5).stdout


@pytest.mark.parametrize(
    ("source", "mark", "said"),
    [
        (CORRECT + "Maze('maze_1.txt')", "0.00", "runs code when it is imported"),
        (CORRECT + "print('\x1b[2J')", "4.00", r"\x1b[2J"),
        (changed(ANALYSE, ANALYSE + "        print(1)\n"), "4.00", "Remove the debugging output"),
        (changed('end=".\\n"', 'end=". \\n"'), "4.00", "Only whitespace differs"),
    ],
    ids=["import", "printing at import", "debugging", "whitespace"],
)
def test_check_names_a_plain_cause_once(tmp_path, source, mark, said):
    file = write_tree(tmp_path, {"maze.py": source}) / "maze.py"
    output = mazemark("check", file, "--count", 16, status=1).stdout
    assert f"Mark: {mark} out of 10.00" in output
    assert said in output
    assert (output.count("✗"), "\x1b" in output) == (1, False)


@pytest.mark.parametrize("name", ["maze.py", "my maze's $file.py"])
def test_checks_command_reproduces_the_fault(tmp_path, name):
    files = {name: "from parts import *", "parts.py": SLIPS["one gate in the plural"][1]}
    file = write_tree(tmp_path / "a b", files) / name
    output = mazemark("check", file, "--count", 16, status=1).stdout
    assert "╶───┐" in output
    assert "> The maze has a single gate." in output
    command = output.partition("To see it yourself:\n")[2].splitlines()[0]
    assert subprocess.check_output(command, shell=True, text=True).startswith(
        "The maze has 1 gates."
    )


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    """A grading on cases that miss two of the three faults."""
    folder = tmp_path_factory.mktemp("hunted")
    slips = "one gate in the plural", "a limit off by one", "runs left unmerged"
    cohort(folder / "in", **{f"s{n}": SLIPS[name][1] for n, name in enumerate(slips)})
    write_tree(folder / "cases", FEW_CASES)
    mazemark("grade", folder / "in", "--out", folder / "out", "--cases", folder / "cases", "--hunt")
    return folder


def test_findings_never_change_a_mark(hunted):
    rows = marks_table(hunted / "out").values()
    assert [(row["mark"], row["flags"]) for row in rows] == [
        ("10.00", "known bug"),
        ("10.00", "known bug"),
        ("7.00", ""),
    ]


def test_a_suite_from_a_cohort_catches_all_its_faults(hunted, tmp_path):
    mazemark("suite", "--from", hunted / "out", "--out", tmp_path / "suite")
    assert len(list((tmp_path / "suite").glob("*.txt"))) <= 3
    mazemark("grade", hunted / "in", "--out", tmp_path / "out", "--cases", tmp_path / "suite")
    assert "10.00" not in [row["mark"] for row in marks_table(tmp_path / "out").values()]


def test_explain_reruns_and_shows_the_difference(hunted):
    output = mazemark("explain", hunted / "out", "S2").stdout
    assert "Test 3: drawing, maze_1: drawing: walls, drawing: paths (as when marked)" in output
    assert r">     \draw (0,0) -- (4,0);" in output
    assert "report, maze_1: passed" in mazemark("explain", hunted / "out", "s2", "maze_1").stdout
    assert "Every test passed" in mazemark("explain", hunted / "out", "s0").stdout
    assert "no case 'x'" in mazemark("explain", hunted / "out", "s0", "x", status=1).stderr
