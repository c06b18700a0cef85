"""A wrong wording: one substitution in the strings that reach the output.

It is learnt from the open tests alone. A line that is right for some other input is no wrong
wording, but a wrong answer.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import product

from ..._assignment.wordings.differences import (
    Rewording,
    is_a_wording,
    rewordings,
    shape,
    wrong_line_break,
)
from ..._core.verdicts import Fault, Outcome
from ..runner import Version, VersionRunner
from ..source import Changes, Edit
from .strings import String, Substitution, output_strings, substituted, texts_in

_MOST_WORDINGS, _MOST_RIVALS = 3, 3
_MOST_CONTEXT = 3  # pieces, on each side


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    failures = runner.failures(version)
    answers = map(runner.assignment.shown_answer, [*runner.tests, *runner.open_tests])
    right_shapes = {line for answer in answers for line in shape(answer).split("\n")}
    groups = {
        each.test.group for each in failures if any(_wrong_wordings(runner, each, right_shapes))
    }
    examples: list[tuple[Rewording, Fault]] = []
    for test in runner.open_tests:
        if test.group in groups:
            outcome = runner.outcome(test, runner.observe(version.files, test.trial))
            examples += _wrong_wordings(runner, outcome, right_shapes)
    strings = (each for source in version.sources.values() for each in output_strings(source.tree))
    own_strings = {text.strip() for string in strings for text in texts_in(string)} - {""}
    rights, by_wording = defaultdict(set), defaultdict(list)
    for each, _ in examples:
        rights[each.wrong_shape].add((each.wrong, each.right))
    for each, fault in examples:
        # Where one line stands for several right ones, new words would be a guess at the answer.
        # And code that has the right string elsewhere has taken a wrong branch.
        is_logic = len(rights[each.wrong_shape]) > 1 or each.right.strip() in own_strings
        if not is_logic or _is_respelling(each):
            by_wording[each.wrong, each.right].append((each, fault))
    for alike in sorted(by_wording.values(), key=len, reverse=True)[:_MOST_WORDINGS]:
        yield _rivals(version, alike)


def _is_respelling(each: Rewording) -> bool:
    return _words(each.wrong.casefold()) == _words(each.right.casefold())


def _wrong_wordings(
    runner: VersionRunner, outcome: Outcome, right_shapes: set[str]
) -> Iterator[tuple[Rewording, Fault]]:
    is_a_call = runner.setup.command_of(outcome.test.trial).feed == "call"
    if is_a_call and not outcome.observation.raised:
        return  # a string that is returned is a value, and so logic
    for fault in outcome.verdict.faults:
        for each in rewordings(fault.expected, fault.observed):
            if each.wrong_shape not in right_shapes:
                yield each, fault
        if line_break := wrong_line_break(fault.expected, fault.observed):
            yield line_break, fault


def _rivals(version: Version, examples: list[tuple[Rewording, Fault]]) -> list[Edit]:
    """Those that would put most of the examples right, each in three sets of strings."""
    distinct = list({each.wrong_shape: each for each, _ in examples}.values())
    candidates = dict.fromkeys(s for each in distinct for s in _substitutions(each))
    put_right = {s: sum(_is_put_right(s, each) for each in distinct) for s in candidates}
    words_seen = {word for _, fault in examples for word in _words(fault.observed)}

    def seen(tree: ast.Module) -> Iterator[String]:
        for string in output_strings(tree):
            if all(words_seen.issuperset(_words(text)) for text in texts_in(string)):
                yield string

    def printed_and_seen(tree: ast.Module) -> Iterator[String]:
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        prints = (call for call in calls if ast.unparse(call.func) == "print")
        printed = {node for call in prints for node in ast.walk(call)}
        return (string for string in seen(tree) if string in printed)

    rivals: list[Edit] = []
    for substitution in sorted(filter(put_right.get, candidates), key=lambda s: -put_right[s]):
        for strings_in in seen, printed_and_seen, output_strings:
            changes = _changes(version, substitution, strings_in)
            if changes and all(changes != rival.changes for rival in rivals):
                what = f"the wording {substitution.old!r} → {substitution.new!r}"
                rivals.append(Edit(what, changes))
        if len(rivals) >= _MOST_RIVALS:
            break
    return rivals


def _substitutions(each: Rewording) -> Iterator[Substitution]:
    """With more and more of the text around it."""
    places = [each]
    if not each.right and each.before[-1:] == (each.wrong,):  # of two spaces, either may be spare
        places.append(each._replace(before=each.before[:-1], after=(each.wrong, *each.after)))
    for left, right in sorted(product(range(_MOST_CONTEXT + 1), repeat=2), key=sum):
        for place in places:
            before = "".join(place.before[max(len(place.before) - left, 0) :])
            after = "".join(place.after[:right])
            old, new = before + place.wrong + after, before + place.right + after
            if old and is_a_wording(old) and is_a_wording(new):
                yield Substitution(old, new)


def _is_put_right(substitution: Substitution, each: Rewording) -> bool:
    """At any one place, since the rest of the line may come from other strings."""
    before, after = "".join(each.before), "".join(each.after)
    given, right = before + each.wrong + after, before + each.right + after
    old, new = substitution
    if old.isspace() and "\n" not in old:
        return substitution.apply(given) == right  # or else it would be tried for every space
    starts = (match.start() for match in re.finditer(f"(?={re.escape(old)})", given))
    return any(given[:at] + new + given[at + len(old) :] == right for at in starts)


def _changes(
    version: Version,
    substitution: Substitution,
    strings_in: Callable[[ast.Module], Iterator[String]],
) -> Changes:
    changes: Changes = {}
    for source in version.sources.values():
        strings = strings_in(source.tree)
        texts = ((node, substituted(source.text_of(node), substitution)) for node in strings)
        changes |= source.replacing((node, text) for node, text in texts if text is not None)
    return changes


def _words(text: str) -> list[str]:
    """A single letter may belong to a placeholder, as in `%d`."""
    return re.findall(r"[^\W\d]{2,}", text)
