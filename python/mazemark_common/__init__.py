"""Plumbing that `maze`, `tangram` and `mazemark` share. It is not part of their public API.

It has no dependencies, and imports nothing slow, since `from maze import *` loads it.
"""

import os


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
