"""Tell a submission's mistakes apart, so that one makes one card and two make two.

Symptoms that one small change cures are one mistake. With that change switched on, whatever still
fails is another mistake, even if it has the same symptom. It gets an example and a search of its
own, and so on. A change that cures only some tests may do so by chance. So it is believed only if
it harms none of several that pass, or if a further change cures the rest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from .._core import streaks
from .._core.runs import Files
from .._core.verdicts import Fault, FaultKind, Finding, Mistake, Test
from .._hunt.probing import Prober
from .._mutation.mutants import Mutant
from .._util.errors import GraderError
from .blaming import blames, name_of
from .cures import Cure, Panel
from .experiments import Variant
from .pairs import first_of_a_pair
from .search import MutantSearch
from .spectrum import MOST_STEPS_OF_A_FINDING
from .suspects import Localiser

_MOST_CURES = 3
_MOST_NEW_SYMPTOMS = 2  # after each cure
_MOST_OTHER_EXAMPLES = 2  # that are searched, if no change cures the first


class _Symptom(NamedTuple):
    real: Finding
    """This is what the student's own code does."""
    seen: Finding
    """This is the same test with the earlier cures switched on."""
    search: MutantSearch | None = None
    cure: Mutant | None = None


def with_mistakes(
    prober: Prober, files: Files, findings: list[Finding], failed: Sequence[Test], deadline: float
) -> list[Finding]:
    """Return the findings with their suspect lines and their mistakes, and any that they hid.

    `files` are the files that the prober runs, and `failed` are the marking tests that they fail.
    """
    traced = list(filter(_may_have_a_line, findings))
    if not traced or not streaks.ARE_POSSIBLE:
        return findings
    try:
        localiser = Localiser(prober, files, traced, deadline)
        found = list(_Separation(prober, localiser, traced).findings(failed))
    except (RecursionError, SyntaxError, GraderError):
        # Code that cannot be instrumented, or that upsets its runner once changed, has no hints.
        return findings
    return [each for each in findings if not _may_have_a_line(each)] + found


def _may_have_a_line(finding: Finding) -> bool:
    kind, raised = finding.fault.kind, finding.observation.raised
    # The test's own code crashes if what it calls is missing.
    is_outside = kind is FaultKind.CRASH and raised and not raised.frames
    return kind not in (FaultKind.IMPORT, FaultKind.DENIAL) and not is_outside


def _is_alike(one: Fault, other: Fault) -> bool:
    is_an_answer = one.kind is FaultKind.ANSWER
    return one.key == other.key and (one.observed == other.observed or not is_an_answer)


