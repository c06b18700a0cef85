"""Asking the model solution. It runs as a submission does: confined, and never in this process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from .._running.model import Files, Observation, Run, Setup, Trial
from .._running.runners import hosted

_MOST_REMEMBERED = 20_000
# Every submission's hunt asks the same, so a worker keeps the answers. No test is forked from it.
_remembered: dict[tuple[int, Trial], Observation] = {}


class Model:
    def __init__(self, setup: Setup, files: Files) -> None:
        self._setup, self._files = setup, files
        self._identity = hash(repr([setup, files]))
        self._at_hand: ExitStack | None = None
        self._run: Run | None = None

    @contextmanager
    def at_hand(self) -> Iterator[None]:
        """Keeps one host for all that is asked meanwhile, once something is."""
        if self._at_hand:
            yield
            return
        try:
            with ExitStack() as self._at_hand:
                yield
        finally:
            self._at_hand = self._run = None

    def run(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        with self.at_hand():
            assert self._at_hand
            self._run = self._run or self._at_hand.enter_context(hosted(self._setup, self._files))
            return self._run(trial, seconds, fresh)

    def recall(self, trial: Trial, seconds: float) -> Observation:
        key = self._identity, trial
        if (observation := _remembered.get(key)) is None:
            if len(_remembered) >= _MOST_REMEMBERED:
                _remembered.clear()
            observation = _remembered[key] = self.run(trial, seconds)
        return observation
