"""Attribute the failed marking tests to a submission's mistakes, by trying the cures on them.

A cure is a small change that fixes one mistake. This is the only step of a hunt that runs a marking
test. It comes last, and gives no example and no line, so what a student is shown of a mistake never
depends on a secret case.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from .._core.verdicts import Blame, Test
from .._hunt.probing import Prober
from .._mutation.mutants import Mutant
from .._store.documents import digest
from .experiments import Result, Variant

_MOST_STEPS = 50_000
_MOST_PROBES = 200


def name_of(cure: Mutant) -> str:
    """Return a name for the mistake that a change fixes. Changes to one line share a name."""
    return "{}:{}".format(*cure.site.line)


def digest_of(test: Test) -> int:
    return digest(test.group, test.trial.step, test.trial.input)


def blames(
    prober: Prober, cured: Variant, uncured: Collection[str], failed: Sequence[Test]
) -> dict[str, list[Blame]]:
    """Return the tests blamed on each mistake, by name. `uncured` has the other faults' keys."""
    probes, original = _probes(prober, failed), cured._replace(cures=())
    real = original.results((each for some in probes.values() for each in some), _MOST_STEPS)
    failing = [test for test, result in real.items() if result.faults]
    at_best = cured.results(failing, _MOST_STEPS)
    tests = [test for test in at_best if not at_best[test].never_ends]
    sizes = range(len(cured.cures) + 1)
    subsets = (some for size in sizes for some in combinations(cured.cures, size))
    results = {some: cured._replace(cures=some).results(tests, _MOST_STEPS) for some in subsets}
    names, found = [*dict.fromkeys(map(name_of, cured.cures)), *uncured], defaultdict(list)
    for test, its_probes in probes.items():
        wrong = [each for each in its_probes if each not in real or real[each].faults]
        if not wrong or not all(each in some for each in wrong for some in results.values()):
            continue
        parts = defaultdict[str, set[int]](set)
        for probe in wrong:
            outcomes = {cures: by_test[probe] for cures, by_test in results.items()}
            for name, part in _culprits(outcomes, uncured):
                parts[name].add(0 if test.rules.suite else part)
        for name in names:
            shares = (tuple(sorted(parts[each])) for each in (name, ""))
            found[name].append(Blame(digest_of(test), *shares))
    return found


def _probes(prober: Prober, failed: Sequence[Test]) -> dict[Test, list[Test]]:
    """Return what to trace for each test: the test itself, or the calls of a suite's test."""
    assignment, probes, room = prober.assignment, {}, _MOST_PROBES
    feeds = {feed.name: feed for feed in assignment.suites}
    for test in sorted(failed, key=lambda test: len(test.trial.input)):
        # A streak never has the withheld files.
        if room > 0 and (test.rules.suite or not test.trial.has_withheld_files):
            probes[test] = [test]
            if about := test.rules.suite:
                calls = (assignment.tests("", c.text) for c in feeds[test.group].calls_of(about))
                probes[test] = [each for some in calls for each in some if each.group == test.group]
            room -= len(probes[test])
    return probes


def _culprits(
    outcomes: dict[tuple[Mutant, ...], Result], uncured: Collection[str]
) -> Iterator[tuple[str, int]]:
    """Yield each mistake, or "" for an unknown one, with each part of a test that it fails.

    The `outcomes` are ordered from no cures to all of them.
    """
    real, *_, at_best = outcomes.values()
    met = tuple(cure for cure in max(outcomes, key=len) if real.trace.counts[cure.site.place])
    for part in (part for part, passed in enumerate(real.passed) if not passed):
        left = [key for key in at_best.faults if key in uncured]
        if at_best.passed[part]:
            needed, left = next(some for some, each in outcomes.items() if each.passed[part]), []
        elif not left and met and at_best.faults.keys() <= real.faults.keys():
            needed = met  # a nearly right cure is more likely than a mistake that never showed
        else:
            needed = next(some for some, each in outcomes.items() if each.faults == at_best.faults)
            left = left or [""]
        yield from ((name, part) for name in [*map(name_of, needed), *left])
