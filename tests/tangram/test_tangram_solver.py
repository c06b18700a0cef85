from random import Random

import pytest

import tangram_peer
from tangram import TangramError, TangramPuzzle, solutions, solve_tangram_puzzle
from tangram._geometry import plus, turned
from tangram._pieces import Piece
from tangram._puzzle import puzzle_of
from tangram._surd import Surd
from tangram.marking import outline_drawing, pieces_drawing, random_puzzle, tiling_fault
from tangram_figures import UNSOLVABLE, WHALE, outline_text, published_counts, vertices_of


def displaced(puzzle, random):
    """The whole figure turned, perhaps flipped, and moved by an awkward step."""
    degrees, flip = random.randrange(0, 360, 45), random.random() < 0.5
    step = tuple(Surd(*(random.randint(1, 10**20) for _ in range(3))) for _ in "xy")
    pieces = []
    for piece in puzzle._pieces:
        x, y = turned(piece.anchor, degrees)
        rotate = (piece.rotate + (-degrees if piece.xflip else degrees)) % 360
        anchor = plus((-x if flip else x, y), step)
        pieces.append(Piece(piece.shape, rotate, piece.xflip != flip, anchor))
    return puzzle_of(pieces)


@pytest.fixture
def count_solutions(file_with):
    """Goes from pieces to outline to every solution to the same outline."""

    def count(puzzle):
        outline = outline_drawing(puzzle)
        found = list(solutions(file_with(outline)))
        assert puzzle in found
        assert len(set(found)) == len(found)
        assert {outline_drawing(solution) for solution in found} == {outline}
        return len(found)

    return count


@pytest.mark.parametrize("seed", range(30))
def test_random_figures_turned_flipped_and_moved(count_solutions, seed):
    puzzle = random_puzzle(seed)
    assert count_solutions(displaced(puzzle, Random(seed))) == count_solutions(puzzle)


@pytest.mark.parametrize("seed", range(10, 16))
def test_random_figures_have_the_solutions_that_a_plain_search_finds(count_solutions, seed):
    puzzle = random_puzzle(seed)
    assert count_solutions(puzzle) == len(list(tangram_peer.solutions(outline_drawing(puzzle))))


def test_published_figures_turned_flipped_and_moved(shared_data, count_solutions):
    for file, count in published_counts(shared_data).items():
        assert count_solutions(displaced(TangramPuzzle(file), Random(file.name))) == count


@pytest.mark.parametrize(
    ("vertices", "count"),
    [
        ("0,0 0,2*sqrt(2) 2*sqrt(2),2*sqrt(2) 2*sqrt(2),0", 8),
        ("0,2 2,0 0,-2 -2,0", 8),
        ("0,0 4,4 4,0", 12),
    ],
)
def test_outlines_with_pieces_that_touch_no_corner(file_with, vertices, count):
    outline = outline_text(vertices)
    found = list(solutions(file_with(outline)))
    assert len(set(found)) == count
    assert [tiling_fault(pieces_drawing(puzzle), outline) for puzzle in found] == [None] * count


def test_neither_the_start_nor_the_direction_of_a_path_changes_the_solutions_or_their_order(
    file_with,
):
    vertices = vertices_of(outline_drawing(TangramPuzzle(WHALE)))
    paths = [vertices[start:] + vertices[:start] for start in (0, 2, 5)]
    paths += [path[::-1] for path in paths]
    paths.append([*vertices[:4], "3,0", "3,0", "1/3,0", *vertices[4:], vertices[0]])
    paths.append(
        ["5,1+sqrt(2)", "5,1", "4,0", "0,0", "0,2", "2,2", "3,1", "5+sqrt(2),1"]
    )  # a figure of eight
    texts = [outline_text(" ".join(path)) for path in paths]
    texts.append(texts[-2].replace("--\ncycle", ""))
    first, *others = (list(solutions(file_with(text))) for text in texts)
    assert TangramPuzzle(WHALE) in first
    assert others == [first] * len(others)


def test_lobes_that_meet_where_two_straight_edges_cross(file_with):
    found = list(solutions(file_with(outline_text("0,2 0,-2 -2,-2 -2,0 2,0 2,2"))))
    walked = "0,2 2,2 2,0 0,0 0,-2 -2,-2 -2,0 0,0"
    assert len(found) == len(list(tangram_peer.solutions(outline_text(walked)))) > 0
    assert " ".join(vertices_of(outline_drawing(found[0]))) == walked


@pytest.mark.parametrize("name", UNSOLVABLE)
def test_the_right_area_and_no_solution(file_with, name):
    file = file_with(UNSOLVABLE[name])
    assert list(solutions(file)) == []
    with pytest.raises(TangramError, match="the seven pieces cannot fill this outline"):
        solve_tangram_puzzle(file)


def test_a_miss_by_less_than_any_float_is_a_miss(file_with):
    def stretched(factor):
        width, height = f"4*{factor}", f"2/{factor}"
        return file_with(outline_text(f"0,0 0,{height} {width},{height} {width},0"))

    assert any(solutions(stretched("1")))
    assert not any(solutions(stretched("1." + "0" * 60 + "1")))
