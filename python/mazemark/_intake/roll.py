"""Finding a student by whatever a marker calls them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from .._util.errors import GraderError
from .._util.tables import normal


class Roll:
    """The class list, which finds a student by id, or by a number or name that is theirs alone."""

    def __init__(self, students: Iterable[Sequence[str]]) -> None:
        """Take each student as an id followed by aliases. An id may come more than once."""
        self._students = list(students)
        self.ids = {student[0] for student in self._students}

    @cached_property
    def _aliases(self) -> dict[str, set[str]]:
        aliases = defaultdict(set)
        for student in self._students:
            for alias in filter(None, student):
                aliases[normal(alias)].add(student[0])
        return aliases

    def find(self, text: str) -> str:
        # A name copied from marks.csv may have the quote that keeps it from being a formula.
        found = {text} & self.ids or self._aliases.get(normal(text.removeprefix("'")), set())
        if len(found) == 1:
            return next(iter(found))
        if found:
            raise GraderError(f"{text!r} could be {' or '.join(sorted(found))}")
        close = get_close_matches(text, self.ids, 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise GraderError(f"there is no submission {text!r}{hint}")
