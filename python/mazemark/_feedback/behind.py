"""The faults that a slip hides, which show once the suggested mend is applied."""

from typing import NamedTuple

from .._core.runs import Files
from .cards import Card

HEADING = "Once the slip is put right, this will show too"


class Behind(NamedTuple):
    """The faults behind a slip. They show no marks, since a marker may never accept the mend."""

    slips: list[str]
    files: Files
    """The files with the mend applied."""
    cards: list[Card]

    @property
    def heading(self) -> str:
        return HEADING

    @property
    def lead(self) -> str:
        return f"What hides it: {'; '.join(self.slips)}. Nothing here counts towards your mark."


def not_yet_shown(of_mended: list[Card], shown: list[Card]) -> list[Card]:
    """Return the mended code's cards that have a new title, or that affect further tests."""
    tests_of = {card.title: card.tests.keys() for card in shown}
    return [c for c in of_mended if c.title not in tests_of or c.tests.keys() - tests_of[c.title]]
