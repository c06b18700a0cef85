"""Parsing a transcript's command as a shell would. No shell ever runs it."""

import re
from typing import NamedTuple

from ..._core.program import indentable
from ..._util.text import plain

_FORM = "[echo TEXT |] python3 NAME.py [ARGUMENTS] or python3 -c CODE [; cat FILE]"
_LONGEST = 1 << 20
_LONGEST_CODE = 100_000  # Linux passes a program no argument of more than 128 KiB

# `shlex` will not do: it drops the backslash of a bare `\n`, which the course uses to end a line,
# and it cannot tell a quoted `;` or `$` from a bare one.
_PIECE = re.compile(
    r"""  (?P<space>    [ \t]+ )
        | (?P<operator> [|;\n] )
        | '(?P<single>  [^']* )'
        | "(?P<double>  (?:[^"\\]|\\.)*+ )"
        | (?P<bare>     (?:[^ \t\n|;'"\\]|\\.)++ )
    """,
    re.VERBOSE | re.DOTALL,
)
_EXPANSION = r"`|\$[\w{(@*#?$!-]"
_SPECIAL_IN_QUOTES = re.compile(rf'\\(?P<escaped>[$`"\\\n])|{_EXPANSION}')
_SPECIAL_WHEN_BARE = re.compile(rf"\\(?P<escaped>[^n])|{_EXPANSION}|[<>&]")


class Invocation(NamedTuple):
    """A parsed command. Either `script` or `code` is set."""

    script: str | None
    arguments: tuple[str, ...]
    code: str | None
    stdin: str
    cat: tuple[str, ...]


class _Part(NamedTuple):
    """A part of a command between `|` or `;` signs: the sign before it, and its words by line."""

    operator: str
    lines: list[list[str]]


def parse_command(text: str) -> Invocation:
    """Parse a command. Raise `ValueError`, with the cause, if its form is not supported."""
    if len(text) > _LONGEST:
        raise ValueError(f"the command has more than {_LONGEST:,} characters")
    parts = _parts(plain(text).strip().removesuffix("\x05").strip().removeprefix("$ "))
    stdin = ""
    if len(parts) > 1 and parts[1].operator == "|":
        stdin = _echoed(parts.pop(0).lines)
    python, *rest = parts
    cat = tuple(name for part in rest for name in _files_shown(part))
    match _words(python):
        case ["python3", "-c", code, *arguments]:
            if len(code) > _LONGEST_CODE:
                raise ValueError(f"what follows -c has more than {_LONGEST_CODE:,} characters")
            try:
                indentable(code)
            except ValueError as error:
                raise ValueError(f"what follows -c is not Python code ({error})") from None
            return Invocation(None, tuple(arguments), code, stdin, cat)
        case ["python3", script, *arguments] if re.fullmatch(r"(\./)?\w[\w .-]*\.py", script):
            return Invocation(script.removeprefix("./"), tuple(arguments), None, stdin, cat)
        case words:
            raise _unknown(words)


def _parts(text: str) -> list[_Part]:
    parts = [_Part("", [[]])]
    word: list[str] = []
    position = 0
    text += " "  # ends the last word
    while position < len(text):
        piece = _PIECE.match(text, position)
        if not piece:
            raise ValueError(f"the quote {text[position]} is never closed")
        position = piece.end()
        if piece["single"] is not None:
            word.append(piece["single"])
        elif piece["double"] is not None:
            word.append(_SPECIAL_IN_QUOTES.sub(_unescaped, piece["double"]))
        elif piece["bare"] is not None:
            if bare := _SPECIAL_WHEN_BARE.sub(_unescaped, piece["bare"]):
                word.append(bare)
        else:
            if word:
                parts[-1].lines[-1].append("".join(word))
                word = []
            if piece["operator"] == "\n":
                parts[-1].lines.append([])
            elif piece["operator"]:
                parts.append(_Part(piece["operator"], [[]]))
    return parts


def _unescaped(special: re.Match[str]) -> str:
    if special["escaped"] is None:
        raise ValueError(f"{special[0]!r} needs a shell, and none is run; put it in single quotes")
    return "" if special["escaped"] == "\n" else special["escaped"]


def _words(part: _Part) -> list[str]:
    lines = [line for line in part.lines if line]
    if len(lines) > 1:
        raise ValueError(f"a second command begins on a new line, with {lines[1][0][:40]!r}")
    return lines[0] if lines else []


def _echoed(lines: list[list[str]]) -> str:
    first, *others = lines
    if first[:1] != ["echo"]:
        raise ValueError(f"only echo may stand before |, not {' '.join(first)[:60]!r}")
    has_escapes = first[1:2] == ["-e"]
    words = first[2:] if has_escapes else first[1:]
    if words and re.fullmatch(r"-[neE]+", words[0]):
        raise ValueError(f"echo may have the option -e, but not {words[0]}")
    text = "\n".join(" ".join(line) for line in [words, *others])
    if has_escapes:
        return re.sub(r"\\[\\abcefnrtvx0]", _character, text) + "\n"
    return text.replace("\\n", "\n") + "\n"


def _character(escape: re.Match[str]) -> str:
    characters = {"\\n": "\n", "\\t": "\t", "\\\\": "\\"}
    if escape[0] not in characters:
        raise ValueError(f"echo -e may have \\n, \\t and \\\\, but not {escape[0]}")
    return characters[escape[0]]


def _files_shown(part: _Part) -> list[str]:
    match part.operator, _words(part):
        case ";", []:
            return []
        case ";", ["cat", *names] if names:
            for name in names:
                if not name or name.startswith(("/", "-", "~")) or ".." in name.split("/"):
                    raise ValueError(f"cat may show only files in the test's folder, not {name!r}")
            return [name.removeprefix("./") for name in names]
        case operator, words:
            raise _unknown([operator, *words])


def _unknown(words: list[str]) -> ValueError:
    return ValueError(f"{' '.join(words)[:60]!r} does not fit the form {_FORM}")
