"""Learning the shape of the values that the cases have in one position."""

import re
from collections.abc import Hashable, Sequence
from operator import methodcaller
from typing import Any, NamedTuple

from .containers import Collection, Record, items_of
from .shapes import Choice, Either, Encoded, Number, Shape, Trait, is_a_number
from .traits import as_number, leaves, of_neighbours, of_repeats

_TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+(?![.0-9]))?|[^\W\d_]+|.", re.DOTALL)
_FILE_NAME = re.compile(r"[\w./ -]*\w\.[A-Za-z]\w{0,4}")
_DECIMAL = re.compile(r"-?(?:0|[1-9][0-9]{0,8})\.([0-9]{1,6})")
_COUNT = re.compile("[0-9]{1,9}")
_PARTS = ("\n", "line"), (" ", "word"), (",", "item")
_MOST_FIELDS = 8
_DEEPEST = 12


class Place(NamedTuple):
    """The position of some values in the cases, with the model's constants as clues to them."""

    name: str
    numbers: frozenset[float]
    """The model's own numbers."""
    words: frozenset[str]
    """The model's own strings, their words and the letters of short ones, in lower case."""
    beside: frozenset[str] = frozenset()
    """The strings inside the other arguments."""
    is_alone: bool = True
    depth: int = 0

    def inner(self, part: str) -> "Place":
        return self._replace(name=f"{part} of {self.name}", is_alone=False, depth=self.depth + 1)


def arguments_shape(calls: Sequence[tuple[Any, ...]], names: Sequence[str], place: Place) -> Shape:
    """Return the shape of a function's arguments, given those of each call."""
    columns, fields = list(zip(*calls, strict=True)), []
    for at, (name, values) in enumerate(zip(names, columns, strict=True)):
        others = (leaf for leaf in leaves(columns[:at] + columns[at + 1 :]) if type(leaf) is str)
        own = place._replace(name=name, beside=frozenset(others), is_alone=len(names) == 1)
        fields.append(_shape(values, own))
    return Record(place.name, calls, fields)


def _shape(values: Sequence[Any], place: Place) -> Shape:
    return Either(place.name, values, _kind, lambda some: _of_one_kind(some, place))


def _kind(value: Any) -> object:
    return float if is_a_number(value) else list if type(value) is tuple else type(value)


def _of_one_kind(values: list[Any], place: Place) -> Shape:
    first = values[0]
    if is_a_number(first):
        return Number(place.name, values, place.numbers)
    if place.depth > _DEEPEST or not isinstance(first, str | list | tuple | set | dict):
        return Choice(place.name, values)
    if isinstance(first, str):
        return _of_texts(values, place)
    if isinstance(first, dict):
        return _of_dictionaries(values, place)
    return _of_sequences(values, place, "item")


def _of_dictionaries(values: list[dict[Any, Any]], place: Place) -> Shape:
    keys = list(values[0])
    is_named = any(str(key).lower() in place.words for key in keys)
    if not keys or any(list(value) != keys for value in values) or not (is_named or values[1:]):
        return _collection(values, place, "entry")

    def decode(value: dict[Any, Any]) -> list[Any]:
        if list(value) != keys:
            raise ValueError("it has other keys")
        return list(value.values())

    fields = _record(list(map(decode, values)), place, list(map(repr, keys)))
    return Encoded(fields, decode, lambda parts: dict(zip(keys, parts, strict=True)))


def _of_sequences(values: list[Any], place: Place, part: str) -> Shape:
    lengths = set(map(len, values))
    if len(lengths) == 1 and type(values[0]) is not set and _has_fields(values, place, part):
        return _record(values, place, [f"{part} {at + 1}" for at in range(len(values[0]))])
    if len(lengths) > 1 and part != "item" and _has_a_count(values):
        first = _shape([value[0] for value in values], place.inner(f"the first {part}"))
        rest = _collection([value[1:] for value in values], place.inner("the rest"), part)
        record = Record(place.name, list(map(_first_and_rest, values)), [first, rest])
        return Encoded(record, _first_and_rest, lambda pair: [pair[0], *pair[1]])
    return _collection(values, place, part)


