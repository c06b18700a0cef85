"""Run versions of one submission within a budget, and find which is closest to correct."""

import time
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._core.runs import Files, Observation, Setup, Trial
from .._core.suites.running import SuiteMemory
from .._core.verdicts import IMPORT_TEST, FaultKind, Outcome, Test
from .._marks.rules import Worth
from .._sandbox.runners import hosted
from .source import Source, sources_of

SYNTAX_ERRORS = "SyntaxError", "IndentationError", "TabError"

_GRADINGS = 6  # a search may run the tests this many times; marking the fix takes one more
_FEWEST_RUNS = 200  # with few tests, a grading's time is mostly its start
_RUNS_FOR_A_VERSION = 3  # to compile it, and load its libraries
_MOST_SAMPLES = 12
# A wrong edit can make an endless loop, so the search does not wait for slow tests.
_IMPORT_SECONDS, _TEST_SECONDS = 3, 0.5
_RUNS_FOR_A_TIME_OUT = 20


class Task(NamedTuple):
    """The tests for a rescue, which are the same for every submission of one grading."""

    tests: list[Test]
    """The tests that earn marks. They may be secret, so no fix takes any text from them."""
    open_tests: list[Test]
    void: frozenset[int] = frozenset()


class OutOfRunsError(Exception):
    """The budget of runs is used up."""


class Version:
    """One version of a submission's files, and its results. It has none if it fails to import."""

    def __init__(
        self,
        files: Files,
        modules: Sequence[str],
        at_import: Observation,
        outcomes: Sequence[Outcome] = (),
    ) -> None:
        self.files, self._modules, self.at_import = files, modules, at_import
        self.is_importable = at_import.ending == "exit" and not at_import.raised
        self.outcomes = outcomes if self.is_importable else ()

    @cached_property
    def sources(self) -> dict[str, Source]:
        return sources_of(self.files, self._modules)


