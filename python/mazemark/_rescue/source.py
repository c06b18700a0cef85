"""A submission's code as lines to edit.

No edit adds or drops a line. So each can be left out again, and a line keeps its number.
"""

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from .._running.model import Files
from .._setting.scopes import parse

_LARGEST_FILE = 256 << 10
_MOST_FILES = 20

Changes = dict[tuple[str, int], str]
"""By file and line number, the new line with its end."""
Placed = ast.stmt | ast.expr


class Edit(NamedTuple):
    what: str
    """For the marker and the student."""
    changes: Changes


class Source:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        # Not `splitlines`, which also breaks at a form feed.
        self.lines = io.StringIO(content.decode(self._encoding), newline="").readlines()

    @cached_property
    def tree(self) -> ast.Module:
        """Empty if the file does not parse."""
        return parse("".join(self.lines)) or ast.Module([], [])

    def with_changes(self, changes: Changes) -> bytes:
        lines = (changes.get((self.name, n), line) for n, line in enumerate(self.lines, 1))
        return "".join(lines).encode(self._encoding, "backslashreplace")

    def text_of(self, node: Placed) -> str:
        before, after = self._around(node)
        whole = "".join(self.lines[node.lineno - 1 : node.end_lineno])
        return whole[len(before) : len(whole) - len(after)]

    def replacing(self, texts: Iterable[tuple[Placed, str]]) -> Changes:
        """The nodes may not overlap, and no text may have more lines than its node."""
        lines = dict(enumerate(self.lines, 1))
        # From the end, so that the columns of the others stay true.
        for node, text in sorted(texts, key=lambda pair: _start(pair[0]), reverse=True):
            numbers = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            before = lines[numbers[0]].encode()[: node.col_offset].decode()
            after = lines[numbers[-1]].encode()[node.end_col_offset :].decode()
            new = io.StringIO(before + text + after, newline="").readlines()
            new += [_line_end(self.lines[0])] * (len(numbers) - len(new))
            lines.update(zip(numbers, new, strict=False))
        return {(self.name, n): line for n, line in lines.items() if line != self.lines[n - 1]}

    def without(self, statements: Iterable[ast.stmt]) -> Changes:
        """They are turned into comments where they have their lines to themselves."""
        return self.replacing((each, self._silenced(each)) for each in statements)

    def _silenced(self, statement: ast.stmt) -> str:
        before, after = self._around(statement)
        if before.strip() or after.partition("#")[0].strip():
            return "pass"
        first, *rest = io.StringIO(self.text_of(statement), newline="").readlines()
        opening = "pass  # " if before else "# "  # a block cannot be empty
        return opening + first + "".join(f"{before}# {line.removeprefix(before)}" for line in rest)

    def _around(self, node: Placed) -> tuple[str, str]:
        """The rest of its first line, and of its last."""
        first, last = self.lines[node.lineno - 1], self.lines[(node.end_lineno or node.lineno) - 1]
        return (
            first.encode()[: node.col_offset].decode(),
            last.encode()[node.end_col_offset :].decode(),
        )


def sources_of(files: Files, module: str) -> dict[str, Source]:
    """The module first. What cannot be read as Python's text is left out."""
    names = sorted(files, key=lambda name: (name != f"{module}.py", name))
    sources = {}
    for name in [name for name in names if name.endswith(".py")][:_MOST_FILES]:
        if len(files[name]) <= _LARGEST_FILE:
            with suppress(SyntaxError, ValueError, LookupError):
                sources[name] = Source(name, files[name])
    return sources


def edited(files: Files, edits: Iterable[Edit]) -> Files:
    changes = {place: line for edit in edits for place, line in edit.changes.items()}
    names = {name for name, _ in changes}
    return files | {name: Source(name, files[name]).with_changes(changes) for name in names}


def tokens_of(text: str) -> Iterator[tokenize.TokenInfo]:
    """As far as they can be told apart."""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        yield from tokenize.generate_tokens(io.StringIO(text, newline=None).readline)


def place_of(source: Source, line: int) -> str:
    return f"{source.name}, line {line}"


def _start(node: Placed) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :] or "\n"
