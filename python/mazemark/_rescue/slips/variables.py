"""Fix a misspelt variable, if a test crashed on it and exactly one name in scope is similar."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._core.diagnosis.names import names_like
from ..._core.suites.plans import read_report
from ..._core.verdicts import Outcome
from ..runner import Version, VersionRunner
from ..source import Edit, Source, bound_name

_UNDEFINED = re.compile(r"(?:NameError|UnboundLocalError): [\w ]*'(\w+)'")
_SHORT_WORD = 3  # letters; `row` is not a misspelling of `rows` or `crow`
_CONSTANTS = {"True", "False", "None"}
_SCOPES = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef),
    *(ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp),
)

_Bindings = dict[str, list[ast.AST]]


class _Use(NamedTuple):
    node: ast.Name
    reach: _Bindings
    """The nodes that bind each name that is in scope here."""
    is_called: bool


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    errors = [str(version.at_import.raised), *map(_error, runner.failures(version))]
    for name in dict.fromkeys(match[1] for match in map(_UNDEFINED.match, errors) if match):
        for source in version.sources.values():
            yield from ([edit] for edit in _respellings(source, name))


def _error(failure: Outcome) -> str:
    test, run, _ = failure
    return str(run.raised or (test.rules.suite and read_report(run.written).message))


def _respellings(source: Source, name: str) -> Iterator[Edit]:
    uses = list(_uses(source.tree, {}))
    used = {node for use in uses for node in use.reach.get(use.node.id, ()) if node != use.node}
    renamings: dict[tuple[str, str], set[ast.Name]] = {}
    suspects = [use for use in uses if use.node.id == name]
    for use in suspects:
        if not (fit := _only_fit(use, used)):
            continue
        match use.reach.get(fit):
            case [ast.Name() as setting] if setting not in used and len(suspects) > 1:
                renamings.setdefault((fit, name), set()).add(setting)  # it is the odd one out
            case _ if name not in use.reach:
                renamings.setdefault((name, fit), set()).add(use.node)
    for (wrong, right), nodes in renamings.items():
        # Before Python 3.12, a name in an f-string may be given the wrong place.
        placed = ((node, right) for node in nodes if source.text_of(node) == wrong)
        place = source.place(min(node.lineno for node in nodes))
        yield Edit(f"the name {wrong} → {right} ({place})", source.replacing(placed))


def _only_fit(use: _Use, used: set[ast.AST]) -> str | None:
    """Return the name that was meant, or `None` if that is ambiguous."""
    name = use.node.id
    fits = names_like(
        name, {*use.reach, *(dir(builtins) if use.is_called else _CONSTANTS)} - {name}
    )
    if len(fits) != 1 or re.findall(r"\d", fits[0]) != re.findall(r"\d", name):
        return None  # `row1` and `row2` are two variables, and not two spellings
    [fit] = fits
    if used.isdisjoint(use.reach.get(fit, ())):
        return fit
    # In `def f(date)`, `day` is more likely the unused `date` than the counter `days`.
    has_a_spare_parameter = any(
        isinstance(node, ast.arg) and node not in used and other not in ("self", "cls")
        for other, nodes in use.reach.items()
        for node in nodes
    )
    shorter, longer = sorted((name, fit), key=len)
    is_another_word = len(shorter) <= _SHORT_WORD and shorter in longer
    return None if has_a_spare_parameter or is_another_word else fit


def _uses(scope: ast.AST, outer: _Bindings) -> Iterator[_Use]:
    nodes = list(_own_nodes(scope))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    added_to = {node.target for node in nodes if isinstance(node, ast.AugAssign)}
    shared = {
        n for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for n in node.names
    }
    own: _Bindings = {}
    for node in nodes:
        if (name := bound_name(node)) and node not in added_to and name not in shared & {*outer}:
            own.setdefault(name, []).append(node)
    reach = outer | own
    for node in nodes:
        if isinstance(node, ast.Name):
            yield _Use(node, reach, node in called)
        elif isinstance(node, _SCOPES):
            yield from _uses(node, outer if isinstance(scope, ast.ClassDef) else reach)


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """Yield the scope's nodes, without those inside its nested scopes."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, _SCOPES):
            yield from _own_nodes(node)
