"""Runs inside a test's process, and describes the scene of a crash.

It calls no method of the submission's, not even `__repr__`, so it can change no verdict. Like the
harness, this file is passed as source, and imports only what is always loaded.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType, TracebackType
    from typing import Any

_MOST_VARIABLES, _MOST_ITEMS, _DEEPEST, _LONGEST = 6, 12, 3, 100
_BRACKETS = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}"}
_Module = type(sys)


def scene(error: BaseException, folder: str) -> "list[str]":
    """Return a suggested name, a file that hides a module, and each variable's name and value."""
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    own = [step for step in steps if step.tb_frame.f_code.co_filename.startswith(folder)]
    if not own or isinstance(error, (SyntaxError, SystemExit)):
        return []
    suggestion = _suggestion(error, own[-1].tb_frame) if own[-1] is steps[-1] else ""
    variables = list(_variables(own[-1]))[:_MOST_VARIABLES]
    values = (text.replace(folder, "") for pair in variables for text in pair)
    return [suggestion, _hiding_file(error, steps, folder), *values]


def _suggestion(error: "Any", frame: "FrameType") -> str:
    if type(error) not in (NameError, AttributeError) or not getattr(error, "name", None):
        return ""  # Python 3.9 suggests nothing
    if type(error) is NameError:
        scopes: Any = frame.f_code.co_varnames, frame.f_globals, frame.f_builtins
    else:
        classes = error.obj.__mro__ if type(error.obj) is type else type(error.obj).__mro__
        scopes = [sorted({*attributes(error.obj), *(n for each in classes for n in vars(each))})]
    return next(filter(None, (_nearest(error.name, list(names)) for names in scopes)), "")


def _nearest(name: str, names: "list[str]") -> str:
    """Return the name that Python would suggest."""
    if "_suggestions" in sys.builtin_module_names:  # from 3.13, whose hook would load libraries
        return __import__("_suggestions")._generate_suggestions(names, name) or ""
    said: list[str] = []
    stand_in = type("", (), {"__dir__": lambda _: names, "write": said.append, "flush": int})()
    stream, sys.stderr = sys.stderr, stand_in
    try:
        sys.__excepthook__(AttributeError, AttributeError("", name=name, obj=stand_in), None)
    finally:
        sys.stderr = stream
    return "".join(said).partition("Did you mean: '")[2].partition("'")[0]


def _hiding_file(error: BaseException, steps: "list[TracebackType]", folder: str) -> str:
    """Return a file that caused the error by hiding a standard module of the same name, or ""."""
    library, names = os.path.dirname(os.__file__), []
    if type(error) in (AttributeError, ImportError) and error.args and type(error.args[0]) is str:
        names += error.args[0].split("'")[1::2]
    codes = [step.tb_frame.f_code for step in steps]
    codes = [code for code in codes if not code.co_filename.startswith("<")]
    for importer, code in zip(codes, codes[1:]):
        if code.co_name == "<module>" and not importer.co_filename.startswith(folder):
            names.append(code.co_filename.removeprefix(folder).removesuffix(".py"))
    for name in names:
        is_loaded = attributes(sys.modules.get(name)).get("__file__") == f"{folder}{name}.py"
        is_listed = name in getattr(sys, "stdlib_module_names", ())
        if is_loaded and (is_listed or os.path.exists(f"{library}/{name}.py")):
            return f"{name}.py"
    return ""


def _variables(step: "TracebackType") -> "Iterator[tuple[str, str]]":
    """Yield the variables that a line names, and those of their attributes that it names."""
    frame, code = step.tb_frame, step.tb_frame.f_code
    with open(code.co_filename, encoding="utf-8", errors="replace") as file:
        line = file.readlines()[step.tb_lineno - 1][:500]
    words = "".join(each if each.isalnum() or each in "._" else " " for each in line).split()
    known = {name: frame.f_globals[name] for name in code.co_names if name in frame.f_globals}
    known.update(frame.f_locals)
    seen = {"self"}
    for word in words:
        path, value, scope = [], None, known
        for name in word.split("."):
            if name not in scope:
                break
            path.append(name)
            scope = attributes(value := scope[name])
        is_data = not (callable(value) or type(value) is _Module)
        if path and is_data and (name := ".".join(path)) not in seen:
            seen.add(name)
            yield name, brief(value)


def brief(value: object) -> str:
    text = _shown(value, _DEEPEST)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def attributes(value: object) -> "dict[str, Any]":
    if any(type(vars(each).get("__dict__")) is property for each in type(value).__mro__):
        return {}
    try:
        return dict(object.__getattribute__(value, "__dict__"))
    except AttributeError:
        return {}


def _shown(value: "Any", depth: int) -> str:
    """Return a value as `repr` would, but briefly, and through the built-in types' methods only."""
    kind = type(value)
    if value is None or kind is bool or kind is range:
        return repr(value)
    if issubclass(kind, float):
        return float.__repr__(value)
    if kind is int:
        return repr(value) if value.bit_length() < 4 * _LONGEST else "<a very large int>"
    if kind is str or kind is bytes:
        return repr(value[:_LONGEST])
    base: Any = next((each for each in _BRACKETS if issubclass(kind, each)), None)
    if not base:
        return f"<{kind.__name__} object>"
    size, items = base.__len__(value), dict.items(value) if base is dict else base.__iter__(value)
    parts = [
        ": ".join(_shown(part, depth - 1) for part in (item if base is dict else [item]))
        for _, item in zip(range(_MOST_ITEMS if depth else 0), items)
    ]
    inside = ", ".join(parts + ["…"] * (size > len(parts))) + "," * (base is tuple and size == 1)
    text = inside.join(_BRACKETS[base]) if size or base not in (set, frozenset) else ""
    return text if text and kind is base is not frozenset else f"{kind.__name__}({text})"
