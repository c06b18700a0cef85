"""Running the tests of one file in one process, with an observation for each.

The process continues past the test that was asked for, and the other results are cached. If a test
hangs or ends the process, the file is run again from its start without that test, so that the later
ones find the same fixtures and state. Each step has its own time limit.
"""

from __future__ import annotations

import doctest
import errno
import json
import marshal
import os
import re
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from types import CodeType
from typing import Any, NamedTuple

from ..._util.errors import GraderError
from .. import refusals
from ..program import read_notes, source
from ..runs import Command, Observation, Raised, Run, Scene, Setup, Trial
from .instrumenting import instrumented
from .plans import COLLECTING, Plan, Report, read_plan, read_report

_DRIVERS = "mazemark._core.inside.suites"
_RUNNERS = "unittest", "doctest", "pytest", "_pytest", "pluggy", "gradescope_utils"
_COMPARING = "math", "cmath", "unittest.mock", "numpy", "numpy.testing", "pandas.testing"
_ELSEWHERE = re.compile(r"'(/autograder|\.\.)[/']")
_LOOKUP_ERRORS = "NameError", "AttributeError", "ImportError"


class ObstacleError(GraderError):
    """The tests' own code was refused something, or lacks a library."""


class _Event(NamedTuple):
    kind: str
    fields: list[str]
    notes: bytes
    """The notes that the harness wrote since the previous event."""


@dataclass
class _Results:
    """The results so far of running one plan."""

    seen: dict[str, Observation] = field(default_factory=dict)
    for_the_rest: Observation | None = None
    dropped: set[str] = field(default_factory=set)
    """Steps that went well, but whose clean-up may have stopped the process."""
    cell_error: Raised | None = None


class SuiteMemory:
    """The results of one submission in the test suites so far."""

    def __init__(self, at_time_out: Callable[[], object] = lambda: None) -> None:
        self.at_time_out = at_time_out
        self.results: dict[tuple[str, bool, bool], _Results] = {}
        self.broken: dict[str, set[str]] = {}
        """The steps of each file that prevent the process from continuing."""


