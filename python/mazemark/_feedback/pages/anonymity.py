"""Hide a student's name in their code, where they have signed it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import permutations
from typing import Any
from unicodedata import combining, normalize

from pygments.token import Comment, String

from ..._core.runs import Files
from ..._core.source import source_text

_HIDDEN = "▒▒▒"
_SHORTEST = 3  # letters in a part of a name; a shorter part could be any variable
_MOST_PARTS = 6
_WORD = re.compile(r"[^\W_]+")
_UNSPACED = "\N{CJK RADICAL REPEAT}"  # scripts from here on put no spaces between words


class NameRedactor:
    def __init__(self, aliases: Iterable[str], common: Set[str] = frozenset()) -> None:
        """Hide these aliases: the student's ids, numbers, addresses and names, if there are any.

        A part of a name that is a `common` word is kept, since readers could guess it from the
        blanks.
        """
        whole = {form for alias in aliases for form in (alias.strip(), _unaccented(alias.strip()))}
        names = [_WORD.findall(alias.split("@")[0])[:_MOST_PARTS] for alias in whole]
        parts = {part for name in names for part in name}
        # A student number is often written without its letter.
        numbers = {part for part in parts if re.search(r"\d{5}", part)}
        numbers |= {digits for alias in whole for digits in re.findall(r"\d{5,}", alias)}
        joined = (run for name in names for run in (name, name[::-1], *permutations(name, 2)))
        certain = {
            r"(?:[^\w\n]|_){0,3}".join(map(re.escape, run)) for run in joined if len(run) > 1
        }
        certain |= {re.escape(text) for text in numbers | {a for a in whole if "@" in a}}
        unspaced = {re.escape(part) for part in parts if len(part) > 1 and min(part) >= _UNSPACED}
        alone = {p for p in parts if len(p) >= _SHORTEST and p.casefold() not in common}
        self._anywhere = _pattern(certain, unspaced)
        self._in_prose = _pattern(certain.union(map(re.escape, alone)), unspaced)

    def text(self, text: str) -> str:
        return self._in_prose.sub(_HIDDEN, text)

    def tokens(self, tokens: Iterable[tuple[Any, str]]) -> Iterator[tuple[Any, str]]:
        """Hide the name in tokens. A variable such as `max` is kept, since it reveals nothing."""
        for kind, text in tokens:
            is_prose = kind in Comment or kind in String
            yield kind, (self._in_prose if is_prose else self._anywhere).sub(_HIDDEN, text)


def common_words(submissions: Iterable[Files]) -> set[str]:
    """Return the words that are in the code of a quarter of the class, and of at least three."""
    counts, size = Counter[str](), 0
    for files in submissions:
        texts = (source_text(code) for name, code in files.items() if name.endswith(".py"))
        counts.update({word for text in texts for word in _WORD.findall(text.casefold())})
        size += 1
    return {word for word, count in counts.items() if count >= max(3, size / 4)}


def _unaccented(text: str) -> str:
    return normalize("NFC", "".join(c for c in normalize("NFD", text) if not combining(c)))


def _pattern(words: Set[str], unspaced: Set[str]) -> re.Pattern[str]:
    either = "|".join(sorted(words, key=len, reverse=True)) or "(?!)"
    edge = "[a-z0-9]"
    return re.compile("|".join([rf"(?<!{edge})(?:{either})(?!{edge})", *unspaced]), re.IGNORECASE)
