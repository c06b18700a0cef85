"""Comparing printed or written text."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from .answers import (
    ALL_WHITESPACE,
    BLANK_LINES,
    CASE,
    EXTRA_LINES,
    LAST_LINE_ENDS,
    ORDER,
    TRAILING_SPACE,
    WHITESPACE,
    Rules,
)
from .source import words_in
from .values import Tolerance

RELATIVE_TOLERANCE, ABSOLUTE_TOLERANCE = 1e-9, 1e-12
_SLACK = 1 + 1e-9  # so that 0.31 is within 0.01 of 0.30, though their floats are not
_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?)")


def tolerance_of(rules: Rules) -> Tolerance:
    if rules.tolerance is None:
        return Tolerance(RELATIVE_TOLERANCE, 0 if rules.is_tiny else ABSOLUTE_TOLERANCE)
    return Tolerance(rules.tolerance * _SLACK, 0 if rules.is_tiny else rules.tolerance * _SLACK)


def is_same_text(right: str, given: str, rules: Rules) -> bool:
    if right == given or "\0" in right:  # a NUL means a binary file, which must match exactly
        return right == given
    if EXTRA_LINES in rules.ignore and not rules.lines:
        right_lines, given_lines = lines_of(right, rules), lines_of(given, rules)
        right, given = "\n".join(right_lines), "\n".join(given_lines[: len(right_lines)])
    right, given = (normal(with_line_ends(text, rules), rules.ignore) for text in (right, given))
    tidy = without_whitespace if ALL_WHITESPACE in rules.ignore else str
    if tidy(right) == tidy(given) or rules.tolerance == 0:
        return tidy(right) == tidy(given)
    wanted, found = _NUMBER.split(right), _NUMBER.split(given)
    if [*map(tidy, wanted[::2])] != [*map(tidy, found[::2])]:
        return False
    return all(_is_same_number(*pair, rules) for pair in zip(wanted[1::2], found[1::2]))


def _is_same_number(right: str, given: str, rules: Rules) -> bool:
    """Compare two printed numbers.

    By default, only floats in Python's own format may differ, since `0.30` was rounded on purpose.
    """
    if right == given or right.lstrip("-").isdecimal():
        return right == given
    if rules.tolerance is None and (right, given) != (repr(float(right)), repr(float(given))):
        return False
    return tolerance_of(rules).allows(float(right), float(given))


def floats_in_text(text: str) -> list[float]:
    return [float(word) for word in _NUMBER.findall(text) if not word.lstrip("-").isdecimal()]


def with_line_ends(text: str, rules: Rules) -> str:
    return text if rules.exact_line_ends else text.replace("\r\n", "\n")


def lines_of(text: str, rules: Rules) -> list[str]:
    """Return a text's lines, without the blank ones if the rules ignore them."""
    lines = with_line_ends(text, rules).removesuffix("\n").split("\n") if text else []
    if {WHITESPACE, ALL_WHITESPACE, BLANK_LINES} & {*rules.ignore}:
        return [line for line in lines if line.strip()]
    return lines


def normal(text: str, ignore: Collection[str]) -> str:
    """Normalise a text by removing the differences in `ignore`. Words stay one space apart."""
    if CASE in ignore:
        text = text.casefold()
    if LAST_LINE_ENDS in ignore:
        text = text.rstrip("\n")
    if TRAILING_SPACE in ignore:
        text = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    if BLANK_LINES in ignore:
        text = "\n".join(line for line in text.split("\n") if line.strip())
    if ORDER in ignore:
        text = "\n".join(sorted(text.removesuffix("\n").split("\n"), key=_place_in_order))
    return " ".join(text.split()) if WHITESPACE in ignore or ALL_WHITESPACE in ignore else text


def _place_in_order(line: str) -> tuple[list[str], list[float], str]:
    """Return a key that sorts lines alike whatever their spacing and their floats' last digits."""
    pieces = _NUMBER.split(without_whitespace(line))
    return pieces[::2], [float(f"{float(number):.8g}") for number in pieces[1::2]], line


def without_whitespace(text: str) -> str:
    return "".join(text.split())


def has_debugging_lines(right: str, given: str) -> bool:
    """Return whether the output has all the right lines, plus others that are not like an answer.

    A line is like an answer if it is a right line with other numbers, or uses only words from the
    right lines, or has all the words of one of them. So `not prime` after `prime` is not debugging
    output.
    """
    wanted, extra = [line for line in right.split("\n") if line.strip()], []
    answers = {_words(line) for line in wanted}
    wanted.reverse()
    for line in filter(str.strip, given.split("\n")):
        if wanted and line == wanted[-1]:
            wanted.pop()
        else:
            extra.append(line)
    if wanted or not answers or not extra:
        return False
    vocabulary = frozenset().union(*answers)
    worded = [words for words in answers if words - {"0"}]
    return not any(
        words <= vocabulary or any(answer <= words for answer in worded)
        for words in set(map(_words, extra))
    )


def _words(line: str) -> frozenset[str]:
    return frozenset(words_in(_NUMBER.sub("0", line)))


def common_start(one: Sequence[str], other: Sequence[str]) -> int:
    """Return how many items the two sequences have in common at their start."""
    pairs = enumerate(zip(one, other))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))
