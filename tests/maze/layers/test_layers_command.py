"""`maze create`, `solve`, `pretty` and `convert`, and `--from` for `analyse` and `draw`."""

import json
import signal
import subprocess
import sys
import time
from itertools import permutations
from pathlib import Path
from typing import get_args

import pytest
from click.testing import CliRunner
from PIL import Image

from maze import layers
from maze._cli import main
from maze._types import Format, Style
from processes import capped_memory, python

GRID = layers.create(4, 5, seed=1)


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for form in get_args(Format):
        layers.save(GRID, form, form)
    layers.save(GRID, "m.png")
    layers.save(GRID, "m.map")


def maze(*arguments, **options):
    return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)


@pytest.mark.posix
def test_the_commands_pipe_into_each_other(backend):
    command = f"'{sys.executable}' -m maze"
    pipe = f"{command} create 4 5 --seed 1 | {command} solve | LC_ALL=C {command} pretty"
    run = subprocess.run(pipe, shell=True, capture_output=True, encoding="utf-8", timeout=60)
    assert (run.stdout, run.stderr) == (layers.solve(GRID).pretty(), "")


def test_create_takes_its_options():
    created = maze("create", "3", "6", "--algorithm=prim", "--braid=.5", "--seed=-4", "--to=digits")
    assert created.stdout == layers.create(3, 6, "prim", braid=0.5, seed=-4).to_maze().to_text()


@pytest.mark.parametrize("style", get_args(Style))
def test_pretty_takes_a_style(style):
    assert maze("pretty", "m.png", "--style", style).stdout == GRID.pretty(style=style)


def test_solve_takes_two_squares():
    solved = maze("solve", "m.map", "--start", "1,1", "--goal", "7, 9").stdout
    expected = layers.solve(GRID.extract(0), (1, 1), (7, 9)).pretty()
    assert maze("pretty", input=solved).stdout == expected


@pytest.mark.parametrize(
    ("source", "target"), list(permutations(["layers", "digits", "art", "png"], 2))
)
def test_convert(source, target):
    maze("convert", source, "out", "--from", source, "--to", target)
    piped = maze(
        "convert", "-", "-", "--from", source, "--to", target, input=Path(source).read_bytes()
    )
    assert Path("out").read_bytes() == piped.stdout_bytes == Path(target).read_bytes()


@pytest.mark.parametrize("form", get_args(Format))
def test_analyse_and_draw_read_every_format(form):
    assert maze("analyse", form, "--from", form).stdout == GRID.to_maze().report
    maze("draw", "-", "--from", form, "-o", "out.tex", input=Path(form).read_bytes())
    assert Path("out.tex").read_text() == GRID.to_maze().to_tex()


@pytest.mark.parametrize("options", [[], ["--tex-dir", "drawn"]])
def test_analyse_mixes_formats_in_order(options):
    layers.save(layers.create(50, 50), "large.png")
    names = ["m.png", "digits", "missing.png", "m.map", "large.png", "art"]
    run = maze("analyse", *names, "--format", "jsonl", *options)
    rows = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(row["path"], row["gates"]) for row in rows] == list(
        zip(names, [2, 2, None, 2, 2, 2], strict=True)
    )


@pytest.mark.parametrize("form", get_args(Format))
def test_the_content_tells_the_format(form):
    for name, content in (form, None), ("-", Path(form).read_bytes()):
        assert maze("analyse", name, input=content).stdout == GRID.to_maze().report
        assert (
            maze("pretty", name, input=content).stdout
            == maze("pretty", form, "--from", form).stdout
        )


@pytest.mark.parametrize(
    ("name", "kind"), [("a.gif", "GIF"), ("a.JPG", "JPEG"), ("a.bmp", "BMP"), ("a.webp", "WEBP")]
)
@pytest.mark.parametrize("scale", [1, 7])
def test_convert_writes_the_picture_that_is_named(name, kind, scale):
    maze("convert", "-", name, f"--scale={scale}", input=maze("solve", "layers").stdout)
    with Image.open(name) as image:
        assert (image.format, image.size) == (kind, (11 * scale, 9 * scale))
    assert layers.load(name) == GRID


def test_convert_writes_a_matrix_unless_told_otherwise():
    maze("convert", "layers", "a.csv")
    maze("convert", "layers", "b.csv", "--to", "layers")
    assert Path("a.csv").read_bytes() == Path("matrix").read_bytes()
    assert Path("b.csv").read_bytes() == Path("layers").read_bytes()
    assert layers.load("a.csv") == layers.load("b.csv") == GRID


