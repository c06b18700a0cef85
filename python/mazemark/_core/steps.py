"""The table of steps: a student's own code, running on the input of a finding."""

from __future__ import annotations

from .runs import Files, Run, Setup
from .verdicts import Finding


def with_steps(setup: Setup, files: Files, run: Run, finding: Finding) -> Finding:
    """Return the finding with its steps, if they make a short table. `run` runs these `files`."""
    return finding
