"""Files as people save them, and files that are refused."""

import os
import pickle

import pytest

from maze import Maze, MazeError
from maze.marking import broken_rule
from processes import capped_memory, python

pytestmark = pytest.mark.usefixtures("backend")

INCORRECT, NOT_A_MAZE = "Incorrect input.", "Input does not represent a maze."


@pytest.mark.parametrize(
    "content",
    [
        b"32\r\n10\r\n",
        b"32\r10\r",
        b"32\n10",
        b"\xef\xbb\xbf32\n10\n",
        b"\n \n 3\t2 \n\n1\xc2\xa00\n\n",
    ],
)
def test_a_saved_file_reads_like_a_clean_one(tmp_path, content):
    (tmp_path / "m.txt").write_bytes(content)
    assert Maze(tmp_path / "m.txt").to_text() == "32\n10\n"


@pytest.mark.parametrize(
    ("content", "message", "reason"),
    [
        (b"", INCORRECT, "0 rows of digits, but a maze needs at least 2"),
        (b"00\n", INCORRECT, "1 row of digits, but a maze needs at least 2"),
        (b"0\n0\n", INCORRECT, "line 1: 1 digit, but a row needs at least 2"),
        (b"0" * 32, INCORRECT, "line 1: 32 digits, but a row may have at most 31"),
        (b"00\n" * 42, INCORRECT, "line 42: more than 41 rows of digits"),
        (b"\r\n000\r\n00\r\n", INCORRECT, "line 3: 2 digits, but line 2 has 3"),
        (b"01\n00\n04", INCORRECT, "line 3: '4' is not one of the digits 0 to 3"),
        (b"00\n\x1b[", INCORRECT, r"line 2: '\x1b' is not one of the digits 0 to 3"),
        (
            "00\n0\u0663".encode(),
            INCORRECT,
            "line 2: U+0663 ARABIC-INDIC DIGIT THREE is not one of the digits 0 to 3",
        ),
        (
            "00\n00".encode("utf-16"),
            INCORRECT,
            "line 1: byte 0xff is not UTF-8; save the file as UTF-8 text",
        ),
        (
            b"00\n03\n00",
            NOT_A_MAZE,
            "line 2: the last digit joins its point to the right, off the grid",
        ),
        (b"000\n020\n\n", NOT_A_MAZE, "line 2: digit 2 joins its point downwards, off the grid"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, capsys, content, message, reason):
    (tmp_path / "m.txt").write_bytes(content)
    with pytest.raises(MazeError) as caught:
        Maze(tmp_path / "m.txt").display()
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert (str(error), error.reason) == (message, reason)
    assert capsys.readouterr().out == ""
    assert [path.name for path in tmp_path.iterdir()] == ["m.txt"]


@pytest.mark.parametrize(("text", "message"), [("4", INCORRECT), ("01\n00", NOT_A_MAZE)])
def test_the_traceback_ends_as_the_course_expects(text, message):
    lines = python("-c", f"from maze import *; Maze.from_text({text!r})").stderr.splitlines()
    assert lines[-2:] == [f"    raise MazeError('{message}')", f"maze.MazeError: {message}"]
    assert sum(line.startswith("Traceback") for line in lines) == 1


def test_what_is_no_file_gets_pythons_own_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Maze(tmp_path / "absent.txt")
    with pytest.raises(
        IsADirectoryError if os.name == "posix" else PermissionError, match=tmp_path.name
    ):
        Maze(tmp_path)


def test_text_that_cannot_be_encoded_is_incorrect():
    with pytest.raises(MazeError, match=INCORRECT):
        Maze.from_text("00\n0\ud800")
    assert broken_rule("00\n0\ud800") == "not UTF-8"


def test_the_size_limits_are_exact():
    assert Maze.from_text(("0" * 31 + "\n") * 41).counts.gates == 140
    assert Maze.from_text("00\n00".ljust(1 << 20)).width == 2
    assert Maze.from_text(("0" * 12_000 + "\n") * 2, any_size=True).width == 12_000
    assert Maze.from_text("00\n" * 12_000, any_size=True).height == 12_000
    for text, any_size in [
        ("00\n00".ljust((1 << 20) + 1), False),
        (("0" * 12_001 + "\n") * 2, True),
        ("00\n" * 12_001, True),
    ]:
        with pytest.raises(MazeError, match=INCORRECT):
            Maze.from_text(text, any_size=any_size)


@pytest.mark.linux
@pytest.mark.parametrize("any_size", [False, True])
def test_a_huge_or_endless_file_is_not_read_whole(tmp_path, any_size):
    with open(tmp_path / "huge.txt", "wb") as file:
        file.truncate(2 << 30)
    code = f"""import maze
for path in "huge.txt", "/dev/zero":
    try: maze.Maze(path, any_size={any_size})
    except maze.MazeError as error: print(error.reason)
    print(next(maze.analyse_files([path], any_size={any_size})).error.reason)
"""
    run = python("-c", code, cwd=tmp_path, preexec_fn=capped_memory())
    limit = "314,572,800" if any_size else "1,048,576"
    assert run.stdout == f"the input has more than {limit} bytes\n" * 4, run.stderr


@pytest.mark.linux
@pytest.mark.parametrize("megabytes", [180, 400], ids=["to parse", "to analyse"])
def test_a_maze_too_large_for_the_memory_raises_and_does_not_abort(megabytes):
    code = "import maze; maze.Maze.from_text(('0' * 11_000 + '\\n') * 11_000, any_size=True)"
    capped = capped_memory(megabytes << 20)
    run = python("-c", code, env={"MAZE_BACKEND": "native"}, preexec_fn=capped)
    assert run.stderr.splitlines()[-1].startswith("MemoryError: the analysis needs")


@pytest.mark.linux
def test_a_generator_raises_when_memory_is_short():
    code = "from maze.families import perfect; perfect(8000, 8000, 0, algorithm='kruskal')"
    run = python("-c", code, env={"MAZE_BACKEND": "native"}, preexec_fn=capped_memory(400 << 20))
    assert run.stderr.splitlines()[-1].startswith("MemoryError: this needs")


@pytest.mark.linux
def test_a_generator_asks_only_for_the_memory_that_it_needs():
    code = """import resource
from maze import _core
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (16 << 20),) * 2)
print(len(_core.generate("backtracker", 1000, 1000, 0, 1)))
"""
    assert python("-c", code).stdout == f"{2001 * 2001}\n"


@pytest.mark.linux
@pytest.mark.parametrize("megabytes", [8, 30, 60, 100])
def test_what_is_worked_out_on_demand_raises_when_memory_is_short(megabytes):
    code = f"""import maze, resource
open_field = maze.Maze.from_text(("0" * 1500 + "\\n") * 1500, any_size=True)
corridors = maze.Maze.from_text(("1" * 1499 + "0\\n") * 1500, any_size=True)
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + ({megabytes} << 20),) * 2)
for work in ["open_field.areas", "open_field.pillars", "open_field.to_tex()",
        "corridors.paths", "corridors.wall_sets"]:
    try: eval(work)
    except MemoryError: print("refused")
"""
    run = python("-c", code, env={"MAZE_BACKEND": "native", "RUST_BACKTRACE": "0"})
    assert run.stdout == "refused\n" * 5, run.stderr
