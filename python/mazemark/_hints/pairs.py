"""Look for two small changes that cure a symptom together, where neither cures a test alone.

There are too many pairs to try them all. But the first of two mistakes often stops the code early,
or makes a part of it unreachable. So the first change is one with which a failing test runs more of
the code, and the second is any change that the test then reaches.
"""

import ast
from collections.abc import Sequence

from .._core.verdicts import Test
from .._mutation.mutants import Mutant
from .cures import Panel, places_run
from .experiments import STEPS_FOR_A_RUN, Result, Variant
from .spectrum import Spectrum

_MOST_MUTANTS = 160
_STEPS = 700_000
_MOST_FIRSTS_OF_A_LINE = 3
_FURTHER_TESTS, _MOST_PAIRS_WEIGHED = 3, 4


def first_of_a_pair(spectrum: Spectrum, mutants: Sequence[Mutant], panel: Panel) -> Variant | None:
    """Return the variant with the first change of a pair that fixes the symptom harmlessly."""
    if not spectrum.failing:
        return None
    variant, (test, *others) = spectrum.variant, _typical_first(spectrum)
    before = spectrum.failing[test]
    functions = {m.site.function for m in mutants if spectrum.reaches([m.site.place])}
    mutants = [m for m in mutants if m.site.function in functions and m not in variant.cures]
    is_stopped = (
        any(not spectrum.reaches([m.site.place]) for m in mutants) or not before.has_answered
    )
    if len(mutants) > _MOST_MUTANTS or not is_stopped:
        return None
    variant = variant._replace(code=variant.instrument(mutants))
    ended = [each.trace.steps for each in spectrum.failing.values() if not each.never_ends]
    most_steps = 3 * max(ended, default=0) + 500
    pairs = _pairs(variant, before, test, mutants, most_steps)
    for each in test, *others:
        results = _results(pairs, each, most_steps)
        pairs = [pair for pair, result in results if not result.faults]
    for pair in pairs[:_MOST_PAIRS_WEIGHED]:
        if panel.is_rid_of(spectrum.key, variant, pair):
            return pair._replace(cures=pair.cures[:-1])
    return None


def _typical_first(spectrum: Spectrum) -> list[Test]:
    """Return a few failing tests. The first is of medium size, so few pairs pass it by chance."""
    tests = list(spectrum.failing)
    middle = len(tests) // 2
    return [tests[middle], *(tests[:1] + tests[:middle:-1])[:_FURTHER_TESTS]]


def _pairs(
    variant: Variant, before: Result, test: Test, mutants: list[Mutant], most_steps: int
) -> list[Variant]:
    reached = [
        _with(variant, m) for m in mutants if before.trace.counts[m.site.place] and not _deletes(m)
    ]
    room, pairs, chosen = _STEPS, list[Variant](), list[Mutant]()

    def promise(tried: tuple[Variant, Result]) -> tuple[int, bool, bool]:
        first, result = tried
        return len(places_run(result)), result.has_answered, first.cures[-1].is_likely

    for first, result in sorted(_results(reached, test, most_steps), key=promise, reverse=True):
        line, counts = first.cures[-1].site.line, result.trace.counts
        is_crowded = sum(each.site.line == line for each in chosen) >= _MOST_FIRSTS_OF_A_LINE
        is_past_a_crash = not before.has_answered and before.faults.keys().isdisjoint(result.faults)
        if is_crowded or not (is_past_a_crash or places_run(result) - places_run(before)):
            continue
        seconds = [m for m in mutants if counts[m.site.place] and m.site.line != line]
        if (room := room - len(seconds) * (STEPS_FOR_A_RUN + result.trace.steps)) < 0:
            break
        chosen.append(first.cures[-1])
        pairs += (_with(first, second) for second in seconds)
    return pairs


def _deletes(mutant: Mutant) -> bool:
    """Return whether a mutant deletes a line, which avoids any crash there and proves nothing."""
    return isinstance(mutant.new, ast.Pass)


def _with(variant: Variant, mutant: Mutant) -> Variant:
    return variant._replace(cures=(*variant.cures, mutant))


def _results(variants: list[Variant], test: Test, most_steps: int) -> list[tuple[Variant, Result]]:
    """Run one test on variants that share their code."""
    wanted = {each.experiment(test, None, most_steps): each for each in variants}
    found = variants[0].runner.results(variants[0].code, wanted) if variants else {}
    return [(wanted[experiment], result) for experiment, result in found.items()]
