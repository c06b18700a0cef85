"""What `from maze import *` gives."""

import os
import pickle

import pytest

from maze import Maze
from maze._report import report
from processes import python

TEXT = "22\n10\n"
REPORT = """\
The maze has a single gate.
The maze has walls that are all connected.
The maze has no inaccessible inner point.
The maze has a unique accessible area.
The maze has accessible cul-de-sacs that are all connected.
The maze has no entry-exit path with no intersection not to cul-de-sacs.
"""


@pytest.fixture
def file(tmp_path, backend):
    (tmp_path / "m.txt").write_text(TEXT)
    return tmp_path / "m.txt"


def test_the_import_gives_two_names_and_loads_nothing_slow():
    code = """import sys
before = set(sys.modules)
exec("from maze import *", names := {})
slow = {"typing", "pathlib", "dataclasses", "re", "threading", "numpy", "click", "rich", "PIL"}
print(sorted(names.keys() - {"__builtins__"}), slow & (set(sys.modules) - before))
"""
    assert python("-c", code).stdout == "['Maze', 'MazeError'] set()\n"


def test_the_other_sentence_forms():
    assert report((0, 0, 1, 0, 0, 1)).replace("The maze has ", "").splitlines() == [
        "no gate.",
        "no wall.",
        "a unique inaccessible inner point.",
        "no accessible area.",
        "no accessible cul-de-sac.",
        "a unique entry-exit path with no intersection not to cul-de-sacs.",
    ]
    assert report((2, 3, 40_000, 5, 6, 7)).replace("The maze has ", "").splitlines() == [
        "2 gates.",
        "3 sets of walls that are all connected.",
        "40000 inaccessible inner points.",
        "5 accessible areas.",
        "6 sets of accessible cul-de-sacs that are all connected.",
        "7 entry-exit paths with no intersections not to cul-de-sacs.",
    ]


def test_the_report_is_printed_once_either_way(file, capsys):
    maze = Maze(file)
    assert capsys.readouterr().out == REPORT == maze.report
    maze.analyse()
    assert capsys.readouterr().out == ""
    maze.analyse()
    assert capsys.readouterr().out == REPORT


def test_quiet(file, capsys, monkeypatch):
    mazes = [Maze(file, quiet=True), Maze.from_text(TEXT)]
    monkeypatch.setenv("MAZE_QUIET", "1")
    mazes.append(Maze(str(file)))
    assert capsys.readouterr().out == ""
    for maze in mazes:
        maze.analyse()
    Maze(file, quiet=False)
    assert capsys.readouterr().out == REPORT * 4


@pytest.mark.parametrize(
    ("name", "drawing"),
    [
        ("maze_1.txt", "maze_1.tex"),
        ("a.b.txt", "a.b.tex"),
        ("plain", "plain.tex"),
        ("x.tex", "x.tex.tex"),
        ("X.TEX", "X.TEX.tex"),
    ],
)
def test_display_writes_beside_the_input(tmp_path, monkeypatch, name, drawing):
    folder = tmp_path / "v1.0 é"
    folder.mkdir()
    (folder / name).write_text(TEXT)
    monkeypatch.chdir(folder)
    maze = Maze(name)
    monkeypatch.chdir(tmp_path)
    assert maze.display() is None
    assert {path.name: path.read_text() for path in folder.iterdir()} == {
        name: TEXT,
        drawing: maze.to_tex(),
    }


@pytest.mark.posix
def test_display_never_overwrites_the_input(file):
    file.with_suffix(".tex").symlink_to(file)
    for path in file, None:
        with pytest.raises(ValueError, match="input itself"):
            Maze(file).display(path)
    assert file.read_text() == TEXT


@pytest.mark.posix
def test_display_replaces_a_drawing_through_its_link(file, tmp_path):
    (tmp_path / "link.tex").symlink_to(tmp_path / "real.tex")
    for maze in Maze.from_text("00\n00"), Maze(file):
        maze.display(tmp_path / "link.tex")
        assert (tmp_path / "real.tex").read_text() == maze.to_tex()
    assert sorted(os.listdir(tmp_path)) == ["link.tex", "m.txt", "real.tex"]


@pytest.mark.posix
@pytest.mark.parametrize("permissions", [0o600, 0o664, 0o666])
def test_display_keeps_an_old_drawings_permissions(file, permissions):
    drawing = file.with_suffix(".tex")
    drawing.write_text("old")
    drawing.chmod(permissions)
    Maze(file).display()
    assert drawing.read_text() == Maze(file).to_tex()
    assert drawing.stat().st_mode & 0o777 == permissions


def test_display_takes_a_path_of_bytes(file):
    for maze in Maze.from_text("00\n00"), Maze(file):
        maze.display(os.fsencode(file.with_suffix(".tex")))
        assert file.with_suffix(".tex").read_text() == maze.to_tex()


def test_the_constructor_takes_a_path_of_bytes(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    maze = Maze(b"m.txt")
    maze.display()
    assert file.with_suffix(".tex").read_text() == maze.to_tex()


def test_a_maze_from_text_needs_a_path():
    with pytest.raises(ValueError, match=r"display\(path\)"):
        Maze.from_text(TEXT).display()


@pytest.mark.posix
def test_a_failed_write_leaves_the_folder_as_it_was(file, tmp_path):
    (tmp_path / "old.tex").write_text("old")
    code = """import resource, maze
resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
for name in "old.tex", "new.tex":
    try: maze.Maze("m.txt", quiet=True).display(name)
    except OSError as error: print(error.filename)
"""
    assert python("-B", "-c", code, cwd=tmp_path).stdout == "old.tex\nnew.tex\n"
    assert sorted(os.listdir(tmp_path)) == ["m.txt", "old.tex"]
    assert (tmp_path / "old.tex").read_text() == "old"


def test_equality_repr_and_pickling(file):
    maze = Maze(file)
    assert {maze, Maze.from_text(" 2 2\n1 0")} == {maze}
    assert Maze.from_text("000\n000") != Maze.from_text("00\n00\n00")
    assert repr(maze) == (
        "<Maze 'm.txt' 2×2: gates=1, walls=1, inaccessible=0, areas=1, cul_de_sacs=1, paths=0>"
    )
    copy = pickle.loads(pickle.dumps(maze))
    copy.display()
    assert copy == maze
    assert file.with_suffix(".tex").read_text() == maze.to_tex()
    assert pickle.loads(pickle.dumps(maze.counts)).cul_de_sacs == 1


def test_the_environment_chooses_the_back_end(backend):
    code = "import maze; print(maze.backend, type(maze.Maze.from_text('00\\n00')._analysis))"
    name, kind = python("-c", code).stdout.split(maxsplit=1)
    assert name == backend
    assert ("_core" in kind) == (backend == "native")


def test_a_missing_extension_warns_once_unless_it_is_demanded():
    code = "import sys; sys.modules['maze._core'] = None; import maze; print(maze.backend)"
    run = python("-c", code, env={"MAZE_BACKEND": ""})
    assert (run.stdout, run.stderr.count("RuntimeWarning:")) == ("python\n", 1)
    assert "maze._core" in python("-c", code, env={"MAZE_BACKEND": "native"}).stderr
    assert "must be 'native' or 'python'" in python("-c", code, env={"MAZE_BACKEND": "c"}).stderr
