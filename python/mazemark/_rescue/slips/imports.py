"""Drop an import that fails, if the file never uses its names."""

import ast
import builtins
from collections.abc import Iterator

from ..runner import Version, VersionRunner
from ..source import Edit, Source, bound_name
from .trial_code import is_guarded, spare_statements

Import = ast.Import | ast.ImportFrom


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    runs = [version.at_import, *(failure.observation for failure in runner.failures(version))]
    # If the error comes from inside the student's own imported code, the import is not the slip.
    last_frames = (run.raised.frames[-1] for run in runs if run.raised and run.raised.frames)
    for name, line in dict.fromkeys((name, line) for name, line, _ in last_frames):
        if source := version.sources.get(name):
            for node in ast.walk(source.tree):
                if isinstance(node, Import) and node.lineno == line:
                    yield list(_without_unused(source, node, _needed_part(runner, source.tree)))


def _needed_part(runner: VersionRunner, tree: ast.Module) -> ast.Module:
    """Return the code without the student's own test code, unless it is run as a script."""
    if any(command.script for command in runner.setup.commands.values()):
        return tree
    trials = {*spare_statements(tree), *filter(is_guarded, tree.body)}
    return ast.Module([node for node in tree.body if node not in trials], [])


def _without_unused(source: Source, statement: Import, needed: ast.Module) -> Iterator[Edit]:
    used = [alias for alias in statement.names if _is_used(alias, needed)]
    if len(used) == len(statement.names):
        return
    what = f"an unused import that fails ({source.place(statement.lineno)})"
    if not used:
        yield Edit(what, source.without([statement]))
    elif isinstance(statement, ast.Import):
        yield Edit(what, source.replacing([(statement, ast.unparse(ast.Import(used)))]))
    else:
        fewer = ast.ImportFrom(statement.module, used, statement.level)
        yield Edit(what, source.replacing([(statement, ast.unparse(fewer))]))


def _is_used(alias: ast.alias, tree: ast.Module) -> bool:
    """Return whether the code reads the import. For `*`, any name that it never binds counts."""
    nodes = list(ast.walk(tree))
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    if alias.name != "*":
        return bound_name(alias) in read
    bound = [*map(bound_name, nodes), *dir(builtins), "__file__"]
    # With several `*`, only the tests can tell.
    return bound.count("*") == 1 and not read.issubset(bound)
