"""What may be told of a crash in a secret test, and of a hunt's findings."""

import builtins
import re
from dataclasses import replace

from .._assignment.assignment import Assignment
from .._core.differences import source_line
from .._core.runs import Files, Observation, Scene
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


def without_messages(observation: Observation, files: Files) -> Observation:
    """Keeps of an exception only what cannot carry the input out: a submission chooses its text."""
    is_own = observation.loop and source_line(files, *observation.loop)
    observation = replace(observation, cell_error=None, loop=observation.loop if is_own else None)
    if not (raised := observation.raised):
        return observation
    # It chooses its frames too, so only one is kept, and only a line that holds its own code.
    own = [(file, line, "") for file, line, _ in raised.frames if source_line(files, file, line)]
    word = re.compile(rb"\b%b\b" % re.escape(raised.name.encode()))
    is_known = hasattr(builtins, raised.name) or (
        raised.name.isidentifier() and any(map(word.search, files.values()))
    )
    name = raised.name if is_known else "an exception"
    raised = replace(raised, name=name, message="", frames=tuple(own[-1:]), scene=Scene())
    return replace(observation, raised=raised)
