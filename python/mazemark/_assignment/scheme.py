"""A scheme: an assignment's `assignment.toml`, with the files that it names."""

import re
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Literal

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from .._core import answers
from .._core.answers import Rules
from .._core.notebooks import as_script, is_notebook
from .._core.program import indentable
from .._core.runs import Files, Limits
from .._core.source import module_file

SCHEME_FILE = "assignment.toml"
BUILT_IN_HOOKS = "maze", "tangram"
# These names are already columns of the adjustments or of marks.csv.
_TAKEN = (
    *("submission", "submitted", "extension", "mark", "change", "note", "comment", "penalty"),
    *("days_late", "name", "flags", "number", "tutorial"),
)

MODULE_PATTERN = r"\A[A-Za-z][A-Za-z0-9_]*(\.[A-Za-z][A-Za-z0-9_]*)*\Z"
Module = Annotated[str, Meta(pattern=MODULE_PATTERN)]
Channel = Literal["value", "output", "prompts", "import", "arguments", "files", "status"]
Ignored = Literal[
    "whitespace", "all whitespace", "trailing space", "blank lines", "last line ends", "case",
    "order", "extra lines", "crashes",
]  # fmt: skip


def _check_amounts(*amounts: Decimal) -> None:
    for amount in amounts:
        if not (amount.is_finite() and 0 <= amount <= 10_000 and amount == round(amount, 9)):
            raise ValueError(f"{amount} is not from 0 to 10,000, with at most 9 decimals")


def _check_paths(key: str, *paths: str) -> None:
    for path in filter(None, paths):
        is_plain = str(PurePosixPath(path)) == path and path != "." and "\\" not in path
        if not is_plain or PureWindowsPath(path).anchor or ".." in PurePosixPath(path).parts:
            raise ValueError(f"`{key}`: {path!r} must be a path inside the folder, like a/b")


class RubricItem(Struct, frozen=True, forbid_unknown_fields=True):
    """One item of a manual group's rubric: its description, and the marks it adds or deducts."""

    words: str
    marks: Decimal

    def __post_init__(self) -> None:
        _check_amounts(abs(self.marks))


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    """A share of the marks, and how it is earned: one `[groups.NAME]` table of the scheme."""

    marks: Decimal
    weights: tuple[Decimal, ...] = ()
    """The weight of each line of a test's output."""
    bonus: bool = False
    manual: bool = False
    """If this is true, tutors mark the group, in the adjustments column that has its name."""
    rubric: dict[str, RubricItem] = {}
    start: Decimal | None = None
    """The mark that the rubric's items are added to."""
    module: Module | None = None
    model: str = ""
    cases: str = ""
    feed: Literal["file", "stdin", "call", "command", "suite"] = "file"
    run: str = ""
    raises: bool = False
    compare: tuple[Channel, ...] | None = None
    ignore: tuple[Ignored, ...] = ()
    tolerance: Annotated[float, Meta(ge=0, le=1e9)] | None = None
    message: bool | None = None
    exact_line_ends: bool = False
    check: str = ""
    forbid: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    visibility: Literal["visible", "hidden", "after_due_date", "after_published"] = "visible"
    """The visibility of gradescope-utils tests that have no `@visibility` decorator."""
    is_counted: bool = field(default=False, name="(counted)")
    """If this is true, `marks` is the sum of the tests' weights. It is not a key of the TOML."""

    def __post_init__(self) -> None:
        _check_amounts(self.marks, *self.weights)
        self._check_the_suite()
        self._check_the_rubric()
        for key, path in ("cases", self.cases), ("model", self.model), ("check", self.check_file):
            _check_paths(key, path)
        if self.weights and self.manual:
            raise ValueError("a manual group cannot have `weights`")
        if self.weights and not any(self.weights):
            raise ValueError("the weights are all 0")
        if self.feed == "file" and not self.run and not self.manual:
            raise ValueError('it needs `run`, or else `feed = "stdin"`, `feed = "call"` or `tests`')
        if self.run and (self.feed in ("call", "command") or self.manual):
            raise ValueError(
                "`run` has no use in a manual group, or where `feed` is call or command; remove it"
            )
        if self.check and not re.fullmatch(r".+\.py:\w+", self.check):
            raise ValueError('`check` names a file and a function, as in "checks.py:valid"')
        self._check_what_is_compared()
        try:
            indentable(self.run)
        except ValueError as error:
            raise ValueError(f"`run` is not Python code: {error}") from None

    def _check_the_rubric(self) -> None:
        if (self.rubric or self.start is not None) and not self.manual:
            raise ValueError("`rubric` and `start` need `manual = true`")
        marks = [item.marks for item in self.rubric.values()]
        if self.start is None and marks and min(marks) < 0 < max(marks):
            raise ValueError(
                "its rubric both gives and takes marks, so it needs `start`, the mark to begin from"
            )
        if self.start is not None and not (
            self.start.is_finite() and 0 <= self.start <= self.marks
        ):
            raise ValueError(f"`start` must be from 0 to {self.marks}")

    @property
    def direction(self) -> int:
        """The sign of the rubric's items: 1 if they add, -1 if they deduct, 0 with `start`."""
        if self.start is not None:
            return 0
        return 1 if any(item.marks > 0 for item in self.rubric.values()) else -1

    def mark_with(self, items: Iterable[Fraction]) -> Fraction:
        """Return the mark for these rubric items, between 0 and the group's marks.

        Without `start`, a rubric that adds marks starts at 0, and any other at full marks.
        """
        start = self.start if self.start is not None else 0 if self.direction > 0 else self.marks
        return min(max(sum(items, Fraction(start)), Fraction()), Fraction(self.marks))

    def _check_the_suite(self) -> None:
        _check_paths("tests", *self.tests)
        if bool(self.tests) != (self.feed == "suite"):
            raise ValueError("`tests` must name at least one file, and cannot be used with `feed`")
        for_cases = "weights manual cases run raises compare ignore tolerance message check"
        for key in for_cases.split() if self.tests else ():
            if getattr(self, key) not in (None, (), "", False):
                raise ValueError(
                    f"`{key}` has no use beside `tests`, which their own test runner judges; remove"
                    " it"
                )

    def _check_what_is_compared(self) -> None:
        is_call = self.feed == "call"
        channels = set[str](self.compare or ())
        if self.compare is None and not is_call:
            channels.add(answers.OUTPUT)
        if self.weights and (self.raises or answers.OUTPUT not in channels):
            raise ValueError("`weights` are for lines of output, and this group compares none")
        if self.weights and (self.check or answers.ORDER in self.ignore):
            raise ValueError('`weights` go line by line, so they cannot go with `check` or "order"')
        if channels & {answers.PROMPTS, answers.IMPORT} and answers.OUTPUT not in channels:
            raise ValueError('`compare`: "prompts" and "import" are parts of "output"; add that')
        if channels & {answers.VALUE, answers.ARGUMENTS} and not is_call:
            raise ValueError('`compare`: "value" and "arguments" need `feed = "call"`')

    @property
    def check_file(self) -> str:
        return self.check.rpartition(":")[0]


