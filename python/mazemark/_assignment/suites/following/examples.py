"""Analysing the examples of a doctest, and the test cells of a notebook."""

import ast
import doctest
import re
from collections.abc import Iterator
from contextlib import suppress

from ...._core.source import parse
from ..files import SuiteFile, without_hidden_tests
from .assertions import loosely
from .leeway import Aspect, Check, Finding
from .names import FileNames
from .slicing import Trace
from .symbols import Budget, Scope, call_of, called
from .unrolling import UNREADABLE, Unroller

_REPR_OF_AN_OBJECT = re.compile(r"[A-Z]\w*\(.*\)")


def cell_runs(file: SuiteFile, module: str, budget: Budget) -> Iterator[tuple[str, list[Finding]]]:
    """Yield the id and the findings of each test cell.

    Later cells continue from only a cell's public part, so that their cases hold no secret.
    """
    names = FileNames(file.tree, module, shares_names=True)
    trace, scope = Trace(budget), Scope()
    with suppress(*UNREADABLE):
        for key, code in file.sources.items():
            if key in file.points:
                unroller = Unroller(names, budget, trace.continued())
                unroller.run(_statements(code), scope.copy())
                yield key, unroller.findings()
            Unroller(names, budget, trace).run(_statements(without_hidden_tests(code)), scope)


def doctest_runs(
    file: SuiteFile, module: str, budget: Budget
) -> Iterator[tuple[str, list[Finding]]]:
    names = FileNames(file.tree, module, shares_names=file.path.lower().endswith(".py"))
    for key, text in file.sources.items():
        with suppress(*UNREADABLE):
            examples = doctest.DocTestParser().get_examples(text)
            docstring = _Docstring(Unroller(names, budget), examples, file.doctest_flags)
            yield key, docstring.findings()


class _Docstring:
    def __init__(self, unroller: Unroller, examples: list[doctest.Example], flags: int) -> None:
        self._unroller, self._scope, self._flags = unroller, Scope(), flags
        run = (each for each in examples if not self._is_on(doctest.SKIP, each))
        self._examples = [(each, body) for each in run if (body := _statements(each.source))]
        shown = (body[-1] for each, body in self._examples if each.want and not each.exc_msg)
        # An example with no output is only an action, unless other examples show its function's
        # value.
        self._answering = {called(node) for last in shown for node in ast.walk(last)} - {""}

    def findings(self) -> list[Finding]:
        unroller, scope = self._unroller, self._scope
        for example, (*earlier, last) in self._examples:
            if example.exc_msg:
                error = example.exc_msg.partition(":")[0].strip().rpartition(".")[2]
                unroller.expect(error if error.isidentifier() else "", [*earlier, last], scope)
            elif isinstance(last, ast.Expr) and (
                example.want or called(last.value) in self._answering
            ):
                unroller.run(earlier, scope)
                unroller.check(self._checks(unroller.resolver.resolved(last.value, scope), example))
            else:
                unroller.run([*earlier, last], scope)
        return unroller.findings()

    def _checks(self, value: ast.expr, example: doctest.Example) -> list[Check]:
        want = example.want.strip() or "None"
        literal = _literal(want)
        if self._is_on(doctest.ELLIPSIS, example) and "..." in want:
            return [loosely(value)]
        match value:
            case ast.Call(ast.Name("print"), [number], []) if literal and _has_a_float(literal):
                value = number  # the last digits of a float may differ
            case ast.Call(ast.Name("print")):
                literal = None
            case _ if _REPR_OF_AN_OBJECT.fullmatch(want):
                value = call_of("repr", value)
        if self._is_on(doctest.NORMALIZE_WHITESPACE, example) and not literal:
            return [Check(value, waives=Aspect.SPELLING)]
        return self._unroller.assertions.of_value(value, literal or ast.Constant(want))

    def _is_on(self, flag: int, example: doctest.Example) -> bool:
        return example.options.get(flag, bool(self._flags & flag))


def _statements(code: str) -> list[ast.stmt]:
    return tree.body if (tree := parse(code)) else []


def _literal(text: str) -> ast.expr | None:
    match _statements(text):
        case [ast.Expr(value)] if not any(isinstance(n, ast.Name) for n in ast.walk(value)):
            return value
    return None


def _has_a_float(literal: ast.expr) -> bool:
    return any(isinstance(getattr(node, "value", 0), float) for node in ast.walk(literal))
