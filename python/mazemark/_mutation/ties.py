"""Mutants that settle a tie in another way, as an equally right program might.

Where one of them changes an answer, that answer may be an accident of how the model is written.
"""

import ast
from collections.abc import Iterator, Sequence
from itertools import chain

from .mutants import Code, Mutant, Site, replaced

_OTHER_STRICTNESS: dict[type[ast.AST], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}
_EQUAL_ITEMS = "which of several equal items comes first"
_FIRST_FOUND = "which of several fitting items is found first"
_DISTINCT_BACKWARDS = "[*(lambda s: {repr(x): x for x in s})(_0).values()][::-1]"
_BACKWARDS_SET = "type('set', (set,), {'__iter__': lambda s: iter([*set.__iter__(s)][::-1])})(_0)"
_LAST_INDEX = (
    "(lambda s, x: s.index(x) if type(s) is str else len(s) - 1 - s[::-1].index(x))(_0, _1)"
)


def tie_breakers(sites: Sequence[Site], first_number: int = 1) -> dict[Mutant, str]:
    """Return the mutants, each with what an answer depends on if that mutant changes it."""
    found: dict[Mutant, str] = {}
    for site in sites:
        for new, what in chain(_other_ways(site.node), _other_search(site)):
            found[Mutant(first_number + len(found), site, new, is_likely=True)] = what
    return found


def _other_ways(node: Code) -> Iterator[tuple[Code, str]]:
    match node:
        case ast.Compare(left, [operator], [right]) if type(operator) in _OTHER_STRICTNESS:
            if not (_is_fixed(left) or _is_fixed(right)):  # a task states its own thresholds
                other = replaced(node, ops=[_OTHER_STRICTNESS[type(operator)]()])
                yield other, f"how a tie is settled in `{ast.unparse(node)}`"
        case ast.Call(ast.Name("max" | "min" | "sorted" as name), [_, *_] as items) if _has_key(
            node
        ):
            template = "[*_0][::-1]" if name == "sorted" else _DISTINCT_BACKWARDS
            backwards = items[::-1] if items[1:] else [_filled(template, node, items[0])]
            if not isinstance(items[0], ast.Starred):
                yield replaced(node, args=backwards), _EQUAL_ITEMS
        case ast.Call(ast.Attribute(items, "sort")) if _has_key(node):
            yield _filled("_0.reverse() or _1", node, items, node), _EQUAL_ITEMS
        case ast.Call(ast.Attribute(counter, "most_common") as method):
            backwards_counter = _filled("type(_0)(dict([*_0.items()][::-1]))", node, counter)
            yield replaced(node, func=replaced(method, value=backwards_counter)), _EQUAL_ITEMS
        case ast.Call(ast.Attribute(items, "index"), [item]) if not isinstance(item, ast.Starred):
            yield _filled(_LAST_INDEX, node, items, item), _EQUAL_ITEMS
        case ast.Call(ast.Name("set")) | ast.SetComp() | ast.Set():
            yield _filled(_BACKWARDS_SET, node, node), "the order of a set"
        case ast.Call(ast.Name("round"), [number, *rest]) if not isinstance(number, ast.Starred):
            for nudged in "_0 + 1e-9", "_0 - 1e-9":
                arguments = [_filled(nudged, node, number), *rest]
                yield replaced(node, args=arguments), "which way a half is rounded"


def _other_search(site: Site) -> Iterator[tuple[Code, str]]:
    """Yield what a loop goes through backwards, if it stops at the first item that will do."""
    node, loop = site.node, site.parent
    if not (isinstance(loop, ast.For) and node is loop.iter):
        return
    if any(isinstance(each, ast.Return | ast.Break) for each in ast.walk(loop)):
        match node:
            case ast.Name() | ast.Call(ast.Name("range")):
                yield _filled("_0[::-1]", node, node), _FIRST_FOUND
            case ast.Call(ast.Name("enumerate") | ast.Attribute(attr="items" | "combinations")):
                yield _filled("[*_0][::-1]", node, node), _FIRST_FOUND


def _is_fixed(node: ast.expr) -> bool:
    """Tell whether an expression is made of constants alone, such as `-1` and `LIMIT`."""
    return all(part.id.isupper() for part in ast.walk(node) if isinstance(part, ast.Name))


def _has_key(call: ast.Call) -> bool:
    return any(keyword.arg == "key" for keyword in call.keywords)


def _filled(template: str, place: ast.AST, *parts: ast.expr) -> ast.expr:
    """Return the template's expression at a node's place, with the parts for `_0` and `_1`."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts[int(node.id[1])] if node.id.startswith("_") else node

    tree = ast.parse(template, mode="eval")
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    Filler().visit(tree)
    return tree.body
