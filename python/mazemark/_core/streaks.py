"""Running many trials in one sandboxed process (a streak), at a tenth of the cost of forks.

What a streak shows is a forecast. The module is run anew for each trial, but state can survive in a
library, and there are a few frames fewer on the stack. So a streak never gives a mark.

To its runner a streak is one trial, whose input lists the programs and the inputs. It prints a dot
as it starts each, and leaves a file with a line for each that it has finished. That line has fields
in hexadecimal: a tracer's report, the output, the harness's notes, then the name and content of
each file written.
"""

from __future__ import annotations

import marshal
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from .program import hosted_program, read_notes, source
from .runs import Command, Observation, Run, Setup, Trial
from .scratch import as_text, with_readings

ARE_POSSIBLE = os.name == "posix"
_RECORDS_FILE = ".streak"
_MOST_SECONDS = 0.5  # for a whole streak, so a trial that hangs can waste no more
# Trials start only in this share of that time, so that the last one can finish.
_SHARE_FOR_STARTS = 0.5


class Streak(NamedTuple):
    observations: list[Observation]
    """The observations of the trials that finished, which are the first ones."""
    stuck_at: int | None
    """The index of a trial that needs a process of its own."""
    reports: Sequence[bytes] = ()
    """The tracer's report for each observation."""


class Tracer(NamedTuple):
    code: str
    """The code that runs before the streak, and defines `_tracer`."""
    installed: tuple[object, ...]
    """The arguments for `_tracer.install`."""
    started: Sequence[tuple[object, ...]]
    """The arguments for `_tracer.start`, for each trial."""


@cache
def load_compiled(name: str, package: str = "mazemark._core.inside") -> str:
    """Return code like `program.load`'s, but precompiled: compiling is half a streak's start-up."""
    code = compile(source(name, package), "<string>", "exec", dont_inherit=True, optimize=2)
    return f"exec(__import__('marshal').loads({marshal.dumps(code)!r}), _{name} := {{}})\n"


def run_streak(
    setup: Setup, run: Run, trials: Sequence[Trial], seconds: float, tracer: Tracer | None = None
) -> Streak:
    """Run trials in one process, for at most `seconds`. At least one is observed or gets stuck."""
    seconds = min(seconds, _MOST_SECONDS)
    commands = list(map(setup.command_of, trials))
    numbers = {command: number for number, command in enumerate(dict.fromkeys(commands))}
    programs = [hosted_program(setup, command) for command in numbers]
    inputs = [(numbers[c], setup.input_of(t)) for c, t in zip(commands, trials)]
    arguments = setup.module, setup.input_name, _RECORDS_FILE, seconds * _SHARE_FOR_STARTS
    code = (tracer.code if tracer else "_tracer = None\n") + load_compiled("streak_driver")
    code += f"_streak_driver['run'](globals(), _tracer, *{arguments!r})"
    tracing = (tracer.installed, tracer.started) if tracer else ((), ())
    command = Command(code, writes=_RECORDS_FILE, imports=False)
    unlaid = {(name, 0) for trial in trials for name, _ in trial.reads}
    text = ascii((programs, inputs, *tracing))
    whole = run(Trial("", text, command, reads=tuple(unlaid)), seconds)

    last_started = min(max(len(whole.stdout), 1), len(trials)) - 1
    if whole.ending != "exit" or whole.written is None:  # the streak's records are lost
        return Streak([], last_started)
    observations, reports = [], []
    with suppress(ValueError):  # the submission may have corrupted the file
        for trial, record in zip(trials, whole.written.split("\n")[:-1]):
            report, *fields = map(bytes.fromhex, record.split(","))
            observations.append(_observation(setup, trial, fields))
            reports.append(report)
    stuck_at = len(observations) if len(observations) <= last_started else None
    return Streak(observations, stuck_at, reports)


def _observation(setup: Setup, trial: Trial, fields: list[bytes]) -> Observation:
    stdout, notes, *rest = fields
    if len(stdout) > setup.limits.output_bytes:
        return Observation("output", as_text(stdout[: setup.limits.output_bytes]))
    files = dict(sorted(zip(map(as_text, rest[::2]), map(as_text, rest[1::2]))))
    command = setup.command_of(trial)
    written = files.pop(command.writes or "", None)
    noted, wanted = read_notes(notes), dict(trial.reads)
    observation = Observation(
        "exit",
        as_text(stdout),
        written=written,
        raised=noted.raised,
        files={name: text for name, text in files.items() if command.collects or name in wanted},
        status=noted.status or 0,
    )
    return with_readings(observation, stdout, noted.reads)