class _Separation:
    def __init__(self, prober: Prober, localiser: Localiser, findings: list[Finding]) -> None:
        self._prober, self._localiser, self._findings = prober, localiser, findings

    def findings(self, failed: Sequence[Test]) -> Iterator[Finding]:
        symptoms, variant = self._separated()
        uncured = {each.seen.fault.key for each in symptoms if not each.cure}
        blamed = blames(self._prober, variant, uncured, failed) if variant.cures else {}
        examples = set()
        for real, seen, search, cure in symptoms:
            name, example = name_of(cure) if cure else seen.fault.key, (real.test, real.fault.key)
            is_hidden = example in examples or not _is_alike(seen.fault, real.fault)
            hidden_as = seen.fault.what if is_hidden else ""
            examples.add(example)
            mistake = Mistake(name, tuple(blamed.get(name, ())), hidden_as)
            lines = self._localiser.lines(seen if hidden_as else real, search, cure)
            yield replace(real, lines=lines, mistake=mistake if variant.cures else None)

    def _separated(self) -> tuple[list[_Symptom], Variant]:
        """Return the symptoms, and the code with the cures that can be believed."""
        localiser, variant, is_sure = self._localiser, self._localiser.original, True
        searches = localiser.search(localiser.spectra)
        symptoms = [_Symptom(f, f, s) for f, s in zip(self._findings, searches, strict=True)]
        believed = symptoms, variant
        if not any(search and search.scores for search in searches):
            return believed
        self._panel = panel = Panel(self._prober, variant, self._findings)
        while len(variant.cures) < _MOST_CURES:
            begun = [each.search for each in symptoms if each.search and not each.cure]
            if not (cure := next(filter(None, self._cures(variant, begun)), None)):
                break
            symptoms, variant = self._after(symptoms, variant, cure.variant), cure.variant
            is_sure &= cure.is_sure
            if is_sure or not panel.faults_left(variant):
                believed = symptoms, variant
        return believed

    def _cures(self, variant: Variant, searches: list[MutantSearch]) -> Iterator[Cure | None]:
        """Try the ways of finding a cure, the cheapest first."""
        panel, localiser = self._panel, self._localiser
        yield panel.best_cure(variant, searches)
        yield panel.best_cure(variant, self._others(searches))
        if searches and localiser.can_search and len(variant.cures) + 2 <= _MOST_CURES:
            spectrum = panel.spectrum(variant, searches[0].spectrum.finding)
            yield first_of_a_pair(spectrum, localiser.mutants, panel) if spectrum.failing else None

    def _others(self, searches: list[MutantSearch]) -> list[MutantSearch]:
        """Search from other examples, since two mistakes together may spoil the first."""
        if not self._localiser.can_search:
            return []
        spectra = (
            self._panel.spectrum(search.spectrum.variant, finding)
            for search in searches
            for finding in self._panel.unlike(search.spectrum)
        )
        chosen = list(islice(spectra, _MOST_OTHER_EXAMPLES))
        return list(filter(None, self._localiser.search(chosen)))

    def _after(self, symptoms: list[_Symptom], before: Variant, after: Variant) -> list[_Symptom]:
        """Give a new cure its symptoms, and add those that are left."""
        cure, panel, kept = after.cures[-1], self._panel, []
        tests = [each.seen.test for each in symptoms if not each.cure]
        old, new = (each.results(tests, MOST_STEPS_OF_A_FINDING) for each in (before, after))
        for each in symptoms:
            test, key = each.seen.test, each.seen.fault.key
            if each.cure or not (test in old and test in new and key in old[test].faults):
                kept.append(each)
            elif key not in new[test].faults:
                kept.append(each._replace(cure=cure))
            elif old[test].faults[key] == new[test].faults[key] or not self._may_go_on(after, key):
                kept.append(each)
            # Otherwise this example shows two mistakes, and each will get one of its own.
        if not any(each.cure is cure for each in kept):
            examples = (panel.example(before, key, after) for key in panel.faults_left(before))
            # The first change of a pair cures nothing, and belongs to the first example.
            first = next(each for each in symptoms if each.search and not each.cure)
            cured = next(filter(None, map(self._confirmed, examples)), first)
            kept = [*(each for each in kept if each is not cured), cured._replace(cure=cure)]
        known = {each.seen.fault.key for each in kept if not each.cure}
        keys = [key for key in panel.faults_left(after) if key not in known]
        examples = (panel.example(after, key) for key in keys[:_MOST_NEW_SYMPTOMS])
        left = list(filter(None, map(self._confirmed, examples)))
        searches = self._localiser.search([panel.spectrum(after, each.seen) for each in left])
        return kept + [each._replace(search=s) for each, s in zip(left, searches, strict=True)]

    def _may_go_on(self, variant: Variant, key: str) -> bool:
        return key in self._panel.faults_left(variant)[:_MOST_NEW_SYMPTOMS]

    def _confirmed(self, seen: Finding | None) -> _Symptom | None:
        """Return the symptom, if the student's code fails its test in a process of its own."""
        if not (seen and (real := self._prober.probe(seen.text, seen.test))):
            return None
        return _Symptom(real.get(seen.fault.key) or list(real.values())[-1], seen)
