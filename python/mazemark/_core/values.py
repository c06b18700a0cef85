"""Reading the values that `inside/values.py` has described, and comparing them.

Two values are equal if `==` says so, except that `nan` equals itself, and that the model solution's
floats have a tolerance. An array equals only an array of its shape. The comparison works on the
parsed JSON, called a tree, so it needs neither NumPy nor pandas, and hashes nothing that a
submission chose.
"""

from __future__ import annotations

import cmath
import datetime
import json
import math
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterator
from decimal import Decimal
from fractions import Fraction
from importlib import import_module
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any, NamedTuple

Tree = Any
# Reading a description can raise these errors, if a submission has tampered with it.
MALFORMED = ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError
_NUMBERS = int, float, complex, Fraction, Decimal
MAPPINGS = "dict", "ordered dict", "counter"
SETS = "set", "frozenset"
# For NumPy's less precise floats, the relative and the absolute tolerance.
_WIDER = {"float32": (1e-5, 1e-6), "complex64": (1e-5, 1e-6), "float16": (1e-2, 1e-3)}
_ATOMS: dict[str, Callable[[Any], object]] = {
    "int": lambda digits: int(digits, 16),
    "bytes": bytes.fromhex,
    "decimal": lambda text: float("nan") if "NaN" in text else Decimal(text),
    "fraction": lambda parts: Fraction(*map(_plain, parts)),
    "complex": lambda parts: complex(*parts),
    "range": lambda parts: range(*map(_plain, parts)),
    "date": datetime.date.fromisoformat,
    "time": datetime.time.fromisoformat,
    "datetime": datetime.datetime.fromisoformat,
    "timedelta": lambda parts: datetime.timedelta(*parts),
    "path": PurePosixPath,
}
_CONTAINERS: dict[str, Callable[[Any], object]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "deque": deque,
    "values": list,
    "typed array": list,
    "iterator": iter,
    "dict": dict,
    "ordered dict": OrderedDict,
    "counter": lambda pairs: Counter(dict(pairs)),
    "record": lambda parts: SimpleNamespace(**parts[1]),
    "enum": lambda parts: SimpleNamespace(name=parts[1]),
    "scalar": lambda parts: parts[1],
    "array": lambda parts: _array(*parts),
    "series": lambda parts: _series(*parts),
    "frame": lambda parts: _frame(*parts),
}


class Tolerance(NamedTuple):
    relative: float
    absolute: float

    def allows(self, right: complex, given: complex) -> bool:
        try:
            return cmath.isclose(right, given, rel_tol=self.relative, abs_tol=self.absolute)
        except OverflowError:  # an integer that no float can hold
            return False

    def widened(self, dtype: str) -> Tolerance:
        """Return the tolerance widened for a NumPy `dtype`. A tolerance of 0 stays 0."""
        least = _WIDER.get(dtype, (0, 0))
        return Tolerance(*(mine and max(mine, wider) for mine, wider in zip(self, least)))


class Mismatch(NamedTuple):
    """The first place at which two values differ, such as `[3]['a']`, and what each has there."""

    place: str
    right: Tree
    given: Tree


class Unreadable:
    """A placeholder for an object that cannot be rebuilt outside its test. It equals no other."""

    def __init__(self, name: object) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"<{self._name}>"


def plain_value(description: str) -> Any:
    """Rebuild a described value from the standard library's types, NumPy's and pandas's."""
    try:
        return _plain(tree_of(description))
    except MALFORMED:
        return Unreadable("value")


def is_none(description: str) -> bool:
    return description.startswith("null\n")


def is_among(value: str, arguments: str) -> bool:
    """Tell whether a call's value is one of its arguments, as they are afterwards."""
    tree = tree_of(value)
    return any(each in (tree, {"unchanged": [tree]}) for each in tree_of(arguments))


def floats_in(description: str) -> list[float]:
    """Return the finite floats of a value, or of the arguments that a call has changed."""

    def floats(tree: Tree) -> Iterator[float]:
        if isinstance(tree, float) and math.isfinite(tree):
            yield tree
        elif isinstance(tree, (list, dict)) and not is_of("unchanged", tree):
            for part in tree.values() if isinstance(tree, dict) else tree:
                yield from floats(part)

    return list(floats(tree_of(description)))


def difference(
    right: str, given: str, tolerance: Tolerance, unordered_at: int = -1
) -> tuple[str, str] | None:
    """Compare two descriptions. If they differ, return how each value is to be shown.

    At the depth `unordered_at`, the items of a sequence may be in any order.
    """
    (right_json, _, right_shown), (given_json, _, given_shown) = (
        description.partition("\n") for description in (right, given)
    )
    if right_json == given_json:
        return None
    try:
        found = mismatch(tree_of(right), tree_of(given), tolerance, unordered_at)
        if not found:
            return None
        is_cut = any(dots in right_shown + given_shown for dots in ("…", "..."))
        if right_shown == given_shown or (found.place and is_cut):
            place = f"At {found.place}" if found.place else "It"
            right_shown += f"\n{place} is {_in_brief(found.right)}"
            given_shown += f"\n{place} is {_in_brief(found.given)}"
    except MALFORMED:
        pass
    return right_shown, given_shown or "(no value)"


def tree_of(description: str) -> Tree:
    return json.loads(description.partition("\n")[0])


def opened(tree: Tree) -> tuple[str, Any]:
    """Return a tree's kind and its content. A number, a text or a time is of the kind "atom"."""
    if not isinstance(tree, dict):
        return "list" if isinstance(tree, list) else "atom", tree
    [(kind, content)] = tree.items()
    if kind == "scalar":
        return opened(content[1])
    if kind == "unchanged":  # an argument; its content is omitted if it holds an object
        return opened(content[0]) if content else ("object", ["object", {"dict": []}])
    return ("atom", _ATOMS[kind](content)) if kind in _ATOMS else (kind, content)


