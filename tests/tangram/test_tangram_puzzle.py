import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tangram import TangramError, TangramPuzzle
from tangram.marking import is_fair, outline_drawing, parse_puzzle, random_puzzle
from tangram_figures import WHALE, vertices_of

# The small triangles hang from (0, 4), side by side and touching only there.
TWO_LOBES = r"""
\PieceTangram<rotate=-135>(0,4){TangPetTri}
\PieceTangram<yscale=-1>(0,4){TangPetTri}
\PieceTangram(1,2){TangCar}
\PieceTangram(0,0){TangGrandTri}
\PieceTangram<rotate=-90>(2,2){TangGrandTri}
\PieceTangram(0,-1){TangMoyTri}
\PieceTangram(0,-2){TangPara}
"""
# The square's place in the whale is empty, and closed above and below by point contacts.
HOLED = WHALE.read_text().replace("({2},{0}){TangCar}", "({2},{-1}){TangCar}")


def test_transformations():
    assert list(TangramPuzzle(WHALE).transformations.items()) == [
        ("Large triangle 1", {"rotate": 0, "xflip": False}),
        ("Large triangle 2", {"rotate": 180, "xflip": False}),
        ("Small triangle 1", {"rotate": 270, "xflip": False}),
        ("Square", {"rotate": 0, "xflip": False}),
        ("Small triangle 2", {"rotate": 180, "xflip": False}),
        ("Parallelogram", {"rotate": 0, "xflip": False}),
        ("Medium triangle", {"rotate": 225, "xflip": True}),
    ]


def test_print():
    assert str(TangramPuzzle(WHALE)).split("\n") == [
        "Medium triangle: [(5, 1 + √2), (5 + √2, 1), (5, 1)]",
        "Large triangle : [(0, 2), (2, 2), (0, 0)]",
        "Large triangle : [(2, 2), (2, 0), (0, 0)]",
        "Small triangle : [(2, 2), (3, 1), (2, 1)]",
        "Square         : [(2, 1), (3, 1), (3, 0), (2, 0)]",
        "Small triangle : [(3, 1), (4, 1), (3, 0)]",
        "Parallelogram  : [(4, 1), (5, 1), (4, 0), (3, 0)]",
    ]


def test_an_outline_lists_a_point_contact_twice_and_nothing_inside_a_straight_run():
    outline = vertices_of(outline_drawing(TangramPuzzle(WHALE)))
    assert " ".join(outline) == "5,1+sqrt(2) 5+sqrt(2),1 5,1 4,0 0,0 0,2 2,2 3,1 5,1"


def test_an_outline_that_starts_at_a_point_contact_takes_the_left_lobe_first():
    puzzle = parse_puzzle(TWO_LOBES)
    left_lobe = ["0,4", "0,4-sqrt(2)", "-1/2*sqrt(2),4-1/2*sqrt(2)"]
    assert vertices_of(outline_drawing(puzzle))[:5] == [*left_lobe, "0,4", "1,4"]
    assert not is_fair(puzzle)


@pytest.mark.parametrize(
    ("right", "grid"), [("7.01", "8.0"), ("7.5", "8.0"), ("7.51", "8.5"), ("8", "8.5")]
)
def test_the_grid_ends_half_a_centimetre_or_more_beyond(whale_with, tmp_path, right, grid):
    file = whale_with("<rotate=135,xscale=-1>({5},{1+sqrt(2)})", f"({right}-2,0)")
    TangramPuzzle(file).draw_pieces(tmp_path / "out.tex")
    assert f"(-0.5, -0.5) grid ({grid}, 2.5);" in (tmp_path / "out.tex").read_text()


def test_the_origin_does_not_widen_the_grid_and_zero_has_no_sign():
    moved = WHALE.read_text().replace("({", "({.5+").replace("},{", "},{-10+")
    puzzle = parse_puzzle(moved)
    assert "(0.0, -10.5) grid (7.5, -7.0);" in outline_drawing(puzzle)
    assert not is_fair(puzzle)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (HOLED, "has a hole"),
        (WHALE.read_text().replace("{5}", "{5.000000000000000000000001}"), "falls apart"),
        (WHALE.read_text().replace("({5},{1+", "({5},{-10+"), "falls apart"),
    ],
    ids=["hole", "hair's breadth", "below"],
)
def test_no_outline_and_nothing_written(file_with, tmp_path, text, fault):
    puzzle, out = TangramPuzzle(file_with(text)), tmp_path / "out.tex"
    out.write_text("kept")
    with pytest.raises(TangramError, match=fault):
        puzzle.draw_outline(out)
    assert out.read_text() == "kept"
    assert not is_fair(puzzle)


def test_save_reads_back_equal(tmp_path):
    awkward = [WHALE.read_text().replace("{5}", x) for x in ("6+sqrt(2)/7", f"6+1/{2**300}")]
    puzzles = [*map(parse_puzzle, awkward), *map(random_puzzle, range(10))]
    assert len(set(puzzles)) == 12
    for puzzle in puzzles:
        puzzle.save(tmp_path / "saved.tex")
        again = TangramPuzzle(tmp_path / "saved.tex")
        assert again == puzzle
        assert list(again.transformations.items()) == list(puzzle.transformations.items())


def test_svg():
    puzzle = TangramPuzzle(WHALE)
    polygons = ElementTree.fromstring(puzzle._repr_svg_()).findall(".//{*}polygon")
    assert len(polygons) == 7
    assert len({polygon.get("fill") for polygon in polygons}) == 5
    assert polygons[1].get("points") == "20,40 100,40 20,120"
    assert puzzle.to_svg() == WHALE.with_suffix(".svg").read_text()


def test_an_svg_stays_small_however_far_apart_the_pieces_are(whale_with):
    assert len(TangramPuzzle(whale_with("{5}", "9" * 90)).to_svg()) < 2000


@pytest.mark.parametrize("draw", [TangramPuzzle.draw_pieces, TangramPuzzle.draw_outline])
def test_drawings_compile(pdflatex, tmp_path, draw):
    draw(TangramPuzzle(WHALE), tmp_path / "whale.tex")
    assert pdflatex(tmp_path / "whale.tex").read_bytes().startswith(b"%PDF")


def test_a_star_import_is_three_names_and_next_to_no_modules():
    code = """
import sys
before, names = set(sys.modules), {}
exec("from tangram import *", names)
print(*sorted(names.keys() - {"__builtins__"}))
loaded = {name.split(".")[0] for name in sys.modules.keys() - before}
print(*sorted(loaded - {"__future__", "math"}))
names["TangramPuzzle"](sys.argv[1])
"""
    run = subprocess.run(
        [sys.executable, "-c", code, WHALE.with_suffix(".svg")], capture_output=True, text=True
    )
    assert (
        run.stdout == "TangramError TangramPuzzle solve_tangram_puzzle\nmazemark_common tangram\n"
    )
    assert run.stderr.splitlines()[-1].startswith("tangram.TangramError: the file has no")
