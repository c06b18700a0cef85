"""The pure-Python twin of the Rust `_core`. It follows the rules literally, in linear time."""

from __future__ import annotations

from mazemark_common.files import read_file

from .analysis import Analysis
from .generators import generate
from .parse import parse
from .search import join_goals, search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._types import Fault, Limits, SixCounts

__all__ = [
    "Analysis",
    "analyse",
    "analyse_by_every_route",
    "count_files",
    "generate",
    "join_goals",
    "limit_threads",
    "search",
]


def analyse(text: str | bytes, limits: Limits) -> Analysis | Fault:
    rows = parse(text.encode() if isinstance(text, str) else text, limits)
    return rows if isinstance(rows, tuple) else Analysis(rows)


def analyse_by_every_route(text: bytes, limits: Limits) -> dict[str, Analysis | Fault]:
    return {"twin": analyse(text, limits)}


def limit_threads(most: int | None) -> int | None:
    return None  # the twin starts no thread


def count_files(
    paths: list[str], limits: Limits
) -> tuple[list[SixCounts | None], dict[int, Fault]]:
    counts: list[SixCounts | None] = [None] * len(paths)
    faults = {}
    for index, path in enumerate(paths):
        try:
            analysis = analyse(read_file(path, limits[2]), limits)
        except (OSError, ValueError):
            continue
        if isinstance(analysis, Analysis):
            counts[index] = analysis.counts
        else:
            faults[index] = analysis
    return counts, faults
