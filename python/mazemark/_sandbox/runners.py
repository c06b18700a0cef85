"""Lends out runners, so that a zygote serves many submissions, and replaces those that fail."""

import atexit
import sys
import threading
from collections.abc import Iterator, Set
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from .._core.endless import Pace, with_proofs
from .._core.interference import Attempt, Interference, undisturbed
from .._core.runs import Files, Observation, Run, Setup, Trial
from .._core.suites.running import SuiteMemory, with_suites
from .._core.words import words_of
from .._util.errors import GraderError
from . import confinement


class Runner(Protocol):
    def admit(self, files: Files, words: Set[str]) -> None:
        """Gets ready for one submission's tests."""

    def run(self, trial: Trial, seconds: float, *, fresh: bool) -> Attempt: ...

    def dismiss(self) -> None:
        """Is done with that submission."""

    def interrupt(self) -> None:
        """Ends the running test at once. Any thread may call this."""

    def close(self) -> None: ...


class _Idle(NamedTuple):
    setup: Setup
    files: Files
    """The submission that it still hosts, since a slow submission comes back for each test."""
    runner: Runner
    pace: Pace


_lock = threading.Lock()
_idle: list[_Idle] = []
_loans: set["_Loan"] = set()


def _new_runner(setup: Setup) -> Runner:
    if setup.confined:
        confinement.require()
    if sys.platform == "linux":
        from .forked import ForkedRunner

        return ForkedRunner(setup)
    from .._core.unconfined import UnconfinedRunner

    return UnconfinedRunner(setup)


def _borrow(setup: Setup, files: Files) -> _Idle | None:
    """An idle runner with this set-up, and these files if possible. With none, makes room."""
    with _lock:
        if fitting := [idle for idle in reversed(_idle) if idle.setup == setup]:
            best = next((idle for idle in fitting if idle.files == files), fitting[0])
            _idle.remove(best)
            return best
        # A model's runners and the students' take turns, so two set-ups are kept.
        is_crowded = any(idle.setup != _idle[0].setup for idle in _idle)
        unwanted = _idle.pop(0) if is_crowded else None
    if unwanted:
        unwanted.runner.close()
    return None


class _Loan:
    """One submission's use of a runner."""

    def __init__(self, setup: Setup, files: Files) -> None:
        self.setup, self._files, self.words = setup, files, words_of(setup, files)
        self._runner: Runner | None = None
        self._is_interrupted = False
        with _lock:
            known = (idle.pace for idle in _idle if (idle.setup, idle.files) == (setup, files))
            # An unconfined test that is stopped may leave files behind, which would fail it next.
            self.pace = next(known, None) or Pace(is_patient=not setup.confined)

    def run(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        return undisturbed(lambda: self._attempt(trial, seconds, fresh=fresh), self.words)

    def _attempt(self, trial: Trial, seconds: float, *, fresh: bool) -> Attempt:
        try:
            if not self._runner and not self._is_interrupted:
                self._get_runner()
            if not self._runner or self._is_interrupted:
                raise GraderError("the test runner was stopped")
            return self._runner.run(trial, seconds, fresh=fresh)
        except BaseException as error:
            self.discard()
            if isinstance(error, OSError):
                raise Interference(f"cannot run a test: {error}") from error
            raise

    def _get_runner(self) -> None:
        if idle := _borrow(self.setup, self._files):
            self._runner = idle.runner
            if idle.files == self._files:
                return
            self._runner.dismiss()
        else:
            self._runner = _new_runner(self.setup)
        self._runner.admit(self._files, self.words)

    def interrupt(self) -> None:
        self._is_interrupted = True
        if runner := self._runner:
            runner.interrupt()

    def give_back(self) -> None:
        with _lock:
            if self._runner and not self._is_interrupted:
                _idle.append(_Idle(self.setup, self._files, self._runner, self.pace))
                self._runner = None

    def discard(self) -> None:
        runner, self._runner = self._runner, None
        if runner:
            runner.close()


@contextmanager
def hosted(setup: Setup, files: Files, memory: SuiteMemory | None = None) -> Iterator[Run]:
    """Give a function that runs the submission `files`. `memory` is of these same files."""
    loan = _Loan(setup, files)
    with _lock:
        _loans.add(loan)
    try:
        yield with_suites(setup, loan.words, with_proofs(setup, files, loan.run, loan.pace), memory)
        loan.give_back()
    finally:
        with _lock:
            _loans.remove(loan)
        loan.discard()


@atexit.register
def stop(setup: Setup | None = None) -> None:
    """Closes this process's idle runners, and interrupts those at work on `setup`."""
    with _lock:
        idle, _idle[:] = _idle[:], []
        for loan in _loans:
            if loan.setup == setup:
                loan.interrupt()
    for each in idle:
        each.runner.close()
