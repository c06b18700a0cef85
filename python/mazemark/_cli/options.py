"""The options and arguments that several commands share."""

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
    "--no-sandbox",
    is_flag=True,
    help="Run submissions and the model solution without the sandbox. They can then read and"
    " change anything that you can.",
)
show_cases = click.option(
    "--show-cases",
    is_flag=True,
    help="Show students the secret test cases in their feedback, with the expected answers.",
)
layout = click.option(
    "--layout",
    metavar="[tutorials/]NAME",
    help="How the names of the files and folders identify the students: one of"
    f" {', '.join(layouts.NAMES)}. Put tutorials/ in front if each tutorial has a folder."
    "  [default: detected from the names]",
)
scheme = click.option(
    "--scheme",
    metavar="NAME|PATH",
    help="The assignment: your tests, a folder made by `mazemark init`, a transcript of"
    " commands with their expected output, or a built-in assignment"
    f" ({', '.join(BUILT_IN_FOLDERS)}).",
)
module = click.option(
    "--module",
    metavar="NAME",
    help="The name of the file that students hand in, without .py. Use it when --scheme is a"
    " test suite or a transcript.",
)
encoding = click.option(
    "--encoding",
    metavar="NAME",
    help="The text encoding of the CSV files that you give, such as cp1252.  [default: UTF-8]",
)
trust = click.option(
    "--trust",
    is_flag=True,
    help="Trust a results folder that someone else made. Code stored in it can then run"
    " outside the sandbox. Your choice is remembered.",
)
scale = click.option(
    "--scale",
    is_flag=True,
    help="Scale the marks to the assignment's maximum grade in Moodle or Canvas.",
)
include = click.option(
    "--include",
    metavar="SUBMISSION|drafts|all",
    multiple=True,
    help="Include a mark that would be left out because it is not final, such as a draft's."
    " Can be repeated.",
)
replace = click.option(
    "--replace",
    metavar="SUBMISSION|all",
    multiple=True,
    help="Overwrite a grade or feedback that a person entered in Moodle or Canvas. Can be"
    " repeated.",
)
