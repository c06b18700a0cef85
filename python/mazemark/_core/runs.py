"""The inputs to a run of a submission, and what is observed of that run."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from .values import plain_value

Files = dict[str, bytes]
"""A submission's files, keyed by relative path with `/` as the separator."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    short_seconds: float = 1
    memory_mb: int = 1024
    output_bytes: int = 20_000
    disk_mb: int = 16


class Borrowing(NamedTuple):
    """The sources of the names that a test's code uses."""

    names: tuple[str, ...]
    """The names that the test takes from the submission."""
    imports: str
    """The code that defines the other names, such as `import math`."""


class Recording(NamedTuple):
    """A request to trace the student's code while it runs."""

    tracer: str
    """The source of a class `Tracer`, which is called with `arguments` and the test's globals."""
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class Command:
    """What a test runs against a submission, and what it observes of the run."""

    code: str
    """The Python code to run once the submission's module has been imported."""
    writes: str | None = None
    """The name of a file that is read into `Observation.written` after the run."""
    feed: Literal["file", "stdin", "call"] = "file"
    """The way the input reaches the code. A call replaces `code`, and reports to `writes`."""
    stdin: str | None = None
    """A fixed input to use instead of the test case's text."""
    module: str = ""
    """The module to import, if not the main one."""
    borrows: Borrowing | None = None
    """The names that `code` takes from the submission. `None` means `from MODULE import *`."""
    script: tuple[str, ...] = ()
    """A script and its arguments, to run instead of importing the module and running `code`."""
    imports: bool = True
    only_compiles: bool = False
    is_silent: bool = False
    hides_import_output: bool = False
    hides_prompts: bool = False
    keeps_arguments: bool = False
    collects: bool = False
    """True to collect the files that the run writes, and not only those in `Trial.reads`."""
    progress_token: str = ""
    """A token that marks the run's progress notes, or "" for none.

    Each note with the token restarts the time limit, and `Observation.written` holds all the notes.
    """
    traced_after: float = 0
    """The CPU seconds after which to look for an endless loop. If not 0, the run does only that."""
    recording: Recording | None = None


@dataclass(frozen=True)
class Setup:
    """The settings that all the runs of one grading share."""

    module: str
    input_name: str
    commands: dict[str, Command]
    limits: Limits
    confined: bool
    hidden: tuple[str, ...] = ()
    """Paths that stay unreadable even if they lie inside Python's installation."""
    prelude: str = ""
    echo: bool = False
    """True if `input` prints the line that it reads."""
    provided: dict[str, str] = field(default_factory=dict)
    """The files that the assignment may place beside a submission, each with its digest."""
    withheld: tuple[str, ...] = ()
    """The provided files that students must not see. Only secret tests get them."""
    hash_seed: int = 0
    is_for_model: bool = False
    """True for the model solution, whose written files are read in full.

    No student's code ever shares the model solution's runner.
    """
    preloaded: tuple[str, ...] = ()
    """The modules that every test imports before the student's code, such as a suite's runner."""
    suite_words: tuple[str, ...] = ()
    """The words in the test suites' code that affect how a test is run."""

    def input_of(self, trial: Trial) -> str:
        fixed = self.command_of(trial).stdin if trial.command else None
        return trial.fed if fixed is None else fixed

    def command_of(self, trial: Trial) -> Command:
        return trial.own or self.commands[trial.command]


@dataclass(frozen=True)
class Trial:
    """A test without its answer: the command to run, and the input to give it."""

    command: str
    """The name of the command, which is the name of the test's group."""
    input: str
    own: Command | None = None
    """A command to run instead of the one that `command` names."""
    prepared: str | None = None
    """The text that the command is given, if that differs from `input`."""
    reads: tuple[tuple[str, int], ...] = ()
    """The files to read after the run, each with the most bytes that a right file could have."""
    has_withheld_files: bool = False
    step: str = ""
    """The key of a test in a suite. If it is set, `prepared` is the plan for running its file."""
    whole: Trial | None = None
    """The same public test of a suite, in a run that includes the secret tests of its file."""

    @property
    def fed(self) -> str:
        return self.input if self.prepared is None else self.prepared


@dataclass(frozen=True)
class Scene:
    """Details that help to explain a crash. They are as secret as the case, and affect no mark."""

    suggestion: str = ""
    """The name that Python suggests in its "Did you mean" hint."""
    hiding_file: str = ""
    """A submitted file that caused the crash by hiding a standard module of the same name."""
    variables: tuple[tuple[str, str], ...] = ()
    """The name and value of each variable on the line that crashed."""


@dataclass(frozen=True)
class Raised:
    name: str
    message: str
    at_import: bool = False
    frames: tuple[tuple[str, int, str], ...] = ()
    """The file, line and function of each traceback frame in the submission's own code."""
    classes: tuple[str, ...] = ()
    """The exception's class and its base classes, such as `builtins.ValueError`.

    They are followed by each name, with no dot, that the submission's module has for one of them.
    """
    statement: int = 0
    """The index, from 0, of the test case's statement that raised the exception."""
    scene: Scene = Scene()

    @property
    def module(self) -> str:
        return self.classes[0].rpartition(".")[0] if self.classes else ""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name


@dataclass(frozen=True)
class Step:
    """A row in the step-by-step table of a run: a line of the student's code, and what it did."""

    file: str
    line: int
    """The line number, or 0 in a row that summarises omitted steps."""
    effects: tuple[str, ...] = ()
    """The line's effects, such as `total = 3` or `returns None`. They are as secret as the case."""
    depth: int = 0
    """The depth of nested calls in the student's own code, counting the outermost as 0."""


Ending = Literal[
    "exit", "signal", "loop", "time", "cut short", "output", "disk", "threads", "memory"
]
"""The way a run ended: normally, by an interpreter crash, in an endless loop, or at a limit."""
TIME_OUTS = "time", "cut short"


@dataclass(frozen=True)
class Observation:
    """Everything that a submission was seen to do in one run."""

    ending: Ending
    stdout: str = ""
    stderr: str = ""
    written: str | None = None
    raised: Raised | None = None
    refused: tuple[str, ...] = ()
    """The things that the sandbox or a limit denied the run, in the grader's own words."""
    missing: str = ""
    """A library that the submission could not import, as its source spells it."""
    files: dict[str, str] = field(default_factory=dict)
    status: int = 0
    """The exit status that the code asked for."""
    without_prompts: str | None = None
    """The output without possible prompts, which are lines left unfinished at an `input()`.

    It is `None` if the output has no such lines.
    """
    with_prompts: str | None = None
    """The output with its hidden `input()` prompts put back, or `None` if none were hidden."""
    cell_error: Raised | None = None
    """The first exception raised by a notebook's cell. The other cells were still run."""
    loop: tuple[str, int] | None = None
    """The file and the line of a loop that was proved never to end."""
    events: tuple[tuple[str, ...], ...] = ()
    """The events that the tracer recorded, if the command has a `recording`."""
    lacks_a_withheld_file: bool = False
    """True if the import test failed for lack of a file that only secret tests get."""

    @property
    def timed_out(self) -> bool:
        return self.ending in TIME_OUTS

    @property
    def never_ends(self) -> bool:
        """True if the run reached its time limit, or was proved to be in an endless loop."""
        return self.timed_out or self.ending == "loop"

    @property
    def value(self) -> Any:
        """The value that a call returned, as a plain Python value, or `None` if the call raised."""
        return plain_value(self.written) if self.written else None


class Run(Protocol):
    def __call__(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        """Run one submission on a trial. With `fresh`, start a new Python instead of forking."""
