"""Apply a tutor's own fix to a submission, from a file."""

import codecs
from pathlib import Path

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from mazemark_common.files import read_file

from .._core.runs import Files
from .._core.source import module_file
from .._util.errors import GraderError

_LARGEST_PATCH = 1 << 20


def patched(files: Files, module: str, patch: Path) -> Files:
    """Apply a unified diff, or a fixed `.py` file that replaces its namesake or the module."""
    content = read_file(patch, _LARGEST_PATCH)
    if len(content) > _LARGEST_PATCH:
        raise GraderError(f"{patch}: more than {_LARGEST_PATCH:,} bytes")
    if patch.suffix.lower() == ".py":
        return files | {patch.name if patch.name in files else module_file(module): content}
    try:
        # In Latin-1 each byte is a character, so the code may be in any encoding.
        changes = PatchSet([line.decode("latin-1") + "\n" for line in _lines(content)])
    except UnidiffParseError as error:
        raise GraderError(f"{patch} is a damaged diff: {str(error).strip()}") from None
    if not any(changes):
        raise GraderError(f"{patch} is neither a .py file nor a diff in UTF-8, as `diff -u` makes")
    mended = dict(files)
    for change in changes:
        name = _file_named(files, change)
        # A single file may have been submitted or copied under another name. Its lines must still
        # match.
        if not name and len(changes) == 1 and not change.is_added_file:
            name = module_file(module)
        if not name:
            raise GraderError(f"{patch} changes {change.path}, which the submission does not have")
        lines = _lines(mended[name])
        for hunk in reversed(change):
            if not _apply(hunk, lines):
                raise GraderError(
                    f"{patch} does not fit {name} at line {hunk.source_start}; make the diff from"
                    " the file as it was submitted"
                )
        line_end = b"\r\n" if b"\r\n" in files[name] else b"\n"
        mended[name] = b"".join(line + line_end for line in lines)
    return mended


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(codecs.BOM_UTF8).splitlines()


def _file_named(files: Files, change: PatchedFile) -> str | None:
    paths = change.source_file, change.target_file
    endings = ["/" + path.strip('"').replace("\\", "/") for path in paths]
    named = [name for name in files if any(path.endswith(f"/{name}") for path in endings)]
    return max(named, key=len, default=None)


def _apply(hunk: Hunk, lines: list[bytes]) -> bool:
    """Apply a hunk at its stated line, or else the only place it fits. Return whether it did."""
    old, new = (
        [line.value.removesuffix("\n").encode("latin-1") for line in side]
        for side in (hunk.source_lines(), hunk.target_lines())
    )
    stated = hunk.source_start - 1 if old else hunk.source_start
    fits = [at for at in range(len(lines) + 1) if lines[at : at + len(old)] == old]
    if stated not in fits and len(fits) != 1:
        return False
    start = stated if stated in fits else fits[0]
    lines[start : start + len(old)] = new
    return True
