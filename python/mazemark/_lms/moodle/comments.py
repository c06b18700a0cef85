"""Converting a tutor's comment to the form that Moodle stores, and to the form that it returns."""

import html

from mazemark_common.text import for_terminal


def as_html(comment: str) -> str:
    """Return a comment as HTML that neither a spreadsheet nor PHP's CSV reader will interpret."""
    text = "<br>".join(html.escape(line, quote=False) for line in _lines(comment))
    text = text.replace("\\", "&#92;")
    return f"&#{ord(text[0])};{text[1:]}" if text.startswith(tuple("=+-@")) else text


def gist(comment: str) -> str:
    """Return what is left of a plain comment in a download, which drops its line breaks."""
    return "".join(_lines(comment)).replace(" ", "").removeprefix("'")


def _lines(comment: str) -> list[str]:
    return [for_terminal(" ".join(line.split())) for line in comment.splitlines()]
