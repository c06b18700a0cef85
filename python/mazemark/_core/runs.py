"""What goes into a run of a submission, and what comes out."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from .values import plain_value

Files = dict[str, bytes]
"""A submission's files, by relative path with `/`."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 30
    short_seconds: float = 1
    memory_mb: int = 1024
    output_bytes: int = 20_000
    disk_mb: int = 16


class Borrowing(NamedTuple):
    """Where the names in a test's code come from."""

    names: tuple[str, ...]
    """Those that it takes from the submission."""
    imports: str
    """Code that binds the others, such as `import math`."""


class Recording(NamedTuple):
    """How to note what the student's code does on its way."""

    tracer: str
    """This is the source of a class `Tracer`, which is given the arguments and the test's names."""
    arguments: tuple[object, ...]


@dataclass(frozen=True)
class Command:
    code: str
    """Runs once the module is imported."""
    writes: str | None = None
    """A file that is read into `Observation.written`."""
    feed: Literal["file", "stdin", "call"] = "file"
    """How the input reaches the code. A call runs in place of `code`, and reports to `writes`."""
    stdin: str | None = None
    """Is fed in place of the case."""
    module: str = ""
    """The module to import, if not the main one."""
    borrows: Borrowing | None = None
    """With `None`, the code follows `from MODULE import *`."""
    script: tuple[str, ...] = ()
    """A file and its arguments, to run in place of the import and the code."""
    imports: bool = True
    only_compiles: bool = False
    is_silent: bool = False
    hides_import_output: bool = False
    hides_prompts: bool = False
    keeps_arguments: bool = False
    collects: bool = False
    """Whether the files that it writes are observed, beyond those that its trial reads."""
    progress_token: str = ""
    """If set, each note that has it restarts the time limit, and `written` is all the notes."""
    traced_after: float = 0
    """If not 0, the run is only to prove an endless loop, from so many seconds of CPU time on."""
    recording: Recording | None = None


@dataclass(frozen=True)
class Setup:
    """All that is the same for every run of one grading."""

    module: str
    input_name: str
    commands: dict[str, Command]
    limits: Limits
    confined: bool
    hidden: tuple[str, ...] = ()
    """Paths that stay unreadable even if they lie inside Python's installation."""
    prelude: str = ""
    echo: bool = False
    """Whether `input` prints the line that it reads."""
    provided: dict[str, str] = field(default_factory=dict)
    """The files that the assignment may lay beside a submission, each with a digest."""
    withheld: tuple[str, ...] = ()
    """Those of them that students must not see, and so only a secret test has."""
    hash_seed: int = 0
    is_for_model: bool = False
    """If so, every written file is read whole, and no student's code ever shares its runner."""
    preloaded: tuple[str, ...] = ()
    """Modules that every test imports before any code of the student's, as a suite's runner is."""
    suite_words: tuple[str, ...] = ()
    """Those words of the suites that change how a test is run."""

    def input_of(self, trial: Trial) -> str:
        fixed = self.command_of(trial).stdin if trial.command else None
        return trial.fed if fixed is None else fixed

    def command_of(self, trial: Trial) -> Command:
        return trial.own or self.commands[trial.command]


@dataclass(frozen=True)
class Trial:
    """A test without its answer."""

    command: str
    """A key of `Setup.commands`."""
    input: str
    own: Command | None = None
    """Runs in place of the command of that key."""
    prepared: str | None = None
    """What the command is fed, if that is not the input as it stands."""
    reads: tuple[tuple[str, int], ...] = ()
    """The files to read afterwards, each with the most bytes that a right one could have."""
    has_withheld_files: bool = False
    step: str = ""
    """The key of a suite's test. `prepared` is then the plan for its file."""
    whole: Trial | None = None
    """For a public test of a suite, the same test in a run that has its file's secret ones too."""

    @property
    def fed(self) -> str:
        return self.input if self.prepared is None else self.prepared


@dataclass(frozen=True)
class Scene:
    """What helps to understand a crash. It is as secret as the case, and no verdict rests on it."""

    suggestion: str = ""
    """The name in Python's own "Did you mean"."""
    hiding_file: str = ""
    """A file that was imported in place of a module of Python's own, and failed as that."""
    variables: tuple[tuple[str, str], ...] = ()
    """The name and the value of each on the line of the last frame."""


@dataclass(frozen=True)
class Raised:
    name: str
    message: str
    at_import: bool = False
    frames: tuple[tuple[str, int, str], ...] = ()
    """File, line and function, in the submission's own code only."""
    classes: tuple[str, ...] = ()
    """Its class and that class's bases, as in `builtins.ValueError`. Then, with no dot, each name
    that the submission's module has for one of them."""
    statement: int = 0
    """Which statement of a call's case raised it, from 0."""
    scene: Scene = Scene()

    @property
    def module(self) -> str:
        return self.classes[0].rpartition(".")[0] if self.classes else ""

    def __str__(self) -> str:
        return f"{self.name}: {self.message}" if self.message else self.name


@dataclass(frozen=True)
class Step:
    """A row in the table of a run: a line of the student's, and what it did."""

    file: str
    line: int
    """This is 0 in a row that stands for steps which are folded away."""
    effects: tuple[str, ...] = ()
    """Such as `total = 3`, or `returns None`. They are as secret as the case."""
    depth: int = 0
    """How many of the student's own calls it is inside, beyond the first."""


Ending = Literal[
    "exit", "signal", "loop", "time", "cut short", "output", "disk", "threads", "memory"
]
"""By itself, by a crash of the interpreter, by a proof that it never would, or by a limit."""
TIME_OUTS = "time", "cut short"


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
    status: int = 0
    """The exit status that it asked for."""
    without_prompts: str | None = None
    """`stdout` less what may be prompts, if it has any: each line left unfinished at `input()`."""
    with_prompts: str | None = None
    """`stdout` with the prompts that were kept out of it, if any were."""
    cell_error: Raised | None = None
    """The first exception of a notebook's cell, after which the other cells were still run."""
    loop: tuple[str, int] | None = None
    """The file and the line of a loop that was proved never to end."""
    events: tuple[tuple[str, ...], ...] = ()
    """What a tracer noted, if the command asked for a recording."""
    lacks_a_withheld_file: bool = False
    """True if the import test failed for lack of a file that only secret tests get."""

    @property
    def timed_out(self) -> bool:
        return self.ending in TIME_OUTS

    @property
    def never_ends(self) -> bool:
        """Whether it ran out of time, or was proved to be going to."""
        return self.timed_out or self.ending == "loop"

    @property
    def value(self) -> Any:
        """A call's value, as a plain Python value. It is `None` if the call raised."""
        return plain_value(self.written) if self.written else None


class Run(Protocol):
    def __call__(self, trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        """Run one submission on a trial. With `fresh`, use a new Python and not a fork."""
