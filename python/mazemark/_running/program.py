"""The text after `python -c`, and reading back what its harness noted.

A command is the outermost frame whether it is forked or fresh. It thus has the same stack, and ends
in the same way, as one typed by hand. A test is given its own command's code, but not that
command's name, and nothing of any other.
"""

import marshal
import sys
from collections.abc import Set
from functools import cache
from importlib.resources import files
from textwrap import indent
from typing import NamedTuple

from .model import Raised, Setup
from .refusals import MAY_HIDE_ERRORS, WORTH_AUDITING, WORTH_WRAPPING


@cache
def source(name: str) -> str:
    return files(__package__).joinpath(f"{name}.py").read_text("utf-8")


def _load(name: str) -> str:
    """Code that runs the source `name` in a namespace of its own, the dictionary `_name`."""
    return f"exec({source(name)!r}, _{name} := {{}})\n"


def _test(setup: Setup, command: str, words: Set[str], before_import: str = "pass") -> str:
    # Only code that needs these pays for them.
    wrap = '_harness["wrap_os"](_notes)' if setup.confined and words & WORTH_WRAPPING else ""
    audit = '_harness["audit"](_notes)' if setup.confined and words & WORTH_AUDITING else ""
    imports = '_harness["note_failed_imports"](_notes)' if words & MAY_HIDE_ERRORS else ""
    return f"""\
_notes, _has_imported = _harness["start"](), False
{wrap}
{audit}
{imports}
try:
    {before_import}
    from {setup.module} import *
    _has_imported = True
{indent(setup.commands[command].code, "    ")}
except BaseException:
    _harness["note_exception"](_notes, {setup.module!r}, {setup.error_class!r}, _has_imported)
"""


def fresh_program(setup: Setup, command: str, words: Set[str]) -> str:
    program = _load("harness") + _test(setup, command, words)
    if setup.confined and sys.version_info >= (3, 14):
        return f"{_load('stack')}_stack['correct']()\n{program}"
    return program


def zygote_program(channel: int, program_file: int) -> str:
    """Serves the file descriptor `channel`. Each test reads what to run from `program_file`."""
    return f"{_load('harness')}{_load('zygote')}_zygote['serve']({channel}, {program_file})\n"


def forked_program(setup: Setup, command: str, words: Set[str]) -> bytes:
    """Compiled, for a test of the zygote's."""
    program = _test(setup, command, words, "_begin(*_arguments)") + "_zygote['finish']()\n"
    return marshal.dumps(compile(program, "<string>", "exec", dont_inherit=True, optimize=0))


class Notes(NamedTuple):
    started: bool
    raised: Raised | None
    errors: list[tuple[str, str]]
    """Those that may be the machine's doing or confinement's, each as a kind and a detail."""


def read_notes(content: bytes) -> Notes:
    """The submission may have scribbled on them."""
    raised, errors = None, []
    for note in content.split(b"\xff"):
        match note.decode("utf-8", "backslashreplace").split("\0"):
            case ["error", kind, detail]:
                errors.append((kind, detail))
            case ["raised", name, message, is_own, at_import, *rest]:
                frames = tuple(
                    (file, int(line), function)
                    for file, line, function in zip(rest[::3], rest[1::3], rest[2::3], strict=False)
                    if line.isdecimal() and len(line) < 10
                )
                raised = Raised(name, message, is_own == "True", at_import == "True", frames)
    return Notes(bool(content), raised, errors)
