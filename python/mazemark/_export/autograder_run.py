"""What a Gradescope autograder runs for each submission, in `/autograder`."""

import json
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from .._assignment.answering import require_libraries
from .._core.runs import Observation, Run, Trial
from .._core.verdicts import IMPORT_TEST, NamingFlag
from .._feedback.cards import Card
from .._feedback.feedback import Feedback
from .._grading.batches import with_batch
from .._grading.graded import Graded
from .._grading.options import Options
from .._hunt.hunt import hunt_in_marking
from .._marks.rules import Row
from .._sandbox import confinement, runners
from .._sandbox.jobs import observations
from .._store.book import open_gradebook
from .._store.evidence import Evidence
from .._store.record import Record, Settings
from .._util.errors import GraderError
from .autograder_rules import RULES_FILE, Rules
from .essence import essence
from .results import examples, gradescope_results, items, remarks

_RESULTS = Path("results/results.json")
_LONGEST_HUNT_SECONDS = 60
_WRITING_PERIOD_SECONDS = 2
_UNFINISHED = (
    "The autograder was stopped before it had finished, so this is not your mark. Hand in again,"
    " and tell your marker if this comes back."
)
_OUT_OF_TIME = (
    "The autograder's time was used up before every test had been run. Those tests score 0 here:"
    " make your code faster, or ask your marker to run them."
)
_NOT_RUN = "Not run: the autograder did not get as far as this test."
_HUNT_FAILED = "The search for further faults could not be done. That costs no marks."


class _OutOfTimeError(Exception):
    pass


def main(seconds: float, memory_mb: int) -> None:
    """If the grader fails, it leaves no results, and so no zero."""
    deadline = time.monotonic() + seconds
    _write({"score": 0, "output": _UNFINISHED, "output_format": "text"})
    try:
        rules = msgspec.json.decode(Path("source", RULES_FILE).read_bytes(), type=Rules)
        with (
            tempfile.TemporaryDirectory() as folder,
            open_gradebook(Path(folder, "out"), to_change=True, may_create=True) as book,
        ):
            record = _record(rules, book.evidence, Path(folder, "cohort"))
            _Marking(record, book.evidence, deadline, memory_mb, show_cases=rules.show_cases).run()
    except BaseException:
        _RESULTS.unlink()
        raise


def _record(rules: Rules, evidence: Evidence, cohort: Path) -> Record:
    settings = Settings(
        scheme=rules.scheme,
        scheme_files=None if rules.files is None else evidence.add_files(rules.files),
        timeout=rules.timeout,
        fresh=rules.fresh,
        confined=rules.confined,
        scheme_paths=(str(Path("source").absolute()), str(_RESULTS.parent.absolute())),
    )
    # Under a name like Moodle's, it is one student's whatever folders it holds.
    shutil.copytree("submission", cohort / "0_0_assignsubmission_file", symlinks=True)
    record = Record(settings, rules.cases, rules.tests)
    return with_batch(record, record, Options(submissions=cohort), evidence, print)[0]


