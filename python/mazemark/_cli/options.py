"""Options that several commands have."""

from pathlib import Path

import click

from .._lms import layouts
from .._util.packages import BUILT_IN_FOLDERS

PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
SECONDS = click.FloatRange(0, 86_400, min_open=True)

results = click.argument("folder", metavar="DIR", type=FOLDER)
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run submissions with all your rights."
)
show_cases = click.option("--show-cases", is_flag=True, help="Let students see the marking cases.")
layout = click.option(
    "--layout",
    metavar="[tutorials/]NAME",
    help=f"One of {', '.join(layouts.NAMES)}.  [default: from the names, if they leave no doubt]",
)
scheme = click.option(
    "--scheme",
    metavar="NAME|PATH",
    help=f"Tests, an assignment's folder, a transcript, or one of {', '.join(BUILT_IN_FOLDERS)}.",
)
module = click.option(
    "--module", metavar="NAME", help="With tests or a transcript: what is handed in."
)
encoding = click.option("--encoding", metavar="NAME", help="Of the CSV files.  [default: UTF-8]")
trust = click.option(
    "--trust", is_flag=True, help="Run the code in someone else's gradebook, now and from now on."
)
scale = click.option(
    "--scale", is_flag=True, help="Convert marks to the assignment's maximum there."
)
include = click.option(
    "--include",
    metavar="SUBMISSION|drafts|all",
    multiple=True,
    help="Send a mark that would be left out as not final.",
)
replace = click.option(
    "--replace",
    metavar="SUBMISSION|all",
    multiple=True,
    help="Replace a grade or feedback that a person entered there.",
)
