"""Asking the model solution. It runs as a submission does: confined, and never in this process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .._core.runs import Files, Observation, Run, Trial
from .._sandbox.runners import hosted
from .assignment import Assignment

_MOST_REMEMBERED = 20_000
# Every submission's hunt asks the same, so a worker keeps the answers. No test is forked from it.
_remembered: dict[tuple[int, Trial], Observation] = {}


class Model:
    def __init__(self, assignment: Assignment, files: Files) -> None:
        # With a set-up unlike any student's, it never shares a runner with one.
        self._setup = assignment.setup(confined=assignment.confined, hidden=["/the model"])
        self._files = files
        self._identity = hash(repr([self._setup, files]))
        self._hosting: ExitStack | None = None
        self._run: Run | None = None

    @contextmanager
    def kept_running(self) -> Iterator[None]:
        """All the runs inside it share one host, which the first of them starts."""
        if self._hosting:
            yield
            return
        try:
            with ExitStack() as self._hosting:
                yield
        finally:
            self._hosting = self._run = None

    def run(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        with self.kept_running():
            assert self._hosting
            self._run = self._run or self._hosting.enter_context(hosted(self._setup, self._files))
            return self._run(trial, seconds, fresh=fresh)

    def recall(self, trial: Trial, seconds: float) -> Observation:
        key = self._identity, trial
        if (observation := _remembered.get(key)) is None:
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            observation = _remembered[key] = self.run(trial, seconds)
        return observation
