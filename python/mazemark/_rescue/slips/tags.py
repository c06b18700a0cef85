"""Numbered tags, which code is made to print to show where a part of its output comes from."""

import re

_TAG = re.compile(r"\x01(\d{1,9})\x02")


def tag(number: int) -> str:
    return f"\x01{number}\x02"


def split_at_tags(output: str) -> tuple[str, list[tuple[int, str]]]:
    """Return the text before the first tag, and each tag's number with the text after it."""
    first, *rest = _TAG.split(output)
    return first, list(zip(map(int, rest[::2]), rest[1::2], strict=True))
