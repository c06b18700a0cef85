"""A scheme: the names, weights, limits and late rule of an assignment."""

import builtins
import os
import re
import tomllib
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from keyword import iskeyword
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from .._core.program import indentable
from .._core.runs import Files, Limits
from .._util.errors import GraderError
from .._util.text import plain, read_text

FOLDER_FILE = "assignment.toml"
LARGEST_SCHEME = 1 << 20
_FOLDER = Path(__file__).parents[1] / "schemes"
BUILT_IN = sorted(path.stem for path in _FOLDER.glob("*.toml"))
# The columns of adjustments and of marks.csv.
_TAKEN = (
    *("submission", "submitted", "extension", "mark", "change", "note", "comment", "penalty"),
    *("days_late", "name", "flags", "number", "tutorial"),
)

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]

Kind = TypeVar("Kind", bound="Scheme")


def _check_limits(table: object) -> None:
    """Refuse what msgspec lets through in a data class: an unknown key, or an absurd value."""
    for key, value in table.items() if isinstance(table, dict) else ():
        most = 86_400 if key.endswith("seconds") else 1 << 30
        if key not in vars(Limits()):
            raise ValueError(f"`limits`: unknown field `{key}`")
        if isinstance(value, int | float) and not 0 < value <= most:
            raise ValueError(f"`limits.{key}` must be above 0, and at most {most:,}")


def _check(*amounts: Decimal) -> None:
    for amount in amounts:
        if not (amount.is_finite() and 0 <= amount <= 10_000 and amount == round(amount, 9)):
            raise ValueError(f"{amount} is not from 0 to 10,000, with at most 9 decimals")


class Names(Struct, frozen=True, forbid_unknown_fields=True):
    module: Name
    main_class: Name = field(name="class")
    error: Name = "MazeError"
    report: Name = "analyse"
    noun: Name = "maze"


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    marks: Decimal
    weights: tuple[Decimal, ...] = ()
    """Of the parts of one test. Equal, if not given."""
    bonus: bool = False
    manual: bool = False
    """Marked by tutors, in the adjustments' column of its name."""

    def __post_init__(self) -> None:
        _check(self.marks, *self.weights)
        if self.weights and self.manual:
            raise ValueError("a manual group has no weights")
        if self.weights and not any(self.weights):
            raise ValueError("the weights are all 0")


class Late(Struct, frozen=True, forbid_unknown_fields=True):
    percent_a_day: Decimal = Decimal(5)
    most_days: Annotated[int, Meta(ge=0)] = 5

    def __post_init__(self) -> None:
        _check(self.percent_a_day)


class Scheme(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True, dict=True):
    """What both versions have."""

    version: int
    groups: Mapping[str, Group]
    limits: Limits = Limits()
    late: Late = Late()

    @property
    def module_name(self) -> str:
        raise NotImplementedError

    def __post_init__(self) -> None:
        if not self.tested:
            raise ValueError("`groups` has none with tests")
        names = [" ".join(name.casefold().split()) for name in self.manual]
        for name, title in zip(self.manual, names, strict=True):
            if title in _TAKEN or names.count(title) > 1 or not re.fullmatch(r"\w[\w -]*", name):
                raise ValueError(f"a manual group cannot be called {name!r}")

    @cached_property
    def tested(self) -> Mapping[str, Group]:
        return {name: group for name, group in self.groups.items() if not group.manual}

    @property
    def manual(self) -> list[str]:
        return [name for name, group in self.groups.items() if group.manual]

    @cached_property
    def total(self) -> Fraction:
        """Without the bonus."""
        return Fraction(sum(group.marks for group in self.groups.values() if not group.bonus))

    @property
    def total_with_bonus(self) -> Fraction:
        return Fraction(sum(group.marks for group in self.groups.values()))


class BuiltInScheme(Scheme, frozen=True, kw_only=True):
    """Version 1: other names and weights for an assignment that is built in."""

    assignment: Literal["maze", "tangram"]
    names: Names

    @property
    def module_name(self) -> str:
        return self.names.module


class FolderGroup(Group, frozen=True):
    run: str = ""
    feed: Literal["file", "stdin", "call", "command"] = "file"
    raises: bool = False
    ignore: tuple[Literal["whitespace", "case", "blank lines"], ...] = ()
    cases: str = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        _check_paths("cases", self.cases)
        if self.feed == "file" and not self.run and not self.manual:
            raise ValueError('it needs `run`, or else `feed = "stdin"` or `feed = "call"`')
        if self.run and (self.feed in ("call", "command") or self.manual):
            raise ValueError("`run` has no use here")
        if self.weights and (self.raises or self.feed == "call"):
            raise ValueError("`weights` are for lines of output, and this group compares none")
        if self.ignore and self.feed == "call" and not self.raises:
            raise ValueError(
                "`ignore` is for output; let the call tidy its value, as `.lower()` does"
            )
        try:
            indentable(self.run)
        except ValueError as error:
            raise ValueError(f"`run` is no Python code: {error}") from None