def with_suites(setup: Setup, words: Set[str], run: Run, memory: SuiteMemory | None = None) -> Run:
    """Return a function like `run` that also takes the trials of suites."""
    memory = memory or SuiteMemory()

    def observe(trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        if not trial.step:
            return run(trial, seconds, fresh=fresh)
        key = trial.fed, trial.has_withheld_files, fresh
        results = memory.results.setdefault(key, _Results())
        while not (seen := results.seen.get(trial.step, results.for_the_rest)):
            _Attempt(setup, words, trial, memory, results).make(run, seconds, fresh=fresh)
        if not trial.whole or seen.ending != "exit":
            return seen
        # The verdict comes from the run that includes the secret tests, whose messages are hidden.
        own, whole = (
            read_report(each.written) for each in (seen, observe(trial.whole, seconds, fresh=fresh))
        )
        if (own.status == "passed", own.score) == (whole.status == "passed", whole.score):
            return seen
        message = "This test goes otherwise when it is run with the secret tests."
        status = "passed" if whole.status == "passed" else "failed"
        return Observation("exit", written=Report(status, whole.score, message=message).as_text())

    return observe


class _Attempt:
    """One attempt to run a file of tests, in one process."""

    def __init__(
        self, setup: Setup, words: Set[str], trial: Trial, memory: SuiteMemory, results: _Results
    ) -> None:
        self._setup, self._words, self._trial = setup, words, trial
        self._memory, self._results = memory, results
        self._plan = read_plan(trial.fed)
        self._broken = memory.broken.setdefault(self._plan.file, set())
        self._changed: set[str] = set()

    def make(self, run: Run, seconds: float, *, fresh: bool) -> None:
        # Notes count only with the token, so a submission cannot write its results blindly.
        trial, token = self._trial, os.urandom(8).hex()
        job = _job(trial.fed) | {
            "token": token,
            "seed": self._setup.hash_seed,
            "only_collects": trial.step == COLLECTING,
            "left_out": (self._broken | self._results.dropped) - {trial.step},
            "known": set(self._results.seen),
        }
        code = f'_feeding["run_suite"]({self._setup.input_name!r}, _harness, _notes)'
        command = Command(code, imports=False, is_silent=True, progress_token=token)
        process = Trial("", marshal.dumps(job).hex(), command)
        process = replace(process, has_withheld_files=trial.has_withheld_files)
        whole = run(process, seconds, fresh=fresh)
        if whole.timed_out:
            self._memory.at_time_out()
        self._read(whole, _events(whole.written or "", token))

    def _read(self, whole: Observation, events: list[_Event]) -> None:
        kinds, results = [event.kind for event in events], self._results
        self._changed = {event.fields[0] for event in events if event.kind == "changed"}
        if "ready" not in kinds and whole.ending == "exit":
            why = whole.raised or whole.stderr.strip().rpartition("\n")[2]
            raise ObstacleError(f"{self._plan.file} cannot be run by {self._plan.runner}: {why}")
        if "collected" not in kinds:
            status = next((e.fields[0] for e in events if e.kind == "aborted"), "unfinished")
            notes = b"".join(event.notes for event in events)
            results.for_the_rest = self._observation(whole, Report(status), notes, at_import=True)
            return
        if self._trial.step == COLLECTING:
            tests = [event.fields for event in events if event.kind == "test"]
            results.seen[COLLECTING] = Observation("exit", written=json.dumps(tests))
            return

        if self._plan.cells:  # a cell is flagged even if it comes after the last test
            noted = read_notes(b"".join(event.notes for event in events))
            results.cell_error = results.cell_error or noted.cell_error
        waiting = [event.fields[0] for event in events if event.kind == "step"]
        if self._trial.step not in waiting:
            missing = Report("failed", message="Your code changes which tests there are.")
            results.seen[self._trial.step] = Observation("exit", written=missing.as_text())
        start = kinds.index("collected") + 1
        # A library that was missing at import may be why any test fails.
        lasting = b"".join(event.notes for event in events[:start])
        notes, running, done = b"", "", set()
        for kind, fields, more in events[start:]:
            notes += more
            if kind == "begun":
                running = fields[0]
            elif kind == "done":
                report = Report(fields[1], **dict(zip(fields[2::2], fields[3::2])))
                self._record(running, Observation("exit"), report, lasting + notes)
                if report.status == "patched":
                    self._broken.add(running)
                    return
                is_a_cell = self._plan.cells and running not in self._plan.graded
                if is_a_cell:  # the last cell to raise before a test is the likeliest cause
                    results.cell_error = read_notes(notes).cell_error or results.cell_error
                    lasting += notes
                done.add(running)
                notes, running = b"", ""
        if not (unfinished := [key for key in waiting if key not in done]):
            return
        if done and not running:
            results.dropped.update(done)
        else:
            self._record(running or unfinished[0], whole, Report("unfinished"), lasting + notes)
            self._broken.add(running or unfinished[0])

    def _record(self, key: str, whole: Observation, report: Report, notes: bytes) -> None:
        if key in self._results.seen:
            return
        line = re.fullmatch(r"line (\d+)", key)
        if line and self._plan.cells and report.status != "passed":  # a student's own cell
            frame = f"{self._plan.modules[0]}.py", int(line[1]) + 1, ""
            why = "it changes the test runner" if report.status == "patched" else "it never ends"
            error = Raised("This cell was left out", why, frames=(frame,))
            self._results.cell_error = error
        self._results.seen[key] = self._observation(whole, report, notes)

    def _observation(
        self, whole: Observation, report: Report, content: bytes, *, at_import: bool = False
    ) -> Observation:
        plan, notes = self._plan, read_notes(content)
        cell_error = self._results.cell_error or notes.cell_error
        changed, message = " ".join(sorted(self._changed)), _without_the_folder(report.message)
        report = report._replace(changed=changed, message=message)
        if report.status == "passed" and plan.allowed is not None:
            return Observation("exit", written=report.as_text(), cell_error=cell_error)
        errors = [
            (kind, detail)
            for kind, detail in notes.errors
            if (kind, detail) != (str(errno.EPERM), "symlink")  # `tmp_path` tries this, and copes
            if not (kind == "import" and detail.partition(".")[0] in _packages(plan.modules))
        ]
        seen = Observation(
            whole.ending,
            written=report.as_text(),
            loop=whole.loop,
            refused=refusals.refused(errors, confined=self._setup.confined),
            missing=refusals.missing_library(errors, self._words),
            cell_error=cell_error,
        )
        if not (raised := notes.raised):
            return seen
        lecturers = {plan.file, *plan.own_files, *self._setup.provided}
        lecturers -= {f"{module.replace('.', '/')}.py" for module in plan.modules}
        own = tuple(frame for frame in raised.frames if frame[0] not in lecturers)
        if not own and raised.name == "PermissionError" and seen.refused:
            raise ObstacleError(
                f"the code of {plan.file} itself is refused this: {seen.refused[0]}"
            )
        raised = replace(raised, message=_without_the_folder(raised.message))
        if not own and raised.name == "FileNotFoundError" and _ELSEWHERE.search(raised.message):
            raise ObstacleError(f"the code of {plan.file} reads outside its own folder: {raised}")
        if not own and raised.name == "ModuleNotFoundError" and "import" in dict(errors):
            raise ObstacleError(f"the code of {plan.file} itself raises {raised}")
        if not _is_a_crash(raised, own):
            message = report.message or ("" if report.line else str(raised))
            return replace(seen, written=report._replace(message=message).as_text())
        is_at_import = at_import and (bool(own) or raised.name == "ModuleNotFoundError")
        message = re.sub(r" from '[\w.]+' \(.*\)$", "", raised.message)
        if own[-1:] != raised.frames[-1:]:  # the variables belong to the lecturer's code
            raised = replace(raised, scene=Scene())
        return replace(
            seen, raised=replace(raised, message=message, frames=own, at_import=is_at_import)
        )


def _is_a_crash(raised: Raised, own: tuple[tuple[str, int, str], ...]) -> bool:
    """Return whether the student's code raised or lacked a name, rather than failed a check."""
    if own:
        is_an_assertion = {"builtins.AssertionError", "builtins.Failed"} & {*raised.classes}
        return not is_an_assertion or raised.frames[-1] == own[-1]
    is_missing = raised.name in (*_LOOKUP_ERRORS, "ModuleNotFoundError")
    return (is_missing and "NoneType" not in raised.message) or "no arguments" in raised.message


def _without_the_folder(message: str) -> str:
    """Shorten each path in the test's temporary folder, or in the one above it."""
    return re.sub(
        r"[^\s'\"(]*mazemark-\w+[/\\]+(work[/\\]+)?", lambda m: "" if m[1] else "../", message
    )


def _packages(modules: list[str]) -> set[str]:
    return {*modules, *(module.partition(".")[0] for module in modules)}


def _events(notes: str, token: str) -> list[_Event]:
    """Split the notes into the recorder's events. A final event holds any notes after them."""
    events, between = [], list[bytes]()
    for note in notes.encode("latin-1").split(b"\xff")[:-1]:
        if note.startswith(token.encode()):
            _, kind, *fields = note.decode("utf-8", "backslashreplace").split("\0")
            events.append(_Event(kind, fields, b"".join(between)))
            between = []
        else:
            between.append(note + b"\xff")
    return [*events, _Event("", [], b"".join(between))]


@lru_cache(64)
def _job(text: str) -> dict[str, Any]:
    """Return the parts of a plan that `inside/suites/` needs, the same for every submission."""
    plan = read_plan(text)
    pieces = {key: instrumented(code, plan.helpers) for key, code in _pieces(plan).items()}
    libraries = {name.partition(".")[0] for name in plan.imports}
    words = {word for code in plan.sources.values() for word in re.findall(r"\w+", code)}
    comparing = [name for name in _COMPARING if {*name.split(".")} <= libraries | words]
    stem = plan.file.rpartition("/")[2].partition(".")[0]
    shadowed = {"conftest", "__init__", stem, *_RUNNERS, *libraries} - _packages(plan.modules)
    return plan._asdict() | {
        "drivers": [(n, _driver(n)) for n in ("guards", "recorder", f"for_{plan.runner}")],
        "sources": None,
        "docstrings": list(plan.sources.items()) if plan.runner == "doctest" else [],
        "code": {key: piece.code for key, piece in pieces.items()},
        "statements": {key: piece.statements for key, piece in pieces.items()},
        "guarded": _RUNNERS,
        "comparing": [name for name in comparing if name.partition(".")[0] in libraries],
        "shadowed": shadowed,
        "words": words.union(*(name.split(".") for name in plan.imports)),
    }


def _pieces(plan: Plan) -> dict[str, str]:
    if plan.runner != "doctest":
        return plan.sources
    return {
        f"{key} {number}": example.source
        for key, docstring in plan.sources.items()
        for number, example in enumerate(doctest.DocTestParser().get_examples(docstring))
    }


@cache
def _driver(name: str) -> CodeType:
    return compile(source(name, _DRIVERS), f"<{name}>", "exec", dont_inherit=True, optimize=0)
