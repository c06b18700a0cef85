"""Finding the mutants that the tests miss, each with a small input that exposes it."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple

from .._core.verdicts import Suspect, Test
from .._hints.spectrum import spread
from .._mutation.mutants import Mutant, Site, mutants
from .inputs import Inputs
from .running import MutantRunner, Progress, Tripwire, batches, tripwire
from .subject import Input, Judged, Subject

Stage = Callable[[str], AbstractContextManager[Progress]]
"""A function that takes the title of a stage of the audit, and shows its progress."""

_STEPS_FOR_TESTS, _STEPS_FOR_MARKING = 90_000_000, 120_000_000
_STEPS_FOR_INPUTS, _STEPS_FOR_SHRINKING = 90_000_000, 40_000_000
_MUTANTS_IN_A_WAVE = 200
_MOST_CALLS = 12
_MOST_SMALLER = 40  # inputs, in one step of shrinking
_IDLE = (
    *(ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom),
    *(ast.Pass, ast.Global, ast.Nonlocal),
)


class Miss(NamedTuple):
    """A mutant that passes every marking test, and a real run in which it fails."""

    witness: Input
    run: Judged


def mutants_to_try(sites: Sequence[Site]) -> list[Mutant]:
    """Return a tripwire for each statement, and then mutants, with each line's likeliest first."""
    changes, earlier, turns = mutants(sites), Counter[Suspect](), {}
    for mutant in sorted(changes, key=lambda mutant: not mutant.is_likely):
        turns[mutant] = earlier[mutant.site.line]
        earlier[mutant.site.line] += 1
    working = (s for s in sites if isinstance(s.node, ast.stmt) and not isinstance(s.node, _IDLE))
    wires = [tripwire(number, site) for number, site in enumerate(working, len(changes) + 1)]
    return [*wires, *sorted(turns, key=turns.__getitem__)]


