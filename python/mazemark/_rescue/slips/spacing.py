"""Fix white space that Python rejects, throughout a file."""

import io
import re
from collections.abc import Iterator

from ..source import Changes, Edit, Source, syntax_error

_BLANK = "\xa0\u1680\u2000-\u200a\u202f\u205f\u3000"
_UNSEEN = "\xad\u200b-\u200f\u2060\ufeff"
# Comments and strings are matched only so that they are skipped.
_ODD_SPACE = re.compile(
    rf"""(?s)([{_BLANK}])|([{_UNSEEN}])|#[^\r\n]*"""
    r"""|('{3}|"{3})(?:\\.|[^\\])*?(?:\3|\Z)|(['"])(?:\\.|[^\\\r\n])*?(?:\4|(?=[\r\n])|\Z)"""
)


def with_plain_spaces(source: Source) -> Iterator[Edit]:
    """Yield an edit that replaces no-break spaces and the like, as pasted from a web page."""
    text = _ODD_SPACE.sub(lambda m: " " if m[1] else "" if m[2] else m[0], "".join(source.lines))
    lines = io.StringIO(text, newline="").readlines()
    lines += [""] * (len(source.lines) - len(lines))  # the last line may now be empty
    if changes := _changes(source, lines):
        yield Edit(f"characters that only look like spaces ({source.name})", changes)


def with_even_indentation(source: Source, error: SyntaxError) -> Iterator[Edit]:
    """Yield edits that indent with only spaces or only tabs, the smallest edit first."""
    indents = list(map(indent_of, source.lines))
    if not {" ", "\t"} <= set("".join(indents)):
        return
    found, is_indentation = [], isinstance(error, IndentationError)
    for width in 4, 8, 2:
        spaces = [indent.expandtabs(width) for indent in indents]
        for even in spaces, [indent.replace(" " * width, "\t") for indent in spaces]:
            lines = [new + line.lstrip(" \t") for new, line in zip(even, source.lines, strict=True)]
            left = syntax_error("".join(lines))
            if not left or (is_indentation and not isinstance(left, IndentationError)):
                found.append(
                    {at: new for at, new in _changes(source, lines).items() if new.strip()}
                )
    for changes in sorted(found, key=len):
        yield Edit(f"tabs mixed with spaces ({source.name})", changes)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _changes(source: Source, lines: list[str]) -> Changes:
    pairs = enumerate(zip(lines, source.lines, strict=True), 1)
    return {(source.name, number): new for number, (new, old) in pairs if new != old}
