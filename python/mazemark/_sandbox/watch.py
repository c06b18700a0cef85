"""The limits that the kernel cannot set, checked from outside while a test runs.

A test is charged for its CPU time, and for the time that it is seen asleep. It is not charged while
it waits for a core or a disk, or is stopped, or while the grader itself is not running.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from .._core.runs import Ending, Limits
from .._core.stopwatch import LONGEST_STOP_SECONDS, Stopwatch
from .._util.errors import GraderError

MOST_THREADS = 256
_BUSIEST = 20  # give up on a test after this many times its limit has passed on the clock
_LEAST_PATIENCE_SECONDS = 30
# Fields of /proc/PID/stat, counted from the one after the program's name.
_STATE, _USER_TICKS, _SYSTEM_TICKS, _RESIDENT_PAGES = 0, 11, 12, 21


class Watch:
    """A monitor that checks one test's process against its limits, through /proc. Linux only."""

    def __init__(self, process: int, seconds: float, limits: Limits, folder: str) -> None:
        self._process, self._folder = f"/proc/{process}", folder
        self._seconds, self._limits = seconds, limits
        self._stopwatch = Stopwatch()
        self._asleep = self._stopped = self._used_before = 0.0

    def restart(self) -> None:
        """Reset the time used, so that the process has its whole time limit again."""
        self._stopwatch, self._asleep = Stopwatch(), 0.0
        with suppress(OSError):
            self._used_before = _cpu_seconds(_stat(self._process))

    def limit_passed(self) -> Ending | Literal["stopped"] | None:
        lap, allowed = self._stopwatch.lap(), self._seconds * 1.1 + 0.1
        if self._stopwatch.seconds > max(allowed * _BUSIEST, _LEAST_PATIENCE_SECONDS):
            raise GraderError("the machine is too busy to run a test")
        try:
            whole = _stat(self._process)
            threads = [entry.path for entry in os.scandir(f"{self._process}/task")]
        except OSError:
            return None  # it has just ended
        if len(threads) > MOST_THREADS + 1:  # beside the main one
            return "threads"
        if int(whole[_RESIDENT_PAGES]) * os.sysconf("SC_PAGESIZE") > self._limits.memory_mb << 20:
            return "memory"
        if self._hides_files(threads):
            return "disk"

        states = _states(threads)
        self._stopped = self._stopped + lap if states & {b"T", b"t"} else 0
        if self._stopped > LONGEST_STOP_SECONDS:
            return "stopped"
        if states == {b"S"}:
            self._asleep += lap
        used = _cpu_seconds(whole) - self._used_before
        charged = min(used + self._asleep, self._stopwatch.seconds)
        return "time" if used > self._seconds or charged > allowed else None

    def _hides_files(self, threads: list[str]) -> bool:
        """Return whether deleted files that the process still holds exceed the disk limit."""
        most, sizes = self._limits.disk_mb << 20, {}
        with suppress(OSError):
            # A quick upper bound: all the bytes written, even to pipes and /dev/null.
            if int(Path(self._process, "io").read_text().split()[3]) <= most:
                return False
        for thread in threads:  # each can have open files of its own
            with suppress(OSError):
                for entry in list(os.scandir(f"{thread}/fd")):
                    with suppress(OSError):
                        if not (status := entry.stat()).st_nlink:
                            sizes[status.st_ino] = status.st_size
        with suppress(OSError):
            for line in Path(self._process, "maps").read_bytes().splitlines():
                if os.fsencode(self._folder) in line and line.endswith(b"(deleted)"):
                    sizes.setdefault(int(line.split()[4]), most)  # its size cannot be seen
        return sum(sizes.values()) > most


def _cpu_seconds(stat: list[bytes]) -> float:
    """Return the CPU time used, which is user time plus system time.

    That sum is exact, whereas the kernel's CPU timers take samples, and fire early under load.
    """
    return (int(stat[_USER_TICKS]) + int(stat[_SYSTEM_TICKS])) / os.sysconf("SC_CLK_TCK")


def _stat(process: str) -> list[bytes]:
    return Path(process, "stat").read_bytes().rpartition(b")")[2].split()


def _states(threads: list[str]) -> set[bytes]:
    """Return the state letters, such as `R` or `S`, of the threads that have not ended."""
    states: set[bytes] = set()
    for thread in threads:
        with suppress(OSError):
            states.add(_stat(thread)[_STATE])
    return states - {b"Z"}
