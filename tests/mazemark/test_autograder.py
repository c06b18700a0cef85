"""The Gradescope autograder, unpacked and run as Gradescope would."""

import base64
import json
import re
import shutil
import subprocess
import time

import pytest
from packaging.requirements import Requirement

from autograders import Autograder
from notebooks import notebook
from submissions import changed, mazemark, write_tree, zipped

MODEL = "def double(n):\n    return 2 * n\n"
FOLDER = {
    "assignment.toml": """\
version = 2
module = "solution"
model = "model.py"
generator = "generate.py"
forbid = ["eval"]
libraries = ["msgspec", "math"]
[groups.calls]
feed = "call"
marks = 4
""",
    "model.py": MODEL,
    "generate.py": "def generate(random, size):\n    return f'double({random.randint(-3, 3)})'",
    "cases/public/a.txt": "double(1)",
    "cases/secret.txt": "double(-1)\ndouble(7001)\ndouble(7002)",
}
HANGS = "def double(n):\n    while n > 7000:\n        n += 1\n    return 2 * n\n"


@pytest.fixture
def made(tmp_path):
    """From the folder above, with only the model handed in."""

    def made(*options, grading=()):
        folder = write_tree(tmp_path / "assignment", FOLDER)
        trial = write_tree(tmp_path / "trial", {"solution.py": MODEL})
        out, archive = tmp_path / "out", tmp_path / "a.zip"
        mazemark("grade", trial, "--scheme", folder, "--out", out, *grading)
        mazemark("export", out, "--to", "autograder", "--out", archive, *options)
        return Autograder(archive, tmp_path / "autograder")

    return made


def column(results, field):
    return [test[field] for test in results["tests"]]


def test_it_marks_a_maze_with_its_own_packages(export, tmp_path):
    autograder = Autograder(export({"a.py": ""}, "autograder"), tmp_path / "autograder")
    subprocess.run(["bash", "-n", autograder.root / "source/setup.sh"], check=True)
    assert not re.search("numpy|pillow|jinja|rich", autograder.requirements)
    spy = f"open({str(autograder.root / 'source/packages/maze/__init__.py')!r})"
    source = changed("    def display(self):\n", f"    def display(self):\n        {spy}\n")
    write_tree(autograder.root, {"submission/b/x.py": ""})
    results = autograder.mark(changed("<= 41", "<= 42", source), "a/maze.py")
    assert results["score"] == 7
    assert "crash: PermissionError" in results["tests"][2]["output"]
    assert "error for too many rows" in results["tests"][-1]["name"]


def test_only_public_tests_and_findings_that_are_no_secret_case_are_visible(made):
    autograder = made(grading=["--void", "secret#3"])
    results = autograder.mark(
        "def double(n):\n    return 2 * n + (n in (-1, 7002)) + 1 // (n + 3) * 0"
    )
    assert (results["score"], results["stdout_visibility"]) == (3, "hidden")
    assert column(results, "visibility")[:4] == ["visible", *["after_due_date"] * 3]
    [finding] = results["tests"][4:]
    assert ("double(-3)" in finding["output"], finding["visibility"]) == (True, "visible")
    assert not re.search(r"7001|double\(-1\)", autograder.file.read_text())


def test_show_cases_shows_all(made):
    results = made("--show-cases").mark("def double(n):\n    return 2")
    assert set(column(results, "visibility")) == {"visible"}
    assert "double(7001)" in results["tests"][2]["output"]


def test_a_breach_is_told_at_once_but_not_what_it_cost(made):
    results = made().mark("def double(n):\n    return eval('2 * n')")
    assert results["score"] == 0
    assert "forbidden: eval (solution.py, line 2)" in results["output"]
    assert (results["tests"][4]["score"], results["tests"][4]["visibility"]) == (
        -4,
        "after_due_date",
    )


def test_answers_are_stored_and_cannot_be_read(made):
    autograder = made()
    rules = autograder.root / "source/rules.json"
    results = autograder.mark(f"def double(n):\n    return open({str(rules)!r}) and 2 * n")
    assert results["score"] == 0
    assert "PermissionError" in results["tests"][0]["output"]


def test_a_model_that_no_longer_gives_the_stored_answers_leaves_no_mark(made):
    autograder, tripling = made(), MODEL.replace("2", "3")
    rules = autograder.root / "source/rules.json"
    drifted = json.loads(rules.read_text())
    drifted["files"]["model.py"] = base64.b64encode(tripling.encode()).decode()
    rules.write_text(json.dumps(drifted))
    assert autograder.mark(MODEL)["score"] == 4
    with autograder.start({"solution.py": tripling}) as process:
        assert (process.wait(), autograder.file.exists()) == (1, False)


def test_the_budget_ends_a_test_and_what_was_not_reached_says_so(made):
    results = made(grading=["--timeout", "3000"]).mark(HANGS, BUDGET_SECONDS="4")
    assert column(results, "score") == [1, 1, 0, 0]
    assert [text.startswith("Not run") for text in column(results, "output")] == [0, 0, 1, 1]
    assert "time was used up" in results["output"]


def test_results_that_it_leaves_when_killed_say_that_they_are_no_mark(made):
    autograder = made(grading=["--timeout", "3000"])
    with autograder.start({"solution.py": HANGS}) as process:
        while process.poll() is None and not (
            autograder.file.exists() and '"tests"' in autograder.file.read_text()
        ):
            time.sleep(0.05)
        process.kill()
    assert "not your mark" in autograder.results()["output"]


