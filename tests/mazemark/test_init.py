import errno
import tomllib

import pytest

from mazemark._assignment.importers import init as starting
from submissions import CORRECT, changed, cohort, marks_table, mazemark, write_tree


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scheme_in(folder):
    return tomllib.loads((folder / "assignment.toml").read_text())


def marks(tmp_path):
    mazemark("grade", "in", "--scheme", "new", "--out", "out")
    return {name: float(row["mark"]) for name, row in marks_table(tmp_path / "out").items()}


def test_a_built_in_scheme_marks_at_once_with_a_model(tmp_path):
    doors = changed("gate", "door")
    write_tree(tmp_path, {"doors.py": doors})
    mazemark("init", "new", "--from", "maze", "--model", "doors.py")
    assert len(list(tmp_path.glob("new/cases/public/*.txt"))) == 4
    for slow in tmp_path.glob("new/cases/*.txt"):
        slow.unlink()
    cohort("in", right=doors, old=CORRECT)
    assert marks(tmp_path) == {"right": 10, "old": 9.25}


@pytest.mark.parametrize(
    ("name", "groups", "warning"),
    [
        ("labyrinth", {"errors": 3, "report": 10}, ""),
        ("tangram", {"transformations": 3, "vertices": 4, "pieces": 3, "outline": 3}, "solver"),
    ],
)
def test_a_model_takes_the_place_of_the_built_in_answers(tmp_path, name, groups, warning):
    write_tree(tmp_path, {"mine.py": ""})
    run = mazemark("init", name, "--from", name, "--model", "mine.py", "--module", "other")
    assert f"--scheme ./{name} " in run.stdout
    assert warning in run.stderr
    scheme = scheme_in(tmp_path / name)
    assert (scheme["module"], scheme["like"], "assignment" in scheme) == ("other", name, False)
    assert {title: group["marks"] for title, group in scheme["groups"].items()} == groups
    assert all("from other import *" in group["run"] for group in scheme["groups"].values())


def test_a_model_that_is_put_beside_the_built_in_hooks_is_said_to_be_unused(tmp_path):
    mazemark("init", "new", "--from", "labyrinth")
    write_tree(tmp_path, {"new/model.py": "", "in/a/labyrinth.py": ""})
    assert (
        "model.py is not used" in mazemark("grade", "in", "--scheme", "new", "--out", "out").stderr
    )


@pytest.mark.parametrize(
    ("model", "feed", "case"),
    [
        ("def top(xs, n): return sorted(xs)[:n]", "call", "top([2, 1], 1)"),
        ("class Box:\n    def held(self): return sorted([2, 1])", "call", "Box().held()"),
        ("def f(line): return sorted(line.split())\nprint(f(input()))", "stdin", "2 1"),
        ("def words(name): return sorted(open(name).read().split())", "file", "2 1"),
    ],
)
def test_a_model_needs_only_a_case(tmp_path, model, feed, case):
    write_tree(tmp_path, {"quiz.py": model})
    assert "mazemark audit --scheme" in mazemark("init", "new", "--from", "quiz.py").stdout
    assert scheme_in(tmp_path / "new")["groups"]["tests"]["feed"] == feed
    assert [path.name for path in tmp_path.glob("new/*.py")] == ["model.py"]
    write_tree("new", {"cases/a.txt": case})
    write_tree("in", {"right/quiz.py": model, "wrong/quiz.py": changed("sorted", "list", model)})
    assert marks(tmp_path) == {"right": 10, "wrong": 0}


def test_the_model_is_not_run(tmp_path):
    write_tree(tmp_path, {"quiz_sol.py": "import tools\nopen('ran', 'w')", "tools.py": ""})
    run = mazemark("init", "new", "--from", "quiz_sol.py", "--module", "quiz")
    assert "the model imports tools.py" in run.stderr
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["maize"], "neither a file of tests, a model's .py file"),
        (["quiz_sol.py"], "name their file with --module"),
        (["quiz_sol.py", "--module", "a b"], "not a valid module name"),
        (["maze", "--module", "a b"], "module"),
        (["broken.py"], "does not compile"),
        (["maze", "--model", "broken.py"], "does not compile"),
        (["quiz_sol.py", "--model", "quiz_sol.py"], "--model can only be used when"),
        (["notes.txt"], "is not a transcript"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, arguments, message):
    write_tree(tmp_path, {"quiz_sol.py": "", "broken.py": "def", "notes.txt": ""})
    assert message in mazemark("init", "new", "--from", *arguments, status=1).stderr
    assert not (tmp_path / "new").exists()


def test_a_folder_with_anything_in_it_is_left_alone(tmp_path):
    write_tree("new", {"notes": "mine"})
    assert "not an empty folder" in mazemark("init", "new", "--from", "maze", status=1).stderr
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["notes"]


@pytest.mark.parametrize("folder", ["new", "."])
def test_a_full_disk_leaves_nothing(tmp_path, monkeypatch, folder):
    def write_file(path, content):
        if path.name == "assignment.toml":
            raise OSError(errno.ENOSPC, "No space left on device")
        path.write_bytes(content)

    monkeypatch.setattr(starting, "write_file", write_file)
    assert "No space" in mazemark("init", folder, "--from", "maze", status=1).stderr
    assert list(tmp_path.iterdir()) == []
