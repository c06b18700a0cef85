"""Saving a drawing in the format that the file's extension calls for."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from mazemark_common.files import write_file

from .pdf import pdf
from .png import png
from .svg import svg
from .tex import tex

if TYPE_CHECKING:
    from .._core import Analysis

EXTENSIONS: dict[str, Callable[[Analysis], bytes]] = {
    ".tex": lambda analysis: tex(analysis).encode(),
    ".svg": lambda analysis: svg(analysis).encode(),
    ".png": png,
    ".pdf": pdf,
}


def save_drawing(analysis: Analysis, path: str, *, source: str) -> None:
    if not (draw := EXTENSIONS.get(os.path.splitext(path)[1].lower())):
        raise ValueError(f"{path}: the name must end in one of {', '.join(EXTENSIONS)}")
    write_file(path, draw(analysis), source)
