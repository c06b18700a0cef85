"""Diagnosing a marked submission. Unlike a kit's diagnosis, this covers secret tests and hunts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from .._assignment.assignment import Assignment
from .._core.diagnosis.causes import Failure, Symptom
from .._core.diagnosis.symptoms import Marking, symptoms_of
from .._core.runs import Files, Observation
from .._core.verdicts import FaultKind, Test

_ANOTHER_CALL = "That test is secret. Here is another call of the same function that goes wrong."


class Diagnosis:
    """A diagnoser for one assignment and its marking tests, shared by all submissions."""

    def __init__(self, assignment: Assignment, tests: Sequence[Test]) -> None:
        self.assignment, self._tests = assignment, tests

    @cached_property
    def _marking(self) -> Marking:
        assignment, tests = self.assignment, self._tests
        return Marking(
            assignment.scheme.modules,
            assignment.asked_names(tests),
            assignment.sentences(tests),
            assignment.judge,
            assignment.fault_names,
        )

    def symptoms(
        self, files: Files, at_import: Observation | None, failures: Sequence[Failure]
    ) -> list[Symptom]:
        """Return the symptoms of the failures, at least one for each failed part.

        `at_import` is the observation of the import, if that shows a fault.
        """
        symptoms = symptoms_of(self._marking, files, at_import, failures)
        return list(self._under_failed_tests(symptoms)) if self.assignment.suites else symptoms

    def function_of(self, test: Test) -> str:
        """Return the last function that a suite's test or a hunted call uses, if it is known."""
        if not (feed := next((f for f in self.assignment.suites if f.name == test.group), None)):
            return ""
        about = test.rules.suite
        texts = [call.text for call in feed.calls_of(about)] if about else [test.trial.input]
        return feed.topic(texts[-1]).function if texts else ""

    def _under_failed_tests(self, symptoms: list[Symptom]) -> Iterator[Symptom]:
        """Give a hunted call no cause of its own if a suite's test of that function has failed.

        The call then serves as the example for a secret test, which otherwise has none.
        """
        feeds = {feed.name: feed for feed in self.assignment.suites}
        failed: dict[tuple[str, str], Symptom] = {}
        answers = [each for each in symptoms if each.fault.kind is FaultKind.ANSWER]
        for each in sorted(answers, key=lambda each: each.failure.is_shown):
            if about := (test := each.failure.outcome.test).rules.suite:
                topics = (
                    feeds[test.group].topic(c.text) for c in feeds[test.group].calls_of(about)
                )
                failed |= {(test.group, topic.function): each for topic in topics}
        for each in symptoms:
            test, host = each.failure.outcome.test, None
            if test.group in feeds and not test.rules.suite and each in answers:
                host = failed.get((test.group, feeds[test.group].topic(test.trial.input).function))
            if not host:
                yield each
            elif not host.failure.is_shown:
                advice = f"{host.fault.advice} {_ANOTHER_CALL}".strip()
                yield each._replace(cause=host.cause, fault=replace(each.fault, advice=advice))
