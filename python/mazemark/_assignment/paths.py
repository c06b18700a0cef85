"""Matching files by path, folder or glob pattern, on disk and in a stored assignment."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path

from .._core.runs import Files
from .._util.clutter import is_clutter

CASES, PUBLIC = "cases", "public"
MOST_FILES, MOST_BYTES = 20_000, 64 << 20


def files_below(place: Path, folder: Path) -> Iterator[str]:
    """Yield the paths, relative to `folder`, of files at or under `place`. Skip hidden files."""
    for path in place.rglob("*") if place.is_dir() else [place]:
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p.startswith(".") or is_clutter(p) for p in parts):
            yield "/".join(parts)


def matching(files: Files, patterns: tuple[str, ...]) -> list[str]:
    """Return the files that match any of these names, folders or patterns."""
    # A transcript lists thousands of files by name, too many to match each against every file.
    paths = {pattern.lower() for pattern in patterns}
    globs = list(filter(is_a_glob, patterns))

    def is_named(place: str) -> bool:
        return place.lower() in paths or any(fits(place, glob) for glob in globs)

    return [name for name in files if any(map(is_named, places_of(name)))]


def places_of(name: str) -> Iterator[str]:
    """Return the path of each folder above a file, and then the path of the file."""
    return accumulate(name.split("/"), "{}/{}".format)


def is_a_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def fits(name: str, pattern: str) -> bool:
    """Match a path as a shell does: `*` does not cross a slash, and `**` does."""
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name.lower(), pattern.lower())
