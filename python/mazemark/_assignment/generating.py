"""Making cases with a lecturer's generator, and shrinking them.

Each case has a recipe: its size, and each random choice that the generator made. To shrink a case,
we lower the size, drop choices or lower them, and generate again. So every result is a case that
the generator could have made, and the lecturer writes no shrinking code.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

Generate = Callable[[Random, int], str]

_LARGEST_SIZE = 20
_MOST_REPEATS = 1_000  # this many duplicates in a row show that the generator has no new cases
_MOST_CHOICES = 100_000
_MOST_ADDED_CHOICES = 100  # given only zeros, a loop that redraws until it succeeds would never end
_FRACTIONS = 1 << 53


class _Recipe(NamedTuple):
    size: int
    choices: tuple[int, ...]


class _TooManyChoices(BaseException):
    """The generator made too many choices. Its `except Exception` cannot catch this."""


class _Recorder(Random):
    """A `Random` that records its choices. If any are `given`, it replays them and then zeros."""

    def __init__(self, source: Random, given: Sequence[int] | None = None) -> None:
        super().__init__(0)
        self._source, self._given = source, given
        self._most = _MOST_CHOICES if given is None else len(given) + _MOST_ADDED_CHOICES
        self.choices_made: list[int] = []

    def _randbelow(self, n: int) -> int:
        """Make one choice. `randrange`, `choice`, `sample` and `shuffle` all call this method."""
        if (at := len(self.choices_made)) >= self._most:
            raise _TooManyChoices
        if self._given is None:
            choice = self._source.randrange(n)
        else:
            choice = min(self._given[at], n - 1) if at < len(self._given) else 0
        self.choices_made.append(choice)
        return choice

    def random(self) -> float:
        return self._randbelow(_FRACTIONS) / _FRACTIONS

    def getrandbits(self, k: int, /) -> int:
        return self._randbelow(1 << k)


class Generator:
    """A lecturer's generator, with the recipe of each case that it has made."""

    def __init__(self, generate: Generate) -> None:
        self._generate = generate
        self._recipes: dict[str, _Recipe] = {}

    def cases(self, seed: int) -> Iterator[str]:
        """Yield distinct cases of growing size. The generator's exceptions are not caught."""
        source, seen, repeats = Random(seed), set(), 0
        for attempt in count():
            text, recipe = self._make(min(math.isqrt(attempt), _LARGEST_SIZE), _Recorder(source))
            repeats = repeats + 1 if text in seen else 0
            if repeats > _MOST_REPEATS:
                return
            if not repeats:
                seen.add(text)
                self._recipes[text] = recipe
                yield text

    def smaller(self, text: str) -> Iterator[str]:
        if not (recipe := self._recipes.get(text)):
            return
        seen = {text}
        for size, choices in _simpler(recipe):
            try:
                other, its_recipe = self._make(size, _Recorder(Random(0), choices))
            except Exception:  # the generator was not written for these choices
                continue
            if other not in seen and _rank(other, its_recipe) < _rank(text, recipe):
                seen.add(other)
                self._recipes[other] = its_recipe
                yield other

    def _make(self, size: int, recorder: _Recorder) -> tuple[str, _Recipe]:
        try:
            text = self._generate(recorder, size)
        except _TooManyChoices:
            raise ValueError(f"it makes more than {_MOST_CHOICES:,} random choices") from None
        if not isinstance(text, str):
            raise TypeError(f"it must return a str, not {type(text).__name__}")
        return text, _Recipe(size, tuple(recorder.choices_made))


def _rank(text: str, recipe: _Recipe) -> tuple[int, int, int, tuple[int, ...]]:
    """Return a sort key that every step of shrinking must lower, so that shrinking ends."""
    return len(text), recipe.size, len(recipe.choices), recipe.choices


def _simpler(recipe: _Recipe) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Yield simpler recipes, the biggest simplifications first."""
    size, choices = recipe
    yield from ((lower, choices) for lower in range(size))
    span = len(choices)
    while span:
        for start in range(0, len(choices), span):
            yield size, choices[:start] + choices[start + span :]
        span = span // 2 if span > 4 else span - 1
    # Remove one item of a list. Its length is the size or an early choice, and its items come
    # later.
    for span in 1, 2, 3:
        for start in range(len(choices)):
            rest = choices[:start] + choices[start + span :]
            if size:
                yield size - 1, rest
            for at in range(min(start, 4)):
                yield size, _with(rest, at, max(rest[at] - 1, 0))
    for at, choice in enumerate(choices):
        lower_ones = dict.fromkeys([0, choice // 2, choice - 1] if choice else [])
        yield from ((size, _with(choices, at, lower)) for lower in lower_ones)


def _with(choices: tuple[int, ...], at: int, choice: int) -> tuple[int, ...]:
    return (*choices[:at], choice, *choices[at + 1 :])
