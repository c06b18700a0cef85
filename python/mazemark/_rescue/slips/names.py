"""Mend a misspelt name of the interface, wherever it stands."""

import re
import tokenize
from collections.abc import Iterator

from ..._assignment.interface import misspellings, own_code
from ..runner import Version, VersionRunner
from ..source import Changes, Edit, Source, tokens_of


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    asked = runner.assignment.asked_names(runner.tests)
    for wrong, right in misspellings(asked, own_code(version.files, runner.setup.module)):
        changes: Changes = {}
        for source in version.sources.values():
            changes |= _renaming(source, wrong, right)
        yield [Edit(f"the name {wrong} → {right}", changes)]


def _renaming(source: Source, wrong: str, right: str) -> Changes:
    changes: Changes = {}
    for token in reversed(list(tokens_of("".join(source.lines)))):
        if token.type == tokenize.NAME and token.string == wrong:
            text = right
        elif _is_whole_f_string(token):
            text = re.sub(rf"\b{wrong}(?=\()", right, token.string)
        else:
            continue
        (number, start), (_, end) = token.start, token.end
        line = changes.get((source.name, number), source.lines[number - 1])
        if text != token.string:
            changes[source.name, number] = line[:start] + text + line[end:]
    return changes


def _is_whole_f_string(token: tokenize.TokenInfo) -> bool:
    """Return whether the token is a one-line f-string, code and all, as before Python 3.12."""
    is_one_line = token.start[0] == token.end[0]
    return token.type == tokenize.STRING and token.string[0] in "fF" and is_one_line
