"""Runs inside a test's process, and gets the case to the code.

Like the harness, this file is passed as source, and imports only what is always loaded.
"""

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_FOLDER = os.getcwd()


def as_standard_input(file: str) -> None:
    with open(file, "rb") as stream:
        os.dup2(stream.fileno(), 0)
    if os.name == "posix":  # Windows cannot remove a file that is open
        os.remove(file)


def echo_input() -> None:
    """Makes `input` show the line that it reads, as a terminal does."""
    read = builtins.input

    def input(prompt: object = "") -> str:
        line = read(prompt)
        print(line)
        return line

    builtins.input = input


def silence() -> None:
    with open(os.devnull, "wb") as null:
        os.dup2(null.fileno(), 1)


def take(file: str) -> str:
    with open(file, encoding="utf-8") as stream:
        text = stream.read()
    os.remove(file)
    return text


def import_after(prelude: str, name: str, is_prepared: bool) -> None:
    """Runs `prelude` in the module's namespace; then its code, unless a zygote is about to."""
    if not is_prepared:
        from importlib.util import module_from_spec, spec_from_file_location

        spec: Any = spec_from_file_location(name, os.path.join(_FOLDER, f"{name}.py"))
        sys.modules[name] = module_from_spec(spec)
    exec(compile(prelude, "<prelude>", "exec"), vars(sys.modules[name]))
    if not is_prepared:
        spec.loader.exec_module(sys.modules[name])


def compiled(script: str) -> "CodeType":
    path = os.path.join(_FOLDER, script)
    with open(path, "rb") as stream:
        return compile(stream.read(), path, "exec", dont_inherit=True)


def run_script(arguments: list[str], prelude: str, code: "CodeType | None") -> None:
    """As `python SCRIPT ARGUMENTS` does. `code` is the script's, if a zygote has compiled it."""
    main = vars(sys.modules["__main__"])
    sys.argv[:], main["__file__"] = arguments, os.path.join(_FOLDER, arguments[0])
    exec(compile(prelude, "<prelude>", "exec"), main)
    exec(code or compiled(arguments[0]), main)


class _CallNames(dict):  # type: ignore[type-arg]
    """A module's names, but for its variables that hide a built-in, such as `sum = 0`."""

    def __init__(self, module: str) -> None:
        self._own = vars(sys.modules[module])

    def __missing__(self, name: str) -> object:
        if hasattr(builtins, name) and not callable(self._own.get(name)):
            return getattr(builtins, name)
        return self._own[name]


def call(expression: str, module: str, describe: "Callable[[object], str]", file: str) -> None:
    description = describe(eval(expression, _CallNames(module)))
    with open(os.path.join(_FOLDER, file), "wb") as stream:
        stream.write(description.encode("utf-8", "backslashreplace"))
