"""Against the course's own outputs and TangramTikz's figures."""

import pytest

from tangram import TangramError, TangramPuzzle, solutions, solve_tangram_puzzle
from tangram_figures import published_counts


@pytest.mark.parametrize("name", ["kangaroo", "cat", "goose"])
def test_course_outputs(shared_data, tmp_path, name):
    folder = shared_data / "tangram-course"
    puzzle = TangramPuzzle(folder / f"{name}.tex")
    assert f"{puzzle}\n" == (folder / f"{name}_print.txt").read_text(encoding="utf-8")
    for kind, draw in ("pieces", puzzle.draw_pieces), ("outline", puzzle.draw_outline):
        draw(tmp_path / f"{kind}.tex")
        ours = (tmp_path / f"{kind}.tex").read_bytes()
        theirs = (folder / f"{name}_{kind}_on_grid.tex").read_bytes()
        assert ours.split() == theirs.split()
        assert ours == theirs or name != "kangaroo"  # the other two vary in their indents
    solve_tangram_puzzle(folder / f"{name}_outline_on_grid.tex").draw_pieces(
        tmp_path / "solved.tex"
    )
    assert (tmp_path / "solved.tex").read_bytes() == (tmp_path / "pieces.tex").read_bytes()


def test_every_figure_has_its_listed_solutions(shared_data, tmp_path):
    counts = published_counts(shared_data)
    assert len(counts) == 33
    outline, again = tmp_path / "outline.tex", tmp_path / "again.tex"
    for file, count in counts.items():
        puzzle = TangramPuzzle(file)
        puzzle.draw_outline(outline)
        found = list(solutions(outline))
        assert len(found) == len(set(found)) == count, file.name
        assert puzzle in found
        for solution in found:
            solution.draw_outline(again)
            assert again.read_text() == outline.read_text()


def test_the_boat_is_refused(shared_data):
    with pytest.raises(TangramError, match="line 6: the angle is not a multiple of 45"):
        TangramPuzzle(shared_data / "tangram-figures" / "boat.refused")
