"""Loading and saving."""

import struct
import zlib
from io import BytesIO, StringIO
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from maze import Maze, MazeError, families, layers
from maze._types import Format
from maze.layers import GOAL, WALL, DimensionsError, Grid, InvalidSizeError, LongLineError
from maze.layers._loading import decode
from maze.layers._saving import encode

MAP = "type octile\nheight 2\nwidth 3\nmap\n"
WALLS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9))
MAZES = st.builds(families.scattered, st.integers(2, 7), st.integers(2, 7), st.integers(0, 999))


def read(content, form):
    content = content.encode("utf-8", "surrogateescape") if isinstance(content, str) else content
    return np.asarray(decode(BytesIO(content), form)).tolist()


def again(grid, form):
    return decode(BytesIO(encode(grid, form)), form)


def png(image, **options):
    image.save(file := BytesIO(), "png", **options)
    return file.getvalue()


def chunk(kind, content):
    return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)


@given(MAZES)
def test_a_maze_and_its_gates_round_trip(text):
    maze = Maze.from_text(text)
    grid = Grid.from_maze(maze)
    assert np.count_nonzero(np.asarray(grid) == GOAL) == maze.counts.gates
    assert grid.to_maze() == maze
    for form in ("layers", "digits", "art", "png"):
        assert again(grid, form) == grid


@given(MAZES)
def test_goals_in_cells_round_trip_as_art(text):
    grid = Grid.from_maze(Maze.from_text(text)).extract(layers.WALL_BIT)
    if max(grid.rows, grid.cols) > 3:
        grid[1, 1] = grid[grid.rows - 2, grid.cols - 2] = GOAL
        assert again(grid, "art") == grid


@given(WALLS)
def test_any_walls_round_trip_as_a_map_and_a_picture(walls):
    grid = Grid.from_array(walls)
    assert again(grid, "movingai") == grid
    assert again(grid, "png").extract(layers.WALL_BIT) == grid


def test_the_extension_decides_and_then_the_format(tmp_path):
    grid = layers.create(2, 2, seed=0)
    for name, form, start in [
        ("a.PNG", None, b"\x89PNG"),
        ("a.map", "art", b"type"),
        ("a.txt", None, b"5 5\n"),
        ("a é", "art", b"o"),
    ]:
        layers.save(grid, tmp_path / name, form)
        assert (tmp_path / name).read_bytes().startswith(start)
        assert layers.load(tmp_path / name, form).extract(0) == grid.extract(0)
    (tmp_path / "notes").write_text("Mazes that I have known\nand loved\n")
    with pytest.raises(InvalidSizeError, match="give its format: layers, digits"):
        layers.load(tmp_path / "notes")
    with pytest.raises(ValueError, match="must be one of layers"):
        layers.load(tmp_path / "a.txt", "gif")


@pytest.mark.parametrize("form", [form for form in get_args(Format) if form != "png"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff\n \n" + text + "\n\t\n",
        lambda text: text.replace("\n", " \t\xa0\n"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: "\n".join(line.rstrip() for line in text.splitlines()),
    ],
)
def test_a_file_as_people_save_it(form, saved):
    clean = encode(layers.solve(layers.create(3, 4, seed=1)), form).decode()
    assert read(saved(clean), form) == read(clean, form)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 3\n█\t😀\n\n", [[1, 0, 1], [0, 0, 0], [0, 0, 0]]),
        ("1 2\n\x1c\u3000\n", [[1, 0]]),
        ("  1\t2\n1 \n\n\ufeff1 2\n##\n1 2", [[3, 2]]),
        ("1 1\n#\n" * 32, [[0xFFFF_FFFF]]),
        ("0 0\n1 1\n#\n", [[2]]),
    ],
)
def test_layers(text, expected):
    assert read(text, "layers") == expected
    assert np.asarray(Grid.read(StringIO(text.replace("\n", "\r\n")))).tolist() == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("+--+--+\n|S  G |\n+--+  +\n", ["#####", "#@ @#", "### #"]),
        ("  +-+-+\n  |S|  \n  +-+-+\n", ["#####", "#@# @", "#####"]),
        ("o   o\n\no---o\n", ["#@#", "@ @", "###"]),
    ],
)
def test_art(text, expected):
    assert read(text, "art") == [[" #@".index(symbol) for symbol in row] for row in expected]


def test_movingai():
    assert read(MAP + ".GS\n@TW\n", "movingai") == [[0, 0, 0], [1, 1, 1]]


