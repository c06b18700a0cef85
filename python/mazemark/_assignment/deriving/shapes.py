"""Shapes, which describe what all the cases' values in one position have in common.

A shape has traits, such as "is sorted", that hold for all those values. It can also propose new
values. A proposal need not be valid, since it only becomes an input if it breaks no trait. So to
make inputs keep another property of the cases, just add a trait.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

_FEWEST_FOR_A_STEP = 4  # distinct numbers; fewer are often all odd, or all even, by chance
_MOST_DECIMALS = 6
_MOST_OTHER_CHOICES = 6


class Shared(NamedTuple):
    """A description of something that all the cases have in common."""

    words: str
    is_notable: bool = True
    """False for a range or an alphabet, since every set of cases has one."""


class Trait(NamedTuple):
    words: str
    holds: Callable[[Any], object]
    is_notable: bool = True
    arrange: Callable[[list[Any]], list[Any]] | None = None
    """For a trait about order, a function that puts a list of items in that order."""
    holds_for_parts: bool = False
    """True if every part of a list with this trait has it, so it can be checked item by item."""


class Dice(Random):
    """The random choices for one input."""

    size = 1
    """The rough upper limit on the number of items in a collection."""
    earlier: list[Any]
    """The numbers and words drawn so far. Bugs often show when two are equal or adjacent."""

    def chance(self, probability: float) -> bool:
        return self.random() < probability


class Shape(ABC):
    def __init__(self, name: str, values: Sequence[Any], traits: Iterable[Trait] = ()) -> None:
        """Keep the traits that all values have. `name` is the position, like "argument 2"."""
        self.name = name
        self.traits = [trait for trait in traits if all(map(trait.holds, values))]

    def broken(self, value: Any) -> Iterator[Shared]:
        """Yield each trait that a value lacks."""
        for trait in self.traits:
            if not trait.holds(value):
                yield Shared(f"{self.name} {trait.words}".strip(), trait.is_notable)

    def fits(self, value: Any) -> bool:
        return next(self.broken(value), None) is None

    def parsed(self, value: Any) -> Any:
        """Return the number or the items that a value represents, as a text may do."""
        return value

    @abstractmethod
    def draw(self, dice: Dice) -> Any:
        """Propose a new value."""

    def varied(self, value: Any, dice: Dice) -> Any:
        """Propose a value with one change."""
        return self.draw(dice)

    @abstractmethod
    def smaller(self, value: Any) -> Iterator[Any]:
        """Propose simpler values, the biggest simplifications first."""

    def departures(self, value: Any) -> Iterator[Any]:
        """Propose values like this one that may break a trait."""
        return iter(())


class Choice(Shape):
    """The shape of a value from a small set, such as a month's name, which cannot be edited."""

    def __init__(self, name: str, values: Sequence[Any]) -> None:
        spelt = {repr(value): value for value in values}
        self._values = [spelt[text] for text in sorted(spelt, key=lambda text: (len(text), text))]
        words, is_one_of = "is one of the same few values", lambda value: repr(value) in spelt
        self._is_a_boolean = spelt.keys() in ({"True"}, {"False"})
        words = f"is {values[0]}" if self._is_a_boolean else words
        super().__init__(name, values, [Trait(words, is_one_of, self._is_a_boolean)])

    def draw(self, dice: Dice) -> Any:
        repeats = [value for value in dice.earlier if self.fits(value)] if dice.chance(0.25) else []
        dice.earlier.append(value := dice.choice(repeats or self._values))
        return value

    def smaller(self, value: Any) -> Iterator[Any]:
        return iter(self._values[:_MOST_OTHER_CHOICES])

    def departures(self, value: Any) -> Iterator[Any]:
        return iter([not value] if self._is_a_boolean else self._values[:_MOST_OTHER_CHOICES])


