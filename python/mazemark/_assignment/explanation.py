"""What an assignment can show of why an answer is right."""

from typing import NamedTuple


class Explanation(NamedTuple):
    svg: str
    terminal: str | None
    """`None` for a picture that is too large for a terminal."""
    rule: str
    """In a sentence."""
