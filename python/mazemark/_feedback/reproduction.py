"""A command that shows a fault without the grader, and can be pasted into any shell."""

import re
import shlex
import sys
from pathlib import Path

from .._model import Test
from .._running.model import Setup

# What means something between double quotes to sh, cmd or PowerShell.
_SPECIAL = re.compile(r'["$`!%]|\\\\')


def reproduction(setup: Setup, file: Path, test: Test) -> str:
    command, steps = setup.commands[test.group], []
    if (folder := file.parent.absolute()) != Path.cwd():
        steps.append(f"import os; os.chdir({_literal(str(folder))})")
    if test.group != "import":
        steps.append(f"open({setup.input_name!r}, 'w').write({_literal(test.trial.input)})")
    if file.suffix == ".py" and file.stem.isidentifier():
        steps.append(f"from {file.stem} import *")
    else:
        steps.append(f"import runpy; globals().update(runpy.run_path({_literal(file.name)}))")
    steps.append(command.code)
    if command.writes:
        steps.append(f"print(open({command.writes!r}).read())")
    return f'{_python()} -c "{"; ".join(steps)}"'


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
