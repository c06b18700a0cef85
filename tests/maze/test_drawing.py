"""Every format shows the same maze."""

import io
import shutil
import subprocess
from xml.etree import ElementTree

import click
import pytest
from PIL import Image

from maze import Maze
from maze._drawing.pdf import pdf
from maze._drawing.png import png
from maze._drawing.terminal import terminal
from maze.families import empty

TEXT = "11110\n32310\n11000\n"


def test_tex(backend):
    drawing = Maze.from_text(TEXT).to_tex()
    assert drawing[drawing.index("% Walls") : drawing.index(r"\end{tikz")] == (
        r"""% Walls
    \draw (0,0) -- (4,0);
    \draw (0,1) -- (1,1);
    \draw (2,1) -- (4,1);
    \draw (0,2) -- (2,2);
    \draw (0,1) -- (0,2);
    \draw (1,1) -- (1,2);
    \draw (2,1) -- (2,2);
% Pillars
    \fill[green] (3,2) circle(0.2);
    \fill[green] (4,2) circle(0.2);
% Inner points in accessible cul-de-sacs
    \node at (1.5,1.5) {};
% Entry-exit paths without intersections
    \draw[dashed, yellow] (-0.5,0.5) -- (4.5,0.5);
"""
    )


def test_tex_compiles(tmp_path, pdflatex):
    Maze.from_text(TEXT).display(tmp_path / "m.tex")
    assert pdflatex(tmp_path / "m.tex").read_bytes().startswith(b"%PDF")


def test_a_pdf_larger_than_the_courses_page_is_one_page(tmp_path, pdflatex, need):
    pdfinfo = need(shutil.which("pdfinfo"), "pdfinfo")
    maze = Maze.from_text(("1" * 59 + "0\n") * 70, any_size=True)
    (tmp_path / "m.pdf").write_bytes(pdf(maze._analysis))
    info = subprocess.check_output([pdfinfo, tmp_path / "m.pdf"], text=True).split()
    assert info[info.index("Pages:") + 1] == "1"
    assert float(info[info.index("size:") + 1]) > 60 * 0.5 / 2.54 * 72


def test_svg(backend):
    maze = Maze.from_text(TEXT)
    _page, walls, pillars, dead, paths = ElementTree.fromstring(maze._repr_svg_())
    assert (len(walls), walls[0].get("d"), walls.get("stroke")) == (7, "M0 0L4 0", "#0000ff")
    assert [(pillar.get("cx"), pillar.get("cy")) for pillar in pillars] == [("3", "2"), ("4", "2")]
    assert [cross.get("d")[:8] for cross in dead] == ["M1.5 1.5"]
    assert [run.get("d") for run in paths] == ["M-0.5 0.5L4.5 0.5"]


def test_png():
    image = Image.open(io.BytesIO(png(Maze.from_text(TEXT)._analysis)))
    scale = image.width / 6
    colours = {
        (2, 0): (0, 0, 255),
        (3, 2): (0, 255, 0),
        (1.5, 1.5): (255, 0, 0),
        (-0.4, 0.5): (255, 242, 0),
        (-0.2, 0.5): (255, 255, 255),
        (0.5, 1.5): (255, 255, 255),
    }
    for (x, y), colour in colours.items():
        assert image.getpixel(((x + 1) * scale, (y + 1) * scale)) == colour


def test_terminal():
    drawing = terminal(Maze.from_text(TEXT)._analysis)
    assert click.style("×", fg="red") in drawing
    assert click.unstyle(drawing).splitlines() == [
        "  ╶───────────────╴",
        "╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌",
        "  ┌───┐   ┌───────╴",
        "  │   │ × │",
        "  └───┴───┘   ●   ●",
    ]


@pytest.mark.parametrize(("draw", "limit"), [(pdf, 70), (png, 1000), (terminal, 1000)])
def test_a_maze_too_large_to_show_is_refused(draw, limit):
    with pytest.raises(ValueError, match=r"draw it as \.svg"):
        draw(Maze.from_text(empty(limit + 1, 2, 0), any_size=True)._analysis)
