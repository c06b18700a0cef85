"""The names that a file of tests defines and imports at its top level."""

import ast
from collections import Counter
from collections.abc import Iterator

from .messages import only_for_messages
from .symbols import Helper, Imported, Own, Unknown


class FileNames:
    def __init__(self, tree: ast.Module, module: str, *, shares_names: bool) -> None:
        """Read the names. `shares_names` means that the tests run in the students' namespace."""
        self.module, self.shares_names = module, shares_names
        self.symbols: dict[str, ast.expr] = {}
        self.assignments = assignments_in(tree.body)
        """The top-level assignments. Each is resolved when a test first reads it."""
        outermost = _functions_in(tree.body)
        self.for_messages = {s for function in outermost for s in only_for_messages(function)}
        """The assignments that only failure messages use."""
        changes, imports = Counter[str](), dict[str, ast.expr]()
        for statement in tree.body:
            if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                function = statement if isinstance(statement, ast.FunctionDef) else None
                self.symbols[statement.name] = Helper(statement.name, function)
                continue
            for node in ast.walk(statement):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    imports |= self.imported_by(node)
                changes.update(_changed_by(node))
        unsteady = {name for name, n in changes.items() if n > 1 or name not in self.assignments}
        unsteady.update(*(node.names for node in ast.walk(tree) if isinstance(node, ast.Global)))
        self.symbols |= {name: Unknown(name) for name in unsteady}
        if shares_names:  # the file is then the students' starter code
            self.symbols = {name: Own(name) for name in self.symbols | self.assignments}
        self.symbols |= imports

    def imported_by(self, statement: ast.Import | ast.ImportFrom) -> dict[str, ast.expr]:
        found: dict[str, ast.expr] = {}
        for alias in statement.names:
            if isinstance(statement, ast.Import):
                origin = alias.name if alias.asname else alias.name.partition(".")[0]
                name, text = alias.asname or origin, f"import {ast.unparse(alias)}"
            else:
                name = alias.asname or alias.name
                origin = f"{statement.module or ''}.{alias.name}".lstrip(".")
                text = f"from {statement.module} import {ast.unparse(alias)}"
                text = "" if statement.level else text
            if origin == f"{self.module}.*":
                self.shares_names = True
            elif origin.rpartition(".")[0] == self.module:
                found[name] = Own(origin.rpartition(".")[2])
            else:
                found[name] = Imported(name, origin, "" if self.leads_to_module(origin) else text)
        return found

    def leads_to_module(self, origin: str) -> bool:
        """Return whether `origin` is the students' module, or a package that contains it."""
        return f"{self.module}.".startswith(f"{origin}.")


def assignments_in(body: list[ast.stmt]) -> dict[str, ast.expr]:
    found: dict[str, ast.expr] = {}
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                found[name] = value
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                found[name] = value
    return found


def _functions_in(body: list[ast.stmt]) -> Iterator[ast.FunctionDef]:
    for statement in body:
        if isinstance(statement, ast.FunctionDef):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from _functions_in(statement.body)


def _changed_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            return [name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
            return [name]
        case ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
            return [name]
    return []
