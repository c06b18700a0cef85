"""The limits that the grader was itself started under, which its tests inherit."""

import math
import sys

from .._util.errors import GraderError


def require(*, can_raise: bool, **needed: float) -> None:
    """Raises `GraderError` if a limit, named as in `RLIMIT_CPU`, is lower than tests need.

    Only the hard limit binds a runner that `can_raise` the soft one.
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
