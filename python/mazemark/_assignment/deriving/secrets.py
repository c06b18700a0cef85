"""Checking whether a derived input would reveal the secret case that it was made from.

A case is read as a row of symbols. Each digit or letter is a symbol, except that a common or public
word or number is a single symbol. An input reveals a case if it has most of that case's short runs
of symbols, or any long run, or differs from it by one symbol. Anything that a public case contains
is not secret.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from .traits import leaves

_LONG_RUN, _LONGEST_SHORT_RUN = 12, 6
_FEWEST_POSSIBLE_RUNS = 25
_WORD = re.compile(r"\w+|\S")

Run = tuple[str, ...]


class Secrets:
    def __init__(self, secret: Sequence[object], public: Sequence[object]) -> None:
        """Index the secret cases. Each item of `secret` and `public` is one case's values."""
        in_company = (words for words in map(_words, secret) if words[1:])
        counts = Counter(word for words in in_company for word in words)
        self._common = {word for word in counts if counts[word] > 1}.union(*map(_words, public))
        open_rows = list(map(self._symbols, public))
        lengths = [*range(2, _LONGEST_SHORT_RUN + 1), _LONG_RUN]
        open_runs = {run for row in open_rows for n in lengths for run in _runs(row, n)}
        self._long_runs: set[Run] = set()
        self._holders: dict[Run, list[int]] = defaultdict(list)
        self._enough: list[int] = []
        rows = list(map(self._symbols, secret))
        # Where there are few symbols, any input has the shortest runs.
        shortest = math.ceil(math.log(_FEWEST_POSSIBLE_RUNS, max(len(set().union(*rows)), 2)))
        for number, row in enumerate(rows):
            self._long_runs |= _runs(row, _LONG_RUN) - open_runs
            runs = _runs(row, min(max(len(row) // 4, shortest, 2), _LONGEST_SHORT_RUN)) - open_runs
            self._enough.append(max(len(runs) // 2 + 1, 2))
            for run in runs:
                self._holders[run].append(number)
        self._near = set().union(*map(_with_one_left_out, rows))
        self._near -= set().union(*map(_with_one_left_out, open_rows))
        self._lengths = set(map(len, self._holders))

    def are_given_away_by(self, values: object) -> bool:
        row = self._symbols(values)
        runs = (run for length in self._lengths for run in _runs(row, length))
        shared = Counter(number for run in runs for number in self._holders.get(run, ()))
        has_most_of_one = any(count >= self._enough[number] for number, count in shared.items())
        is_near = not self._near.isdisjoint([tuple(row), *_with_one_left_out(row)])
        return has_most_of_one or is_near or not self._long_runs.isdisjoint(_runs(row, _LONG_RUN))

    def _symbols(self, values: object) -> list[str]:
        parts = ([word] if word in self._common else word for word in _words(values))
        return [symbol for part in parts for symbol in part]


def _words(values: object) -> list[str]:
    return [word for leaf in leaves(values) for word in _words_of_one(leaf)]


def _words_of_one(leaf: object) -> Iterable[str]:
    return _WORD.findall(leaf) if isinstance(leaf, str) else [repr(leaf)]


def _with_one_left_out(row: list[str]) -> set[Run]:
    """Return every version of the row with one symbol removed, if the row is of medium length.

    A shorter row is close to too many others, and a longer one is protected by its runs.
    """
    places = range(len(row)) if 4 < len(row) < 2 * _LONG_RUN else ()
    return {(*row[:at], *row[at + 1 :]) for at in places}


def _runs(row: list[str], length: int) -> set[Run]:
    return {tuple(row[at : at + length]) for at in range(len(row) - length + 1)}
