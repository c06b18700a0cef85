"""Edit a submission's code line by line.

No edit adds or removes a line. So each edit can be undone separately, and every line keeps its
number.
"""

import ast
import io
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from .._core.diagnosis.names import own_code
from .._core.notebooks import place_of
from .._core.runs import Files
from .._core.source import parse, quiet_compiler, source_encoding

Changes = dict[tuple[str, int], str]
"""The new text of each changed line, with its line end, by file and line number."""
Placed = ast.stmt | ast.expr


class Edit(NamedTuple):
    what: str
    """A description of the slip, for the marker and the student."""
    changes: Changes


class Source:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self._saved = content.splitlines(keepends=True)
        self._encoding = source_encoding(content).removesuffix("-sig")
        # Decode line by line, so that each line stays paired with its bytes.
        self.lines = [line.decode(self._encoding, "replace") for line in self._saved]
        self.lines[:1] = [line.removeprefix("\ufeff") for line in self.lines[:1]]

    @cached_property
    def tree(self) -> ast.Module:
        """The syntax tree, which is empty if the file does not parse."""
        return parse("".join(self.lines)) or ast.Module([], [])

    def with_changes(self, changes: Changes) -> bytes:
        """Return the file with the changes made. The other lines keep their bytes."""
        lines = list(self._saved)
        for (name, number), line in changes.items():
            if name == self.name:
                lines[number - 1] = line.encode(self._encoding, "backslashreplace")
        return b"".join(lines)

    def place(self, line: int) -> str:
        return str(
            place_of({self.name: "".join(self.lines).encode(errors="replace")}, self.name, line)
        )

    def text_of(self, node: Placed) -> str:
        before, after = self._around(node)
        whole = "".join(self.lines[node.lineno - 1 : node.end_lineno])
        return whole[len(before) : len(whole) - len(after)]

    def replacing(self, texts: Iterable[tuple[Placed, str]]) -> Changes:
        """Replace nodes by texts. The nodes may not overlap, and no text may add a line."""
        lines = dict(enumerate(self.lines, 1))
        # Work backwards, so that the columns of the other nodes stay valid.
        for node, text in sorted(texts, key=lambda pair: (-pair[0].lineno, -pair[0].col_offset)):
            numbers = range(node.lineno, (node.end_lineno or node.lineno) + 1)
            before = lines[numbers[0]].encode()[: node.col_offset].decode()
            after = lines[numbers[-1]].encode()[node.end_col_offset :].decode()
            new = io.StringIO(before + text + after, newline="").readlines()
            new += [_line_end(self.lines[0])] * (len(numbers) - len(new))
            lines.update(zip(numbers, new, strict=False))
        return {(self.name, n): line for n, line in lines.items() if line != self.lines[n - 1]}

    def without(self, statements: Iterable[ast.stmt]) -> Changes:
        """Turn the statements into comments, or into `pass` where they share a line."""
        return self.replacing((node, self._silenced(node)) for node in statements)

    def _silenced(self, statement: ast.stmt) -> str:
        before, after = self._around(statement)
        if before.strip() or after.partition("#")[0].strip():
            return "pass"
        first, *rest = io.StringIO(self.text_of(statement), newline="").readlines()
        opening = "pass  # " if before else "# "  # a block cannot be empty
        return opening + first + "".join(f"{before}# {line.removeprefix(before)}" for line in rest)

    def _around(self, node: Placed) -> tuple[str, str]:
        """Return the text before the node on its first line, and after it on its last."""
        # Before Python 3.12, a node in an f-string may be placed in the middle of a character.
        first, last = self.lines[node.lineno - 1], self.lines[(node.end_lineno or node.lineno) - 1]
        return (
            first.encode()[: node.col_offset].decode(errors="replace"),
            last.encode()[node.end_col_offset :].decode(errors="replace"),
        )


def sources_of(files: Files, modules: Iterable[str]) -> dict[str, Source]:
    """Return the files that a fix may change, the main module first."""
    return {name: Source(name, content) for name, content in own_code(files, modules).items()}


def edited(files: Files, edits: Iterable[Edit]) -> Files:
    changes = {place: line for edit in edits for place, line in edit.changes.items()}
    names = {name for name, _ in changes}
    return files | {name: Source(name, files[name]).with_changes(changes) for name in names}


def tokens_of(text: str) -> Iterator[tokenize.TokenInfo]:
    """Yield the text's tokens, up to the first error."""
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        yield from tokenize.generate_tokens(io.StringIO(text, newline=None).readline)


def syntax_error(text: str) -> SyntaxError | None:
    try:
        with quiet_compiler():
            ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError):
        return SyntaxError()
    return None


def bound_name(node: ast.AST) -> str | None:
    """Return the name that the node binds, if it binds one."""
    match node:
        case ast.Name(name, ast.Store()) | ast.arg(name):
            return name
        case ast.alias(name, asname):
            return asname or name.partition(".")[0]
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :] or "\n"
