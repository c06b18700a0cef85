"""Recording what a file's tests leave open about each function's results.

One test may assert `f([]) == []` while the others sort the result of `f`. With other arguments, the
first would demand an order that the task does not. So no case may demand anything that some test
waives.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import Flag, auto
from typing import NamedTuple

from .symbols import Own, Variable, called, is_object, is_own, is_their_member, rebuilt


class Aspect(Flag):
    """The things about a result that an assertion may insist on, or leave open."""

    NONE = 0
    CHOICE = auto()  # among several right answers
    ORDER = auto()
    SPELLING = auto()  # capitals and white space
    BOOLEAN = auto()  # that the result is exactly `True` or `False`
    VALUE = CHOICE | ORDER | SPELLING


_WAIVED_BY = {
    **dict.fromkeys(["sorted", "set", "frozenset", "Counter"], Aspect.ORDER),
    **dict.fromkeys(["lower", "upper", "casefold", "strip", "rstrip", "split"], Aspect.SPELLING),
    "bool": Aspect.BOOLEAN,
}


class Check(NamedTuple):
    subject: ast.expr
    """The expression that the assertion evaluates and examines."""
    asked: ast.expr | None = None
    """The last expression of the case, or `None` if the assertion gives no case."""
    demands: Aspect = Aspect.NONE
    waives: Aspect = Aspect.NONE
    raises: str = ""
    tolerance: float | None = None
    is_unordered: bool = False


class Result(NamedTuple):
    """A value that the students' code produces, and that a check examines."""

    source: str
    """The function, method or attribute that produces the value."""
    identity: str
    """A key that is the same for every mention of the same call."""
    waived: Aspect
    is_whole: bool


class Finding(NamedTuple):
    """One assertion of a test, with the results that it examines and the case that it gives."""

    check: Check
    results: list[Result]
    text: str
    """The case, or "" if the assertion gives none."""


class Leeway:
    """A record of what the tests leave open about each function's results."""

    def __init__(self) -> None:
        self._waived: dict[str, Aspect] = defaultdict(lambda: Aspect.NONE)
        self._tolerances: dict[str, float] = defaultdict(float)

    def note(self, findings: Sequence[Finding]) -> None:
        """Record one test's findings. A result that the test checks exactly waives nothing."""
        pairs = [(check, result) for check, results, _ in findings for result in results]
        pinned = {r.identity for check, r in pairs if check.demands and r.is_whole and not r.waived}
        for check, (source, identity, waived, _) in pairs:
            self._tolerances[source] = max(self._tolerances[source], check.tolerance or 0)
            if identity not in pinned:
                self._waived[source] |= waived

    def is_kept_by(self, finding: Finding) -> bool:
        demands = finding.check.demands
        return not any(demands & ~r.waived & self._waived[r.source] for r in finding.results)

    def tolerance(self, finding: Finding) -> float | None:
        """Return the widest tolerance that any test allows for the results in this finding."""
        check, results, _ = finding
        widest = max([check.tolerance or 0, *(self._tolerances[r.source] for r in results)])
        return widest if widest and check.demands else None


def results_in(check: Check, passed_to: Mapping[Variable, str]) -> Iterator[Result]:
    """Yield the results that a check examines.

    `passed_to` maps each variable to the students' function that it was last passed to.
    """
    waiting: list[tuple[ast.AST, Aspect, bool]] = [(check.subject, check.waives, True)]
    seen = set()
    while waiting:
        node, waived, is_whole = waiting.pop()
        if (node, waived) in seen:
            continue
        seen.add((node, waived))
        match node:
            case Variable(is_own=False) if node in passed_to:
                yield Result(f"argument of {passed_to[node]}", _identity(node), waived, is_whole)
            case Variable(value=value):
                waiting.append((value, waived, is_whole))
            case ast.Call(Own()) if is_object(node):
                pass
            case ast.Call(Own(name)):
                yield Result(name, _identity(node), waived, is_whole)
            case ast.Call(ast.Attribute(owner, name)) | ast.Attribute(owner, name) if is_own(
                owner
            ) and is_their_member(owner, name):
                yield Result(name, _identity(node), waived, is_whole)
            case _:
                waived |= _WAIVED_BY.get(called(node), Aspect.NONE)
                waiting += ((child, waived, False) for child in ast.iter_child_nodes(node))


def _identity(node: ast.AST) -> str:
    def spelled(node: ast.AST) -> ast.AST:
        if isinstance(node, Variable | Own):
            return ast.Constant(node.id if isinstance(node, Own) else id(node))
        return rebuilt(node, spelled)

    return ast.dump(spelled(node))
