"""A command that shows a fault without the grader, and can be pasted into any shell."""

import ast
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._assignment.assignment import Assignment
from .._core.notebooks import is_notebook
from .._core.runs import Command
from .._core.source import module_file, parse
from .._core.verdicts import IMPORT_TEST, Test

# The characters that are special between double quotes in sh, cmd or PowerShell.
_SPECIAL = re.compile(r'["$`!%]|\\\\')


def reproduction(assignment: Assignment, file: Path, test: Test) -> str:
    """Return the command, or "" if no short one would do."""
    if is_notebook(file.name) or test.rules.suite:
        return ""
    setup, command, steps = assignment.setup(confined=False), assignment.command_of(test), []
    module, folder = command.module or setup.module, file.parent.absolute()
    name = file.name
    if len(assignment.scheme.modules) > 1 or "." in module:  # the files keep their own names
        name, folder = module_file(module), _top_folder(file.absolute(), assignment.scheme.modules)
    if folder != Path.cwd():
        steps.append(f"import os; os.chdir({_literal(str(folder))})")
    text = _literal(setup.input_of(test.trial))
    if command.feed == "file" and test.group != IMPORT_TEST.group:
        steps.append(f"open({setup.input_name!r}, 'w').write({text})")
    if setup.prelude:
        steps.append(f"exec({_literal(_respelt(setup.prelude))})")
    steps += _loading(command, module, name, has_prelude=bool(setup.prelude))
    steps += map(_as_a_step, filter(None, _code(assignment, test)))
    steps += (f"print(open({_literal(written)}).read())" for written in test.answer.files)
    # Through a pipe, the code may read its input in any way, as `sys.stdin.buffer` or `open(0)`.
    feeding = [f"print({text}, end='')"] if command.feed == "stdin" else []
    return " | ".join(f'{_python()} -c "{code}"' for code in [*feeding, "; ".join(steps)])


def _top_folder(file: Path, modules: Iterable[str]) -> Path:
    paths = (Path(module_file(module)).parts for module in modules)
    return next(
        (file.parents[len(p) - 1] for p in paths if file.parts[-len(p) :] == p), file.parent
    )


def _loading(command: Command, module: str, name: str, *, has_prelude: bool) -> Iterator[str]:
    """Yield the steps that import or run the module, whose file is `name`."""
    source, dotted = (
        f"open({_literal(name)}, 'rb').read()",
        name.removesuffix(".py").replace("/", "."),
    )
    if command.only_compiles:
        yield f"compile({source}, {_literal(name)}, 'exec')"
    elif command.script:
        script, *arguments = command.script
        words = map(_literal, [name if script == module_file(module) else script, *arguments])
        yield f"import runpy, sys; sys.argv = [{', '.join(words)}]"
        yield "runpy.run_path(sys.argv[0], globals(), '__main__')"
    elif command.imports and has_prelude:
        yield f"__name__ = {module!r}; exec({source})"
    elif command.imports and (
        name == module_file(module) or (name.endswith(".py") and dotted.isidentifier())
    ):
        yield f"from {dotted} import *"
    elif command.imports:
        yield f"import runpy; globals().update(runpy.run_path({_literal(name)}))"


def _code(assignment: Assignment, test: Test) -> list[str]:
    """Return the test's own code, after the imports that it needs. A call prints its value."""
    command = assignment.command_of(test)
    if not assignment.is_a_call(test):
        return [command.borrows.imports if command.borrows else "", command.code]
    tree = ast.parse(test.trial.input)
    imports = assignment.feeds[test.group].namespace.borrowing(tree).imports
    statements = list(map(ast.unparse, tree.body))
    if isinstance(tree.body[-1], ast.Expr):
        statements[-1] = f"print(repr({ast.unparse(tree.body[-1].value)}))"
    return [imports, *statements]


def _as_a_step(code: str) -> str:
    """Return the code on one line: as it is if it can be, and else as a string to run."""
    if tree := parse(code):
        is_flat = not any(
            hasattr(node, "body") or isinstance(node, ast.Match) for node in tree.body
        )
        line = "; ".join(ast.unparse(_Literals().visit(node)) for node in tree.body)
        if is_flat and line.isascii() and line.isprintable() and not _SPECIAL.search(line):
            return line or "pass"
    return f"exec({_literal(_respelt(code))})"


class _Literals(ast.NodeTransformer):
    """A transformer that makes `ast.unparse` write each plain string as `_literal` does."""

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        return ast.Name(_literal(node.value)) if isinstance(node.value, str) else node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.expr:
        return node


def _respelt(code: str) -> str:
    """Return the code with no comments, and with single quotes, which need no escape."""
    return ast.unparse(tree) if (tree := parse(code)) else code


def _literal(text: str) -> str:
    """Return a string's literal, spelled with nothing that a shell would change."""
    body = text.encode("unicode_escape").decode()
    body = _SPECIAL.sub(lambda match: f"\\x{ord(match[0][0]):02x}", body)
    if "'" in body and "'''" not in body and not body.endswith("'"):
        return f"'''{body}'''"
    return "'" + body.replace("'", r"\'") + "'"


def _python() -> str:
    if sys.platform != "win32":
        return shlex.quote(sys.executable)
    # No way of quoting a program suits both cmd and PowerShell.
    return sys.executable if re.fullmatch(r"[\w:.\\-]+", sys.executable) else "python"
