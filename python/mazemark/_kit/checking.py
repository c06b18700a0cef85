"""Running and judging a kit's tests, and finding a small example of each cause of failure."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

from .._core.comparing import Checker, compare
from .._core.diagnosis.causes import Cause, Failure, Symptom, import_cause
from .._core.diagnosis.symptoms import Marking, symptoms_of
from .._core.diagnosis.wording_judge import Sentences
from .._core.endless import with_proofs
from .._core.faults import import_fault
from .._core.forecasts import Forecaster
from .._core.interference import undisturbed
from .._core.judging import judge, named
from .._core.runs import Files, Observation, Run, Trial
from .._core.steps import with_steps
from .._core.suites.running import with_suites
from .._core.unconfined import UnconfinedRunner
from .._core.verdicts import IMPORT_TEST, FaultKind, Finding, Outcome, Test, Verdict
from .._core.words import words_of
from .contents import Kit

LONGEST_WAIT = 30
_TESTS_AHEAD = 500
# These faults end the check, because further tests would be slow or would fail in the same way.
_FINAL = FaultKind.SLOW, FaultKind.LIMIT, FaultKind.IMPORT


class Checked(NamedTuple):
    examples: dict[Cause, Finding]
    tests_run: int
    has_stopped: bool


def verdict_of(kit: Kit, test: Test, observation: Observation) -> Verdict:
    checker = None
    if test.rules.check:
        path, _, name = test.rules.check.rpartition(":")
        checker = _names_in(path, kit.checkers[path])[name]
    return judge(
        test,
        observation,
        test.rules.lines or 1,
        partial(_compare, kit, checker),
        kit.fault_names.breakdown,
    )


def _compare(kit: Kit, checker: Checker | None, test: Test, observation: Observation) -> Verdict:
    return named(
        compare(test, observation, checker), test, observation, kit.fault_names.name_faults
    )


@cache
def _names_in(path: str, source: bytes) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, path, "exec", dont_inherit=True), names)
    return names


def check(kit: Kit, files: Files, seconds: float) -> Checked:
    """Test the import, then the public cases, and then generated inputs for up to `seconds`."""
    words = words_of(kit.setup, files)
    with closing(UnconfinedRunner(kit.setup, os.environ)) as runner:
        runner.admit(files, words)

        def run_once(trial: Trial, seconds: float, *, fresh: bool = True) -> Observation:
            return undisturbed(lambda: runner.run(trial, seconds, fresh=True), words)

        run = with_suites(kit.setup, words, with_proofs(kit.setup, files, run_once))
        at_import, examples = run(IMPORT_TEST.trial, _limit(kit)), {}
        if fault := import_fault(at_import):
            examples[import_cause(fault)] = Finding(fault, "", IMPORT_TEST, at_import)
            if at_import.raised or at_import.ending != "exit":
                return Checked(examples, 0, has_stopped=True)
        failures, tests_run, has_stopped = _failures(kit, run, at_import.stdout, seconds)
        symptoms = symptoms_of(_marking(kit), files, at_import if fault else None, failures)
        for cause, failure, fault, _ in sorted(symptoms, key=_rank):
            if cause not in examples:
                finding = Finding(fault, "", *failure.outcome[:2])
                examples[cause] = with_steps(kit.setup, files, run, finding)
    return Checked(examples, tests_run, has_stopped)


def _limit(kit: Kit) -> float:
    return min(kit.setup.limits.seconds, LONGEST_WAIT)


def _marking(kit: Kit) -> Marking:
    sentences = Sentences(kit.setup, kit.tests, kit.fixed_text.__getitem__)
    judged = partial(verdict_of, kit)
    return Marking(kit.modules, {*kit.asked_names}, sentences, judged, kit.fault_names)


def _failures(
    kit: Kit, run: Run, printed_at_import: str, seconds: float
) -> tuple[list[Failure], int, bool]:
    """Return the failures, how many tests were run, and whether a fault stopped them.

    As in marking, every failure of a public case is kept. Among the generated inputs, only the
    first failure of each kind is kept.
    """

    def kinds(test: Test, observation: Observation) -> set[str]:
        quiet = replace(observation, stdout=observation.stdout.removeprefix(printed_at_import))
        return {fault.key for fault in verdict_of(kit, test, quiet).faults}

    failures: list[Failure] = []
    known, tests_run = set[str](), 0
    for test, forecast in _forecasts(kit, run, seconds):
        if not test.case and any(each.outcome.test.rules.suite for each in failures):
            return failures, tests_run, True  # generated calls would repeat the suite's failure
        tests_run += 1
        if forecast and kinds(test, forecast) <= known:
            continue
        observation = run(test.trial, _limit(kit))  # confirm it in a process of its own
        verdict, is_new = verdict_of(kit, test, observation), bool(test.case)
        if not test.case:
            is_new = not (found := kinds(test, observation)) <= known
            known |= found
        if verdict.faults and is_new:
            failures.append(Failure(Outcome(test, observation, verdict), test.trial.input))
        if observation.ending != "signal" and any(f.kind in _FINAL for f in verdict.faults):
            return failures, tests_run, True
    return failures, tests_run, False


def _rank(symptom: Symptom) -> tuple[bool, int]:
    """Return a sort key that puts the best example of a cause first.

    A fault that has the same title as its cause comes first, and then a smaller input. A suite's
    tests keep their order.
    """
    test = symptom.failure.outcome.test
    size = 0 if test.rules.suite else len(test.trial.input)
    return symptom.fault.what != symptom.cause.title, size


def _forecasts(kit: Kit, run: Run, seconds: float) -> Iterator[tuple[Test, Observation | None]]:
    """Yield each test that there is time for, with a forecast of its result or `None`.

    A forecast comes from running many tests in one process, which is fast but may be wrong.
    """
    yield from ((test, None) for test in kit.tests if test.case)
    generated, deadline = [test for test in kit.tests if not test.case], time.monotonic() + seconds
    forecaster = Forecaster(kit.setup, [run], kit.setup.limits.seconds)
    for start in range(0, len(generated), _TESTS_AHEAD):
        tests = generated[start : start + _TESTS_AHEAD]
        sizes = [len(test.trial.input) for test in tests]
        for test, forecast in zip(tests, forecaster.forecasts(tests, sizes, deadline)):
            if time.monotonic() > deadline:
                return
            yield test, forecast
