"""The course's TikZ drawing, byte for byte."""

from __future__ import annotations

import os

from mazemark_common.files import write_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._core import Analysis
    from .._types import Section

_HEAD = r"""\documentclass[10pt]{article}
\usepackage{tikz}
\usetikzlibrary{shapes.misc}
\usepackage[margin=0cm]{geometry}
\pagestyle{empty}
\tikzstyle{every node}=[cross out, draw, red]

\begin{document}

\vspace*{\fill}
\begin{center}
\begin{tikzpicture}[x=0.5cm, y=-0.5cm, ultra thick, blue]
"""
_SECTIONS: tuple[Section, ...] = (
    (_HEAD + "% Walls\n", "wall runs", "    \\draw (%s,%s) -- (%s,%s);\n"),
    ("% Pillars\n", "pillars", "    \\fill[green] (%s,%s) circle(0.2);\n"),
    ("% Inner points in accessible cul-de-sacs\n", "dead cells", "    \\node at (%s,%s) {};\n"),
    (
        "% Entry-exit paths without intersections\n",
        "path runs",
        "    \\draw[dashed, yellow] (%s,%s) -- (%s,%s);\n",
    ),
)
_TAIL = r"""\end{tikzpicture}
\end{center}
\vspace*{\fill}

\end{document}
"""


def tex(analysis: Analysis) -> str:
    return analysis.draw(_SECTIONS, _TAIL)


def save_tex(analysis: Analysis, path: str, source: str | None) -> None:
    if not analysis.try_to_save(_SECTIONS, _TAIL, path, source):
        write_file(path, tex(analysis).encode(), source)


def tex_path(source: str) -> str:
    """Return the path for the drawing of the file `source`, which is never `source` itself."""
    if source.endswith(".txt"):  # the usual case, at a tenth of the cost of `splitext`
        return source[:-4] + ".tex"
    stem, extension = os.path.splitext(source)
    return (source if extension.lower() == ".tex" else stem) + ".tex"
