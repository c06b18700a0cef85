"""The seam between Python and Rust. `_twin` has the same names and signatures."""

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
        """x, y for each point or cell, and x, y, x, y for each run, in drawing order."""

    def draw(self, sections: tuple[Section, ...], tail: str) -> str:
        """Each section's heading, with its pattern for each shape of its kind; then `tail`.

        Each `%s` takes a coordinate, and a cell gives its centre. A pattern has two or four, and
        no other `%`. No coordinate, with the text on both sides of it, has more than 64 bytes.
        """

    def try_to_save(
        self, sections: tuple[Section, ...], tail: str, path: str, source: str | None
    ) -> bool:
        """Writes that drawing as `write_file` would, or else changes nothing and returns false.

        It is a short cut for a regular file. Links, devices and errors are left to `write_file`.
        """

    def report(self, sentences: Sentences) -> str:
        """The sentence that fits each count, with the count for its `%d`."""

    def sets(self, kind: SetKind) -> list[list[Place]]:
        """The points or cells of each connected set. Both lists are in reading order."""

    def paths(self) -> list[list[Place]]:
        """The cells of each path, from the end that comes first in reading order."""

def analyse(text: str | bytes, limits: Limits) -> Analysis | Fault: ...
def analyse_by_every_route(text: bytes, limits: Limits) -> dict[str, Analysis | Fault]:
    """The outcome by each set of instructions and each layout that can run here, for the tests."""

def limit_threads(most: int | None) -> int | None:
    """Sets how many threads an analysis that this thread starts may use, itself included.

    Returns the limit before. `None` is one for each core.
    """

def count_files(
    paths: list[str], limits: Limits
) -> tuple[list[SixCounts | None], dict[int, Fault]]:
    """The counts of each file, and by index the faults. A file that cannot be read has neither."""

def generate(algorithm: str, rows: int, cols: int, braid: float, seed: int) -> bytes:
    """The flags of each square of a maze of `rows` by `cols` cells, row by row."""

def join_goals(squares: bytes, width: int, first: int) -> bytes:
    """With the goal at `first`, and each that counts as one with it, turned into a start.

    Here and in `search` the squares lie inside a ring of walls, and a start is marked as visited.
    """

def search(squares: bytes, width: int) -> tuple[bytes, bytes]:
    """The visited flag of each square, and the path from a start to the nearest goal.

    The path is an array of 32-bit indices, which is empty if there is none.
    """
