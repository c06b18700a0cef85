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

from collections.abc import Sequence
from functools import cached_property

from .._assignment.assignment import Assignment
from .._core.notebooks import runnable
from .._core.runs import Files
from .._core.source import module_file
from .._core.verdicts import Finding, Suspect
from .._hunt.probing import Prober
from .._mutation.instrumenting import Instrumenter
from .._mutation.mutants import Mutant, mutants
from .beginners import beginners_mutants
from .breakdowns import breakdown_in, endless_loop
from .contrast import correction
from .experiments import ExperimentRunner, Variant
from .ranking import ranked_lines
from .search import MutantSearch
from .spectrum import Spectrum, candidates

_STEPS = 4_000_000


class Localiser:
    """A search of one submission's code for the lines that cause its findings."""

    def __init__(
        self, prober: Prober, files: Files, findings: Sequence[Finding], deadline: float
    ) -> None:
        """Instrument `files`, which the prober runs, and trace the findings."""
        self._prober, self._findings = prober, findings
        self._files = _students_files(files, prober.assignment)
        self._instrumenter = Instrumenter(self._files)
        self._runner = ExperimentRunner(prober, deadline)
        self.original = Variant(self._instrumenter, self._runner, self._instrumenter.instrument())
        self.spectra = [Spectrum(self.original, f, *candidates(f, prober)) for f in findings]

    @property
    def can_search(self) -> bool:
        return self._runner.steps <= _STEPS and self._runner.can_run

    def search(self, spectra: Sequence[Spectrum]) -> list[MutantSearch | None]:
        """Try mutants on each symptom in turn. A symptom that no trace shows gets `None`."""
        searches = [MutantSearch(each, self.mutants) if each.failing else None for each in spectra]
        begun, tried = list(filter(None, searches)), set[Mutant]()
        while unfinished := [search for search in begun if not search.is_over]:
            for search in unfinished:
                if not self.can_search:
                    return searches
                search.try_batch({lead for other in begun for lead in other.leads()}, tried)
        return searches

    def lines(
        self, finding: Finding, search: MutantSearch | None, cure: Mutant | None
    ) -> tuple[Suspect, ...]:
        """Return the lines to suspect, the likeliest first."""
        sites = self._instrumenter.sites
        breakdown = breakdown_in(finding, self._files, sites)
        if search:
            breakdown = breakdown or endless_loop(search.spectrum.first_failure.trace, sites)
        return ranked_lines(search, self._instrumenter, breakdown, cure)

    @cached_property
    def mutants(self) -> list[Mutant]:
        # Mutated code could do anything, such as delete a file, so it only runs in the sandbox.
        if not self._prober.setup.confined:
            return []
        places = self._instrumenter.lines
        run = {line.file for line in places for each in self.spectra if each.reaches(places[line])}
        sites = [site for site in self._instrumenter.sites if site.line.file in run]
        usual = mutants(sites, [correction(finding.fault) for finding in self._findings])
        return beginners_mutants(sites, len(usual)) + usual  # the earlier mutant wins a tie


def _students_files(files: Files, assignment: Assignment) -> Files:
    """Return the files that the assignment does not provide, the module first."""
    module, provided = module_file(assignment.scheme.module), assignment.provided
    files = {name: runnable(code) for name, code in files.items() if provided.get(name) != code}
    return dict(sorted(files.items(), key=lambda file: (file[0] != module, file[0])))
