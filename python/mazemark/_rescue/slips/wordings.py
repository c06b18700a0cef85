"""A wrong wording: one substitution in the strings that reach the output.

It is learnt from the open tests alone. A line that is right for some other input is no wrong
wording, but a wrong answer.
"""

import re
from collections.abc import Iterator
from itertools import product

from ..._model import Fault, Outcome
from ..._setting.wording import Rewording, is_a_wording, rewordings, shape
from ..bench import Bench, Version
from ..source import Changes, Edit
from .strings import Substitution, output_strings, substituted, texts_in

_MOST_WORDINGS, _MOST_RIVALS = 3, 3
_MOST_CONTEXT = 3  # pieces, on each side


def edits(bench: Bench, version: Version) -> Iterator[list[Edit]]:
    failures = bench.failures(version)
    answers = map(bench.assignment.shown_answer, [*bench.tests, *bench.open_tests])
    right_shapes = {line for answer in answers for line in shape(answer).split("\n")}
    groups = {
        each.test.group for each in failures if any(_wrong_wordings(bench, each, right_shapes))
    }
    seen: dict[tuple[str, str], list[tuple[Rewording, Fault]]] = {}
    for test in bench.open_tests:
        if test.group in groups:
            outcome = bench.outcome(test, bench.probe(version.files, test.trial))
            for each, fault in _wrong_wordings(bench, outcome, right_shapes):
                seen.setdefault((each.wrong, each.right), []).append((each, fault))
    for examples in sorted(seen.values(), key=len, reverse=True)[:_MOST_WORDINGS]:
        yield _rivals(version, examples)


def _wrong_wordings(
    bench: Bench, outcome: Outcome, right_shapes: set[str]
) -> Iterator[tuple[Rewording, Fault]]:
    is_a_call = bench.setup.command_of(outcome.test.trial).feed == "call"
    if is_a_call and not outcome.observation.raised:
        return  # a string that is returned is a value, and so logic
    for fault in outcome.verdict.faults:
        for each in rewordings(fault.expected, fault.observed):
            if each.wrong_shape not in right_shapes:
                yield each, fault


def _rivals(version: Version, examples: list[tuple[Rewording, Fault]]) -> list[Edit]:
    """Those that would put most of the examples right; in the strings seen, then in all."""
    distinct = list({each.wrong_shape: each for each, _ in examples}.values())
    candidates = dict.fromkeys(s for each in distinct for s in _substitutions(each))
    put_right = {s: sum(_is_put_right(s, each) for each in distinct) for s in candidates}
    words_seen = {word for _, fault in examples for word in _words(fault.observed)}

    rivals: list[Edit] = []
    for substitution in sorted(filter(put_right.get, candidates), key=lambda s: -put_right[s]):
        for only in words_seen, None:
            changes = _changes(version, substitution, only)
            if changes and all(changes != rival.changes for rival in rivals):
                what = f"the wording {substitution.old!r}, for {substitution.new!r}"
                rivals.append(Edit(what, changes))
        if len(rivals) >= _MOST_RIVALS:
            break
    return rivals


def _substitutions(each: Rewording) -> Iterator[Substitution]:
    """With more and more of the text around it."""
    for left, right in sorted(product(range(_MOST_CONTEXT + 1), repeat=2), key=sum):
        before = "".join(each.before[max(len(each.before) - left, 0) :])
        after = "".join(each.after[:right])
        old, new = before + each.wrong + after, before + each.right + after
        if old.strip("\n") and is_a_wording(old) and is_a_wording(new):
            yield Substitution(old, new)


def _is_put_right(substitution: Substitution, each: Rewording) -> bool:
    before, after = "".join(each.before), "".join(each.after)
    return substitution.apply(before + each.wrong + after) == before + each.right + after


def _changes(version: Version, substitution: Substitution, only: set[str] | None) -> Changes:
    """With `only`, a string that has any other word is left alone."""
    changes: Changes = {}
    for source in version.sources.values():
        strings = [
            node
            for node in output_strings(source.tree)
            if only is None or all(only.issuperset(_words(text)) for text in texts_in(node))
        ]
        texts = ((node, substituted(source.text_of(node), substitution)) for node in strings)
        changes |= source.replacing((node, text) for node, text in texts if text is not None)
    return changes


def _words(text: str) -> list[str]:
    """A single letter may belong to a placeholder, as in `%d`."""
    return re.findall(r"[^\W\d]{2,}", text)
