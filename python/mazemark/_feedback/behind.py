"""The faults that a slip hides: those of the code as a mend on offer would leave it."""

from typing import NamedTuple

from .._core.runs import Files
from .cards import Card

HEADING = "Once the slip is put right, this will show too"


class Behind(NamedTuple):
    """It is told with no marks, since a marker has not accepted the mend, and may never."""

    slips: list[str]
    files: Files
    """As mended."""
    cards: list[Card]

    @property
    def heading(self) -> str:
        return HEADING

    @property
    def lead(self) -> str:
        return f"What hides it: {'; '.join(self.slips)}. Nothing here counts towards your mark."


def not_yet_shown(of_mended: list[Card], shown: list[Card]) -> list[Card]:
    """A card with a title that is shown is still news if it spoils further tests."""
    tests_of = {card.title: card.tests.keys() for card in shown}
    return [c for c in of_mended if c.title not in tests_of or c.tests.keys() - tests_of[c.title]]
