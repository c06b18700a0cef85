"""Judging a kit's tests, and keeping the first failure of each kind."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import NamedTuple

from .._core import comparing as answers
from .._core.comparing import Answer
from .contents import Kit, KitTest
from .running import LONGEST_WAIT, Outcome, Runner

_SLOW = "slow"


class Failure(NamedTuple):
    what: str
    test: KitTest
    expected: str
    observed: str
    is_last: bool = False
    """Whether going on would only take long, or show the same again."""


class Checked(NamedTuple):
    failures: list[Failure]
    tests_run: int


def check(kit: Kit, runner: Runner, seconds: float) -> Checked:
    """Runs the public cases, and then generated inputs for so long."""
    found: dict[tuple[str, bool], Failure] = {}
    deadline, tests_run = time.monotonic() + seconds, 0

    def new_failures(test: KitTest, *, fresh: bool) -> list[Failure]:
        failures = _failures(kit, test, runner.run(test, fresh=fresh))
        return [each for each in failures if (each.what, bool(test.case)) not in found]

    for test in kit.tests:
        if test.case:
            failures, deadline = new_failures(test, fresh=False), time.monotonic() + seconds
        elif time.monotonic() < deadline:
            failures = new_failures(test, fresh=False)
        else:
            break
        tests_run += 1
        # Only what a fresh process shows is believed, though no time-out is sat through twice.
        if failures and runner.can_fork and failures[0].what != _SLOW:
            failures = new_failures(test, fresh=True)
            if not failures:  # so the fork was misled, perhaps by a file that was left open
                runner.skips_shutdown = False
        found.update(((each.what, bool(test.case)), each) for each in failures)
        if any(each.is_last for each in failures):
            break
    smallest: dict[str, Failure] = {}
    for failure in sorted(found.values(), key=lambda each: len(each.test.text)):
        smallest.setdefault(failure.what, failure)
    return Checked(list(smallest.values()), tests_run)


def _failures(kit: Kit, test: KitTest, outcome: Outcome) -> Iterator[Failure]:
    right, raised = test.right, outcome.raised
    expected = right.answer.shown()
    if outcome.ending == "time":
        observed = f"no answer in {min(kit.seconds, LONGEST_WAIT):g} s"
        if kit.seconds > LONGEST_WAIT:
            observed += f", though marking waits for {kit.seconds:g} s"
        yield Failure(_SLOW, test, expected, observed, is_last=True)
        return
    if outcome.ending == "output":
        yield Failure("too much output", test, expected, outcome.stdout, is_last=True)
        return
    given = _given(kit, test, outcome)
    compared = given
    if not right.is_strict:
        compared = given._replace(
            output=right.answer.output and given.output, error=right.answer.error and given.error
        )
    differences = answers.compare(right.answer, compared, right.ignore, right.lines).differences
    if differences and raised and raised.at_import:
        observed = f"{raised}\n{raised.site.strip()}"
        yield Failure("cannot be imported", test, "(no error)", observed, is_last=True)
    elif differences and given.error and not right.answer.error:
        # Which line a recursion reaches last is chance.
        site = raised.site if raised and raised.name != "RecursionError" else ""
        what = f"crash: {raised.name}{site}" if raised else "crash of the interpreter"
        yield Failure(what, test, expected, given.error)
    else:
        for what, wanted, observed in differences:
            yield Failure(f"{_subject(test)}: {what}", test, wanted, observed)


def _given(kit: Kit, test: KitTest, outcome: Outcome) -> Answer:
    raised, expects_error = outcome.raised, bool(test.right.answer.error)
    value = outcome.files.get(answers.VALUE_FILE, "") if test.feed == "call" else ""
    left = Answer(outcome.stdout, files=outcome.files, value=value)
    given = answers.of_run(left, raised, test.feed, test.cat)
    if raised and raised.is_own:
        return given._replace(error=f"{kit.error_class}: {raised.message}")
    if raised and kit.error_class and expects_error:
        return given._replace(error=f"{raised}\n(which is not your {kit.error_class})")
    if outcome.ending == "signal":
        return given._replace(error="(Python crashed)")
    return given


def _subject(test: KitTest) -> str:
    function = test.text.partition("(")[0].strip() if test.feed == "call" else ""
    return test.right.subject or (function if function.isidentifier() else test.group)
