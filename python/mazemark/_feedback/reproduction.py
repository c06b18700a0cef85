"""A command that shows a fault without the grader, and can be pasted into any shell."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from .._core.runs import Command, Setup
from .._core.verdicts import IMPORT_TEST, Test

# What means something between double quotes to sh, cmd or PowerShell.
_SPECIAL = re.compile(r'["$`!%]|\\\\')


def reproduction(setup: Setup, file: Path, test: Test) -> str:
    command, steps = setup.command_of(test.trial), []
    if (folder := file.parent.absolute()) != Path.cwd():
        steps.append(f"import os; os.chdir({_literal(str(folder))})")
    text = _literal(setup.input_of(test.trial))
    if command.feed == "stdin":
        steps.append(f"import io, sys; sys.stdin = io.StringIO({text})")
    elif command.feed == "file" and test.group != IMPORT_TEST.group:
        steps.append(f"open({setup.input_name!r}, 'w').write({text})")
    steps += _running(setup, command, file, text)
    return f'{_python()} -c "{"; ".join(steps)}"'


def _running(setup: Setup, command: Command, file: Path, text: str) -> Iterator[str]:
    source = f"open({_literal(file.name)}, 'rb').read()"
    if setup.prelude:
        yield f"exec({_literal(setup.prelude)})"
    if command.only_compiles:
        yield f"compile({source}, {_literal(file.name)}, 'exec')"
    elif command.script:
        script, *arguments = command.script
        words = map(_literal, [file.name if script == f"{setup.module}.py" else script, *arguments])
        yield f"import runpy, sys; sys.argv = [{', '.join(words)}]"
        yield "runpy.run_path(sys.argv[0], globals(), '__main__')"
    elif command.imports and setup.prelude:
        yield f"__name__ = {setup.module!r}; exec({source})"
    elif command.imports and file.suffix == ".py" and file.stem.isidentifier():
        yield f"from {file.stem} import *"
    elif command.imports:
        yield f"import runpy; globals().update(runpy.run_path({_literal(file.name)}))"
    if command.feed == "call":
        yield f"print(repr(eval({text})))"
        return
    if command.code:
        is_simple = command.code.isascii() and not re.search(r'["$`!%\\\n:]', command.code)
        yield command.code if is_simple else f"exec({_literal(command.code)})"
    if command.writes:
        yield f"print(open({command.writes!r}).read())"


def _literal(text: str) -> str:
    """A string in Python, spelled with nothing that a shell would change."""
    body = text.encode("unicode_escape").decode()
    body = _SPECIAL.sub(lambda match: f"\\x{ord(match[0][0]):02x}", body)
    return "'" + body.replace("'", r"\x27") + "'"


def _python() -> str:
    if sys.platform != "win32":
        return shlex.quote(sys.executable)
    # No way of quoting a program suits both cmd and PowerShell.
    return sys.executable if re.fullmatch(r"[\w:.\\-]+", sys.executable) else "python"
