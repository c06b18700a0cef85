"""What may be told of a crash in a secret test."""

from __future__ import annotations

import builtins
import re
from dataclasses import replace

from ..differences import source_line
from ..runs import Files, Observation, Scene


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
