"""Keeping other people's text from acting as anything but text."""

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
    """From now on, a name that standard output cannot encode stops nothing."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
