"""The `mazemark` command."""

from typing import Any

import click

from maze._cli.group import Group

from .._errors import ChoiceError, GraderError
from .cohort import export, grade, report, suite
from .logs import log_shown
from .single import check, explain, hunt


class _Group(Group):
    errors = (*Group.errors, GraderError)

    def invoke(self, ctx: click.Context) -> Any:
        with log_shown():
            try:
                return super().invoke(ctx)
            except click.ClickException as error:
                if isinstance(error.__cause__, ChoiceError):
                    raise click.ClickException(str(error.__cause__)) from None
                raise


@click.group(cls=_Group, commands=[grade, report, export, explain, suite, check, hunt])
@click.version_option(package_name="mazemark")
def main() -> None:
    """Mark maze and tangram submissions, and find the smallest input that each gets wrong.

    \b
    A marker:
      mazemark grade submissions.zip --out marks --hunt
      mazemark report marks
      mazemark export marks --to moodle --worksheet grades.csv --out filled.csv
    A student:
      mazemark check maze.py
    """
