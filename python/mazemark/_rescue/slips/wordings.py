"""Fix a wrong wording, by one substitution in the strings that reach the output.

The substitution is learnt only from tests that students may see. The secret tests only show which
groups to look at, and which lines are right for some input.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

from ..._core.diagnosis.names import own_code
from ..._core.diagnosis.rewordings import Rewording, could_be_a_wording
from ..._core.diagnosis.wording_judge import WordingJudge
from ..._core.verdicts import Fault
from ..runner import Version, VersionRunner
from ..source import Changes, Edit
from .strings import String, Substitution, output_strings, substituted, texts_in

_MOST_WORDINGS, _MOST_RIVALS = 3, 3
_MOST_CONTEXT = 3  # pieces, on each side


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    judge = partial(
        WordingJudge, runner.sentences, own_code(version.files, runner.assignment.scheme.modules)
    )
    groups = {test.group for test, _, _ in judge(runner.failures(version)).near_misses()}
    tests = [test for test in runner.open_tests if test.group in groups]
    by_wording = defaultdict(list)
    for change, fault in judge(runner.run(version.files, test) for test in tests).mendable():
        by_wording[change.wrong, change.right].append((change, fault))
    for alike in sorted(by_wording.values(), key=len, reverse=True)[:_MOST_WORDINGS]:
        yield _rivals(version, alike)


def _rivals(version: Version, examples: list[tuple[Rewording, Fault]]) -> list[Edit]:
    """Return the edits that fix the most examples, each tried on up to three sets of strings."""
    distinct = list({change.wrong_shape: change for change, _ in examples}.values())
    candidates = dict.fromkeys(s for change in distinct for s in _substitutions(change))
    put_right = {s: sum(_is_fixed_by(s, change) for change in distinct) for s in candidates}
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


def _substitutions(change: Rewording) -> Iterator[Substitution]:
    """Yield the change as a substitution, with more and more of the text around it."""
    places = [change]
    if not change.right and change.before[-1:] == (
        change.wrong,
    ):  # either of two spaces may be the extra one
        places.append(
            change._replace(before=change.before[:-1], after=(change.wrong, *change.after))
        )
    for left, right in sorted(product(range(_MOST_CONTEXT + 1), repeat=2), key=sum):
        for place in places:
            before = "".join(place.before[max(len(place.before) - left, 0) :])
            after = "".join(place.after[:right])
            old, new = before + place.wrong + after, before + place.right + after
            if old and could_be_a_wording(old) and could_be_a_wording(new):
                yield Substitution(old, new)


def _is_fixed_by(substitution: Substitution, change: Rewording) -> bool:
    """Return whether one substitution fixes the line, the rest of which may be other strings."""
    before, after = "".join(change.before), "".join(change.after)
    given, right = before + change.wrong + after, before + change.right + after
    old, new = substitution
    if old.isspace() and "\n" not in old:
        return substitution.apply(given) == right  # otherwise it would be tried at every space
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
    """Return the words of two letters or more. One letter may be a placeholder, as in `%d`."""
    return re.findall(r"[^\W\d]{2,}", text)
