"""Converting a transcript of commands and their outputs into an assignment's folder."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..._core.scopes import Names
from ..._core.source import parse
from ..._util.errors import GraderError, Warn
from ..._util.text import plain, read_text
from ..._util.toml import toml_value
from ..feeds.shell import Invocation, parse_command
from .beside import Beside

_LARGEST = 16 << 20
_MOST_TESTS = 1_000
_BEGIN = re.compile(r"\s*TEST\s+([0-9]{1,6})\s+BEGIN\s*")
_END = re.compile(r"TEST\s+([0-9]{1,6})\s+END\s*$")
_TRACEBACK = "Traceback (most recent call last):"
_CUT_OUTPUT = "Too much output"  # the course's script writes this in place of a long one
_FILE_NAME = re.compile(r"[\w/-]+\.(?:txt|csv|tsv|xml|svg|tex|json|dat|in)")


class _Test(NamedTuple):
    number: int
    command: str
    invocation: Invocation
    output: str
    modules: set[str]
    """The modules that the command runs or imports, other than the standard library."""

    def raises(self) -> bool:
        """Return whether the output is a traceback, perhaps cut to a line like `module.Error`."""
        cut = re.fullmatch(r"(?:\.\.\.\s+)?(\w+)\.\w+(?::.*)?", self.output.strip())
        is_cut = cut is not None and cut[1] in self.modules and "Error" in cut[0].split(":")[0]
        return is_cut or _TRACEBACK in " ".join(self.output.split())

    def words(self) -> set[str]:
        """Return every word that could be the name of a file that the command reads."""
        _, arguments, code, stdin, _ = self.invocation
        quoted = re.split("""['"]""", code or "")
        return {*arguments, *quoted, *stdin.split("\n"), *stdin.split()}


def folder_of(path: Path, module: str | None, warn: Warn | None = None) -> dict[str, bytes]:
    """Return the folder's files. By default, `module` is the one that the commands use."""
    every_test = _read_tests(path)
    beside = Beside(path)
    module = _module(path, every_test, module)
    tests = _tests_of(module, every_test, beside)
    _check_inputs_are_shown(path, tests)
    warnings = []
    if len(tests) < len(every_test):
        share = f"{len(every_test) - len(tests)} of the {len(every_test)} tests"
        warnings.append(f"left out, as they do not use {module}: {share}")

    named = {word for test in tests for word in test.words()}
    shown = {name for test in every_test for name in test.invocation.cat}
    data = beside.data(named, shown)
    code = beside.code(module)
    files = {**data, **code}
    for test in tests:
        written = {} if test.output.strip() else beside.written_for(test.words(), test.command)
        files |= _case(path, test, written)
        missing = {word for word in test.words() if _FILE_NAME.fullmatch(word)}
        missing -= {*data, *written, *shown}
        missing |= {f"{name}.py" for name in test.modules - {module}} - code.keys()
        warnings += [f"test {test.number} names {n}, which is missing" for n in sorted(missing)]
        if not test.output.strip() and not written:
            warnings.append(f"test {test.number} expects no output and no file")
        if test.output.strip() == _CUT_OUTPUT:
            warnings.append(f"test {test.number} has lost its output, so nobody can pass; void it")
    shows = _echoes(tests)
    echo = not shows or shows.count(True) > shows.count(False)  # an echo may be a coincidence
    if len(set(shows)) > 1:
        warnings.append(
            f"{shows.count(True)} of {len(shows)} tests seem to show their input, so echo is"
            f" {'on' if echo else 'off'}; to choose, set `echo` in the folder from `mazemark init`"
        )
    settings = f"""\
version = 2
module = {toml_value(module)}
echo = {toml_value(echo)}
provided = {toml_value(list(data))}
if_imported = {toml_value(list(code))}

[groups.tests]
feed = "command"
ignore = ["whitespace"]
marks = {len(tests)}
"""
    if warn:
        for warning in warnings:
            warn(warning)
    return {"assignment.toml": settings.encode(), **files}


def _read_tests(path: Path) -> list[_Test]:
    tests: dict[int, _Test] = {}
    for number, body in _bodies(path):
        if number in tests:
            raise GraderError(f"{path}: two tests have the number {number}")
        if len(tests) == _MOST_TESTS:
            raise GraderError(f"{path}: more than {_MOST_TESTS:,} tests")
        # An editor may have dropped the Ctrl-E that ends a command.
        command, _, output = body.lstrip().partition("\x05" if "\x05" in body else "\n")
        if not command.startswith("$"):
            raise GraderError(f"{path}, test {number}: it does not begin with `$ ` and a command")
        command = command.removeprefix("$").strip()
        try:
            invocation = parse_command(command)
        except ValueError as error:
            raise GraderError(f"{path}, test {number}: {error}") from None
        if "\x05" in body:
            output = output.removeprefix("\n")
        tests[number] = _Test(number, command, invocation, output, _modules_of(invocation))
    if not tests:
        raise GraderError(f"{path} is not a transcript: it has no line such as `TEST 1 BEGIN`")
    return list(tests.values())


def _bodies(path: Path) -> Iterator[tuple[int, str]]:
    """Yield each test's number, and the text between its two markers."""
    number: int | None = None
    lines: list[str] = []
    for line in plain(read_text(path, _LARGEST)).split("\n"):
        begin, end = _BEGIN.fullmatch(line), _END.search(line)
        if number is None and end:
            raise GraderError(f"{path}, test {end[1]}: no line `TEST {end[1]} BEGIN`")
        if number is None:
            number, lines = int(begin[1]) if begin else None, []
        elif begin:
            break
        elif end and int(end[1]) == number:
            # Output with no last line break runs into the marker.
            yield number, "\n".join([*lines, line[: end.start()]])
            number = None
        else:
            lines.append(line)
    if number is not None:
        raise GraderError(f"{path}, test {number}: no line `TEST {number} END`")


def _module(path: Path, tests: list[_Test], chosen: str | None) -> str:
    if chosen is not None:
        return chosen.removesuffix(".py")
    used = sorted({module for test in tests for module in test.modules})
    if len(used) != 1:
        raise GraderError(
            f"{path}: its commands use {', '.join(used) or 'no module'}; "
            "name the one that students hand in with --module"
        )
    return used[0]


def _tests_of(module: str, tests: list[_Test], beside: Beside) -> list[_Test]:
    """Return the tests that use `module`. A student's code has no effect on any other."""
    imports = {name[:-3]: _imported(source) for name, source in beside.code(module).items()}
    leading = {module}
    while more := {name for name, used in imports.items() if used & leading} - leading:
        leading |= more
    kept = [test for test in tests if test.modules & leading]
    if not kept:
        raise GraderError(
            f"{beside.transcript}: no command uses the module {module!r}, "
            "nor does a script beside it that a command runs"
        )
    return kept


def _modules_of(invocation: Invocation) -> set[str]:
    if invocation.script:
        return {invocation.script.removesuffix(".py")}
    return _imported(invocation.code or "") - sys.stdlib_module_names


def _imported(source: str | bytes) -> set[str]:
    tree = parse(source)
    return {i.module.partition(".")[0] for i in Names(tree).imports} if tree else set()


def _check_inputs_are_shown(path: Path, tests: list[_Test]) -> None:
    """Refuse two tests with the same command but different output.

    Such a transcript shows typed input only in the output, where it looks like any other text.
    """
    first: dict[Invocation, _Test] = {}
    for test in tests:
        other = first.setdefault(test.invocation, test)
        if "".join(other.output.split()) != "".join(test.output.split()):
            raise GraderError(
                f"{path}, test {test.number}: it has the same command as test {other.number}, but"
                " different output; if input was typed, put `echo INPUT | ` before each command"
            )


def _case(path: Path, test: _Test, written: dict[str, bytes]) -> dict[str, bytes]:
    stem = f"cases/test_{test.number}"
    files = {f"{stem}.txt": f"{test.command}\n".encode()}
    if not test.raises():
        files[f"{stem}.out"] = test.output.encode()
        return files | {f"{stem}.files/{name}": content for name, content in written.items()}
    lines = [line for line in test.output.split("\n") if line.strip()]
    last = next((line for line in reversed(lines) if not line.startswith("cat: ")), "")
    if not re.match(r"[^\W\d][\w.<>]*(:|$)", last.strip()):
        raise GraderError(
            f"{path}, test {test.number}: its traceback does not end in a line such as "
            "`ValueError: message`"
        )
    return files | {f"{stem}.error": f"{last.strip()}\n".encode()}


def _echoes(tests: list[_Test]) -> list[bool]:
    """Return, for each test with input, whether its output seems to echo the first line."""
    votes = []
    for test in tests:
        typed = " ".join(test.invocation.stdin.partition("\n")[0].split())
        if typed and not test.raises():
            lines = [" ".join(line.split()) for line in test.output.split("\n")]
            prompts = [line.removesuffix(typed) for line in lines if line.endswith(typed)]
            votes.append(any(not prompt[-1:].isalnum() for prompt in prompts))
    return votes
