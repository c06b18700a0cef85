"""Saved mazes that could be read in two ways are refused, and their plain neighbours are not."""

from io import BytesIO
from textwrap import indent

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw

from maze import MazeError, layers
from maze._cli import main
from maze.layers._loading import decode
from maze.layers._saving import encode
from pictures import as_lines, saved, with_margin

GRID, OTHER = layers.create(5, 6, seed=3), layers.create(4, 6, seed=4)
SPELLINGS = [("#", " "), ("#", "."), ("██", "  "), ("#", " ", " "), ("1", "0"), ("1", "0", " ")]


def walls_of(grid):
    return np.asarray(grid.extract(layers.WALL_BIT)) == 1


def written(grid, wall, gap, between=""):
    return "".join(between.join(row) + "\n" for row in np.where(walls_of(grid), wall, gap))


def read(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return decode(BytesIO(content), None, **options)


def reason(content, **options):
    with pytest.raises(MazeError) as caught:
        read(content, **options)
    return caught.value.reason


def solve(content, *options):
    return CliRunner().invoke(main, ["solve", *options], input=content, catch_exceptions=False)


def with_bars(bars, gap):
    return with_margin(with_margin(as_lines(walls_of(GRID), 2, 14), gap), bars, "black")


@pytest.mark.parametrize("gap", [7, (0, 7, 0, 7)])
@pytest.mark.parametrize("bars", [(0, 20, 0, 20), (0, 1, 0, 1)])
@pytest.mark.parametrize("turns", [0, 1])
def test_no_path_runs_along_a_bar(bars, gap, turns):
    picture = saved(with_bars(bars, gap).rotate(90 * turns, expand=True))
    with pytest.raises(layers.TooFewGoalsError):
        layers.solve(read(picture))
    assert "crop that off, or give --cells" in solve(picture, "--pixels").stderr
    solved = read(solve(picture).stdout)
    assert np.array_equal(walls_of(solved), np.rot90(walls_of(GRID), turns))


def test_no_path_runs_round_a_title_at_the_edge():
    image = with_margin(as_lines(walls_of(GRID), 2, 14), (0, 20, 0, 0))
    ImageDraw.Draw(image).rectangle((60, 0, 70, 8), "black")
    assert solve(saved(image)).stdout == solve(encode(GRID, "layers")).stdout


def test_a_bar_one_cell_out_may_be_a_wall():
    picture = saved(with_bars((0, 2, 0, 2), (0, 14, 0, 14)))
    assert "crop it off; if it is a wall, use --wall black" in solve(picture).stderr
    assert read(picture, wall="black", cells=True).rows == GRID.rows + 4


@pytest.mark.parametrize("turns", [0, 1])
def test_a_bar_of_one_pixel_may_be_a_wall_too(turns):
    image = with_margin(as_lines(walls_of(GRID), 1, 1), (0, 1, 0, 1))
    picture = saved(with_margin(image, (0, 1, 0, 1), "black").rotate(90 * turns, expand=True))
    assert "crop it off; if it is a wall, use --wall black" in solve(picture).stderr
    assert solve(picture, "--wall", "black").exit_code == 0


def test_margins_that_only_the_maze_joins_keep_their_goals():
    grid = read(saved(with_bars(0, (0, 7, 0, 7))))
    path = layers.shortest_path(grid)
    assert path[0].row < 7 < grid.rows - 7 <= path[-1].row


@pytest.mark.parametrize("spelling", SPELLINGS, ids=str)
@pytest.mark.parametrize("title", ["A", "B", "E", "A\n", "AB", "A.", "1B"])
def test_a_title_of_marks_is_no_row(title, spelling):
    text, wall = written(GRID, *spelling), spelling[0]
    assert reason(f"{title}\n{text}", wall=wall).startswith("line 1: its text is outside")
    assert reason(f"{text}{title}\n", wall=wall).startswith("line 12: its text is outside")


@pytest.mark.parametrize(
    "text",
    [
        "A\n" + written(GRID, "#", " "),
        "# B\n" + written(GRID, "#", " "),
        "A\n" + written(GRID, "1", "0", ","),
        "E\n" + encode(GRID, "art").decode(),
        "A\n S #  \n## # #\n     E\n",
        "B\n" + indent(written(GRID, "#", ".", " "), " "),
    ],
    ids=["letter", "heading", "commas", "art", "no outer wall", "indented"],
)
def test_a_title_is_named_as_the_cause(text):
    assert "a title" in reason(text)
    assert reason(text).startswith("line 1: ")


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("S....\n###.#\n#...#\n#E###\n", 9),
        ("#     B\n#### ##\n#     #\n## ####\nA   #\n", 11),
        ("#S#\n# ###\n#   #\n###E#\n", 6),
        ("S\n\n# ###\n#   #\n###E#\n".replace("S", " S"), 7),
    ],
)
def test_a_mark_may_stand_outside_on_open_ground_or_at_a_gate(text, length):
    assert len(layers.shortest_path(read(text))) == length


@pytest.mark.parametrize("spelling", SPELLINGS, ids=str)
@pytest.mark.parametrize("between", ["\n", "\n\n", "\nMaze two\n"])
def test_two_mazes_are_refused(spelling, between):
    text = written(GRID, *spelling) + between + written(OTHER, *spelling)
    line = GRID.rows + between.count("\n") + 1
    assert reason(text, wall=spelling[0]).startswith(f"line {line}: a second maze starts here")


