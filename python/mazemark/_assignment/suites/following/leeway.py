"""What a file's tests leave open about each function's results.

One test may ask `f([]) == []` while the others sort what `f` gives. With other arguments, the first
would ask for an order that the task does not. So what one test waives, no case demands.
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
    BOOLEAN = auto()  # that it is `True` or `False` itself
    VALUE = CHOICE | ORDER | SPELLING


_WAIVED_BY = {
    **dict.fromkeys(["sorted", "set", "frozenset", "Counter"], Aspect.ORDER),
    **dict.fromkeys(["lower", "upper", "casefold", "strip", "rstrip", "split"], Aspect.SPELLING),
    "bool": Aspect.BOOLEAN,
}


class Check(NamedTuple):
    subject: ast.expr
    """What the assertion runs and looks at."""
    asked: ast.expr | None = None
    """The last expression of the case, unless the assertion gives none."""
    demands: Aspect = Aspect.NONE
    waives: Aspect = Aspect.NONE
    raises: str = ""
    tolerance: float | None = None
    is_unordered: bool = False


class Result(NamedTuple):
    """Something that the students' code gives, and a check looks at."""

    source: str
    """The function, method or attribute that gives it."""
    identity: str
    """What two mentions of one call share."""
    waived: Aspect
    is_whole: bool


class Finding(NamedTuple):
    check: Check
    results: list[Result]
    text: str
    """The case, or "" if the assertion gives none."""


class Leeway:
    def __init__(self) -> None:
        self._waived: dict[str, Aspect] = defaultdict(lambda: Aspect.NONE)
        self._tolerances: dict[str, float] = defaultdict(float)

    def note(self, findings: Sequence[Finding]) -> None:
        """Note one test's findings. A result that it pins down as a whole leaves nothing open."""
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
        """Return the widest tolerance that any test gives to what this one compares."""
        check, results, _ = finding
        widest = max([check.tolerance or 0, *(self._tolerances[r.source] for r in results)])
        return widest if widest and check.demands else None


def results_in(check: Check, passed_to: Mapping[Variable, str]) -> Iterator[Result]:
    """`passed_to` has the students' function that each variable was last given to."""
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
