"""Start a zygote, the fork server in `zygote.py`, and run tests through it. Linux only."""

import ast
import marshal
import math
import os
import resource
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Set
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from .._core import ulimits
from .._core.interference import Attempt, Interference
from .._core.program import forked_program, fresh_program, helpers_program, load
from .._core.runs import Command, Files, Setup, Trial
from .._core.scratch import Scratch
from .._core.stopwatch import PERIOD_SECONDS, Stopwatch
from .._util.errors import GraderError
from . import confinement, projects, warm
from .watch import MOST_THREADS, Watch

_LONGEST_START_SECONDS = 300
_LONGEST_SUITE_SECONDS = 86_400  # of CPU time, in all the steps of one process
_MOST_OPEN_FILES = 128
_USUAL_STACK, _LARGEST_STACK = 8 << 20, 64 << 20
_FREE_THREADED_HEAPS = 128 << 20  # such a build reserves 32 MiB at a time for each thread
_THREADING = {"threading", "_thread", "concurrent", "multiprocessing", "asyncio"}


class ForkedRunner:
    def __init__(self, setup: Setup) -> None:
        self._setup, limits = setup, setup.limits
        self._limits = {
            "AS": limits.memory_mb << 20,
            "FSIZE": (limits.disk_mb << 20) + limits.output_bytes,
            "NOFILE": _MOST_OPEN_FILES,
        }
        ulimits.require(can_raise=True, CPU=math.ceil(limits.seconds) + 1, **self._limits)
        self._resources = ExitStack()
        try:
            self._start()
        except BaseException:
            self.close()
            raise

    def _start(self) -> None:
        setup, keep = self._setup, self._resources.enter_context
        self._scratch = scratch = Scratch(setup)
        self._resources.callback(scratch.remove)
        self._log = Path(scratch.root, "log")
        ruleset = keep(confinement.new_ruleset()) if setup.confined else None
        self._ruleset = ruleset.fileno() if ruleset else None
        self._program = os.open(Path(scratch.root, "program"), os.O_RDWR | os.O_CREAT, 0o600)
        self._resources.callback(os.close, self._program)
        self._write_program(_zygote_code())

        self._channel, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with far_end, self._log.open("wb") as log:
            self._zygote = subprocess.Popen(
                [sys.executable, "-c", _zygote_program(setup, far_end.fileno(), self._program)],
                cwd=scratch.folder,
                env=scratch.environment(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[far_end.fileno(), self._program, *filter(None, [self._ruleset])],
                start_new_session=True,
            )
        self._resources.callback(self._await_zygote)
        keep(self._channel)  # closing it ends the zygote
        self._replies = select.poll()
        self._replies.register(self._channel, select.POLLIN)
        size, path = self._receive()
        if size >= self._limits["AS"]:
            raise GraderError(f"this Python takes {size >> 20} MiB to start: raise `memory_mb`")
        if ruleset:
            projects.refuse_overlap(path, setup.hidden)
            confinement.allow(ruleset, scratch.folder, scratch.streams_folder, path, setup.hidden)

    def admit(self, files: Files, words: Set[str]) -> None:
        setup, limits = self._setup, self._limits | {"CORE": 0}
        self._files, self._words = files, words
        self._compiled: dict[Command, bytes] = {}
        if words & _THREADING:
            # Threads' stacks take address space but little memory. `Watch` limits real use.
            room = limits["AS"] + MOST_THREADS * _reserved_by_a_thread()
            limits["AS"] = _lower(resource.getrlimit(resource.RLIMIT_AS)[1], room)
        self._scratch.lay_out(files, Trial("", ""))
        self._send(
            {
                "limits": [(getattr(resource, f"RLIMIT_{name}"), limits[name]) for name in limits],
                "ruleset": self._ruleset,
                "host_filter": setup.confined and confinement.host_filter(),
                "test_filter": setup.confined and confinement.test_filter(),
                "libraries": warm.libraries(files, setup.module, setup.prelude),
                "module": setup.module,
            }
        )
        self._receive()

    def dismiss(self) -> None:
        self._send(None)
        if self._reply() != ("gone",):
            raise self._failure()

    def run(self, trial: Trial, seconds: float, *, fresh: bool) -> Attempt:
        setup, scratch = self._setup, self._scratch
        scratch.lay_out(self._files, trial)
        command = setup.command_of(trial)
        in_all = _LONGEST_SUITE_SECONDS if command.progress_token else seconds
        process = self._start_test(command, in_all, fresh=fresh)
        watch = Watch(process, seconds, setup.limits, scratch.folder)
        passed = None
        while not passed and not self._has_replied():
            if scratch.has_progressed():
                watch.restart()
            if passed := scratch.limit_passed() or watch.limit_passed():
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGKILL)
        status, used, peak_kib = self._receive()
        if not passed and used > in_all:
            passed = "time"
        if not passed and peak_kib > setup.limits.memory_mb << 10:
            passed = "memory"
        if passed == "stopped":
            return scratch.observe(trial, "time", -signal.SIGSTOP, self._words)
        if not passed and status < 0:
            return scratch.observe(trial, "signal", status, self._words)
        return scratch.observe(trial, passed or "exit", max(status, 0), self._words)

    def _start_test(self, command: Command, seconds: float, *, fresh: bool) -> int:
        if fresh:
            program = fresh_program(self._setup, command, self._words).encode()
        elif not (program := self._compiled.get(command, b"")):
            program = self._compiled[command] = forked_program(self._setup, command, self._words)
        # Use a file: a program sent through the host would stay in its later tests' memory.
        self._write_program(program)
        # The kernel's CPU limit is inexact. It only ends a test whose grader has been stopped.
        last_resort = _lower(resource.getrlimit(resource.RLIMIT_CPU)[1], int(2 * seconds) + 2)
        self._send((len(program), last_resort, fresh))
        (process,) = self._receive()
        return int(process)

    def _write_program(self, program: bytes) -> None:
        if os.pwrite(self._program, program, 0) < len(program):
            raise Interference(f"the disk that holds {self._scratch.root} is full")

    def _send(self, message: Any) -> None:
        self._channel.send(marshal.dumps(message))

    def _has_replied(self) -> bool:
        if self._replies.poll(PERIOD_SECONDS * 1000):
            return True
        self._zygote.send_signal(signal.SIGCONT)  # in case someone has stopped it
        return False

    def _reply(self) -> Any:
        stopwatch = Stopwatch()
        while not self._has_replied():
            stopwatch.lap()
            if stopwatch.seconds > _LONGEST_START_SECONDS:
                raise GraderError("the test runner does not answer")
        reply = self._channel.recv(1 << 16)
        return marshal.loads(reply) if reply else None

    def _receive(self) -> Any:
        if (message := self._reply()) in (None, ("gone",)):
            raise self._failure()
        return message

    def _failure(self) -> Interference:
        with suppress(OSError):
            if last_words := self._log.read_text(errors="replace").strip():
                return Interference(f"the test runner failed: {last_words.splitlines()[-1]}")
        return Interference("the test runner was stopped")

    def _await_zygote(self) -> None:
        while self._zygote.poll() is None:
            self._zygote.send_signal(signal.SIGCONT)
            with suppress(subprocess.TimeoutExpired):
                self._zygote.wait(PERIOD_SECONDS)

    def interrupt(self) -> None:
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._resources.close()


