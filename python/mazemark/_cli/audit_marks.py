"""The part of `audit` that reads a finished grading. It runs no student's code."""

import json
from pathlib import Path

import click

from .._core.differences import shown_lines
from .._feedback.class_audit import ClassAudit, Entry, Section
from .._feedback.feedback import Feedback
from .._grading.opening import open_graded
from .._grading.trust import Needs
from .._util.phrases import listed
from .display import say

_MOST_ENTRIES, _MOST_MINOR_ENTRIES = 10, 3


def audit_marks(folder: Path, *, as_json: bool, trust: bool) -> bool:
    """Print what a class's results show about the tests, and return whether there is a problem."""
    with open_graded(folder, Needs(trust)) as graded:
        audit = ClassAudit(Feedback(graded, show_cases=True), folder)
    sections = audit.sections()
    if as_json:
        click.echo(json.dumps(audit.as_json(), indent=1))
    else:
        for number, section in enumerate(sections):
            if number:
                say()
            _show_section(section)
    return any(section.entries for section in sections if not section.is_minor)


def _show_section(section: Section) -> None:
    say(section.title, "bold")
    say(section.lead)
    most = _MOST_MINOR_ENTRIES if section.is_minor else _MOST_ENTRIES
    for entry in section.entries[:most]:
        say()
        say(f"{entry.title} ({entry.summary})", None if section.is_minor else "yellow")
        _show_entry(entry)
    if more := section.entries[most:]:
        say()
        say(f"And {len(more)} more, which --json and the marker's page have.")


def _show_entry(entry: Entry) -> None:
    expected, observed = ([line.text for line in side] for side in entry.example.sides())
    parts = [
        ("Input", shown_lines(entry.example.input.expandtabs())),
        ("Expected", expected),
        (entry.observed_by, observed),
        ("Who", [listed([row.submission for row in entry.who])]),
        ("To void it", [entry.command]),
    ]
    width = max(len(heading) for heading, _ in parts) + 1
    for heading, lines in parts:
        for number, line in enumerate(lines if any(lines) else ()):
            say(f"  {'' if number else heading + ':':{width}}  {line}")
