"""Fix a syntax error: one extra, missing or wrong character, or the wrong white space."""

import ast
from collections.abc import Iterator
from itertools import islice
from types import EllipsisType
from typing import NamedTuple

from ..._core.source import parse
from ..runner import SYNTAX_ERRORS, Version, VersionRunner
from ..source import Edit, Source, syntax_error
from .spacing import with_even_indentation, with_plain_spaces
from .typos import retypings

_MOST_RIVALS = 10
_MOST_PARSED = 3_000_000  # characters, over all the candidates
_LINES_BEFORE, _LINES_AFTER = 2, 12  # Python reports an open bracket where it opens


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    runs = [version.at_import, *(failure.observation for failure in runner.failures(version))]
    errors = (run.raised for run in runs if run.raised and run.raised.name in SYNTAX_ERRORS)
    for name in dict.fromkeys(error.frames[-1][0] for error in errors if error.frames):
        if (source := version.sources.get(name)) and (error := syntax_error("".join(source.lines))):
            yield list(islice(_rivals(source, error), _MOST_RIVALS))


class _Window(NamedTuple):
    """The lines of one definition, which are quicker to parse than the whole file."""

    lines: list[str]
    indices: range

    def text_with(self, index: int, line: str) -> str:
        before, after = self.lines[self.indices.start : index], self.lines[index + 1 :]
        return "".join([self._header, *before, line, *after[: self.indices.stop - index - 1]])

    def index_of(self, error: SyntaxError) -> int:
        """Return the index in the file of the line that an error in the window's text is on."""
        return self.indices.start + (error.lineno or 0) - 1 - self._header.count("\n")

    def number_of(self, index: int) -> int:
        """Return the line number, in the window's text, of the file's line at `index`."""
        return index - self.indices.start + 1 + self._header.count("\n")

    @property
    def _header(self) -> str:
        """A line to put first, so that an indented definition parses."""
        start = self.indices.start
        return "if True:\n" if start and self.lines[start][:1].isspace() else ""


def _rivals(source: Source, error: SyntaxError) -> Iterator[Edit]:
    """Yield the edits that parse or, if there are none, those that move the error further on."""
    yield from with_plain_spaces(source)
    yield from with_even_indentation(source, error)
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
        if not (left := syntax_error(text)):
            if not _is_nonsense(parse(text), window.number_of(index)):
                has_parsed = True
                yield edit
        elif window.index_of(left) > max(at, index):
            # With neither a colon nor a body, the statement was never finished.
            has_no_body = isinstance(left, IndentationError) and left.msg.endswith(
                f" on line {window.number_of(index)}"
            )
            is_a_whole_statement = line.lstrip().startswith(("if ", "for ", "while ", "print"))
            if not (has_no_body or (is_a_whole_statement and _is_nonsense(parse(line.strip()), 1))):
                postponing.append(edit)
    if not has_parsed:
        yield from postponing


def _window(lines: list[str], at: int) -> _Window:
    """Return the definition that holds line `at` if the error shows there too, or else the file."""
    starts = [i for i, line in enumerate(lines) if line.lstrip().startswith(("def ", "class "))]
    start = max((i for i in starts if i < at - _LINES_BEFORE), default=0)
    window = _Window(lines, range(start, min((i for i in starts if i > at), default=len(lines))))
    error = syntax_error(window.text_with(at, lines[at]))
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


def _is_nonsense(tree: ast.Module | None, number: int) -> bool:
    """Return whether the line parses only as code that nobody would write, like `if n: -1`."""
    for node in ast.walk(tree) if tree else ():
        match node:
            case ast.Expr(ast.Call() | ast.Await() | ast.Yield() | ast.YieldFrom()):
                pass
            case ast.Expr(ast.Constant(str() | EllipsisType())):
                pass
            case (
                ast.Expr()
                | ast.AnnAssign(value=None)
                | ast.Assign([ast.Name("print")])
                | ast.Call(ast.Constant() | ast.JoinedStr() | ast.List() | ast.Tuple())
            ) if node.lineno == number:
                return True
    return False
