"""Reading a file of tests without running it: its kind, its tests' code, and its public part."""

import ast
import doctest
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from inspect import cleandoc
from textwrap import dedent
from typing import Literal

from ..._core import notebooks
from ..._core.scopes import last_name
from ..._core.source import imported_modules, parse, quiet_compiler, source_text, words_in
from ..._util.errors import GraderError

Function = ast.FunctionDef | ast.AsyncFunctionDef
_LARGEST = 4 << 20
_TEST_FILE = re.compile(r"(?i)(tests?_.*|.*_tests?|tests?)\.py")
_HIDDEN = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)(END HIDDEN TESTS.*\n?|\Z)")
_AUTOTEST = re.compile(r"(?m)^\s*### (HASHED )?AUTOTEST")


def is_named_as_tests(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(path.rpartition("/")[2]))


class SuiteFile:
    """Raises `GraderError` if the file cannot be read as tests."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.folder = path, path.rpartition("/")[0]
        self.kind: Literal["python", "doctest", "nbgrader"] = "python"
        self.cells: list[notebooks.Cell] = []
        self.tree = ast.Module([], [])
        if notebooks.is_notebook(path):
            self.kind, self.sources = "nbgrader", self._locked_cells(content)
            return
        if len(content) > _LARGEST:
            raise GraderError(f"{path} is larger than {_LARGEST >> 20} MiB")
        text = source_text(content)
        self.sources = {"": text}
        """As in a `Plan`."""
        if not path.lower().endswith(".py"):
            self.kind, self.sources = "doctest", self._with_examples({path: text})
            return
        try:
            with quiet_compiler():
                self.tree = ast.parse(text)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise GraderError(f"{path} is not Python code: {error}") from None
        if not self.defines_tests and (found := self._with_examples(self._docstrings())):
            self.kind, self.sources = "doctest", found

    # Python

    @cached_property
    def defines_tests(self) -> bool:
        return any(_is_a_test(node) for node in self.tree.body) or any(
            isinstance(node, ast.ClassDef)
            and (node.name.startswith("Test") or "Test" in " ".join(map(last_name, node.bases)))
            for node in self.tree.body
        )

    @cached_property
    def is_for_unittest(self) -> bool:
        """Whether all its tests are ones that `unittest` runs."""
        imports, body = imported_modules(self.sources[""]), self.tree.body
        classes = [node for node in body if isinstance(node, ast.ClassDef)]
        bases = {last_name(base) for node in classes for base in node.bases}
        is_plain = any(
            node.name.startswith("Test") and node.name not in bases
            for node in classes
            if {last_name(base) for base in node.bases} <= {"object"}
        )
        uses_pytest = "pytest" in imports or is_plain or any(map(_is_a_test, body))
        return not uses_pytest and not imports.isdisjoint(["unittest", "gradescope_utils"])

    def function(self, name: str) -> Function | None:
        """Find a test by a name such as `TestBank::test_open`. It may be an inherited one."""
        *classes, own = name.split("::")
        found = self._functions.get(own, [])
        placed = [node for above, node in found if above == classes]
        return placed[-1] if placed else found[0][1] if len(found) == 1 else None

    @cached_property
    def _functions(self) -> dict[str, list[tuple[list[str], Function]]]:
        found: dict[str, list[tuple[list[str], Function]]] = {}
        for above, node in _members(self.tree.body, []):
            if isinstance(node, Function):
                found.setdefault(node.name, []).append((above, node))
        return found

    def code_of(self, name: str) -> str:
        """Return one test's own code."""
        if self.kind != "python":
            return cleandoc(self.sources[name]) if self.kind == "doctest" else self.sources[name]
        if not (node := self.function(name)):
            return name
        return dedent("\n".join(self._lines[first_line(node) - 1 : node.end_lineno]))

    @cached_property
    def _lines(self) -> list[str]:
        return self.sources[""].split("\n")

    def public_sources(self, secret_lines: Sequence[int]) -> dict[str, str]:
        """Blank the tests that begin at these lines, and all that only they use."""
        if self.kind == "nbgrader":
            return {key: _HIDDEN.sub("", code) for key, code in self.sources.items()}
        if not secret_lines:
            return self.sources
        nodes = [node for _, node in _members(self.tree.body, [])]
        gone = [node for node in nodes if first_line(node) in secret_lines]
        uses = Counter(_names_read(self.tree))
        for node in gone:  # which grows meanwhile
            uses.subtract(names := _names_read(node))
            unused = {name for name in names if not uses[name]}
            gone += (n for n in nodes if _is_only_for(n, unused) and n not in gone)
        lines = list(self._lines)
        for node in gone:
            start = first_line(node) - 1
            indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
            while start and lines[start - 1].strip()[:1] in ("#", ""):
                start -= 1
            lines[start : node.end_lineno] = [""] * ((node.end_lineno or 0) - start)
            lines[first_line(node) - 1] = f"{indent}pass"
        return {"": "\n".join(lines)}

    # Doctests

    def _docstrings(self) -> dict[str, str]:
        """Return those that `doctest` would find, in its order."""
        named: dict[str, ast.Module | ast.ClassDef | Function] = {}
        for above, node in _members(self.tree.body, []):
            if isinstance(node, ast.ClassDef | Function) and ast.get_docstring(node):
                named[".".join([*above, node.name])] = node
        nodes = {"(module)": self.tree} | dict(sorted(named.items()))
        return {name: ast.get_docstring(node, clean=False) or "" for name, node in nodes.items()}

    def _with_examples(self, texts: dict[str, str]) -> dict[str, str]:
        parser = doctest.DocTestParser()
        try:
            return {name: text for name, text in texts.items() if parser.get_examples(text, name)}
        except ValueError as error:
            raise GraderError(f"{self.path} has a doctest that cannot be read: {error}") from None

    # Notebooks

    def _locked_cells(self, content: bytes) -> dict[str, str]:
        self.cells = [cell for cell in notebooks.cells_of(content, self.path) if cell.name]
        for name, count in Counter(cell.name for cell in self.cells).items():
            if count > 1:
                raise GraderError(f"{self.path} has {count} cells with the id {name}")
        locked = [
            cell
            for cell in self.cells
            if cell.is_code and not cell.nbgrader.get("solution")
            if cell.nbgrader.get("grade") or cell.nbgrader.get("locked")
        ]
        for cell in filter(lambda cell: _AUTOTEST.search(cell.text), locked):
            raise GraderError(
                f"{self.path}, cell {cell.number}: only nbgrader can expand `### AUTOTEST`; give"
                " the notebook that `nbgrader generate_assignment --source_with_tests` writes"
            )
        return {cell.name: notebooks.python_of(cell.text) for cell in locked}

    @cached_property
    def points(self) -> dict[str, object]:
        """By their ids, what a notebook's test cells are worth."""
        graded = (c for c in self.cells if c.nbgrader.get("grade") and c.name in self.sources)
        return {cell.name: cell.nbgrader.get("points", 0) for cell in graded}


