"""The text after `python -c`, and reading back what its harness noted.

A command is the outermost frame whether it is forked or fresh. It thus has the same stack, and ends
in the same way, as one typed by hand. A test is given its own command's code, but not that
command's name, and nothing of any other.
"""

import ast
import marshal
import sys
from collections.abc import Iterator, Set
from functools import cache, lru_cache
from importlib.resources import files
from textwrap import indent
from typing import NamedTuple

from .refusals import MAY_HIDE_ERRORS, WORTH_AUDITING, WORTH_WRAPPING
from .runs import Command, Raised, Setup
from .source import quiet_compiler

_HELPERS = "harness", "feeding", "values"


@cache
def source(name: str, package: str = f"{__package__}.inside") -> str:
    return files(package).joinpath(f"{name}.py").read_text("utf-8")


def load(name: str, package: str = f"{__package__}.inside") -> str:
    """Code that runs the source `name` in a namespace of its own, the dictionary `_name`."""
    return f"exec({source(name, package)!r}, _{name} := {{}})\n"


@lru_cache(1 << 13)  # more than an assignment has cases
def indentable(code: str) -> str:
    """The same code with no string that spans lines, since a test's program indents it.

    Raises `ValueError` for code that would not compile there.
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
    before += _feeding(setup, command)
    loading, running = _steps(setup, command, is_forked=is_forked)
    preparation, body = "\n".join(before), "\n".join([*loading, "_has_imported = True", running])
    return f"""\
_notes, _has_imported = _harness["start"](), False
{preparation}
try:
{indent(body, "    ")}
except BaseException:
    _harness["note_exception"](_notes, {setup.module!r}, {setup.error_class!r}, _has_imported)
"""


def _feeding(setup: Setup, command: Command) -> Iterator[str]:
    if command.feed == "stdin":
        yield f'_feeding["as_standard_input"]({setup.input_name!r})'
        if setup.echo:
            yield '_feeding["echo_input"]()'
    if command.feed == "call":
        yield f'_call = _feeding["take"]({setup.input_name!r})'
    if command.is_silent:
        yield '_feeding["silence"]()'


def _steps(setup: Setup, command: Command, *, is_forked: bool) -> tuple[list[str], str]:
    """What loads the module, and what then runs.

    A zygote leaves `_arguments` empty, or else with the compiled module, which it has registered.
    """
    module, file = setup.module, f"{setup.module}.py"
    if command.only_compiles:
        return [f'_feeding["compiled"]({file!r})'], "pass"
    if command.script or not command.imports:
        forget = [f'_arguments and _feeding["sys"].modules.pop({module!r})'] if is_forked else []
        if not command.script:
            return forget, command.code
        code = "_arguments and _arguments[1]" if is_forked and command.script[0] == file else None
        return forget, f'_feeding["run_script"]({[*command.script]!r}, {setup.prelude!r}, {code})'
    loading = []
    if setup.prelude:
        is_prepared = "_arguments != ()" if is_forked else False
        loading.append(f'_feeding["import_after"]({setup.prelude!r}, {module!r}, {is_prepared})')
    if is_forked:
        loading.append("_begin(*_arguments)")
    loading.append(f"from {module} import *")
    if command.feed == "call":
        return (
            loading,
            f'_feeding["call"](_call, {module!r}, _values["describe"], {command.writes!r})',
        )
    return loading, command.code


def fresh_program(setup: Setup, command: Command, words: Set[str]) -> str:
    test = _test(setup, command, words, is_forked=False)
    program = "".join(load(name) for name in _HELPERS if f"_{name}[" in test) + test
    if setup.confined and sys.version_info >= (3, 14):
        return f"{load('stack')}_stack['correct']()\n{program}"
    return program


def helpers_program() -> str:
    return "".join(map(load, _HELPERS))


def hosted_program(setup: Setup, command: Command) -> str:
    """For a kit's host or a streak, which has the helpers and stands in for a zygote."""
    return _test(setup, command, frozenset(), is_forked=True)


def forked_program(setup: Setup, command: Command, words: Set[str]) -> bytes:
    """Compiled, for a test of the zygote's."""
    return _compiled(_test(setup, command, words, is_forked=True) + "_zygote['finish']()\n")


@lru_cache(256)
def _compiled(program: str) -> bytes:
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
        kind, *fields = note.decode("utf-8", "backslashreplace").split("\0")
        if kind == "error" and len(fields) == 2:
            errors.append((fields[0], fields[1]))
        elif kind == "raised" and len(fields) >= 5:
            name, origin, message, is_own, at_import, *rest = fields
            frames = tuple(
                (file, int(line), function)
                for file, line, function in zip(rest[::3], rest[1::3], rest[2::3])
                if line.isdecimal() and len(line) < 10
            )
            raised = Raised(name, message, is_own == "True", at_import == "True", frames, origin)
    return Notes(bool(content), raised, errors)
