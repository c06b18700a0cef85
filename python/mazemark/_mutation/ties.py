"""Tie breakers: mutants that settle a tie in another way, as a correct program might.

Where one of them changes an answer, that answer may be an accident of how the model is written.
"""

import ast
import re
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
_DISTINCT_BACKWARDS = "[*(lambda s: {repr(x): x for x in s})(_0).values()][::-1]"
_FIRST_OF_A_PAIR = "lambda x: x[0] if type(x) in (tuple, list) and x else x"
_BACKWARDS_SET = "type('set', (set,), {'__iter__': lambda s: iter([*set.__iter__(s)][::-1])})(_0)"
_LAST_INDEX = (
    "(lambda s, x: s.index(x) if type(s) is str else len(s) - 1 - s[::-1].index(x))(_0, _1)"
)


def tie_breakers(sites: Sequence[Site], first_number: int = 1) -> dict[Mutant, str]:
    """Return the mutants, each with what an answer depends on if that mutant changes it."""
    found: dict[Mutant, str] = {}
    for site in sites:
        for new, what in chain(_other_ways(site.node), _other_search(site), _other_rounding(site)):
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
        case ast.Call(ast.Name("max" | "min" | "sorted"), [items]) if _may_be_pairs(items):
            for order in "sorted(_0)", "sorted(_0)[::-1]":
                key = ast.copy_location(ast.keyword("key", _filled(_FIRST_OF_A_PAIR, node)), node)
                arguments = [_filled(order, node, items)]
                yield replaced(node, args=arguments, keywords=[*node.keywords, key]), _EQUAL_ITEMS


def _other_rounding(site: Site) -> Iterator[tuple[Code, str]]:
    """Yield a number a little larger and a little smaller, if it is about to be rounded."""
    match site.parent:
        case ast.Call(ast.Name("round"), [number, *_]):
            is_rounded = site.node is number
        case ast.FormattedValue() | ast.Call(ast.Name("format") | ast.Attribute(attr="format")):
            is_rounded = site.field != "func" and _has_decimals(site.parent)
        case ast.BinOp(left, ast.Mod(), number):
            is_rounded = site.node is number and _has_decimals(left)
        case _:
            is_rounded = False
    if is_rounded and isinstance(site.node, ast.expr):
        for nudged in "_0 + 1e-9", "_0 - 1e-9":
            yield _filled(nudged, site.node, site.node), "which way a half is rounded"


def _has_decimals(format: ast.AST) -> bool:
    texts = (node.value for node in ast.walk(format) if isinstance(node, ast.Constant))
    return any(isinstance(text, str) and re.search(r"\.\d+[f%]", text) for text in texts)


def _may_be_pairs(items: ast.expr) -> bool:
    """Return whether the items may be pairs, whose ties are broken by their second parts."""
    match items:
        case ast.ListComp(item) | ast.GeneratorExp(item):
            return isinstance(item, ast.Tuple | ast.List)
    return isinstance(items, ast.Name | ast.Call)


def _other_search(site: Site) -> Iterator[tuple[Code, str]]:
    """Yield a loop's iterable reversed, if the loop stops at the first matching item."""
    node, loop = site.node, site.parent
    if not (isinstance(loop, ast.For) and node is loop.iter):
        return
    results = (each.value for each in ast.walk(loop) if isinstance(each, ast.Return))
    stops = any(isinstance(each, ast.Break) for each in ast.walk(loop))
    if stops or any(result and not isinstance(result, ast.Constant) for result in results):
        what = f"which item of `{ast.unparse(node)}` is taken, where several fit"
        match node:
            case ast.Name() | ast.Call(ast.Name("range")):
                yield _filled("_0[::-1]", node, node), what
            case ast.Call(ast.Name("enumerate") | ast.Attribute(attr="items" | "combinations")):
                yield _filled("[*_0][::-1]", node, node), what


def _is_fixed(node: ast.expr) -> bool:
    """Return whether an expression is made of constants alone, such as `-1` and `LIMIT`."""
    return all(part.id.isupper() for part in ast.walk(node) if isinstance(part, ast.Name))


def _has_key(call: ast.Call) -> bool:
    return any(keyword.arg == "key" for keyword in call.keywords)


def _filled(template: str, place: ast.AST, *parts: ast.expr) -> ast.expr:
    """Return the template's expression, positioned at `place`, with `parts` for `_0` and `_1`."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return parts[int(node.id[1])] if node.id.startswith("_") else node

    tree = ast.parse(template, mode="eval")
    for node in ast.walk(tree):
        ast.copy_location(node, place)
    Filler().visit(tree)
    return tree.body
