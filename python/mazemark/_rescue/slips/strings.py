"""Change the text of a string in the code, and nothing else."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..._core.source import parse

String = ast.Constant | ast.JoinedStr

_DECIDING_CALLS = {
    *("open", "getattr", "hasattr", "setattr", "eval", "exec", "Path", "with_suffix"),
    *("split", "rsplit", "partition", "rpartition", "strip", "lstrip", "rstrip", "replace"),
    *("startswith", "endswith", "find", "index", "count", "removeprefix", "removesuffix"),
    *("compile", "match", "fullmatch", "search", "findall", "sub"),
}


class Substitution(NamedTuple):
    old: str
    new: str

    def apply(self, text: str) -> str:
        """Substitute whole words only, and leave text that is already correct."""
        start = r"(?<![^\W\d])" if self.old[0].isalpha() else ""
        end = r"(?![^\W\d])" if self.old[-1].isalpha() else ""
        right = re.escape(self.new) + "|" if self.old in self.new else ""
        return re.sub(right + start + re.escape(self.old) + end, lambda _: self.new, text)


def output_strings(tree: ast.Module) -> Iterator[String]:
    """Yield the strings that may be printed, written or raised, and do not affect the logic."""
    parts = (part for node in ast.walk(tree) for part in _deciding_parts(node))
    variables = {ast.unparse(part) for part in parts if isinstance(part, ast.Name | ast.Attribute)}
    return _undeciding_strings(tree, variables)


def _undeciding_strings(node: ast.AST, deciding_variables: set[str]) -> Iterator[String]:
    match node:
        case ast.JoinedStr() | ast.Constant(str()):
            yield node
            return
        case ast.pattern() | ast.Expr(ast.Constant()):
            return
        case ast.Assign(targets, ast.Constant() | ast.List() | ast.Tuple() | ast.Set()):
            if deciding_variables.intersection(map(ast.unparse, targets)):
                return
    deciding = _deciding_parts(node)
    for child in ast.iter_child_nodes(node):
        if child not in deciding:
            yield from _undeciding_strings(child, deciding_variables)


def _deciding_parts(node: ast.AST) -> set[ast.AST | None]:
    match node:
        case ast.Compare(left, _, others):
            return {left, *others}
        case ast.Subscript(slice=index):
            return {index}
        case ast.Dict(keys=keys):
            return {*keys}
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), args) if name in _DECIDING_CALLS:
            return {*args}
        case ast.Call(ast.Attribute(attr="get"), [key, *_]):
            return {key}
    return set()


def texts_in(string: ast.AST) -> list[str]:
    return [str(piece.value) for piece in _pieces(string)]


def substituted(code: str, substitution: Substitution) -> str | None:
    """Substitute in a string's code, keeping its quotes and layout, or else return `None`."""
    if not any(spelling in code for spelling in _spellings(substitution.old)):
        return None
    if not (wanted := parse(f"({code})")):
        return None
    unchanged = ast.dump(wanted)
    for piece in _pieces(wanted):
        piece.value = substitution.apply(str(piece.value))
    for node in ast.walk(wanted):
        if isinstance(node, ast.JoinedStr):  # the parser gives it no empty pieces
            node.values = [part for part in node.values if getattr(part, "value", None) != ""]
    if (goal := ast.dump(wanted)) == unchanged:
        return None
    for candidate in _respellings(code, substitution):
        is_as_long = candidate.count("\n") == code.count("\n")
        if is_as_long and (tree := parse(f"({candidate})")) and ast.dump(tree) == goal:
            return candidate
    return None


def _respellings(code: str, substitution: Substitution) -> Iterator[str]:
    """Yield ways to substitute, since a word may also be in an f-string's braces or after `\\n`."""
    for old, new in zip(*map(_spellings, substitution), strict=True):
        yield Substitution(old, new).apply(code)
        yield code.replace(old, new)
        for match in re.finditer(re.escape(old), code):
            yield code[: match.start()] + new + code[match.end() :]


def _spellings(text: str) -> list[str]:
    escaped = text.replace("\\", "\\\\").replace("\n", "\\n").replace("\t", "\\t")
    in_braces = escaped.replace("{", "{{").replace("}", "}}")
    return [text, escaped, text.replace("\n", "\r\n"), in_braces]


def _pieces(node: ast.AST) -> Iterator[ast.Constant]:
    """Yield the pieces of fixed text. In an f-string's braces, only possible output counts."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif isinstance(node, ast.FormattedValue):
        for string in _undeciding_strings(node.value, set()):
            yield from _pieces(string)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _pieces(child)
