"""What may be told of a hunt's findings."""

from dataclasses import replace

from .._assignment.assignment import Assignment
from .._core.verdicts import Finding


def without_secrets(findings: list[Finding], assignment: Assignment) -> list[Finding]:
    """Drop each finding that is a secret case, as a hunt's may be if it is older than the cases.

    A finding whose case has a secret call among its others keeps only its own call.
    """
    return [
        replace(found, text=found.test.trial.input)
        if assignment.holds_a_secret(found.test.group, found.text)
        else found
        for found in findings
        if not assignment.shows_a_secret(found.test)
    ]
