"""The cache keys of the evidence. Each is a digest of what decides a result, besides the files.

The interpreter, its packages and the grader's own source are left out on purpose. A marker who
installs something, or upgrades, must be able to change one mark without running the class again.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from .._assignment.assignment import Assignment
from .._core.runs import Setup, Trial
from .._core.verdicts import Test
from .documents import digest, identify

_JUDGING = 2  # increase this when a comparison is fixed, so that everything is judged again


def trial_keys(setup: Setup, tests: Iterable[Test], *, fresh: bool) -> list[int]:
    conditions = {False: _conditions(setup), True: _conditions(replace(setup, withheld=()))}
    plan_key = cache(digest)  # a file's tests share their plan

    def key(trial: Trial) -> int:
        start = conditions[trial.has_withheld_files], fresh, setup.command_of(trial)
        if trial.step:
            return digest(*start, plan_key(trial.fed), trial.step, trial.whole and key(trial.whole))
        return digest(*start, trial.fed, trial.reads)

    return [key(test.trial) for test in tests]


def verdicts_key(assignment: Assignment, tests: Sequence[Test], trials: Sequence[int]) -> int:
    judged = [(test.group, test.expected, test.answer, test.rules) for test in tests]
    return digest(_JUDGING, _hooks(assignment), assignment.bans, trials, judged)


def hunt_key(assignment: Assignment, setup: Setup) -> int:
    scheme = assignment.scheme
    sources = _files(assignment, scheme.generator, *scheme.model_paths.values())
    groups = {
        name: [setup.commands[name], feed.group.raises, feed.stated_rules]
        for name, feed in assignment.feeds.items()
    }
    habits = {repr(topic): replace(h.rules, subject="") for topic, h in assignment.habits.items()}
    parts = _JUDGING, _conditions(setup), _hooks(assignment), scheme.like, sources, groups, habits
    if not assignment.derives:
        return digest(*parts)
    cases = [(t.group, t.trial.input, assignment.is_public(t.case)) for t in assignment.live_tests]
    suites = _files(assignment, *(path for feed in assignment.suites for path in feed.files))
    return digest(*parts, cases, suites)


def unpolled_key(assignment: Assignment, hunt: int) -> int:
    """Return the key under which findings wait for the class's poll, if they need one."""
    return digest(hunt, "unpolled") if assignment.derives else hunt


def _conditions(setup: Setup) -> int:
    return digest(replace(setup, commands={}, hidden=()))


def _hooks(assignment: Assignment) -> list[object]:
    scheme = assignment.scheme
    checkers = (group.check_file for group in scheme.tested.values())
    return [scheme.assignment, scheme.options, _files(assignment, scheme.assignment, *checkers)]


def _files(assignment: Assignment, *names: str) -> list[int]:
    return [identify(assignment.scheme.files.get(name, b"")) for name in names]
