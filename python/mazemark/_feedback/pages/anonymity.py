"""Hide a student's name in their code, where they have signed it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pygments.token import Comment, String

_HIDDEN = "▒▒▒"
_SHORTEST = 3  # letters of a name; a shorter one could be any variable


class Disguise:
    def __init__(self, aliases: Iterable[str]) -> None:
        """Take the student's ids, numbers, addresses and names. With none, it hides nothing."""
        whole = {alias.strip() for alias in aliases}
        parts = {part for alias in whole for part in re.findall(r"[^\W_]+", alias.split("@")[0])}
        # A student number is often written without its letter.
        parts |= {digits for alias in whole for digits in re.findall(r"\d{5,}", alias)}
        self._anywhere = _pattern(a for a in whole | parts if re.search(r"\d{5}|\w[ @]\w", a))
        self._in_prose = _pattern(whole | parts)

    def text(self, text: str) -> str:
        return self._in_prose.sub(_HIDDEN, text)

    def tokens(self, tokens: Iterable[tuple[Any, str]]) -> Iterator[tuple[Any, str]]:
        """Leave a variable that is a part of the name, such as `max`, since that tells nothing."""
        for kind, text in tokens:
            is_prose = kind in Comment or kind in String
            yield kind, (self._in_prose if is_prose else self._anywhere).sub(_HIDDEN, text)


def _pattern(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted((n for n in names if len(n) >= _SHORTEST), key=len, reverse=True)
    either = "|".join(map(re.escape, longest_first)) or "(?!)"
    return re.compile(rf"(?<![^\W_])(?:{either})(?![^\W_])", re.IGNORECASE)
