"""The drawing as PDF, through pdflatex."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from . import style
from .tex import tex

if TYPE_CHECKING:
    from .._core import Analysis

_LARGEST_SIDE = 70  # TeX holds the whole picture in a memory of fixed size


def pdf(analysis: Analysis) -> bytes:
    style.check_size(analysis, _LARGEST_SIDE, "a PDF")
    if not (pdflatex := shutil.which("pdflatex")):
        raise FileNotFoundError(
            "a .pdf needs pdflatex, which is not installed; use .svg or .png instead"
        )
    source = tex(analysis).encode()
    width, height = analysis.width, analysis.height
    if width > 31 or height > 41:  # the course's page would cut it off
        paper = f"margin=0cm,papersize={{{width / 2 + 3}cm,{height / 2 + 3}cm}}"
        source = source.replace(b"margin=0cm", paper.encode())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "maze.tex").write_bytes(source)
        command = [pdflatex, "-interaction=nonstopmode", "-halt-on-error", "maze.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
        if run.returncode:
            errors = [line for line in run.stdout.splitlines() if line.startswith("!")]
            raise OSError(f"pdflatex failed: {' '.join(errors) or run.stderr.strip()}")
        return Path(folder, "maze.pdf").read_bytes()
