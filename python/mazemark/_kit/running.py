"""Running a student's own code on a kit's tests, with their own rights."""

from __future__ import annotations

import marshal
import os
import re
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from .contents import Kit, KitTest

LONGEST_WAIT = 30
_GRACE_SECONDS = 5  # wall time also counts the start, and any wait for a core
_MEMORY_MARGIN = 4  # the limit is only to spare the student's computer, as systems count unalike
_LONG_AGO = 1_000_000_000  # the time of a file that was laid out, so that writing to it shows
_MOST_READ = 2 << 20
_SLOW_TO_IMPORT = """
    collections copy dataclasses decimal enum fractions functools heapq itertools json math numpy
    operator pathlib queue random re statistics string typing
"""
_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


class Raised(NamedTuple):
    name: str
    origin: str
    message: str
    is_own: bool
    at_import: bool
    site: str

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name


class Outcome(NamedTuple):
    ending: str
    """One of "exit", "signal", "time" and "output"."""
    stdout: str
    files: dict[str, str]
    raised: Raised | None


def fast_folder() -> str | None:
    """One in memory, if there is one with room."""
    is_usable = "TMPDIR" not in os.environ and os.access("/dev/shm", os.W_OK)
    return "/dev/shm" if is_usable and shutil.disk_usage("/dev/shm").free > 1 << 30 else None


class Runner:
    """Works in the empty folder `root`."""

    def __init__(self, kit: Kit, host: bytes, files: dict[str, bytes], root: Path) -> None:
        self._kit, self._files, self._root = kit, files, root
        self._folder, self._streams = root / "work", root / "streams"
        self._folder.mkdir()
        self._streams.mkdir()
        (root / "host").write_bytes(host)
        self._seconds = min(kit.seconds, LONGEST_WAIT)
        memory, disk = _MEMORY_MARGIN * kit.memory_mb << 20, (kit.disk_mb << 20) + kit.output_bytes
        self._limits = self._seconds, memory, disk
        self._server: subprocess.Popen[bytes] | None = None
        self.can_fork = hasattr(os, "fork")
        self.skips_shutdown = True
        """Quicker, but a forked test then loses what it wrote to a file that it left open."""

    def run(self, test: KitTest, *, fresh: bool) -> Outcome:
        self._lay_out(test.input)
        program = self._kit.programs[test.program]
        status = self._forked(program) if self.can_fork and not fresh else self._fresh(program)
        printed = _read(self._streams / "stdout")
        notes = _read(self._streams / "outcome")
        if len(printed) > self._kit.output_bytes:
            ending = "output"
        elif status is None or -status == getattr(signal, "SIGPROF", None):
            ending = "time"
        elif not notes:
            raise OSError("Python could not start a test")
        else:
            ending = "signal" if status < 0 else "exit"
        files = {name: _text(_read(path)) for name, path in self._changed() if path.is_file()}
        return Outcome(ending, _text(printed), files, _raised(notes))

    def close(self) -> None:
        if self._server:
            with suppress(OSError), self._server:
                os.killpg(self._server.pid, signal.SIGKILL)
            self._server = None

    def _start(self, function: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
        program = f"exec(open('../host', 'rb').read()); _host[{function!r}](*{arguments!r})"
        return subprocess.Popen(
            [sys.executable, "-c", program],
            cwd=self._folder,
            env={**os.environ, **_ENVIRONMENT},
            stderr=subprocess.DEVNULL,
            **options,
        )

    def _forked(self, program: str) -> int | None:
        """The exit status, or `None` if time ran out."""
        if not self._server:
            arguments, pipe = (self._kit.module, self._libraries()), subprocess.PIPE
            self._server = self._start(
                "serve", *arguments, stdin=pipe, stdout=pipe, start_new_session=True
            )
        requests, replies = self._server.stdin, self._server.stdout
        assert requests
        assert replies
        requests.write(marshal.dumps((program, self._limits, self.skips_shutdown)))
        requests.flush()
        if not select.select([replies], [], [], self._seconds + _GRACE_SECONDS)[0]:
            self.close()
            return None
        if not (reply := replies.readline()):
            raise OSError("the process that runs the tests was stopped")
        return int(reply)

    def _fresh(self, program: str) -> int | None:
        (self._root / "request").write_bytes(marshal.dumps((program, self._limits)))
        deadline = time.monotonic() + self._seconds + _GRACE_SECONDS
        with self._start("run_one", stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
            try:
                while time.monotonic() < deadline:
                    with suppress(subprocess.TimeoutExpired):
                        return process.wait(0.1)
                    if (self._streams / "stdout").stat().st_size > self._kit.output_bytes:
                        break
                return None
            finally:
                process.kill()

    def _libraries(self) -> list[str]:
        """To load once for all tests. A file of the student's own comes before any library."""
        code = b"\n".join(text for name, text in self._files.items() if name.endswith(".py"))
        words = set(re.findall(r"\w+", code.decode(errors="replace")))
        own = {re.split(r"[./]", name)[0] for name in self._files if name.endswith(".py")}
        return [name for name in _SLOW_TO_IMPORT.split() if name in words - own]

    def _lay_out(self, text: str) -> None:
        for _, path in list(self._changed()):
            path.unlink()
        for folder in [entry for entry in os.scandir(self._folder) if entry.is_dir()]:
            if not any(name.startswith(f"{folder.name}/") for name in self._files):
                shutil.rmtree(folder)
        input_path = os.path.join(self._folder, self._kit.input_name)
        for name, content in self._files.items():
            if not os.path.exists(file := os.path.join(self._folder, name)):
                os.makedirs(os.path.dirname(file), exist_ok=True)
                _lay(file, content)
        _lay(input_path, text.encode())
        for name in "stdout", "outcome", "signals":
            _lay(os.path.join(self._streams, name), b"")

    def _changed(self) -> Iterator[tuple[str, Path]]:
        folders = [("", str(self._folder))]
        for above, folder in folders:
            for entry in list(os.scandir(folder)):
                if entry.is_dir(follow_symlinks=False):
                    folders.append((f"{above}{entry.name}/", entry.path))
                elif entry.stat(follow_symlinks=False).st_mtime != _LONG_AGO:
                    yield above + entry.name, Path(entry.path)


def _lay(path: str, content: bytes) -> None:
    with suppress(FileNotFoundError):
        if not content and not os.path.getsize(path):
            return
        os.remove(path)  # ext4 would flush a truncated file to the disk
    with open(path, "wb") as file:
        file.write(content)
    os.utime(path, (_LONG_AGO, _LONG_AGO))


def _read(path: Path) -> bytes:
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size, _MOST_READ))


def _text(content: bytes) -> str:
    return content.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")


def _raised(notes: bytes) -> Raised | None:
    """From the harness's notes."""
    for note in notes.split(b"\xff"):
        kind, *fields = note.decode("utf-8", "backslashreplace").split("\0")
        if kind == "raised" and len(fields) >= 5:
            name, origin, message, is_own, at_import, *frames = fields
            site = " in {}, line {}".format(*frames[-3:]) if len(frames) >= 3 else ""
            return Raised(name, origin, message, is_own == "True", at_import == "True", site)
    return None
