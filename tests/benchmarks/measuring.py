"""What the benchmarks share."""

import os
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import maze

# No benchmark may time the pure-Python twin by accident, here or in a process that it starts.
os.environ["MAZE_BACKEND"] = os.environ.get("MAZE_BACKEND") or "native"
if maze.backend != os.environ["MAZE_BACKEND"]:
    sys.exit("The benchmarks need the Rust core. Run: MAZE_BACKEND=native pip install .")


def best_times(rivals, rounds, before=lambda: None):
    """The least seconds that each named job took. They take turns, to share the machine's moods."""
    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, job in rivals.items():
            before()
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


@contextmanager
def memory_backed_folder():
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as name:
        yield Path(name)


def memory_status(field, process="self"):
    """In bytes: `VmRSS` is resident now, and `VmHWM` is the most that has been."""
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return next(int(line.split()[1]) * 1024 for line in lines if line.startswith(field))
