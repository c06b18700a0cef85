"""Telling what a submission did from what was done to it.

A run that a signal touched is never believed at once: the test is run again, and the first
untouched run counts. Code that signals itself has no untouched run. Its observation is taken once
the same signals have come three times, if that code can have caused them. Otherwise the
interference has persisted, and the submission is not marked.
"""

import signal
import time
from collections import Counter
from collections.abc import Callable, Set
from typing import NamedTuple

from .._errors import GraderError
from .model import Observation

_MOST_ATTEMPTS = 8
_REPEATS = 3
_PAUSE_SECONDS = 0.02
# Any code can bring these on itself: by a crash, a timer, a pipe or a child.
_BROUGHT_ON = {
    getattr(signal, f"SIG{name}", None)
    for name in ("SEGV", "BUS", "ILL", "FPE", "TRAP", "ABRT", "SYS", "XFSZ", "PIPE", "CHLD")
} | {getattr(signal, f"SIG{name}", None) for name in ("ALRM", "VTALRM", "PROF")}
# To send itself any other, it needs one of these.
_SENDERS = {"getpid", "raise_signal", "pthread_kill", "interrupt_main", "ctypes", "psutil"}


class Interference(GraderError):
    """The machine spoilt a run, and may not spoil the next."""


class Attempt(NamedTuple):
    observation: Observation
    signals: frozenset[int]
    """Those that ended the test, left it stopped or ran a handler in it. Not the grader's own."""


def undisturbed(attempt: Callable[[], Attempt], words: Set[str]) -> Observation:
    """Repeats `attempt` until it can be believed. `words` are those of the code that it runs."""
    seen: Counter[frozenset[int]] = Counter()
    for number in range(_MOST_ATTEMPTS):
        try:
            observation, signals = attempt()
        except Interference as error:
            why = str(error)
        else:
            if not signals:
                return observation
            seen[signals] += 1
            if signals <= _BROUGHT_ON or words & _SENDERS:
                if seen[signals] == _REPEATS or seen.total() == _MOST_ATTEMPTS:
                    return observation
                why = "a test kept being disturbed"
                continue
            why = _blame(min(signals - _BROUGHT_ON))
        time.sleep(number * _PAUSE_SECONDS)
    raise GraderError(why)


def _blame(number: int) -> str:
    name = {each.value: each.name for each in signal.Signals}.get(number, f"signal {number}")
    hint = "; the machine may be out of memory" if name == "SIGKILL" else ""
    return f"a test kept getting {name} from outside{hint}"
