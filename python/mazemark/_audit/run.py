"""An audit of an assignment's tests, from its mutants to its report and its new cases."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

from mazemark_common import cores

from .._assignment.assignment import Assignment
from .._core.verdicts import Suspect, Test
from .._mutation.ties import tie_breakers
from .._util.errors import Warn
from .adding import add_cases
from .cheap import cheap_programs
from .inputs import Inputs
from .lines import unrun_lines
from .proposals import proposals
from .report import Accident, Duplicate, Missed, Report, Score, Shared
from .running import MutantRunner, Tripwire
from .subject import Subject
from .survivors import Stage, Survivors, mutants_to_try

_MOST_CORES = 4  # with more, they would wait for the judging


def audit(
    assignment: Assignment, folder: Path | None, seed: int, stage: Stage, warn: Warn, *, add: bool
) -> Report:
    """Audit the tests. With `add`, also write new cases into the assignment's `folder`."""
    with stage("Answering the cases"):
        subject = Subject(assignment, seed, warn)
    sites = subject.instrumenter.sites
    candidates = mutants_to_try(sites)
    with assignment.at_work(), ThreadPoolExecutor(min(cores(), _MOST_CORES)) as pool:
        runner = MutantRunner(subject, pool)
        runner.trace(test for test in subject.tests if not test.rules.suite)
        inputs = Inputs(subject, runner)
        with stage("Making inputs") as progress:
            inputs.gather(tie_breakers(sites, len(candidates) + 1), folder, progress)
        survivors = Survivors(subject, runner, inputs)
        survivors.search(candidates, stage)
        with stage("Marking cheap programs"):
            cheap = {program: sum(program.marks().values()) for program in cheap_programs(subject)}
        report = _report(subject, runner, inputs, survivors)
        total = Fraction(sum(g.marks for g in subject.scheme.tested.values() if not g.bonus))
        report.total = float(total)
        report.scores = [Score(p.title, float(m), 0 < total == m) for p, m in cheap.items()]
        if add and folder:
            with stage("Choosing cases"):
                with_full_marks = [program for program in cheap if 0 < total == cheap[program]]
                proposed = proposals(runner, inputs, survivors, with_full_marks)
                report.added = add_cases(subject, folder, proposed, inputs.sure)
    return report


def _report(subject: Subject, runner: MutantRunner, inputs: Inputs, survivors: Survivors) -> Report:
    changes = [mutant for mutant in survivors.tried if not isinstance(mutant, Tripwire)]
    duplicates = dict(_duplicates(subject))
    leanings = inputs.accidents.of_marking_tests()
    return Report(
        tests=len(subject.tests),
        total=0,
        mutants=len(changes),
        caught=sum(mutant in survivors.killers for mutant in changes),
        declined=sum(not isinstance(mutant, Tripwire) for mutant in survivors.declined),
        inputs=len(inputs.sure) + len(inputs.doubtful),
        missed=sorted(_missed(subject, survivors), key=lambda each: (each.file, each.line)),
        unrun=list(unrun_lines(subject, survivors)),
        scores=[],
        shared=[
            Shared(words, some[0].text, some[0].tests[0].expected) for words, some in inputs.traits
        ],
        accidents=list({t.case: Accident(t.case, *leanings[t]) for t in leanings}.values()),
        duplicates=[Duplicate(*pair) for pair in duplicates.items()],
        spare=[case for case in _spare(subject, runner, survivors) if case not in duplicates],
        limits=[*_limits(subject, inputs), *survivors.limits],
    )


def _missed(subject: Subject, survivors: Survivors) -> Iterator[Missed]:
    """Yield each missed change once, but for those in statements that no test runs."""
    unrun = {mutant.site.node for mutant in survivors.confirmed if isinstance(mutant, Tripwire)}
    seen = set[tuple[Suspect, str, str]]()
    for mutant, (witness, run) in survivors.missed.items():
        key = mutant.site.line, *subject.change(mutant)
        around = (old for old, _ in subject.instrumenter.mutated(mutant))
        if key not in seen and unrun.isdisjoint(around):
            seen.add(key)
            test, observation, verdict = run
            fault = verdict.faults[0] if verdict.faults else None
            expected, observed = (fault.expected, fault.observed) if fault else (test.expected, "")
            yield Missed(
                *subject.place(key[0]), *key[1:], witness.text, expected, observed, witness.doubt
            )


def _duplicates(subject: Subject) -> Iterator[tuple[str, str]]:
    """Yield each case whose tests an earlier case has too, with that case."""
    questions: dict[str, set[tuple[str, str]]] = {}
    for test in (test for test in subject.tests if not test.rules.suite):
        questions.setdefault(test.case, set()).add((test.group, test.trial.fed))
    first: dict[frozenset[tuple[str, str]], str] = {}
    for case, asked in questions.items():
        if (earlier := first.setdefault(frozenset(asked), case)) != case:
            yield case, earlier


def _spare(subject: Subject, runner: MutantRunner, survivors: Survivors) -> list[str]:
    """Return the secret cases that were never the first to catch a mutant or to run a line."""

    def is_needed(test: Test) -> bool:
        is_unknown = not test.rules.suite and test not in runner.traces
        return is_unknown or test in killers or subject.assignment.is_public(test.case)

    killers = set(survivors.killers.values())
    needed = {test.case for test in subject.tests if is_needed(test)}
    first_of_groups = {test.group: test.case for test in reversed(subject.tests)}
    needed |= {
        case
        for group, case in first_of_groups.items()
        if not any(t.group == group and t.case in needed for t in subject.tests)
    }
    cases = dict.fromkeys(test.case for test in subject.tests if test.case not in needed)
    return list(cases) if survivors.knows_every_killer else []


def _limits(subject: Subject, inputs: Inputs) -> Iterator[str]:
    for name in subject.solution.mutated:
        if name not in subject.instrumenter.files:
            yield f"{name} was not mutated, as it does not compile or the model is too large."
    if not (inputs.sure or inputs.doubtful):
        yield "There were no inputs to try the mutants on, so none is known to be missed."
