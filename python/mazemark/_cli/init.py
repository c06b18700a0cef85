"""`mazemark init`."""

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
    help=f"Your tests, a model solution, a transcript, or one of {', '.join(BUILT_IN_FOLDERS)}.",
)
@click.option("--module", metavar="NAME", help="What students hand in, without .py.")
@click.option("--model", type=options.EXISTING, help="With tests or a built-in: your solution.")
def init(folder: Path, source: str, module: str | None, model: Path | None) -> None:
    """Start the folder of an assignment of your own.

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
