"""The six counts, and the report that puts them into words."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    from ._types import Sentences, SixCounts

    class Counts(NamedTuple):
        """The six numbers in a maze's report."""

        gates: int
        """The number of gaps in the border."""
        walls: int
        """The number of sets of connected walls."""
        inaccessible: int
        """The number of cells that cannot be reached from a gate."""
        areas: int
        """The number of connected sets of cells that have a gate."""
        cul_de_sacs: int
        """The number of connected sets of accessible cul-de-sacs."""
        paths: int
        """The number of entry-exit paths that have no intersection except with cul-de-sacs."""

else:
    Counts = namedtuple("Counts", "gates walls inaccessible areas cul_de_sacs paths")

# Each count has three phrases: for none, for one and for several.
_PHRASES = (
    ("no gate", "a single gate", "%d gates"),
    ("no wall", "walls that are all connected", "%d sets of walls that are all connected"),
    (
        "no inaccessible inner point",
        "a unique inaccessible inner point",
        "%d inaccessible inner points",
    ),
    ("no accessible area", "a unique accessible area", "%d accessible areas"),
    (
        "no accessible cul-de-sac",
        "accessible cul-de-sacs that are all connected",
        "%d sets of accessible cul-de-sacs that are all connected",
    ),
    (
        "no entry-exit path with no intersection not to cul-de-sacs",
        "a unique entry-exit path with no intersection not to cul-de-sacs",
        "%d entry-exit paths with no intersections not to cul-de-sacs",
    ),
)
SENTENCES = tuple(tuple(f"The maze has {phrase}.\n" for phrase in forms) for forms in _PHRASES)


def report(counts: SixCounts, sentences: Sentences = SENTENCES) -> str:
    return "".join(
        forms[count] if count < 2 else forms[2] % count
        for forms, count in zip(sentences, counts, strict=True)
    )