class FolderScheme(Scheme, frozen=True, kw_only=True):
    """Version 2: a lecturer's own assignment."""

    groups: dict[str, FolderGroup]
    module: Name
    model: str = ""
    like: Literal["maze", "labyrinth", "tangram"] | None = None
    generator: str = ""
    prelude: str = ""
    assignment: str = ""
    provided: tuple[str, ...] = ()
    if_imported: tuple[str, ...] = ()
    echo: bool = False
    forbid: tuple[str, ...] = ()
    libraries: tuple[str, ...] | None = None
    files: Files = field(default_factory=dict, name="(files)")
    """Those of its folder that it names. It is no key of the TOML."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in "model", "generator", "prelude", "assignment":
            _check_paths(key, getattr(self, key))
        _check_paths("provided", *self.provided)
        _check_paths("if_imported", *self.if_imported)
        for key, names in ("forbid", self.forbid), ("libraries", self.libraries or ()):
            for name in names:
                if not all(part.isidentifier() and not iskeyword(part) for part in name.split(".")):
                    raise ValueError(f"`{key}`: {name!r} is no name in Python")
        for owner, _, method in (name.partition(".") for name in self.forbid):
            if method and isinstance(getattr(builtins, owner, None), type):
                raise ValueError(f"`forbid`: write {method!r}, as an object's type is not known")
        if self.generator and not self.model:
            raise ValueError("`generator` needs a `model`, to answer its cases")
        for name in self.tested:
            if name == "import" or not re.fullmatch(r"\w[\w -]*", name):
                raise ValueError(f"`groups`: a group cannot be called {name!r}")

    @property
    def module_name(self) -> str:
        return self.module

    @cached_property
    def tested(self) -> dict[str, FolderGroup]:
        return {name: group for name, group in self.groups.items() if not group.manual}


def _check_paths(key: str, *paths: str) -> None:
    for path in filter(None, paths):
        is_plain = str(PurePosixPath(path)) == path and path != "." and "\\" not in path
        if not is_plain or PureWindowsPath(path).anchor or ".." in PurePosixPath(path).parts:
            raise ValueError(f"`{key}`: {path!r} must be a path inside the folder, like a/b")


def scheme_text(name: str | os.PathLike[str]) -> str:
    """Of a built-in scheme."""
    return plain(read_text(_FOLDER / f"{name}.toml", LARGEST_SCHEME))


def parse_scheme(
    text: str, timeout: float | None = None, *, files: Files | None = None, file: str | None = None
) -> Scheme:
    """`files` are those of an assignment's folder, and `file` is a name for messages."""
    try:
        table = tomllib.loads(text)
        if timeout is not None and isinstance(limits := table.setdefault("limits", {}), dict):
            limits["seconds"] = timeout
        _check_limits(table.get("limits"))
        if table.get("version") == 2 and "names" not in table:
            _tidy(table)
            return replace(_converted(table, FolderScheme, FolderGroup), files=files or {})
        if table.get("version") == 1:
            return _converted(table, BuiltInScheme, Group)
        raise ValueError(
            "`version` must be 2 for an assignment's folder, and `version = 1` goes with `[names]`"
        )
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise GraderError(f"{file or 'the scheme'}: {error}") from None


def _tidy(table: dict[str, Any]) -> None:
    """Takes one name for a list of one, `maze.py` for `maze`, and `./a/` for `a`."""
    if isinstance(module := table.get("module"), str):
        table["module"] = module.removesuffix(".py")
    groups = table["groups"].values() if isinstance(table.get("groups"), dict) else ()
    for part in filter(lambda part: isinstance(part, dict), [table, *groups]):
        for key in part.keys() & {"provided", "if_imported", "forbid", "libraries", "ignore"}:
            part[key] = [part[key]] if isinstance(part[key], str) else part[key]
        for key in part.keys() & {"model", "generator", "prelude", "cases", "provided"}:
            part[key] = _tidy_path(part[key])


def _tidy_path(path: object) -> object:
    if isinstance(path, list):
        return list(map(_tidy_path, path))
    return str(PurePosixPath(path.replace("\\", "/"))) if isinstance(path, str) and path else path


def _converted(table: dict[str, Any], kind: type[Kind], group_kind: type[Group]) -> Kind:
    """Each group is checked alone first, as msgspec would not say which it was."""
    groups = table.get("groups")
    for name, group in groups.items() if isinstance(groups, dict) else ():
        try:
            msgspec.convert(group, group_kind)
        except msgspec.ValidationError as error:
            stray = isinstance(group, dict) and group.keys() & set(kind.__struct_fields__)
            hint = "; that key must stand above the first [table]" if stray else ""
            raise ValueError(f"`groups.{name}`: {error}{hint}") from None
    return msgspec.convert(table, kind)
