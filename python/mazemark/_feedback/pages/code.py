"""Highlight a submission's files for the marker."""

from functools import cache, lru_cache
from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer
from pygments.lexers.special import TextLexer

from mazemark_common.text import for_terminal

from ..._core.runs import Files
from ..._core.source import source_text

_MOST_SHOWN = 256 << 10  # bytes of code on one page
_LONGEST_COLOURED_LINE = 2_000  # the lexer is slower than linear on some lines


class Listing(NamedTuple):
    name: str
    size: int
    html: Markup | None
    """This is `None` for a file that is not Python, or does not fit on the page."""


def listings(files: Files, module: str) -> list[Listing]:
    """Return a listing of each file, the module first."""
    found, room = [], _MOST_SHOWN
    for name in sorted(files, key=lambda name: (name != f"{module}.py", name)):
        content = files[name]
        is_shown = name.endswith(".py") and len(content) <= room
        room -= len(content) if is_shown else 0
        found.append(Listing(name, len(content), _coloured(content) if is_shown else None))
    return found


@lru_cache(32)
def _coloured(content: bytes) -> Markup:
    lines = source_text(content).split("\n")
    is_usual = all(len(line) <= _LONGEST_COLOURED_LINE for line in lines)
    lexer = PythonLexer(stripnl=False) if is_usual else TextLexer(stripnl=False)
    text = "\n".join(for_terminal(line.expandtabs()) for line in lines)
    return Markup(highlight(text, lexer, HtmlFormatter(linenos="inline", cssclass="code")))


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