class Number(Shape):
    def __init__(self, name: str, values: Sequence[float], landmarks: Iterable[float]) -> None:
        """Learn the range. `landmarks` are the model's constants, where answers may change."""
        self._low, self._high = low, high = min(values), max(values)
        self._types = sorted({type(value) for value in values}, key=str)
        self._decimals = min(max(map(_decimals, values)), _MOST_DECIMALS)
        whole = sorted({value for value in values if isinstance(value, int)})
        has_a_step = self._types == [int] and len(whole) >= _FEWEST_FOR_A_STEP
        self._step = step = math.gcd(*(each - whole[0] for each in whole)) if has_a_step else 1
        self._landmarks = sorted({n + near for n in landmarks for near in (-1, 0, 1)})
        self._inner_landmarks = [n for n in self._landmarks if low <= n <= high] + [low, high]
        traits = [
            Trait(f"is from {low} to {high}", lambda n: low <= n <= high, is_notable=False),
            Trait("is of the same type", lambda n: type(n) in self._types, is_notable=False),
            Trait("is not negative", lambda n: n >= 0),
            Trait("is not positive", lambda n: n <= 0),
            Trait("is not 0", lambda n: n != 0),
        ]
        if step > 1:
            rest = f"{low % step} more than " if low % step else ""
            traits.append(Trait(f"is {rest}a multiple of {step}", lambda n: (n - low) % step == 0))
        super().__init__(name, values, traits)
        self._simplest = self._nearest(0, self._types[-1])

    def draw(self, dice: Dice) -> Any:
        kind, numbers = dice.choice(self._types), [n for n in dice.earlier if is_a_number(n)]
        if numbers and dice.chance(0.35):
            number = dice.choice(numbers) + dice.choice((0, 0, 0, -1, 1)) * self._step
        elif dice.chance(0.15):
            number = dice.choice(self._inner_landmarks)
        else:
            reach = (dice.size + 2) * self._step
            if dice.chance(dice.size / 20):  # this makes every order of magnitude equally likely
                reach <<= dice.randrange(int(self._high - self._low).bit_length() + 1)
            low = max(self._low, self._simplest - reach)
            high = min(self._high, self._simplest + reach)
            number = dice.randint(int(low), int(high)) if kind is int else dice.uniform(low, high)
            number = round(number, dice.randint(0, self._decimals)) if number % 1 else number
            number = number if low <= number <= high else round(dice.uniform(low, high), 9)
        dice.earlier.append(number := self._nearest(number, kind))
        return number

    def smaller(self, value: Any) -> Iterator[Any]:
        simplest, step = self._simplest, self._step
        halfway, towards = (value + simplest) // 2, step if value < simplest else -step
        rounded = (round(value, places) for places in range(_decimals(value)))
        for number in simplest, simplest + step, *rounded, abs(value), halfway, value + towards:
            yield self._nearest(number, type(value))

    def departures(self, value: Any) -> Iterator[Any]:
        beyond = self._low - self._step, self._high + self._step, *self._landmarks
        yield from map(type(value), (0, 1, -1, value + 1, *beyond))

    def _nearest(self, number: float, kind: type) -> Any:
        number = min(max(number, self._low), self._high)
        if kind is float:
            return round(float(number), 12)
        return round(number) - (round(number) - int(self._low)) % self._step


class Either(Shape):
    """The shape of values of several kinds, each of which has its own shape."""

    def __init__(
        self,
        name: str,
        values: Sequence[Any],
        kind_of: Callable[[Any], object],
        learn: Callable[[list[Any]], Shape],
    ) -> None:
        by_kind: dict[object, list[Any]] = {}
        for value in values:
            by_kind.setdefault(kind_of(value), []).append(value)
        self._kind_of, self._kinds = kind_of, list(map(kind_of, values))
        self.shapes = {kind: learn(some) for kind, some in by_kind.items()}
        super().__init__(name, values)

    def broken(self, value: Any) -> Iterator[Shared]:
        if shape := self.shapes.get(self._kind_of(value)):
            return shape.broken(value)
        return iter([Shared(f"{self.name} is of the same kind", is_notable=False)])

    def parsed(self, value: Any) -> Any:
        shape = self.shapes.get(self._kind_of(value))
        return shape.parsed(value) if shape else value

    def draw(self, dice: Dice) -> Any:
        return self.shapes[dice.choice(self._kinds)].draw(dice)

    def varied(self, value: Any, dice: Dice) -> Any:
        shape = self.shapes.get(self._kind_of(value))
        return shape.varied(value, dice) if shape else self.draw(dice)

    def smaller(self, value: Any) -> Iterator[Any]:
        shape = self.shapes.get(self._kind_of(value))
        return shape.smaller(value) if shape else iter(())

    def departures(self, value: Any) -> Iterator[Any]:
        shape = self.shapes.get(self._kind_of(value))
        return shape.departures(value) if shape else iter(())


class Encoded(Shape):
    """The shape of a value that encodes another, as a line of text encodes its words."""

    def __init__(
        self, inner: Shape, decode: Callable[[Any], Any], encode: Callable[[Any], Any]
    ) -> None:
        """Wrap the `inner` shape. `decode` must raise `ValueError` for a malformed value."""
        self._inner, self._decode, self._encode = inner, decode, encode
        super().__init__(inner.name, ())

    def _decoded(self, value: Any) -> list[Any]:
        """Return a list of the decoded value, or an empty list if it cannot be decoded."""
        try:
            decoded = self._decode(value)
        except ValueError:
            return []
        return [decoded] if self._encode(decoded) == value else []

    def broken(self, value: Any) -> Iterator[Shared]:
        for decoded in self._decoded(value):
            return self._inner.broken(decoded)
        return iter([Shared(f"{self.name} has the same form", is_notable=False)])

    def parsed(self, value: Any) -> Any:
        return next(map(self._inner.parsed, self._decoded(value)), value)

    def draw(self, dice: Dice) -> Any:
        return self._encode(self._inner.draw(dice))

    def varied(self, value: Any, dice: Dice) -> Any:
        others = (self._inner.varied(decoded, dice) for decoded in self._decoded(value))
        return next(map(self._encode, others), value)

    def smaller(self, value: Any) -> Iterator[Any]:
        for decoded in self._decoded(value):
            yield from map(self._encode, self._inner.smaller(decoded))

    def departures(self, value: Any) -> Iterator[Any]:
        for decoded in self._decoded(value):
            yield from map(self._encode, self._inner.departures(decoded))


def is_a_number(value: object) -> bool:
    """Return whether a value is an `int` or `float` small enough for float arithmetic."""
    return type(value) in (int, float) and abs(value) < 1e100  # type: ignore[arg-type]


def _decimals(number: float) -> int:
    return 0 if number % 1 == 0 else -int(Decimal(repr(number)).as_tuple().exponent)
