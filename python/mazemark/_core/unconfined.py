"""A fresh, unconfined process for each test: the way of the kit, and of every system but Linux."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Set
from pathlib import Path

from .._util.errors import GraderError
from . import ulimits
from .interference import Attempt
from .program import fresh_program
from .runs import Ending, Files, Setup, Trial
from .scratch import Scratch
from .stopwatch import LONGEST_STOP_SECONDS, PERIOD_SECONDS, Stopwatch

_START_UP_SECONDS = 1  # wall time is all that there is to limit here, so be generous
_LONGEST_COMMAND = 32_000 if sys.platform == "win32" else 100_000
_LEAST_SHARE = 0.02  # of a core; a test that uses less is taken to be asleep


class _Test:
    """A child process. Unlike `Popen`, it tells of stops and of CPU time, where the system does."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self.stopped_by: int | None = None
        self.used = 0.0

    def status(self) -> int | None:
        process = self._process
        if sys.platform == "win32" or process.returncode is not None:
            return process.poll()
        changed, status, usage = os.wait4(process.pid, os.WNOHANG | os.WUNTRACED | os.WCONTINUED)
        if changed:
            self.stopped_by = os.WSTOPSIG(status) if os.WIFSTOPPED(status) else None
            if os.WIFEXITED(status) or os.WIFSIGNALED(status):
                process.returncode = os.waitstatus_to_exitcode(status)
                self.used = usage.ru_utime + usage.ru_stime
        return process.returncode

    def end(self) -> None:
        if sys.platform == "win32":
            self._process.kill()
        elif self.status() is None:
            # Not `Popen.kill`, which may reap it first and so lose its CPU time.
            os.kill(self._process.pid, signal.SIGKILL)
        while self.status() is None:
            time.sleep(0.001)


class UnconfinedRunner:
    def __init__(self, setup: Setup, inherited: Mapping[str, str] = {}) -> None:
        """Tests see the `inherited` environment variables, beside the grader's own."""
        limits = setup.limits
        ulimits.require(
            can_raise=False,
            CPU=limits.seconds + _START_UP_SECONDS,
            FSIZE=limits.disk_mb << 20,
            AS=limits.memory_mb << 20,
        )
        self._setup = setup
        self._scratch = Scratch(setup)
        self._interrupted = False
        self._environment = {**inherited, **self._scratch.environment()}

    def admit(self, files: Files, words: Set[str]) -> None:
        self._files, self._words = files, words

    def dismiss(self) -> None:
        pass

    def run(self, trial: Trial, seconds: float, *, fresh: bool) -> Attempt:
        """A test that ran out of wall time while it waited for a core gets twice as much."""
        allowed, used_before = seconds + _START_UP_SECONDS, 0.0
        while True:
            test = self._start(trial)
            try:
                ending, status = self._wait(test, allowed)
            finally:
                test.end()
            # One that sleeps uses next to no CPU time, or no more when it is given longer.
            was_working = test.used > max(allowed * _LEAST_SHARE, used_before * 1.1)
            if ending != "time" or status or not was_working or test.used > seconds:
                return self._scratch.observe(trial, ending, status, self._words)
            allowed, used_before = allowed * 2, test.used

    def _start(self, trial: Trial) -> _Test:
        setup, scratch = self._setup, self._scratch
        scratch.lay_out(self._files, trial)
        # As UTF-8, which is how the test reads it, whatever this process's locale is.
        code = fresh_program(setup, setup.command_of(trial), self._words).encode()
        program = os.fsdecode(code)
        if len(subprocess.list2cmdline([sys.executable, program])) > _LONGEST_COMMAND:
            # Only then, since `exec` takes a little of the test's stack.
            Path(scratch.root, "program").write_bytes(code)
            program = "with open('../program', 'rb') as _file: _code = _file.read()\nexec(_code)"
        with open(scratch.streams[0], "wb") as stdout, open(scratch.streams[1], "wb") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-c", program],
                cwd=scratch.folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        return _Test(process)

    def _wait(self, test: _Test, allowed: float) -> tuple[Ending, int]:
        """Return how the test ended, and its status, which is negative for a signal."""
        stopwatch, charged, stopped = Stopwatch(), 0.0, 0.0
        while charged < allowed:
            time.sleep(PERIOD_SECONDS / 4)
            if self._interrupted:
                raise GraderError("the test runner was stopped")
            if (status := test.status()) is not None:
                return "signal" if status < 0 else "exit", status
            if passed := self._scratch.limit_passed():
                return passed, 0
            if self._scratch.has_progressed():
                charged = 0
            if test.stopped_by:
                stopped += stopwatch.lap()
            else:
                charged, stopped = charged + stopwatch.lap(), 0
            if stopped > LONGEST_STOP_SECONDS:
                return "time", -(test.stopped_by or 0)
        return "time", 0

    def interrupt(self) -> None:
        self._interrupted = True

    def close(self) -> None:
        self._scratch.remove()
