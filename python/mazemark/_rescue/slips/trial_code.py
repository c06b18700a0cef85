"""Disable a student's own test code, left at the top level of a file that is imported."""

import ast
from collections.abc import Iterator

from ..._core.runs import Observation
from ..._core.scopes import Names, Scope
from ..runner import Version, VersionRunner
from ..source import Edit, Source

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FOR_TRIALS = {"print", "pprint", "input", "open", "exit", "quit"}


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    failures = runner.failures(version)
    # The top level of a script is the student's answer, so it must stay.
    imported = [run for run in failures if not runner.setup.command_of(run.test.trial).script]
    if version.is_importable and not imported:
        return
    runs = [version.at_import, *(run.observation for run in imported)]
    own = {node.name for source in version.sources.values() for node in _definitions(source)}
    for source in version.sources.values():
        spare = spare_statements(source.tree)
        trials = [node for node in spare if _called_in(node) & (own | _FOR_TRIALS)]
        crashed = [node for node in spare if _has_crashed(source, node, runs)]
        last_definition = max((node.lineno for node in _definitions(source)), default=0)
        at_the_end = [node for node in trials if node.lineno > last_definition]
        choices = [crashed + at_the_end, crashed + trials, crashed]
        rivals = [_edit(source, _with_dependants(seeds, spare)) for seeds in choices if seeds]
        # A function may use a variable of the test code, in a branch that never runs.
        others = [node for node in source.tree.body if _is_plain(node)]
        calls = [node for node in others if _called_in(node) & own and node not in spare]
        if failing := [node for node in calls if _has_crashed(source, node, runs)]:
            rivals.append(_edit(source, _with_dependants(failing + at_the_end, others)))
        yield rivals


def _definitions(source: Source) -> list[ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef]:
    return [node for node in source.tree.body if isinstance(node, _DEFINITIONS)]


def _edit(source: Source, statements: list[ast.stmt]) -> Edit:
    what = f"trial code at import ({source.place(statements[0].lineno)})"
    return Edit(what, source.without(statements))


def spare_statements(tree: ast.Module) -> list[ast.stmt]:
    """Return the top-level statements that define, import and set nothing that a function needs."""
    reads = Names(tree).reads
    needed = {
        read.node.id
        for read in reads
        if read.scope.node is not tree and _is_global(read.node.id, read.scope)
    }
    return [node for node in tree.body if _is_plain(node) and not _set_in(node) & needed]


def _is_plain(statement: ast.stmt) -> bool:
    defines = any(isinstance(node, _DEFINITIONS | ast.alias) for node in ast.walk(statement))
    return not defines and not is_guarded(statement)


def _is_global(name: str, scope: Scope) -> bool:
    """Return whether the scope is in a function and gets the name from the top level."""
    is_in_a_function = False
    while scope.parent:
        if isinstance(scope.node, _DEFINITIONS | ast.Lambda):
            is_in_a_function = True
        if name in scope.bindings and name not in scope.globals:
            return False
        scope = scope.parent
    return is_in_a_function


def is_guarded(statement: ast.stmt) -> bool:
    match statement:
        case ast.If(test=ast.Compare(ops=[ast.Eq()]) as test, orelse=[]):
            sides = map(ast.unparse, [test.left, *test.comparators])
            return set(sides) == {"__name__", "'__main__'"}
    return False


def _has_crashed(source: Source, statement: ast.stmt, runs: list[Observation]) -> bool:
    lines = range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
    frames = (frame for run in runs if run.raised for frame in run.raised.frames)
    return any(name == source.name and line in lines for name, line, _ in frames)


def _with_dependants(seeds: list[ast.stmt], spare: list[ast.stmt]) -> list[ast.stmt]:
    """Return the seeds, with the later statements that read what they set."""
    chosen, lost = [], set[str]()
    for statement in spare:
        names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        if statement in seeds or names & lost:
            chosen.append(statement)
            lost |= _set_in(statement)
    return chosen


def _called_in(statement: ast.stmt) -> set[str]:
    callees = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
    return {callee.id for callee in callees if isinstance(callee, ast.Name)}


def _set_in(statement: ast.stmt) -> set[str]:
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}
