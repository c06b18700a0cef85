"""Timing a test from outside."""

import time

PERIOD_SECONDS = 0.02
LONGEST_STOP_SECONDS = 0.5


class Stopwatch:
    """A clock of wall time that leaves out gaps in which the grader was stopped or suspended."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._last = time.monotonic()

    def lap(self) -> float:
        """Return the time since the last lap, which should be about one period."""
        now = time.monotonic()
        lap, self._last = min(now - self._last, 5 * PERIOD_SECONDS), now
        self.seconds += lap
        return lap