class Late(Struct, frozen=True, forbid_unknown_fields=True):
    """The late penalty: the `[late]` table of `assignment.toml`."""

    percent_a_day: Decimal = Decimal(5)
    most_days: Annotated[int, Meta(ge=0)] = 5

    def __post_init__(self) -> None:
        _check_amounts(self.percent_a_day)


class Scheme(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True):
    """The settings of an assignment: its `assignment.toml`, and the files that this names.

    Each field but `files` holds the key of the same name. A hook reads the scheme as `self.scheme`.
    """

    version: int
    """The version of the file's format."""
    module: Module
    """The main module that students submit."""
    groups: dict[str, Group]
    """The groups that share the marks, by name."""
    other_modules: tuple[Module, ...] = ()
    """The other modules that students submit, and that tests import."""
    model: str = ""
    """The path of the model solution, which is a file or a folder."""
    like: Literal["maze", "labyrinth", "tangram"] | None = None
    """The built-in assignment whose inputs and pictures this one borrows."""
    generator: str = ""
    """The path of a file whose `generate` function makes cases for the hunt and the kit."""
    derive_inputs: bool = True
    """If this is true, a hunt with no generator derives its inputs from the cases."""
    prelude: str = ""
    """The path of a file that runs before the student's code. The tests see its names too."""
    assignment: str = ""
    """The path of a file with a subclass of `Assignment`, or else "maze" or "tangram"."""
    options: dict[str, str] = {}
    """The `[options]` table, for your hooks to read."""
    provided: tuple[str, ...] = ()
    """The files, folders or patterns of files that are put beside every submission."""
    if_imported: tuple[str, ...] = ()
    """The files that are put beside a submission only if they are imported and it lacks them."""
    handed_out: tuple[str, ...] = ()
    """The provided files that students may see, even if no public case names them."""
    secret_files: tuple[str, ...] = ()
    """The provided files that only secret tests get, even if the model names them."""
    echo: bool = False
    """If this is true, `input()` prints its prompt and the line that it reads, like a terminal."""
    forbid: tuple[str, ...] = ()
    """The names and constructs that submissions must not use."""
    libraries: tuple[str, ...] | None = None
    """The libraries that students may import beyond the standard one. `None` allows any."""
    limits: Limits = Limits()
    """The limits on each test, such as its time limit."""
    late: Late = Late()
    """The late penalty."""
    files: Files = field(default_factory=dict, name="(files)")
    """The content of each file that the scheme names, by path. It is not a key of the TOML."""

    def __post_init__(self) -> None:
        if not self.tested:
            raise ValueError("`groups` must have at least one group that is not manual")
        titles = [" ".join(name.casefold().split()) for name in self.manual]
        for name, title in zip(self.manual, titles, strict=True):
            if title in _TAKEN or titles.count(title) > 1 or not re.fullmatch(r"\w[\w -]*", name):
                raise ValueError(f"a manual group cannot be called {name!r}")
        for name in self.tested:
            if name == "import" or not re.fullmatch(r"\w[\w -]*", name):
                raise ValueError(f"`groups`: a group cannot be called {name!r}")
        for key in "model", "generator", "prelude", "assignment":
            _check_paths(key, getattr(self, key))
        _check_paths("provided", *self.provided)
        _check_paths("if_imported", *self.if_imported)
        _check_paths("handed_out", *self.handed_out)
        _check_paths("secret_files", *self.secret_files)
        for name in self.libraries or ():
            if not all(part.isidentifier() for part in name.split(".")):
                raise ValueError(f"`libraries`: {name!r} is not a name in Python")
        if (self.generator or self.like) and not self.with_cases:
            raise ValueError("`generator` and `like` need a group with cases; `tests` take none")
        if self.prelude and self.with_cases != self.tested:
            raise ValueError("`prelude` cannot go with `tests`; put its code in a conftest.py")
        if self.generator and not (self.has_model or self.assignment):
            raise ValueError("`generator` needs a `model`, to answer its cases")

    @cached_property
    def tested(self) -> dict[str, Group]:
        """The groups that are marked by tests, and not by tutors."""
        return {name: group for name, group in self.groups.items() if not group.manual}

    @cached_property
    def with_cases(self) -> dict[str, Group]:
        """The tested groups that have cases, rather than a test suite under `tests`."""
        return {name: group for name, group in self.tested.items() if not group.tests}

    @property
    def manual(self) -> list[str]:
        """The names of the groups that tutors mark."""
        return [name for name, group in self.groups.items() if group.manual]

    @cached_property
    def rubric(self) -> dict[str, tuple[str, RubricItem]]:
        """Each rubric item with its group's name, under a key such as `style.names`."""
        return {
            f"{name}.{key}": (name, item)
            for name, group in self.groups.items()
            for key, item in group.rubric.items()
        }

    @cached_property
    def total(self) -> Fraction:
        """The total marks of all groups, without the bonus groups."""
        return Fraction(sum(group.marks for group in self.groups.values() if not group.bonus))

    def counted(self, tests: Iterable[tuple[str, Rules]]) -> "Scheme":
        """Return the scheme with the sum of its tests' weights for each suite with no `marks`."""
        marks = {name: Decimal() for name, group in self.groups.items() if group.is_counted}
        for group, rules in tests if marks else ():
            if group in marks:
                marks[group] += Decimal(rules.weight)
        changed = {name: replace(self.groups[name], marks=marks[name]) for name in marks}
        return replace(self, groups=self.groups | changed) if marks else self

    @property
    def total_with_bonus(self) -> Fraction:
        """The total marks of all groups, including the bonus groups."""
        return Fraction(sum(group.marks for group in self.groups.values()))

    @cached_property
    def modules(self) -> tuple[str, ...]:
        """All the modules that students submit, the main one first."""
        of_groups = map(self.module_of, self.tested)
        return tuple(dict.fromkeys([self.module, *of_groups, *self.other_modules]))

    def module_of(self, group: str) -> str:
        """Return the name of the module that a group tests."""
        return self.groups[group].module or self.module

    @property
    def has_model(self) -> bool:
        """True if the scheme, or any of its groups, has a model solution."""
        return bool(self.model) or any(group.model for group in self.groups.values())

    @cached_property
    def model_paths(self) -> dict[str, str]:
        """The path of each of the model's files, by the path that it would have in a submission."""
        below = (path for path in self.files if path.startswith(f"{self.model}/"))
        paths = {path.removeprefix(f"{self.model}/"): path for path in below}
        if self.model in self.files:
            paths[module_file(self.module)] = self.model
        own = ((name, group.model) for name, group in self.tested.items() if group.model)
        return paths | {module_file(self.module_of(name)): path for name, path in own}

    @cached_property
    def model_files(self) -> Files:
        """The model solution's files, laid out as a submission."""
        return {
            name: as_script(self.files[path], path)
            if is_notebook(path) and name.endswith(".py")
            else self.files[path]
            for name, path in self.model_paths.items()
        }
