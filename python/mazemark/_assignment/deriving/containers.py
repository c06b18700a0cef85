"""The shapes of containers: any number of similar items, or a fixed number of fields."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, permutations
from typing import Any

from . import traits
from .shapes import Dice, Shape, Shared, Trait, is_a_number

_FEWEST_FOR_A_LEAST_LENGTH = 5  # the number of cases needed to infer a minimum length
_MOST_CHANGED_ITEMS = 12  # shrinking changes only this many; a longer collection loses items first
_TRIES_FOR_A_NEW_ITEM = 6


class Collection(Shape):
    """A list, a tuple, a set or a dictionary, whose items all have one shape."""

    def __init__(
        self, name: str, values: Sequence[Any], item: Shape | None, more: Iterable[Trait] = ()
    ) -> None:
        """Learn the shape. `item` is `None` if all values are empty; `more` has extra traits."""
        self._item, self._types = item, sorted({type(value) for value in values}, key=str)
        self._lists = lists = list(map(items_of, values))
        lengths = list(map(len, lists))
        least, most = min(lengths), max(lengths)
        # The shortest case is seldom the shortest valid input, unless several cases have its
        # length.
        is_a_bound = len(lists) >= _FEWEST_FOR_A_LEAST_LENGTH and lengths.count(least) > 1
        self._least = least = least if is_a_bound or least == most else min(least, 2)
        self._most = most
        own = [
            Trait("is not empty", len),
            Trait("does not have just one item", lambda c: len(c) != 1 or not least),
            Trait(f"has at least {least} items", lambda c: len(c) >= least or len(c) < 2, False),
            Trait(f"has at most {most} items", lambda c: len(c) <= most, least == most),
        ]
        is_ordered = self._types[0] not in (set, dict)
        if item and any(isinstance(each, str) for some in lists for each in some):
            own += traits.of_lines(lists, item.parsed)
        of_items = (trait for trait in traits.of_items(lists) if is_ordered or not trait.arrange)
        super().__init__(name, lists, [*own, *of_items, *more])

    def broken(self, value: Any) -> Iterator[Shared]:
        if type(value) not in self._types:
            yield Shared(f"{self.name} is a {self._types[0].__name__}", is_notable=False)
        yield from super().broken(items := items_of(value))
        for item in items if self._item else ():
            assert self._item
            yield from self._item.broken(item)

    def draw(self, dice: Dice) -> Any:
        length = dice.randint(self._least, min(self._most, max(self._least, dice.size + 1)))
        items: list[Any] = []
        while self._item and len(items) < length:
            items.append(self._new_item(items, dice))
        return _rebuilt(dice.choice(self._types), self._in_order(items))

    def _new_item(self, items: list[Any], dice: Dice) -> Any:
        assert self._item
        rules = [trait.holds for trait in self.traits if trait.holds_for_parts]
        item = dice.choice(items) if items and dice.chance(0.15) else self._item.draw(dice)
        for attempt in range(_TRIES_FOR_A_NEW_ITEM):
            if all(holds([*items, item]) for holds in rules):
                break
            # Rows often have the same length, and a changed copy of a row may keep it.
            is_a_copy = items and attempt % 3 < 2
            item = self._item.varied(items[-1], dice) if is_a_copy else self._item.draw(dice)
        return item

    def _in_order(self, items: list[Any]) -> list[Any]:
        for arrange in filter(None, (trait.arrange for trait in self.traits)):
            with suppress(TypeError, LookupError):
                return arrange(items)
        return items

    def varied(self, value: Any, dice: Dice) -> Any:
        if not (self._item and (items := items_of(value))):
            return self.draw(dice)
        start, other = dice.randrange(len(items)), dice.choice(self._lists)
        end = dice.randint(start + 1, len(items))
        match dice.randrange(7) if self._least < self._most else dice.choice((0, 0, 1)):
            case 0:
                items[start] = self._item.varied(items[start], dice)
            case 1:
                items[start], items[end - 1] = items[end - 1], items[start]
            case 2:
                items = items[start:end]
            case 3:
                del items[start:end]
            case 4:
                items = [item for item in items if dice.chance(0.5)]
            case 5:
                items.insert(dice.randint(0, len(items)), self._new_item(items, dice))
            case _:
                items[end:] = other[dice.randint(0, len(other)) :]
        return _rebuilt(type(value), self._in_order(items))

    def smaller(self, value: Any) -> Iterator[Any]:
        return (_rebuilt(type(value), items) for items in self._smaller(items_of(value)))

    def _smaller(self, items: list[Any]) -> Iterator[list[Any]]:
        yield items[1:-1]
        span = len(items)
        while span:
            for start in range(0, len(items), span if span > 2 else 1):
                yield items[:start] + items[start + span :]
            span //= 2
        if items and all(isinstance(row, list | tuple | str) for row in items):
            for at in range(min(map(len, items))):
                yield (narrower := [row[:at] + row[at + 1 :] for row in items])
                yield narrower[:at] + narrower[at + 1 :]
        for at, item in enumerate(items[:_MOST_CHANGED_ITEMS]) if self._item else ():
            assert self._item
            for other in self._item.smaller(item):
                if items.count(item) > 1:  # the bug may only show if they stay equal
                    yield [other if each == item else each for each in items]
                yield [*items[:at], other, *items[at + 1 :]]

    def departures(self, value: Any) -> Iterator[Any]:
        items = items_of(value)
        others = [[], items[:1], items[:-1], items[::-1], [*items[1:], *items[:1]]]
        others += ([*items[: at + 1], *items[at:]] for at in range(len(items)))
        others += ([*items[:at], items[at - 1], *items[at + 1 :]] for at in range(1, len(items)))
        if self._item and items:
            for at in 0, len(items) - 1:
                changed = list(islice(self._item.departures(items[at]), 50))
                others += ([*items[:at], new, *items[at + 1 :]] for new in changed)
                others += ([*items[: at + 1], new, *items[at + 1 :]] for new in changed)
        yield from (_rebuilt(type(value), some) for some in others)
        if type(value) in (list, tuple):
            other_type = tuple if type(value) is list else list
            yield from (other_type(items), other_type())


class _Fields(list[Any]):
    """The parsed fields of a record, with their names."""

    names: tuple[str, ...]


def _are_alike(one: object, other: object) -> bool:
    return isinstance(one, _Fields) and isinstance(other, _Fields) and one.names == other.names


class Record(Shape):
    """A fixed number of fields, each with its own shape: a call's arguments, or a pair."""

    def __init__(self, name: str, values: Sequence[Any], fields: Sequence[Shape]) -> None:
        self._fields, self._types = fields, sorted({type(value) for value in values}, key=str)
        parts = list(map(self._parts, values))
        # Relations between fields include the fields of nested records, as when an `n` on the first
        # line gives the length of the second.
        self._opened = [
            column[0].names if all(_are_alike(part, column[0]) for part in column) else ()
            for column in zip(*parts, strict=True)
        ]
        self._names = tuple(
            name
            for f, inner in zip(fields, self._opened, strict=True)
            for name in inner or [f.name]
        )
        records = list(map(self.parsed, values))
        super().__init__("", records, traits.between(self._names, records))
        self._own_name = name
        self._lengths = [
            (a, b)
            for a, b in permutations(range(len(fields)), 2)
            if all(isinstance(row[b], list | tuple) and row[a] == len(row[b]) for row in parts)
        ]

    def _parts(self, value: Any) -> list[Any]:
        return [field.parsed(part) for field, part in zip(self._fields, value, strict=True)]

    def parsed(self, value: Any) -> Any:
        if not self._is_whole(value):
            return value
        fields = _Fields()
        fields.names = self._names
        for part, inner in zip(self._parts(value), self._opened, strict=True):
            fields += part if inner and isinstance(part, _Fields) else [part]
        return fields

    def _is_whole(self, value: Any) -> bool:
        return type(value) in self._types and len(value) == len(self._fields)

    def broken(self, value: Any) -> Iterator[Shared]:
        if not self._is_whole(value):
            yield Shared(f"{self._own_name} has {len(self._fields)} parts", is_notable=False)
            return
        for field, part in zip(self._fields, value, strict=True):
            yield from field.broken(part)
        yield from super().broken(self.parsed(value)) if self.traits else ()

    def draw(self, dice: Dice) -> Any:
        places = dice.sample(range(len(self._fields)), len(self._fields))
        parts = {at: self._fields[at].draw(dice) for at in places}
        return self._with(dice.choice(self._types)(parts[at] for at in sorted(parts)), {})

    def varied(self, value: Any, dice: Dice) -> Any:
        if not self._is_whole(value):
            return self.draw(dice)
        at = dice.randrange(len(value))
        return self._with(value, {at: self._fields[at].varied(value[at], dice)})

    def smaller(self, value: Any) -> Iterator[Any]:
        if not self._is_whole(value):
            return
        sized = [at for at, part in enumerate(value) if isinstance(part, list | tuple | str)]
        # They may be parallel lists.
        if len(sized) > 1 and len({len(value[at]) for at in sized}) == 1:
            for cut in range(len(value[sized[0]])):
                yield self._with(
                    value, {at: value[at][:cut] + value[at][cut + 1 :] for at in sized}
                )
        for at in sorted(range(len(value)), key=lambda at: -len(repr(value[at]))):
            yield from (self._with(value, {at: new}) for new in self._fields[at].smaller(value[at]))

    def departures(self, value: Any) -> Iterator[Any]:
        for at, field in enumerate(self._fields) if self._is_whole(value) else ():
            # Other fields' values, and numbers next to them, break the relations between fields.
            others = [leaf for leaf in traits.leaves(value) if type(leaf) is type(value[at])]
            others += [n + step for n in others if is_a_number(n) for step in (-1, 1)]
            for new in (
                *field.departures(value[at]),
                *(new for new in others if is_a_number(new) or field.fits(new)),
            ):
                yield self._with(value, {at: new})

    def _with(self, value: Any, changes: dict[int, Any]) -> Any:
        """Return a record with these fields changed, updating any field that holds a length."""
        parts = [changes.get(at, part) for at, part in enumerate(value)]
        for number, sized in self._lengths:
            with suppress(TypeError):
                parts[number] = type(parts[number])(len(self._fields[sized].parsed(parts[sized])))
        return type(value)(parts)


def items_of(value: Any) -> list[Any]:
    """Return a new list of a collection's items, in an order that is the same in every run."""
    if isinstance(value, dict):
        return list(value.items())
    return sorted(value, key=repr) if isinstance(value, set) else list(value)


def _rebuilt(kind: type, items: list[Any]) -> Any:
    try:
        return kind(items)
    except (TypeError, ValueError):  # for example, a set cannot hold a list
        return kind()
