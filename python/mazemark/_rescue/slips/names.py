"""A misspelt name of the interface, which is spelt anew wherever it stands."""

import tokenize
from collections.abc import Iterator

from ..._setting.interface import misspellings
from ..bench import Bench, Version
from ..source import Changes, Edit, Source, tokens_of


def edits(bench: Bench, version: Version) -> Iterator[list[Edit]]:
    for wrong, right in misspellings(bench.assignment.asked_names(bench.tests), version.files):
        changes: Changes = {}
        for source in version.sources.values():
            changes |= _renaming(source, wrong, right)
        yield [Edit(f"the name `{wrong}`, for `{right}`", changes)]


def _renaming(source: Source, wrong: str, right: str) -> Changes:
    changes: Changes = {}
    for token in reversed(list(tokens_of("".join(source.lines)))):
        if token.type == tokenize.NAME and token.string == wrong:
            number, start = token.start
            line = changes.get((source.name, number), source.lines[number - 1])
            changes[source.name, number] = line[:start] + right + line[start + len(wrong) :]
    return changes
