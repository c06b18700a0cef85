"""Find the lines that are one character away from a line, and rank them by the rest of the file."""

import builtins
import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from itertools import pairwise

from .spacing import indent_of

_LONGEST_LINE = 400  # the work grows with the square of its length
_INSERTED = ":)]},\"'=([{.+"
_OPERATORS = set("=<>!+-*/%&|^~")
_BACKWARDS = {"=>", "=<", "=!"}
_CONFUSED = ["([{", ")]}", ":;,.", "\"'`"]
_CLAUSE = re.compile(r"\s*(else|elif|except|finally|def|class)\b")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def retypings(lines: list[str], suspects: Iterable[int]) -> list[tuple[int, str]]:
    """Return pairs of a line's index and its new text, the likeliest first.

    People repeat themselves. So the likeliest text is the one with the fewest short sequences of
    words and symbols that the rest of the file lacks.
    """
    in_file = Counter(run for line in lines for run in _short_runs(line))
    words = {*_pieces("".join(lines)), *keyword.kwlist, *dir(builtins)}
    found = []
    for index in suspects:
        line = lines[index]
        own = _short_runs(line)
        only_here = {run for run in own if in_file[run] == 1}
        for variant in _variants(lines, index, words) if len(line) <= _LONGEST_LINE else ():
            unusual = [r for r in _short_runs(variant) if r in only_here or r not in in_file]
            found.append((len(unusual) - len(only_here), index, variant))
    return [(index, variant) for _, index, variant in sorted(found, key=lambda entry: entry[0])]


def _short_runs(line: str) -> set[tuple[str, ...]]:
    """Return each token, each pair, and each triple, treating all words in a triple as equal."""
    pieces = ["\n", *(piece for piece in _pieces(line) if not piece.isspace()), "\n"]
    kinds = ["word" if _is_in_a_word(piece[0]) else piece for piece in pieces]
    pairs = pairwise(pieces)
    return {*zip(pieces), *pairs, *zip(kinds, kinds[1:], kinds[2:], strict=False)}


def _pieces(code: str) -> list[str]:
    """Split code into numbers, words and single characters, as `tokenize` fails on broken code."""
    return re.findall(r"(?s)\d+|\w+|.", code)


def _is_in_a_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _variants(lines: list[str], index: int, words: set[str]) -> Iterator[str]:
    line = lines[index]
    code, indent = line.strip(" \t\r\n"), indent_of(line)
    ending = line[len(indent) + len(code) :]
    for changed in dict.fromkeys(_changed_code(code, words)):
        yield indent + changed + ending
    for other in _other_indents(lines, index):
        yield other + code + ending


def _other_indents(lines: list[str], index: int) -> Iterator[str]:
    """Yield the indents that line up with other lines, or that make the line a whole block."""
    indent = indent_of(lines[index])
    others = [line for at, line in enumerate(lines) if at != index and _is_code(line)]
    in_use = {"", *map(indent_of, others)}
    near = dict.fromkeys([indent[:-1], indent + " ", indent + "\t"])
    yield from (other for other in near if other in in_use)
    following = next(filter(_is_code, lines[index + 1 :]), "")
    # If the next line is level with it, nothing says where the block would end.
    if not following or indent_of(following) != indent or _CLAUSE.match(following):
        yield indent + min(sorted(in_use - {""}), key=len, default="    ")


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _changed_code(code: str, words: set[str]) -> Iterator[str]:
    pieces = _pieces(code)
    places = [("".join(pieces[:at]), "".join(pieces[at:])) for at in range(len(pieces), -1, -1)]
    splits = [("".join(pieces[:at]), p, "".join(pieces[at + 1 :])) for at, p in enumerate(pieces)]

    for before, piece, after in splits:
        if not piece.isascii():  # such as a word processor or an input method produces
            yield before + unicodedata.normalize("NFKC", piece).translate(_QUOTES) + after
        if piece + after[:1] in _BACKWARDS:
            yield before + after[0] + piece + after[1:]
    yield code.translate(_QUOTES)  # these come in pairs
    yield from (code + sign for sign in _INSERTED)
    for before, piece, after in reversed(splits):
        others = (other for signs in _CONFUSED if piece in [*signs] for other in signs)
        yield from (before + other + after for other in others if other != piece)
        if len(piece) == 1 and not piece.isalnum() and _may_delete(before, piece, after, words):
            yield before + after
    for sign in _INSERTED:
        yield from (a + sign + b for a, b in places if _may_insert(a, sign, b))
    for before, piece, after in splits:
        if piece.isalpha() and not keyword.iskeyword(piece):
            yield from (before + word + after for word in _keywords_like(piece))


def _may_delete(before: str, sign: str, after: str, words: set[str]) -> bool:
    """Return whether deleting the symbol is a plausible fix. `words` are the known names."""
    left, right = _last_piece(before), "".join(_pieces(after)[:1])
    if _is_in_a_word(left[-1:]) and _is_in_a_word(right[:1]):
        return left + right in words
    if sign not in _OPERATORS:
        return True
    # Without half of `=<`, `<>` or `&&`, the line would compare in another way.
    is_half = _OPERATORS & {left, right} - {sign} or (sign in "&|" and sign in (left, right))
    # Without its operator, `a = (b)` would be a call.
    return not is_half and not (
        _ends_in_a_name(before.rstrip()) and after.lstrip()[:1] in ("(", "[")
    )


def _may_insert(before: str, sign: str, after: str) -> bool:
    """Return whether inserting the symbol here is a plausible fix."""
    if sign in "([{\"'":
        return True
    if before.endswith(" "):
        return False  # a symbol follows the word before it with no space
    match sign:
        case "]" | ")" if after.startswith("["):  # as in `rows[y][x]`
            return True
        case "+":  # it may join strings, but between numbers it would be a guess at the logic
            return before[-1:] in ("'", '"') or after.lstrip()[:1] in ("'", '"')
        case "." if after.startswith(" "):
            return False
        case ":" if after.startswith("="):
            return False  # no beginner means `:=`
    # Never separate a name from its bracket.
    return not (_ends_in_a_name(before) and after[:1] in ("(", "["))


def _last_piece(code: str) -> str:
    return "".join(_pieces(code)[-1:])


def _ends_in_a_name(code: str) -> bool:
    return (word := _last_piece(code)).isidentifier() and not keyword.iskeyword(word)


def _keywords_like(word: str) -> list[str]:
    close = get_close_matches(word.lower(), keyword.kwlist, 2, 0.65)
    return [match for match in close if abs(len(match) - len(word)) <= 1]
