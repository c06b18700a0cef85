"""Getting the right answers from the model solution, or else from the expected files."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from .._core.answers import Answer
from .._core.comparing import answer_of, has_changed_arguments
from .._core.faults import breakdown
from .._core.inside.values import OBJECT, TOO_LARGE
from .._core.runs import Observation, Trial
from .._core.scratch import MOST_READ
from .._core.source import source_text, words_in
from .._core.texts import lines_of
from .._core.verdicts import Test
from .._util.errors import GraderError
from .cases import Case
from .expected import ExpectedFiles
from .feeds import ModelAnswer
from .model import Model
from .rules import allowing_a_cut_end, decide

if TYPE_CHECKING:
    from .assignment import Assignment

_SLIPS = "TypeError", "AttributeError"  # the errors that a mistyped case raises
_HUNT_SECONDS = 5  # a generated case is skipped if the model takes longer


class NoAnswerError(Exception):
    """A case has no usable answer. The message says why."""


class Authority:
    """The source of an assignment's right answers."""

    def __init__(self, assignment: "Assignment") -> None:
        self._assignment, self._scheme = assignment, assignment.scheme
        self._groups, self._feeds = assignment.scheme.tested, assignment.feeds
        self.model = self.new_model() if self._scheme.has_model else None
        words = (words_in(source_text(code)) for code in assignment.model_code())
        self._model_words = {word for some in words for word in some}

    def new_model(self, hash_seed: int = 0, withheld: tuple[str, ...] | None = None) -> Model:
        assignment = self._assignment
        files = assignment.as_run(self._scheme.model_files)
        setup = assignment.setup(confined=assignment.confined)
        setup = setup if withheld is None else replace(setup, withheld=withheld)
        return Model(setup, files, hash_seed)

    def kept_running(self) -> AbstractContextManager[None]:
        return self.model.kept_running() if self.model else nullcontext()

    def marking_tests(self, cases: list[Case], *, may_guess: bool) -> list[Test]:
        """Answer the cases, and decide from all the answers how each topic is compared."""
        files = ExpectedFiles(self._scheme, self._assignment.input_name)
        answers = [(case, result) for case in cases for result in self._of_case(case, files)]
        results = (result for _, result in answers)
        self._assignment.habits = decide(self._feeds, results, may_guess=may_guess)
        tests = [self._assignment.test(case.name, *result[:3]) for case, result in answers]
        return tests if self.model else list(map(allowing_a_cut_end, tests))

    def _of_case(self, case: Case, files: ExpectedFiles) -> list[ModelAnswer]:
        def answer(group: str) -> ModelAnswer:
            if self.model:
                trial = self._feeds[group].trial(case.text)
                return self.answer(trial, self.model.run(trial))
            stated = files.answer(case, group)
            if stated is None and not self._groups[group].raises:
                raise NoAnswerError(
                    f"there is no `model`, nor a file like {case.stem}.out; add one of them"
                )
            return ModelAnswer(group, case.text, stated or Answer())

        try:
            return self._shared_out(case.groups, answer)
        except NoAnswerError as error:
            raise self.refusal(case.name, case.groups[0], str(error)) from None

    def refusal(self, case: str, group: str, why: str) -> GraderError:
        path = self._scheme.groups[group].model or self._scheme.model
        who = f"the model {path}" if self.model else "the expected answer"
        return GraderError(f"{who}, on the case {case}: {why}")

    def generated_tests(self, case: str, text: str, groups: list[str] | None = None) -> list[Test]:
        """Return the tests of a generated case. Raise `NoAnswerError` if it is unfair to test.

        A caller that passes `groups` must have checked that an error is a fair answer.
        """
        may_raise, groups = groups is not None, self._hunted_groups() if groups is None else groups
        if not (groups and (model := self.model)):
            return []
        seconds = min(_HUNT_SECONDS, self._scheme.limits.seconds)
        tests: list[Test] = []
        for _, part in self._feeds[groups[0]].split(text):
            try:
                trials = {
                    name: self._feeds[name].trial(part) for name in self._taking(part, groups)
                }
            except ValueError as error:
                raise NoAnswerError(str(error)) from None

            def answer(group: str, trials: dict[str, Trial] = trials) -> ModelAnswer:
                return self.answer(trials[group], model.run_once(trials[group], seconds))

            results = self._shared_out([*trials], answer)
            tests += (self._generated_test(case, r, may_raise=may_raise) for r in results)
        return tests

    def _generated_test(self, case: str, result: ModelAnswer, *, may_raise: bool) -> Test:
        key = result.group, self._feeds[result.group].topic(result.text)
        try:
            habits = self._assignment.habits.get(key) or decide(
                self._feeds, [result], may_guess=False
            )[key]._replace(raises=False)
        except GraderError as error:
            raise NoAnswerError(str(error)) from None
        may_raise = may_raise or habits.raises or self._groups[result.group].raises
        if result.answer.error and not may_raise:
            raise NoAnswerError(f"it raises {result.answer.error}, which no marking case expects")
        test = self._assignment.test(case, *result[:3])
        if why := why_unusable(test):
            raise NoAnswerError(why)
        if key not in self._assignment.habits:  # one answer near 0 does not show that all are tiny
            return replace(test, rules=replace(test.rules, is_tiny=False))
        return test

    def _hunted_groups(self) -> list[str]:
        """Return the groups that take generated cases.

        They are the groups with no `cases` of their own, or else all groups. They must split a case
        in the same way as the first of them.
        """
        groups = self._scheme.with_cases
        common = [name for name, group in groups.items() if not group.cases] or [*groups]
        split = type(self._feeds[common[0]]).split
        return [name for name in common if type(self._feeds[name]).split is split]

    def _taking(self, text: str, groups: list[str]) -> list[str]:
        """Return the groups that mark this case's topic, keeping one of any that run alike."""
        habits, distinct = self._assignment.habits, dict[object, str]()
        marking = [name for name in groups if (name, self._feeds[name].topic(text)) in habits]
        for name in marking or groups:
            group = self._groups[name]
            distinct.setdefault((group.feed, group.run, group.raises, group.module), name)
        return list(distinct.values())

    def _shared_out(
        self, groups: list[str], answer: Callable[[str], ModelAnswer]
    ) -> list[ModelAnswer]:
        """Answer a case for the groups with `raises` if it raises, and else for the others."""
        tried = [answer(name) for name in groups if self._groups[name].raises]
        errors = [result for result in tried if result.answer.error]
        results = errors or [answer(name) for name in groups if not self._groups[name].raises]
        for result in results if self.model else ():
            self._refuse_an_unmeant_error(result)
        return results

    def _refuse_an_unmeant_error(self, result: ModelAnswer) -> None:
        """Refuse an exception that is probably a mistake in the model or in the case."""
        group, error = self._groups[result.group], result.answer.error
        name, where = error.partition(":")[0], f"`groups.{result.group}`"
        if name == "NameError" and name not in self._model_words:
            raise NoAnswerError(f"it raises {error}")
        if name in ("", "SystemExit") or group.feed == "command":
            return
        if result.is_raised_by_the_case and name == "AssertionError":
            raise NoAnswerError(f"it fails the test's own `assert`, in {where}")
        if result.is_raised_by_the_case and name in _SLIPS and not (group.raises and group.cases):
            raise NoAnswerError(
                f"the test itself raises {error}, in {where}. If that is meant, put the case in the"
                " own `cases` of a group with `raises = true`"
            )
        word = "assert" if name == "AssertionError" else name
        if not (group.raises or self._model_words & {name, word}):
            raise NoAnswerError(
                f"it raises {error} in {where}. If that is meant, give the case to a group with"
                " `raises = true`"
            )

    def answer(self, trial: Trial, observation: Observation) -> ModelAnswer:
        feed, raised = self._feeds[trial.command], observation.raised
        if observation.ending != "exit" and (fault := breakdown(observation, "")):
            raise NoAnswerError(f"{fault.observed}, in `groups.{feed.name}`")
        if raised and raised.at_import:
            raise NoAnswerError(f"it cannot be loaded: {raised}")
        answer = answer_of(observation, feed.own_rules(trial.input, feed.stated_rules))
        if raised and answer.error:
            # A class that the model defines is known by its name in the model's module.
            is_own = raised.module in (feed.module, "__main__") and raised.name in raised.classes
            error_class = raised.name if is_own else raised.classes[0]
            answer = replace(answer, error_class=error_class, statement=raised.statement)
        if observation.with_prompts is not None:
            message = answer.output.removeprefix(observation.stdout)
            answer = replace(answer, with_prompts=observation.with_prompts + message)
        has_changed = has_changed_arguments(observation)
        may_prompt = observation.without_prompts is not None
        is_the_cases = bool(raised and not raised.frames)
        return ModelAnswer(feed.name, trial.input, answer, has_changed, may_prompt, is_the_cases)


def why_unusable(test: Test) -> str | None:
    """Return why no run can be compared with this test's answer, or `None` if it is usable."""
    answer, rules = test.answer, test.rules
    for what, description in ("value", answer.value), ("argument", answer.arguments):
        tree, _, shown = description.partition("\n")
        if TOO_LARGE in tree or len(tree.encode()) >= MOST_READ:
            return (
                f"its {what} is too large to compare, or never ends. Let the case give a part of"
                " it, as `itertools.islice` does, or a sum"
            )
        if OBJECT in tree:
            return (
                f"its {what}, {shown}, cannot be compared with another program's. Let the case end"
                " in an attribute, `repr(...)`, or the result of `==`"
            )
    lines = len(lines_of(answer.output, rules))
    if rules.lines and not answer.error and lines != rules.lines:
        return f"it prints {lines} lines, but `groups.{test.group}.weights` has {rules.lines}"
    return None