class _Marking:
    def __init__(
        self,
        record: Record,
        evidence: Evidence,
        deadline: float,
        memory_mb: int,
        *,
        show_cases: bool,
    ) -> None:
        self._graded = graded = Graded(record, evidence, may_add=False)
        self._show_cases, self._deadline = show_cases, deadline
        # A test past the container's memory would end it, and lose the marks of all the others.
        limits = replace(
            graded.setup.limits, memory_mb=min(graded.setup.limits.memory_mb, memory_mb)
        )
        self._setup = replace(graded.setup, limits=limits)
        self._files = record.submissions[0].files or 0
        self._waiting = {trial: key for key, trial in graded.trials.items()} if self._files else {}

    def run(self) -> None:
        if self._setup.confined:
            confinement.require()
        require_libraries(self._graded.scheme)
        with suppress(_OutOfTimeError):
            self._test()
        self._publish(_OUT_OF_TIME if self._waiting else "")
        if self._files and not self._waiting and self._graded.assignment.can_hunt:
            try:
                self._hunt()
            except _OutOfTimeError:
                pass
            except Exception as error:  # the marks are complete, and stand
                print(f"The hunt failed: {error!r}", file=sys.stderr)
                self._publish(_HUNT_FAILED)
            else:
                self._publish("")

    def _test(self) -> None:
        if not self._files:
            return
        evidence, trials = self._graded.evidence, list(self._waiting)
        # Until it is run, a test counts as failed. The import earns nothing, so it has no fault.
        pending = {
            key: Observation("exit" if trial == IMPORT_TEST.trial else "cut short")
            for trial, key in self._waiting.items()
        }
        evidence.add_observations(self._files, pending)
        next_writing = 0.0
        with self._hosted() as run:
            fresh = self._graded.record.settings.fresh
            seen = observations(run, self._setup.limits, trials, fresh=fresh)
            for trial, observation in zip(trials, seen, strict=True):
                evidence.add_observations(self._files, {self._waiting.pop(trial): observation})
                if (start := time.monotonic()) > next_writing or observation.timed_out:
                    self._publish(_UNFINISHED)
                    took = time.monotonic() - start
                    next_writing = start + max(_WRITING_PERIOD_SECONDS, 10 * took)

    def _hunt(self) -> None:
        graded = self._graded
        # The other half is for shrinking what it finds, and for the hints.
        seconds = min(_LONGEST_HUNT_SECONDS, (self._deadline - time.monotonic()) / 2)
        files = graded.assignment.as_run(graded.evidence.files(self._files))
        with self._hosted() as run:
            findings = hunt_in_marking(graded.assignment, run, seconds, files)
        graded.evidence.add_hunt(self._files, graded.hunt_key, findings)

    @contextmanager
    def _hosted(self) -> Iterator[Run]:
        """Raises `_OutOfTimeError` at the deadline, even in the middle of a test."""
        files = self._graded.assignment.as_run(self._graded.evidence.files(self._files))
        timer = threading.Timer(self._deadline - time.monotonic(), runners.stop, [self._setup])

        def run_in_time(trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
            try:
                if time.monotonic() < self._deadline:
                    return run(trial, seconds, fresh=fresh)
            except GraderError:
                if time.monotonic() < self._deadline:
                    raise
            raise _OutOfTimeError

        with runners.hosted(self._setup, files) as run:
            timer.start()
            try:
                yield run_in_time
            finally:
                timer.cancel()

    def _publish(self, remark: str) -> None:
        graded = Graded(self._graded.record, self._graded.evidence, may_add=False)
        [row] = graded.rows
        if row.mark is None:
            raise GraderError(f"not marked: {row.notes}")
        feedback = Feedback(graded, show_cases=self._show_cases)
        files = graded.files(row)
        marked = list(items(feedback, row, files, feedback.cards(row, files)))
        # With no costs, which would give away the secret tests' results before the due date.
        hunted = feedback.hunted_cards(row, files)
        results = gradescope_results(row, remarks(row), [*marked, *examples(hunted, files)])
        entries = results["tests"]
        for index, test in enumerate(graded.tests if row.passed else ()):
            if test.trial in self._waiting and index not in feedback.void:
                entries[index]["output"] = _NOT_RUN
        visible = _visible(feedback, row, len(marked), hunted)
        for entry, is_visible in zip(entries, visible, strict=True):
            entry["visibility"] = "visible" if is_visible else "after_due_date"
        breaches = (flag for flag in row.flags if NamingFlag.FORBIDDEN.name_in(flag))
        said = (
            remark,
            *(f"{for_terminal(b)}, so it scores 0" for b in breaches),
            results["output"],
        )
        _write(results | {"output": "\n".join(filter(None, said))})


def _visible(feedback: Feedback, row: Row, count: int, hunted: list[Card]) -> list[bool]:
    """Which are shown at once: of `count` tests and additions to the mark, and of the examples."""
    graded, show_all = feedback.graded, feedback.show_cases
    tests = [feedback.shows(index) for index in range(len(row.passed))]
    secrets = {
        essence(t.trial.input) for index, t in enumerate(graded.tests) if not feedback.shows(index)
    }
    findings = [
        found.test == IMPORT_TEST or essence(found.test.trial.input) not in secrets
        for card in hunted
        if (found := card.example)
    ]
    # What a breach takes away is the sum of the secret tests too.
    return [*tests, *[show_all] * (count - len(tests)), *findings]


def _write(results: dict[str, Any]) -> None:
    write_file(_RESULTS, json.dumps(results | {"stdout_visibility": "hidden"}, indent=1).encode())


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
