"""Find the tests that otherwise right programs fail together.

One arbitrary choice in the model solution, such as how it breaks a tie, can make several tests
unfair, and programs that choose differently fail different ones. So the tests and the programs are
selected together, group by group. A "crowd" is at least three programs, and at least a fifth.

1. Take the programs that fail at most half of the tests. Take too any crowd that fails the same
   tests, but not all, if it outnumbers the programs that fail none: the model may be the odd one.
2. Keep the tests that a crowd of those programs fails.
3. Keep the programs that fail no other test, and go back to step 2 until nothing changes.

Copies of a program count once towards a crowd.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from .._core.verdicts import FaultKind, Outcome
from .._marks.rules import Row
from .examples import Example, example_of
from .feedback import Feedback

_LEAST_CROWD, _LEAST_SHARE = 3, Fraction(1, 5)
_LEAST_TESTS = 4  # in a smaller group, passing the rest says little, so all tests are used
# The last alternative is how a suite's test reports that a call returned None.
_NO_ANSWER = re.compile(r"\A(None|\(nothing\))\Z|\) is None$", re.MULTILINE)

Copies = list[Row]
"""The submissions whose files are identical."""


class Dispute(NamedTuple):
    """A test that a crowd of otherwise right programs fails. The counts are of submissions."""

    place: int
    """The test's index among the marking tests."""
    failing: int
    otherwise_right: int
    example: Example
    """The test's input, with the most common wrong answer."""
    alike: int
    """The number of submissions that give that answer."""
    is_a_catch: bool
    """True if the crowd is only large enough when crashes and missing answers are counted."""


def disputes(feedback: Feedback) -> list[Dispute]:
    """Return the disputed tests, the most widely failed first, but with `is_a_catch` ones last."""
    graded = feedback.graded
    programs: dict[int | None, Copies] = defaultdict(list)
    for row in graded.rows:
        if row.passed:
            programs[row.files].append(row)
    counted = [index for index, test in enumerate(graded.record.tests) if not test.is_void]
    found: list[Dispute] = []
    for group in graded.scheme.tested:
        own = [index for index in counted if graded.tests[index].group == group]
        scope = own if len(own) >= _LEAST_TESTS else counted
        by_failures = defaultdict(list)
        for copies in programs.values():
            by_failures[frozenset(i for i in scope if not all(copies[0].passed[i]))].append(copies)
        found += _disputes(feedback, own, _otherwise_right(by_failures, len(scope)))
    return sorted(found, key=lambda d: (d.is_a_catch, -d.failing / d.otherwise_right, d.place))


def _is_a_crowd(programs: int, out_of: int) -> bool:
    return programs >= _LEAST_CROWD and programs >= _LEAST_SHARE * out_of


def _otherwise_right(
    by_failures: dict[frozenset[int], list[Copies]], tests: int
) -> dict[frozenset[int], list[Copies]]:
    """Keep the programs that fail only tests that a crowd of them fails."""
    flawless, everyone = len(by_failures.get(frozenset(), ())), sum(map(len, by_failures.values()))
    kept = {
        failed: programs
        for failed, programs in by_failures.items()
        if 2 * len(failed) <= tests
        or (
            len(failed) < tests
            and len(programs) > flawless
            and _is_a_crowd(len(programs), everyone)
        )
    }
    while True:
        failing = Counter[int]()
        for failed, programs in kept.items():
            failing.update(dict.fromkeys(failed, len(programs)))
        everyone = sum(map(len, kept.values()))
        shared = {index for index, count in failing.items() if _is_a_crowd(count, everyone)}
        if len(shared) == len(failing):
            return kept
        kept = {failed: programs for failed, programs in kept.items() if failed <= shared}


def _disputes(
    feedback: Feedback, tests: list[int], by_failures: dict[frozenset[int], list[Copies]]
) -> Iterator[Dispute]:
    everyone = [copies for programs in by_failures.values() for copies in programs]
    submissions = sum(map(len, everyone))
    for index in sorted(frozenset().union(*by_failures).intersection(tests)):
        answers: dict[Example, list[Copies]] = defaultdict(list)
        others: dict[Example, list[Copies]] = defaultdict(list)
        for copies in everyone:
            if not all(copies[0].passed[index]):
                outcome = feedback.outcome(copies[0], index)
                example = example_of(outcome.test, outcome.verdict.faults, outcome.observation)
                (answers if _has_answered(outcome, example) else others)[example].append(copies)
        is_a_catch = not _is_a_crowd(sum(map(len, answers.values())), len(everyone))
        given = [*answers.items(), *others.items()]
        example, alike = max(
            others.items() if is_a_catch else answers.items(), key=lambda each: len(each[1])
        )
        failing = sum(len(copies) for _, programs in given for copies in programs)
        yield Dispute(index, failing, submissions, example, sum(map(len, alike)), is_a_catch)


def _has_answered(outcome: Outcome, example: Example) -> bool:
    """Return whether a failed run gave something that could be another right answer."""
    has_ended_well = all(fault.kind is FaultKind.ANSWER for fault in outcome.verdict.faults)
    return has_ended_well and not _NO_ANSWER.search(example.observed)
