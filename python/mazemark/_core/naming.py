"""Explaining what is wrong with a call's value: it is reversed, lacks an item, and so on.

An explanation applies to one example, and may quote it. So it goes in a fault's `details`, which
are shown only with the example, and it does not affect which faults share a feedback card.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .values import MALFORMED, MAPPINGS, SETS, Tolerance, Tree, is_of, mismatch, opened, tree_of

HEADING = "What is wrong"
_LONGEST_READ = 50_000  # characters of a description, since a hunt judges thousands
_MOST_PAIRS = 400  # comparisons of items that are written differently, but may still be equal
_MOST_LISTED, _LONGEST_ITEM = 4, 40
_SEQUENCES = "list", "tuple", "deque", "iterator"
_COLLECTIONS = {
    **dict.fromkeys(MAPPINGS, "a dictionary"),
    **dict.fromkeys(SETS, "a set"),
    "list": "a list",
    "tuple": "a tuple",
    "deque": "a deque",
    "iterator": "an iterator",
    "values": "a dictionary's values",
    "array": "a NumPy array",
    "series": "a pandas series",
    "frame": "a data frame",
}
_ATOMS = {
    type(None): "None",
    bool: "a Boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    bytes: "bytes",
    range: "a range",
}


def of_none(function: str, right: str, printed: str) -> list[str]:
    """Return sentences about a function that returned `None` after printing `printed`."""
    answers = {right.partition("\n")[2]}
    with suppress(*MALFORMED):
        if right.startswith('"'):  # a string is printed without its quotes
            answers.add(tree_of(right))
    if any(f"\n{printed}".endswith((f"\n{each}\n", f"\n{each}")) for each in answers if each):
        return [f"{function} prints the answer, but does not return it.", "Its caller gets None."]
    if printed.strip():
        return [f"{function} prints something, but returns nothing (None) for this input."]
    return [
        f"{function} returns nothing (None) for this input.",
        "Look for a path with no return, or a return of what is itself None.",
    ]


def of_value(right: str, given: str, tolerance: Tolerance, is_ordered: bool) -> list[str]:
    """Return sentences on how two described values differ, if there is anything useful to say."""
    if len(right) + len(given) <= _LONGEST_READ:
        with suppress(*MALFORMED):
            return list(_Namer(tolerance, is_ordered).names(tree_of(right), tree_of(given)))
    return []


def of_arguments(right: str, given: str, tolerance: Tolerance, is_ordered: bool) -> list[str]:
    """Return sentences about the first argument that is wrong after a call."""
    if len(right) + len(given) <= _LONGEST_READ:
        with suppress(*MALFORMED):
            namer, pairs = _Namer(tolerance, is_ordered), list(zip(tree_of(right), tree_of(given)))
            for number, (wanted, found) in enumerate(pairs, 1):
                if not mismatch(wanted, found, tolerance, -1 if is_ordered else 0):
                    continue
                which = "its argument" if len(pairs) == 1 else f"argument {number}"
                if is_of("unchanged", wanted):
                    return [f"The call changes {which}, which it should leave as it was."]
                if is_of("unchanged", found):
                    return [f"The call leaves {which} as it was, but should change it in place."]
                return [f"The call changes {which} wrongly.", *namer.names(wanted, found)]
    return []


class _Namer:
    def __init__(self, tolerance: Tolerance, is_ordered: bool = True, place: str = "") -> None:
        """Compare the part of a value at `place`, such as `[2]['a']`, or by default all of it."""
        self._tolerance, self._is_ordered, self._place = tolerance, is_ordered, place
        self._it = f"The item at {place}" if place else "The value"

    def names(self, right: Tree, given: Tree) -> Iterator[str]:
        """Yield sentences on two values that are known to differ."""
        (kind, wanted), (given_kind, found) = opened(right), opened(given)
        wanted_type, found_type = _type_of(right), _type_of(given)
        # An iterator that cannot be consumed is described as an object.
        is_unread = (wanted_type, found_type) == ("an iterator", "an object")
        if wanted_type and found_type and wanted_type != found_type and not is_unread:
            yield f"{self._it} is {found_type}, but should be {wanted_type}."
            if given_kind in ("list", "tuple") and self._is_same([right], found):
                yield "The right value is the only item in it."
            elif kind in _SEQUENCES and given_kind in _SEQUENCES and self._is_same(wanted, found):
                yield "Its items are right."
        elif kind in MAPPINGS and given_kind in MAPPINGS:
            if kind == given_kind == "counter":  # a `Counter` treats a missing count as 0
                wanted, found = ([p for p in pairs if p[1] != 0] for pairs in (wanted, found))
            yield from self._of_mappings(wanted, found)
        elif kind in SETS and given_kind in SETS:
            yield from self._of_contents(wanted, found, "item")
        elif kind == given_kind and kind in _SEQUENCES:
            yield from self._of_sequences(wanted, found)
        elif kind == given_kind == "array" and wanted[1] != found[1]:
            yield f"{self._it} has the shape {tuple(found[1])}, but should have {tuple(wanted[1])}."
        elif wanted_type == found_type == "a string":
            yield from (f"{self._it} {each}." for each in _of_strings(wanted, found))
        elif wanted_type == found_type == "a number":
            yield from (f"{self._it} {each}." for each in _of_numbers(wanted, found))

    def _of_sequences(self, wanted: list[Tree], found: list[Tree]) -> Iterator[str]:
        if self._is_ordered and len(wanted) == len(found):
            wrong = [at for at, pair in enumerate(zip(wanted, found)) if not self._is_same(*pair)]
            if len(wrong) == 1:
                yield from self._of_part(f"[{wrong[0]}]", wanted[wrong[0]], found[wrong[0]])
                return
            if self._is_same(wanted[::-1], found):
                yield f"{self._it} is reversed: it has the right items, from last to first."
                return
            if self._unmatched(wanted, found) == ([], []):
                yield f"{self._it} has the right items, but in another order."
                return
        yield from self._of_contents(wanted, found, "item")

    def _of_mappings(self, wanted: list[Tree], found: list[Tree]) -> Iterator[str]:
        keys = [key for key, _ in wanted], [key for key, _ in found]
        if self._unmatched(*keys) != ([], []):
            yield from self._of_contents(*keys, "key")
            return
        by_key = {repr(key): value for key, value in found}
        for key, value in wanted:
            if not self._is_same(value, given := by_key.get(repr(key), value)):
                yield from self._of_part(f"[{_shown(key)}]", value, given)
                return

    def _of_part(self, step: str, right: Tree, given: Tree) -> list[str]:
        inner = _Namer(self._tolerance, place=self._place + step)
        sides = _shown(given), _shown(right)
        plain = "is wrong" if sides[0] == sides[1] else "is {}, but should be {}".format(*sides)
        return list(inner.names(right, given)) or [f"{inner._it} {plain}."]

    def _of_contents(self, wanted: list[Tree], found: list[Tree], noun: str) -> Iterator[str]:
        if not (wanted and found):
            yield f"{self._it} {'is empty, but should not be' if wanted else 'should be empty'}."
        elif unmatched := self._unmatched(wanted, found):
            missing, extra = unmatched
            if missing:
                yield f"{self._it} lacks {_counted(missing, noun)}: {_listed(missing)}."
            if extra:
                yield f"{self._it} has {_counted(extra, f'extra {noun}')}: {_listed(extra)}."
        elif len(wanted) != len(found):
            yield f"{self._it} has {_counted(found, noun)}, but should have {len(wanted):,}."

    def _unmatched(
        self, wanted: list[Tree], found: list[Tree]
    ) -> tuple[list[Tree], list[Tree]] | None:
        """Return the missing items and the extra ones, or `None` if that would take too long."""
        unlike, extra = _without(wanted, found), _without(found, wanted)
        if len(unlike) * len(extra) > _MOST_PAIRS:
            return None
        missing = []
        for item in unlike:
            partner = next((at for at, each in enumerate(extra) if self._is_same(item, each)), None)
            if partner is None:
                missing.append(item)
            else:
                del extra[partner]
        return missing, extra

    def _is_same(self, right: Tree, given: Tree) -> bool:
        return not mismatch(right, given, self._tolerance)


def _without(items: list[Tree], others: list[Tree]) -> list[Tree]:
    """Return `items`, less one item for each of `others` that has the same `repr`."""
    counts, left = Counter(map(repr, others)), []
    for item in items:
        text = repr(item)
        counts[text] -= 1
        if counts[text] < 0:
            left.append(item)
    return left


def _of_strings(wanted: str, found: str) -> Iterator[str]:
    if not (wanted and found):
        yield "is empty, but should not be" if wanted else "should be empty"
    elif wanted.lower() == found.lower():
        yield "differs only in its capital letters"
    elif "".join(wanted.split()) == "".join(found.split()):
        yield "differs only in its spaces or line ends"
    elif wanted[::-1] == found:
        yield "is reversed"
    elif wanted.startswith(found):
        yield f"lacks {_shown(wanted[len(found) :])} at its end"
    elif wanted.endswith(found):
        yield f"lacks {_shown(wanted[: -len(found)])} at its start"
    elif found.startswith(wanted):
        yield f"has an extra {_shown(found[len(wanted) :])} at its end"
    elif found.endswith(wanted):
        yield f"has an extra {_shown(found[: -len(wanted)])} at its start"
    elif sorted(wanted) == sorted(found):
        yield "has the right characters, but in another order"


def _of_numbers(wanted: float, found: float) -> Iterator[str]:
    if wanted % 1 and math.isfinite(wanted) and found in (math.floor(wanted), math.ceil(wanted)):
        yield f"is the right one rounded {'up' if found > wanted else 'down'} to a whole number"
    elif abs(found - wanted) == 1 and not wanted % 1:
        yield f"is off by one: it is 1 too {'large' if found > wanted else 'small'}"
    elif found == -wanted:
        yield "has the wrong sign"


def _type_of(tree: Tree) -> str:
    """Return a type's name for a sentence, or "" if it has none that a beginner would know."""
    kind, content = opened(tree)
    if kind == "object" and content[0] in ("function", "method"):
        return "a function that has not been called"
    if kind in ("object", "record"):
        return "an object"
    return _ATOMS.get(type(content), "") if kind == "atom" else _COLLECTIONS.get(kind, "")


def _counted(items: list[Tree], noun: str) -> str:
    return f"{len(items):,} {noun}{'s' * (len(items) != 1)}"


def _listed(items: list[Tree]) -> str:
    return ", ".join([*map(_shown, items[:_MOST_LISTED]), *["…"] * (len(items) > _MOST_LISTED)])


def _shown(tree: Tree) -> str:
    kind, content = opened(tree)
    text = repr(content) if kind == "atom" else _bracketed(kind, content) or _type_of(tree) or "…"
    return text if len(text) <= _LONGEST_ITEM else f"{text[:_LONGEST_ITEM]}…"


def _bracketed(kind: str, content: Any) -> str:
    if kind == "list":
        return f"[{_listed(content)}]"
    return f"({_listed(content)}{',' * (len(content) == 1)})" if kind == "tuple" else ""
