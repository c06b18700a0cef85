"""Keeping other people's text from acting as anything but text."""

import os
import sys
from io import TextIOWrapper


def for_terminal(text: str) -> str:
    """`text` on one line, with each control character spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def for_spreadsheet(text: str) -> str:
    """`text` as a CSV field that no spreadsheet takes for a formula."""
    text = for_terminal(text)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def print_anything() -> None:
    """Make standard output and standard error accept any text from now on.

    Windows gives a file or a pipe an old code page, which is replaced here by UTF-8.
    """
    needs_utf_8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if needs_utf_8 else None, errors="backslashreplace")
