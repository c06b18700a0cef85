"""Converting Jupyter notebooks to Python files.

A notebook is converted once, when it is read in, to a script with a comment above each cell. That
script is what is stored, shown, compared and fixed. Only when it is written out for a test does
each cell become a `with` block, on the same lines, so that a cell that raises does not stop the
rest.
"""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from .._util.errors import GraderError
from .runs import Files
from .source import parse, quiet_compiler

SUFFIX = ".ipynb"
LARGEST_NOTEBOOK = 64 << 20
SIGNS = {"ipynb", "run_line_magic", "run_cell_magic"}
"""Words that reveal a notebook. A converted one has the first; an exported one may have others."""
CELL_BLOCK = "_notebook_cell"
"""The name of the built-in context manager that a test's harness adds."""

_HEADER = "# These are the cells of a notebook (.ipynb).\n"
_MARKER = re.compile(r"# %% Cell (\d{1,9})(?:, ([\w-]+))?")
_MAGIC = re.compile(r"\s*([\w, ]+=\s*)?[%!]|\s*\?|\s*[\w.]+\?+\s*$")
_CELL_MAGICS_OF_PYTHON = "%%time", "%%timeit", "%%capture", "%%prun"
_POSTPONING = re.compile(r"(?m)^from __future__ import[\w\s,(]*\bannotations")
_TIMED = re.compile(r"^(\s*(?:[\w, ]+=\s*)?)%time ")
_MOST_MAGICS = 200  # in one cell, since each takes another try at compiling it


class Cell(NamedTuple):
    number: int
    """The cell's position among all the notebook's cells, from 1."""
    is_code: bool
    text: str
    nbgrader: dict[str, Any]

    @property
    def name(self) -> str:
        """The id that nbgrader has given the cell, or "" if it has none."""
        return re.sub(r"[^\w-]", "_", str(self.nbgrader.get("grade_id") or ""))


def is_notebook(name: str) -> bool:
    return name.lower().endswith(SUFFIX)


def module_name(stem: str) -> str:
    """Return the module that a notebook stands for, such as `Lab_1` for `Lab 1.ipynb`."""
    name = re.sub(r"[^A-Za-z0-9_]", "_", stem)
    return name if name[:1].isalpha() else f"notebook_{name}"


