"""What a Python file says of itself, and of the other files that it may use."""

import ast
from pathlib import PureWindowsPath
from typing import NamedTuple

from .._core.source import parse
from .._util.errors import GraderError
from .listing import Entry

_LARGEST_SOURCE = 1 << 20
_LONGEST_PATH = 1_000


class Mentions(NamedTuple):
    modules: set[str]
    """The first name of each import."""
    files: set[str]
    """The last part of each string, taken for a path."""
    classes: set[str]


def mentions(file: Entry) -> Mentions:
    """Nothing, if it cannot be read or parsed."""
    try:
        return mentions_in(file.read() if file.size <= _LARGEST_SOURCE else b"")
    except GraderError:
        return mentions_in(b"")


def mentions_in(source: bytes) -> Mentions:
    found = Mentions(set(), set(), set())
    if not (tree := parse(source)):
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found.modules.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            found.modules.add(node.module.partition(".")[0])
        elif isinstance(node, ast.ClassDef):
            found.classes.add(node.name)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.files.add(PureWindowsPath(node.value[-_LONGEST_PATH:]).name)  # either slash
    return found
