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
    """The result that a run gave or should give: its output, error, files, value and status."""

    output: str = ""
    error: str = ""
    """The last line of the traceback, such as `ValueError: negative`."""
    files: Mapping[str, str] = field(default_factory=dict)
    value: str = ""
    """The value that a call returned, as text: a line of JSON, and then its `repr`."""
    arguments: str = ""
    """The arguments of a call once it has returned, in the same form as `value`."""
    status: int = 0
    error_class: str = ""
    """The error's class as in `Raised.classes`, if the name in `error` does not identify it."""
    statement: int | None = None
    """The index of the test case's statement that raises the error, if that is known."""
    with_prompts: str | None = None
    """The output including any input prompts that do not count. It is also accepted as right."""

    @classmethod
    def of_value(cls, value: object) -> Answer:
        """Return the answer of a call that returns `value`."""
        # A lone surrogate is escaped, as it is in what a test writes.
        return cls(value=describe(value).encode("utf-8", "backslashreplace").decode())

    @property
    def raised_class(self) -> str:
        """The error's class in the form used by `Raised.classes`, such as `builtins.ValueError`."""
        name = self.error.partition(":")[0].strip()
        return self.error_class or (f"builtins.{name}" if hasattr(builtins, name) else name)

    @property
    def message(self) -> str:
        return self.error.partition(": ")[2]

    def only(self, channels: Collection[str]) -> Answer:
        """Return a copy with only the parts in `channels`, or with only the error if it has one."""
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
    """One test from a course's own test suite, as its runner listed it."""

    file: str
    key: str
    title: str
    weight: str = "1"
    """The test's weight within its group, written as a decimal number."""
    is_public: bool = False
    number: str = ""
    visibility: str = ""
    hidden_message: str = ""
    """The text of `hide_errors`. Like `number` and `visibility`, it comes from gradescope-utils."""
    secret_lines: tuple[int, ...] = ()
    """The first line of each secret test in the same file, if this test is public."""
    is_beside_secrets: bool = False
    """True if this test is public and its file also has secret tests."""
    allowed: tuple[str, ...] = ()
    """The names that the file's own tests patch in their runner, which do not count as cheating."""


@dataclass(frozen=True)
class Rules:
    """The rules for comparing one test's answer. They are stored in the gradebook and in kits."""

    channels: tuple[str, ...] = (OUTPUT, FILES)
    ignore: tuple[str, ...] = ()
    lines: int = 0
    """The number of output lines, if each line earns its own marks, and otherwise 0."""
    tolerance: float | None = None
    """The tolerance for comparing floats, or `None` for the default."""
    is_tiny: bool = False
    """True if the right floats are all so near 0 that only a relative tolerance makes sense."""
    exact_line_ends: bool = False
    error_by: Literal["class", "class and message", "last line"] = "class"
    exit_is_error: bool = False
    flags_changed_arguments: bool = False
    cat: tuple[str, ...] = ()
    """The files whose content is appended to the output before it is compared."""
    unwritten: tuple[str, ...] = ()
    """The files that other tests write, but this test must not."""
    check: str = ""
    """The lecturer's checker function, such as `checks.py:valid`."""
    subject: str = ""
    """The name that a failure is reported under, if that is not the test's group."""
    suite: SuiteTest | None = None
    """The suite's test, if this is one. Its runner then gives the verdict, not the rules above."""

    @property
    def weight(self) -> str:
        """The test's weight relative to the others in its group, written as a decimal number."""
        return self.suite.weight if self.suite else "1"
