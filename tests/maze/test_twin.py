"""The Rust core and its pure-Python twin give the same answers."""

import sys
from itertools import product
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maze import _core, _twin
from maze._drawing.svg import svg
from maze._drawing.tex import tex
from maze._input import ANY_SIZE_LIMITS
from maze._report import SENTENCES
from maze._types import SetKind, ShapeKind
from maze.families import FAMILIES, every_maze, scattered


def findings(analysis):
    """What a route works out. All else follows from it."""
    if isinstance(analysis, tuple):
        return analysis  # a fault, from which both the error and its reason are worded
    shapes = [analysis.coordinates(kind) for kind in get_args(ShapeKind)]
    return [analysis.width, analysis.height, analysis.digits, analysis.counts, shapes]


def everything(analysis):
    if isinstance(analysis, tuple):
        return analysis
    return (
        findings(analysis),
        [analysis.sets(kind) for kind in get_args(SetKind)],
        (analysis.paths(), analysis.report(SENTENCES), tex(analysis), svg(analysis)),
    )


def assert_same(text, limits=ANY_SIZE_LIMITS):
    expected = _twin.analyse(text, limits)
    assert everything(_core.analyse(text, limits)) == everything(expected), text
    outcomes = _core.analyse_by_every_route(text, limits)
    assert {"portable", "portable, tiles"} <= outcomes.keys()
    found = findings(expected)
    for route, outcome in outcomes.items():
        assert findings(outcome) == found, (route, text)


def test_every_maze_up_to_three_by_three():
    mazes = [text for size in product((2, 3), repeat=2) for text in every_maze(*size)]
    assert len(set(mazes)) == 2**4 + 2 * 2**7 + 2**12
    for text in mazes:
        assert_same(text.encode())


# A board is 32×41 points, a tile 8×8, and a word of a row or a block of text 64. A coordinate gains
# a digit at 10, 100 and 1,000.
WIDTHS = [2, 3, *(edge + side for edge in (8, 10, 16, 32, 64, 100, 128) for side in (-1, 0, 1))]
SIZES = [
    *product(WIDTHS, (2, 9)),
    *product((31, 32, 33), (40, 41, 42)),
    (64, 63),
    (65, 64),
    (4097, 3),
    (2, 1002),
]


@pytest.mark.parametrize("family", FAMILIES)
def test_seeded_families(family):
    for seed, size in enumerate(SIZES):
        assert_same(FAMILIES[family](*size, seed).encode())


@pytest.mark.parametrize("family", FAMILIES)
def test_any_number_of_threads_gives_the_same(family):
    text = FAMILIES[family](1500, 1500, 1).encode()  # enough for four bands

    def drawn_on(threads):
        before = _core.limit_threads(threads)
        analysis = _core.analyse(text, ANY_SIZE_LIMITS)
        _core.limit_threads(before)
        return analysis.counts, hash(tex(analysis))

    assert len({drawn_on(threads) for threads in (1, 2, 3, 4)}) == 1


@pytest.mark.parametrize("space", [" ", "  ", "\t", "\xa0"])
def test_spaced_digits(space):
    for seed, size in enumerate([(2, 2), (21, 5), (31, 41), (33, 9), (70, 4)]):
        rows = scattered(*size, seed, density=0.5).split()
        assert_same("\r\n\n".join(space + space.join(row) for row in rows).encode())


PIECES = [*"00001233   \n\n\r\t4x\0\x1c\x85\xa0\u2028\ufeff\uff11", "\r\n", "00\n", "10\n", "32\n"]
BYTES = [piece.encode() for piece in PIECES] + [b"\xff", b"\xc2", b"\xe2\x80", b"\xed\xa0\x80"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(BYTES), max_size=12).map(b"".join))
def test_faulty_text(text):
    assert_same(text, (3, 3, 20))


def test_every_grid_of_digits_up_to_six():
    for width, height in (1, 2), (2, 1), (2, 2), (2, 3), (3, 2):
        for rows in product(map("".join, product("0123", repeat=width)), repeat=height):
            assert_same("\n".join(rows).encode())


def test_both_know_the_same_whitespace():
    for character in filter(str.isspace, map(chr, range(sys.maxunicode))):
        assert_same(f"0{character}0\n00".encode())
