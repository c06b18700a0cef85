"""Show a student where to look: the lines that a hunt suspects."""

import ast
from typing import NamedTuple

from mazemark_common.text import for_terminal

from .._core.differences import source_line
from .._core.notebooks import place_of
from .._core.runs import Files
from .._core.source import parse
from .._core.verdicts import Finding

TITLE = "Where to look"
CAUTION = "This failure points to these lines. It is only a hint: the fault may lie elsewhere."
_LONGEST_LINE = 160


class HintLine(NamedTuple):
    number: int
    code: str
    """The code is safe to print."""
    is_likeliest: bool


class Hint(NamedTuple):
    """A hint holds the suspect lines of one function."""

    place: str
    """The place reads like "Maze.analyse, in maze.py", and is safe to print."""
    lines: list[HintLine]


def hints(finding: Finding, files: Files) -> list[Hint]:
    """Group the suspect lines by function, the likeliest function first and its lines in order."""
    trees = {file: parse(files.get(file, b"")) for file in {file for file, _ in finding.lines}}
    by_place: dict[str, list[HintLine]] = {}
    for file, number in finding.lines:
        if code := source_line(files, file, number):
            function = ".".join(_names_around(trees[file], number))
            name, number, cell = place_of(files, file, number)
            name += f", cell {cell}" if cell else ""
            place = f"{function}, in {name}" if function else f"The top level of {name}"
            code = code if len(code) <= _LONGEST_LINE else code[:_LONGEST_LINE] + "…"
            line = HintLine(number, for_terminal(code.expandtabs()), is_likeliest=not by_place)
            by_place.setdefault(for_terminal(place), []).append(line)
    return [Hint(place, sorted(lines)) for place, lines in by_place.items()]


def hint_text(finding: Finding, files: Files) -> list[str]:
    """Return the lines to print under `TITLE`, if there are any."""
    found = hints(finding, files)
    width = max((len(str(line.number)) for hint in found for line in hint.lines), default=0)
    text = [CAUTION] if found else []
    for place, lines in found:
        text.append(f"{place}:")
        text += (f"{'>' if is_first else ' '} {n:{width}}  {code}" for n, code, is_first in lines)
    return text


def _names_around(tree: ast.Module | None, line: int) -> list[str]:
    """Return the names of the classes and functions around a line, the outermost first."""
    return [
        node.name
        for node in (ast.walk(tree) if tree else ())
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and node.lineno <= line <= (node.end_lineno or 0)
    ]
