"""Choose the student's lines to suspect, for each symptom that a hunt has found.

1. The spectrum. Some of the hunt's tests are traced: those with the symptom, and those without.
   Ochiai's formula scores each line by how nearly it is run by all of the first and none of the
   second. That finds a wrong branch, but cannot tell apart lines that every test runs.
2. Experiments. Mutants of the lines that the smallest failing test runs are tried, one at a
   time: `<` for `<=`, another variable, a statement left out. A mutant helps a failing test fully
   if it cures it, and in part if it alters the piece of the output that is wrong. The same formula
   then scores the mutant, by the failing tests that it helps and the passing ones that it harms.
   This is the idea of mutation-based fault localisation. No mutant is ever shown, or kept.
3. A line's score is that of its best mutant, with shares of its spectrum and of its neighbours'
   best. The line that raised an exception gains, and so does one that an endless loop repeats.

The experiments end once a mutant cures all the failing tests and harms none, or at a budget that is
counted in steps of the code, so that the hints are the same on any machine.
"""

from collections.abc import Iterator
from dataclasses import replace

from .._assignment.assignment import Assignment
from .._core import streaks
from .._core.notebooks import runnable
from .._core.runs import Files
from .._core.source import module_file
from .._core.verdicts import FaultKind, Finding, Suspect
from .._hunt.probing import Prober
from .._mutation.instrumenting import Instrumenter
from .._mutation.mutants import Mutant, mutants
from .._util.errors import GraderError
from .contrast import correction
from .experiments import ExperimentRunner
from .search import MutantSearch
from .spectrum import Spectrum

MOST_LINES = 5
_STEPS = 4_000_000
# What each of these can add to a line's score. A mutant that cures gives 1.
_SPECTRUM, _NEIGHBOUR, _RAISED, _REPEATED = 0.6, 0.25, 0.4, 0.5


def with_suspects(
    prober: Prober, files: Files, findings: list[Finding], deadline: float
) -> list[Finding]:
    """Return the findings with their suspect lines. `files` are the files that the prober runs."""
    traced = list(filter(_may_have_a_line, findings))
    if not traced or not streaks.ARE_POSSIBLE:
        return findings
    own = _students_files(files, prober.assignment)
    try:
        lines = dict(_suspects(prober, own, traced, deadline))
    except (RecursionError, SyntaxError, GraderError):
        # Code that cannot be instrumented, or that upsets its runner once changed, has no hints.
        return findings
    return [replace(finding, lines=lines.get(finding.fault.key, ())) for finding in findings]


def _may_have_a_line(finding: Finding) -> bool:
    kind, raised = finding.fault.kind, finding.observation.raised
    # The test's own code crashes if what it calls is missing.
    is_outside = kind is FaultKind.CRASH and raised and not raised.frames
    return kind not in (FaultKind.IMPORT, FaultKind.DENIAL) and not is_outside


def _students_files(files: Files, assignment: Assignment) -> Files:
    """Return the files that the assignment does not provide, the module first."""
    module, provided = module_file(assignment.scheme.module), assignment.provided
    files = {name: runnable(code) for name, code in files.items() if provided.get(name) != code}
    return dict(sorted(files.items(), key=lambda file: (file[0] != module, file[0])))


def _suspects(
    prober: Prober, files: Files, findings: list[Finding], deadline: float
) -> Iterator[tuple[str, tuple[Suspect, ...]]]:
    instrumenter, runner = Instrumenter(files), ExperimentRunner(prober, deadline)
    code = instrumenter.instrument()
    spectra = [Spectrum(finding, prober, runner, code) for finding in findings]
    spectra = [spectrum for spectrum in spectra if spectrum.failing]
    corrections = [correction(finding.fault) for finding in findings]
    places = instrumenter.lines
    run = {line.file for line in places for spectrum in spectra if spectrum.reaches(places[line])}
    sites = [site for site in instrumenter.sites if site.line.file in run]
    # Changed code could do anything, such as remove the wrong file, so it only ever runs confined.
    to_try = mutants(sites, corrections) if prober.setup.confined else []
    searches = [MutantSearch(spectrum, instrumenter, to_try, runner) for spectrum in spectra]
    _search_in_rotation(searches, runner)
    for search in searches:
        yield search.spectrum.key, _likeliest(_scores(search, instrumenter))


def _search_in_rotation(searches: list[MutantSearch], runner: ExperimentRunner) -> None:
    tried = set[Mutant]()
    while unfinished := [search for search in searches if not search.is_over]:
        for search in unfinished:
            if runner.steps > _STEPS or not runner.can_run:
                return
            search.try_batch({lead for other in searches for lead in other.leads()}, tried)


def _scores(search: MutantSearch, instrumenter: Instrumenter) -> dict[Suspect, float]:
    """Score the lines against which there is some evidence."""
    spectrum, by_mutants = search.spectrum, search.line_scores()
    trace = spectrum.first_failure.trace
    raised, most_runs = trace.observation.raised, max(trace.counts, default=0)
    raised_at = raised.frames[-1][:2] if raised and raised.frames else None
    lines = sorted(line for line, places in instrumenter.lines.items() if spectrum.reaches(places))
    scores = {}
    for at, line in enumerate(lines):
        places = instrumenter.lines[line]
        neighbours = [*lines[max(at - 1, 0) : at], *lines[at + 1 : at + 2]]
        score = by_mutants[line] + _NEIGHBOUR * max(
            (by_mutants[other] for other in neighbours if other.file == line.file), default=0
        )
        if line == raised_at:
            score += _RAISED
        if trace.observation.never_ends:
            score += _REPEATED * max(trace.counts[place] for place in places) / most_runs
        suspicion = max(spectrum.suspicions[place] for place in places)
        if score or spectrum.stands_out(suspicion):
            scores[line] = score + _SPECTRUM * suspicion
    return scores


def _likeliest(scores: dict[Suspect, float]) -> tuple[Suspect, ...]:
    """Return the top lines, except those that tie with many others and so would be noise."""
    ranked = sorted(scores, key=lambda line: -scores[line])
    crowded = scores[ranked[2 * MOST_LINES]] if len(ranked) > 2 * MOST_LINES else 0
    return tuple(line for line in ranked[:MOST_LINES] if scores[line] > crowded)
