"""A mend, as people read it."""

import codecs
import difflib

from .._core.runs import Files


def unified_diff(old: Files, new: Files) -> str:
    """With LF line ends, whatever the files have."""
    lines: list[str] = []
    for name in sorted(new):
        if old.get(name) != new[name]:
            before, after = _texts(old.get(name, b"")), _texts(new[name])
            lines += difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "".join(line + "\n" for line in lines)


def lines_of(content: bytes) -> list[bytes]:
    return content.removeprefix(codecs.BOM_UTF8).splitlines()


def _texts(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in lines_of(content)]
