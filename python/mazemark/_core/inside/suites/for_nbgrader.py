"""Running a student's notebook with the lecturer's copies of nbgrader's locked and test cells."""

from __future__ import annotations
import __future__

import ast
import builtins
import io
import os
import sys
from contextlib import redirect_stderr, suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, cast

from .recorder import FOLDER, Recorder


def run(recorder: Recorder) -> None:
    job = recorder.job
    path = os.path.join(FOLDER, *job["modules"][0].split(".")) + ".py"
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    is_postponed = any(getattr(node, "module", "") == "__future__" for node in tree.body)
    flags = __future__.annotations.compiler_flag if is_postponed else 0
    steps = {k: v for k, v in _steps(tree, job["cells"], job["code"]) if recorder.is_wanted(k)}
    sys.meta_path.insert(0, _Backend())
    os.environ["MPLBACKEND"] = f"module://{_Backend.NAME}"
    for key in filter(job["graded"].__contains__, steps):
        recorder.describe(key)
    recorder.collected(list(steps))

    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    names, assertions = vars(sys.modules["__main__"]), dict[str, object]()
    names["__builtins__"] = builtins  # and not this module's copy
    for key, body in steps.items():
        recorder.begin(key)
        score = None
        try:
            if body is not None:
                exec(compile(ast.Module(body, []), path, "exec", flags, dont_inherit=True), names)
                continue
            names.update(assertions)  # the student may have redefined them
            before = dict(names)
            try:
                score = _run_locked(recorder, key, names)
            finally:
                new = (name for name in names if names[name] is not before.get(name))
                assertions.update({name: names[name] for name in new if name.startswith("assert")})
        except BaseException as error:
            if key in job["graded"]:
                recorder.fail(error)
            else:
                recorder.note_error("cell", error)
        finally:
            _close_figures()
            recorder.end(score=score)
    sys.modules["__main__"] = main


class _Backend:
    """A back end for matplotlib that, like Jupyter's, closes the figures that it shows.

    It is made when matplotlib imports it, so a notebook that draws nothing pays nothing.
    """

    NAME = "_notebook_backend"

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return ModuleSpec(name, cast(Any, self)) if name == self.NAME else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        canvas = import_module("matplotlib.backends.backend_agg").FigureCanvasAgg
        vars(module).update(FigureCanvas=canvas, show=_close_figures)


def _close_figures(*arguments: object, **options: object) -> None:
    with suppress(Exception):
        sys.modules["matplotlib.pyplot"].close("all")


def _steps(
    tree: ast.Module, order: list[str], locked: dict[str, str]
) -> list[tuple[str, list[ast.stmt] | None]]:
    """Return each step's key, with its code if that is the student's.

    A locked cell runs in the place of the student's copy. If that is gone, it runs before the next
    of the lecturer's cells that the student has, or else last.
    """
    if all(_id_of(node) is None for node in tree.body):  # it is not a notebook
        return [("line 1", tree.body), *((name, None) for name in locked)]
    steps: list[tuple[str, str, list[ast.stmt] | None]] = [
        (name, name, None) if name in locked else (name, f"line {node.lineno}", [node])
        for node in tree.body
        if isinstance(node, ast.With) and (name := _id_of(node)) is not None
    ]
    # Of two copies of a locked cell, the later one counts.
    steps = list({step[1]: step for step in reversed(steps)}.values())[::-1]
    at = len(steps)
    for name in reversed(order):
        present = [step[0] for step in steps]
        if name in present:
            at = present.index(name)
        elif name in locked:
            steps.insert(at, (name, name, None))
    return [(key, body) for _, key, body in steps]


def _id_of(node: Any) -> str | None:
    """Return the id in a cell's block, which is "" if nbgrader does not know the cell."""
    with suppress(AttributeError, LookupError):
        if (call := node.items[0].context_expr).func.id == "_notebook_cell":
            return str(call.args[0].value)
    return None


def _run_locked(recorder: Recorder, key: str, names: dict[str, Any]) -> float | None:
    """Run a cell, and return its value as a score, like nbgrader."""
    code = recorder.job["code"][key]
    body, value = ast.parse(code).body, None
    last = body[-1] if body and not code.rstrip().endswith(";") else None
    with redirect_stderr(errors := io.StringIO()):
        rest = body[:-1] if isinstance(last, ast.Expr) else body
        exec(compile(ast.Module(rest, []), key, "exec", dont_inherit=True), names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), key, "eval", dont_inherit=True), names)
    if errors.getvalue() and "sys.stderr" in code:  # and not for a library's warning
        recorder.fail(message=errors.getvalue())
        return None
    with suppress(ValueError):
        return score if (score := float(repr(value))) >= 0 else None
    return None
