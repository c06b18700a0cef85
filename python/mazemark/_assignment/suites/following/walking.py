"""Finding the unittest or pytest tests in a file, and analysing each with its set-up."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cache
from itertools import product

from .leeway import Finding
from .names import FileNames, assignments_in
from .symbols import Budget, Instance, Scope, Unknown, Variable, called, name_of, value_of
from .tables import items_of
from .unrolling import UNREADABLE, Unroller

_Lineage = tuple[ast.ClassDef, ...]
_Functions = dict[str, ast.FunctionDef]
_HARMLESS_DECORATORS = {"weight", "number", "visibility", "tags", "hide_errors", "timeout"}
_HARMFUL_MARKS = {"skip", "skipif", "xfail", "usefixtures"}
_ONCE = "setUpClass", "setup_class"
_EACH_TIME = "setUp", "setup_method", "setup"


class Walker:
    def __init__(self, tree: ast.Module, module: str, budget: Budget) -> None:
        self._tree, self._budget = tree, budget
        self._names = FileNames(tree, module, shares_names=False)
        self._classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}
        self._marks = {c: c.decorator_list + _marks_in(c.body) for c in self._classes.values()}
        self._at_top = _functions_in(tree.body)
        self._members = cache(self._members_of)

    def runs(self) -> Iterator[tuple[str, list[Finding]]]:
        """Yield each test's name and findings, once for each set of its parameters."""
        of_file = _marks_in(self._tree.body)
        for classes, name, test in self._tests():
            marks = [*test.decorator_list, *of_file, *(m for c in classes for m in self._marks[c])]
            with suppress(*UNREADABLE):
                for rows in product(*map(self._rows, marks)):
                    given = {name: value for row in rows for name, value in row.items()}
                    yield name, self._run(test, classes, given)

    def _tests(self) -> Iterator[tuple[_Lineage, str, ast.FunctionDef]]:
        for name, function in self._at_top.items():
            if name.startswith("test") and not _fixture_mark(function):
                yield (), name, function
        for name, node in self._classes.items():
            classes = self._lineage(node)
            bases = (name_of(base) for each in classes for base in each.bases)
            if name.startswith("Test") or any("Test" in base for base in bases):
                for method, function in _methods_of(classes).items():
                    if method.startswith("test") and not _fixture_mark(function):
                        yield classes, f"{name}::{method}", function

    def _lineage(self, node: ast.ClassDef) -> _Lineage:
        """Return a class and its bases in this file, the nearest first."""
        classes = [node]
        for each in classes:  # the list grows during the loop
            bases = filter(None, (self._classes.get(name_of(base)) for base in each.bases))
            classes += [base for base in bases if base not in classes]
        self._budget.spend(sum(len(each.body) for each in classes))
        return tuple(classes)

    def _members_of(self, classes: _Lineage) -> tuple[_Functions, _Functions]:
        """Return the methods and the fixtures that a test in these classes has."""
        self._budget.spend(len(self._at_top))
        methods = _methods_of(classes)
        return methods, {
            name: f for name, f in (self._at_top | methods).items() if _fixture_mark(f)
        }

    def _rows(self, mark: ast.expr) -> list[dict[str, ast.expr]]:
        """Return the parameters that a decorator gives to each run of its test."""
        if not isinstance(mark, ast.Call) or called(mark) != "parametrize":
            return [{}] if _is_harmless(mark) else []
        if len(mark.args) < 2 or any(keyword.arg == "indirect" for keyword in mark.keywords):
            return []
        unroller = Unroller(self._names, self._budget)
        resolver, trace = unroller.resolver, unroller.trace
        heading, table = (resolver.resolved(a, Scope(), enters=False) for a in mark.args[:2])
        titles = getattr(heading := value_of(heading), "elts", [heading])
        names = re.findall(r"\w+", " ".join(str(getattr(each, "value", "")) for each in titles))
        rows = []
        for row in items_of(table, trace) or ():
            if isinstance(row, ast.Call) and called(row) == "param":
                cells = None if any(k.arg == "marks" for k in row.keywords) else row.args
            else:
                is_bare = len(names) == 1 and isinstance(heading, ast.Constant)
                cells = [row] if is_bare else items_of(row, trace)
            if cells and len(cells) == len(names):
                rows.append(dict(zip(names, cells, strict=True)))
        return rows

    def _run(
        self, test: ast.FunctionDef, classes: _Lineage, given: dict[str, ast.expr]
    ) -> list[Finding]:
        unroller, attributes = Unroller(self._names, self._budget), dict[str, ast.expr]()
        methods, fixtures = self._members(classes)
        values = {name: unroller.variable(name, v, is_row=True) for name, v in given.items()}
        values["self"] = values["cls"] = Instance("self", classes, attributes)
        self._budget.spend(1 + len(fixtures))

        def run(function: ast.FunctionDef) -> ast.expr:
            names = [parameter.arg for parameter in function.args.args]
            return unroller.run_function(function, Scope({name: fixture(name) for name in names}))

        def fixture(name: str) -> ast.expr:
            if name not in values:
                values[name] = Unknown(name)
                options = _options(function) if (function := fixtures.get(name)) else {}
                if function and "params" not in options:
                    value = unroller.variable(name, run(function))
                    is_shared = options.get("scope", "function") != "function"
                    values[name] = _if_constant(value) if is_shared else value
                elif name not in ("method", "function"):  # pytest passes these to a set-up function
                    unroller.trace.is_spoilt = True
            return values[name]

        for name in filter(methods.__contains__, _ONCE):
            run(_with_inherited(name, classes))
            attributes |= {name: _if_constant(value) for name, value in attributes.items()}
        for name in (name for name, f in fixtures.items() if _options(f).get("autouse")):
            fixture(name)
        if not classes and "setup_function" in self._at_top:
            run(self._at_top["setup_function"])
        for name in filter(methods.__contains__, _EACH_TIME):
            run(_with_inherited(name, classes))
        run(test)
        return unroller.findings()