@pytest.mark.parametrize("form", get_args(Format))
def test_an_error_suggests_the_format(form):
    wrong = "--from=layers" if form == "digits" else "--from=digits"
    for command in "analyse", "draw", "pretty":
        content = Path(form).read_bytes()
        for run in maze(command, form, wrong), maze(command, "-", wrong, input=content):
            assert (run.exit_code, run.stdout) == (1, "")
            assert f"try --from {form})" in run.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("create 0 3", 1, "Invalid size. (0×3 cells"),
        ("create 3 3 --braid nan", 1, "braid is nan"),
        ("solve m.map", 1, "m.map: Too few goals."),
        ("solve layers --start 0,0", 1, "layers: An end is inside a wall."),
        ("solve layers --goal 9,0", 1, "square (9, 0) is outside the grid of 9×11"),
        ("solve layers --goal 9", 2, "'9' is not a row and a column"),
        ("pretty missing", 1, "missing: No such file"),
        ("convert layers layers", 1, "layers is the input itself"),
        ("convert layers a.svg", 1, "a.svg: a grid cannot be saved as .svg; maze draw"),
        ("convert layers a.xlsx", 1, "a.xlsx: a grid cannot be saved as .xlsx, only as"),
        ("convert layers a.txt --scale 2", 1, "only a picture has a scale"),
        ("convert layers a.png --scale 2000", 1, "at a scale of 2,000: 18,000×22,000"),
        ("pretty m.png --wall #", 1, "'#' is not a colour"),
        ("convert layers no/folder.png", 1, "no/folder.png: No such file"),
    ],
)
def test_errors(arguments, status, message):
    run = maze(*arguments.split())
    assert (run.exit_code, run.stdout) == (status, "")
    assert message in run.stderr


@pytest.mark.posix
@pytest.mark.parametrize("options", [[], ["--tex-dir", "drawn"]])
def test_ctrl_c_ends_the_wait_for_standard_input(options):
    command = [sys.executable, "-m", "maze", "analyse", "-", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b" " * (1 << 19))  # more than a pipe holds, so it is being read
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (1, b"Aborted!")


def test_only_other_formats_load_numpy():
    Path("bad").write_text("01\n11\n")
    script = """if True:
        import sys
        from maze._cli import main
        for arguments in ["-h"], ["create", "-h"], ["analyse", "digits", "bad"], ["draw", "m.png"]:
            try:
                main(arguments)
            except SystemExit:
                print("numpy:", "numpy" in sys.modules)
    """
    lines = python("-c", script).stdout.splitlines()
    assert [line[7:] for line in lines if line.startswith("numpy:")] == ["False"] * 3 + ["True"]


@pytest.mark.linux
@pytest.mark.parametrize(
    ("form", "start", "repeated", "message"),
    [
        ("layers", b"", b"\n", "131,072 characters of blank lines"),
        ("layers", b"1 1\n", b" ", "line 2: more than 131,072 characters"),
        ("layers", b"", b"1 1\n#\n", "layer 33"),
        ("layers", b"16385 16384\n", b"#\n", "from 0 to 16,384"),
        ("art", b"", b"+-+\n| |\n", "16,385×3 squares"),
        ("movingai", b"type octile\nheight 9\nwidth 1\nmap\n", b".\n", "too many rows"),
        ("digits", b"", b"00\n", "more than 314,572,800 bytes"),
        ("characters", b"", b"#\n", "more than 262,144 lines"),
        ("png", b"\x89PNG\r\n\x1a\n", b"\0", "more than 268,435,456 bytes"),
    ],
)
def test_endless_input_is_refused_in_a_gigabyte(form, start, repeated, message):
    feed = f"import os\nos.write(1, {start!r})\nwhile True: os.write(1, {repeated!r} * 65536)"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", feed], **pipes) as source:
        options = {"stdin": source.stdout, "preexec_fn": capped_memory()}
        # Each of NumPy's threads would reserve its share of the cap.
        run = python(
            "-m", "maze", "pretty", "--from", form, env={"OMP_NUM_THREADS": "1"}, **options
        )
        source.kill()
    assert (run.returncode, run.stderr.count("\n")) == (1, 1)
    assert message in run.stderr
