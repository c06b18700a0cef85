import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tangram import TangramPuzzle, marking, solutions
from tangram_figures import WHALE, outline_text, vertices_of

PUZZLE = TangramPuzzle(WHALE)
PIECES, OUTLINE = marking.pieces_drawing(PUZZLE), marking.outline_drawing(PUZZLE)
SQUARE = "({2}, {1}) -- ({3}, {1}) -- ({3}, {0}) -- ({2}, {0})"


def test_random_figures_are_fair_and_varied():
    puzzles = [marking.random_puzzle(seed) for seed in range(30)]
    assert len(set(puzzles)) == 30
    assert sum(map(marking.is_fair, puzzles)) >= 25
    outlines = [vertices_of(marking.outline_drawing(puzzle)) for puzzle in puzzles]
    touching = sum(len(set(outline)) < len(outline) for outline in outlines)
    sliding = sum(bool(re.search(r"/(?!2\b)", str(puzzle))) for puzzle in puzzles)
    assert 5 <= touching <= 25
    assert 5 <= sliding <= 25


def test_a_seed_keeps_its_figure():
    square = "<rotate=225>({-1-0.5*sqrt(2)},{1+0.5*sqrt(2)}){TangCar}"
    assert square in marking.puzzle_text(marking.random_puzzle(7))


def test_thirds_are_outside_the_assignments_grammar():
    assert marking.is_fair(PUZZLE)
    assert not marking.is_fair(marking.parse_puzzle(WHALE.read_text().replace("{5}", "{14/3}")))


def test_a_slide_adds_to_complexity():
    slid = marking.parse_puzzle(WHALE.read_text().replace("{5}", "{4.75}"))
    assert marking.complexity(PUZZLE) < marking.complexity(slid)


def test_placements():
    tail = marking.placements(PUZZLE)[-1]
    assert tail == ("TangMoyTri", 225, True, (5, 0), (1, 1))
    assert isinstance(tail.y.b, Fraction)


def test_any_solution_is_a_tiling(file_with):
    found = list(solutions(file_with(OUTLINE)))
    assert len(found) > 1
    assert {marking.tiling_fault(marking.pieces_drawing(p), OUTLINE) for p in found} == {None}


@pytest.mark.parametrize(
    "drawing",
    [
        "".join(PIECES.split()),
        " \n".join(PIECES),
        "% a comment\n" + PIECES,
        "\n".join(PIECES.split("\n")[12:5:-1]),
        PIECES.replace(SQUARE, "(3,0) -- (3,1) -- (2.0,1) -- (4/2,0)"),
    ],
    ids=range(5),
)
def test_a_tiling_spelt_another_way(drawing):
    assert marking.tiling_fault(drawing, OUTLINE) is None


@pytest.mark.parametrize(
    ("drawing", "fault"),
    [
        ("", "cannot be read"),
        (PIECES * 2 + "\0", "cannot be read"),
        (" " * 10**6 + PIECES, "more than 1,000,000 characters"),
        (r"\draw(0,0)--(0,1)--(1,1)--cycle;" * 20_000, "more than 200 points"),
        (OUTLINE, "path 1 of the drawing is not a tangram piece"),
        (
            PIECES.replace("1+sqrt(2)", "2.414213562373095"),
            "path 1 of the drawing is not a tangram",
        ),
        (PIECES.replace(SQUARE, "(2,1)--(3,0)--(3,1)--(2,0)"), "path 5 of the drawing is no"),
        (PIECES.replace(SQUARE, "(2,1)--(3,1)--(3,0)"), "each of the seven pieces once"),
        (PIECES.replace(SQUARE, f"{SQUARE}--cycle;\\draw{SQUARE}"), "each of the seven pieces"),
        (PIECES.replace(SQUARE, "(0,1)--(1,1)--(1,0)--(0,0)"), "do not fill the outline"),
        (marking.pieces_drawing(marking.random_puzzle(0)), "do not fill the outline"),
    ],
    ids=range(11),
)
def test_what_is_no_tiling(drawing, fault):
    assert fault in marking.tiling_fault(drawing, OUTLINE)


def test_no_tiling_fills_a_bad_outline():
    assert "outline is not valid" in marking.tiling_fault(PIECES, outline_text("0,0 1,1 1,0"))


@given(
    st.integers(0, len(PIECES)),
    st.integers(0, 9),
    st.text("0123456789/*-+(){},;.<&\\ ", max_size=6),
)
def test_a_damaged_drawing_raises_nothing(at, cut, junk):
    drawing = PIECES[:at] + junk + PIECES[at + cut :]
    fault, picture = marking.tiling_fault(drawing, OUTLINE), marking.drawing_svg(drawing)
    assert (picture is None) == str(fault).startswith("the drawing cannot be read")


def test_a_picture_of_a_drawing_shows_its_own_grid_and_none_of_its_text():
    assert marking.drawing_svg(PIECES) == PUZZLE.to_svg()
    assert marking.drawing_svg(PIECES.replace("ultra", "<script>")) == PUZZLE.to_svg()
    wider = marking.drawing_svg(OUTLINE.replace("grid (7.0", "grid (8.0"))
    assert ElementTree.fromstring(wider).get("width") == "348"
    assert len(marking.drawing_svg(OUTLINE.replace("grid (7.0", "grid (" + "9" * 99))) < 1000
    assert marking.drawing_svg("Traceback") is None
