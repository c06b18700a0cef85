"""Show a mend, a small fix to a submission, as a diff."""

import difflib

from .._core.runs import Files
from .._core.source import source_text


def unified_diff(old: Files, new: Files) -> str:
    """Return the diff with LF line ends, whatever the files have."""
    lines: list[str] = []
    for name in sorted(new):
        if old.get(name) != new[name]:
            before, after = _lines(old.get(name, b"")), _lines(new[name])
            lines += difflib.unified_diff(before, after, f"a/{name}", f"b/{name}", lineterm="")
    return "".join(line + "\n" for line in lines)


def _lines(content: bytes) -> list[str]:
    return source_text(content).removesuffix("\n").split("\n") if content else []
