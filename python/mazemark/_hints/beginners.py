"""Make mutants that fix typical beginners' bugs. The audit does not use them.

An ordinary mutant changes one token. A beginner more often returns inside a loop, returns nothing
after it, tests for too many but not for too few, or writes a statement that does nothing.
"""

import ast
from collections.abc import Iterator, Sequence
from copy import deepcopy

from .._mutation.mutants import Code, Mutant, Site, replaced

_MOST_RESULTS = 6
_FURTHER_COMPARISONS: dict[type[ast.cmpop], list[type[ast.cmpop]]] = {
    **{operator: [ast.Eq, ast.NotEq] for operator in (ast.Lt, ast.Gt)},
    ast.LtE: [ast.Gt, ast.NotEq],
    ast.GtE: [ast.Lt, ast.NotEq],
    ast.Eq: [ast.Lt, ast.Gt],
    ast.NotEq: [ast.LtE, ast.GtE],
}
_MOST_NODES = 300  # the size limit for a statement that a mutant copies


def beginners_mutants(sites: Sequence[Site], after: int) -> list[Mutant]:
    """Return the mutants, numbered from `after` + 1."""
    changes = [(site, new) for site in sites for new in _in_place(site)]
    for site in filter(_can_be_copied, filter(_ends_its_function, sites)):
        changes += _with_later_return(site)
    likely = len(changes)
    changes += ((site, new) for site in sites for new in _further_off(site))
    return [
        Mutant(after + 1 + n, site, new, is_likely=n < likely)
        for n, (site, new) in enumerate(changes)
    ]


def is_a_stub(site: Site) -> bool:
    """Return whether the site is the whole body of a function that is not written yet."""
    match site.node:
        case ast.Pass() | ast.Return(value=None):
            return _statements(site.function) == [site.node]
    return False


def ends_a_loop_at_once(site: Site) -> bool:
    """Return whether the site is a `return` that ends its `for` loop in the first iteration."""
    match site:
        case Site(ast.Return(), ast.For() as loop, "body"):
            return not any(isinstance(node, ast.Continue) for node in ast.walk(loop))
    return False


def _in_place(site: Site) -> Iterator[Code]:
    match node := site.node:
        case ast.Compare(
            ops=[ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as operator],
            comparators=[ast.Constant(value=int(limit))],
        ):
            # The last number on each side of the limit: `n > 1` may mean `n != 1`, or `n == 2`.
            below = limit - 1 if isinstance(operator, ast.Lt | ast.GtE) else limit
            is_upward = isinstance(operator, ast.Gt | ast.GtE)
            outside, inside = (below, below + 1) if is_upward else (below + 1, below)
            yield replaced(node, ops=[ast.NotEq()], comparators=[ast.Constant(outside)])
            yield replaced(node, ops=[ast.Eq()], comparators=[ast.Constant(inside)])
        case ast.Expr(value=ast.Attribute() | ast.Name() as function):
            yield ast.Expr(ast.Call(function, [], []))
        case ast.Expr(value=ast.Compare(left=ast.Name(id=name), ops=[ast.Eq()]) as comparison):
            # Else the name would become local, even with the mutant off.
            if _binds(site.function, name):
                yield ast.Assign([ast.Name(name, ast.Store())], comparison.comparators[0])


def _further_off(site: Site) -> Iterator[Code]:
    """Yield the commonest numbers and comparisons, where the usual mutants do not reach them."""
    match node := site.node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool):
            numbers = [1] if isinstance(site.parent, ast.BinOp) else [0, 1]  # 0 wipes out a product
            yield from (ast.Constant(other) for other in numbers if abs(other - value) > 1)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int())):
            yield from map(ast.Constant, (0, 1))
        case ast.Compare(ops=[operator]):
            for other in _FURTHER_COMPARISONS.get(type(operator), ()):
                yield replaced(node, ops=[other()])


def _binds(function: ast.AST, name: str) -> bool:
    for node in ast.walk(function):
        match node:
            case ast.arg(arg=bound) | ast.Name(id=bound, ctx=ast.Store()) if bound == name:
                return True
    return False


def _ends_its_function(site: Site) -> bool:
    is_compound = isinstance(site.node, ast.For | ast.If)
    return is_compound and _statements(site.function)[-1:] == [site.node]


def _statements(function: ast.AST) -> list[ast.stmt]:
    """Return a function's statements, without docstrings, which beginners also leave at its end."""
    body = function.body if isinstance(function, ast.FunctionDef) else []
    return [s for s in body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]


def _can_be_copied(site: Site) -> bool:
    """Return whether a copy is small, compiles and should end, since its steps are not counted."""
    parts = list(ast.walk(site.node))
    unfit = ast.While, ast.Global, ast.Nonlocal, ast.FunctionDef, ast.AsyncFunctionDef
    return len(parts) <= _MOST_NODES and not any(isinstance(part, unfit) for part in parts)


def _with_later_return(last: Site) -> Iterator[tuple[Site, Code]]:
    """Yield a function's last statement followed by a `return`, either its own or a new one."""
    returns = [node for node in ast.walk(last.node) if isinstance(node, ast.Return) and node.value]
    if not returns:
        return
    if isinstance(last.node, ast.For):
        for early in returns[-_MOST_RESULTS:]:
            blamed = last._replace(line=last.line._replace(line=early.lineno))
            skipped = {id(early): ast.copy_location(ast.Pass(), early)}
            yield blamed, _both(deepcopy(last.node, skipped), early.value)
    assert isinstance(last.function, ast.FunctionDef)
    usual = ["False", "True", *(f"len({each.arg})" for each in last.function.args.args)]
    results = [each.value for each in returns[-_MOST_RESULTS:]]
    results += [ast.parse(text, mode="eval").body for text in usual[:_MOST_RESULTS]]
    for result in {ast.dump(result): result for result in results if result}.values():
        yield last, _both(last.node, result)


def _both(statement: Code, result: ast.expr | None) -> Code:
    assert isinstance(statement, ast.stmt)
    return ast.If(ast.Constant(value=True), [statement, ast.Return(result)], [])
