"""Show a student where to look: the line that a hunt suspects, inside its function, as written."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from mazemark_common.text import for_terminal

from .._core.differences import source_line
from .._core.notebooks import place_of
from .._core.runs import Files
from .._core.source import parse, source_text
from .._core.verdicts import Finding, Suspect

TITLE = "Where to look"
CAUTION = "This failure points to the marked line. It is only a hint: the fault may lie elsewhere."
_LONGEST_LINE = 160
_MOST_UNFOLDED = 15  # lines of a function
_CONTEXT = 3  # lines on each side of the marked one, in a function that is folded
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_Block = ast.stmt | ast.ExceptHandler


class HintLine(NamedTuple):
    number: str
    """The line number to show, or empty where lines are folded away."""
    code: str
    """The line's code, made safe to print."""
    is_marked: bool = False
    in_file: int = 0
    """The line's number in the file. In a notebook, it differs from the number shown."""


_FOLD = HintLine("", "…")


class Hint(NamedTuple):
    place: str
    """The code's location, such as "Maze.analyse, in maze.py", made safe to print."""
    lines: list[HintLine]
    file: str


def hints(finding: Finding, files: Files) -> Hint | None:
    """Return the code around the finding's first line, if it has one."""
    marked = _marked(finding, files)
    return _excerpt(files, marked.file, [marked.line], marked) if marked else None


def excerpts(finding: Finding, files: Files) -> list[Hint]:
    """Return the code around the finding's steps and its first line, for each file or cell."""
    marked, parts = _marked(finding, files), defaultdict(list)
    places = {Suspect(step.file, step.line) for step in finding.steps}
    for file, line in sorted(places | {marked} if marked else places):
        if source_line(files, file, line):
            parts[file, place_of(files, file, line).cell].append(line)
    return [_excerpt(files, file, numbers, marked) for (file, _), numbers in parts.items()]


def _marked(finding: Finding, files: Files) -> Suspect | None:
    return next((line for line in finding.lines[:1] if source_line(files, *line)), None)


def _excerpt(files: Files, file: str, numbers: list[int], marked: Suspect | None) -> Hint:
    """Return the functions that hold these lines of one file or cell, folded if they are long."""
    code, tree = source_text(files[file]).rstrip().split("\n"), parse(files[file])
    name, number_in_cell, cell = place_of(files, file, numbers[0])
    offset = numbers[0] - number_in_cell
    spanned, shown, functions = set[int](), set[int](), set[str]()
    for number in numbers:
        blocks = list(_blocks_around(tree, number))
        definitions = [block for block in blocks if isinstance(block, _DEFINITIONS)]
        if definitions:
            whole = range(definitions[-1].lineno, (definitions[-1].end_lineno or number) + 1)
        else:
            whole = range(offset + 1, _end_of_cell(files, file, number, len(code)) + 1)
        spanned.update(whole)
        shown |= _unfolded(whole, number, {block.lineno for block in blocks})
        functions.add(".".join(definition.name for definition in definitions))
    lines: list[HintLine] = []
    for n in range(min(spanned), max(spanned) + 1):
        if n in shown or {n - 1, n + 1} <= shown:
            lines.append(HintLine(str(n - offset), _printable(code[n - 1]), (file, n) == marked, n))
        elif lines[-1:] != [_FOLD] and (n in spanned or code[n - 1].strip()):
            lines.append(_FOLD)
    if not lines[-1].code:  # the gap before a notebook's next cell
        lines.pop()
    name += f", cell {cell}" if cell else ""
    if len(functions) == 1:
        [function] = functions
        name = f"{function}, in {name}" if function else f"The top level of {name}"
    return Hint(for_terminal(name), lines, file)


def hint_text(finding: Finding, files: Files) -> list[str]:
    """Return the lines to print under `TITLE`, if there are any."""
    if not (hint := hints(finding, files)):
        return []
    width = max(len(line.number) for line in hint.lines)
    lines = (
        f"{'>' if mark else ' '} {n:>{width}}  {code}".rstrip() for n, code, mark, _ in hint.lines
    )
    return [CAUTION, f"{hint.place}:", *lines]


def _blocks_around(tree: ast.Module | None, line: int) -> Iterator[_Block]:
    """Yield the statements that hold a line, the outermost first."""
    for node in ast.walk(tree) if tree else ():
        if isinstance(node, _Block) and node.lineno <= line <= (node.end_lineno or 0):
            yield node


def _end_of_cell(files: Files, file: str, line: int, last: int) -> int:
    """Return the last line of the notebook cell or file, looking only as far as could be shown."""
    cell, last = place_of(files, file, line).cell, min(last, line + _MOST_UNFOLDED)
    return max(n for n in range(line, last + 1) if place_of(files, file, n).cell == cell)


def _unfolded(whole: range, marked: int, headers: set[int]) -> set[int]:
    """Return all of a short function. Of a long one, keep the marked line's context and headers."""
    if len(whole) <= _MOST_UNFOLDED:
        return set(whole)
    kept = headers.union(range(marked - _CONTEXT, marked + _CONTEXT + 1))
    ends = kept | {whole.start - 1, whole.stop}
    # Folding a single line saves nothing.
    return kept | {n for n in whole if {n - 1, n + 1} <= ends}


def _printable(line: str) -> str:
    line = line.expandtabs().rstrip()
    return for_terminal(line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE] + "…")
