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
from ..._core.source import imported_modules, parse, quiet_compiler, source_text
from ..._util.errors import GraderError
from .cutting import first_line, without_tests

Function = ast.FunctionDef | ast.AsyncFunctionDef
_LARGEST = 4 << 20
_TEST_FILE = re.compile(r"(?i)(tests?_.*|.*_tests?|tests?)\.py")
_HIDDEN = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)(END HIDDEN TESTS.*\n?|\Z)")
_AUTOTEST = re.compile(r"(?m)^\s*### (HASHED )?AUTOTEST")


def is_named_as_tests(path: str) -> bool:
    return bool(_TEST_FILE.fullmatch(path.rpartition("/")[2]))


class SuiteFile:
    """A parsed file of tests. The constructor raises `GraderError` if it cannot be parsed."""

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
        """The code by key, as in a `Plan`: "" for a Python file, else one per docstring or cell."""
        if not path.lower().endswith(".py"):
            self.kind, self.sources = "doctest", self._with_examples({path: text})
            return
        try:
            with quiet_compiler():
                self.tree = ast.parse(text, path)
        except (SyntaxError, ValueError, RecursionError) as error:
            raise GraderError(f"{path} is not Python code: {error}") from None
        if not self.defines_tests and (found := self._with_examples(self._docstrings())):
            self.kind, self.sources = "doctest", found

    # Python

    @cached_property
    def defines_tests(self) -> bool:
        classes = [node for node in self.tree.body if isinstance(node, ast.ClassDef)]
        bases = " ".join(last_name(base) for node in classes for base in node.bases)
        methods = (each for node in classes if "Test" in node.name for each in node.body)
        return "Test" in bases or any(map(_is_a_test, [*self.tree.body, *methods]))

    @cached_property
    def is_for_unittest(self) -> bool:
        """True if `unittest` can run all the file's tests."""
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
            return {key: without_hidden_tests(code) for key, code in self.sources.items()}
        if not secret_lines:
            return self.sources
        return {"": without_tests(self.tree, self._lines, secret_lines)}

    # Doctests

    def _docstrings(self) -> dict[str, str]:
        """Return the docstrings that `doctest` would find, in the same order."""
        named: dict[str, ast.Module | ast.ClassDef | Function] = {}
        for above, node in _members(self.tree.body, []):
            if isinstance(node, ast.ClassDef | Function) and ast.get_docstring(node):
                named[".".join([*above, node.name])] = node
        nodes = {"(module)": self.tree} | dict(sorted(named.items()))
        return {name: ast.get_docstring(node, clean=False) or "" for name, node in nodes.items()}

    @cached_property
    def doctest_flags(self) -> int:
        """The comparison flags that the file passes to `doctest.testmod`."""
        calls = (node for node in ast.walk(self.tree) if isinstance(node, ast.Call))
        given = (k.value for call in calls for k in call.keywords if k.arg == "optionflags")
        names = {last_name(node) for value in given for node in ast.walk(value)}
        flags = doctest.OPTIONFLAGS_BY_NAME
        return sum(flags[name] for name in names & flags.keys()) & doctest.COMPARISON_FLAGS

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
        """The points that each of a notebook's test cells is worth, by the cell's id."""
        graded = (c for c in self.cells if c.nbgrader.get("grade") and c.name in self.sources)
        return {cell.name: cell.nbgrader.get("points", 0) for cell in graded}


read_suite_file = lru_cache(256)(SuiteFile)


def without_hidden_tests(code: str) -> str:
    return _HIDDEN.sub("", code)


def python_in(kind: str, sources: dict[str, str]) -> list[str]:
    """Return the code that these sources run."""
    if kind != "doctest":
        return list(sources.values())
    examples = (doctest.DocTestParser().get_examples(text) for text in sources.values())
    return [example.source for some in examples for example in some if parse(example.source)]


def _is_a_test(node: ast.stmt) -> bool:
    """Return whether a statement defines a test.

    A function with doctests is not one, since starter code may ask for, say, `test_prime`.
    """
    is_named = isinstance(node, Function) and node.name.startswith("test")
    return is_named and ">>>" not in (ast.get_docstring(node) or "")  # type: ignore[arg-type]


def _members(body: list[ast.stmt], above: list[str]) -> Iterator[tuple[list[str], ast.stmt]]:
    """Yield the statements of a module and its classes, each with its enclosing classes' names."""
    for node in body:
        yield above, node
        if isinstance(node, ast.ClassDef):
            yield from _members(node.body, [*above, node.name])
