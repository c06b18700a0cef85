"""The pure-Python twin of `_core`: the rules, literally, in linear time."""

from __future__ import annotations

from mazemark_common.files import read_file

from .analysis import Analysis
from .generators import generate
from .parse import parse
from .search import join_goals, search

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._types import Fault, Limits, SixCounts

__all__ = ["Analysis", "analyse", "count_files", "generate", "join_goals", "search"]


def analyse(text: bytes, limits: Limits) -> Analysis | Fault:
    rows = parse(text, limits)
    return rows if isinstance(rows, tuple) else Analysis(rows)


def count_files(paths: list[str], limits: Limits) -> list[SixCounts | Fault | None]:
    def count(path: str) -> SixCounts | Fault | None:
        try:
            analysis = analyse(read_file(path, limits[2]), limits)
        except (OSError, ValueError):
            return None
        return analysis if isinstance(analysis, tuple) else analysis.counts

    return [count(path) for path in paths]
