"""Detecting that a file has changed on disk since the gradebook stored a copy of it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from mazemark_common.files import read_file

from .._assignment.folder import Definition, Surroundings, read_cases, read_definition
from .._assignment.paths import CASES
from .._assignment.scheme import SCHEME_FILE
from .._core.runs import Files
from .._store.documents import digest, identify
from .._store.evidence import Evidence
from .._store.record import Origin, Record, Settings
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.packages import BUILT_IN_FOLDERS
from .._util.phrases import listed
from .._util.tables import LARGEST_TABLE
from .options import Options

SCHEME, _CASES, _ROSTER, _ADJUSTMENTS = "scheme", "cases", "roster", "adjustments"


def with_paths_followed(record: Record, folder: Path) -> Record:
    """Find the files that were given, if they were moved or copied along with the gradebook."""
    settings, here = record.settings, absolute(folder)
    if settings.folder in ("", here):
        return replace(record, settings=replace(settings, folder=here))

    @cache
    def followed(path: str) -> str:
        with suppress(ValueError):  # the path is on another drive
            moved = absolute(os.path.join(here, os.path.relpath(path, settings.folder)))
            if os.path.isabs(path) and os.path.exists(moved):
                return moved
        return path

    def with_moved(paths: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*paths, *map(followed, paths)]))

    moved_settings = replace(
        settings,
        folder=here,
        origins=tuple(replace(each, path=followed(each.path)) for each in settings.origins),
        batch_paths=with_moved(settings.batch_paths),
        other_paths=with_moved(settings.other_paths),
        scheme_paths=with_moved(settings.scheme_paths),
    )
    cells = [replace(cell, file=followed(cell.file)) for cell in record.adjustments]
    return replace(record, settings=moved_settings, adjustments=cells)


def check_origins(settings: Settings, evidence: Evidence, options: Options) -> Settings:
    """Raise an error if the scheme or the cases have changed on disk, unless `keep_stored` is set.

    Return the settings, with the origins of the scheme and the cases brought up to date.
    """
    given = {SCHEME: options.scheme, _CASES: options.cases}
    origins = []
    for origin in settings.origins:
        if origin.option not in given:
            origins.append(origin)
        elif given[origin.option] is None and origin.option not in options.clear:
            origins.append(_checked(origin, settings, evidence, may_differ=options.keep_stored))
    is_built_in = isinstance(options.scheme, str) and options.scheme in BUILT_IN_FOLDERS
    for option, path in given.items():
        if path is not None and not (option == SCHEME and is_built_in):
            stored = digest_of(stored_files(option, settings, evidence))
            origins.append(Origin(option, absolute(path), stored, options.module))
    return replace(settings, origins=tuple(origins))


def stored_files(option: str, settings: Settings, evidence: Evidence) -> Files:
    if option == _CASES:
        return evidence.files(settings.case_files) if settings.case_files else {}
    files = evidence.files(settings.scheme_files) if settings.scheme_files else {}
    return _whole(Definition(settings.scheme, files))


def digest_of(files: Files) -> int:
    return digest({name: identify(content) for name, content in files.items()})


def _whole(definition: Definition) -> Files:
    return definition.files | {SCHEME_FILE: definition.text.encode()}


def _checked(origin: Origin, settings: Settings, evidence: Evidence, *, may_differ: bool) -> Origin:
    path, option = Path(origin.path), origin.option
    # A gradebook may be opened on another machine, or long afterwards.
    is_a_folder = option == SCHEME and os.path.isdir(path) and not origin.module
    if not os.path.exists(path / SCHEME_FILE if is_a_folder else path):
        return origin
    try:
        if option == _CASES:
            now = read_cases(path)
        else:
            around = Surroundings((*settings.batch_paths, *settings.other_paths))
            now = _whole(read_definition(path, origin.module, around=around))
    except PermissionError:
        return origin
    except (GraderError, OSError):
        now = {}
    stored = stored_files(option, settings, evidence)
    changed = sorted(name for name in now | stored if now.get(name) != stored.get(name))
    if option == SCHEME and settings.case_files:  # --cases replaces the folder's own cases
        changed = [name for name in changed if not name.startswith(f"{CASES}/")]
    if may_differ or digest_of(now) == origin.digest or not changed:
        return replace(origin, digest=digest_of(now))
    raise GraderError(
        f"{shown(origin.path)} has changed since it was given"
        f" ({listed(changed) if now else 'it can no longer be read'}). To mark everyone by it as it"
        f" now is, give --{option} again; to go on with the stored copy, give --keep-stored"
    )


def with_csv_origins(record: Record, options: Options, warn: Warn) -> Record:
    """Warn of roster and adjustments files that have changed on disk, and update their origins.

    A change is not an error, since tutors keep working in their files.
    """
    settings, files = record.settings, {cell.file for cell in record.adjustments}
    given = {(o.option, o.path): o for o in _csv_origins(options)}
    origins = []
    for origin in settings.origins:
        is_gone = (origin.option == _ADJUSTMENTS and origin.path not in files) or (
            origin.option == _ROSTER and bool(options.roster or not settings.roster)
        )
        if is_gone or (origin.option, origin.path) in given:
            continue
        origins.append(origin)
        is_csv = origin.option in (_ROSTER, _ADJUSTMENTS)
        if is_csv and _digest_of_file(origin.path) not in (None, origin.digest):
            warn(
                f"{shown(origin.path)} has changed since it was given, and its earlier content"
                f" still applies; give it again as --{origin.option} to use the new content"
            )
    return replace(record, settings=replace(settings, origins=(*origins, *given.values())))


def path_if_unchanged(settings: Settings, file: str) -> str | None:
    """Return the path under which an unchanged adjustments file was last given, or `None`."""
    same = Origin(_ADJUSTMENTS, "", _digest_of_file(file) or 0)
    paths = [origin.path for origin in settings.origins if replace(origin, path="") == same]
    return file if file in paths else next((p for p in paths if not os.path.exists(p)), None)


def _csv_origins(options: Options) -> Iterator[Origin]:
    paths = [(_ROSTER, options.roster), *((_ADJUSTMENTS, path) for path in options.adjustments)]
    for option, path in paths:
        if path and (found := _digest_of_file(path)) is not None:
            yield Origin(option, absolute(path), found)


def _digest_of_file(path: str | Path) -> int | None:
    is_readable = os.path.isfile(path) and os.access(path, os.R_OK)
    return identify(read_file(path, LARGEST_TABLE)) if is_readable else None
