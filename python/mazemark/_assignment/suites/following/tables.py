"""Reading the rows and cells of a test's literal tables."""

import ast

from .slicing import Trace
from .symbols import Variable, calls_own, number_in, rebuilt, value_of

_LONGEST_RANGE = 100  # later iterations of such a loop show nothing new


def items_of(node: ast.expr, trace: Trace) -> list[ast.expr] | None:
    """Return the items that a loop over `node` would get, if the test's code spells them out."""
    if isinstance(node, Variable):
        has_objects = not node.is_row and calls_own(node.value)  # these must not be created twice
        if has_objects or not trace.is_untouched(node):
            return None
    match value_of(node):
        case ast.List(items) | ast.Tuple(items):
            return None if any(isinstance(item, ast.Starred) for item in items) else items
        case ast.Constant(str(text)):
            return [ast.Constant(letter) for letter in text[:_LONGEST_RANGE]]
        case ast.Dict(keys) if None not in keys:
            return list(filter(None, keys))
        case ast.Call(ast.Attribute(owner, "items"), []) if found := items_of(owner, trace):
            return _zipped([found, getattr(value_of(owner), "values", [])])
        case ast.Call(ast.Name("range"), [_, *_] as arguments, []) if len(arguments) <= 3:
            bounds = [n for each in arguments if isinstance(n := number_in(each), int)]
            if len(bounds) == len(arguments) and 0 not in bounds[2:]:
                return _numbers(range(*bounds)[:_LONGEST_RANGE])
        case ast.Call(ast.Name("zip"), [_, *_] as arguments, [] | [ast.keyword("strict")]):
            columns = [column for each in arguments if (column := items_of(each, trace))]
            if len(columns) == len(arguments):
                return _zipped(columns)
        case ast.Call(ast.Name("enumerate"), [table, *starts], keywords):
            start = [*map(number_in, [*starts, *(keyword.value for keyword in keywords)]), 0][0]
            if isinstance(start, int) and (rows := items_of(table, trace)):
                return _zipped([_numbers(range(start, start + len(rows))), rows])
    return None


def cell_of(row: Variable, key: ast.expr, trace: Trace) -> Variable | None:
    """Return a cell like `case["input"]` as its own variable, so a case needs no whole row."""
    if not (row.is_constant and (items := items_of(row, trace))):
        return None
    copy = rebuilt(row.value, lambda child: child)  # copied, as the table may be read again
    match copy, value_of(key):
        case ast.Dict(values=cells), ast.Constant(wanted):
            places = [at for at, each in enumerate(items) if getattr(each, "value", ...) == wanted]
        case ast.List(cells) | ast.Tuple(cells), ast.Constant(int(at)) if at < len(items):
            places = [at]
        case _:
            return None
    if not places:
        return None
    if not isinstance(cell := cells[places[-1]], Variable):
        cell = cells[places[-1]] = Variable(f"{row.id}_item", cell, is_row=True)
        row.value = copy
    return cell


def _zipped(columns: list[list[ast.expr]]) -> list[ast.expr]:
    return [ast.Tuple(list(row), ast.Load()) for row in zip(*columns, strict=False)]


def _numbers(numbers: range) -> list[ast.expr]:
    return [
        ast.UnaryOp(ast.USub(), ast.Constant(-n)) if n < 0 else ast.Constant(n) for n in numbers
    ]
