"""The command `init`."""

import shlex
from pathlib import Path

import click

from .._assignment.importers.init import draft, write_folder
from .._util.packages import BUILT_IN_FOLDERS
from . import options
from .display import say, warn


@click.command()
@click.argument("folder", type=options.PATH)
@click.option(
    "--from",
    "source",
    metavar="NAME|FILE",
    required=True,
    help="What to start from: your tests, a model solution, a transcript of commands with"
    f" their expected output, or a built-in assignment ({', '.join(BUILT_IN_FOLDERS)}).",
)
@click.option(
    "--module", metavar="NAME", help="The name of the file that students hand in, without .py."
)
@click.option(
    "--model",
    type=options.EXISTING,
    help="Your model solution, when --from is a test suite or a built-in assignment.",
)
def init(folder: Path, source: str, module: str | None, model: Path | None) -> None:
    """Create a folder that defines your own assignment.

    Edit the files in FOLDER as you need, and then give it to other commands as --scheme.

    \b
    Examples:
      mazemark init bank --from test_bank.py --model solution.py
      mazemark init doors --from maze --model maze.py
      mazemark init quiz --from quiz_1_sol.py --module quiz_1
      mazemark init roman --from commands_and_expected_outputs.txt
    """
    files, steps, warnings = draft(source, module, model)
    write_folder(folder, files)
    for warning in warnings:
        warn(warning)
    say(f"Wrote {len(files)} file{'s' * (len(files) > 1)} to {folder}. Next:")
    scheme = shlex.quote(f"./{folder}" if str(folder) in BUILT_IN_FOLDERS else str(folder))
    for step in *steps, f"mazemark grade SUBMISSIONS --scheme {scheme} --out marks":
        say(f"  {step}")
