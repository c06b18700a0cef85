"""Decide which time limit each of a submission's tests gets, whatever order they run in.

The rule is stated in the tests' order: after three time-outs in a row, all the later tests get the
short limit. So a test that runs early, with the full limit, is speculative. If the tests before it
then bring on the short limit, its result is dropped and it runs again.
"""

from typing import Generic, NamedTuple, TypeVar

from .._core.runs import TIME_OUTS, Ending, Limits

Result = TypeVar("Result")

_TIME_OUTS_IN_A_ROW = 3


class ScheduledTest(NamedTuple):
    number: int
    """Tests are numbered from 0."""
    is_short: bool


class Schedule(Generic[Result]):
    def __init__(self, tests: int, limits: Limits, *, in_full: bool) -> None:
        self._tests = tests
        self._can_shorten = not in_full and limits.short_seconds < limits.seconds
        self._next = self._time_outs = 0
        self._is_short = False
        self._early: dict[int, tuple[Result, Ending]] = {}
        self.results: list[Result] = []
        """The results that are final, in order from the first test."""

    @property
    def is_done(self) -> bool:
        return len(self.results) == self._tests

    def take(self, *, may_speculate: bool = False) -> ScheduledTest | None:
        """Return the next test to start, or `None` if none may start now."""
        if self._next == self._tests or (self._is_speculative() and not may_speculate):
            return None
        self._next += 1
        return ScheduledTest(self._next - 1, self._is_short)

    def record(self, test: ScheduledTest, result: Result, *, ending: Ending) -> None:
        if test.is_short != self._is_short:
            return
        self._early[test.number] = result, ending
        while len(self.results) in self._early:
            result, ending = self._early.pop(len(self.results))
            self.results.append(result)
            # A proved infinite loop costs no time, but does not show that the code is quick.
            if ending != "loop":
                self._time_outs = self._time_outs + 1 if ending in TIME_OUTS else 0
            if self._time_outs == _TIME_OUTS_IN_A_ROW and self._can_shorten and not self._is_short:
                self._is_short, self._next, self._early = True, len(self.results), {}

    def _is_speculative(self) -> bool:
        """Return whether the tests that are not final yet could bring on the short limit."""
        at_worst = self._time_outs + self._next - len(self.results)
        return self._can_shorten and not self._is_short and at_worst >= _TIME_OUTS_IN_A_ROW
