import os
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest
from click.testing import CliRunner

from tangram import TangramPuzzle, solutions
from tangram._cli import main
from tangram.marking import outline_drawing, pieces_drawing, puzzle_text, random_puzzle
from tangram_figures import UNSOLVABLE, WHALE

PUZZLE = TangramPuzzle(WHALE)
COMMAND = [sys.executable, "-m", "tangram"]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(WHALE, "whale.tex")
    PUZZLE.draw_outline("outline.tex")
    Path("strip.tex").write_text(UNSOLVABLE["strip"])
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


def test_standard_output(run):
    found = list(solutions("outline.tex"))
    assert run("show whale.tex").stdout == f"{PUZZLE}\n"
    assert run("pieces whale.tex").stdout == pieces_drawing(PUZZLE)
    assert run("outline whale.tex").stdout == outline_drawing(PUZZLE)
    assert run("solve outline.tex").stdout == f"{found[0]}\n"
    assert run("solve --all outline.tex").stdout == "\n\n".join(map(str, found)) + "\n"
    assert run("random --seed 0").stdout == puzzle_text(random_puzzle(0))
    assert "Examples:" in run("--help").stdout


def test_version(run, need):
    installed = need(next(iter(distributions(name="mazemark")), None), "mazemark installed")
    assert run("--version").stdout == f"tangram, version {installed.version}\n"


def test_output_goes_by_extension(run):
    for line, name, expected in [
        ("show whale.tex", "a.tex", puzzle_text(PUZZLE)),
        ("show whale.tex", "a.SVG", PUZZLE.to_svg()),
        ("pieces whale.tex", "b.tex", pieces_drawing(PUZZLE)),
        ("outline whale.tex", "c.tex", outline_drawing(PUZZLE)),
        ("solve outline.tex", "d.svg", next(solutions("outline.tex")).to_svg()),
        ("random --seed 3", "e.svg", random_puzzle(3).to_svg()),
    ]:
        assert run(f"{line} -o {name}").output == ""
        assert Path(name).read_text() == expected
    run("outline whale.tex -o f.svg")
    assert Path("f.svg").read_text().count("<polygon") == 1


def test_all_solutions_get_numbered_files(run):
    run("solve --all outline.tex -o v1.0.tex")
    found = list(solutions("outline.tex"))
    assert [TangramPuzzle(f"v1.0-{n + 1}.tex") for n in range(len(found))] == found


def test_without_a_seed_random_tells_the_one_it_took(run):
    result = run("random")
    assert run(f"random --seed {result.stderr.removeprefix('Seed: ')}").stdout == result.stdout


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("solve strip.tex -o out.tex", 1, "Error: strip.tex: the seven pieces cannot fill"),
        ("solve --all strip.tex", 1, "Error: strip.tex: the seven pieces cannot fill"),
        ("pieces outline.tex -o out.tex", 1, "Error: outline.tex: the file has no \\PieceTangram"),
        ("pieces whale.tex -o ./whale.tex", 1, "Error: whale.tex: this is the input file"),
        ("pieces whale.tex -o no/out.tex", 1, "out.tex: No such file or directory"),
        ("pieces whale.tex -o out.png", 2, "must end in .tex or .svg"),
        ("show absent.tex", 2, "does not exist"),
    ],
)
def test_errors_write_nothing(run, line, status, message):
    before = {file: file.read_text() for file in Path().iterdir()}
    result = run(line)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert {file: file.read_text() for file in Path().iterdir()} == before


def test_standard_input_and_a_locale_with_no_root_sign():
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    command = [*COMMAND, "show", "-"]
    shown = subprocess.check_output(command, input=WHALE.read_bytes(), env=environment)
    assert shown.decode() == f"{PUZZLE}\n"


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "pieces", WHALE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")
