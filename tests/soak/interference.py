"""Marks right submissions on loaded cores, while it signals the grader's processes at random.

It signals only the grader that it starts, and that grader's descendants. It exits with 1 unless
every submission gets full marks and no flag. It needs Linux, and a Python that has
`os.pidfd_open`:

    python tests/soak/interference.py
"""

import argparse
import csv
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

RIGHT = (Path(__file__).parents[2] / "docs/examples/cohort/z5001/maze.py").read_text()
# Some take long enough to be caught at work, and swallow whatever is raised in them.
SLOW = """
import time
try:
    start = time.process_time()
    while time.process_time() < start + 0.02: pass
except BaseException:
    del Maze
"""
GENERATIONS = "grader", "zygote", "host", "test"
BLOWS = [
    signal.Signals[f"SIG{name}"]
    for name in ("TERM", "HUP", "INT", "QUIT", "KILL", "USR1", "SEGV", "ALRM", "PROF")
]
LIMIT_SECONDS = 1
STOP_SECONDS = 0.01, 0.05, 0.3, 1.5  # the last is past the wall limit


def children(process):
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{process}/task"):
            found += map(int, Path(f"/proc/{process}/task/{thread}/children").read_text().split())
    return found


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_bytes().rpartition(b")")[2].split()[1])


def descendant(grader, generations, chance):
    """A pidfd, which no other process can come to own. `None` if there is no such descendant."""
    process = parent = grader
    for _ in range(generations):
        if not (found := children(process)):
            return None
        parent, process = process, chance.choice(found)
    with suppress(OSError), ExitStack() as unless_ours:
        handle = os.pidfd_open(process)
        unless_ours.callback(os.close, handle)
        if process == grader or parent_of(process) == parent:
            unless_ours.pop_all()
            return handle
    return None


def send(handle, number):
    try:
        signal.pidfd_send_signal(handle, number)
    except ProcessLookupError:
        return False
    return True


def interfere(grader, chance, rate, deadline):
    """Until the grader ends. Returns how many signals of each kind reached each generation."""
    sent, stopped = Counter(), {}
    try:
        while grader.poll() is None and time.monotonic() < deadline:
            time.sleep(chance.expovariate(rate))
            for handle in [handle for handle, until in stopped.items() if until < time.monotonic()]:
                send(handle, signal.SIGCONT)
                os.close(handle)
                del stopped[handle]
            [generation] = chance.choices(range(4), [1, 2, 4, 193])
            # The grader's first children only look for libraries, so wait for a test.
            if not sent and generation < 3:
                continue
            if (handle := descendant(grader.pid, generation, chance)) is None:
                continue
            is_stop = generation == 0 or chance.random() < 0.25
            if send(handle, signal.SIGSTOP if is_stop else chance.choice(BLOWS)):
                sent[GENERATIONS[generation], "stops" if is_stop else "signals"] += 1
            if is_stop:
                stopped[handle] = time.monotonic() + chance.choice(STOP_SECONDS)
            else:
                os.close(handle)
    finally:
        for handle in stopped:
            send(handle, signal.SIGCONT)
    return sent


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--submissions", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rate", type=float, default=15, help="tries to signal, each second")
    parser.add_argument("--seconds", type=int, default=1200, help="after which it gives up")
    parser.add_argument("options", nargs="*", help="for `mazemark grade`, after --")
    arguments = parser.parse_args()

    with ExitStack() as stack:

        def start(*words, **options):
            process = stack.enter_context(subprocess.Popen([sys.executable, *words], **options))
            stack.callback(process.kill)
            return process

        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "in").mkdir()
        for number in range(arguments.submissions):
            source = RIGHT + (SLOW if number % 5 == 0 else "")
            (folder / f"in/z{number}.py").write_text(f"{source}# {number}\n")
        began = time.monotonic()
        deadline = began + arguments.seconds
        for _ in os.sched_getaffinity(0):
            start("-c", f"import time\nwhile time.monotonic() < {deadline}: pass")
        command = f"-m mazemark grade in --out out --seed 1 --timeout {LIMIT_SECONDS}"
        grader = start(*command.split(), *arguments.options, cwd=folder)
        sent = interfere(grader, random.Random(arguments.seed), arguments.rate, deadline)
        if grader.poll() is None:
            sys.exit(f"the grader had not finished after {arguments.seconds} s")
        with open(folder / "out/marks.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))

    for (generation, kind), count in sorted(sent.items()):
        print(f"{count:6} {kind} to a {generation}")
    wronged = [row for row in rows if (row["mark"], row["flags"]) != ("10.00", "")]
    for row in wronged:
        print(row)
    right = len(rows) - len(wronged)
    print(
        f"{right} of {arguments.submissions} have full marks, in {time.monotonic() - began:.0f} s"
    )
    sys.exit(right != arguments.submissions or not sent)


if __name__ == "__main__":
    main()
