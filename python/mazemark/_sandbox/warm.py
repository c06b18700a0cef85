"""Choose the libraries that can be imported once, before a submission's tests are forked."""

import io
import re
import sys
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, takewhile

from .._core.runs import Files
from .._core.source import module_file

# Importing these prints nothing and starts nothing.
_HARMLESS = """
    __future__ abc array bisect collections copy csv dataclasses datetime decimal enum fractions
    functools heapq io itertools json math numbers numpy operator os pathlib pprint queue random re
    statistics string sys textwrap threading time traceback typing warnings
"""
# Students often put this call among their imports. Loading a library early cannot affect it.
_SETS_THE_DEPTH = re.compile(r"(sys\.)?setrecursionlimit\([\d_*+<]+\)")


def libraries(files: Files, module: str, prelude: str = "") -> list[str]:
    """Return the harmless libraries that the module imports before it does anything else.

    Later imports are left out, because the code before them could notice that they were loaded
    early. For example, importing `typing` gives `collections` its attribute `abc`.
    """
    own = {re.split(r"[./]", name)[0] for name in files if name.endswith(".py")}
    if own & {"numpy", *sys.stdlib_module_names}:
        return []  # a file of the submission shadows a library
    harmless = _HARMLESS.split()
    source = files.get(module_file(module), b"")
    source = prelude.encode() + b"\n" + source if prelude else source
    names = takewhile(lambda name: name in harmless, _first_imports(source))
    return list(dict.fromkeys(names))


def _first_imports(source: bytes) -> Iterator[str]:
    for tokens in _statements(source):
        words = [token.string for token in tokens]
        if words[:1] == ["from"]:
            yield from words[1:2]
        elif words[:1] == ["import"]:
            yield from (word for before, word in pairwise(words) if before in ("import", ","))
        elif _SETS_THE_DEPTH.fullmatch("".join(words)):
            continue
        elif not all(token.string.lstrip("rRuU").startswith(("'", '"')) for token in tokens):
            return  # the statement is neither an import nor a docstring


def _statements(source: bytes) -> Iterator[list[tokenize.TokenInfo]]:
    tokens: list[tokenize.TokenInfo] = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError, LookupError):
        for token in tokenize.tokenize(io.BytesIO(source).readline):
            if token.exact_type in (tokenize.NEWLINE, tokenize.SEMI):
                yield tokens
                tokens = []
            elif token.type not in (tokenize.ENCODING, tokenize.COMMENT, tokenize.NL):
                tokens.append(token)
