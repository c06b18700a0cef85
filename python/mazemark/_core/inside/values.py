"""The value of a call, as inert text.

A value leaves a test as a key and a `repr`. Values that are equal by `==` have the same key, so the
grader compares texts, and never rebuilds an object that a submission made. `nan` equals itself, and
an iterator is compared by its first items. Other objects have no key: two right programs may store
the same thing in different attributes.

This file is also passed as source to each test, so it loads no library.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NO_KEY = "?"
_LONGEST_SHOWN = 2_000
_MOST_ITEMS = 10_000  # an iterator may never end


class _NoKeyError(Exception):
    pass


def describe(value: object) -> str:
    """Its key on one line, and then its `repr`."""
    try:
        if _is_iterator(value):
            items = _first_items(value)
            return f"{key_of(iter(items))}\niter({_shown(items)})"
        return f"{key_of(value)}\n{_shown(value)}"
    except _NoKeyError:
        return f"{NO_KEY}\n{_shown(value)}"
    except RecursionError:
        return f"{NO_KEY}\n(a value that holds itself, or is nested too deep)"


def _shown(value: object) -> str:
    try:
        text = repr(value)
    except Exception:  # an integer of more than 4,300 digits, say
        return f"(a {type(value).__name__} that cannot be shown)"
    if text.startswith("<") and " at 0x" in text:  # an address differs from run to run
        return text.rpartition(" at 0x")[0] + ">"
    return text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "…"


def key_of(value: "Any") -> str:
    kind = type(value)
    if value is None:
        return "None"
    if kind.__module__ == "numpy" and hasattr(value, "tolist"):
        return ("array" if value.shape else "") + key_of(value.tolist())
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, (bytes, bytearray)):
        return repr(bytes(value))
    if isinstance(value, complex):
        return (
            f"{_number(value.real)}+{_number(value.imag)}j" if value.imag else _number(value.real)
        )
    if _is_a_real_number(value):
        return _number(value)
    if isinstance(value, (list, tuple)) or kind.__name__ == "deque":
        name = "" if isinstance(value, list) else "tuple" if isinstance(value, tuple) else "deque"
        return f"{name}[{','.join(map(key_of, value))}]"
    if isinstance(value, (set, frozenset, type({}.keys()), type({}.items()))):
        return f"set[{','.join(sorted(map(key_of, value)))}]"
    if isinstance(value, dict):
        return f"dict[{','.join(sorted(f'{key_of(k)}:{key_of(v)}' for k, v in value.items()))}]"
    if isinstance(value, range):
        return f"range{key_of([*value[:2], *value[-1:]])}"
    if _is_iterator(value):
        return f"iterator{key_of(_first_items(value))}"
    if hasattr(kind, "__dataclass_fields__"):
        from dataclasses import fields  # loaded already, since the value is a data class

        compared = {f.name: getattr(value, f.name) for f in fields(value) if f.compare}
        return f"{kind.__name__!r}{key_of(compared)}"
    is_told_by_repr = kind.__module__ in ("builtins", "datetime") or _is_enum(value)
    if not is_told_by_repr or " at 0x" in repr(value):
        raise _NoKeyError
    return f"{kind.__name__!r}{repr(value)!r}"


def _is_iterator(value: object) -> bool:
    return hasattr(type(value), "__next__") and hasattr(type(value), "__iter__")


def _is_a_real_number(value: object) -> bool:
    if type(value).__module__ in ("fractions", "decimal"):
        return hasattr(value, "as_integer_ratio")
    return isinstance(value, (int, float))


def _first_items(iterator: "Any") -> "list[object]":
    return [item for _, item in zip(range(_MOST_ITEMS), iterator)]


def _number(value: "Any") -> str:
    try:
        return "%x/%x" % value.as_integer_ratio()  # noqa: UP031
    except OverflowError:
        return "inf" if value > 0 else "-inf"
    except ValueError:
        return "nan"


def _is_enum(value: object) -> bool:
    return hasattr(type(value), "__members__")
