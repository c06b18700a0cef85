"""Fix a misspelt name that the tests use, everywhere that it occurs."""

import re
import tokenize
from collections.abc import Iterator

from ..._core.diagnosis.names import misspellings, own_code
from ..runner import Version, VersionRunner
from ..source import Changes, Edit, tokens_of


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    asked = runner.assignment.asked_names(runner.tests)
    for wrong, right in misspellings(
        asked, own_code(version.files, runner.assignment.scheme.modules)
    ):
        yield [Edit(f"the name {wrong} → {right}", _renaming(version, wrong, right))]


def _renaming(version: Version, wrong: str, right: str) -> Changes:
    changes: Changes = {}
    for source in version.sources.values():
        for token in reversed(list(tokens_of("".join(source.lines)))):
            is_the_name = token.type == tokenize.NAME and token.string == wrong
            text = right if is_the_name else token.string
            if _is_whole_f_string(token):
                text = re.sub(rf"\b{wrong}(?=\()", right, text)
            if text != token.string:
                (number, start), (_, end) = token.start, token.end
                line = changes.get((source.name, number), source.lines[number - 1])
                changes[source.name, number] = line[:start] + text + line[end:]
    return changes


def _is_whole_f_string(token: tokenize.TokenInfo) -> bool:
    """Return whether the token is a whole one-line f-string, as it is before Python 3.12."""
    is_one_line = token.start[0] == token.end[0]
    return token.type == tokenize.STRING and token.string[0] in "fF" and is_one_line
