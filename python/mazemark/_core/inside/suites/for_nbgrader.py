"""Running a student's notebook with the lecturer's copies of nbgrader's locked and test cells."""

from __future__ import annotations
import __future__

import ast
import builtins
import io
import os
import sys
from contextlib import redirect_stderr, suppress
from types import ModuleType
from typing import Any

from .recorder import FOLDER, Recorder


def run(recorder: Recorder) -> None:
    job = recorder.job
    path = os.path.join(FOLDER, *job["modules"][0].split(".")) + ".py"
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    is_postponed = any(getattr(node, "module", "") == "__future__" for node in tree.body)
    flags = __future__.annotations.compiler_flag if is_postponed else 0
    steps = {k: v for k, v in _steps(tree, job["cells"], job["code"]) if recorder.is_wanted(k)}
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
            names.update(assertions)  # which the student may have defined anew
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
            recorder.end(score=score)
    sys.modules["__main__"] = main


def _steps(
    tree: ast.Module, order: list[str], locked: dict[str, str]
) -> list[tuple[str, list[ast.stmt] | None]]:
    """Return each step's key, with its code if that is the student's.

    A locked cell runs in the place of the student's copy. If that is gone, it runs before the next
    of the lecturer's cells that the student has, or else last.
    """
    if all(_id_of(node) is None for node in tree.body):  # so it is no notebook
        return [("line 1", tree.body), *((name, None) for name in locked)]
    steps: list[tuple[str, str, list[ast.stmt] | None]] = [
        (name, name, None) if name in locked else (name, f"line {node.lineno}", node.body)
        for node in tree.body
        if isinstance(node, ast.With) and (name := _id_of(node)) is not None
    ]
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
    """Run a cell. As in nbgrader, a number as its value is its score, and a warning fails it."""
    code = recorder.job["code"][key]
    body, value = ast.parse(code).body, None
    last = body[-1] if body and not code.rstrip().endswith(";") else None
    with redirect_stderr(errors := io.StringIO()):
        rest = body[:-1] if isinstance(last, ast.Expr) else body
        exec(compile(ast.Module(rest, []), key, "exec", dont_inherit=True), names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), key, "eval", dont_inherit=True), names)
    if errors.getvalue():
        recorder.fail(message=f"A test cell must write no warning or error:\n{errors.getvalue()}")
        return None
    with suppress(ValueError):
        return score if (score := float(repr(value))) >= 0 else None
    return None
