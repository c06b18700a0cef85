"""Showing what the grader logs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from .display import say


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def log_shown() -> Iterator[None]:
    log, handler = logging.getLogger("mazemark"), _Console(logging.INFO)
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