@pytest.mark.parametrize(
    "text",
    [
        written(GRID, "#", " ") + "\n" + written(layers.create(3, 3, seed=1), "#", " "),
        written(GRID, "1", "0") + "\n" + written(OTHER, "1", "0"),
        written(GRID, "1", "0", ",") + ",,,\n" + written(OTHER, "1", "0", ","),
        (written(GRID, "#", " ") + "\n" + written(OTHER, "#", " ")).replace("\n", "\n\n"),
        f"{walls_of(GRID).astype(int)}\n\n{walls_of(OTHER).astype(int)}"[1:].replace("[[", "["),
        "S #\n# E\n\nS# \n  E\n",
        "..#\n#..\n\n.#.\n...\n",
        encode(GRID, "art") + b"\n" + encode(OTHER, "art"),
    ],
    ids=["sizes", "matrix", "commas", "double-spaced", "lists", "ends", "no outer wall", "art"],
)
def test_two_mazes_need_no_option_to_be_noticed(text):
    assert "Give each maze its own file" in reason(text)


def test_art_may_spell_out_an_open_row():
    text = encode(GRID, "art") + b"\n" + encode(OTHER, "art")
    assert "fill it with 25 spaces" in reason(text)
    joined = read(text.replace(b"\n\n", b"\n" + b" " * 25 + b"\n"))
    assert joined.rows == GRID.rows + 1 + OTHER.rows
    assert read(encode(joined, "art")) == joined


@pytest.mark.parametrize("row", range(1, GRID.rows))
def test_a_stray_blank_line_is_refused_only_where_it_would_be_a_row(row):
    def parted(*spelling):
        lines = written(GRID, *spelling).splitlines()
        return "\n".join([*lines[:row], "", *lines[row:]])

    assert read(parted("#", ".")) == read(parted("1", "0", ",")) == GRID
    assert "would cut the maze in two" in reason(parted("#", " "))


@pytest.mark.parametrize("side", [1, 2])
@pytest.mark.parametrize("kind", ["jpeg", "webp"])
def test_compression_gives_the_right_walls_or_a_refusal(kind, side):
    for seed in range(3):
        grid = layers.create(12, 10, seed=seed)
        image = as_lines(walls_of(grid), side, side)
        assert read(saved(image, kind, quality=70)) == grid
        for quality in 5, 15, 30, 40, 50:
            try:
                outcome = read(saved(image, kind, quality=quality))
            except MazeError as error:
                outcome = error.reason
            assert outcome == grid or "compression noise" in str(outcome)


def test_a_noisy_picture_is_refused_whatever_the_options():
    picture = saved(as_lines(walls_of(GRID), 1, 1), "jpeg", quality=10)
    for options in {}, {"cells": False}, {"wall": "black"}:
        assert "Save the original as a PNG" in reason(picture, **options)


def test_noise_is_noticed_among_thick_walls():
    walls = np.random.default_rng(1).random((12, 36)) < 0.85
    picture = saved(Image.fromarray(~walls), "jpeg", quality=10)
    assert "compression noise" in reason(picture, cells=False)


def test_a_lossless_webp_has_no_noise():
    grey = Image.fromarray(np.where(walls_of(GRID), 119, 255).astype(np.uint8))
    assert read(saved(grey, "webp", lossless=True), cells=False) == GRID


def test_black_walls_settle_a_little_noise():
    grid = layers.create(30, 30, seed=1)
    picture = saved(as_lines(walls_of(grid), 1, 1), "jpeg", quality=50)
    assert reason(picture).endswith("or try --wall black")
    assert read(picture, wall="black") == grid


@pytest.mark.parametrize(
    "text", ["S    \n *** \n *   \n** * \n   *E\n", "S  *  \n** ** \n      \n ****\n     E\n"]
)
def test_a_corridor_at_the_edge_is_not_taken_for_the_outside(text):
    assert "If it is a corridor, use --wall '*'" in reason(text)
    expected = [
        [sign == "*" for sign in line.ljust(text.index("\n"))] for line in text.splitlines()
    ]
    assert walls_of(read(text, wall="*")).tolist() == expected


@pytest.mark.parametrize("signs", ["*-", "*o", "01"])
def test_open_ground_at_the_edge_is_not_taken_for_the_wall(signs):
    text = "S,-,-,-,-\n-,*,*,*,-\n-,-,-,*,E\n".translate(str.maketrans("*-", signs))
    assert "Name it with --wall" in reason(text)
    assert len(layers.shortest_path(read(text, wall=signs[0]))) == 7


@pytest.mark.parametrize(
    ("text", "advice", "mended", "options"),
    [
        ("S * *\n  *\n*   E\n", "write '.' for each open square", "S.*.*\n..*..\n*...E\n", []),
        ("S**\n  *\n  **E\n", "give --wall", "S**\n  *\n  **E\n", ["--wall", " "]),
    ],
)
def test_no_path_says_what_was_assumed(text, advice, mended, options):
    assert advice in solve(text).stderr
    assert solve(mended, *options).exit_code == 0
