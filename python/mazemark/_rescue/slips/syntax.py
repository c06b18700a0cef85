"""Mend a syntax error: one character too many, too few or wrong, or tabs mixed with spaces."""

import ast
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..._core.source import quiet_compiler
from ..runner import SYNTAX_ERRORS, Version, VersionRunner
from ..source import Edit, Source
from .typos import retypings

_MOST_RIVALS = 10
_MOST_PARSED = 3_000_000  # characters, over all the candidates
_LINES_BEFORE, _LINES_AFTER = 2, 12  # Python reports an open bracket where it opens


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    runs = [version.at_import, *(failure.observation for failure in runner.failures(version))]
    errors = (run.raised for run in runs if run.raised and run.raised.name in SYNTAX_ERRORS)
    for name in dict.fromkeys(error.frames[-1][0] for error in errors if error.frames):
        if (source := version.sources.get(name)) and (error := _error("".join(source.lines))):
            yield list(islice(_rivals(source, error), _MOST_RIVALS))


def _error(text: str) -> SyntaxError | None:
    try:
        with quiet_compiler():
            ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError()
    return None


class _Window(NamedTuple):
    """A window is the lines of one definition, which are quicker to parse than the whole file."""

    lines: list[str]
    indices: range

    def text_with(self, index: int, line: str) -> str:
        before, after = self.lines[self.indices.start : index], self.lines[index + 1 :]
        return "".join([self._header, *before, line, *after[: self.indices.stop - index - 1]])

    def index_of(self, error: SyntaxError) -> int:
        """Return the index in the file of the line of an error in the window's text."""
        return self.indices.start + (error.lineno or 0) - 1 - self._header.count("\n")

    @property
    def _header(self) -> str:
        """Return a line to put first, so that an indented definition parses."""
        start = self.indices.start
        return "if True:\n" if start and self.lines[start][:1].isspace() else ""


def _rivals(source: Source, error: SyntaxError) -> Iterator[Edit]:
    """Yield the edits that parse or, if there are none, those that move the error further on."""
    yield from _with_even_indentation(source, error)
    at = min(error.lineno or 1, len(source.lines)) - 1
    window = _window(source.lines, at)
    has_parsed, postponing, room = False, [], _MOST_PARSED
    suspects = [i for i in _suspect_lines(source.lines, at, error) if i in window.indices]
    for index, line in retypings(source.lines, suspects):
        text = window.text_with(index, line)
        if (room := room - len(text)) < 0:
            break
        what = f"a slip of one character ({source.place(index + 1)})"
        edit = Edit(what, {(source.name, index + 1): line})
        if not (left := _error(text)):
            has_parsed = True
            yield edit
        elif window.index_of(left) > max(at, index):
            postponing.append(edit)
    if not has_parsed:
        yield from postponing


def _window(lines: list[str], at: int) -> _Window:
    """Return the definition that holds line `at` if the error shows there too, or else the file."""
    starts = [i for i, line in enumerate(lines) if line.lstrip().startswith(("def ", "class "))]
    start = max((i for i in starts if i < at - _LINES_BEFORE), default=0)
    window = _Window(lines, range(start, min((i for i in starts if i > at), default=len(lines))))
    error = _error(window.text_with(at, lines[at]))
    return window if error and window.index_of(error) == at else _Window(lines, range(len(lines)))


def _suspect_lines(lines: list[str], at: int, error: SyntaxError) -> list[int]:
    code = [i for i, line in enumerate(lines) if line.strip() and line.lstrip()[0] != "#"]
    before = [i for i in code if i < at][::-1][:_LINES_BEFORE]
    after = [i for i in code if i > at][:_LINES_AFTER]
    # A message such as "does not match opening parenthesis '(' on line 7" names another line.
    last_word = (error.msg or "").rpartition(" ")[2]
    named = [int(last_word) - 1] if last_word.isdecimal() and int(last_word) <= len(lines) else []
    between = range(named[0], at)[:_LINES_AFTER] if named else ()
    return list(dict.fromkeys([at, *before, *between, *after]))


def _with_even_indentation(source: Source, error: SyntaxError) -> Iterator[Edit]:
    """Yield edits that indent with only spaces or only tabs, the smallest edit first."""
    indents = [line[: len(line) - len(line.lstrip(" \t"))] for line in source.lines]
    if not {" ", "\t"} <= set("".join(indents)):
        return
    found, is_indentation = [], isinstance(error, IndentationError)
    for width in 4, 8, 2:
        spaces = [indent.expandtabs(width) for indent in indents]
        for even in spaces, [indent.replace(" " * width, "\t") for indent in spaces]:
            lines = [new + line.lstrip(" \t") for new, line in zip(even, source.lines, strict=True)]
            left = _error("".join(lines))
            if not left or (is_indentation and not isinstance(left, IndentationError)):
                pairs = enumerate(zip(lines, source.lines, strict=True), 1)
                found.append({(source.name, n): a for n, (a, b) in pairs if a != b and a.strip()})
    for changes in sorted(found, key=len):
        yield Edit(f"tabs mixed with spaces ({source.name})", changes)
