"""The traits that a collection's items, or a call's arguments, may have in common.

They are the usual preconditions of programming tasks. Each is kept only if all the cases have it.
"""

import datetime
import operator
import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, groupby, permutations
from typing import Any

from .shapes import Trait, is_a_number

_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,30})(\.[0-9]{1,15})?")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MOST_TIED_FIELDS = 8
_DATE_ORDERS = (0, 1, 2), (2, 1, 0), (2, 0, 1)  # the places of the year, the month and the day

Items = Sequence[Any]


def as_number(value: Any) -> Any:
    """Return the number that a text spells exactly as Python would, or else the value itself."""
    if isinstance(value, str) and _NUMERAL.fullmatch(value):
        number = float(value) if "." in value else int(value)
        return number if str(number) == value else value
    return value


def leaves(value: Any) -> Iterator[Any]:
    """Yield the numbers, strings and other single values in a value, at any depth."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, set):
        value = sorted(value, key=repr)
    if isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item)
    else:
        yield value


def of_items(collections: Sequence[Items]) -> Iterator[Trait]:
    """Yield the traits to try on these collections, each of which is given as a list."""
    items = [item for collection in collections for item in collection]
    has_several = any(len(collection) > 1 for collection in collections)
    if has_several:
        yield from _of_order(collections)
    if any(len(set(map(repr, collection))) > 1 for collection in collections):
        yield Trait("reads the same backwards", lambda c: c == c[::-1], arrange=_mirrored)
    if items and all(isinstance(item, list | tuple) for item in items):
        yield from _of_rows(collections, items)
    elif items and all(map(is_a_number, items)):
        yield Trait("counts up from 0, in some order", lambda c: _is_a_range(c, 0))
        yield Trait("counts up from 1, in some order", lambda c: _is_a_range(c, 1))
        if len(set(map(repr, collections))) > 1 and has_several:
            total = round(sum(collections[0]), 9)
            yield Trait(f"adds up to {total}", _guarded(lambda c: round(sum(c), 9) == total))
    if any(item in _CLOSERS for item in items if isinstance(item, str)):
        yield Trait("has matching brackets", _is_balanced)


def _of_order(collections: Sequence[Items], at: int | None = None) -> Iterator[Trait]:
    """Yield the traits about the order of the items, or of column `at` if that is given."""

    def key(item: Any) -> Any:
        return as_number(item if at is None else item[at])

    def distinct(items: Items) -> int:
        return len({repr(key(item)) for item in items})

    def order(words: str, *, reverse: bool) -> Trait:
        arranged = partial(sorted, key=key, reverse=reverse)
        return Trait(words, _guarded(lambda items: arranged(items) == items), arrange=arranged)

    by = "" if at is None else f" by item {at + 1}"
    if any(distinct(items) > 1 for items in collections):
        yield order(f"is sorted{by}", reverse=False)
        yield order(f"is sorted backwards{by}", reverse=True)
    words = "has no item twice" if at is None else f"has no value twice as item {at + 1}"
    yield Trait(words, _guarded(lambda c: distinct(c) == len(c)), holds_for_parts=True)


def _mirrored(items: list[Any]) -> list[Any]:
    return items[: (len(items) + 1) // 2] + items[: len(items) // 2][::-1]


def of_lines(collections: Sequence[Items], parsed: Callable[[Any], Any]) -> Iterator[Trait]:
    """Yield the traits of a grid. `parsed` gives a row's parts, such as the words of a line."""

    def widths(rows: Items) -> set[int]:
        return {len(row) if isinstance(row, list) else 1 for row in map(parsed, rows)}

    if len(all_widths := set().union(*map(widths, collections))) > 1:
        yield Trait("has rows of one length", lambda c: len(widths(c)) < 2, holds_for_parts=True)
    if max(all_widths) > 1:
        yield Trait("is square", _guarded(lambda rows: widths(rows) <= {len(rows)}))


def _of_rows(collections: Sequence[Items], rows: Items) -> Iterator[Trait]:
    widths = set(map(len, rows))
    yield from of_lines(collections, _as_list)
    yield Trait("is symmetric", _guarded(lambda c: [*map(tuple, c)] == [*zip(*c, strict=False)]))
    is_a_table = len(widths) == 1 and any(len(collection) > 1 for collection in collections)
    for at in range(min(*widths, _MOST_TIED_FIELDS)) if is_a_table else ():
        yield from _of_order(collections, at)
    if widths == {2} and all(isinstance(row[1], list | set | dict) for row in rows):
        yield Trait("names only its own keys", _guarded(_is_closed))


def of_neighbours(
    collections: Sequence[Items], kind_of: Callable[[Any], Hashable], length: int
) -> Trait:
    """Return the trait that every `length` consecutive kinds also occur so in some case."""

    def runs(items: Iterable[Any]) -> set[tuple[Hashable, ...]]:
        kinds = [None, *map(kind_of, items), None]
        return {tuple(kinds[at : at + length]) for at in range(max(len(kinds) - length + 1, 1))}

    seen = set().union(*map(runs, collections))
    return Trait("has its parts in the same order", lambda c: runs(c) <= seen, is_notable=False)


