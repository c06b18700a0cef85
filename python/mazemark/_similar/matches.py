"""Find the runs of statements that two programs share, to show side by side.

A run starts from a statement with the same shape in both programs, trying the heaviest first. It
grows in both directions, and may skip a few statements that only one program has.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .programs import ParsedProgram
from .scores import Scorer

_LEAST_WEIGHT = 4
_MOST_ALIKE = 12  # a statement that occurs more often than this cannot start a run
_REACH = 6


class Match(NamedTuple):
    """A run of matching statements, as the indices of the steps in each program."""

    in_a: list[int]
    in_b: list[int]


def matches(a: ParsedProgram, b: ParsedProgram, scorer: Scorer) -> list[Match]:
    """Return the matches in the order of `a`, skipping the starter code's statements."""
    shared = scorer.weights(a) * np.isin(a.features["hash"], b.features["hash"])
    weights = np.bincount(a.features["step"], shared, len(a.steps))
    one_side, other_side = _Side(a), _Side(b)
    one_side.take(np.flatnonzero(~scorer.own_steps(a)).tolist())
    other_side.take(np.flatnonzero(~scorer.own_steps(b)).tolist())
    found, tried = [], set[int]()
    for start in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
        if start in tried:
            continue
        others = other_side.untaken_with(one_side.shapes[start])
        runs = (_run_through(one_side, start, other_side, other) for other in others)
        match = max(runs, key=lambda run: len(run.in_a), default=Match([], []))
        tried.update(match.in_a)
        if weights[match.in_a].sum() >= _LEAST_WEIGHT:
            one_side.take(match.in_a)
            other_side.take(match.in_b)
            found.append(match)
    return sorted(found)


class _Side:
    def __init__(self, program: ParsedProgram) -> None:
        self.shapes: list[int | None] = program.steps["shape"].tolist()
        """Each step's shape, or `None` if it is already matched or is from the starter code."""
        self.files = program.steps["file"].tolist()
        self._places: dict[int | None, list[int]] = defaultdict(list)
        for index, shape in enumerate(self.shapes):
            self._places[shape].append(index)

    def untaken_with(self, shape: int | None) -> list[int]:
        places = self._places[shape] if len(self._places[shape]) <= _MOST_ALIKE else []
        return [index for index in places if self.shapes[index] is not None]

    def near(self, index: int, direction: int) -> list[int | None]:
        """Return the shapes of the next few steps in that direction."""
        if direction > 0:
            return self.shapes[index + 1 : index + 1 + _REACH]
        return self.shapes[max(index - _REACH, 0) : index][::-1]

    def take(self, indices: list[int]) -> None:
        for index in indices:
            self.shapes[index] = None


def _run_through(a: _Side, one: int, b: _Side, other: int) -> Match:
    before, after = (list(_onwards(a, one, b, other, direction)) for direction in (-1, 1))
    return Match(*map(list, zip(*reversed(before), (one, other), *after, strict=True)))


def _onwards(a: _Side, one: int, b: _Side, other: int, direction: int) -> Iterator[tuple[int, int]]:
    files = a.files[one], b.files[other]
    while steps := _nearest_alike(a.near(one, direction), b.near(other, direction)):
        one, other = one + direction * steps[0], other + direction * steps[1]
        if (a.files[one], b.files[other]) != files:
            return
        yield one, other


def _nearest_alike(ones: list[int | None], others: list[int | None]) -> tuple[int, int] | None:
    """Return how many steps away the nearest shared shape is, on each side."""
    alike = {*ones}.intersection(others) - {None}
    return min(((ones.index(s) + 1, others.index(s) + 1) for s in alike), key=_length, default=None)


def _length(steps: tuple[int, int]) -> tuple[int, int]:
    return steps[0] + steps[1], steps[0]
