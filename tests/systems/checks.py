"""The Windows and Arm wheels behave as the x86-64 Linux wheel does.

`tests/systems/run` makes the three Pythons and then runs this file, which `pytest` alone ignores.
"""

import csv
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"
FOLDER = Path(os.environ["SYSTEMS_FOLDER"])
PYTHONS = {
    "linux": [FOLDER / "linux/bin/python"],
    "arm": [FOLDER / "arm/bin/emulated"],
    "windows": ["wine", FOLDER / "windows/python.exe"],
}
RIGHT = (EXAMPLES / "runs" / "model.py").read_text()
CLASS = {
    "right": RIGHT,
    "homely": f"import pathlib\npathlib.Path.home()\n{RIGHT}",
    "wrong": (EXAMPLES / "runs-class" / "bo.py").read_text(),
    "crashing": "def encode(text):\n    return [text[99]]\n",
}
ENDLESS = "def encode(text):\n    n = 0\n    while True:\n        n += 1\n"

on_each_system = pytest.mark.parametrize("system", ["windows", "arm"])


def python(system, *arguments, cwd, status=0):
    """Run a system's Python with the native core, and return its output, decoded as UTF-8."""
    cwd.mkdir(exist_ok=True)
    run = subprocess.run(
        [*PYTHONS[system], *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"MAZE_BACKEND": "native"},
        input=b"",  # under Wine, Python starts only if all three streams are pipes
        capture_output=True,
        timeout=1200,
    )
    assert run.returncode == status, (run.stdout + run.stderr).decode(errors="replace")
    return run.stdout.decode().replace("\r\n", "\n")


def mazemark(system, *arguments, cwd):
    return python(system, "-m", "mazemark", *arguments, cwd=cwd)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def marks_in(folder):
    with open(folder / "marks.csv", encoding="utf-8", newline="") as file:
        return {row["submission"]: (row["mark"], row["flags"]) for row in csv.DictReader(file)}


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A folder with an assignment, its kit, a class's zip, and the marks that Linux gives."""
    folder = tmp_path_factory.mktemp("course")
    shutil.copytree(EXAMPLES / "runs", folder / "runs")
    with open(folder / "runs" / "assignment.toml", "a") as scheme:
        scheme.write("\n[limits]\nseconds = 10\n")
    with zipfile.ZipFile(folder / "class.zip", "w") as archive:
        for name, code in CLASS.items():
            archive.writestr(f"{name}/runs.py", code)
        archive.writestr("right/why?.txt", "")
    mazemark("linux", "kit", "--scheme", "runs", "--count", 10, "--out", "check.pyz", cwd=folder)
    mazemark("linux", "grade", "class.zip", "--scheme", "runs", "--out", "marks", cwd=folder)
    return folder


@on_each_system
def test_the_libraries_write_the_same_bytes(system, tmp_path):
    script = Path(__file__).with_name("library.py")
    assert python("linux", script, cwd=tmp_path / "linux") == "linux x86_64 native\n"
    machine = {"windows": "win32 AMD64", "arm": "linux aarch64"}[system]
    assert python(system, script, cwd=tmp_path / system) == f"{machine} native\n"
    expected, found = files_in(tmp_path / "linux"), files_in(tmp_path / system)
    assert len(found) == len(expected) > 200
    assert [name for name in expected if found[name] != expected[name]] == []


@on_each_system
@pytest.mark.parametrize(
    "command",
    [
        "maze draw maze_1.txt",
        "maze analyse maze_1.txt --format jsonl",
        "maze create 9 7 --seed 1",
        "maze solve layers/garden.txt",
        "tangram show tangram/whale.tex",
    ],
)
def test_a_command_prints_the_same_text(system, command):
    expected = python("linux", "-m", *command.split(), cwd=EXAMPLES)
    assert expected
    assert python(system, "-m", *command.split(), cwd=EXAMPLES) == expected


@on_each_system
@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        pytest.param(RIGHT, 0, "No fault found", id="right"),
        pytest.param(CLASS["wrong"], 1, "✗ wrong value of encode", id="wrong"),
        pytest.param(ENDLESS, 1, "It stopped at test 1 ", id="endless"),
    ],
)
def test_the_kit(system, course, tmp_path, code, status, words):
    (tmp_path / "runs.py").write_text(code)
    arguments = course / "check.pyz", "--all"
    report = python(system, *arguments, cwd=tmp_path, status=status)
    assert words in report
    if code is not ENDLESS:
        assert report == python("linux", *arguments, cwd=tmp_path, status=status)


@on_each_system
def test_a_grading(system, course, tmp_path):
    options = "--scheme", course / "runs", "--out", "marks", "--no-sandbox"
    mazemark(system, "grade", course / "class.zip", *options, cwd=tmp_path)
    marks = marks_in(tmp_path / "marks")
    assert marks == marks_in(course / "marks")
    assert marks["right"] == marks["homely"] == ("5.00", "")
    assert float(marks["wrong"][0]) < 5

    mazemark(system, "report", "marks", cwd=tmp_path)
    assert "Wrong value" in (tmp_path / "marks/report/students/wrong.html").read_text()
    mazemark(system, "tutor", "marks", "--out", "tutors", cwd=tmp_path)
    assert "crashing" in next((tmp_path / "tutors").glob("*.html")).read_text()
    mazemark(system, "similar", "marks", "--out", "similar", "--run", "--no-sandbox", cwd=tmp_path)
    assert (tmp_path / "similar" / "index.html").is_file()


@on_each_system
def test_a_gradebook_from_linux_is_read(system, course, tmp_path):
    shutil.copytree(course / "marks", tmp_path / "marks")
    arguments = "explain", "marks", "wrong", "--no-sandbox", "--trust"
    appeal = mazemark(system, *arguments, cwd=tmp_path)
    assert "as when marked" in appeal
    assert "UNLIKE" not in appeal
    mazemark(system, "export", "marks", "--to", "course", "--out", "results", cwd=tmp_path)
    assert marks_in(tmp_path / "marks") == marks_in(course / "marks")


def test_the_test_suite_collects_on_windows():
    python("windows", "-m", "pytest", "--collect-only", "-p", "no:cacheprovider", cwd=ROOT)


def test_the_tests_of_other_systems_pass_on_windows():
    file = "tests/mazemark/test_other_systems.py"
    assert " passed" in python("windows", "-m", "pytest", "-p", "no:cacheprovider", file, cwd=ROOT)
