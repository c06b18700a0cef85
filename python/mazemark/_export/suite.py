"""Writing a folder of cases, such as a small set that catches every fault seen in a class."""

from collections import defaultdict
from pathlib import Path

from mazemark_common.files import write_file

from .._assignment.assignment import Assignment
from .._assignment.expected import expected_file
from .._assignment.folder import CASES_VERSION, CASES_VERSION_FILE
from .._feedback.feedback import Feedback
from .._util.errors import GraderError


def covering_cases(feedback: Feedback) -> dict[str, str]:
    """Return a few marking cases and hunted inputs that catch every fault, by greedy set cover."""
    assignment = feedback.graded.assignment
    if not assignment.can_hunt or assignment.suites:
        raise GraderError(
            "this export needs an assignment with a `model`, and with cases but no `tests`"
        )
    catches: dict[str, set[tuple[int | None, str]]] = defaultdict(set)
    for row in feedback.graded.rows:
        failed = (index for index, parts in enumerate(row.passed) if not all(parts))
        for test, _, verdict in (feedback.outcome(row, index) for index in failed):
            if text := feedback.graded.cases[test.case]:
                catches[text] |= {(row.files, fault.key) for fault in verdict.faults}
        for finding in feedback.findings(row):
            if finding.text:
                catches[finding.text].add((row.files, finding.fault.key))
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


def write_cases(assignment: Assignment, cases: dict[str, str], folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise GraderError(f"{folder} is not empty; name a new or empty folder for the cases")
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / CASES_VERSION_FILE, f"version = {CASES_VERSION}\n".encode())
    for name, text in cases.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)  # as for `public/small`
        write_file(folder / (name + Path(assignment.input_name).suffix), text.encode())
        for test in assignment.tests(name, text) if assignment.expected_suffixes else ():
            if suffix := assignment.expected_suffixes.get(test.group):
                write_file(
                    folder / (name + suffix), expected_file(assignment.scheme, test).encode()
                )
