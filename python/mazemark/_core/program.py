"""The text after `python -c`, and reading back what its harness noted.

A command is the outermost frame whether it is forked or fresh. It thus has the same stack, and ends
in the same way, as one typed by hand. A test is given its own command's code, but not that
command's name, and nothing of any other.
"""

from __future__ import annotations

import ast
import marshal
import re
import sys
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from textwrap import indent
from typing import NamedTuple

from . import notebooks
from .refusals import MAY_HIDE_ERRORS, WORTH_AUDITING, WORTH_WRAPPING
from .runs import Command, Raised, Recording, Scene, Setup
from .source import module_file, quiet_compiler

TRACER_FILE = ".tracer"
_INSIDE = "mazemark._core.inside"
_HELPERS = "feeding", "values"
_PROSE = re.compile(r'(?ms)^( *)""".*?"""$|(?:^ *|  )# [^\n]*')
_MOST_VARIABLES = 6
PACKAGES_WITH_ANSWERS = "labyrinth", "maze", "mazemark", "tangram"


@cache
def source(name: str, package: str = _INSIDE) -> str:
    return files(package).joinpath(f"{name}.py").read_text("utf-8")


def load(name: str, package: str = _INSIDE) -> str:
    """Return code that runs the source `name` in its own namespace, the dictionary `_name`."""
    return f"exec({source(name, package)!a}, _{name} := {{}})\n"


@cache
def _helper(name: str) -> str:
    """Do as `load`, but without comments, and with short indents. Windows limits a command."""
    code = _PROSE.sub(lambda found: "" if found[1] is None else f"{found[1]}0", source(name))
    code = re.sub(r"\n+((?:    )*)", lambda found: "\n" + found[1][::4], code)
    return f"exec({code!a}, _{name} := {{}})\n"


def _harness() -> str:
    return f"{_helper('harness')}{_helper('crashes')}_harness['scene'] = _crashes['scene']\n"


