"""Show the grader's log messages in the terminal."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import click

from .._grading import progress
from .._grading.log import SafeFormatter
from .display import errors, say

_IS_VERBOSE = "mazemark.verbose"


def _note_verbose(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given:
        context.meta[_IS_VERBOSE] = True  # a group shares `meta` with its commands


verbose = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_note_verbose,
    help="Show each step, and the traceback of any error in mazemark itself.",
)


class _Console(logging.Handler):
    """A handler that prints log records. It skips warnings, which the `warn` callback prints."""

    def __init__(self, context: click.Context) -> None:
        super().__init__()
        self.setFormatter(SafeFormatter())
        self._context = context

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            say(record.getMessage())
        elif record.name == progress.LOGGER:
            if not errors.is_terminal:  # a terminal shows a progress bar instead
                errors.print(record.getMessage())
        elif record.levelno != logging.WARNING and self._context.meta.get(_IS_VERBOSE):
            errors.print(self.format(record), style="dim")


@contextmanager
def log_shown(context: click.Context) -> Iterator[None]:
    log, handler = logging.getLogger("mazemark"), _Console(context)
    level = log.level
    log.setLevel(logging.DEBUG)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
