"""Reporting the progress of a run."""

import logging
import time
from collections.abc import Callable

LOGGER = __name__
_PERIOD_SECONDS = 10

_log = logging.getLogger(LOGGER)


class Progress:
    def __init__(self, done: int, total: int, report: Callable[[int, int], object]) -> None:
        self._done, self._total, self._report = done, total, report
        self._start = self._last_logged = time.monotonic()
        report(done, total)

    def advance(self, steps: int) -> None:
        self._done += steps
        self._report(self._done, self._total)

    def log(self) -> None:
        """Log the progress, at most once in each period, however often this is called."""
        if (now := time.monotonic()) >= self._last_logged + _PERIOD_SECONDS:
            self._last_logged = now
            _log.debug("Marking: %d of %d, after %d s", self._done, self._total, now - self._start)