def _plain(tree: Tree) -> Any:
    kind, content = opened(tree)
    if kind in _CONTAINERS:
        return _CONTAINERS[kind](list(map(_plain, content)))
    if kind == "atom":
        return content
    return Unreadable(content[0] if kind == "object" else content if kind == "repr" else kind)


def _array(dtype: str, shape: list[int], items: list[object]) -> Any:
    numpy = import_module("numpy")
    kind = object if None in items or dtype not in numpy.sctypeDict else dtype
    return numpy.fromiter(items, kind, len(items)).reshape(shape)


def _series(index: Any, items: Any) -> Any:
    return import_module("pandas").Series(items.tolist(), index.tolist())


def _frame(titles: Any, index: Any, columns: list[Any]) -> Any:
    content = {number: column.tolist() for number, column in enumerate(columns)}
    return import_module("pandas").DataFrame(content, index.tolist()).set_axis(list(titles), axis=1)


def _in_brief(tree: Tree) -> str:
    kind, content = opened(tree)
    if kind == "atom":
        return f"{content!r:.200}"
    if kind == "array":
        return f"an array of shape {tuple(content[1])}"
    if kind in ("object", "repr"):
        return f"another kind of object: {content if kind == 'repr' else content[0]:.200}"
    if kind == "record":
        return f"a data class: {content[0]:.200}"
    is_sized = kind in _CONTAINERS and kind not in ("enum", "series", "frame")
    return f"of the kind {kind}" + (f", with {len(content):,} items" if is_sized else "")


def mismatch(
    right: Tree, given: Tree, tolerance: Tolerance, unordered_at: int = -1
) -> Mismatch | None:
    if right == {"unchanged": []} or is_of("unchanged", right, given):
        return None
    if is_of("scalar", right):
        tolerance = tolerance.widened(right["scalar"][0])
    (kind, wanted), (given_kind, found) = opened(right), opened(given)
    here = Mismatch("", right, given)
    in_any_order = unordered_at == 0 and kind not in ("record", "enum", "series", "frame")
    if kind in MAPPINGS and given_kind in MAPPINGS:
        if kind == given_kind == "counter":  # a `Counter` treats a missing count as 0
            wanted, found = (
                [p for p in pairs if opened(p[1])[1] != 0] for pairs in (wanted, found)
            )
        in_any_order = in_any_order or not kind == given_kind == "ordered dict"
    elif kind in SETS and given_kind in SETS:
        in_any_order = True
    elif (kind, given_kind) == ("record", "object"):  # accept a plain class as a data class
        fields = [name for name, _ in wanted[1]["dict"]]
        found = [found[0], {"dict": [pair for pair in found[1]["dict"] if pair[0] in fields]}]
    elif kind != given_kind or kind in ("object", "too large"):
        return here
    elif kind == "atom":
        return None if _is_same_atom(wanted, found, tolerance) else here
    elif kind == "repr":
        return None if wanted == found else here
    elif kind == "array":
        if wanted[1] != found[1]:
            return here
        tolerance, shape = tolerance.widened(wanted[0]), wanted[1]
        width = math.prod(shape[1:]) if in_any_order else 1
        wanted, found = (_rows(items, width) for items in (wanted[2], found[2]))

    if len(wanted) != len(found):
        return here
    if in_any_order:
        return _unpaired(wanted, found, tolerance)
    for index, pair in enumerate(zip(wanted, found)):
        if inner := mismatch(*pair, tolerance, unordered_at - 1):
            return inner._replace(place=f"[{index}]{inner.place}")
    return None


def is_of(kind: str, *trees: Tree) -> bool:
    return all(isinstance(tree, dict) and kind in tree for tree in trees)


def _rows(items: list[Tree], width: int) -> list[Tree]:
    return [items[at : at + width] for at in range(0, len(items), width)] if width > 1 else items


def _is_same_atom(right: Any, given: Any, tolerance: Tolerance) -> bool:
    if right == given:
        return True
    if not (isinstance(right, (float, complex)) and isinstance(given, _NUMBERS)):
        return False
    is_nan = right != right and given != given
    return is_nan or (any(tolerance) and tolerance.allows(right, given))  # type: ignore[arg-type]


def _unpaired(wanted: list[Tree], found: list[Tree], tolerance: Tolerance) -> Mismatch | None:
    """Find an item with no equal in the other list. Sorting both usually puts the match next."""
    left = sorted(found, key=_order)[::-1]
    for item in sorted(wanted, key=_order):
        places = range(len(left) - 1, -1, -1)
        partner = next((at for at in places if not mismatch(item, left[at], tolerance)), None)
        if partner is None:
            inner = mismatch(item, left[-1], tolerance)
            return inner and inner._replace(place=f"an item{inner.place}")
        del left[partner]
    return None


def _order(tree: Tree) -> list[tuple[int, Any]]:
    """Return a key that sorts any trees, and puts those that are nearly equal side by side."""
    return list(_atoms(tree))


def _atoms(tree: Tree) -> Iterator[tuple[int, Any]]:
    kind, content = opened(tree)
    if kind in SETS or kind in MAPPINGS:
        yield from sorted(atom for item in content for atom in _atoms(item))
    elif isinstance(content, list):
        yield from (atom for item in content for atom in _atoms(item))
    elif isinstance(content, _NUMBERS):
        yield (0, content.real) if content == content else (1, 0)
    else:
        yield 2, str(content)