def _zygote_program(setup: Setup, channel: int, program_file: int) -> str:
    """Return the zygote's main program, which serves the requests on `channel`.

    It reads the rest of its code from `program_file`, as each test will.
    """
    content = f"__import__('os').pread({program_file}, {len(_zygote_code())}, 0)"
    reading = f"exec(__import__('marshal').loads({content}))\n"
    serving = f"_zygote['serve']({channel}, {program_file})\n"
    # A module that cannot be preloaded is reported by the first test that needs it.
    loading = (f"try: __import__({name!r})\nexcept Exception: pass\n" for name in setup.preloaded)
    return "".join(loading) + reading + serving


@cache
def _zygote_code() -> bytes:
    """Compile the zygote, and the sources that it gives to `exec`, once for all zygotes."""
    program = ast.parse(helpers_program() + load("zygote", __package__))
    calls = (node for node in ast.walk(program) if isinstance(node, ast.Call))
    sources = {ast.literal_eval(c.args[0]) for c in calls if ast.unparse(c.func) == "exec"}
    compiled = partial(compile, filename="<string>", mode="exec", dont_inherit=True, optimize=0)
    code = compiled(program)
    constants = tuple(compiled(each) if each in sources else each for each in code.co_consts)
    return marshal.dumps(code.replace(co_consts=constants))


def _reserved_by_a_thread() -> int:
    stack = max(_USUAL_STACK, _lower(resource.getrlimit(resource.RLIMIT_STACK)[0], _LARGEST_STACK))
    return stack + _FREE_THREADED_HEAPS if "t" in sys.abiflags else stack


def _lower(resource_limit: int, amount: int) -> int:
    return amount if resource_limit == resource.RLIM_INFINITY else min(resource_limit, amount)