read_suite_file = lru_cache(256)(SuiteFile)


def python_in(kind: str, sources: dict[str, str]) -> list[str]:
    """Return the code that these sources run."""
    if kind != "doctest":
        return list(sources.values())
    examples = (doctest.DocTestParser().get_examples(text) for text in sources.values())
    return [example.source for some in examples for example in some if parse(example.source)]


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _is_a_test(node: ast.stmt) -> bool:
    """A template may ask students for a function such as `test_prime`."""
    is_named = isinstance(node, Function) and node.name.startswith("test")
    return is_named and ">>>" not in (ast.get_docstring(node) or "")  # type: ignore[arg-type]


def _members(body: list[ast.stmt], above: list[str]) -> Iterator[tuple[list[str], ast.stmt]]:
    """Yield the statements of a module and of its classes, each with the classes round it."""
    for node in body:
        yield above, node
        if isinstance(node, ast.ClassDef):
            yield from _members(node.body, [*above, node.name])


def _names_read(tree: ast.AST) -> list[str]:
    """A parameter may name a fixture, and so may a string."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Load):
            names.append(last_name(node))
        elif isinstance(node, ast.arg):
            names.append(node.arg)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names += words_in(node.value) if node.value.isidentifier() else ()
    return names


def _is_only_for(node: ast.stmt, unused: set[str]) -> bool:
    """Tell whether a statement defines nothing but these names, and no runner calls it unasked."""
    if isinstance(node, ast.ClassDef | Function):
        is_for_a_runner = re.match(r"(?i)test|set_?up|tear_?down|pytest_|__", node.name)
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        has_tests = isinstance(node, ast.ClassDef) and any(map(_is_a_test, node.body))
        return node.name in unused and not (is_for_a_runner or has_tests or "autouse" in decorators)
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        stored = [n for target in targets for n in getattr(target, "elts", [target])]
        return all(isinstance(name, ast.Name) and name.id in unused for name in stored)
    return False
