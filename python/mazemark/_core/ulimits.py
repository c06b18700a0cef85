"""Checking the resource limits that the grader was started with, which its tests inherit."""

import math
import sys

from .._util.errors import GraderError


def require(*, can_raise: bool, **needed: float) -> None:
    """Raise `GraderError` if a resource limit, such as `CPU` for `RLIMIT_CPU`, is too low.

    If the runner `can_raise` the soft limit, only the hard limit is checked.
    """
    if sys.platform == "win32":
        return
    import resource

    options = {
        "CPU": ("-t", "seconds of CPU time", 1),
        "FSIZE": ("-f", "KiB in a file", 1024),
        "AS": ("-v", "KiB of address space", 1024),
        "NOFILE": ("-n", "open files", 1),
    }
    for name, amount in needed.items():
        soft, hard = resource.getrlimit(getattr(resource, f"RLIMIT_{name}"))
        limit = hard if can_raise else soft
        if limit != resource.RLIM_INFINITY and limit < amount:
            option, what, unit = options[name]
            raise GraderError(
                f"`ulimit {option}` allows {limit // unit:,} {what}, but a test needs"
                f" {math.ceil(amount / unit):,}; raise it, or lower the scheme's limits"
            )