def test_a_fault_of_the_graders_leaves_no_results(made):
    autograder = made()
    rules = autograder.root / "source/rules.json"
    rules.write_text(rules.read_text().replace("msgspec", "not_installed"))
    assert autograder.start({"solution.py": MODEL}).wait() == 1
    assert not autograder.file.exists()


def test_a_test_gets_less_memory_than_the_container_has(made):
    results = made().mark("def double(n):\n    return n != 1 or bytearray(600 << 20)")
    assert "MemoryError" in results["tests"][0]["output"]


def test_work_with_no_code_scores_0(made):
    results = made().mark("", "notes.txt")
    assert (results["score"], results["output"]) == (0, "no solution.py among notes.txt")


def test_a_finding_that_is_a_secret_case_but_for_its_spacing_gives_way_to_the_next(
    made, monkeypatch
):
    monkeypatch.setitem(FOLDER, "cases/secret.txt", "double( -1 )")
    results = made().mark("def double(n):\n    return 0 if n in (-1, -2) else 2 * n\n")
    assert column(results, "visibility") == ["visible", "after_due_date", "visible"]
    assert "double(-2)" in results["tests"][2]["output"]


def test_it_marks_a_tangram_with_only_its_requirements(tmp_path):
    trial = write_tree(tmp_path / "in", {"tangram.py": ""})
    mazemark("grade", trial, "--scheme", "tangram", "--out", tmp_path / "out")
    mazemark("export", tmp_path / "out", "--to", "autograder", "--out", tmp_path / "a.zip")
    results = Autograder(tmp_path / "a.zip", tmp_path / "autograder").mark("", "tangram.py")
    assert (results["score"], results["output"]) == (0, "")
    assert "A small example" in results["tests"][-1]["name"]


def test_it_installs_what_the_assignment_imports_or_allows_and_no_more(made, monkeypatch):
    monkeypatch.setitem(FOLDER, "generate.py", "import unidiff\n" + FOLDER["generate.py"])
    scheme = FOLDER["assignment.toml"].replace("msgspec", "pygments")
    monkeypatch.setitem(FOLDER, "assignment.toml", scheme)
    autograder = made()
    names = {Requirement(line).name.lower() for line in autograder.requirements.splitlines()}
    assert names & {"pygments", "unidiff", "numpy", "pillow", "click"} == {"pygments", "unidiff"}
    assert autograder.mark(MODEL)["score"] == 4


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"solution.ipynb": "{}"}, "solution.ipynb is not a whole notebook"),
        ({"work.zip": zipped({"solution.py": MODEL})[:-30]}, "work.zip is neither a folder nor"),
        ({f"v{n}/solution.py": MODEL for n in range(9)}, "9 versions"),
    ],
)
def test_work_that_cannot_be_read_gets_results_that_say_why(made, files, cause):
    autograder = made()
    assert autograder.start(files).wait() == 0
    output = autograder.results()["output"]
    assert cause in output
    assert "not your mark" in output


def test_code_that_spoils_its_runs_is_told_so_but_not_what_it_printed(made):
    source = """import os, sys
def double(n):
    if n > 7000:
        print(n, file=sys.stderr, flush=True)
        open("../streams/outcome", "w").close()
        os._exit(0)
    return 2 * n
"""
    output = made().mark(source)["output"]
    assert "could not be run to its end" in output
    assert "7001" not in output


@pytest.mark.parametrize("answer", ["return False", "raise PermissionError"])
def test_without_landlock_any_upload_shows_the_cause_and_the_remedy(made, answer):
    autograder = made()
    shutil.rmtree(autograder.packages / "landlockpy")
    write_tree(autograder.packages, {"landlockpy.py": f"def supported():\n    {answer}"})
    output = autograder.mark("", "notes.txt")["output"]
    assert "Landlock is off or blocked" in output
    assert "export it again with --no-sandbox" in output


def test_a_public_test_lacks_the_secret_files(made, monkeypatch):
    monkeypatch.setitem(
        FOLDER, "assignment.toml", 'provided = "data"\n' + FOLDER["assignment.toml"]
    )
    monkeypatch.setitem(FOLDER, "data/shut.txt", "HUSH")
    monkeypatch.setitem(FOLDER, "cases/secret.txt", "double(open('data/shut.txt').read())")
    autograder = made()
    results = autograder.mark("def double(n):\n    return 2 * open('data/shut.txt').read()")
    assert column(results, "score")[:2] == [0, 2]
    assert "HUSH" not in autograder.file.read_text()


def test_it_runs_a_suite_with_its_titles_and_its_visibility(course):
    tests = """
        from gradescope_utils.autograder_utils.decorators import visibility, weight
        from bank import double
        @weight(2)
        def test_small(): assert double(1) == 2
        @weight(3)
        @visibility("hidden")
        def test_large(): assert double(7001) == 14002
    """
    course.has({"test_bank.py": tests}).grade(ann=MODEL)
    mazemark("export", course.out, "--to", "autograder", "--out", course.root / "a.zip")
    autograder = Autograder(course.root / "a.zip", course.root / "autograder")
    results = autograder.mark(notebook("def double(n): return 2"), "bank.ipynb")
    assert column(results, "name") == ["Small", "Large"]
    assert column(results, "score") == [2, 0]
    assert column(results, "visibility") == ["visible", "hidden"]
    assert "7001" not in str(results)
