"""A test's right answer, and the rules by which a run is compared with it."""

from __future__ import annotations

import builtins
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from .inside.values import describe

VALUE, OUTPUT, PROMPTS, IMPORT = "value", "output", "prompts", "import"
ARGUMENTS, FILES, STATUS = "arguments", "files", "status"

WHITESPACE, ALL_WHITESPACE, TRAILING_SPACE = "whitespace", "all whitespace", "trailing space"
CASE, BLANK_LINES, LAST_LINE_ENDS = "case", "blank lines", "last line ends"
ORDER, EXTRA_LINES, CRASHES = "order", "extra lines", "crashes"


@dataclass(frozen=True)
class Answer:
    """What a run gave, or should give."""

    output: str = ""
    error: str = ""
    """The last line of the traceback, such as `ValueError: negative`."""
    files: Mapping[str, str] = field(default_factory=dict)
    value: str = ""
    """A call's value, as `inside/values.py` describes it."""
    arguments: str = ""
    """A call's arguments after the call, described likewise."""
    status: int = 0
    error_class: str = ""
    """One of `Raised.classes`, if the name in `error` does not tell which."""
    statement: int | None = None
    """Which statement of a call's case raises the error, if that is known."""
    with_prompts: str | None = None
    """The output with its prompts, if it has some that do not count. This is right too."""

    @classmethod
    def of_value(cls, value: object) -> Answer:
        """Return the answer of a call that gives this value."""
        # A lone surrogate is escaped, as it is in what a test writes.
        return cls(value=describe(value).encode("utf-8", "backslashreplace").decode())

    @property
    def raised_class(self) -> str:
        """The error's class, in the form that `Raised.classes` has."""
        name = self.error.partition(":")[0].strip()
        return self.error_class or (f"builtins.{name}" if hasattr(builtins, name) else name)

    @property
    def message(self) -> str:
        return self.error.partition(": ")[2]

    def only(self, channels: Collection[str]) -> Answer:
        """Return the parts that count. If there is an error, it alone does."""
        if self.error:
            return replace(self, output="", files={}, value="", arguments="", with_prompts=None)
        parts = OUTPUT, FILES, VALUE, ARGUMENTS, STATUS
        kept = {name: getattr(self, name) for name in parts if name in channels}
        return Answer(**kept, with_prompts=self.with_prompts if OUTPUT in channels else None)

    def shown(self) -> str:
        parts = [self.output.removesuffix("\n"), self.error, self.value.partition("\n")[2]]
        parts += [f"{name}:\n{text}" for name, text in self.files.items()]
        if arguments := self.arguments.partition("\n")[2]:
            parts.append(f"(afterwards, its arguments are {arguments})")
        if self.status and not self.error:
            parts.append(f"(exit status {self.status})")
        return "\n".join(part for part in parts if part) or "(nothing)"


@dataclass(frozen=True)
class SuiteTest:
    """One test of a course's own suite, as it was collected."""

    file: str
    key: str
    title: str
    weight: str = "1"
    """A decimal."""
    is_public: bool = False
    number: str = ""
    visibility: str = ""
    hidden_message: str = ""
    """This and the two above are what the decorators of gradescope-utils say."""
    secret_lines: tuple[int, ...] = ()
    """For a public test, where each secret test of its file begins."""
    is_beside_secrets: bool = False
    """Whether it is a public test in a file that has secret ones."""
    allowed: tuple[str, ...] = ()
    """What its file's tests patch in their runner."""


@dataclass(frozen=True)
class Rules:
    """How one test is compared. The gradebook stores it, and a kit carries it."""

    channels: tuple[str, ...] = (OUTPUT, FILES)
    ignore: tuple[str, ...] = ()
    lines: int = 0
    """If not 0, the output has so many lines, and each earns its own marks."""
    tolerance: float | None = None
    """For floats. `None` stands for the default."""
    is_tiny: bool = False
    """Whether the right floats are all so near 0 that only a relative tolerance makes sense."""
    exact_line_ends: bool = False
    error_by: Literal["class", "class and message", "last line"] = "class"
    exit_is_error: bool = False
    flags_changed_arguments: bool = False
    cat: tuple[str, ...] = ()
    """Files whose content counts as the end of the output."""
    unwritten: tuple[str, ...] = ()
    """Files that other tests write, and this one must not."""
    check: str = ""
    """The lecturer's checker, as in `checks.py:valid`."""
    subject: str = ""
    """What a failure is said to be about, if not the test's group."""
    suite: SuiteTest | None = None
    """If there is one, its runner gives the verdict, and nothing above applies."""

    @property
    def weight(self) -> str:
        """What the test is worth beside the others of its group, as a decimal."""
        return self.suite.weight if self.suite else "1"
