"""Pictures, reduced to their cells."""

import struct
import zlib
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image, ImageDraw, ImageOps

from maze import MazeError, layers
from maze._cli import main
from maze.layers._loading import decode
from pictures import as_lines, as_strokes, as_tiles, saved, scaled, with_margin

SIDES, MARGINS = st.integers(4, 9), st.integers(0, 20)
GRIDS = st.builds(
    layers.create, SIDES, SIDES, braid=st.sampled_from([0, 0.5]), seed=st.integers(0, 999)
)
GRID = layers.create(5, 6, seed=3)


def walls_of(grid):
    return np.asarray(grid.extract(layers.WALL_BIT)) == 1


def read(content, **options):
    return decode(BytesIO(content), None, **({"cells": True} | options))


def maze(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


THICK = with_margin(as_lines(walls_of(GRID), 2, 14), 5)


@given(GRIDS, st.integers(1, 12), st.integers(1, 25), MARGINS)
def test_walls_and_corridors_of_any_width(grid, wall, corridor, margin):
    assert read(saved(with_margin(as_lines(walls_of(grid), wall, corridor), margin))) == grid


@given(GRIDS, st.integers(2, 8), st.integers(8, 25), st.floats(0.8, 2), st.integers(60, 95))
def test_scaled_and_then_compressed(grid, wall, corridor, factor, quality):
    image = scaled(with_margin(as_lines(walls_of(grid), wall, corridor), 9), factor)
    assert read(saved(image, "jpeg", quality=quality)) == grid


@given(GRIDS, st.integers(1, 5), st.integers(17, 30))
def test_strokes_with_no_posts(grid, wall, corridor):
    assert read(saved(as_strokes(walls_of(grid), wall, corridor))) == grid


@given(GRIDS, st.integers(6, 12), st.integers(2, 10))
def test_thick_strokes(grid, wall, wider):
    assert read(saved(as_strokes(walls_of(grid), wall, wall + wider))) == grid


@given(GRIDS, st.integers(1, 40), st.integers(1, 3), MARGINS)
def test_a_frame_is_no_wall_unless_it_may_be_one(grid, gap, frame, margin):
    bare = as_lines(walls_of(grid), 2, 14)
    framed = saved(with_margin(with_margin(with_margin(bare, gap), frame, "black"), margin))
    if gap + frame != 16:
        assert abs(gap + frame - 16) == 1 or read(framed) == grid
        return
    with pytest.raises(MazeError) as caught:
        read(framed)
    assert "If that is a frame" in caught.value.reason
    assert read(framed, wall="black").rows == grid.rows + 4


@given(GRIDS, st.sampled_from([(25, 3), (3, 3)]))
def test_a_title_is_left_out(grid, place):
    image = with_margin(as_lines(walls_of(grid), 2, 14), 20)
    ImageDraw.Draw(image).text(place, "My maze", "black")
    assert read(saved(image)) == grid


@given(GRIDS, st.sampled_from([3, 9, 20]), st.integers(-8, 20), st.integers(0, 3))
def test_a_rule_under_a_title_is_left_out(grid, gap, overhang, turns):
    image = with_margin(as_lines(walls_of(grid), 2, 14), 50)
    page = ImageDraw.Draw(image)
    page.text((55, 3), "My maze", "black")
    page.rectangle((50 - overhang, 48 - gap, image.width - 51 + overhang, 49 - gap), "black")
    found = read(saved(image.rotate(90 * turns, expand=True)))
    assert np.array_equal(walls_of(found), np.rot90(walls_of(grid), turns))


@given(GRIDS, st.tuples(*[st.sampled_from([0, 3, 40])] * 4))
def test_dark_bars_at_the_edges_are_left_out(grid, bars):
    image = with_margin(with_margin(as_lines(walls_of(grid), 2, 14), 7), bars, "black")
    assert read(saved(image)) == grid


def test_a_corridor_may_run_round_inside_the_outer_wall():
    walls = np.pad(np.pad(walls_of(GRID), 1), 1, constant_values=True)
    walls[0, 1] = walls[-2, -1] = False
    assert np.array_equal(walls_of(read(saved(as_lines(walls, 10, 10)))), walls)


@given(GRIDS)
def test_a_title_may_stand_above_a_frame(grid):
    framed = with_margin(with_margin(as_lines(walls_of(grid), 2, 14), 7), 3, "black")
    image = with_margin(framed, 20)
    ImageDraw.Draw(image).text((25, 3), "My maze", "black")
    assert read(saved(image)) == grid


@given(GRIDS, st.sampled_from("SE"))
def test_a_letter_in_a_cell_gives_no_other_maze(grid, letter):
    image = as_lines(walls_of(grid), 2, 18)
    ImageDraw.Draw(image).text((8, 6), letter, "black")
    found = read(saved(image))
    assert found == grid or (found.cols, found.rows) == image.size


@given(GRIDS, st.integers(3, 12), MARGINS)
def test_light_blocks_on_a_dark_ground_are_asked_about(grid, side, margin):
    inverted = saved(ImageOps.invert(with_margin(as_lines(walls_of(grid), side, side), margin)))
    assert "--wall white" in maze("analyse", "-", "--cells", input=inverted).stderr
    assert read(inverted, wall="white") == grid


@given(GRIDS, st.integers(3, 12), st.integers(1, 30))
def test_so_are_they_on_a_white_page(grid, side, margin):
    inverted = ImageOps.invert(with_margin(as_lines(walls_of(grid), side, side), margin))
    page = saved(with_margin(inverted, 9))
    assert "--wall white" in maze("analyse", "-", "--cells", input=page).stderr


@given(GRIDS, st.integers(12, 30), st.sampled_from([0, 255]))
def test_tiles_with_seams(grid, side, seam):
    assert read(saved(as_tiles(walls_of(grid), side, seam))) == grid


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, min_side=4, max_side=9)), SIDES)
def test_blocks_of_any_pattern(walls, side):
    chequers = np.indices(np.add(walls.shape, 4)).sum(0) % 2 == 0  # so that each block shows
    chequers[2:-2, 2:-2] = walls
    assert np.array_equal(walls_of(read(saved(as_lines(chequers, side, side)))), chequers)


