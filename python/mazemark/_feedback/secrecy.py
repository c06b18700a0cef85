"""Removing secret cases from a hunt's findings."""

from dataclasses import replace

from .._assignment.assignment import Assignment
from .._core.verdicts import Finding


def without_secrets(findings: list[Finding], assignment: Assignment) -> list[Finding]:
    """Drop each finding that is a secret case, which can happen if the hunt predates the cases.

    If a finding's case has a secret call among its other calls, keep only the finding's own call.
    """
    return [
        replace(found, text=found.test.trial.input)
        if assignment.holds_a_secret(found.test.group, found.text)
        else found
        for found in findings
        if not assignment.shows_a_secret(found.test)
    ]