def _with_inherited(name: str, classes: _Lineage) -> ast.FunctionDef:
    """Return a set-up method, with the base class's body in place of `super().setUp()`."""
    methods = filter(None, (_functions_in(each.body).get(name) for each in reversed(classes)))
    body: list[ast.stmt] = []
    for method in methods:
        parts = (body if called(getattr(s, "value", s)) == name else [s] for s in method.body)
        body = [statement for part in parts for statement in part]
    whole = copy(method)
    whole.body = body
    return whole


def _marks_in(body: list[ast.stmt]) -> list[ast.expr]:
    marks = assignments_in(body).get("pytestmark")
    return getattr(marks, "elts", [marks]) if marks else []


def _if_constant(value: ast.expr) -> ast.expr:
    """Return a shared value if it is constant. Any other depends on which tests ran before."""
    return Unknown() if isinstance(value, Variable) and not value.is_constant else value


def _functions_in(body: list[ast.stmt]) -> _Functions:
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef)}


def _methods_of(classes: _Lineage) -> _Functions:
    return _functions_in([node for each in reversed(classes) for node in each.body])


def _fixture_mark(function: ast.FunctionDef) -> ast.expr | None:
    return next(
        (d for d in function.decorator_list if (called(d) or name_of(d)) == "fixture"), None
    )


def _options(fixture: ast.FunctionDef) -> dict[str | None, object]:
    keywords = getattr(_fixture_mark(fixture), "keywords", ())
    return {keyword.arg: getattr(keyword.value, "value", True) for keyword in keywords}


def _is_harmless(decorator: ast.expr) -> bool:
    match decorator.func if isinstance(decorator, ast.Call) else decorator:
        case ast.Attribute(owner, name) if name_of(owner) == "mark":
            return name not in _HARMFUL_MARKS
        case other:
            return name_of(other) in _HARMLESS_DECORATORS