def test_a_thicker_outer_wall_and_a_missing_one():
    pixels = np.asarray(as_lines(walls_of(GRID), 2, 14))
    assert read(saved(Image.fromarray(np.pad(pixels, 4, "edge")))) == GRID
    expected = walls_of(GRID)
    expected[1::2, -1] = False
    assert np.array_equal(walls_of(read(saved(Image.fromarray(pixels[:, :-2])))), expected)


@pytest.mark.parametrize("kind", ["bmp", "gif", "jpeg", "pcx", "ppm", "tga", "tiff", "webp"])
def test_whatever_pillow_opens(kind):
    assert decode(BytesIO(saved(THICK, kind)), None) == GRID


def test_a_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert read(saved(THICK.rotate(90, expand=True), "jpeg", exif=exif)) == GRID


def test_walls_of_another_colour():
    inverted = saved(ImageOps.invert(THICK))
    assert "--wall white" in maze("analyse", "-", input=inverted).stderr
    assert read(inverted, wall="white") == GRID
    blue = saved(ImageOps.colorize(THICK, "blue", "white"))
    assert "give --wall COLOUR" in maze("analyse", "-", input=blue).stderr
    assert read(blue, wall="blue") == GRID
    assert read(saved(ImageOps.colorize(THICK, "black", "#a0a0a0"))) == GRID


def test_with_no_grid_it_is_solved_by_pixels_and_not_round_the_outside():
    image = THICK.copy()
    ImageDraw.Draw(image).line([(14, 11), (14, 14)], "black", 2)
    grid = read(saved(image, "bmp"))
    assert (grid.cols, grid.rows) == image.size
    path = layers.shortest_path(grid)
    assert (path[0].row, path[-1].row) == (5, image.height - 6)
    assert all(5 < square.col < image.width - 6 for square in path)
    assert "no regular grid" in maze("analyse", "-", input=saved(image)).stderr


def test_a_png_keeps_its_pixels_wherever_they_will_do(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bare = as_lines(walls_of(GRID), 2, 14)
    bare.save("bare.png")
    THICK.save("margin.png")
    assert (layers.load("bare.png").cols, layers.load("margin.png").cols) == (98, 108)
    assert maze("solve", "bare.png").stdout.startswith("82 98\n")
    for arguments in ["bare.png", "--cells"], ["margin.png"], ["bare.png", "--to=digits"]:
        assert maze("solve", *arguments).stdout.count("\n") in (4 * 12, 6)
    assert "Too few goals" in maze("solve", "margin.png", "--pixels").stderr
    assert "inside a wall" in maze("solve", "margin.png", "--start", "5,5").stderr
    assert maze("analyse", "bare.png").stdout == GRID.to_maze().report
    maze("convert", "bare.png", "out", "--to", "digits")
    assert Path("out").read_text() == GRID.to_maze().to_text()


@pytest.mark.parametrize(
    ("depth", "colours", "row", "clear"),
    [
        (1, 0, b"\x00", b"\0\0"),
        (2, 0, b"\x40", b"\0\1"),
        (4, 0, b"\x30", b"\0\3"),
        (8, 0, b"\x03\x00", b"\0\3"),
        (16, 2, b"\x12\x34" * 3 + bytes(6), b"\x12\x34" * 3),
    ],
)
def test_a_transparent_dark_pixel_is_open(depth, colours, row, clear):
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 2, 1, depth, colours, 0, 0, 0),
        b"tRNS": clear,
        b"IDAT": zlib.compress(b"\0" + row),
        b"IEND": b"",
    }
    content = b"\x89PNG\r\n\x1a\n" + b"".join(
        len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)
        for kind, data in chunks.items()
    )
    assert walls_of(read(content, cells=False)).tolist() == [[False, depth > 1]]


def test_too_many_pixels_are_refused_by_the_header():
    content = bytearray(saved(THICK, "bmp"))
    content[18:26] = struct.pack("<ii", 9_000, 9_000)
    with pytest.raises(layers.InvalidSizeError, match="67,108,864"):
        read(bytes(content))
