"""Where the right answers of a lecturer's assignment come from: the model, or else the files."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from itertools import islice

from .._core import comparing as answers
from .._core.comparing import Answer
from .._core.faults import breakdown
from .._core.inside.values import NO_KEY
from .._core.runs import Observation, Trial
from .._core.scratch import MOST_READ
from .._core.verdicts import IMPORT_TEST, Test
from .._util.errors import GraderError, Warn
from . import pitfalls
from .assignment import Assignment
from .expected import Expected
from .feeds.shell import parse_command
from .folder_cases import FolderCase, calls_in, fault_of_call
from .model import Model
from .scheme import FOLDER_FILE, FolderGroup, FolderScheme

_HUNT_SECONDS = 5  # a generated case that takes the model longer is passed over
_TRIED_CASES = 20


class _NoAnswerError(Exception):
    """A case has no usable answer. The text says why."""


def answer_in(observation: Observation, trial: Trial, group: FolderGroup) -> Answer:
    left = Answer(observation.stdout, files=observation.files, value=observation.written or "")
    cat = parse_command(trial.input).cat if group.feed == "command" else ()
    return answers.of_run(left, observation.raised, group.feed, cat)


class Authority:
    def __init__(self, assignment: Assignment, scheme: FolderScheme) -> None:
        self._assignment, self._scheme, self._groups = assignment, scheme, scheme.tested
        self._hunted_groups = _hunted_groups(scheme)
        self._model = None
        if scheme.model:
            self._files = {f"{scheme.module}.py": scheme.files[scheme.model]}
            self._model = Model(assignment, assignment.as_run(self._files))

    def kept_running(self) -> AbstractContextManager[None]:
        return self._model.kept_running() if self._model else nullcontext()

    def marking_tests(self, cases: list[FolderCase], warn: Warn) -> list[Test]:
        """Raises `GraderError` for any mistake in the assignment."""
        expected = Expected(self._scheme, self._assignment.input_name)
        pitfalls.refuse_provided_answers(self._scheme, cases)
        with self.kept_running():
            self._check_the_model()
            tests = [test for case in cases for test in self._of_case(case, expected, warn)]
            self._check_the_generator(warn)
            self._check_own_comparing(tests)
        for name, group in self._groups.items():
            if not any(test.group == name for test in tests):
                which = "no case raises an error" if group.raises else "all its cases raise errors"
                raise GraderError(f"{FOLDER_FILE}: `groups.{name}` has no test, since {which}")
        for warning in pitfalls.warnings(self._scheme, cases, tests):
            warn(warning)
        return sorted(tests, key=lambda test: list(self._groups).index(test.group))

    def generated_tests(self, case: str, text: str) -> list[Test]:
        try:
            return self._of_generated(case, text)
        except _NoAnswerError:
            return []

    def _check_the_model(self) -> None:
        if not self._model:
            return
        where = f"{FOLDER_FILE}: `model`: {self._scheme.model}"
        if raised := self._model.run(IMPORT_TEST.trial, self._scheme.limits.seconds).raised:
            raise GraderError(f"{where} cannot be loaded: {raised}")
        if flag := self._assignment.breach(self._files):
            raise GraderError(f"{where} would score 0, as it is flagged `{flag}`")

    def _check_own_comparing(self, tests: list[Test]) -> None:
        if not self._model or not self._scheme.assignment:
            return
        for test in tests:
            observation = self._model.run(test.trial, self._scheme.limits.seconds)
            if not all(self._assignment.judge(test, observation).passed):
                raise GraderError(
                    f"{FOLDER_FILE}: `assignment`: {self._scheme.assignment} fails the model"
                    f" on the case {test.case}, in `groups.{test.group}`"
                )

    def _check_the_generator(self, warn: Warn) -> None:
        if not self._scheme.generator:
            return
        texts, faults = list(islice(self._assignment.hunting_ground(0), _TRIED_CASES)), []
        for text in texts:
            try:
                self._of_generated("", text)
            except _NoAnswerError as error:
                faults.append(f"{text[:200]!r}: {error}")
        problem = f"the model cannot answer {len(faults)} of its first {len(texts)} cases"
        if len(faults) == len(texts):
            raise GraderError(f"{FOLDER_FILE}: `generator`: {problem}, such as {faults[0]}")
        if faults:
            warn(f"{FOLDER_FILE}: `generator`: {problem}, which are passed over: {faults[0]}")

    def _of_case(self, case: FolderCase, expected: Expected, warn: Warn) -> list[Test]:
        stated = {name: expected.answer(case, name) for name in case.groups}

        def answer(trial: Trial) -> Answer:
            if self._model:
                return self._twice(self._model, trial)
            if stated[trial.command] is None and not self._groups[trial.command].raises:
                raise _NoAnswerError(f"there is no `model`, nor a file like {case.stem}.out")
            return stated[trial.command] or Answer()

        try:
            tests = self._tests(case.name, case.text, case.groups, answer)
        except _NoAnswerError as error:
            who = f"the model {self._scheme.model}" if self._model else "the expected answer"
            raise GraderError(f"{who}, on the case {case.name}: {error}") from None
        if not self._model:
            return tests
        for test in tests:
            if (theirs := stated[test.group]) and self._disagree(test, theirs):
                warn(
                    f"the expected file of {case.name} is not the model's answer in"
                    f" `groups.{test.group}`; marking follows the model"
                )
        return tests

    def _disagree(self, test: Test, stated: Answer) -> bool:
        """Output that the files leave out is no disagreement, and nor is a last line's end."""
        model, ignore = Answer.from_text(test.expected), self._groups[test.group].ignore
        if not stated.output or stated.output.rstrip("\n") == model.output.rstrip("\n"):
            stated = stated._replace(output=model.output)
        return bool(answers.compare(stated, model, ignore, lines=0).differences)

    def _twice(self, model: Model, trial: Trial) -> Answer:
        seconds, ignore = self._scheme.limits.seconds, self._groups[trial.command].ignore
        first = self._answer(trial, model.run(trial, seconds))
        second = self._answer(trial, model.run(trial, seconds, fresh=True))
        if answers.compare(first, second, ignore, lines=0).differences:
            raise _NoAnswerError(
                f"it answers differently on a second run, in `groups.{trial.command}`"
            )
        return first

    def _of_generated(self, case: str, text: str) -> list[Test]:
        if not (model := self._model):
            return []
        seconds, names = min(_HUNT_SECONDS, self._scheme.limits.seconds), self._hunted_groups

        def answer(trial: Trial) -> Answer:
            return self._answer(trial, model.recall(trial, seconds))

        texts = [text]
        if self._groups[names[0]].feed == "call":
            texts = [call for _, call in calls_in(text)]
            for call in texts:
                if why := fault_of_call(call):
                    raise _NoAnswerError(why)
        return [test for each in texts for test in self._tests(case, each, names, answer)]

    def _answer(self, trial: Trial, observation: Observation) -> Answer:
        if observation.ending != "exit" and (fault := breakdown(observation, "")):
            raise _NoAnswerError(f"{fault.observed}, in `groups.{trial.command}`")
        return answer_in(observation, trial, self._groups[trial.command])

    def _tests(
        self, case: str, text: str, names: list[str], answer: Callable[[Trial], Answer]
    ) -> list[Test]:
        """A case on which the model raises goes to the groups that expect it, and to no other."""
        try:
            trials = [self._assignment.trial(name, text) for name in names]
        except ValueError as error:
            raise _NoAnswerError(str(error)) from None
        errors = {t: answer(t).error for t in trials if self._groups[t.command].raises}
        for line in errors.values():
            if line.startswith("NameError:"):  # which any program raises on a mistyped case
                raise _NoAnswerError(f"it raises {line}")
        if any(errors.values()):
            return [Test(case, t, Answer(error=e).to_text()) for t, e in errors.items() if e]
        return [
            Test(case, trial, self._fitting(answer(trial), trial.command).to_text())
            for trial in trials
            if trial not in errors
        ]

    def _fitting(self, right: Answer, name: str) -> Answer:
        group = self._groups[name]
        if right.error and group.feed != "command":
            raise _NoAnswerError(
                f"it raises {right.error} in `groups.{name}`, and no group with `raises` takes it"
            )
        if len(right.value.encode()) >= MOST_READ:
            raise _NoAnswerError(
                f"its value is too large to compare: as text, it takes {MOST_READ >> 20} MiB or"
                " more. Let the call give a part of it, or a sum"
            )
        key, _, shown = right.value.partition("\n")
        if key == NO_KEY:
            raise _NoAnswerError(
                f"its value, {shown}, cannot be compared with another program's. Let the call"
                " give an attribute, `repr(...)`, or the result of `==`"
            )
        lines = len(answers.output_lines(right.output, group.ignore))
        if group.weights and lines != len(group.weights):
            raise _NoAnswerError(
                f"it prints {lines} lines, but `groups.{name}.weights` has {len(group.weights)}"
            )
        return right


def _hunted_groups(scheme: FolderScheme) -> list[str]:
    """Those that take the common cases, or else all. Of those that run alike, the first."""
    groups = scheme.tested
    common = [name for name, group in groups.items() if not group.cases] or [*groups]
    are_calls = groups[common[0]].feed == "call"
    distinct: dict[object, str] = {}
    for name in common:
        group = groups[name]
        if (group.feed == "call") == are_calls:
            distinct.setdefault((group.feed, group.run, group.raises), name)
    return list(distinct.values())