def of_repeats(collections: Sequence[Items]) -> Trait:
    """Return the trait that no item is repeated more times in a row than in some case."""

    def runs(items: Items) -> set[tuple[Any, int]]:
        return {(item, n) for item, run in groupby(items) for n, _ in enumerate(run)}

    seen = set().union(*map(runs, collections))
    return Trait("repeats no part more often", lambda c: runs(c) <= seen, is_notable=False)


def between(names: Sequence[str], records: Sequence[Items]) -> Iterator[Trait]:
    """Yield relations between fields, such as `k <= len(xs)`. Texts must be parsed already."""
    columns = list(zip(*records, strict=True))[:_MOST_TIED_FIELDS]
    numbers = [at for at, values in enumerate(columns) if all(map(is_a_number, values))]
    sized = [at for at, values in enumerate(columns) if all(map(_is_a_collection, values))]

    def tie(a: int, words: str, b: int, holds: Callable[[Any, Any], object]) -> Trait:
        sentence, is_notable = f"{names[a]} {words} {names[b]}", not {a, b} <= {*sized}
        return Trait(sentence, _guarded(lambda record: holds(record[a], record[b])), is_notable)

    for a, b in combinations(numbers, 2):
        yield tie(a, "is at most", b, operator.le)
        yield tie(a, "is at least", b, operator.ge)
        yield tie(a, "differs from", b, operator.ne)
    for a, b in permutations(sized, 2):
        yield tie(a, "is no longer than", b, lambda one, other: len(one) <= len(other))
        yield tie(a, "has only items of", b, lambda one, other: {*_keys(one)} <= {*_keys(other)})
    for a, b in ((a, b) for a in range(len(columns)) for b in sized if a not in sized):
        if not {*map(type, columns[a])}.isdisjoint(map(type, _keys(columns[b]))):
            yield tie(a, "is in", b, lambda one, some: one in _keys(some))
            yield tie(a, "is not in", b, lambda one, some: one not in _keys(some))
        if a in numbers:
            if all(0 <= record[a] <= len(record[b]) for record in records):
                yield tie(a, "is at most the length of", b, lambda n, some: n <= len(some))
                yield tie(a, "is less than the length of", b, lambda n, some: n < len(some))
            yield tie(a, "is the length of", b, lambda n, some: n == len(some))
            for more in (-2, -1, 1, 2) if len(set(map(len, columns[b]))) > 1 else ():
                words = f"is {abs(more)} {'less' if more > 0 else 'more'} than the length of"
                yield tie(a, words, b, partial(_is_longer_by, more))
            if any(columns[b]):
                yield tie(a, "is the width of", b, _is_the_width)
            if any(map(is_a_number, _keys(columns[b]))):
                yield tie(a, "is not below all of", b, lambda n, some: n >= _edge(min, some, n))
                yield tie(a, "is not above all of", b, lambda n, some: n <= _edge(max, some, n))
                yield tie(a, "is not below any of", b, lambda n, some: n >= _edge(max, some, n))
    for places in zip(numbers, numbers[1:], numbers[2:], strict=False):
        for order in _DATE_ORDERS:
            yield _date_trait(names, [places[at] for at in order])


def _date_trait(names: Sequence[str], places: list[int]) -> Trait:
    def is_a_date(record: Items) -> bool:
        return datetime.date(*(record[at] for at in places)).year > 31

    return Trait(f"{', '.join(names[at] for at in places)} are a date", _guarded(is_a_date), False)


def _guarded(holds: Callable[[Any], object]) -> Callable[[Any], object]:
    """Wrap a trait to be false where it does not apply, such as on items with no order."""

    def holds_if_it_applies(value: Any) -> object:
        with suppress(TypeError, ValueError, LookupError, OverflowError):
            return holds(value)
        return False

    return holds_if_it_applies


def _as_list(row: Any) -> Any:
    return list(row) if isinstance(row, tuple) else row


def _keys(value: Any) -> list[Any]:
    """Return all the leaves of a value. A line of numbers counts as those numbers."""
    found = []
    for leaf in leaves(value):
        numbers = list(map(as_number, leaf.split())) if isinstance(leaf, str) else []
        found += numbers if numbers and all(map(is_a_number, numbers)) else [leaf]
    return found


def _edge(choose: Callable[..., float], value: Any, default: float) -> float:
    return choose(filter(is_a_number, _keys(value)), default=default)


def _is_a_collection(value: object) -> bool:
    return isinstance(value, list | tuple | set | dict)


def _is_longer_by(more: int, number: int, items: Items) -> bool:
    return len(items) == number + more


def _is_the_width(number: int, rows: Items) -> bool:
    return all(number in (len(row), len(str(row).split())) for row in rows)


def _is_a_range(items: Items, start: int) -> bool:
    return all(number in items for number in range(start, start + len(items)))


def _is_closed(pairs: Items) -> bool:
    keys = {key for key, _ in pairs}
    return all(leaf in keys for leaf in leaves(pairs) if type(leaf) in map(type, keys))


def _is_balanced(items: Items) -> bool:
    expected: list[str] = []
    for item in (item for item in items if isinstance(item, str)):
        if item in _CLOSERS:
            expected.append(_CLOSERS[item])
        elif item in _CLOSERS.values() and not (expected and expected.pop() == item):
            return False
    return not expected
