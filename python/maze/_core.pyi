"""The interface between Python and Rust. `_twin` has the same names and signatures."""

from typing import final

from ._types import Fault, Limits, Place, Section, Sentences, SetKind, ShapeKind, SixCounts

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

@final
class Analysis:
    @property
    def width(self) -> int: ...
    @property
    def height(self) -> int: ...
    @property
    def digits(self) -> bytes:
        """A byte from 0 to 3 for each point, row by row."""

    @property
    def counts(self) -> SixCounts: ...
    def coordinates(self, kind: ShapeKind) -> list[int]:
        """Return x, y for each point or cell, or x, y, x, y for each run, in drawing order."""

    def draw(self, sections: tuple[Section, ...], tail: str) -> str:
        """Return each section's heading and its pattern filled in for each shape, then `tail`.

        Each `%s` takes a coordinate, and a cell gives its centre. A pattern has two or four, and
        no other `%`. No coordinate, with the text on both sides of it, has more than 64 bytes.
        """

    def try_to_save(
        self, sections: tuple[Section, ...], tail: str, path: str, source: str | None
    ) -> bool:
        """Write the text of `draw` as `write_file` would, or change nothing and return false.

        This short cut handles only regular files. It leaves links, devices and errors to
        `write_file`.
        """

    def report(self, sentences: Sentences) -> str:
        """Return the sentence that fits each count, with the count in place of its `%d`."""

    def sets(self, kind: SetKind) -> list[list[Place]]:
        """Return the points or cells of each connected set, all in reading order."""

    def paths(self) -> list[list[Place]]:
        """Return the cells of each path, from the end that comes first in reading order."""

def analyse(text: str | bytes, limits: Limits) -> Analysis | Fault: ...
def analyse_by_every_route(text: bytes, limits: Limits) -> dict[str, Analysis | Fault]:
    """Return the outcome for each instruction set and layout that can run here, for the tests."""

def limit_threads(most: int | None) -> int | None:
    """Set how many threads the calling thread's analyses may use, and return the old limit.

    The calling thread counts as one of them. `None` means one for each core.
    """

def count_files(
    paths: list[str], limits: Limits
) -> tuple[list[SixCounts | None], dict[int, Fault]]:
    """Return each file's counts, and the faults by index. An unreadable file has neither."""

def generate(algorithm: str, rows: int, cols: int, braid: float, seed: int) -> bytes:
    """Return the flags of each square of a new maze of `rows` by `cols` cells, row by row."""

def join_goals(squares: bytes, width: int, first: int) -> bytes:
    """Return the squares with the goal at `first`, and the goals that touch it, made starts.

    Here and in `search` the squares lie inside a ring of walls, and a start is marked as visited.
    """

def search(squares: bytes, width: int) -> tuple[bytes, bytes]:
    """Return the visited flag of each square, and the path from a start to the nearest goal.

    The path is an array of 32-bit indices, which is empty if there is none.
    """
