"""Parsing the text of `assignment.toml` into a scheme."""

import re
import tomllib
from pathlib import PurePosixPath
from typing import Any

import msgspec
from msgspec.structs import replace

from .._core.runs import Files, Limits
from .._util.errors import GraderError
from .importers import version_1
from .scheme import MODULE_PATTERN, Group, Scheme

_LISTS = {"provided", "if_imported", "handed_out", "forbid", "libraries", "ignore", "compare"}
_LISTS |= {"tests", "other_modules", "secret_files"}
_PATHS = {"model", "generator", "prelude", "cases", "provided", "handed_out", "check", "tests"}
_PATHS |= {"secret_files"}


def parse_scheme(
    text: str, timeout: float | None = None, *, files: Files | None = None, file: str | None = None
) -> Scheme:
    """Parse a scheme. `files` are the files of its folder, and `file` is its name in messages."""
    try:
        table = tomllib.loads(text)
        if timeout is not None and isinstance(limits := table.setdefault("limits", {}), dict):
            limits["seconds"] = timeout
        if table.get("version") == 1:
            table, built_in_files = version_1.converted(table)
            files = built_in_files | (files or {})
        elif table.get("version") != 2 or "names" in table:
            raise ValueError(
                "`version` must be 2 for an assignment's folder, and `version = 1` goes with"
                " `[names]`"
            )
        return replace(_scheme(table), files=files or {})
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise GraderError(f"{file or 'the scheme'}: {error}") from None


def _scheme(table: dict[str, Any]) -> Scheme:
    groups = table["groups"] if isinstance(table.get("groups"), dict) else {}
    for part in table, *groups.values():
        if isinstance(part, dict):
            _tidy(part)
    # Each group is converted alone first, because msgspec's errors do not name the group.
    for name, group in groups.items():
        if isinstance(group, dict) and "tests" in group:
            group |= {"feed": "suite", "marks": 0, "(counted)": "marks" not in group} | group
        try:
            if module := msgspec.convert(group, Group).module:
                table.setdefault("module", module)
        except msgspec.ValidationError as error:
            is_stray = isinstance(group, dict) and _keys_of(Scheme, but=Group) & group.keys()
            hint = "; that key must stand above the first [table]" if is_stray else ""
            raise ValueError(f"`groups.{name}`: {error}{hint}") from None
    for key in sorted(_keys_of(Group, but=Scheme) & table.keys()):
        raise ValueError(f"`{key}` belongs to a group: write it under each [groups.NAME]")
    _check_limits(table.get("limits"))
    return msgspec.convert(table, Scheme)


def _keys_of(kind: type[msgspec.Struct], but: type[msgspec.Struct]) -> set[str]:
    return {*kind.__struct_fields__} - {*but.__struct_fields__}


def _tidy(table: dict[str, Any]) -> None:
    """Accept a single name for a list, `maze.py` for `maze`, and `./a/` for `a`."""
    if isinstance(module := table.get("module"), str):
        table["module"] = module.removesuffix(".py").replace("/", ".")
        if not re.fullmatch(MODULE_PATTERN, table["module"]):
            raise ValueError(
                f"`module`: {module!r} is not a module's name, such as `fuel` or `shapes.circle`"
            )
    for key in table.keys() & _LISTS:
        table[key] = [table[key]] if isinstance(table[key], str) else table[key]
    for key in table.keys() & _PATHS:
        table[key] = _tidy_path(table[key])


def _tidy_path(path: object) -> object:
    if isinstance(path, list):
        return list(map(_tidy_path, path))
    return str(PurePosixPath(path.replace("\\", "/"))) if isinstance(path, str) and path else path


def _check_limits(table: object) -> None:
    """Refuse an unknown key or an absurd value, which msgspec allows in a data class."""
    for key, value in table.items() if isinstance(table, dict) else ():
        most = 86_400 if key.endswith("seconds") else 1 << 30
        if key not in vars(Limits()):
            raise ValueError(f"`limits`: unknown field `{key}`")
        if isinstance(value, int | float) and not 0 < value <= most:
            raise ValueError(f"`limits.{key}` must be above 0, and at most {most:,}")
