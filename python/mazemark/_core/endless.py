"""Ending a test early, once its loop is proved never to end.

A test first gets only a little longer than the submission's tests have needed so far. If it takes
longer, it runs again with `inside/loops.py`, which looks for a proof. If there is none, it runs a
third time with its full time limit, which later tests then get from the start. So a run that gives
an answer is never traced or signalled, and slow code is stopped needlessly only once.
"""

from __future__ import annotations

import re
import signal
import sys
import time
from dataclasses import dataclass, replace

from .runs import Files, Observation, Run, Setup, Trial

ARE_PROVABLE = hasattr(signal, "setitimer") and sys.version_info >= (3, 11)
_WHILE = re.compile(rb"(?:^|[\r\n])[ \t]*while\b")
_USUAL_SECONDS = 0.25  # for a test, before anything is known of its submission
_SOONEST_SECONDS = 0.015
_SLOWER = 3  # a test is unusually slow if it takes this many times the longest so far
_TRACING_SECONDS, _SHARE_OF_THE_WAIT = 1, 0.2


@dataclass
class Pace:
    """What one submission's runs have shown so far."""

    longest: float = 0
    """The duration in seconds of the longest run that did not time out."""
    has_looped: bool = False
    is_patient: bool = False
    """True if a proof is looked for only after the full time limit has passed."""


def with_proofs(setup: Setup, files: Files, run: Run, pace: Pace | None = None) -> Run:
    """Return a function like `run` that does not wait for a loop which is proved to be endless."""
    pace = pace or Pace()

    def timed(trial: Trial, seconds: float, fresh: bool) -> Observation:
        start = time.monotonic()
        seen = run(trial, seconds, fresh=fresh)
        if not seen.timed_out:
            pace.longest = max(pace.longest, time.monotonic() - start)
        return seen

    def proof(trial: Trial, after: float, fresh: bool, waited: float = 0) -> Observation | None:
        command = replace(setup.command_of(trial), traced_after=after)
        # After a long wait, a little more costs little, and a slow machine needs it to start.
        tracing = max(_TRACING_SECONDS, _SHARE_OF_THE_WAIT * waited)
        seen = run(replace(trial, own=command), after + tracing, fresh=fresh)
        # The student cannot fix a loop in the lecturer's code.
        if not (seen.loop and seen.loop[0] in files):
            return None
        pace.has_looped, pace.is_patient = True, False
        return seen

    def run_or_prove(trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        command = setup.command_of(trial)
        # Recordings and streaks are never checked for endless loops.
        if command.recording or not (trial.command or command.progress_token):
            return run(trial, seconds, fresh=fresh)
        soon = _SOONEST_SECONDS + pace.longest
        if pace.has_looped and soon < seconds and (proved := proof(trial, soon, fresh)):
            return proved
        usual = min(max(_USUAL_SECONDS, _SLOWER * pace.longest), seconds)
        first = seconds if pace.is_patient else usual
        if not (seen := timed(trial, first, fresh)).timed_out:
            return seen
        if proved := proof(trial, usual * 0.6, fresh, waited=first):
            return proved
        pace.is_patient = True
        return seen if first == seconds else timed(trial, seconds, fresh)

    has_a_loop = any(_WHILE.search(code) for name, code in files.items() if name.endswith(".py"))
    return run_or_prove if ARE_PROVABLE and has_a_loop else run
