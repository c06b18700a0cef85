"""A small set of cases that catches every fault seen in a cohort."""

from collections import defaultdict

from .._feedback.feedback import Feedback
from .._util.errors import GraderError


def covering_cases(feedback: Feedback) -> dict[str, str]:
    """Greedy set cover, over the marking cases and the inputs that the hunts found."""
    assignment = feedback.graded.assignment
    if not assignment.can_hunt:
        raise GraderError("a suite needs an assignment with a `model` and a `generator`")
    catches: dict[str, set[tuple[int | None, str]]] = defaultdict(set)
    for row in feedback.graded.rows:
        failed = (index for index, parts in enumerate(row.passed) if not all(parts))
        for test, _, verdict in (feedback.outcome(row, index) for index in failed):
            if text := feedback.graded.cases[test.case]:
                catches[text] |= {(row.files, fault.what) for fault in verdict.faults}
        for finding in feedback.findings(row):
            if finding.text:
                catches[finding.text].add((row.files, finding.fault.what))
    # A scheme cannot be marked unless each of its groups has a case.
    for text in {*catches, *feedback.graded.cases.values()}:
        catches[text] |= {(None, test.group) for test in assignment.tests("", text)}

    simplest_first = sorted(catches, key=lambda text: (assignment.size(text), text))
    uncaught, chosen = set().union(*catches.values()), []
    while uncaught:
        chosen.append(max(simplest_first, key=lambda text: len(catches[text] & uncaught)))
        uncaught -= catches[chosen[-1]]
    chosen.sort(key=simplest_first.index)
    return {f"case_{number}": text for number, text in enumerate(chosen, 1)}
