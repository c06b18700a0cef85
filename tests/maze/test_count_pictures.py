"""The pictures that explain a count."""

import io
import re
from itertools import product
from random import Random
from xml.etree import ElementTree

import click
import pytest
from PIL import Image, ImageColor

from maze import Maze
from maze._drawing.counts import painting
from maze._drawing.counts.colouring import COLOURS, colour_apart
from maze._drawing.counts.figure import figure_of
from maze._drawing.counts.png import png
from maze.families import FAMILIES, empty, every_maze, full, scattered
from maze.marking import explain

TEXT = "11110\n32310\n11000\n"
COUNTS = Maze.from_text(TEXT).counts._fields
SVG = "{http://www.w3.org/2000/svg}"


def mazes():
    rng = Random(1)
    texts = [*every_maze(2, 2), full(31, 41, 0), scattered(31, 41, 0, 0.3)]
    for family, seed in product(FAMILIES.values(), range(3)):
        texts.append(family(rng.randint(2, 12), rng.randint(2, 12), seed))
    texts += (scattered(rng.randint(2, 9), rng.randint(2, 9), seed) for seed in range(60))
    return map(Maze.from_text, texts)


@pytest.mark.parametrize("count", COUNTS)
def test_each_picture_numbers_as_many_things_as_the_report_counts(backend, count):
    for maze in mazes():
        svg, terminal, _ = explain(maze, count)
        numbers = list(range(1, getattr(maze.counts, count) + 1))
        texts = list(ElementTree.fromstring(svg).iter(f"{SVG}text"))
        assert [int(text.text) for text in texts] == numbers
        assert len({text.get("transform").partition(")")[0] for text in texts}) == len(numbers)
        if count in ("areas", "cul_de_sacs"):  # a terminal numbers each of their cells
            numbers = [
                number for number, cells in enumerate(getattr(maze, count), 1) for _ in cells
            ]
        assert sorted(map(int, re.findall(r"\d+", click.unstyle(terminal)))) == numbers


def test_an_area_with_living_cells_has_a_path_or_a_junction_and_never_both():
    for maze in mazes():
        figure = figure_of(maze, "paths")
        junctions = {(x - 0.5, y - 0.5) for x, y in figure.junctions}
        on_paths, dead = set().union(*maze.paths), set(maze.dead_cells)
        for area in map(set, maze.areas):
            assert bool(area & junctions) + bool(area & on_paths) == bool(area - dead)
        terminal = explain(maze, "paths")[1]
        assert (terminal.count("◆"), terminal.count("×")) == (len(junctions), len(dead))


def test_sets_that_lie_side_by_side_differ_in_colour():
    for maze, count in product(mazes(), ("walls", "areas", "cul_de_sacs", "paths")):
        things = figure_of(maze, count).things
        owners = {spot: thing for thing in things for spot in thing.spots}
        for (x, y), thing in owners.items():
            for other in owners.get((x + 1, y), thing), owners.get((x, y + 1), thing):
                assert other is thing or other.colour != thing.colour


def test_six_colours_do_when_most_sets_have_six_neighbours():
    bricks = [[(x + y % 2, y), (x + y % 2 + 1, y)] for y in range(20) for x in range(0, 40, 2)]
    Random(1).shuffle(bricks)
    colours = colour_apart(bricks)
    assert set(colours) == set(range(COLOURS))
    at = {place: colour for brick, colour in zip(bricks, colours, strict=True) for place in brick}
    assert all(colour != at.get((x, y + 1)) for (x, y), colour in at.items())


PICTURES = {
    "gates": """
   ╶───────────────╴
 5 →               ← 1
   ┌───┐   ┌───────╴
   │   │   │       ← 2
   └───┴───┘ ↑ ● ↑ ●
             4   3
""",
    "walls": """
   1───────────────╴

   2───┐   ┌───────╴
   │   │   │
   └───┴───┘   ●   ●
""",
    "inaccessible": """
   ╶───────────────╴

   ┌───┐   ┌───────╴
   │ 1 │   │
   └───┴───┘   ●   ●
""",
    "areas": """
   ╶───────────────╴
     1   1   1   1
   ┌───┐   ┌───────╴
   │   │ 1 │ 2   2
   └───┴───┘   ●   ●
""",
    "cul_de_sacs": """
   ╶───────────────╴

   ┌───┐   ┌───────╴
   │   │ 1 │
   └───┴───┘   ●   ●
""",
    "paths": """
   ╶───────────────╴
 ════1════════════════
   ┌───┐   ┌───────╴
   │   │ × │ ····◆····
   └───┴───┘ · ● · ●
             ·   ·
""",
}


@pytest.mark.parametrize("count", COUNTS)
def test_terminal(count):
    terminal = explain(Maze.from_text(TEXT), count)[1]
    assert "\n" + click.unstyle(terminal) == PICTURES[count]


def test_png_fills_each_area_and_leaves_white_between_them():
    figure = figure_of(Maze.from_text(TEXT), "areas")
    page, image = painting.Page(figure, captioned=True), Image.open(io.BytesIO(png(figure)))
    scale = image.width / page.width
    colours = {
        (2.5, 0.5): "#80b0d9",
        (1.5, 1.5): "#80b0d9",
        (3.5, 1.5): "#f5d077",
        (0.5, 1.5): "white",
        (3.5, 0.9): "white",
        (3.5, 1): "#1b2028",
    }
    for (x, y), colour in colours.items():
        pixel = (x - page.left) * scale, (y - page.top) * scale
        assert image.getpixel(pixel) == ImageColor.getrgb(colour)
    number = image.crop([(c - edge) * scale for c in (0.3, 0.7) for edge in (page.left, page.top)])
    assert number.convert("L").getextrema()[0] < 50


def test_what_cannot_be_explained_is_refused():
    with pytest.raises(ValueError, match="not one of the counts: gates, walls"):
        explain(Maze.from_text(TEXT), "pillars")
    assert explain(Maze.from_text(empty(150, 2, 0), any_size=True), "gates")
    with pytest.raises(ValueError, match="150×150 points, but the maze has 151×2"):
        explain(Maze.from_text(empty(151, 2, 0), any_size=True), "gates")


@pytest.mark.parametrize("count", COUNTS)
def test_an_explanation_suits_any_edition_and_any_page(count):
    svg, terminal, rule = explain(Maze.from_text(TEXT), count)
    assert not re.search("maze|labyrinth", svg + terminal + rule, re.IGNORECASE)
    assert not re.search(r"\bid=|<style", svg)
    assert re.fullmatch(r"[A-Z][^.]+\.", rule)
