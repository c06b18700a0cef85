"""The runs of statements that two programs share, to show side by side.

A run starts from a statement with the same shape in both, the heaviest first. It grows both ways,
and steps over a few statements that only one of them has.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .programs import Program
from .scores import Weights

_LEAST_WEIGHT = 4
_MOST_ALIKE = 12  # a statement that a program has more often starts no run
_REACH = 6
_STEPS = sorted(
    ((one, other) for one in range(1, _REACH + 1) for other in range(1, _REACH + 1)), key=sum
)


class Match(NamedTuple):
    """Indices of steps."""

    in_a: list[int]
    in_b: list[int]


def matches(a: Program, b: Program, weights_of_a: Weights) -> list[Match]:
    """In the order of `a`."""
    shared = weights_of_a * np.isin(a.features["hash"], b.features["hash"])
    weights = np.bincount(a.features["step"], shared, len(a.steps))
    runs = _Runs(a, b)
    found = []
    for start in np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)].tolist():
        pairs = max((runs.through(start, other) for other in runs.like(start)), key=len, default=[])
        match = Match([one for one, _ in pairs], [other for _, other in pairs])
        if pairs and weights[match.in_a].sum() >= _LEAST_WEIGHT:
            runs.take(match)
            found.append(match)
    return sorted(found)


class _Runs:
    def __init__(self, a: Program, b: Program) -> None:
        self._a, self._b = (dict(enumerate(each.steps["shape"].tolist())) for each in (a, b))
        """The shapes of the steps that are in no match yet."""
        self._a_files, self._b_files = a.steps["file"].tolist(), b.steps["file"].tolist()
        self._in_b: dict[int, list[int]] = defaultdict(list)
        for index, shape in self._b.items():
            self._in_b[shape].append(index)

    def like(self, one: int) -> list[int]:
        others = self._in_b[self._a[one]] if one in self._a else []
        return [each for each in others if each in self._b] if len(others) <= _MOST_ALIKE else []

    def through(self, one: int, other: int) -> list[tuple[int, int]]:
        before, after = (self._onwards(one, other, direction) for direction in (-1, 1))
        return [*reversed(before), (one, other), *after]

    def take(self, match: Match) -> None:
        for one, other in zip(*match, strict=True):
            del self._a[one], self._b[other]

    def _onwards(self, one: int, other: int, direction: int) -> list[tuple[int, int]]:
        files, pairs = (self._a_files[one], self._b_files[other]), list[tuple[int, int]]()
        while True:
            for step, other_step in _STEPS:
                at, other_at = one + direction * step, other + direction * other_step
                is_alike = at in self._a and self._a[at] == self._b.get(other_at)
                if is_alike and (self._a_files[at], self._b_files[other_at]) == files:
                    break
            else:
                return pairs
            one, other = at, other_at
            pairs.append((one, other))
