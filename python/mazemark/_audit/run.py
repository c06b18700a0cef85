"""Running an audit of an assignment's tests, from the mutants to the report and new cases."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mazemark_common import cores

from .._assignment.assignment import Assignment
from .._core.verdicts import Suspect
from .._mutation.ties import tie_breakers
from .._util.errors import Warn
from .adding import add_cases
from .cheap import CheapProgram, cheap_programs
from .inputs import Inputs
from .lines import unrun_lines
from .proposals import proposals
from .report import Accident, Missed, Report, Score, Shared
from .running import MutantRunner, Tripwire
from .searches import with_several_fits
from .spare import duplicates, spare_cases
from .subject import Subject
from .survivors import Stage, Survivors, mutants_to_try

_SAMPLE = 100
_MOST_CORES = 4  # more cores would only wait for the judging


def audit(
    assignment: Assignment, folder: Path | None, seed: int, stage: Stage, warn: Warn, *, add: bool
) -> Report:
    """Audit the tests. With `add`, also write new cases into the assignment's `folder`."""
    with stage("Answering the cases"):
        subject = Subject(assignment, seed, warn)
    candidates = mutants_to_try(subject.sites)
    # With no model, the right answers do not come from the solution, so its ties are irrelevant.
    ties = tie_breakers(subject.sites, len(candidates) + 1) if subject.scheme.has_model else {}
    with assignment.at_work(), ThreadPoolExecutor(min(cores(), _MOST_CORES)) as pool:
        runner = MutantRunner(subject, pool)
        runner.trace(test for test in subject.tests if not test.rules.suite)
        inputs = Inputs(subject, runner)
        with stage("Making inputs") as progress:
            inputs.gather(ties, folder, progress)
        survivors = Survivors(subject, runner, inputs)
        survivors.search(candidates, stage)
        with stage("Marking cheap programs"):
            cheap = cheap_programs(subject)
        report = _report(subject, runner, inputs, survivors, cheap)
        if add and folder and report.has_gaps:
            with stage("Choosing cases"):
                number = len(candidates) + len(ties) + 1
                several = with_several_fits(subject, runner, inputs.sure[:_SAMPLE], number)
                proposed = proposals(runner, inputs, survivors, cheap, several)
                report.added = add_cases(subject, folder, proposed, inputs.sure)
    return report


def _report(
    subject: Subject,
    runner: MutantRunner,
    inputs: Inputs,
    survivors: Survivors,
    cheap: list[CheapProgram],
) -> Report:
    changes = [mutant for mutant in survivors.tried if not isinstance(mutant, Tripwire)]
    examples = [(trait.shared, trait.inputs[0]) for trait in inputs.traits]
    examples.sort(key=lambda pair: pair[1].size)
    dependences = {test.case: on for test, on in inputs.accidents.of_marking_tests().items()}
    killers = [*survivors.killers.values(), *(t for program in cheap for t in program.failed[:1])]
    spare = spare_cases(subject, runner, killers) if survivors.knows_every_killer else []
    repeats = list(duplicates(subject))
    return Report(
        total=float(subject.full_marks),
        mutants=len(changes),
        caught=sum(mutant in survivors.killers for mutant in changes),
        declined=sum(not isinstance(mutant, Tripwire) for mutant in survivors.declined),
        inputs=len(inputs.sure) + len(inputs.doubtful),
        missed=sorted(_missed(subject, survivors), key=lambda each: (each.file, each.line)),
        unrun=list(unrun_lines(subject, survivors)),
        scores=[Score(each.title, float(each.mark), each.has_full_marks) for each in cheap],
        shared=[Shared(words, each.text, each.tests[0].expected) for words, each in examples],
        accidents=[Accident(case, *dependence) for case, dependence in dependences.items()],
        duplicates=repeats,
        spare=[case for case in spare if all(case != repeat.case for repeat in repeats)],
        limits=[*_limits(subject, inputs), *survivors.limits],
    )


def _missed(subject: Subject, survivors: Survivors) -> Iterator[Missed]:
    """Yield each missed change once, except those in statements that no test runs."""
    unrun = {mutant.site.node for mutant in survivors.confirmed if isinstance(mutant, Tripwire)}
    seen = set[tuple[Suspect, str, str]]()
    for mutant, (witness, run) in survivors.missed.items():
        key = mutant.site.line, *subject.change(mutant)
        around = (old for old, _ in subject.instrumenter.mutated(mutant))
        if key not in seen and unrun.isdisjoint(around):
            seen.add(key)
            test, _, verdict = run
            fault = verdict.faults[0] if verdict.faults else None
            expected, observed = (fault.expected, fault.observed) if fault else (test.expected, "")
            yield Missed(
                *subject.place(key[0]), *key[1:], witness.text, expected, observed, witness.doubt
            )


def _limits(subject: Subject, inputs: Inputs) -> Iterator[str]:
    for name in subject.solution.mutated:
        if name not in subject.instrumenter.files:
            yield f"{name} was not mutated, as it does not compile or the model is too large."
    if not (inputs.sure or inputs.doubtful):
        yield "There were no inputs to try the mutants on, so any that passes may be a gap."
