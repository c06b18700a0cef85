"""The size limits on an input: digits in a row, rows, and bytes."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._types import Limits

COURSE_LIMITS: Limits = (31, 41, 1 << 20)
ANY_SIZE_LIMITS: Limits = (12_000, 12_000, 300 << 20)
