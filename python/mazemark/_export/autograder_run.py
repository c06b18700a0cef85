"""The program that a Gradescope autograder runs for each submission, in `/autograder`."""

import json
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from .._assignment.pitfalls import require_libraries
from .._assignment.scheme import Scheme
from .._core.runs import Observation
from .._core.source import module_file
from .._feedback.feedback import Feedback
from .._feedback.texts import of_breaches
from .._grading.answering import check_the_model, scheme_of
from .._grading.hunting import hunt_in_marking
from .._grading.single import OutOfTimeError, SingleRun
from .._intake.hand_in import HandIn, hand_in_from_folder
from .._sandbox import confinement
from .._store.evidence import Evidence
from .._store.record import Record, Settings
from .._store.tables import new_database
from .._util.errors import GraderError
from .autograder_rules import RULES_FILE, Rules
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
_UNREADABLE = "Your work could not be read, so this is not your mark: {}. Hand in {} again."
_SPOILT = (
    "A test of your code could not be run to its end, so this is not your mark. Code that signals"
    " its own process, or closes or changes files that it did not open, can cause that. Hand in"
    " again, and tell your marker if this comes back."
)
_CANNOT_CONFINE = (
    "This autograder can mark nobody, so this is not a mark. It cannot confine code on this"
    " machine: {}. For the lecturer: export it again with --no-sandbox, which lets a submission"
    " read the model and the secret cases; or download the submissions, and mark them with"
    " `mazemark grade`."
)
_NOT_RUN = "Not run: the autograder did not get as far as this test."
_HUNT_FAILED = "The search for further faults could not be done. That costs no marks."


class _NotMarkedError(Exception):
    """The submission has no mark, for a reason that students may know. They are shown the text."""


def main(seconds: float, memory_mb: int) -> None:
    """Mark the submission.

    After an unexpected error, which may quote a secret, leave no results.
    """
    deadline = time.monotonic() + seconds
    _write_only(_UNFINISHED)
    try:
        rules = msgspec.json.decode(Path("source", RULES_FILE).read_bytes(), type=Rules)
        if rules.confined and (why := confinement.why_unavailable()):
            raise _NotMarkedError(_CANNOT_CONFINE.format(why))
        with closing(new_database()) as database:
            record = _record(rules, evidence := Evidence(database))
            hand_in = _hand_in(scheme_of(record.settings, evidence))
            single = SingleRun(record, evidence, hand_in, deadline, memory_mb)
            _Marking(single, deadline, rules.cleared, show_cases=rules.show_cases).run()
    except _NotMarkedError as error:
        _write_only(str(error))
        print(error, error.__cause__ or "", sep="\n", file=sys.stderr)  # only staff see stderr
    except BaseException:
        _RESULTS.unlink()
        raise


def _hand_in(scheme: Scheme) -> HandIn:
    try:
        hand_in = hand_in_from_folder(Path("submission"), scheme.modules)
        if hand_in.is_unreadable:
            raise GraderError(hand_in.note)
    except (GraderError, OSError) as error:
        files = ", ".join(map(module_file, scheme.modules))
        raise _NotMarkedError(_UNREADABLE.format(for_terminal(str(error)), files)) from None
    return hand_in


def _record(rules: Rules, evidence: Evidence) -> Record:
    settings = Settings(
        scheme=rules.scheme,
        scheme_files=evidence.add_files(rules.files),
        withheld=rules.withheld,
        timeout=rules.timeout,
        fresh=rules.fresh,
        confined=rules.confined,
        scheme_paths=(str(Path("source").absolute()), str(_RESULTS.parent.absolute())),
    )
    return Record(settings, rules.cases, rules.tests)


class _Marking:
    def __init__(
        self,
        single: SingleRun,
        deadline: float,
        cleared: tuple[str, ...] | None,
        *,
        show_cases: bool,
    ) -> None:
        self._single, self._graded, self._cleared = single, single.graded, cleared
        self._show_cases, self._deadline, self._next_writing = show_cases, deadline, 0.0

    def run(self) -> None:
        single, graded = self._single, self._graded
        require_libraries(graded.scheme)
        try:
            with suppress(OutOfTimeError):
                single.test(self._publish_now_and_then)
        except GraderError as error:  # its text may quote a secret test's output
            raise _NotMarkedError(_SPOILT) from error
        if not single.waiting:  # check that no failure is due to an outdated stored answer
            tests = zip(graded.record.tests, single.row.passed, strict=False)
            failed = [test for test, passed in tests if not all(passed)]
            check_the_model(graded.scheme, failed, single.setup.confined)
        self._publish(_OUT_OF_TIME if single.waiting else "")
        if single.files and not single.waiting and graded.assignment.can_hunt:
            try:
                self._hunt()
            except OutOfTimeError:
                pass
            except Exception as error:  # the marks are complete, and stand
                print(f"The hunt failed: {error!r}", file=sys.stderr)
                self._publish(_HUNT_FAILED)
            else:
                self._publish("")

    def _publish_now_and_then(self, observation: Observation) -> None:
        if (start := time.monotonic()) > self._next_writing or observation.timed_out:
            self._publish(_UNFINISHED)
            took = time.monotonic() - start
            self._next_writing = start + max(_WRITING_PERIOD_SECONDS, 10 * took)

    def _hunt(self) -> None:
        # The other half is for shrinking what it finds, and for the hints.
        seconds = min(_LONGEST_HUNT_SECONDS, (self._deadline - time.monotonic()) / 2)
        single = self._single
        with single.hosted() as run:
            failed = self._graded.failed_tests(single.row.files or 0)
            findings = hunt_in_marking(
                self._graded.assignment, run, seconds, single.files_as_run, self._cleared, failed
            )
        single.add_findings(findings)

    def _publish(self, remark: str) -> None:
        graded, row = self._graded, self._single.row
        feedback = Feedback(graded, show_cases=self._show_cases)
        files = graded.files(row)
        marked = list(items(feedback, row, files, feedback.cards(row, files)))
        # Leave out the costs, which would give away the secret tests' results before the due date.
        hunted = feedback.hunted_cards(row, files)
        results = gradescope_results(row, remarks(row), [*marked, *examples(hunted, files)])
        entries = results["tests"]
        for index, test in enumerate(graded.tests if row.passed else ()):
            if test.trial in self._single.waiting.values() and index not in feedback.void:
                entries[index]["output"] = _NOT_RUN
        visible = [feedback.shows(index) for index in range(len(row.passed))]
        # The deduction for forbidden code would reveal the secret tests' total too.
        visible += [self._show_cases] * (len(marked) - len(visible))
        visible += [True] * (len(entries) - len(marked))
        for entry, is_visible in zip(entries, visible, strict=True):
            entry["visibility"] = "visible" if is_visible else "after_due_date"
        for entry, test in zip(entries, graded.tests if row.passed else (), strict=False):
            if test.rules.suite and test.rules.suite.visibility and not self._show_cases:
                entry["visibility"] = test.rules.suite.visibility
        said = remark, *of_breaches(row), results["output"]
        _write(results | {"output": "\n".join(filter(None, said))})


def _write_only(remark: str) -> None:
    """Write results with no tests. Gradescope rejects results that have no score."""
    _write({"score": 0, "output": remark, "output_format": "text"})


def _write(results: dict[str, Any]) -> None:
    write_file(_RESULTS, json.dumps(results | {"stdout_visibility": "hidden"}, indent=1).encode())


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
