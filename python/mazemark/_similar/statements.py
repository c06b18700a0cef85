"""List a file's statements in order, each with its block, whether or not the file parses."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from .._core.source import quiet_compiler
from .._util.errors import GraderError

_LONGEST_STATEMENT = 30  # lines, in a file that does not parse
_MOST_PARSED = 6 << 20  # characters, over all the attempts at such a file
_ATTEMPT = 200  # what starting the parser costs, in characters
FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
LOOPS = ast.For, ast.AsyncFor, ast.While
_COMPOUND = (
    *(*FUNCTIONS, *LOOPS, ast.ClassDef, ast.If, ast.Match),
    *(ast.With, ast.AsyncWith, ast.Try, ast.TryStar),
)


class TooDeepError(GraderError):
    def __init__(self) -> None:
        super().__init__("it is nested too deeply")


class Statement(NamedTuple):
    node: ast.stmt
    first: int
    last: int
    """The statement's last line. `first` and `last` exclude the lines of its block."""
    parent: int | None
    """The index of the statement whose block holds this one."""


def parsed_statements(content: bytes) -> list[Statement] | None:
    """Return the file's statements, or `None` if it does not parse."""
    tree = _parse(content)
    if isinstance(tree, SyntaxError):
        return None
    found: list[Statement] = []
    waiting: list[tuple[ast.stmt, int | None]] = [(node, None) for node in reversed(tree.body)]
    while waiting:  # with no recursion, since a chain of `elif` is nested
        node, parent = waiting.pop()
        last = node.end_lineno or node.lineno
        if isinstance(node, _COMPOUND):
            inner = list(_blocks(node))
            last = max(node.lineno, inner[0].lineno - 1)
            waiting += [(child, len(found)) for child in reversed(inner)]
        found.append(Statement(node, node.lineno, last, parent))
    return found


def _blocks(node: ast.AST) -> Iterator[ast.stmt]:
    for field in "body", "handlers", "cases", "orelse", "finalbody":
        for child in getattr(node, field, ()):
            if isinstance(child, ast.stmt):
                yield child
            else:
                yield from child.body


def salvaged_statements(lines: list[str]) -> list[Statement]:
    """Return the statements that parse alone. The indentation says which block each is in."""
    found: list[Statement] = []
    open_blocks: list[tuple[int, int]] = []
    at, room = 0, _MOST_PARSED
    while at < len(lines):
        if room < 0:
            raise GraderError("too much of it does not parse")
        if not (code := lines[at].strip()):
            at += 1
            continue
        indent = len(lines[at].expandtabs()) - len(lines[at].expandtabs().lstrip())
        nodes, length, parsed = _statement_from([code, *lines[at + 1 : at + _LONGEST_STATEMENT]])
        room -= parsed
        while nodes and open_blocks and _closes(code, indent, open_blocks[-1][0]):
            open_blocks.pop()
        for node in nodes:
            parent = open_blocks[-1][1] if open_blocks else None
            if isinstance(node, _COMPOUND):
                open_blocks.append((indent, len(found)))
            found.append(Statement(node, at + 1, at + length, parent))
        at += length
    return found


def _closes(code: str, indent: int, block_indent: int) -> bool:
    is_its_branch = indent == block_indent and code.startswith("elif")
    return indent <= block_indent and not is_its_branch


def _statement_from(lines: list[str]) -> tuple[list[ast.stmt], int, int]:
    """Return the statements that start at the first line, their lines, and the parser's cost."""
    text, parsed = "", 0
    for length, line in enumerate(lines, 1):
        text = f"{text}\n{line}" if length > 1 else re.sub(r"^elif\b", "if", line)
        for ending in "", "\n pass", ":\n pass":
            parsed += len(text) + _ATTEMPT
            tree = _parse(text + ending)
            if not isinstance(tree, SyntaxError):
                return tree.body, length, parsed
            is_open = "never closed" in tree.msg or "unterminated triple" in tree.msg
            if not ending and (is_open or text.endswith("\\")):
                break
        else:
            break
    return [], 1, parsed


def _parse(source: str | bytes) -> ast.Module | SyntaxError:
    try:
        with quiet_compiler():
            return ast.parse(source)
    except SyntaxError as error:
        if error.msg.startswith("too many"):  # nested parentheses, or levels of indentation
            raise TooDeepError from None
        return error
    except ValueError as error:
        return SyntaxError(str(error))
    except (RecursionError, MemoryError):
        raise TooDeepError from None
