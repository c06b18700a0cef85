"""Highlight a submission's files for the marker, a tutor or the student."""

from functools import cache, lru_cache
from typing import NamedTuple

import pygments
from markupsafe import Markup
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.lexers.special import TextLexer

from mazemark_common.text import for_terminal

from ..._core.runs import Files
from ..._core.source import source_text
from .anonymity import NameRedactor

_MOST_SHOWN = 256 << 10  # bytes of code on one page
_LONGEST_COLOURED_LINE = 2_000  # the lexer is slower than linear on some lines
_NO_REDACTION = NameRedactor(())


class Listing(NamedTuple):
    name: str
    size: int
    lines: tuple[Markup, ...] | None
    """The highlighted lines, or `None` if the file is not Python or does not fit on the page."""


def listings(files: Files, module: str, redactor: NameRedactor = _NO_REDACTION) -> list[Listing]:
    """Return a listing of each file, the module first."""
    found, room = [], _MOST_SHOWN
    for name in sorted(files, key=lambda name: (name != f"{module}.py", name)):
        content = files[name]
        is_shown = name.endswith(".py") and len(content) <= room
        room -= len(content) if is_shown else 0
        lines = _coloured(content, redactor) if is_shown else None
        found.append(Listing(name, len(content), lines))
    return found


@lru_cache(32)
def _coloured(content: bytes, redactor: NameRedactor) -> tuple[Markup, ...]:
    lines = source_text(content).split("\n")
    text = "\n".join(for_terminal(line.expandtabs()) for line in lines)
    if all(len(line) <= _LONGEST_COLOURED_LINE for line in lines):
        tokens = redactor.tokens(PythonLexer(stripnl=False).get_tokens(text))
    else:
        tokens = TextLexer(stripnl=False).get_tokens(redactor.text(text))
    html = pygments.format(tokens, HtmlFormatter(nowrap=True)) if content else ""
    return tuple(map(Markup, html.split("\n")[:-1]))


@cache
def styles() -> Markup:
    light, dark = (
        "\n".join(HtmlFormatter(style=style).get_token_style_defs(".code"))
        for style in ("default", "github-dark")
    )
    return Markup(
        f"@media (prefers-color-scheme: light) {{ {light} }}\n"
        f"@media (prefers-color-scheme: dark) {{ {dark} }}"
    )