class Survivors:
    """A search for the mutants that pass every marking test."""

    def __init__(self, subject: Subject, runner: MutantRunner, inputs: Inputs) -> None:
        self._subject, self._runner, self._inputs = subject, runner, inputs
        self.tried: list[Mutant] = []
        self.killers: dict[Mutant, Test] = {}
        """One marking test that catches each mutant that is caught."""
        self.confirmed: list[Mutant] = []
        """The mutants that have passed every marking test in a real run."""
        self.missed: dict[Mutant, Miss] = {}
        self.declined: list[Mutant] = []
        """The mutants that only a case that the lecturer has declined exposes."""
        self.limits: list[str] = []
        """A sentence for each place where a budget ran out."""
        self.knows_every_killer = True

    def search(self, candidates: Sequence[Mutant], stage: Stage) -> None:
        with stage("Running mutants") as progress:
            survivors = self._surviving(candidates, progress)
        with stage("Hunting the survivors") as progress:
            witnesses = self._exposed(survivors, progress)
        with stage("Marking the survivors") as progress:
            self._confirm(survivors, witnesses, progress)
        inputs = self._inputs
        self.declined = [m for m in self.confirmed if witnesses.get(m) in inputs.declined]
        witnesses = {m: witnesses[m] for m in self.confirmed if m in witnesses}
        with stage("Shrinking") as progress:
            self._witness({m: witnesses[m] for m in witnesses if m not in self.declined}, progress)

    def _surviving(self, candidates: Sequence[Mutant], progress: Progress) -> list[Mutant]:
        runner, left, survivors = self._runner, self._runner.budget(_STEPS_FOR_TESTS), []
        traced = [test for test in self._subject.tests if test in runner.traces]
        is_public = self._subject.assignment.is_public
        traced.sort(key=lambda test: (not is_public(test.case), runner.traces[test].steps))
        for wave in batches(candidates, _MUTANTS_IN_A_WAVE):
            progress(len(self.tried), len(candidates))
            killers, passed, is_whole = runner.first_failures(wave, lambda _: traced, int(left()))
            self.killers |= killers
            is_whole = is_whole and left() > 0
            self.tried += wave if is_whole else killers
            if not is_whole:
                count = f"{len(self.tried):,} of {len(candidates):,}"
                self.limits.append(f"Only {count} changes to the code were tried.")
                self.knows_every_killer = False
                break
            survivors += self._ending(passed)
        return survivors

    def _ending(self, survivors: list[Mutant]) -> list[Mutant]:
        """Drop the mutants that hang in one of a suite's calls, as marking them would be slow."""
        of_call = {call: test for test, call in self._subject.calls if call in self._runner.traces}
        calls = spread(list(of_call), _MOST_CALLS)
        endless = dict(self._runner.with_outcome("endless", survivors, calls))
        self.killers |= {mutant: of_call[call] for mutant, call in endless.items()}
        return [mutant for mutant in survivors if mutant not in endless]

    def _exposed(self, survivors: list[Mutant], progress: Progress) -> dict[Mutant, Input]:
        """Find an input that exposes each mutant: a sure one, else declined, else doubtful."""
        inputs, found, is_whole = self._inputs, dict[Mutant, Input](), self._inputs.is_whole
        for some, share in (inputs.sure, 1), (inputs.declined, 1), (inputs.doubtful, 4):
            rest = [mutant for mutant in survivors if mutant not in found]
            plan = dict.fromkeys(rest, some)
            exposed, has_ended = self._first(plan, _STEPS_FOR_INPUTS / share, progress)
            found, is_whole = found | exposed, is_whole and has_ended
        if not is_whole:
            self.limits.append("The mutants that survive were tried on only some of the inputs.")
        return found

    def _first(
        self,
        plan: dict[Mutant, list[Input]],
        steps: float,
        progress: Progress = lambda done, total: None,
    ) -> tuple[dict[Mutant, Input], bool]:
        """Return the first input that exposes each mutant, and whether the steps were enough."""
        failures = self._runner.first_failures(
            list(plan), lambda m: (t for each in plan[m] for t in each.tests), int(steps), progress
        )
        return {
            mutant: next(each for each in plan[mutant] if test in each.tests)
            for mutant, test in failures.first.items()
        }, failures.is_whole

    def _confirm(
        self, survivors: list[Mutant], witnesses: dict[Mutant, Input], progress: Progress
    ) -> None:
        """Mark in real runs the mutants that may be reported, or all if there is a suite."""
        subject = self._subject
        wires = [m for m in survivors if isinstance(m, Tripwire) and subject.scheme.has_model]
        # Where a suite's own call exposes a mutant, its test most likely catches it.
        exposed = sorted(witnesses, key=lambda mutant: witnesses[mutant].is_a_suites_call)
        rest = survivors if subject.assignment.suites else []
        plan = dict.fromkeys([*wires, *exposed, *rest], subject.tests)
        marked = self._runner.really_run(plan, _STEPS_FOR_MARKING, progress)
        self.killers |= {mutant: run.test for mutant, run in marked.items() if run}
        self.confirmed = [mutant for mutant, run in marked.items() if not run]
        if unmarked := plan.keys() - marked.keys():
            self.tried = [mutant for mutant in self.tried if mutant not in unmarked]
            self.knows_every_killer = False
            self.limits.append(f"{len(unmarked):,} changes were left out, as marking them is slow.")

    def _witness(self, witnesses: dict[Mutant, Input], progress: Progress) -> None:
        """Shrink each input, and keep the mutants that fail on theirs in a real run."""
        left, sure = self._runner.budget(_STEPS_FOR_SHRINKING), self._inputs.sure
        by_size = sorted(sure, key=lambda each: each.size)
        smaller = {
            mutant: [each for each in by_size if each.size < witness.size]
            for mutant, witness in witnesses.items()
            if not witness.doubt
        }
        witnesses = witnesses | self._first(smaller, left() / 2)[0]
        shrinking = {mutant: witnesses[mutant] for mutant in smaller}
        while shrinking and left():
            progress(len(witnesses) - len(shrinking), len(witnesses))
            sharing = defaultdict(list)
            for mutant, witness in shrinking.items():
                sharing[witness].append(mutant)
            plan: dict[Mutant, list[Input]] = {}
            for witness, some in sharing.items():
                others = self._inputs.smaller(witness, _MOST_SMALLER) if left() else []
                plan |= dict.fromkeys(some, others)
            shrinking = self._first(plan, left())[0]
            witnesses |= shrinking
        tests = {mutant: witness.tests for mutant, witness in witnesses.items()}
        runs = self._runner.really_run(tests, _STEPS_FOR_MARKING, progress)
        self.missed = {mutant: Miss(witnesses[mutant], run) for mutant, run in runs.items() if run}
        if len(runs) < len(tests):
            self.limits.append(f"{len(tests) - len(runs):,} missed changes are not shown.")
