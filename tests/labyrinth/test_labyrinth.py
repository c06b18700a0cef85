"""What `from labyrinth import *` gives."""

import pytest

from labyrinth import Labyrinth, LabyrinthError
from processes import python

REPORT = """\
The labyrinth has 5 gates.
The labyrinth has 2 sets of walls that are all connected.
The labyrinth has a unique inaccessible inner point.
The labyrinth has 2 accessible areas.
The labyrinth has accessible cul-de-sacs that are all connected.
The labyrinth has a unique entry-exit path with no intersection not to cul-de-sacs.
"""


def test_the_import_gives_two_names_and_loads_no_more_than_maze_does():
    code = """import sys, maze
before = set(sys.modules)
exec("from labyrinth import *", names := {})
print(sorted(names.keys() - {"__builtins__"}), set(sys.modules) - before)
"""
    assert python("-c", code).stdout == "['Labyrinth', 'LabyrinthError'] {'labyrinth'}\n"


def test_only_display_features_prints(tmp_path, capsys, backend):
    (tmp_path / "l.txt").write_text("1 1 1 1 0\n\n32310\n11000\n")
    labyrinth = Labyrinth(tmp_path / "l.txt")
    assert capsys.readouterr().out == ""
    for _ in range(2):
        labyrinth.display_features()
        assert capsys.readouterr().out == REPORT


@pytest.mark.parametrize(
    ("text", "message", "reason"),
    [
        ("00", "Incorrect input.", "1 row of digits, but a labyrinth needs at least 2"),
        (("0" * 32 + "\n") * 2, "Incorrect input.", "line 1: 32 digits"),
        ("01\n00", "Input does not represent a labyrinth.", "line 1: the last digit"),
    ],
)
def test_a_refusal(tmp_path, text, message, reason):
    (tmp_path / "l.txt").write_text(text)
    with pytest.raises(LabyrinthError) as caught:
        Labyrinth(tmp_path / "l.txt")
    assert caught.value.reason.startswith(reason)
    traceback = python("-c", "from labyrinth import *; Labyrinth('l.txt')", cwd=tmp_path).stderr
    assert traceback.endswith(f"\nlabyrinth.LabyrinthError: {message}\n")
    assert "MazeError" not in traceback


def test_a_missing_file_gets_pythons_own_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        Labyrinth(tmp_path / "absent.txt")
