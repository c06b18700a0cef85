"""What goes into a run, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

Files = dict[str, bytes]
"""A submission's files, by relative path with `/`."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    short_seconds: float = 1
    memory_mb: int = 1024
    output_bytes: int = 20_000
    disk_mb: int = 16


@dataclass(frozen=True)
class Command:
    code: str
    """Runs after `from MODULE import *`."""
    writes: str | None = None
    """The file that it should leave behind."""
    feed: Literal["file", "stdin", "call"] = "file"
    """How the input reaches the code. A call is evaluated in place of `code`, into `writes`."""
    stdin: str | None = None
    """Is fed in place of the trial's input."""
    script: tuple[str, ...] = ()
    """A file and its arguments, to run in place of the import and the code."""
    imports: bool = True
    only_compiles: bool = False
    is_silent: bool = False
    collects: bool = False
    """Whether every file that it writes is observed."""


@dataclass(frozen=True)
class Setup:
    """All that is the same for every run of one grading."""

    module: str
    error_class: str
    input_name: str
    commands: dict[str, Command]
    limits: Limits
    confined: bool
    hidden: tuple[str, ...] = ()
    """Paths that stay unreadable even if they lie inside Python's installation."""
    prelude: str = ""
    echo: bool = False
    """Whether `input` prints the line that it reads."""
    beside: str = ""
    """A digest of the files that the assignment lays beside each submission."""

    def command_of(self, trial: Trial) -> Command:
        return trial.own or self.commands[trial.command]

    def input_of(self, trial: Trial) -> str:
        stdin = self.command_of(trial).stdin
        return trial.input if stdin is None else stdin


@dataclass(frozen=True)
class Trial:
    command: str
    """A key of `Setup.commands`."""
    input: str
    own: Command | None = None
    """Runs in place of the command of that key."""


@dataclass(frozen=True)
class Raised:
    name: str
    message: str
    is_own: bool
    """Whether it is an instance of the submission's own error class."""
    at_import: bool
    frames: tuple[tuple[str, int, str], ...]
    """File, line and function, in the submission's own code only."""
    origin: str = ""
    """The module of its class, where a traceback would name that."""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name


Ending = Literal["exit", "signal", "time", "cut short", "output", "disk", "threads", "memory"]
"""By itself, by a crash of the interpreter, or by passing a limit."""


@dataclass(frozen=True)
class Observation:
    ending: Ending
    stdout: str = ""
    stderr: str = ""
    written: str | None = None
    raised: Raised | None = None
    refused: tuple[str, ...] = ()
    """What confinement or a limit denied it, in the grader's own words."""
    missing: str = ""
    """A library that it could not import, as its own source names it."""
    files: dict[str, str] = field(default_factory=dict)
    """Those that it wrote, if its command collects them."""

    @property
    def timed_out(self) -> bool:
        return self.ending in ("time", "cut short")


class Run(Protocol):
    def __call__(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        """Runs one submission on a trial. With `fresh`, in a new Python and not in a fork."""