@pytest.mark.parametrize(
    ("form", "text", "error", "reason"),
    [
        ("layers", "", InvalidSizeError, "the input ends"),
        ("layers", "2\n", InvalidSizeError, "line 1: expected 'rows cols', found '2'"),
        ("layers", "-1 2\n", InvalidSizeError, "line 1"),
        ("layers", "9" * 5000 + " 1\n", InvalidSizeError, "line 1"),
        (
            "layers",
            "1 1\n#\n\x1b[2J\n",
            InvalidSizeError,
            r"line 3: expected 'rows cols', found '\x1b[2J'",
        ),
        ("layers", "1 16385\n", InvalidSizeError, "line 1: 1×16,385 squares"),
        ("layers", "2 2\n##\n  #\n", LongLineError, "line 3: it reaches column 3"),
        ("layers", "1 1\n#\n1 2\n", DimensionsError, "line 3: 1×2 squares"),
        ("layers", "1 1\n\n" * 33, MazeError, "line 65: layer 33"),
        ("layers", "1 1\n\udcdb\n", MazeError, "line 2: byte 0xdb is not UTF-8"),
        ("art", " \n", MazeError, "the input is empty"),
        ("art", "Maze 1\n", MazeError, "line 1: expected posts, as in 'o---o'"),
        ("art", "+--+\n", MazeError, "line 1: the input ends"),
        ("art", "+--+\n|  |\n", MazeError, "line 2: the input ends"),
        ("art", "+--+---+\n", MazeError, "line 1: '---' from column 5"),
        ("art", "+--+\n|x |\n+--+\n", MazeError, "line 2: 'x |' from column 2"),
        ("art", "+--+\n|\t|\n+--+\n", MazeError, r"line 2: '\t| ' from column 2"),
        ("art", "+--+\n|  | |\n+--+\n", MazeError, "column 5, where the line should end"),
        ("art", "+--+\n|  |\n+- +\n", MazeError, "line 3: '- +' from column 2"),
        ("art", "+--+\n\n\n|  |\n+--+\n", MazeError, "line 3: expected a line of posts"),
        ("movingai", "type octile\n", InvalidSizeError, "where the line 'height N' is expected"),
        (
            "movingai",
            MAP.replace("2", "0"),
            InvalidSizeError,
            "line 2: expected 'height N', found 'height 0'",
        ),
        ("movingai", MAP.replace("2", "16385"), InvalidSizeError, "16,385×3 squares"),
        ("movingai", MAP + "...\n", MazeError, "ends after 1 of the 2 rows"),
        ("movingai", MAP + "..\n", MazeError, "line 5: its width is 2"),
        ("movingai", MAP + "....\n", LongLineError, "line 5: its width is 4"),
        ("movingai", MAP + "...\n" * 3, MazeError, "line 7: too many rows"),
        ("digits", "01\n00\n", MazeError, "line 1: the last digit"),
        (
            "digits",
            ("0" * 8193 + "\n") * 2,
            MazeError,
            "8,193 digits, but a row may have at most 8,192",
        ),
        ("png", "0 1\n", MazeError, "is not a PNG or any other"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else None,
)
def test_a_fault_is_named(form, text, error, reason):
    with pytest.raises(MazeError) as caught:
        read(text, form)
    assert type(caught.value) is error
    assert reason in caught.value.reason


@pytest.mark.parametrize("form", ["digits", "art"])
@pytest.mark.parametrize(
    ("square", "reason"), [((2, 4), "square (2, 4) is open"), ((3, 1), "square (3, 1) is a wall")]
)
def test_a_grid_without_thin_walls_is_not_saved(tmp_path, form, square, reason):
    grid = layers.create(3, 3)
    grid[square] ^= WALL
    (tmp_path / "old").write_text("kept")
    with pytest.raises(MazeError) as caught:
        layers.save(grid, tmp_path / "old", form)
    assert reason in caught.value.reason
    assert [file.read_text() for file in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize("form", [form for form in get_args(Format) if form != "layers"])
def test_only_layers_can_hold_no_squares(form):
    with pytest.raises(MazeError):
        encode(Grid(0, 3), form)


@pytest.mark.parametrize(
    ("pixels", "kind", "options"),
    [
        ([[127, 128]], np.uint8, {}),
        ([[32767, 32768]], np.uint16, {}),
        ([[5, 0]], np.uint16, {"transparency": 0}),
        ([[(127, 127, 127), (0, 0, 128)]], np.uint8, {}),
        ([[(0, 0, 0, 255), (0, 0, 0, 0)]], np.uint8, {}),
        ([[(0, 255), (0, 100)]], np.uint8, {}),
    ],
)
def test_a_wall_is_dark_on_white(pixels, kind, options):
    assert read(png(Image.fromarray(np.array(pixels, kind)), **options), "png") == [[WALL, GOAL]]


def test_a_solved_picture_has_its_path_in_colour():
    grid = layers.create(200, 3, seed=2)
    solved = layers.solve(grid)
    pixels = np.asarray(Image.open(BytesIO(encode(solved, "png"))).convert("RGB"))
    is_red = (pixels[..., 0] > 200) & (pixels[..., 1] < 50)
    assert np.array_equal(is_red, solved.extract(layers.SOLUTION_BIT))
    assert again(solved, "png") == grid


def test_a_damaged_picture_is_refused_or_read():
    whole = encode(layers.solve(layers.create(3, 3, seed=1)), "png")
    refused = 0
    for at in range(len(whole)):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]:
            try:
                assert read(content, "png") == read(whole, "png")
            except MazeError:
                refused += 1
    assert refused > len(whole)


@pytest.mark.parametrize(("kind", "content"), [(b"tRNS", bytes(300)), (b"gAMA", b"")])
def test_a_faulty_chunk_with_a_right_sum(kind, content):
    whole = png(Image.new("P", (1, 1)))
    pixels = whole.index(b"IDAT") - 4
    with pytest.raises(MazeError, match="damaged"):
        read(whole[:pixels] + chunk(kind, content) + whole[pixels:], "png")


def test_a_picture_over_the_limit_is_refused_by_its_header():
    whole = png(Image.new("1", (1, 1)))
    header = chunk(b"IHDR", struct.pack(">II", 16_385, 16_384) + whole[24:29])
    with pytest.raises(InvalidSizeError):
        read(whole[:8] + header + whole[33:], "png")
