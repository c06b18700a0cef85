"""Run instrumented code in place of a submission's own, with many tests to a process.

Such code calls `STEP` with a number at each place that it passes, and reads from `MUTANT` which of
its mutants are on. A run is limited by its number of steps, not by the clock, so its result is the
same on any machine. This needs no trace function, and adds one frame to the stack.
"""

import marshal
from collections.abc import Sequence
from types import CodeType
from typing import NamedTuple

from .._core import streaks
from .._core.runs import Observation, Run, Setup
from .._core.verdicts import Test

STEP, MUTANT = "_mazemark_step", "_mazemark_mutant"


class Instrumented(NamedTuple):
    places: int
    files: dict[str, CodeType]


class Experiment(NamedTuple):
    test: Test
    mutant: int
    """The mutant's number, or 0 for none."""
    most_steps: int
    cures: tuple[int, ...] = ()
    """Further mutants that are switched on, and treated as part of the original code."""


class Trace(NamedTuple):
    observation: Observation
    """The result of the run. A run that used up its steps counts as timed out."""
    steps: int
    counts: tuple[int, ...]
    """The number of steps taken at each place. It is empty if a mutant was on."""


def trace_streak(
    setup: Setup, run: Run, code: Instrumented, wanted: Sequence[Experiment]
) -> tuple[list[Trace], int | None]:
    """Return the traces of the first experiments, and the index of one that cannot be traced."""
    files = {name: marshal.dumps(compiled).hex() for name, compiled in code.files.items()}
    tracer = streaks.Tracer(
        streaks.load_compiled("trace_driver", __package__)
        + f"_tracer = _trace_driver['Tracer'](globals(), {(STEP, MUTANT)!r})\n",
        (code.places, files),
        [(each.mutant, each.most_steps, each.cures) for each in wanted],
    )
    streak = streaks.run_streak(setup, run, [each.test.trial for each in wanted], 1, tracer)
    traces: list[Trace] = []
    runs = zip(wanted, streak.observations, streak.reports, strict=False)
    for (_, mutant, most_steps, _), observation, report in runs:
        # The submission can reach the tracer, and so may have forged this report.
        words = report.split()
        length = 1 if mutant else 1 + code.places
        if len(words) != length or not all(word.isdigit() and len(word) < 10 for word in words):
            return traces, len(traces)
        steps, *counts = map(int, words)
        if steps > most_steps:
            observation, steps = Observation("time"), most_steps
        traces.append(Trace(observation, steps, tuple(counts)))
    return traces, streak.stuck_at
