"""Separate a submission's mistakes, so that each gets exactly one feedback card.

Symptoms that one small change (a cure) fixes are one mistake. With that change switched on,
whatever still fails is another mistake, even if it has the same symptom. It gets its own example
and search, and so on. A change that fixes only some tests may do so by chance. So it is trusted
only if the other tests never run it, or if a further change fixes them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from .._core import streaks
from .._core.runs import Files
from .._core.verdicts import FaultKind, Finding, Mistake, Test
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
_MOST_OTHER_EXAMPLES = 2  # the examples to search if no change fixes the first


class _Symptom(NamedTuple):
    real: Finding
    """The finding for the student's own code."""
    seen: Finding
    """The finding for the same test, with the earlier cures switched on."""
    search: MutantSearch | None = None
    cure: Mutant | None = None


class _State(NamedTuple):
    symptoms: list[_Symptom]
    variant: Variant

    @property
    def searches(self) -> list[MutantSearch]:
        """The searches of the symptoms that have no cure yet."""
        return [each.search for each in self.symptoms if each.search and not each.cure]


def with_mistakes(
    prober: Prober,
    files: Files,
    findings: list[Finding],
    untried: Iterable[str],
    failed: Sequence[Test],
    deadline: float,
) -> list[Finding]:
    """Return the findings with their suspect lines and mistakes, and any findings that they hid.

    `files` are the files that the prober runs, and `failed` are the marking tests that they fail.
    `untried` are the inputs that the search did not reach, as it had found enough failures.
    """
    traced = list(filter(_may_have_a_line, findings))
    if not traced or not streaks.ARE_POSSIBLE:
        return findings
    try:
        localiser = Localiser(prober, files, traced, deadline)
        found = list(_Separation(prober, localiser, traced, untried).findings(failed))
    except (RecursionError, SyntaxError, GraderError):
        # Code that cannot be instrumented, or that breaks its test runner once changed, gets no
        # hints.
        return findings
    # The failures keep the order in which they were found, and any that they hid come last.
    places = {each.fault.key: at for at, each in enumerate(findings)}
    untraced = (each for each in findings if not _may_have_a_line(each))
    return sorted([*untraced, *found], key=lambda each: places.get(each.fault.key, len(places)))


def _may_have_a_line(finding: Finding) -> bool:
    kind, raised = finding.fault.kind, finding.observation.raised
    # The test's own code crashes if what it calls is missing.
    is_outside = kind is FaultKind.CRASH and raised and not raised.frames
    return kind not in (FaultKind.IMPORT, FaultKind.DENIAL) and not is_outside


class _Separation:
    def __init__(
        self, prober: Prober, localiser: Localiser, findings: list[Finding], untried: Iterable[str]
    ) -> None:
        self._prober, self._localiser, self._findings = prober, localiser, findings
        self._untried = untried

    def findings(self, failed: Sequence[Test]) -> Iterator[Finding]:
        symptoms, variant = self._separated()
        uncured = {each.seen.fault.key for each in symptoms if not each.cure}
        blamed = blames(self._prober, variant, uncured, failed) if variant.cures else {}
        examples, shown = set(), defaultdict[str, set[str]](set)
        for real, seen, search, cure in symptoms:
            name, example = name_of(cure) if cure else seen.fault.key, (real.test, real.fault.key)
            is_hidden = example in examples or seen.fault.key != real.fault.key
            if seen.fault.key in shown[name] or (is_hidden and shown[name]):
                continue  # a second change to one line
            examples.add(example)
            shown[name].add(seen.fault.key)
            mistake = Mistake(name, tuple(blamed.get(name, ())), bool(cure), is_hidden)
            lines = self._localiser.lines(seen if is_hidden else real, search, cure)
            if is_hidden and cure:  # its card has no traceback to agree with
                lines = (cure.site.line,)
            yield replace(real, lines=lines, mistake=mistake if variant.cures else None)

    def _separated(self) -> _State:
        """Return the symptoms, and the code with the cures that can be trusted."""
        localiser = self._localiser
        searches = localiser.search(localiser.spectra)
        symptoms = [_Symptom(f, f, s) for f, s in zip(self._findings, searches, strict=True)]
        state = _State(symptoms, localiser.original)
        if not any(search and search.scores for search in searches):
            return state
        self._panel = Panel(self._prober, localiser.original, self._findings, self._untried)
        state = self._with_cures(state)
        if first := self._first_of_a_pair(state):
            paired = self._with_cures(self._after(state, first))
            state = paired if paired.variant.cures != first.cures else state
        return state

    def _with_cures(self, state: _State) -> _State:
        """Add one cure after another, for as long as they can be trusted."""
        while cure := self._next_cure(state):
            after = self._after(state, cure.variant)
            if not cure.is_sure:
                second = self._next_cure(after, from_other_examples=False)
                if not (second and second.is_sure):
                    break
                after = self._after(after, second.variant)
            state = after
        return state

    def _next_cure(self, state: _State, *, from_other_examples: bool = True) -> Cure | None:
        if len(state.variant.cures) == _MOST_CURES:
            return None
        cure = self._panel.best_cure(state.variant, state.searches)
        if from_other_examples and not (cure and cure.is_sure):
            searches = *state.searches, *self._others(state.searches)
            cure = self._panel.best_cure(state.variant, searches)
        return cure

    def _first_of_a_pair(self, state: _State) -> Variant | None:
        has_room = len(state.variant.cures) + 2 <= _MOST_CURES and self._localiser.can_search
        if not (has_room and state.searches):
            return None
        spectrum = self._panel.spectrum(state.variant, state.searches[0].spectrum.finding)
        return first_of_a_pair(spectrum, self._localiser.mutants, self._panel)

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

    def _after(self, state: _State, after: Variant) -> _State:
        """Assign a new cure to the symptoms that it fixes, and add the symptoms that remain."""
        symptoms, before = state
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
        kept += (each._replace(search=s) for each, s in zip(left, searches, strict=True))
        return _State(kept, after)

    def _may_go_on(self, variant: Variant, key: str) -> bool:
        return key in self._panel.faults_left(variant)[:_MOST_NEW_SYMPTOMS]

    def _confirmed(self, seen: Finding | None) -> _Symptom | None:
        """Return the symptom, if the student's code also fails its test in a separate process."""
        if not (seen and (real := self._prober.probe(seen.text, seen.test))):
            return None
        return _Symptom(real.get(seen.fault.key) or list(real.values())[-1], seen)
