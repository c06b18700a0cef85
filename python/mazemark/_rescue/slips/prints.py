"""Silence a debugging `print`. To find it, each one is made to print a tag before its output."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from ..._core.answers import OUTPUT
from ..._core.verdicts import Outcome
from ..runner import Version, VersionRunner
from ..source import Edit, Source, edited
from .tags import split_at_tags, tag

_PRINTERS = {"print", "pprint", "pprint.pprint", "sys.stdout.write"}
_MOST_TAGGED_RUNS, _MOST_SUSPECTS = 2, 4
_MOST_COMPARED = 200  # characters


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    failures = [failed for failed in runner.failures(version) if _has_extra_output(failed)]
    prints = [(source, node) for source in version.sources.values() for node in _prints(source)]
    if not failures or not prints:
        return
    tagged = edited(
        version.files, [_tagging(source, prints) for source in version.sources.values()]
    )
    tried = set[int]()
    for failure in failures[:_MOST_TAGGED_RUNS]:
        printed = _by_tag(runner.observe(tagged, failure.test.trial).stdout)
        expected = runner.assignment.shown_answer(failure.test).splitlines()
        likeness = {n: _likeness(text, expected) for n, text in printed.items() if n < len(prints)}
        for number in sorted(likeness, key=likeness.__getitem__)[:_MOST_SUSPECTS]:
            if number in tried:
                continue
            tried.add(number)
            source, statement = prints[number]
            what = f"a debugging print ({source.place(statement.lineno)})"
            yield [Edit(what, source.without([statement]))]


def _has_extra_output(failure: Outcome) -> bool:
    printed, expected = failure.observation.stdout, failure.test.answer.output
    if failure.observation.ending == "output":
        return True
    if OUTPUT not in failure.test.rules.channels:
        return False  # what it prints costs nothing
    is_longer = len(printed.splitlines()) > len(expected.splitlines())
    characters = iter(printed)
    holds_the_answer = all(character in characters for character in expected)
    return is_longer or (printed != expected and holds_the_answer)


def _prints(source: Source) -> Iterator[ast.stmt]:
    for node in ast.walk(source.tree):
        match node:
            case ast.Expr(ast.Call(func)) if ast.unparse(func) in _PRINTERS:
                yield node


def _tagging(source: Source, prints: list[tuple[Source, ast.stmt]]) -> Edit:
    texts = (
        (statement, f"print(end={tag(n)!r}); {source.text_of(statement)}")
        for n, (its_source, statement) in enumerate(prints)
        if its_source is source
    )
    return Edit("", source.replacing(texts))


def _by_tag(output: str) -> dict[int, str]:
    printed: dict[int, str] = defaultdict(str)
    for number, text in split_at_tags(output)[1]:
        if text:
            printed[number] += text
    return printed


def _likeness(text: str, expected: list[str]) -> float:
    """Return, from 0 to 1, how similar the text's first line is to the closest expected line."""
    line = text.partition("\n")[0][:_MOST_COMPARED]
    matchers = (SequenceMatcher(None, line, right[:_MOST_COMPARED]) for right in expected[:100])
    return max((matcher.ratio() for matcher in matchers), default=0)
