"""Distinguishing a submission's own behaviour from outside interference.

A run that received a signal is never trusted at once: the test is run again, and the first run
without a signal counts. Code that signals itself has no such run. Its observation is accepted once
the same signals have come five times in a row, if that code can have caused them. Otherwise the
interference has persisted, and the submission is not marked.
"""

import signal
import time
from collections.abc import Callable, Set
from typing import NamedTuple

from .._util.errors import GraderError
from .runs import Observation

_MOST_ATTEMPTS = 30
_IN_A_ROW = 5
_PAUSE_SECONDS = 0.02
# Any code can cause these signals itself, through a crash, a pipe or a child process.
_BROUGHT_ON = {"SIGSEGV", "SIGBUS", "SIGILL", "SIGFPE", "SIGTRAP", "SIGABRT", "SIGPIPE", "SIGCHLD"}
_FROM_TIMERS, _TIMERS = {"SIGALRM", "SIGVTALRM", "SIGPROF"}, {"alarm", "setitimer"}
# To send itself any other signal, the code must contain one of these words.
_SENDERS = {"getpid", "raise_signal", "pthread_kill", "interrupt_main", "ctypes", "psutil"}
_NAMES = {each.value: each.name for each in signal.Signals}


class Interference(GraderError):
    """An outside event spoilt a run, so the test is worth running again."""


class Attempt(NamedTuple):
    observation: Observation
    signals: frozenset[int]
    """The signals, except the grader's own, that ended or stopped the test or ran a handler."""


def undisturbed(attempt: Callable[[], Attempt], words: Set[str]) -> Observation:
    """Repeat `attempt` until it can be trusted. `words` are the words in the code that it runs."""
    maybe_own: list[frozenset[int]] = []  # the signals of each run since the last sure interference
    for _ in range(_MOST_ATTEMPTS):
        try:
            observation, signals = attempt()
            if not signals:
                return observation
            _require_own(signals, words)
        except Interference as error:
            why, maybe_own = str(error), []
            time.sleep(_PAUSE_SECONDS)
            continue
        maybe_own.append(signals)
        if maybe_own[-_IN_A_ROW:] == [signals] * _IN_A_ROW or len(maybe_own) == _MOST_ATTEMPTS:
            return observation
    raise GraderError(why)


def _require_own(signals: frozenset[int], words: Set[str]) -> None:
    """Raise `Interference` if code with these `words` cannot have caused all the `signals`."""
    if words & _SENDERS:
        return
    possible = _BROUGHT_ON | _FROM_TIMERS if words & _TIMERS else _BROUGHT_ON
    for name in (_NAMES.get(number, f"signal {number}") for number in sorted(signals)):
        if name not in possible:
            hint = "; the machine may be out of memory" if name == "SIGKILL" else ""
            raise Interference(f"a test kept getting {name} from outside{hint}")
