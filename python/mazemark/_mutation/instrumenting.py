"""Instrument a submission's code, to count its steps and to switch its mutants on and off.

A place is a statement, or a part of one that may not run with the rest: an arm of a conditional, a
later operand of `and`, the body of a lambda or a comprehension. At each, the code takes a step.
Mutant number 7 turns `a < b` into `a <= b if 7 in MUTANT else a < b`, so that one compiling serves
hundreds of mutants. Every line keeps its number. The code is compiled here, but never run.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from types import CodeType
from typing import Any

from .._core.runs import Files
from .._core.source import parse, quiet_compiler
from .._core.verdicts import Suspect
from .mutants import Code, Mutant, Site, replaced
from .tracing import MUTANT, STEP, Instrumented

_MOST_BYTES = 128 << 10  # the limit for all the code together
# Fields whose code must keep its form, or is never run for its value.
_LEFT_ALONE = {"annotation", "returns", "type_params", "pattern", "format_spec", "decorator_list"}
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
_COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp


class Instrumenter:
    def __init__(self, files: Files) -> None:
        """Instrument the files in order, skipping any that do not compile or fit the size limit."""
        self._trees: dict[str, ast.Module] = {}
        self._places: dict[ast.AST, int] = {}
        self.sites: list[Site] = []
        self._parents: dict[ast.AST, ast.AST] = {}
        self._with_steps: dict[ast.AST, Any] = {}
        room = _MOST_BYTES
        for name, content in files.items():
            if name.endswith(".py") and len(content) <= room and (tree := _tree(content)):
                room -= len(content)
                self._trees[name] = tree
                self._survey(tree, name, 0, tree)
        self.lines: dict[Suspect, set[int]] = defaultdict(set)
        """The places on each line. A `def` or an `import` is never a suspect."""
        for site in self.sites:
            if not isinstance(site.node, (*_DEFINITIONS, ast.Import, ast.ImportFrom)):
                self.lines[site.line].add(site.place)
        self._unchanged = self._files_with(())

    @property
    def files(self) -> list[str]:
        return list(self._trees)

    def instrument(self, chosen: Sequence[Mutant] = ()) -> Instrumented:
        changed = self._files_with(chosen) if chosen else {}
        return Instrumented(len(self._places), self._unchanged | changed)

    def mutated(self, mutant: Mutant) -> Iterator[tuple[ast.AST, ast.AST]]:
        """Yield the mutant's node and then each enclosing one, as pairs of original and mutated."""
        old: ast.AST = mutant.site.node
        new: ast.AST = ast.copy_location(replaced(mutant.new), old)
        yield old, new
        while parent := self._parents.get(old):
            old, new = parent, _with_child(parent, old, new)
            yield old, new

    def _files_with(self, chosen: Sequence[Mutant]) -> dict[str, CodeType]:
        """Compile the files that the mutants are in, or all files if there are no mutants."""
        switches: dict[ast.AST, list[tuple[int, Code]]] = defaultdict(list)
        touched: set[ast.AST] = set()
        for mutant in chosen:
            switches[mutant.site.node].append((mutant.number, mutant.new))
            node: ast.AST | None = mutant.site.node
            while node and node not in touched:
                touched.add(node)
                node = self._parents.get(node)

        def rewrite(node: Any) -> Any:
            """Return an instrumented copy, since mutants share parts of the original."""
            if node in self._with_steps and node not in touched:
                return self._with_steps[node]
            if not isinstance(node, ast.Module) and node not in self._parents:
                return node
            fields = {
                name: list(map(rewrite, value)) if isinstance(value, list) else rewrite(value)
                for name, value in ast.iter_fields(node)
            }
            new = replaced(node, **fields)
            for number, other in switches.get(node, ()):
                new = _switch(number, other, new)
            if node in self._places:
                new = _with_step(self._places[node], new)
            if node not in touched:
                self._with_steps[node] = new
            return new

        return {
            name: _compiled(rewrite(tree))
            for name, tree in self._trees.items()
            if tree in touched or not switches
        }

    def _survey(self, parent: ast.AST, file: str, place: int, function: ast.AST) -> None:
        for field, node in _children(parent):
            self._parents[node], own_place = parent, place
            if isinstance(node, Code) and _is_a_value(node, parent):
                if isinstance(node, ast.stmt) or _may_be_skipped(node, parent, field):
                    own_place = self._places[node] = len(self._places)
                line = Suspect(file, node.lineno)
                self.sites.append(Site(node, parent, field, function, line, own_place))
            own_function = node if isinstance(node, _DEFINITIONS) else function
            self._survey(node, file, own_place, own_function)


def _tree(content: bytes) -> ast.Module | None:
    try:
        tree = parse(content)
        return tree if tree and _compiled(tree) else None
    except SyntaxError:  # such as a `return` outside a function, which parses
        return None


def _compiled(tree: ast.Module) -> CodeType:
    with quiet_compiler():
        return compile(tree, "", "exec", dont_inherit=True, optimize=0)


def _children(parent: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if type(parent).__name__ in ("TemplateStr", "TypeAlias"):  # not in every Python
        return
    for field, value in ast.iter_fields(parent):
        for node in value if isinstance(value, list) else [value]:
            # Operators and contexts are shared by all trees, and hold no code.
            is_code = isinstance(node, ast.stmt) or (isinstance(node, ast.AST) and node._fields)
            if is_code and field not in _LEFT_ALONE and not _must_stay_first(node):
                yield field, node


def _with_child(parent: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    def swapped(value: object) -> object:
        if isinstance(value, list):
            return list(map(swapped, value))
        return new if value is old else value

    return replaced(parent, **{name: swapped(value) for name, value in ast.iter_fields(parent)})


def _must_stay_first(node: ast.AST) -> bool:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.ImportFrom(module="__future__"):
            return True
    return False


def _is_a_value(node: Code, parent: ast.AST) -> bool:
    """Return whether other code could replace the node."""
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_part = isinstance(node, ast.Starred | ast.Slice) or isinstance(parent, ast.JoinedStr)
    return is_read and not is_part


def _may_be_skipped(node: ast.AST, parent: ast.AST, field: str) -> bool:
    if isinstance(parent, ast.BoolOp):
        return node is not parent.values[0]
    if isinstance(parent, ast.IfExp | ast.Lambda):
        return field in ("body", "orelse")
    return isinstance(parent, _COMPREHENSIONS) or field == "ifs"


def _switch(number: int, new: Any, old: Any) -> Code:
    at = _position(old)
    for part in new, *ast.iter_child_nodes(new):
        if isinstance(part, Code) and not hasattr(part, "lineno"):
            vars(part).update(at)
    is_on = ast.Compare(
        ast.Constant(number, **at), [ast.In()], [ast.Name(MUTANT, ast.Load(), **at)], **at
    )
    if isinstance(old, ast.stmt):
        return ast.If(is_on, [new], [old], **at)
    return ast.IfExp(is_on, new, old, **at)


def _with_step(place: int, node: Code) -> Code:
    """Put a step before the node. A step returns `None`, so the node always runs."""
    at = _position(node)
    step = ast.Call(ast.Name(STEP, ast.Load(), **at), [ast.Constant(place, **at)], [], **at)
    if isinstance(node, ast.stmt):
        return ast.If(ast.UnaryOp(ast.Not(), step, **at), [node], [], **at)
    return ast.BoolOp(ast.Or(), [step, node], **at)


def _position(node: ast.AST) -> dict[str, Any]:
    return {name: getattr(node, name) for name in node._attributes}
