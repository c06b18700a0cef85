"""What a Gradescope autograder runs for each submission, in `/autograder`."""

import json
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from mazemark_common.files import write_file

from .._assignment.pitfalls import require_libraries
from .._core.runs import Observation
from .._feedback.feedback import Feedback
from .._feedback.texts import of_breaches
from .._grading.answering import check_the_model, scheme_of
from .._grading.hunting import hunt_in_marking
from .._grading.single import OutOfTimeError, SingleRun
from .._intake.hand_in import hand_in_from_folder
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
_NOT_RUN = "Not run: the autograder did not get as far as this test."
_HUNT_FAILED = "The search for further faults could not be done. That costs no marks."


def main(seconds: float, memory_mb: int) -> None:
    """If the grader fails, it leaves no results, and so no zero."""
    deadline = time.monotonic() + seconds
    _write({"score": 0, "output": _UNFINISHED, "output_format": "text"})
    try:
        rules = msgspec.json.decode(Path("source", RULES_FILE).read_bytes(), type=Rules)
        with closing(new_database()) as database:
            record = _record(rules, evidence := Evidence(database))
            hand_in = hand_in_from_folder(
                Path("submission"), scheme_of(record.settings, evidence).modules
            )
            single = SingleRun(record, evidence, hand_in, deadline, memory_mb)
            _Marking(single, deadline, show_cases=rules.show_cases).run()
    except BaseException:
        _RESULTS.unlink()
        raise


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
    def __init__(self, single: SingleRun, deadline: float, *, show_cases: bool) -> None:
        self._single, self._graded = single, single.graded
        self._show_cases, self._deadline, self._next_writing = show_cases, deadline, 0.0

    def run(self) -> None:
        single, graded = self._single, self._graded
        if single.setup.confined:
            confinement.require()
        require_libraries(graded.scheme)
        with suppress(OutOfTimeError):
            single.test(self._publish_now_and_then)
        if not single.waiting:  # a failure must not be that of a stored answer which has gone stale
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
            findings = hunt_in_marking(self._graded.assignment, run, seconds, single.files_as_run)
        single.add_findings(findings)

    def _publish(self, remark: str) -> None:
        graded, row = self._graded, self._single.row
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
            if test.trial in self._single.waiting.values() and index not in feedback.void:
                entries[index]["output"] = _NOT_RUN
        visible = [feedback.shows(index) for index in range(len(row.passed))]
        # What a breach takes away is the sum of the secret tests too.
        visible += [self._show_cases] * (len(marked) - len(visible))
        visible += [True] * (len(entries) - len(marked))
        for entry, is_visible in zip(entries, visible, strict=True):
            entry["visibility"] = "visible" if is_visible else "after_due_date"
        said = remark, *of_breaches(row), results["output"]
        _write(results | {"output": "\n".join(filter(None, said))})


def _write(results: dict[str, Any]) -> None:
    write_file(_RESULTS, json.dumps(results | {"stdout_visibility": "hidden"}, indent=1).encode())


if __name__ == "__main__":
    main(float(sys.argv[1]), int(sys.argv[2]))