def cells_of(content: bytes, path: str) -> list[Cell]:
    """Read a notebook's cells, without their saved outputs."""
    if len(content) > LARGEST_NOTEBOOK:
        raise GraderError(f"{path} is larger than {LARGEST_NOTEBOOK >> 20} MiB; clear its outputs")
    try:
        return [
            Cell(
                number,
                cell["cell_type"] == "code",
                re.sub(r"\r\n?", "\n", "".join(cell["source"])).replace("\0", ""),
                dict(cell.get("metadata", {}).get("nbgrader") or {}),
            )
            for number, cell in enumerate(json.loads(content)["cells"], 1)
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise GraderError(
            f"{path} is not a whole notebook in Jupyter's format 4; open it and save it again"
        ) from None


def as_script(content: bytes, path: str) -> bytes:
    """Convert a notebook to a script. An nbgrader answer in prose is kept as a comment."""
    cells, lines = cells_of(content, path), []
    if any(cell.is_code and _POSTPONING.search(cell.text) for cell in cells):
        lines.append("from __future__ import annotations")
    for cell in cells:
        if cell.is_code or cell.nbgrader.get("solution"):
            body = python_of(cell.text) if cell.is_code else _commented(cell.text.split("\n"))
            marker = f"# %% Cell {cell.number}" + (f", {cell.name}" if cell.name else "")
            lines += "", marker, re.sub(r"(?m)^# %% Cell", "# % % Cell", body)
    return (_HEADER + "\n".join(lines) + "\n").encode(errors="replace")


def python_of(cell: str) -> str:
    """Convert a cell to Python, line for line. An invalid cell becomes a `raise SyntaxError`."""
    lines = cell.split("\n")
    first = next((line for line in lines if line.strip()), "")
    if first.startswith("%%") and first.split()[0] not in _CELL_MAGICS_OF_PYTHON:
        return _commented(lines)
    # IPython takes off an indent, and the prompts of code that was pasted from a terminal.
    lines = [line.lstrip("\f").removeprefix(_indent_of(first)) for line in lines]
    if first.lstrip().startswith(">>> "):
        lines = [re.sub(r"^(>>>|\.\.\.)( |$)", "", line) for line in lines]
    for _ in range(_MOST_MAGICS):
        try:
            with quiet_compiler():
                tree = ast.parse(code := "\n".join(lines))
                compile(code, "", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            at = min(max(getattr(error, "lineno", 0) or 1, 1), len(lines)) - 1
            why = getattr(error, "msg", "it cannot be compiled")
            if not _MAGIC.match(lines[at]):
                break
            timed = _TIMED.sub(r"\1", lines[at])
            lines[at] = timed if timed != lines[at] else _passed_over(lines[at])
            while lines[at].endswith("\\") and (at := at + 1) < len(lines):
                lines[at] = f"# {lines[at]}"
        else:
            for statement in reversed(list(_only_valid_in_a_cell(tree))):
                _replace_by_pass(statement, lines)
            return "\n".join(lines)
    broken = _commented(lines).split("\n")
    broken[at] = f"raise SyntaxError({why!a})  {broken[at]}"
    return "\n".join(broken)


def _only_valid_in_a_cell(node: ast.AST) -> Iterator[ast.stmt]:
    """Yield the statements that cannot follow other cells in one file, and that do nothing."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Global) or (
            isinstance(child, ast.ImportFrom) and child.module == "__future__"
        ):
            yield child
        elif not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)):
            yield from _only_valid_in_a_cell(child)


def _replace_by_pass(statement: ast.stmt, lines: list[str]) -> None:
    first, last = statement.lineno - 1, (statement.end_lineno or 0) - 1
    before = lines[first].encode(errors="replace")[: statement.col_offset].decode()
    after = lines[last].encode(errors="replace")[statement.end_col_offset :].decode()
    lines[first : last + 1] = [f"{before}pass{after}", *[""] * (last - first)]


def _indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _passed_over(line: str) -> str:
    indent = _indent_of(line)
    return f"{indent}pass  # {line.strip()}" if indent else f"# {line}"


def _commented(lines: list[str]) -> str:
    return "\n".join(f"# {line}".rstrip() for line in lines)


def runnable(content: bytes) -> bytes:
    """Return a file as a test runs it. Only a converted notebook changes."""
    return _in_blocks(content) if content.startswith(_HEADER.encode()) else content


@lru_cache(64)
def _in_blocks(content: bytes) -> bytes:
    if not (tree := parse(content)):  # a tutor's edit may have broken the syntax
        return content
    in_strings = {
        number
        for node in ast.walk(tree)
        if isinstance(node, (ast.Constant, ast.JoinedStr))
        for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)
    }
    starts = {min(_first_lines(statement)) for statement in tree.body}
    lines, marker_at = content.split(b"\n"), None
    for at, line in enumerate(lines):
        if marker := _MARKER.fullmatch(line.decode(errors="replace")):
            lines[at], marker_at = f"with {CELL_BLOCK}({marker[2] or ''!a}): pass".encode(), at
        elif marker_at is not None and at + 1 not in in_strings:
            lines[at] = b"\t" + line  # a leading tab does not make the indentation inconsistent
            if at + 1 in starts:
                lines[marker_at] = lines[marker_at].removesuffix(b" pass")
    return b"\n".join(lines)


def _first_lines(statement: ast.stmt) -> list[int]:
    return [node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))]


class Place(NamedTuple):
    """A line's location as the student sees it: in a file, or in a notebook's cell."""

    file: str
    line: int
    cell: int = 0

    @property
    def within_file(self) -> str:
        return f"cell {self.cell}, line {self.line}" if self.cell else f"line {self.line}"

    def __str__(self) -> str:
        return f"{self.file}, {self.within_file}"


def place_of(files: Files, file: str, line: int) -> Place:
    content = files.get(file, b"")
    above = content.split(b"\n")[:line] if content.startswith(_HEADER.encode()) else []
    for distance, text in enumerate(reversed(above)):
        if marker := _MARKER.fullmatch(text.decode(errors="replace")):
            name = re.sub(r"^notebook_(?=\d)", "", file.removesuffix(".py"))
            return Place(name + SUFFIX, distance, int(marker[1]))
    return Place(file, line)
