"""Find the lines that are one character away from a line, and rank them by the rest of the file."""

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import pairwise

_LONGEST_LINE = 400  # the work grows with the square of its length
_INSERTED = ":)]},\"'=([{.+"
_OPERATORS = set("=<>!+-*/%&|^~")
_BACKWARDS = {"=>", "=<", "=!"}
_CONFUSED = ["([{", ")]}", ":;,.", "\"'`"]
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def retypings(lines: list[str], suspects: Iterable[int]) -> list[tuple[int, str]]:
    """Return pairs of a line's index and its new text, the likeliest first.

    People repeat themselves. So the likeliest leaves the fewest short runs of words and signs that
    the rest of the file does not have.
    """
    in_file = Counter(run for line in lines for run in _short_runs(line))
    found = []
    for index in suspects:
        line = lines[index]
        own = _short_runs(line)
        only_here = {run for run in own if in_file[run] == 1}
        for variant in _variants(line) if len(line) <= _LONGEST_LINE else ():
            unusual = [r for r in _short_runs(variant) if r in only_here or r not in in_file]
            found.append((len(unusual) - len(only_here), index, variant))
    return [(index, variant) for _, index, variant in sorted(found, key=lambda entry: entry[0])]


def _short_runs(line: str) -> set[tuple[str, ...]]:
    """Return each piece, each pair of pieces, and each triple with all words taken as alike."""
    pieces = ["\n", *(piece for piece in _pieces(line) if not piece.isspace()), "\n"]
    kinds = ["word" if _is_in_a_word(piece[0]) else piece for piece in pieces]
    pairs = pairwise(pieces)
    return {*zip(pieces), *pairs, *zip(kinds, kinds[1:], kinds[2:], strict=False)}


def _pieces(code: str) -> list[str]:
    """Split code into numbers, words and single characters. No tokenizer takes a broken line."""
    return re.findall(r"(?s)\d+|\w+|.", code)


def _is_in_a_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _variants(line: str) -> Iterator[str]:
    code = line.strip(" \t\r\n")
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    ending = line[len(indent) + len(code) :]
    for changed in dict.fromkeys(_changed_code(code)):
        yield indent + changed + ending
    for other in dict.fromkeys([indent[:-1], indent + " ", indent + "\t"]):
        yield other + code + ending


def _changed_code(code: str) -> Iterator[str]:
    pieces = _pieces(code)
    places = [("".join(pieces[:at]), "".join(pieces[at:])) for at in range(len(pieces), -1, -1)]
    splits = [("".join(pieces[:at]), p, "".join(pieces[at + 1 :])) for at, p in enumerate(pieces)]

    for before, piece, after in splits:
        if not piece.isascii():  # as a word processor or an input method leaves them
            yield before + unicodedata.normalize("NFKC", piece).translate(_QUOTES) + after
        if piece + after[:1] in _BACKWARDS:
            yield before + after[0] + piece + after[1:]
    yield code.translate(_QUOTES)  # these come in pairs
    yield from (code + sign for sign in _INSERTED)
    for before, piece, after in reversed(splits):
        others = (other for signs in _CONFUSED if piece in [*signs] for other in signs)
        yield from (before + other + after for other in others if other != piece)
        # Without half of `=<` or `<>`, the line would compare in another way.
        is_half = piece in _OPERATORS and _OPERATORS & {before[-1:], after[:1]} - {piece}
        # `ifn > 0` parses, and would hide a missing colon.
        is_after_a_keyword = piece == " " and keyword.iskeyword(before.rpartition(" ")[2])
        if len(piece) == 1 and not (piece.isalnum() or is_half or is_after_a_keyword):
            yield before + after
    for sign in _INSERTED:
        # A sign goes against the word before it, not after the space.
        yield from (a + sign + b for a, b in places if sign in "([{\"'" or not a.endswith(" "))
    for before, piece, after in splits:
        if piece.isalpha() and not keyword.iskeyword(piece):
            yield from (before + word + after for word in _keywords_like(piece))


def _keywords_like(word: str) -> list[str]:
    close = get_close_matches(word.lower(), keyword.kwlist, 2, 0.65)
    return [match for match in close if abs(len(match) - len(word)) <= 1]
