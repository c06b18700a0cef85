"""What a student's page shows."""

from fractions import Fraction
from typing import NamedTuple

from ..._marks import Row, earned
from ..._model import Finding
from ..._running.model import Files
from ..feedback import Feedback


class Failure(NamedTuple):
    title: str
    lost: Fraction
    finding: Finding
    is_shown: bool


def failures_by_fault(feedback: Feedback, row: Row, files: Files) -> dict[str, list[Failure]]:
    """One fault usually fails many tests, so the page names it once."""
    failures: dict[str, list[Failure]] = {}
    for index, passed in enumerate(row.passed):
        if not all(passed):
            lost = earned(feedback.graded.worth.of_parts[index], (not ok for ok in passed))
            for finding in feedback.failure(row, index, files):
                failure = Failure(feedback.title(index), lost, finding, feedback.shows(index))
                failures.setdefault(finding.fault.what, []).append(failure)
    return failures
