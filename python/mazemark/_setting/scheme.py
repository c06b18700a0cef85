"""A scheme: the names, weights, limits and late rule of an assignment."""

import os
import re
import tomllib
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct, field

from .._errors import GraderError
from .._formats.text import plain, read_text
from .._running.model import Limits

_VERSION = 1
_FOLDER = Path(__file__).parents[1] / "schemes"
BUILT_IN = sorted(path.stem for path in _FOLDER.glob("*.toml"))
# The columns of adjustments and of marks.csv.
_TAKEN = (
    *("submission", "submitted", "extension", "mark", "change", "note", "comment", "penalty"),
    *("days_late", "name", "flags", "number", "tutorial"),
)

Name = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]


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


class Scheme(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    version: int
    assignment: Literal["maze", "tangram"]
    names: Names
    groups: Annotated[dict[str, Group], Meta(min_length=1)]
    limits: Limits = Limits()
    late: Late = Late()

    def __post_init__(self) -> None:
        if not self.tested:
            raise ValueError("every group is manual")
        names = [" ".join(name.casefold().split()) for name in self.manual]
        for name, title in zip(self.manual, names, strict=True):
            if title in _TAKEN or names.count(title) > 1 or not re.fullmatch(r"\w[\w -]*", name):
                raise ValueError(f"a manual group cannot be called {name!r}")

    @cached_property
    def tested(self) -> dict[str, Group]:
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


def scheme_text(name: str | os.PathLike[str]) -> str:
    """Of a built-in scheme, or of a file."""
    path = _FOLDER / f"{name}.toml" if name in BUILT_IN else Path(name)
    if not path.exists():
        raise GraderError(f"the scheme {name} is neither a file nor one of {', '.join(BUILT_IN)}")
    return plain(read_text(path, 1 << 16))


def parse_scheme(text: str, timeout: float | None = None) -> Scheme:
    try:
        table = tomllib.loads(text)
        if table.get("version") != _VERSION:
            raise GraderError(f"this mazemark reads schemes with `version = {_VERSION}`")
        if timeout is not None and isinstance(limits := table.setdefault("limits", {}), dict):
            limits["seconds"] = timeout
        return msgspec.convert(table, Scheme)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError, RecursionError) as error:
        raise GraderError(f"the scheme: {error}") from None
