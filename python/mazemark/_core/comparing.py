"""The right answer to a test of a lecturer's assignment, and comparing a run with it.

The kit carries this file, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

WHITESPACE, CASE, BLANK_LINES = "whitespace", "case", "blank lines"
LAST_LINE_ENDS = "last line ends"
VALUE = "value"  # the `what` of a difference in a call's value
VALUE_FILE = ".value"  # where a test leaves that value


class Answer(NamedTuple):
    """What a run gave, or should give."""

    output: str = ""
    error: str = ""
    """The last line of the traceback."""
    files: Mapping[str, str] = {}
    value: str = ""
    """Of a call: its key on one line, and then its `repr`."""

    def to_text(self) -> str:
        return json.dumps({name: part for name, part in self._asdict().items() if part})

    @classmethod
    def from_text(cls, text: str) -> Answer:
        return cls(**json.loads(text))

    def shown(self) -> str:
        parts = [self.output.removesuffix("\n"), self.error, self.value.partition("\n")[2]]
        parts += [f"{name}:\n{text}" for name, text in self.files.items()]
        return "\n".join(part for part in parts if part) or "(nothing)"


class KitAnswer(NamedTuple):
    """A test's answer as a kit stores it, with how a run is compared with it."""

    answer: Answer
    ignore: Sequence[str] = ()
    """Any of "whitespace", "case", "blank lines" and "last line ends"."""
    lines: int = 0
    """If not 0, so many lines of the output are compared, and further lines are free."""
    is_strict: bool = True
    """If not, output or an error costs nothing unless the answer has some."""
    subject: str = ""
    """What a failure is said to be about, if not the group."""


class Error(Protocol):
    """An exception that a run ended with. As a string, it is its name and its message."""

    @property
    def name(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def origin(self) -> str: ...
    @property
    def at_import(self) -> bool: ...


def of_run(left: Answer, raised: Error | None, feed: str, cat: Collection[str]) -> Answer:
    """What a run `left`, with its exception. For a command, as a terminal would have shown it."""
    output, error, files, is_command = left.output, "", dict(left.files), feed == "command"
    if raised and raised.name == "SystemExit" and feed != "call":
        if raised.message not in ("", "None") and not raised.message.lstrip("-").isdecimal():
            output += raised.message + "\n"
    elif raised and is_command:
        error = f"{raised.origin}.{raised}".removeprefix(".").rstrip("\n").rpartition("\n")[2]
    elif raised:
        error = f"at import: {raised}" if raised.at_import else str(raised)
    for name in cat:
        output += files.pop(name, f"cat: {name}: No such file or directory\n")
    return Answer(output, error, files, left.value)


class Difference(NamedTuple):
    what: str
    """It has nothing of the case or of the answer, since students see it for secret cases too."""
    expected: str
    observed: str


class Comparison(NamedTuple):
    passed: tuple[bool, ...]
    differences: list[Difference]
    has_extra_lines: bool = False


def compare(right: Answer, given: Answer, ignore: Collection[str], lines: int) -> Comparison:
    """With `lines`, each of so many lines of the output is a part, and further lines are free."""
    if right.error:
        if normal(right.error, ignore) == normal(given.error, ignore):
            return Comparison((True,) * (lines or 1), [])
        what = "wrong error" if given.error else "no error"
        difference = Difference(what, right.error, given.error or f"(no error)\n{given.shown()}")
        return Comparison((False,) * (lines or 1), [difference])

    differences = list(_besides_output(right, given, ignore))
    if not lines:
        if normal(right.output, ignore) != normal(given.output, ignore):
            differences.append(Difference("output", right.output, given.output))
        if given.error and not differences:
            differences.append(Difference("error", "(no error)", given.error))
        return Comparison((not differences,), differences)

    wanted, found = output_lines(right.output, ignore), output_lines(given.output, ignore)
    is_right = [
        at < len(found) and normal(line, ignore) == normal(found[at], ignore)
        for at, line in enumerate(wanted)
    ]
    passed = tuple(each and not differences for each in is_right)
    if given.error and all(passed):
        passed = (*passed[:-1], False)
        differences.append(Difference("error", "(no error)", given.error))
    elif len(found) != len(wanted) and not all(is_right):
        differences.append(Difference("output", right.output, given.output))
    else:
        wrong = (at for at, each in enumerate(is_right) if not each)
        differences += [Difference(f"line {at + 1}", wanted[at], found[at]) for at in wrong]
    return Comparison(passed, differences, all(passed) and len(found) > len(wanted))


def _besides_output(right: Answer, given: Answer, ignore: Collection[str]) -> Iterator[Difference]:
    right_key, _, right_value = right.value.partition("\n")
    given_key, _, given_value = given.value.partition("\n")
    if right_key != given_key:
        yield Difference(VALUE, right_value, given_value or "(no value)")
    for name, text in right.files.items():
        if name not in given.files:
            yield Difference("no file", text, f"(no file named {name})")
        elif normal(text, ignore) != normal(given.files[name], ignore):
            yield Difference("file", text, given.files[name])


def output_lines(text: str, ignore: Collection[str]) -> list[str]:
    lines = text.removesuffix("\n").split("\n") if text else []
    if WHITESPACE in ignore or BLANK_LINES in ignore:
        return [line for line in lines if line.strip()]
    return lines


def normal(text: str, ignore: Collection[str]) -> str:
    if CASE in ignore:
        text = text.casefold()
    if LAST_LINE_ENDS in ignore:
        text = text.rstrip("\n")
    if WHITESPACE in ignore:
        return "".join(text.split())
    return "\n".join(output_lines(text, ignore)) if BLANK_LINES in ignore else text
