"""Converting a version 1 scheme, which renames and reweights a built-in assignment."""

import re
import tomllib
from decimal import Decimal
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from ..._core.runs import Files
from ..._util.packages import BUILT_IN_FOLDERS
from ..scheme import SCHEME_FILE

Table = dict[str, Any]
Name = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]


class _Names(Struct, forbid_unknown_fields=True):
    module: Name
    main_class: Name = field(name="class")
    error: Name = "MazeError"
    report: Name = "analyse"
    noun: Name = "maze"


class _Group(Struct, forbid_unknown_fields=True):
    marks: Decimal
    weights: tuple[Decimal, ...] = ()
    bonus: bool = False
    manual: bool = False


class _Scheme(Struct, forbid_unknown_fields=True):
    version: int
    assignment: Literal["maze", "tangram"]
    names: _Names
    groups: dict[str, _Group]
    limits: Table = {}
    late: Table = {}


def converted(table: Table) -> tuple[Table, Files]:
    """Return the same scheme in version 2, and the files that it then names."""
    old = msgspec.convert(table, _Scheme)
    folder, names = BUILT_IN_FOLDERS[old.assignment], old.names
    new = tomllib.loads((folder / SCHEME_FILE).read_text("utf-8"))
    renamed = {
        f"from {old.assignment}": f"from {names.module}",
        "analyse": names.report,
        **dict.fromkeys(["Maze", "TangramPuzzle"], names.main_class),
    }
    groups = {}
    for name, group in old.groups.items():
        groups[name] = given = dict(table["groups"][name])
        if group.manual:
            continue
        if not (built_in := new["groups"].get(name)):
            raise ValueError(f"the group {name!r} is not one of {', '.join(new['groups'])}")
        parts = len(built_in.get("weights", [1]))
        if len(group.weights) not in (0, parts):
            raise ValueError(f"the group {name!r} takes {parts} weights")
        given["weights"] = [*(group.weights or [1] * parts)] if parts > 1 else []
        given["run"] = re.sub("|".join(renamed), lambda word: renamed[word[0]], built_in["run"])
        groups[name] = built_in | {"bonus": False} | given
    new |= {"module": names.module, "groups": groups, "limits": old.limits, "late": old.late}
    new["options"] = {"error": names.error, "noun": names.noun}
    checkers = {group["check"].partition(":")[0] for group in groups.values() if "check" in group}
    return new, {name: (folder / name).read_bytes() for name in checkers}
