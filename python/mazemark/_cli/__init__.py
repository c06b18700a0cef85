"""The `mazemark` command."""

import logging
from typing import Any

import click

from mazemark_common.errors import error_line
from mazemark_common.streams import prepare_streams, raise_if_pipe_closed

from .._util.errors import GraderError, ListError, NoSandboxError
from .audit import audit
from .grade import grade, history
from .init import init
from .kit import kit
from .logs import log_shown, verbose
from .moodle import pull, push
from .publish import export, report, suite
from .rescue import rescue
from .similar import similar
from .single import check, explain, hunt
from .tutor import tutor

_COMMANDS = (
    *(init, pull, grade, report, tutor, export, push, history, explain, rescue, similar),
    *(audit, suite, kit, check, hunt),
)


class _Group(click.Group):
    """A command group that reports a user's error as a message, with exit status 1."""

    def invoke(self, ctx: click.Context) -> Any:
        prepare_streams(needs_output=False)  # a grading must not stop at a line of its progress
        with log_shown(ctx):
            try:
                return super().invoke(ctx)
            except NoSandboxError as error:
                advice = _without_a_sandbox(self.commands[ctx.invoked_subcommand or ""])
                raise click.ClickException(f"{error}. {advice}") from error
            except ListError as error:
                raise click.ClickException(str(error)) from error
            except (GraderError, OSError, ValueError, MemoryError) as error:
                raise_if_pipe_closed(error)
                logging.getLogger(__name__).debug("Stopped", exc_info=True)
                line = error_line(getattr(error, "filename", None), error)
                raise click.ClickException(line) from error


def _without_a_sandbox(command: click.Command) -> str:
    """Return what the user of a command can do on a machine that has no sandbox."""
    if any("--no-sandbox" in (*option.opts, *option.secondary_opts) for option in command.params):
        return "--no-sandbox runs them with all your own rights"
    return f"Run `mazemark {command.name}` on a Linux machine that has the sandbox"


@click.group(
    cls=_Group,
    commands=list(map(verbose, _COMMANDS)),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="mazemark")
@verbose
def main() -> None:
    """Mark Python submissions, and find the smallest input that each gets wrong.

    \b
    To prepare an assignment:
      mazemark init quiz --from model.py
      mazemark audit --scheme quiz --add
      mazemark kit --scheme quiz --out check.pyz
    To mark a class:
      mazemark grade submissions.zip --out marks --hunt
      mazemark rescue marks
      mazemark similar marks --out similar
      mazemark tutor marks --out tutors
      mazemark report marks
      mazemark export marks --to moodle --worksheet grades.csv --out filled.csv
    To mark straight from Moodle:
      mazemark pull URL --out work
      mazemark grade work --out marks
      mazemark push marks
    To check your own work, as a student:
      mazemark check maze.py
    """
