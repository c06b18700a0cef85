"""Shrink a failing input to the simplest one like it that fails in the same way."""

import time
from collections.abc import Iterator
from itertools import islice

from .._assignment.assignment import Assignment
from .._core.verdicts import FaultKind, Finding
from .._util.essence import essence
from .probing import Prober

# The budget is counted in runs, not seconds, so that a seed fixes the result.
_SHRINKING_RUNS = 400
_SLOW_RUN = 100


def shrink(prober: Prober, finding: Finding, deadline: float) -> Finding:
    """Keep taking any simpler input that shows the same fault, until none does."""
    assignment, budget = prober.assignment, _SHRINKING_RUNS
    seen, position, has_shrunk = {finding.text}, 0, False
    candidates = _simpler(assignment, finding.text)
    while budget > 0 and time.monotonic() < deadline:
        if (text := next(candidates, None)) is None:
            if not has_shrunk:
                break
            candidates, position, has_shrunk = _simpler(assignment, finding.text), 0, False
            continue
        tests = [] if text in seen else prober.tests(text)
        seen.add(text)
        for test in (test for test in tests if test.group == finding.test.group):
            found = prober.probe(text, test)
            is_slow = any(shown.fault.kind is FaultKind.SLOW for shown in found.values())
            budget -= _SLOW_RUN if is_slow else 1 + assignment.size(text) // 200
            if finding.fault.key in found:
                finding, has_shrunk = found[finding.fault.key], True
                # The candidates before this one have just failed, so do not start over.
                candidates = islice(_simpler(assignment, text), position, None)
                break
        else:
            position += 1
    return finding


def _simpler(assignment: Assignment, text: str) -> Iterator[str]:
    """Yield simpler inputs.

    For a secret one, which cannot be used, also yield simpler ones still.
    """
    starts = [text]
    for start in starts:  # the list grows during the loop
        for other in assignment.smaller(start):
            yield other
            if essence(other) in assignment.secret_inputs and other not in starts:
                starts.append(other)
