"""The value of a call, as inert text.

A value leaves a test as a key and a `repr`. Values that are equal by `==` have the same key, so the
grader compares texts, and never rebuilds an object that a submission made. `nan` equals itself. An
object of a class with no literal is compared by its class's name and its attributes.

This file is also passed as source to each test, so it imports nothing.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_SHOWN = 2_000


def describe(value: object) -> str:
    """Its key on one line, and then its `repr`."""
    try:
        return f"{key_of(value)}\n{_shown(value)}"
    except RecursionError:
        return "?\n(a value that holds itself, or is nested too deep)"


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
    if isinstance(value, (int, float)) or kind.__module__ in ("fractions", "decimal"):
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
    if kind.__module__ != "builtins" and getattr(value, "__dict__", None) and not _is_enum(value):
        return f"{kind.__name__!r}{key_of(vars(value))}"
    return f"{kind.__name__!r}{_shown(value)!r}"


def _number(value: "Any") -> str:
    try:
        return "%x/%x" % value.as_integer_ratio()  # noqa: UP031
    except (OverflowError, ValueError):  # infinite, or not a number
        return repr(float(value))


def _is_enum(value: object) -> bool:
    return hasattr(type(value), "__members__")