def _has_a_count(values: list[list[str]]) -> bool:
    """Return whether the first of these lines, or words, says how many follow."""
    offsets = [
        {(at, int(w) - len(value)) for at, w in enumerate(value[0].split()) if _COUNT.fullmatch(w)}
        for value in filter(None, values)
    ]
    return all(values) and bool(set.intersection(*offsets))


def _first_and_rest(parts: list[str]) -> list[Any]:
    first, *rest = parts
    return [first, rest]


def _has_fields(values: list[Any], place: Place, part: str) -> bool:
    """Return whether each position in rows of equal length has its own meaning."""
    if not 0 < len(values[0]) <= _MOST_FIELDS:
        return False
    kinds = [frozenset(map(_outline, column)) for column in zip(*values, strict=True)]
    is_flat = not any(isinstance(item, list | tuple | dict) for item in values[0])
    distinct = {repr(list(value)) for value in values}  # a repeated row adds no evidence
    is_short = len(values[0]) <= 3 and is_flat and (place.depth > 0 or len(distinct) > 2)
    return part != "item" or len(set(kinds)) > 1 or is_short


def _record(values: list[Any], place: Place, parts: list[str]) -> Shape:
    columns = zip(*values, strict=True)
    places = [place.inner(part) for part in parts] if parts[1:] else [place]
    return Record(place.name, values, list(map(_shape, columns, places)))


def _collection(values: list[Any], place: Place, part: str) -> Shape:
    lists = list(map(items_of, values))
    items, inner = [item for some in lists for item in some], place.inner(f"each {part}")
    if not items:
        return Collection(place.name, values, None)
    if part == "entry":
        return Collection(place.name, values, _record(items, inner, ["the key", "the value"]))
    if _is_a_picture(lists):
        return Collection(place.name, values, _of_characters(items, inner))

    def role(item: Any) -> Hashable:
        """Return an item's grammatical role: its kind of value, and the model's words in it."""
        if not isinstance(item, str):
            return _outline(item)
        tokens = _TOKEN.findall(item)
        roles = [t.lower() if t.lower() in place.words and t.isalpha() else "" for t in tokens]
        return _outline(item), *filter(None, roles)

    has_grammar = len(set(map(role, items))) > 1 and (
        part != "item" or len(set(map(_outline, items))) > 1
    )
    more = [of_neighbours(lists, role, 2)] if has_grammar else []
    if has_grammar and all(isinstance(item, str) for item in items):
        shape: Shape = Either(inner.name, items, role, lambda some: _shape(some, inner))
        return Collection(place.name, values, shape, more)
    return Collection(place.name, values, _shape(items, inner), more)


def _is_a_picture(lists: list[list[Any]]) -> bool:
    """Return whether these lists are grids of characters, like a maze."""
    rows = [row for some in lists for row in some]
    if not all(isinstance(row, str) and not re.search(r"\w\w\w|\d", row) for row in rows):
        return False
    has_a_grid = any(len(some) > 1 and len(some[0]) > 1 for some in lists)
    is_drawn = not all(map(str.isalpha, rows))
    return has_a_grid and is_drawn and all(len(set(map(len, some))) < 2 for some in lists)


def _outline(value: Any) -> Hashable:
    """Return a value's kind. For a text, it is the pattern of numbers, words and punctuation."""
    if not isinstance(value, str):
        return _kind(value)
    outline = re.sub(r"[^\W\d_]+", "a", re.sub(r"(?<![\w)])-(?=\d)", "", value))
    outline = re.sub(r"[0-9]+(\.[0-9]+(?![.0-9]))?", "0", outline)
    return re.sub(r"(.+?)\1+", r"\1", f"{outline} "[:200])


