"""Describing a call's value as inert text: a line of JSON, and then its `repr`.

Lists, strings, numbers, booleans and `None` are JSON's own. Any other value is an object with one
key, which names its kind, as in `{"tuple": [1, 2]}`. `_core/values.py` reads that, so the grader
never rebuilds an object of a submission's class. Such an object is of the kind `"object"`. It
cannot be a right answer, since two right programs may store one thing in different attributes.

This file is also passed as source to each test, so it loads no library.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

OBJECT, TOO_LARGE = '{"object":', '{"too large":0}'
MOST_CHARACTERS = 4 << 20
MOST_ITEMS = 100_000  # an iterator may never end
_DEEPEST_OBJECT = 3  # objects often refer to each other in a circle
_LONGEST_SHOWN = 2_000
_LARGEST_DECIMAL = 10**300  # Python refuses to write or read very long integers in decimal
_ESCAPES = {code: f"\\u{code:04x}" for code in range(32)} | {34: '\\"', 92: "\\\\"}
_SPECIAL_FLOATS = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}
# The kind for each class, and so for its subclasses, by package and name.
_COLLECTIONS = {
    "builtins.tuple": "tuple",
    "builtins.set": "set",
    "builtins.frozenset": "frozenset",
    "builtins.dict_keys": "set",
    "builtins.dict_items": "set",
    "builtins.dict_values": "values",
    "collections.Set": "set",
    "collections.deque": "deque",
    "array.array": "typed array",
}
_MAPPINGS = {
    "collections.OrderedDict": "ordered dict",
    "collections.Counter": "counter",
    "collections.Mapping": "dict",
    "builtins.dict": "dict",
    "builtins.frozendict": "dict",
    "builtins.mappingproxy": "dict",
}
_TOLD_BY_REPR = "builtins", "datetime", "zoneinfo", "uuid", "ipaddress", "numpy", "pandas"


class _TooLargeError(Exception):
    pass


def describe(value: object) -> str:
    """Describe a call's value. This uses up the iterators in it."""
    items = None
    try:
        if _is_iterator(value):
            items = _first_items(value)
    except _TooLargeError:
        return f"{TOO_LARGE}\n(an iterator of more than {MOST_ITEMS:,} items)"
    if items is None:
        return f"{encode(value, uses_iterators=True)}\n{shown(value)}"
    return f"{encode(iter(items), uses_iterators=True)}\niter({shown(items)})"


def describe_arguments(arguments: "list[object]", before: "list[str]", after: "list[str]") -> str:
    """Describe a call's arguments, given the JSON that each had before the call and after it."""
    items = (
        new if new != old else f'{{"unchanged":[{"" if OBJECT in new else new}]}}'
        for old, new in zip(before, after)
    )
    return f"[{','.join(items)}]\n{', '.join(map(shown, arguments))}"


def encode(value: object, room: int = MOST_CHARACTERS, *, uses_iterators: bool = False) -> str:
    """Return the JSON of a value, if that takes no more than `room` characters."""
    try:
        return _Encoder(room, uses_iterators).encode(value)
    except _TooLargeError:
        return TOO_LARGE
    except RecursionError:
        return OBJECT + '["a value that holds itself, or is nested too deep",{"dict":[]}]}'


def shown(value: object) -> str:
    try:
        text = repr(value).replace("\0", "\\x00")
    except Exception:  # an integer of more than 4,300 digits, say
        return f"(a {type(value).__name__} that cannot be shown)"
    if text.startswith("<") and " at 0x" in text:  # an address differs from run to run
        return text.rpartition(" at 0x")[0] + ">"
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