@lru_cache(1 << 13)  # more than an assignment has cases
def indentable(code: str) -> str:
    """Return the same code with no string that spans lines, since a test's program indents it.

    Raise `ValueError` for code that would not compile there.
    """
    try:
        with quiet_compiler():
            code = ast.unparse(ast.parse(code))
            compile(f"if True:\n pass\n{indent(code, ' ')}", "", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise ValueError(error.msg) from None
    except (RecursionError, MemoryError):
        raise ValueError("it is nested too deeply") from None
    return code


def _test(setup: Setup, command: Command, words: Set[str], *, is_forked: bool) -> str:
    # Each hook slows a test, so only code whose words call for it gets it.
    before = []
    if setup.confined and words & WORTH_WRAPPING:
        before.append('_harness["wrap_os"](_notes)')
    if setup.confined and words & WORTH_AUDITING:
        before.append('_harness["audit"](_notes)')
    if words & MAY_HIDE_ERRORS:
        before.append('_harness["note_failed_imports"](_notes)')
    if words & notebooks.SIGNS:
        arguments = f"_notes, {notebooks.CELL_BLOCK!r}, {'getsource' in words}"
        before.append(f'_harness["allow_cells"]({arguments})')
    before += _feeding(setup, command)
    if command.traced_after:
        note = 'lambda *place: _harness["note"](_notes, "loop", *place)'
        before.append(
            f'{load("loops")}_harness["restart"] = _loops["arm"]({command.traced_after}, {note})'
        )
    loading, running = _steps(setup, command, is_forked=is_forked)
    if command.recording:
        running = _recorded(running)
    preparation, body = "\n".join(before), "\n".join([*loading, "_has_imported = True", running])
    module = "__main__" if command.script else command.module or setup.module
    return f"""\
_notes, _has_imported = _harness["start"](), False
{preparation}
try:
{indent(body, "    ")}
except BaseException:
    _harness["note_exception"](_notes, {module!r}, _has_imported)
"""


def _recorded(code: str) -> str:
    return f"""\
_source, *_recording = _feeding["take"]({TRACER_FILE!r})
exec(_source, _tracer := {{}})
_tracer = _tracer["Tracer"](*_recording, globals())
try:
{indent(code or "pass", "    ")}
finally:
    _tracer.stop()"""


def tracer_file(recording: Recording) -> bytes:
    """Return the content of `TRACER_FILE`. Windows has no room for it in a command."""
    return ascii((recording.tracer, *recording.arguments)).encode()


def _feeding(setup: Setup, command: Command) -> Iterator[str]:
    if command.feed == "stdin":
        yield f'_feeding["as_standard_input"]({setup.input_name!r})'
    if command.feed == "call":
        yield f'_borrowed, *_call = _feeding["take"]({setup.input_name!r})'
    if setup.echo and command.feed == "stdin":
        yield '_feeding["echo_input"]()'
    if command.hides_prompts:
        yield '_feeding["hide_prompts"](lambda *read: _harness["note_read"](_notes, *read))'
    if command.is_silent:
        yield '_feeding["silence"]()'


def _steps(setup: Setup, command: Command, *, is_forked: bool) -> tuple[list[str], str]:
    """Return the code that loads the module, and the code that then runs.

    A zygote leaves `_arguments` empty, or else with the main module, which it has compiled and
    registered but not run.
    """
    module = command.module or setup.module
    file = module_file(module)
    if command.only_compiles:
        return [f'_feeding["compiled"]({file!r})'], "pass"
    forget = [f'_arguments and _feeding["sys"].modules.pop({setup.module!r})'] if is_forked else []
    if command.script:
        is_compiled = is_forked and command.script[0] == module_file(setup.module)
        code = "_arguments and _arguments[1]" if is_compiled else None
        return forget, f'_feeding["run_script"]({[*command.script]!r}, {setup.prelude!r}, {code})'
    if not command.imports:
        return forget, command.code

    is_prepared = is_forked and module == setup.module
    loading = list(_import(setup, command, module, is_prepared=is_prepared))
    if command.hides_import_output:
        loading = ['with _feeding["Silenced"]():', *(f"    {line}" for line in loading)]
    loading = loading if is_prepared else [*forget, *loading]
    if command.feed == "call":
        begin = 'lambda number: _harness["note_statement"](_notes, number)'
        rest = f"{command.writes!r}, {command.keeps_arguments}, {command.is_silent}"
        return loading, f'_feeding["call"](_names, *_call, _values, {begin}, {rest})'
    if command.borrows:
        return loading, f"_names.lend_to(globals(), {command.borrows.imports!r})\n{command.code}"
    return loading, command.code


def _import(setup: Setup, command: Command, module: str, *, is_prepared: bool) -> Iterator[str]:
    file, is_compiled = module_file(module), "_arguments != ()" if is_prepared else False
    takes_all = not (command.borrows or command.feed == "call")
    yield f'{is_compiled} or _feeding["require"]({file!r})'
    if setup.prelude or not takes_all:
        borrowed = (
            "_borrowed" if command.feed == "call" else command.borrows and command.borrows.names
        )
        yield f'_names = _feeding["TestNames"]({module!r}, {borrowed or ()})'
    if setup.prelude:
        yield f"_names.run_prelude({setup.prelude!r}, {file!r}, {is_compiled})"
    if is_prepared:
        yield "_begin(*_arguments)"
    yield f"from {module} import *" if takes_all else f"from {module} import __name__ as _module"


def _hiding(setup: Setup) -> str:
    """Return code that keeps our own packages from answering a test that has no sandbox."""
    return "" if setup.confined else f'_harness["hide"]({PACKAGES_WITH_ANSWERS})\n'


def fresh_program(setup: Setup, command: Command, words: Set[str]) -> str:
    test = _hiding(setup) + _test(setup, command, words, is_forked=False)
    program = _harness() + "".join(_helper(name) for name in _HELPERS if f"_{name}" in test) + test
    if setup.confined and sys.version_info >= (3, 14):
        return f"{load('stack')}_stack['correct']()\n{program}"
    return program


def helpers_program() -> str:
    return _harness() + "".join(map(_helper, _HELPERS))


def hosted_program(setup: Setup, command: Command) -> str:
    """Return a test's code for a streak, which has the helpers and stands in for a zygote."""
    return _test(setup, command, frozenset(), is_forked=True)


def forked_program(setup: Setup, command: Command, words: Set[str]) -> bytes:
    """Return a test's compiled code, for a fork of the zygote."""
    ending = "_zygote['finish']()\n_harness['note_end'](_notes)\n"
    return _compiled(_hiding(setup) + _test(setup, command, words, is_forked=True) + ending)


@lru_cache(256)
def _compiled(program: str) -> bytes:
    return marshal.dumps(compile(program, "<string>", "exec", dont_inherit=True, optimize=0))


class Notes(NamedTuple):
    started: bool
    raised: Raised | None
    status: int | None
    """The exit status, if it is not the process's own."""
    errors: list[tuple[str, str]]
    """Those that may be the machine's doing or confinement's, each as a kind and a detail."""
    reads: list[tuple[int, str]]
    """For each `input()` whose prompt was hidden: the bytes printed so far, and that prompt."""
    cell_error: Raised | None
    loop: tuple[str, int] | None
    events: list[tuple[str, ...]]


def read_notes(content: bytes) -> Notes:
    """Read what the harness noted. The submission may have scribbled on it."""
    raised, errors, reads, numbers = None, [], [], {"statement": 0}
    cell_error = loop = None
    events = []
    for note in content.split(b"\xff"):
        kind, *fields = note.decode("utf-8", "backslashreplace").split("\0")
        if kind == "error" and len(fields) == 2:
            errors.append((fields[0], fields[1]))
        elif kind == "read" and len(fields) == 2 and re.fullmatch(r"[0-9]{1,18}", fields[0]):
            reads.append((int(fields[0]), fields[1]))
        elif kind == "loop" and len(fields) == 2 and re.fullmatch(r"[0-9]{1,9}", fields[1]):
            loop = fields[0], int(fields[1])
        elif kind == "step":
            events.append(tuple(fields))
        elif kind == "end":
            numbers.setdefault("exit", 0)
        elif kind in ("statement", "exit") and re.fullmatch(r"-?[0-9]{1,18}", "".join(fields)):
            numbers[kind] = int("".join(fields))
        elif kind == "raised" and len(fields) >= 4:
            raised = _raised(fields, numbers["statement"])
        elif kind == "scene" and raised and len(fields) >= 2:
            variables = tuple(zip(fields[2::2], fields[3::2]))[:_MOST_VARIABLES]
            raised = replace(raised, scene=Scene(fields[0], fields[1], variables))
        elif kind == "cell" and len(fields) >= 4:
            cell_error = cell_error or _raised(fields, 0)
    status = numbers.get("exit")
    return Notes(bool(content), raised, status, errors, reads, cell_error, loop, events)


def _raised(fields: list[str], statement: int) -> Raised:
    name, classes, message, at_import, *rest = fields
    frames = tuple(
        (file, int(line), function)
        for file, line, function in zip(rest[::3], rest[1::3], rest[2::3])
        if line.isdecimal() and len(line) < 10
    )
    return Raised(name, message, at_import == "True", frames, (*classes.split(),), statement)
