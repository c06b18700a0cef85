"""Files that take the place of a submission, so that tests can be tried with no model."""

import ast
import builtins
import re
from collections.abc import Iterable, Iterator, Sequence

from ..._core.program import source
from ..._core.runs import Files
from ..._core.scopes import Names, last_name
from ..._core.source import module_file, parse, words_in


def stand_ins(codes: Iterable[str], modules: Sequence[str]) -> Files:
    """Return a stand-in for each module. Its `__all__` has the names that `codes` never define."""
    files = [Names(tree) for tree in map(parse, codes) if tree]
    read = {read.node.id for names in files for read in names.reads if not names.bindings(read)}
    tops = (names.top.bindings.items() for names in files)
    packages = tuple(f"{module.rpartition('.')[0]}." for module in modules if "." in module)
    bound = {n for top in tops for n, by in top if not str(by[0]).startswith(packages)}
    read |= {name for names in files for name in _taken_from_packages(names, modules)}
    bound |= {module.rpartition(".")[2] for module in modules}
    wanted = sorted(name for name in read - bound - {*dir(builtins)} if name[:2] != "__")
    code = source("stand_in_module", __package__) + f"\n__all__ = {wanted!a}\n"
    return {module_file(name): code.encode() for name in modules}


def _taken_from_packages(names: Names, modules: Sequence[str]) -> Iterator[str]:
    """Yield the names taken from a module's package, which may re-export it with `import *`."""
    packages = {module.rpartition(".")[0] for module in modules}
    for node in ast.walk(names.tree):
        if isinstance(node, ast.ImportFrom) and node.module in packages:
            yield from (alias.name for alias in node.names if alias.name != "*")
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in packages:
            yield node.attr


def skips_by_the_students_code(tree: ast.Module, modules: Sequence[str]) -> bool:
    """Return whether a test's skip condition may depend on the module, and so on the stand-in."""
    theirs = {part for module in modules for part in module.split(".")}
    known = {*dir(builtins), *Names(tree).top.bindings}
    for statement in tree.body:
        words = set(words_in(ast.unparse(statement)))
        if theirs & words:
            theirs |= _bound_by(statement)
    for node in ast.walk(tree):
        conditions: list[ast.AST] = []
        if isinstance(node, ast.Call) and last_name(node.func).lower() in ("skipif", "skipunless"):
            conditions = [*node.args[:1], *(k.value for k in node.keywords if k.arg == "condition")]
        elif isinstance(node, ast.If | ast.Try) and re.search(
            r"skip(Test)?\(|SkipTest", ast.unparse(node)
        ):
            conditions = [node.test] if isinstance(node, ast.If) else [*node.body]
        for condition in conditions:
            names = {each.id for each in ast.walk(condition) if isinstance(each, ast.Name)}
            if names & theirs or names - known:  # a local variable may come from the module too
                return True
    return False


def _bound_by(statement: ast.stmt) -> set[str]:
    return set(Names(ast.Module([statement], [])).top.bindings)
