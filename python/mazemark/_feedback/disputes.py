"""Find the tests that otherwise right programs fail together.

One accident of the model's, such as how it breaks a tie, can spoil several tests, and programs that
break it in other ways fail different ones of them. So the tests and the programs are settled
together, group by group:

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
_LEAST_TESTS = 4  # passing the rest of a smaller group says little, so all tests are then used
# The last is how a suite's test shows a call's value.
_NO_ANSWER = re.compile(r"\A(None|\(nothing\))\Z|\) is None$", re.MULTILINE)

Copies = list[Row]
"""The submissions that have one program."""


class Dispute(NamedTuple):
    """A test that a crowd of otherwise right programs fails. The counts are of submissions."""

    place: int
    """Its index among the marking tests."""
    failing: int
    otherwise_right: int
    example: Example
    """It has their commonest answer."""
    alike: int
    """How many give that answer."""
    is_a_catch: bool
    """Whether it takes crashes and missing answers to make the crowd."""


def disputes(feedback: Feedback) -> list[Dispute]:
    """Return the disputes: the catches last, and otherwise the most widely failed first."""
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
    """Keep the programs that fail nothing but what a crowd of them fails."""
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
    """Tell whether a failed run gave something that could be another right answer."""
    has_ended_well = all(fault.kind is FaultKind.ANSWER for fault in outcome.verdict.faults)
    return has_ended_well and not _NO_ANSWER.search(example.observed)
