"""`maze.analyse_files`."""

import os
import signal
import subprocess
import sys
from itertools import count, islice

import pytest

from maze import Maze, MazeError, _core, _threads, analyse_files
from maze.families import scattered
from processes import python

pytestmark = pytest.mark.usefixtures("backend")


@pytest.mark.posix
@pytest.mark.parametrize("any_size", [False, True])
@pytest.mark.parametrize("jobs", [1, 3.0])
def test_each_result_is_what_the_constructor_gives(tmp_path, jobs, any_size):
    paths = [tmp_path / f"{number}.txt" for number in range(300)]
    for seed, path in enumerate(paths):
        path.write_text(scattered(2 + seed % 33, 3, seed) + "4" * (seed % 50 == 0))
    paths[5:5] = tmp_path / "absent.txt", str(tmp_path), "nul\0", "\ud800"
    paths[20:20] = os.fsencode(paths[0]), b"absent-\xff"

    results = list(analyse_files(iter(paths), jobs=jobs, any_size=any_size))
    assert [result.path for result in results] == paths
    kinds = set()
    for path, counts, error in results:
        try:
            expected = Maze(path, quiet=True, any_size=any_size).counts._asdict(), "None", None
        except (MazeError, OSError, ValueError) as raised:
            expected = None, repr(raised), getattr(raised, "reason", None)
        assert (
            counts and counts._asdict(),
            repr(error),
            getattr(error, "reason", None),
        ) == expected
        kinds.add(type(error))
    of_names = {FileNotFoundError, IsADirectoryError, ValueError, UnicodeEncodeError}
    assert kinds == {type(None), MazeError, *of_names}


def test_paths_are_taken_only_a_little_ahead(tmp_path):
    (tmp_path / "m.txt").write_text("00\n00")
    taken = count()
    results = analyse_files((tmp_path / "m.txt" for _ in taken), jobs=2)
    assert sum(result.counts.gates for result in islice(results, 3000)) == 12_000
    assert next(taken) < 5000


def test_mistaken_arguments_are_refused_at_the_call():
    with pytest.raises(TypeError, match="not one path"):
        analyse_files("m.txt")
    with pytest.raises(ValueError, match="at least 1"):
        analyse_files([], jobs=0)


@pytest.mark.posix
def test_it_works_in_a_forked_child(tmp_path):
    (tmp_path / "m.txt").write_text("00\n00")
    code = """import os, maze
gates = lambda: sum(result.counts.gates for result in maze.analyse_files(["m.txt"] * 50))
gates()
if os.fork(): os.wait()
else: print(gates())
"""
    assert python("-c", code, cwd=tmp_path).stdout == "200\n"


@pytest.mark.posix
def test_results_begun_before_a_fork_raise_in_the_child_and_go_on_in_the_parent(tmp_path):
    (tmp_path / "m.txt").write_text("00\n00")
    code = """import os, maze, signal
results = maze.analyse_files(["m.txt"] * 500, jobs=2)
next(results)
if os.fork(): os.wait()
else: signal.alarm(30)
try: print(len(list(results)))
except RuntimeError as error: print(error)
"""
    child, parent = python("-c", code, cwd=tmp_path).stdout.splitlines()
    assert "before a fork" in child
    assert parent == "499"


@pytest.mark.posix
def test_ctrl_c_stops_it_while_a_read_is_stuck(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-c", "import maze; list(maze.analyse_files(['pipe']))"]
    with (
        subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE) as process,
        open(tmp_path / "pipe", "w"),  # opens once the reader has
    ):
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[1].endswith(b"KeyboardInterrupt\n")


@pytest.mark.parametrize(
    ("jobs", "items", "share"), [(1, 1, 1), (4, 1, 4), (4, 2, 2), (4, 3, 1), (4, 9, 1), (99, 1, 8)]
)
def test_jobs_bounds_the_threads_of_each_analysis(monkeypatch, jobs, items, share):
    monkeypatch.setattr(_threads, "core", _core)
    monkeypatch.setattr(_threads, "cores", lambda: 8)

    def limit_here(_):
        limit = _core.limit_threads(None)
        _core.limit_threads(limit)
        return limit

    assert set(_threads.in_order(limit_here, range(items), jobs)) == {share}
    with _threads.threads_at_most(jobs):
        assert limit_here(None) == min(jobs, 8)
    assert limit_here(None) is None
