"""Find the small differences between two texts, which may be wrong wordings.

Two lines are near if they differ only in one run of at most three words, with no digit in it. Their
numbers are not compared, so a line can have both a wrong wording and a wrong number. The lines must
have something in common, so "TODO" is not a wrong wording of "prime".
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from ..texts import common_start

_MOST_WORDS = 3
_MOST_LINES, _LONGEST_LINE = 300, 500
_LEAST_LIKENESS = 0.6
_NUMBER = re.compile(r"\d+")
_PIECE = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)


class Rewording(NamedTuple):
    """A rewording turns one wrong line into the right one. Either text may be empty."""

    wrong: str
    right: str
    before: tuple[str, ...]
    after: tuple[str, ...]
    """The words, numbers and single characters after the change, including the line end."""

    @property
    def wrong_shape(self) -> str:
        return shape("".join([*self.before, self.wrong, *self.after]).removesuffix("\n"))


def shape(line: str) -> str:
    """Return the line with each number replaced by 0."""
    return _NUMBER.sub("0", line)


def could_be_a_wording(text: str) -> bool:
    return len(text.split()) <= _MOST_WORDS and not _NUMBER.search(text)


def rewordings(expected: str, observed: str) -> Iterator[Rewording]:
    """Yield a rewording for each line that is near the expected line in its place."""
    right, given = _lines(expected), _lines(observed)
    matcher = SequenceMatcher(None, [*map(shape, right)], [*map(shape, given)], autojunk=False)
    for kind, start, end, given_start, given_end in matcher.get_opcodes():
        if kind == "replace" and end - start == given_end - given_start:
            pairs = zip(right[start:end], given[given_start:given_end])
            yield from filter(None, (_rewording(*pair) for pair in pairs))


def wrong_line_break(expected: str, observed: str) -> Rewording | None:
    """Return the first extra or missing line break, if nothing else differs."""
    if expected == observed or expected.replace("\n", "") != observed.replace("\n", ""):
        return None
    at = common_start(expected, observed)
    wrong, right = ("\n", "") if observed[at:].startswith("\n") else ("", "\n")
    before, after = observed[:at][-_LONGEST_LINE:], observed[at + len(wrong) :][:_LONGEST_LINE]
    return Rewording(wrong, right, tuple(_PIECE.findall(before)), tuple(_PIECE.findall(after)))


def _lines(text: str) -> list[str]:
    return [line[:_LONGEST_LINE] for line in text.removesuffix("\n").split("\n")[:_MOST_LINES]]


def _rewording(right_line: str, given_line: str) -> Rewording | None:
    right, given = _PIECE.findall(right_line + "\n"), _PIECE.findall(given_line + "\n")
    right_shapes, given_shapes = [*map(shape, right)], [*map(shape, given)]
    in_right, in_given = span(right_shapes, given_shapes), span(given_shapes, right_shapes)
    start, end = in_given.start, in_given.stop
    wrong, mended = "".join(given[start:end]), "".join(right[start : in_right.stop])
    if wrong == mended or not (could_be_a_wording(wrong) and could_be_a_wording(mended)):
        return None
    before, after = tuple(given[:start]), tuple(given[end:])
    if after and after[0].isdecimal() and wrong.endswith("-") != mended.endswith("-"):
        return None  # a sign belongs to its number
    if not any(piece.isalnum() for piece in before + after):
        likeness = SequenceMatcher(None, given_line.casefold(), right_line.casefold()).ratio()
        if likeness < _LEAST_LIKENESS:
            return None
    return Rewording(wrong, mended, before, after)


def span(one: Sequence[str], other: Sequence[str]) -> range:
    """Return the indices of `one` that lie between the two sequences' common start and end."""
    start = common_start(one, other)
    return range(start, len(one) - common_start(one[start:][::-1], other[start:][::-1]))
