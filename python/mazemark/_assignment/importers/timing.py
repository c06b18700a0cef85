"""Choosing a time limit for a new assignment, from how long its model takes."""

import math
import time

from ..._core.runs import Files, Limits
from ..folder import Definition
from ..loading import assignment_for

_MARGIN = 20  # correct code may be ten times slower than the model, and on a busier machine
_LEAST_SECONDS = 5


def limits_table(text: str, files: Files) -> str:
    """Return the `[limits]` table for a scheme with a model.

    Raise `GraderError` if it is faulty.
    """
    assignment = assignment_for(Definition(text, files, None).scheme)
    tests = assignment.marking_tests({}, lambda warning: None)  # `grade` will show the warnings
    model, longest = assignment.authority.new_model(), 0.0
    with model.kept_running():
        for test in tests:
            start = time.monotonic()
            model.run(test.trial)
            longest = max(longest, time.monotonic() - start)
    seconds = min(max(_LEAST_SECONDS, math.ceil(_MARGIN * longest)), int(Limits().seconds))
    why = f"for each test; the model took {longest:.2f} s for its slowest file of tests"
    return f"\n[limits]\nseconds = {seconds}  # {why}\n"
