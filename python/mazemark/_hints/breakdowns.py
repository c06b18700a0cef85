"""Find the line where a run broke down: where it raised, recursed or looped for ever."""

import ast
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .._core.differences import source_line
from .._core.runs import Files
from .._core.verdicts import Finding, Suspect
from .._mutation.mutants import Site
from .._mutation.tracing import Trace

_ENDLESS_TURNS = 200  # on a shrunk input, a finite loop takes far fewer iterations


class Breakdown(NamedTuple):
    line: Suspect
    is_final: bool
    """True if this line is the cause. If false, another line may have made a wrong value."""


def breakdown_in(finding: Finding, files: Files, sites: Sequence[Site]) -> Breakdown | None:
    """Return the line of `files` that the finding's traceback points to, if there is one."""
    raised, loop = finding.observation.raised, finding.observation.loop
    frames = [loop] if loop else raised.frames if raised else ()
    lines = [Suspect(*frame[:2]) for frame in frames]
    if not (lines := [line for line in lines if source_line(files, *line)]):
        return None
    if raised and raised.name == "RecursionError":  # the last line reached is arbitrary
        return Breakdown(Counter(reversed(lines)).most_common(1)[0][0], is_final=True)
    if not raised or raised.name == "NameError":
        return Breakdown(lines[-1], is_final=True)
    # If nothing should be raised, the bug is in the condition that lets the `raise` run.
    line = lines[-1] if finding.test.answer.error else _guard_or_itself(lines[-1], sites)
    return Breakdown(line, is_final=False)


def _guard_or_itself(line: Suspect, sites: Sequence[Site]) -> Suspect:
    """Return the line of the `if` around a `raise`, or else the line itself."""
    for site in sites:
        if (
            site.line == line
            and isinstance(site.node, ast.Raise)
            and isinstance(site.parent, ast.If)
        ):
            return line._replace(line=site.parent.lineno)
    return line


def endless_loop(trace: Trace, sites: Sequence[Site]) -> Breakdown | None:
    """Return the loop that used up a run's steps: the one with most iterations per entry."""
    if not trace.observation.never_ends:
        return None
    runs = {site.node: trace.counts[site.place] for site in sites}
    turns = {
        site.line: max(runs.get(statement, 0) for statement in site.node.body) / runs[site.node]
        for site in sites
        if isinstance(site.node, ast.While | ast.For) and runs[site.node]
    }
    line = max(turns, key=turns.__getitem__, default=None)
    return Breakdown(line, is_final=True) if line and turns[line] >= _ENDLESS_TURNS else None
