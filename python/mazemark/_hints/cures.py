"""Find a cure, a small change that fixes some failures, and examples of the failures left."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from .._core.verdicts import Finding, Suspect, Test
from .._hunt.probing import Prober, Tried
from .._mutation.mutants import Mutant
from .experiments import MOST_STEPS, Result, Variant
from .ranking import line_scores
from .search import MutantSearch
from .spectrum import Spectrum, sample, spread

_FAILING, _PASSING = 16, 10  # tests on the panel, for each kind of failure and group
_MOST_FAILING = 40
_FURTHER, _MOST_UNTRIED = 16, 160
_CANDIDATES = 4  # from each search
_HARM = 2  # breaking one test cancels out fixing this many
_SHRINKING_PASSES, _SMALLER_AT_ONCE = 3, 10

Results = dict[Test, Result]


class Cure(NamedTuple):
    variant: Variant
    """The changed code, whose last cure is the new one."""
    gain: int
    is_sure: bool
    """True if the cure breaks no test, and no test that runs it still has a fault that it fixes.

    Otherwise it may be only nearly right, or fix some tests by chance.
    """


class Panel:
    """The sample of the hunt's tests on which cures are tried. Their traces agree with the hunt."""

    def __init__(
        self, prober: Prober, original: Variant, findings: Sequence[Finding], untried: Iterable[str]
    ) -> None:
        self._prober, self._original = prober, original
        size = prober.assignment.size
        self._tried = {each.test: Tried(size(each.text), each.text) for each in findings}
        failing, passing = list[Test](), list[Test]()
        keys_of: dict[Test, frozenset[str]] = {}
        for (_, keys), tried in prober.met.items():
            (failing if keys else passing).extend(sample(tried, _FAILING if keys else _PASSING))
            self._tried |= tried
            keys_of |= dict.fromkeys(tried, keys)
        chosen = [*(each.test for each in findings), *spread(failing, _MOST_FAILING), *passing]
        # A common mistake ends the search early, before the inputs that would show a rarer one.
        further = {
            test: Tried(size(text), text)
            for text in spread(list(islice(untried, _MOST_UNTRIED)), _FURTHER)
            for test in prober.tests(text)
        }
        self._tried |= further
        traced = original.results([*chosen, *further])
        agreed = {
            test: each
            for test, each in traced.items()
            if each.faults.keys() == keys_of.get(test) or (test in further and not each.never_ends)
        }
        self._results: dict[tuple[Mutant, ...], Results] = {(): agreed}

    def results(self, variant: Variant) -> Results:
        """Return a variant's results. A test that never reaches its last cure is not run again."""
        if variant.cures not in self._results:
            *earlier, last = variant.cures
            before = self.results(variant._replace(cures=tuple(earlier)))
            met = [test for test in before if before[test].trace.counts[last.site.place]]
            spared = {test: before[test] for test in before if test not in met}
            self._results[variant.cures] = spared | variant.results(met)
        return self._results[variant.cures]

    def best_cure(self, variant: Variant, searches: Iterable[MutantSearch]) -> Cure | None:
        """Return the cure that fixes the most, among the best mutants of the searches."""
        promise = {}
        for search in searches:
            of_line = line_scores(search, variant.instrumenter)
            for mutant in search.best(_CANDIDATES):
                if mutant not in variant.cures and search.cures_a_test(mutant):
                    of_its_line = of_line.get(mutant.site.line, 0)
                    promise[mutant] = search.scores[mutant], mutant.is_likely, of_its_line
        ranked = sorted(promise, key=promise.__getitem__, reverse=True)[:_CANDIDATES]
        before, cures = self.results(variant), list[Cure]()
        for changed in variant.with_each(ranked):
            cure = _weighed(changed, before, self.results(changed))
            cures += [cure] * (cure.gain > 0)
            if cure.is_sure and cure.gain > 0:
                break
        return max(cures, key=lambda cure: (cure.is_sure, cure.gain), default=None)

    def is_rid_of(self, key: str, before: Variant, after: Variant) -> bool:
        """Return whether `after` shows the fault `key` on no test, and has no new faults."""
        old, new = self.results(before), self.results(after)
        return all(t in new and new[t].faults.keys() <= old[t].faults.keys() - {key} for t in old)

    def faults_left(self, variant: Variant) -> list[str]:
        """Return the keys of the faults that a variant still has, the commonest first."""
        tests, real = defaultdict(list), self.results(self._original)
        for test, result in self.results(variant).items():
            # A run that used to stop early may now just be long, rather than endless.
            is_long = result.never_ends and not (real[test].never_ends or self._is_small(test))
            for key in () if is_long else result.faults:
                tests[key].append(test)
        return sorted(tests, key=lambda key: -len(tests[key]))

    def spectrum(self, variant: Variant, finding: Finding) -> Spectrum:
        results, key = self.results(variant), finding.fault.key
        by_size = sorted(results, key=lambda test: self._tried[test].size)
        failing = [test for test in by_size if key in results[test].faults]
        passing = [test for test in by_size if key not in results[test].faults]
        return Spectrum(variant, finding, failing, passing)

    def unlike(self, spectrum: Spectrum) -> Iterator[Finding]:
        """Yield failures that run different code from the spectrum's first, least alike first."""
        variant, key = spectrum.variant, spectrum.key
        failing = {t: each for t, each in self.results(variant).items() if key in each.faults}
        by_places = {}
        for test in sorted(failing, key=lambda test: -self._tried[test].size):
            by_places[places_run(failing[test])] = test
        first = places_run(spectrum.first_failure)
        for places in sorted(
            by_places.keys() - {first}, key=lambda p: (-len(p ^ first), sorted(p))
        ):
            yield self._finding(by_places[places], failing[by_places[places]], key)

    def example(self, variant: Variant, key: str, cured: Variant | None = None) -> Finding | None:
        """Return a small input on which `variant` has a fault that `cured` does not have.

        Prefer an input on which the student's own code fails in exactly the same way.
        """

        def showing(tests: Sequence[Test]) -> list[Test]:
            real, seen = self._of(self._original, tests), self._of(variant, tests)
            tests = [t for t in real if real[t].faults and t in seen and key in seen[t].faults]
            after = self._of(cured, tests) if cured else {}
            return [t for t in tests if not cured or (t in after and key not in after[t].faults)]

        def showing_alone(tests: Sequence[Test]) -> list[Test]:
            real, seen = self._of(self._original, tests), self._of(variant, tests)
            return [t for t in showing(tests) if real[t].faults.get(key) == seen[t].faults[key]]

        for keep in showing_alone, showing:
            if tests := keep(list(self.results(variant))):
                test = self._shrunk(tests, keep)
                return self._finding(test, self._of(variant, [test])[test], key)
        return None

    def _is_small(self, test: Test) -> bool:
        """Return whether a test at least as large has finished well within the step limit."""
        return any(
            self._tried[other].size >= self._tried[test].size
            and result.has_answered
            and result.trace.steps < MOST_STEPS // 100
            for other, result in self.results(self._original).items()
        )

    def _of(self, variant: Variant, tests: Sequence[Test]) -> Results:
        known = self.results(variant)
        found = known | variant.results(test for test in tests if test not in known)
        return {test: found[test] for test in tests if test in found}

    def _shrunk(self, tests: list[Test], keep: Callable[[Sequence[Test]], list[Test]]) -> Test:
        """Shrink the smallest of the tests, with a streak for each pass."""
        assignment = self._prober.assignment
        best = min(tests, key=lambda test: self._tried[test].size)
        for _ in range(_SHRINKING_PASSES):
            smaller = {
                test: Tried(assignment.size(text), text)
                for text in islice(assignment.smaller(self._tried[best].text), _SMALLER_AT_ONCE)
                for test in self._prober.tests(text)
                if test.group == best.group
            }
            self._tried |= smaller
            if not (kept := keep(list(smaller))):
                break
            best = kept[0]
        return best

    def _finding(self, test: Test, result: Result, key: str) -> Finding:
        return Finding(result.faults[key], self._tried[test].text, test, result.trace.observation)


def _weighed(variant: Variant, before: Results, after: Results) -> Cure:
    site, gain, harmed = variant.cures[-1].site, 0, 0
    helped, left, new_faults = set[str](), set[str](), set[str]()
    for test, old in before.items():
        if not old.trace.counts[site.place]:
            continue
        now = after[test].faults.keys() if test in after else {""}
        helped |= old.faults.keys() - now
        left |= now & old.faults.keys()
        if not (fresh := now - old.faults.keys()):
            gain += len(old.faults.keys() - now)
        elif old.has_answered:
            harmed += 1
        elif not _crashes_at(old, site.line):  # a crash there may have hidden another fault
            new_faults |= fresh
    return Cure(variant, gain - _HARM * harmed, not (harmed or new_faults or helped & left))


def _crashes_at(result: Result, line: Suspect) -> bool:
    raised = result.trace.observation.raised
    return bool(raised and raised.frames and raised.frames[-1][:2] == line)


def places_run(result: Result) -> frozenset[int]:
    return frozenset(place for place, count in enumerate(result.trace.counts) if count)
