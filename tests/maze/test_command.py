"""`maze analyse` and `maze draw`."""

import csv
import json
import os
import select
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
from click.testing import CliRunner

from maze import Maze
from maze._cli import main
from processes import python

OPEN, CLOSED = "00\n00\n", "32\n10\n"


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "a/m.txt": OPEN,
        "a/b/m.txt": CLOSED,
        "a/._m.txt": "x",
        "bad.txt": "00\n0",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def maze(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


def test_one_file_prints_exactly_the_six_lines():
    for run in maze("analyse", "a/m.txt"), maze("analyse", "-", input=OPEN):
        assert (run.exit_code, run.output) == (0, Maze.from_text(OPEN).report)


def test_an_error_names_file_line_and_reason_and_stops_nothing():
    run = maze("analyse", "bad.txt", "absent", "a")
    assert run.exit_code == 1
    assert run.stderr.splitlines() == [
        "bad.txt: Incorrect input. (line 2: 1 digit, but line 1 has 2)",
        "absent: No such file or directory",
    ]
    assert run.stdout == "".join(
        f"==> {Path(name)} <==\n{Maze(name).report}" for name in ("a/b/m.txt", "a/m.txt")
    )


def test_jsonl_and_csv_have_the_same_fields():
    arguments = "analyse", "a/m.txt", "bad.txt", "--format"
    good, bad = map(json.loads, maze(*arguments, "jsonl").stdout.splitlines())
    assert list(good.values()) == ["a/m.txt", 4, 0, 0, 1, 0, 0, None, None]
    assert (bad["gates"], bad["error"]) == (None, "Incorrect input.")
    assert maze(*arguments, "csv").stdout.splitlines() == [
        "path,gates,walls,inaccessible,areas,cul_de_sacs,paths,error,reason",
        "a/m.txt,4,0,0,1,0,0,,",
        'bad.txt,,,,,,,Incorrect input.,"line 2: 1 digit, but line 1 has 2"',
    ]
    assert ",".join(good) == maze(*arguments, "csv").stdout.splitlines()[0]


@pytest.mark.linux
def test_a_file_name_stays_text():
    name = "=1+1\x1b[2J\udcff.txt"
    Path(name).write_text(OPEN)
    rows = list(csv.reader(maze("analyse", name, "--format", "csv").stdout.splitlines()))
    assert rows[1][0] == r"'=1+1\x1b[2J\udcff.txt"
    assert "\x1b" not in maze("analyse", name, name + "x", color=True).output


def test_a_name_that_the_terminal_cannot_encode_stops_nothing():
    Path("é.txt").write_text(OPEN)
    run = python("-m", "maze", "analyse", "é.txt", "a", env={"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, run.stdout.splitlines()[0]) == (0, r"==> \xe9.txt <==")


def test_drawings_overwrite_neither_each_other_nor_an_input():
    Path("a/m-2.tex").write_text(OPEN)
    assert maze("analyse", "a", "a/m-2.tex", "--tex-dir", "a").exit_code == 0
    assert {path.name: path.read_text() for path in Path("a").glob("*.tex")} == {
        "m.tex": Maze.from_text(CLOSED).to_tex(),
        "m-2.tex": OPEN,
        "m-3.tex": Maze.from_text(OPEN).to_tex(),
        "m-2.tex.tex": Maze.from_text(OPEN).to_tex(),
    }


def test_a_folder_without_mazes_is_an_error():
    os.mkdir("none")
    assert "holds no .txt file" in maze("analyse", "none").stderr


def test_any_size():
    wide = ("0" * 40 + "\n") * 2
    for command in "analyse", "draw":
        assert maze(command, "-", input=wide).exit_code == 1
        assert maze(command, "-", "--any-size", input=wide).exit_code == 0


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "maze", "analyse", "a"]
    assert subprocess.run(command, stdout=writer, stderr=subprocess.PIPE).stderr == b""
    os.close(writer)


@pytest.mark.posix
def test_a_long_run_shows_progress_on_a_terminal():
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "maze", "analyse", *["a/m.txt"] * 300]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal):
        shown = b""
        while b"300/300" not in shown and select.select([screen], [], [], 30)[0]:
            shown += os.read(screen, 1 << 16)
    assert b"150/300" in shown
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("name", "start"), [("m.tex", b"\\documentclass"), ("m.svg", b"<svg"), ("m.PNG", b"\x89PNG")]
)
def test_draw_goes_by_the_extension(name, start):
    assert maze("draw", "a/m.txt", "-o", name).exit_code == 0
    assert Path(name).read_bytes().startswith(start)


def test_draw_says_what_it_cannot_do(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "needs pdflatex" in maze("draw", "a/m.txt", "-o", "m.pdf").stderr
    assert ".tex, .svg, .png, .pdf" in maze("draw", "a/m.txt", "-o", "m.gif").stderr
    assert "bad.txt: Incorrect input. (line 2" in maze("draw", "bad.txt", "-o", "m.svg").stderr
    assert sorted(os.listdir()) == ["a", "bad.txt"]


def test_show_gives_the_count_and_its_rule_in_each_format():
    show = "draw", "a/m.txt", "--show", "cul-de-sacs"
    assert maze(*show, "-o", "m.svg").exit_code == maze(*show, "-o", "m.PNG").exit_code == 0
    assert Path("m.PNG").read_bytes().startswith(b"\x89PNG")
    for picture in maze(*show).stdout, Path("m.svg").read_text("utf-8"):
        assert "The maze has no accessible cul-de-sac." in picture
        assert "An accessible inner point is" in picture


def test_show_has_colour_only_where_it_is_wanted():
    show = "draw", "a/m.txt", "--show", "gates"
    assert "\x1b" in maze(*show, color=True).stdout
    assert "\x1b" not in maze(*show).stdout + maze(*show, color=True, env={"NO_COLOR": "1"}).stdout


@pytest.mark.parametrize("name", ["m.tex", "m.pdf", "m.gif"])
def test_show_refuses_other_formats(name):
    run = maze("draw", "a/m.txt", "--show", "gates", "-o", name)
    assert run.exit_code == 1
    assert f"{name}: with --show, the name must end in .svg or .png" in run.stderr
    assert not Path(name).exists()


def test_help_and_version():
    assert "Examples:" in maze("--help").stdout
    assert version("mazemark") in python("-m", "maze", "--version").stdout
