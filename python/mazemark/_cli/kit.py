"""The command `kit`."""

from pathlib import Path

import click

from mazemark_common.files import write_file

from .._kit.making import make_kit
from .._sandbox import confinement
from .._util.outputs import check_replaceable, zip_with
from ..assignment import load
from . import options
from .display import errors, say, warn


@click.command()
@click.option(
    "-o",
    "--out",
    metavar="FILE",
    required=True,
    type=options.PATH,
    help="The file to write. Its name should end in .pyz.",
)
@options.scheme
@options.module
@click.option(
    "--count",
    type=click.IntRange(1),
    help="The maximum number of generated inputs to put in the kit.",
)
@click.option(
    "--no-sandbox",
    is_flag=True,
    help="Run the model solution without the sandbox. It can then read and change anything"
    " that you can.",
)
def kit(
    out: Path, scheme: str | None, module: str | None, count: int | None, no_sandbox: bool
) -> None:
    """Write a file that students run to check their own code.

    The file is called a kit. It contains the public test cases and generated inputs, but no
    solution and no secret test case. Students do not need mazemark: they run `python check.pyz
    FILE`.

    \b
    Example:
      mazemark kit --scheme maze --out check.pyz
    """
    check_replaceable(out, zip_with("kit.pickle", "kit.json"), "a kit")  # from any version
    assignment = load(scheme or "maze", module=module, sandbox=not no_sandbox)
    if assignment.scheme.has_model and not no_sandbox:
        confinement.require()
    with errors.status("Answering"):
        made = make_kit(assignment, count, warn)
    write_file(out, made.content)
    if made.provided:
        say(f"Provided in the kit: {', '.join(made.provided)}")
    if made.needs:
        say(f"Students must first run: pip install {' '.join(made.needs)}")
    say(f"Wrote {out}, with {made.public_cases:,} public and {made.inputs:,} generated inputs")
