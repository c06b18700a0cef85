"""Plumbing that `maze`, `tangram` and `mazemark` share. It is no part of their interface.

It has no dependencies, and imports nothing slow, since `from maze import *` loads it.
"""

import os


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
