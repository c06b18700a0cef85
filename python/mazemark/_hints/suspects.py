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
   best.
4. The first line is marked for the student, so it must be a safe bet. Where the run broke down, it
   is the line of the traceback, unless a mutant of another is a cure. Otherwise it must have a cure
   or a clear lead, or there are no lines.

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
from .._mutation.mutants import Correction, Mutant, Site, mutants
from .._util.errors import GraderError
from .beginners import beginners_mutants
from .breakdowns import breakdown_in, endless_loop
from .contrast import correction
from .experiments import ExperimentRunner
from .ranking import ranked_lines
from .search import MutantSearch
from .spectrum import Spectrum

_STEPS = 4_000_000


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
    to_try = _mutants(sites, corrections) if prober.setup.confined else []
    searches = {each.key: MutantSearch(each, instrumenter, to_try, runner) for each in spectra}
    _search_in_rotation(list(searches.values()), runner)
    for finding in findings:
        key, breakdown = finding.fault.key, breakdown_in(finding, files, instrumenter.sites)
        if search := searches.get(key):
            breakdown = breakdown or endless_loop(search.spectrum.first_failure.trace, sites)
            yield key, ranked_lines(search, instrumenter, breakdown)
        elif breakdown:
            yield key, (breakdown.line,)


def _mutants(sites: list[Site], corrections: list[Correction]) -> list[Mutant]:
    usual = mutants(sites, corrections)
    return beginners_mutants(sites, len(usual)) + usual  # of equals, the first goes on


def _search_in_rotation(searches: list[MutantSearch], runner: ExperimentRunner) -> None:
    tried = set[Mutant]()
    while unfinished := [search for search in searches if not search.is_over]:
        for search in unfinished:
            if runner.steps > _STEPS or not runner.can_run:
                return
            search.try_batch({lead for other in searches for lead in other.leads()}, tried)