class _Encoder:
    def __init__(self, room: int, uses_iterators: bool) -> None:
        self._room, self._uses_iterators = room, uses_iterators
        self._objects_around = 0

    def encode(self, value: "Any") -> str:
        if value is None or value is True or value is False:
            return self._spend("null" if value is None else "true" if value else "false")
        if isinstance(value, str):
            return self._spend(f'"{str.translate(value, _ESCAPES)}"')
        if isinstance(value, int):
            if -_LARGEST_DECIMAL < value < _LARGEST_DECIMAL:
                return self._spend(int.__repr__(value))
            return self._tagged("int", hex(value))
        if isinstance(value, float):
            text = float.__repr__(value)
            return self._spend(_SPECIAL_FLOATS.get(text, text))
        if isinstance(value, list):
            return self._items(value)
        if type(value) is tuple:
            return f'{{"tuple":{self._items(value)}}}'
        return self._by_class(value)

    def _by_class(self, value: "Any") -> str:
        """Encode by class name, so that no library needs to be loaded."""
        classes = [
            f"{str(c.__module__).partition('.')[0]}.{c.__name__}" for c in type(value).__mro__
        ]
        for name in classes:
            if name in _COLLECTIONS:
                return f'{{"{_COLLECTIONS[name]}":{self._items(value)}}}'
            if name in _MAPPINGS:
                pairs = self._items(map(list, value.items()))
                return f'{{"{_MAPPINGS[name]}":{pairs}}}'
            if text := self._of_library(name, value):
                return text
        if _is_iterator(value) and self._uses_iterators and not self._objects_around:
            return self._tagged("iterator", _first_items(value))
        if hasattr(type(value), "__dataclass_fields__"):
            from dataclasses import fields  # loaded already, since the value is a data class

            compared = {f.name: getattr(value, f.name) for f in fields(value) if f.compare}
            return self._tagged("record", [type(value).__name__, compared])
        is_told = classes[0].partition(".")[0] in _TOLD_BY_REPR and not _is_iterator(value)
        if is_told and " at 0x" not in repr(value):
            return self._tagged("repr", repr(value))
        return self._object(value)

    def _object(self, value: object) -> str:
        """Encode an object's attributes, to spot a change or match a data class."""
        self._objects_around += 1
        is_closed = self._objects_around > _DEEPEST_OBJECT or type(value).__module__ == "builtins"
        attributes = {} if is_closed else dict(getattr(value, "__dict__", ()))
        text = self._tagged("object", [type(value).__name__, attributes])
        self._objects_around -= 1
        return text

    def _of_library(self, name: str, value: "Any") -> "str | None":
        if name in ("collections.UserList", "collections.UserString"):
            return self.encode(value.data)
        if name in ("builtins.bytes", "builtins.bytearray", "builtins.memoryview"):
            return self._tagged("bytes", bytes(value).hex())
        if name == "builtins.complex":
            return self._tagged("complex", [value.real, value.imag])
        if name == "builtins.range":
            return self._tagged("range", [value.start, value.stop, value.step])
        if name == "fractions.Fraction":
            return self._tagged("fraction", [value.numerator, value.denominator])
        if name == "decimal.Decimal":
            return self._tagged("decimal", str(value))
        if name in ("datetime.datetime", "datetime.date", "datetime.time"):
            return self._tagged(name.partition(".")[2], value.isoformat())
        if name == "datetime.timedelta":
            return self._tagged("timedelta", [value.days, value.seconds, value.microseconds])
        if name == "pathlib.PurePath":
            return self._tagged("path", value.as_posix())
        if name == "types.SimpleNamespace":
            return self._tagged("record", ["namespace", vars(value)])
        if name == "enum.Enum":
            return self._tagged("enum", [type(value).__name__, value.name or value.value])
        if name in ("numpy.ndarray", "numpy.generic"):
            return self._of_numpy(value)
        return self._of_pandas(name, value) if name.startswith("pandas.") else None

    def _of_numpy(self, value: "Any") -> str:
        if value.size > self._room:
            raise _TooLargeError
        dtype, flat = value.dtype, getattr(value, "A", value).ravel()  # a matrix stays 2-D
        if dtype.kind in "mM":  # `tolist` would give integers for nanoseconds
            flat = flat.astype(f"{dtype.kind}8[us]")
        elif dtype.char in "gG":  # and NumPy's own scalars for long doubles
            flat = flat.astype(float if dtype.char == "g" else complex)
        name = dtype.name if dtype.kind in "biufc" else "object"
        if value.shape:
            return self._tagged("array", [name, list(value.shape), flat.tolist()])
        return self._tagged("scalar", [name, flat.tolist()[0]])

    def _of_pandas(self, name: str, value: "Any") -> "str | None":
        if name in ("pandas.NaTType", "pandas.NAType"):
            return self.encode(float("nan"))
        if name == "pandas.DataFrame":
            columns = ",".join(self._column(column) for _, column in value.items())
            labels = f"{self._column(value.columns)},{self._column(value.index)}"
            return f'{{"frame":[{labels},[{columns}]]}}'
        if name == "pandas.Series":
            return f'{{"series":[{self._column(value.index)},{self._column(value)}]}}'
        return self._column(value) if name in ("pandas.Index", "pandas.ExtensionArray") else None

    def _column(self, column: "Any") -> str:
        if len(column) > self._room:
            raise _TooLargeError
        dtype = "float32" if str(column.dtype).lower() == "float32" else "object"
        items = [float("nan") if item is None else item for item in column.tolist()]
        return self._tagged("array", [dtype, [len(items)], items])

    def _tagged(self, kind: str, content: object) -> str:
        return f'{{"{kind}":{self.encode(content)}}}'

    def _items(self, items: "Iterable[object]") -> str:
        return self._spend("[") + ",".join(map(self.encode, items)) + "]"

    def _spend(self, text: str) -> str:
        self._room -= len(text) + 1
        if self._room < 0:
            raise _TooLargeError
        return text


def _is_iterator(value: object) -> bool:
    return hasattr(type(value), "__next__") and hasattr(type(value), "__iter__")


def _first_items(iterator: "Any") -> "list[object]":
    items, bits = [], 0
    for item in iterator:
        items.append(item)
        bits += item.bit_length() if isinstance(item, int) else 0  # Fibonacci numbers can be huge
        if len(items) > MOST_ITEMS or bits > 8 * MOST_CHARACTERS:
            raise _TooLargeError
    return items
