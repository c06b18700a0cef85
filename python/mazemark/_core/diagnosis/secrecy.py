"""Limiting what is revealed about a crash in a secret test."""

from __future__ import annotations

import builtins
import re
from dataclasses import replace

from ..differences import source_line
from ..runs import Files, Observation, Scene


def without_messages(observation: Observation, files: Files) -> Observation:
    """Remove the parts of an exception that a submission could use to leak the test's input."""
    is_own = observation.loop and source_line(files, *observation.loop)
    observation = replace(observation, cell_error=None, loop=observation.loop if is_own else None)
    if not (raised := observation.raised):
        return observation
    # A submission can forge its frames too, so keep only one, on a line of its own code.
    own = [(file, line, "") for file, line, _ in raised.frames if source_line(files, file, line)]
    word = re.compile(rb"\b%b\b" % re.escape(raised.name.encode()))
    is_known = hasattr(builtins, raised.name) or (
        raised.name.isidentifier() and any(map(word.search, files.values()))
    )
    name = raised.name if is_known else "an exception"
    raised = replace(raised, name=name, message="", frames=tuple(own[-1:]), scene=Scene())
    return replace(observation, raised=raised)