def _of_texts(values: list[str], place: Place) -> Shape:
    fixed = list(map(_DECIMAL.fullmatch, values))
    if all(fixed) and len(places := {len(match[1]) for match in filter(None, fixed)}) == 1:
        amount = Number(place.name, list(map(float, values)), place.numbers)  # such as prices
        return Encoded(amount, float, f"{{:.{min(places)}f}}".format)
    if all(is_a_number(as_number(value)) for value in values):
        return Encoded(Number(place.name, [*map(as_number, values)], place.numbers), _number, str)
    if all(map(_COUNT.fullmatch, values)) and len(widths := set(map(len, values))) == 1:
        padded = Number(place.name, list(map(int, values)), place.numbers)  # such as minutes
        return Encoded(padded, int, lambda number: str(number).zfill(*widths))
    if any(map(_FILE_NAME.fullmatch, values)) and not any("\n" in value for value in values):
        return Choice(place.name, values)
    for separator, part in _PARTS:
        if 0 < 3 * sum(separator in value for value in values) < len(values):
            has_it = methodcaller("__contains__", separator)
            return Either(place.name, values, has_it, lambda some: _of_texts(some, place))
        if _is_separated_by(values, separator):
            return _of_parts(values, place, separator, part)
    tokens = list(map(_TOKEN.findall, values))
    outlines = {tuple(map(_outline, some)) for some in tokens}
    if len(outlines) == 1 and 1 < len(tokens[0]) <= _MOST_FIELDS and re.search(r"\w", values[0]):
        parts = [f"part {at + 1}" for at in range(len(tokens[0]))]
        return Encoded(_record(tokens, place, parts), _TOKEN.findall, "".join)
    if _is_a_vocabulary(values, place):
        is_tied = not place.beside.isdisjoint(values)
        alike = [w for w in sorted(place.beside) if is_tied and _outline(w) == _outline(values[0])]
        return Choice(place.name, [*values, *alike])
    return _of_characters(values, place)


def _number(text: str) -> float:
    if not is_a_number(number := as_number(text)):
        raise ValueError("it is not a number")
    return number  # type: ignore[no-any-return]


def _is_separated_by(values: list[str], separator: str) -> bool:
    """Return whether `separator` splits the values. Repeated or outer spaces suggest a picture."""
    parted = [value.split(separator) for value in values if separator in value]
    return bool(parted) and (separator == "\n" or 2 * sum("" in v for v in parted) < len(parted))


def _of_parts(values: list[str], place: Place, separator: str, part: str) -> Shape:
    end = separator if all(value.endswith(separator) or not value for value in values) else ""

    def decode(text: str) -> list[str]:
        return text.removesuffix(end).split(separator) if text else []

    def encode(parts: Sequence[str]) -> str:
        return separator.join(parts) + end if parts else ""

    return Encoded(_of_sequences(list(map(decode, values)), place, part), decode, encode)


def _is_a_vocabulary(values: list[str], place: Place) -> bool:
    """Return whether the words are names, which changing one letter would make meaningless."""
    distinct = set(values)
    if max(map(len, distinct)) < 2:
        return True
    if 2 * sum(len(w) > 1 and w.lower() in place.words for w in distinct) >= len(distinct):
        return True
    if place.is_alone or not all(re.search(r"[^\W\d_]|^$", word) for word in distinct):
        return False
    is_repeated = 2 * len(distinct) <= len(values) or not place.beside.isdisjoint(distinct)
    return place.depth > 0 or is_repeated or all(map(str.istitle, distinct))


def _of_characters(values: list[str], place: Place) -> Shape:
    lists, characters = list(map(list, values)), sorted({*"".join(values)})
    more = [
        Trait("does not start with 0", lambda text: text[:1] != ["0"] or not text[1:], False),
        Trait("has just one capital, at the start", lambda text: "".join(text).istitle(), False),
    ]
    is_a_code = 1 < len(characters) <= 8 and all(c.lower() in place.words for c in characters)
    if is_a_code and all(map(str.isalpha, characters)):  # such as Roman numerals
        more += of_neighbours(lists, str, 3), of_repeats(lists)
    elif len(set(map(_outline, characters))) > 1 and any(map(str.isalnum, characters)):
        more.append(of_neighbours(lists, _outline, 2))
    item = Choice(f"each character of {place.name}", characters)
    word = Collection(place.name, lists, item, more)
    word.traits = [t._replace(is_notable=False) if t.arrange else t for t in word.traits]
    return Encoded(word, list, "".join)