class VersionRunner:
    def __init__(self, assignment: Assignment, setup: Setup, task: Task) -> None:
        self.assignment, self.setup, self.open_tests = assignment, setup, task.open_tests
        self.tests, self._void = task.tests, task.void
        self.sentences = assignment.sentences([*task.tests, *task.open_tests])
        self._worth = Worth(assignment.scheme, task.tests, assignment.parts)
        self._latest: tuple[Files, SuiteMemory] = {}, SuiteMemory()
        self._runs_left = max(_GRADINGS * len(task.tests), _FEWEST_RUNS)
        self._test_seconds = _TEST_SECONDS

    def outcome(self, test: Test, observation: Observation) -> Outcome:
        return Outcome(test, observation, self.assignment.judge(test, observation))

    def failures(self, version: Version) -> list[Outcome]:
        """Return the failed tests that are not void, the smallest input first."""
        counted = (run for index, run in enumerate(version.outcomes) if index not in self._void)
        failed = (outcome for outcome in counted if not all(outcome.verdict.passed))
        return sorted(failed, key=lambda outcome: len(outcome.test.trial.input))

    def marks(self, version: Version) -> Fraction:
        passed = [
            (True,) * len(outcome.verdict.passed) if index in self._void else outcome.verdict.passed
            for index, outcome in enumerate(version.outcomes)
        ]
        return sum(self._worth.group_marks(passed).values(), Fraction())

    def is_perfect(self, version: Version) -> bool:
        return version.is_importable and not self.failures(version)

    def observe(self, files: Files, trial: Trial) -> Observation:
        self._spend(1)
        seconds = _IMPORT_SECONDS if trial == IMPORT_TEST.trial else self._test_seconds
        if files != self._latest[0]:
            self._latest = files, SuiteMemory()
        with hosted(self.setup, self.assignment.as_run(files), self._latest[1]) as run:
            observation = run(trial, min(seconds, self.setup.limits.seconds))
        if observation.never_ends:
            self._runs_left -= _RUNS_FOR_A_TIME_OUT
        return observation

    def run(self, files: Files, test: Test) -> Outcome:
        return self.outcome(test, self.observe(files, test.trial))

    def if_better(self, files: Files, base: Version, best: Version) -> Version | None:
        """Return the version with these files, if it beats `best` and breaks nothing in `base`."""
        version = self.imported(files)
        if not version.is_importable:
            return version if self._rank(version) > self._rank(best) else None
        if best.is_importable and not self._does_better_on_a_few(files, base, best):
            return None
        version = self.tested(version, base)
        # A first edit need only do better on those few tests, since it may expose a hidden crash.
        is_a_step = best is base and base.is_importable
        is_better = is_a_step or self._rank(version) > self._rank(best)
        return version if version.outcomes and is_better else None

    def tested(self, version: Version, base: Version) -> Version:
        """Return the version with its outcomes, or with none if it breaks a test.

        The smallest inputs run first. After the first time-out, the rest keep their outcomes from
        `base`.
        """
        if not version.is_importable:
            return version
        before, outcomes = dict(enumerate(base.outcomes)), {}
        slow: Observation | None = None
        for index, test in sorted(enumerate(self.tests), key=lambda pair: len(pair[1].trial.input)):
            old = before.get(index)
            if old and old.observation.timed_out:
                outcomes[index] = old
                continue
            seen = slow or self.observe(version.files, test.trial)
            if seen.timed_out:
                slow, outcomes[index] = seen, old or self.outcome(test, seen)
                continue
            outcomes[index] = self.outcome(test, seen)
            if old and index not in self._void and self._is_harm(old, outcomes[index]):
                return version
        in_order = [outcome for _, outcome in sorted(outcomes.items())]
        return Version(version.files, self.assignment.scheme.modules, version.at_import, in_order)

    def imported(self, files: Files) -> Version:
        self._spend(_RUNS_FOR_A_VERSION)
        start = time.monotonic()
        at_import = self.observe(files, IMPORT_TEST.trial)
        self._test_seconds = _TEST_SECONDS + time.monotonic() - start  # each test imports it too
        return Version(files, self.assignment.scheme.modules, at_import)

    def _does_better_on_a_few(self, files: Files, base: Version, best: Version) -> bool:
        """Try the smallest test of each fault, and let the first that goes differently decide."""
        samples: dict[tuple[str, str], Outcome] = {}
        for failure in self.failures(best):
            if failure.observation.never_ends and best is base:
                continue  # no slip causes a time-out, though an alternative edit can
            for fault in failure.verdict.faults:
                samples.setdefault((failure.test.group, fault.key), failure)
        distinct = {failure.test.trial: failure for failure in samples.values()}
        for before in islice(distinct.values(), _MOST_SAMPLES):
            after = self.run(files, before.test)
            if _distance(after) != _distance(before):
                return _distance(after) < _distance(before)
        return False

    def _is_harm(self, before: Outcome, after: Outcome) -> bool:
        """Return whether the test now fails a part that it passed, or has lost a line of output."""
        parts = zip(before.verdict.passed, after.verdict.passed, strict=True)
        if any(had and not has for had, has in parts):
            return True
        if all(after.verdict.passed) or after.observation.raised:
            return False  # a run that is cut short may have printed only a debugging line
        texts = before.observation.stdout, after.test.answer.output
        return len(after.observation.stdout.splitlines()) < min(len(t.splitlines()) for t in texts)

    def _rank(self, version: Version) -> tuple[Fraction | int, ...]:
        """Return a sort key that is higher the closer the version is to correct."""
        if version.is_importable:
            by_kind = zip(_Distance(), *map(_distance, self.failures(version)), strict=True)
            return 2, self.marks(version), *(-sum(counts) for counts in by_kind)
        raised = version.at_import.raised
        stage = 0 if raised and raised.name in SYNTAX_ERRORS else 1
        return stage, *(line for _, line, _ in (raised.frames if raised else ()))

    def _spend(self, runs: int) -> None:
        self._runs_left -= runs
        if self._runs_left < 0:
            raise OutOfRunsError


class _Distance(NamedTuple):
    """The distance of a test from passing. A fix can turn one kind of error into a later kind."""

    name_errors: int = 0
    attribute_errors: int = 0
    other_breakdowns: int = 0
    wrong_words: int = 0


def _distance(outcome: Outcome) -> _Distance:
    verdict, raised = outcome.verdict, outcome.observation.raised
    if all(verdict.passed):
        return _Distance()
    if any(fault.kind is not FaultKind.ANSWER for fault in verdict.faults):
        match raised and raised.name:
            case "NameError":
                return _Distance(name_errors=1)
            case "AttributeError":
                return _Distance(attribute_errors=1)
        return _Distance(other_breakdowns=1)
    words = 1  # even if only their order is wrong
    for fault in verdict.faults:
        expected, observed = _words(fault.expected), _words(fault.observed)
        words += (expected - observed).total() + (observed - expected).total()
    return _Distance(wrong_words=words)


def _words(text: str) -> Counter[str]:
    return Counter(text.replace("\n", " ").split(" "))
