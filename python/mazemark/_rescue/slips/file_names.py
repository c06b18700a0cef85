"""Fix an output file that is written under a different name from the one asked for."""

import ast
import os
from collections.abc import Iterator

from ..runner import Version, VersionRunner
from ..source import Edit, Source

_ERRORS_OF_A_PATH = "FileNotFoundError", "PermissionError", "NotADirectoryError"


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    unwritten = {
        name
        for test, observation, _ in runner.failures(version)
        for name in test.answer.files
        if name not in observation.files
        if observation.ending == "exit"
        if not observation.raised or observation.raised.name in _ERRORS_OF_A_PATH
    }
    # A secret case may use its own name for the file, which a fix must not reveal.
    known = {name for test in runner.open_tests for name in test.answer.files}
    for name in sorted(unwritten & known):
        for source in version.sources.values():
            for path in _paths_written(source.tree):
                what = f"the output file's name ({source.place(path.lineno)})"
                rivals = _rewritten(source, path, name, runner.setup.input_name)
                yield [Edit(what, source.replacing([rival])) for rival in rivals]


def _paths_written(tree: ast.Module) -> Iterator[ast.expr]:
    """Yield the first argument of each `open` for writing."""
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("open"), args=[path, *rest], keywords=keywords):
                modes = [*rest[:1], *(named.value for named in keywords if named.arg == "mode")]
                if any(set(ast.unparse(mode)) & set("wax") for mode in modes):
                    yield path


def _rewritten(
    source: Source, path: ast.expr, name: str, input_name: str
) -> Iterator[tuple[ast.expr, str]]:
    """Yield nodes with new code. A name that is based on the input's must work for any input."""
    stem, suffix = os.path.splitext(name)
    if stem == os.path.splitext(input_name)[0]:
        for ending in _endings(source.tree, path):
            yield ending, repr(suffix if "." in str(ending.value) else suffix[1:])
        for attribute in _kept_arguments(source.tree):
            yield path, f"str({attribute}).rsplit('.', 1)[0] + {suffix!r}"
    else:
        yield path, repr(name)


def _endings(tree: ast.Module, path: ast.expr) -> Iterator[ast.Constant]:
    """Yield each string appended by `+`, in the path or where its variable is assigned."""
    values, variable = [path], ast.unparse(path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign) and variable in map(ast.unparse, node.targets):
            values.append(node.value)
    for node in (node for value in values for node in ast.walk(value)):
        match node:
            case ast.BinOp(op=ast.Add(), right=ast.Constant(str()) as ending):
                yield ending


def _kept_arguments(tree: ast.Module) -> Iterator[str]:
    """Yield the attributes, like `self.filename`, that `__init__` sets from its first argument."""
    for function in ast.walk(tree):
        match function:
            case ast.FunctionDef("__init__", ast.arguments(args=[_, first, *_])):
                for statement in function.body:
                    match statement:
                        case ast.Assign(
                            [ast.Attribute() as target],
                            ast.Name(id) | ast.Call(args=[ast.Name(id)]),
                        ) if id == first.arg:
                            yield ast.unparse(target)
