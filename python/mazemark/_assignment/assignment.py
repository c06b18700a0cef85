"""An assignment: its scheme, with the hooks that a lecturer's subclass may override."""

import hashlib
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from .._core import comparing, judging, streaks
from .._core.answers import Answer, Rules
from .._core.diagnosis.names import asked_names
from .._core.diagnosis.wording_judge import FixedText, Sentences, strings_in
from .._core.forbidden import Ban
from .._core.runs import Command, Files, Observation, Setup, Trial
from .._core.scratch import MOST_READ
from .._core.source import imported_files, imported_modules
from .._core.verdicts import IMPORT_TEST, Fault, Test, Verdict
from .._util.errors import GraderError, Warn
from .._util.essence import Essence, essence
from . import folder, pitfalls, proving
from .authority import Authority, NoAnswerError, why_unusable
from .bans import Breaches, bans_of, breaches_in
from .cases import Case, cases_of
from .deriving.derived import Derived
from .deriving.examples import Example, examples_of
from .expected import disagreements
from .feeds import FEEDS, ModelAnswer, SuiteFeed
from .generating import Generator
from .loading import lecturers_function, like_of
from .paths import matching
from .rules import AllHabits, decide, habits_shown_by, rules_for
from .scheme import SCHEME_FILE, Scheme
from .suites import collecting, setting_up
from .withholding import divide_provided_files


class Explanation(NamedTuple):
    """A picture of why an answer is right."""

    svg: str
    terminal: str | None
    """`None` for a picture that is too large for a terminal."""
    rule: str
    """In a sentence."""


class KitAnswer(NamedTuple):
    """What a kit checks in place of a lecturer's own `compare`."""

    answer: Answer
    ignore: Sequence[str] = ()
    lines: int = 0
    """If not 0, so many lines of the output are compared, and further lines are free."""
    is_strict: bool = True
    """If not, output or an error costs nothing unless the answer has some."""
    subject: str = ""
    """What a failure is said to be about, if not the group."""


class Solution(NamedTuple):
    """A right submission, for an audit to mutate."""

    files: Files
    mutated: Sequence[str]
    """The files that do the assignment's work."""


class Assignment:
    """Runs, answers and judges the tests of one scheme.

    The right answers are the model's, or else those of `all_tests`, or else the expected files'.
    """

    input_name = "case_0.txt"
    """Neutral, so that it gives no answer away, and ending in a digit, as the course's do."""
    parts: Mapping[str, int] = {}
    """For each group, how many parts of one test earn their own marks."""
    expected_suffixes: Mapping[str, str] = {}
    """For each group, what follows a case's name in the file that holds its answer."""
    confined = True
    """Whether the model runs in the sandbox."""
    fault_names = judging.FaultNames()

    def __init__(self, scheme: Scheme) -> None:
        self.scheme, self._like = scheme, like_of(scheme.like) if scheme.like else None
        if self._like:
            self.input_name = self._like.input_name
        if not scheme.with_cases:
            self.input_name = ".input"  # which no data of a suite is called
        self.has_own_answers = self._overrides("all_tests") and (
            self._overrides("commands") or not scheme.has_model
        )
        self.has_own_compare = self._overrides("compare") or self._overrides("judge")
        has_inputs = bool(scheme.generator or scheme.like) or self._overrides("hunting_ground")
        may_derive = scheme.derive_inputs and scheme.has_model and not self.has_own_answers
        has_cases = any(group.feed != "command" for group in scheme.tested.values())
        self.derives = may_derive and has_cases and not has_inputs and streaks.ARE_POSSIBLE
        """Whether the hunt's inputs are derived from the cases."""
        self.can_hunt = self.derives or (has_inputs and (scheme.has_model or self.has_own_answers))
        self.parts = {n: len(group.weights) or 1 for n, group in scheme.tested.items()} | {
            **self.parts
        }
        self.feeds = {
            name: FEEDS[group.feed](
                scheme, name, self.input_name, has_own_compare=self.has_own_compare
            )
            for name, group in scheme.tested.items()
        }
        self.suites = [feed for feed in self.feeds.values() if isinstance(feed, SuiteFeed)]
        self._is_public: dict[str, bool] = {}
        self.live_tests: list[Test] = []
        """The marking tests that are not void."""
        self.habits: AllHabits = {}
        self.bans: list[Ban] = []
        self.secret_inputs: frozenset[Essence] = frozenset()
        self.withheld: tuple[str, ...] = ()

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Assignment, method)

    # How a submission is run

    def commands(self) -> dict[str, Command]:
        """Return what each group runs."""
        return {name: feed.command() for name, feed in self.feeds.items()}

    @cached_property
    def _setup(self) -> Setup:
        scheme, feeds = self.scheme, self.feeds.values()
        # The least that any group does to the module, unless some groups do not need it at all.
        choices = (feed.command_at_import() for feed in feeds)
        at_import = min(choices, key=lambda command: (command.only_compiles, command.is_silent))
        if len(scheme.modules) > 1:
            at_import = Command("pass", imports=False)
        return Setup(
            module=scheme.module,
            input_name=self.input_name,
            commands={IMPORT_TEST.group: at_import} | self.commands(),
            limits=scheme.limits,
            confined=True,
            prelude=next(iter(feeds)).prelude,
            echo=scheme.echo,
            provided={n: hashlib.sha256(code).hexdigest() for n, code in self.provided.items()},
            preloaded=() if scheme.with_cases else setting_up.preloaded(self.suites),
            suite_words=setting_up.telling_words(self.suites),
        )

    def setup(self, *, confined: bool, hidden: Iterable[str] = ()) -> Setup:
        return replace(self._setup, confined=confined, hidden=tuple(hidden), withheld=self.withheld)

    @cached_property
    def provided(self) -> Files:
        """The files that are laid beside a submission: always, or if it imports them."""
        scheme = self.scheme
        names = matching(scheme.files, (*scheme.provided, *scheme.if_imported))
        return {name: scheme.files[name] for name in names} | self.always_provided

    def as_run(self, files: Files) -> Files:
        """Return a submission's files, with those that are provided."""
        files = files | self.always_provided
        if not self.scheme.if_imported:
            return files
        everything = self.provided | files
        needed = imported_files(self._modules_of_tests, everything, everything.__getitem__)
        return files | {name: everything[name] for name in needed}

    @cached_property
    def always_provided(self) -> Files:
        """Those that `provided` names, and those that the suites need."""
        names = matching(self.scheme.files, self.scheme.provided)
        names += sorted(setting_up.companions(self.suites))
        return {name: self.scheme.files[name] for name in names}

    @cached_property
    def _modules_of_tests(self) -> list[str]:
        """The students' modules, and all that the tests import or run."""
        cases = self.cases(self.built_in_cases(0))
        trials = [self.feeds[group].trial(case.text) for case in cases for group in case.groups]
        commands = {self._setup.command_of(trial) for trial in trials}
        modules = {command.script[0].removesuffix(".py") for command in commands if command.script}
        calls = (t.input for t in trials if self._setup.command_of(t).feed == "call")
        codes = {*(command.code for command in commands), *calls}
        modules.update(name for code in codes for name in imported_modules(code))
        return [*self.scheme.modules, *sorted(modules)]

    def command_of(self, test: Test) -> Command:
        return self._setup.command_of(test.trial)

    def is_a_call(self, test: Test) -> bool:
        return self.command_of(test).feed == "call"

    def code_of(self, test: Test) -> str:
        """Return the lecturer's code that a test runs."""
        if test.rules.suite:
            return setting_up.code_of_plan(test.trial.fed)
        return test.trial.input if self.is_a_call(test) else self.command_of(test).code

    @cached_property
    def solutions(self) -> set[str]:
        """The modules of the lecturer's that suites compare with."""
        paths = (name for feed in self.suites for p in feed.files for name in feed.solutions(p))
        return {PurePosixPath(path).stem for path in paths}

    def breaches(self, files: Files) -> Breaches:
        return breaches_in(self, self.bans, files)

    # Cases, and their right answers

    def built_in_cases(self, seed: int) -> dict[str, str]:
        """Return secret cases by name, drawn from the grading's seed. They add to the folder's."""
        return {}

    def all_tests(self, case: str, text: str) -> list[Test]:
        """Return the tests of one case, each made by `test`. Override this to have no model."""
        groups = self.derived.groups_taking(text) if self.derives else None
        try:
            return self.authority.generated_tests(case, text, groups)
        except NoAnswerError:
            return []

    def solution_to_mutate(self) -> Solution | None:
        """Return a right submission for an audit, if the assignment has no model."""
        return None

    def test(self, case: str, group: str, text: str, answer: Answer) -> Test:
        """Return the test in which `group` gives `text` to a submission, and expects `answer`."""
        feed = self.feeds[group]
        key = group, feed.topic(text)
        habits = self.habits.get(key)
        habits = (
            habits or decide(self.feeds, [ModelAnswer(group, text, answer)], may_guess=True)[key]
        )
        answer = answer.only(habits.rules.channels)
        rules = rules_for(feed, text, answer, habits.rules)
        return Test(case, self.trial(group, text, answer, rules), answer.shown(), answer, rules)

    def trial(self, group: str, text: str, answer: Answer, rules: Rules) -> Trial:
        """Return a trial that observes what this answer is compared with."""
        sizes = dict.fromkeys([*rules.unwritten, *rules.cat], 0)
        sizes |= {name: len(content.encode()) for name, content in answer.files.items()}
        trial = self.feeds[group].trial_for(text, rules)
        # A right file may be longer than the model's, by its line ends, spaces or last digits.
        reads = tuple(
            (name, MOST_READ * (1 + 4 * size // MOST_READ)) for name, size in sizes.items()
        )
        return replace(trial, reads=reads) if reads else trial

    def tests(self, case: str, text: str) -> list[Test]:
        """Return the tests of one case, in the scheme's groups."""
        return [test for test in self.all_tests(case, text) if test.group in self.feeds]

    def cases(self, drawn: Mapping[str, str]) -> list[Case]:
        suffix, endings = PurePosixPath(self.input_name).suffix, self.expected_suffixes.values()
        return cases_of(self.scheme, self.feeds, suffix, drawn, tuple(endings))

    @cached_property
    def authority(self) -> Authority:
        return Authority(self)

    def at_work(self) -> AbstractContextManager[None]:
        """Keep the model running, around many calls of `tests`."""
        return self.authority.kept_running()

    def marking_tests(
        self, drawn: Mapping[str, str], warn: Warn, *, may_guess: bool = False
    ) -> list[Test]:
        """Return the tests of the folder's cases and of the `drawn` ones, group by group.

        Raise `GraderError` for any mistake in the assignment. With `may_guess`, a function that
        gives a value and does more is compared by its value.
        """
        scheme, cases = self.scheme, self.cases(drawn)
        pitfalls.require_libraries(scheme)
        pitfalls.refuse_useless_bans(scheme)
        pitfalls.refuse_provided_answers(scheme, cases)
        pitfalls.refuse_unprovided_hand_outs(self)
        self.withhold(())
        with self.at_work():
            proving.check_that_it_loads(self)
            if self.has_own_answers:
                tests = [
                    t for c in cases for t in self.tests(c.name, c.text) if t.group in c.groups
                ]
            else:
                tests = self.authority.marking_tests(
                    cases, may_guess=may_guess or self.has_own_compare
                )
        for test in tests:
            if why := why_unusable(test):
                raise self.authority.refusal(test.case, test.group, why)
        pitfalls.refuse_empty_tests(self, tests)
        tests += (test for feed in self.suites for test in collecting.suite_tests(self, feed, warn))
        self.use_tests(tests)
        self.withhold(divide_provided_files(self, tests).withheld)
        tests = list(map(self.with_its_files, tests))
        if scheme.has_model:
            with self.at_work():
                proving.check_that_it_needs_no_withheld_file(self, tests)
                proving.check_that_it_passes(self, tests)
                proving.check_expected_files(self, cases, tests, warn)
                proving.check_the_generator(self, warn)
        for line in disagreements(scheme, self.expected_suffixes, cases, tests):
            warn(f"{line}; marking follows the reference")
        for warning in pitfalls.warnings(self, cases, tests):
            warn(warning)
        return sorted(tests, key=lambda test: list(self.feeds).index(test.group))

    def use_tests(self, tests: Sequence[Test], void: Container[int] = ()) -> None:
        """Go by these marking tests: in generated ones, in bans, and in secrecy.

        `void` has the indexes of those from which no input is to be derived.
        """
        self.live_tests = [test for index, test in enumerate(tests) if index not in void]
        self._forget("examples", "derived")
        self.habits = habits_shown_by(self.feeds, tests) if self.scheme.has_model else {}
        self._is_public = {t.case: t.rules.suite.is_public for t in tests if t.rules.suite}
        self.bans = list(bans_of(self, tests))
        inputs = frozenset(essence(test.trial.input) for test in tests)
        public = (essence(test.trial.input) for test in tests if self.is_public(test.case))
        self.secret_inputs = inputs.difference(public)

    # What students may see

    def is_public(self, case: str) -> bool:
        return self._is_public.get(case, folder.is_public(case))

    def shows_a_secret(self, test: Test) -> bool:
        return self.holds_a_secret(test.group, test.trial.input)

    def holds_a_secret(self, group: str, text: str) -> bool:
        """Tell whether a text is a secret case's input, calls one, or has too much of one."""
        shown = feed.inputs_shown_by(text) if (feed := self.feeds.get(group)) else ()
        if not self.secret_inputs.isdisjoint(map(essence, shown)):
            return True
        return bool(feed) and self.derives and self.derived.gives_a_secret_away(group, text)

    def open_tests(self, text: str) -> list[Test]:
        """Return those tests of a generated case that students may be shown."""
        return [test for test in self.tests("", text) if not self.shows_a_secret(test)]

    def withhold(self, names: tuple[str, ...]) -> None:
        """Keep these provided files from every trial but those of `with_its_files`."""
        if names != self.withheld:
            self.withheld = names
            self._forget("authority", "examples", "derived")  # which have the old set-up

    def _forget(self, *properties: str) -> None:
        for name in properties:
            vars(self).pop(name, None)

    def with_its_files(self, test: Test) -> Test:
        """Return a marking test as it is run: if it is secret, with the withheld files."""
        if test.rules.suite or self.is_public(test.case) or not self.withheld:
            return test
        return replace(test, trial=replace(test.trial, has_withheld_files=True))

    # Comparing

    def judge(self, test: Test, observation: Observation) -> Verdict:
        return judging.judge(
            test, observation, self.parts[test.group], self._compare, self.breakdown
        )

    def _compare(self, test: Test, observation: Observation) -> Verdict:
        try:
            return self.compare(test, observation)
        except GraderError:
            raise
        except Exception as error:  # it may be a lecturer's own
            raise GraderError(
                f"{type(self).__name__}.compare raises {type(error).__name__}: {error}, on the case"
                f" {test.case or repr(test.trial.input[:200])} in `groups.{test.group}`"
            ) from error

    def compare(self, test: Test, observation: Observation) -> Verdict:
        """Judge a run that stayed inside the limits."""
        path, _, name = test.rules.check.rpartition(":")
        checker = (
            lecturers_function(self.scheme, f"groups.{test.group}.check", path, name)
            if path
            else None
        )
        verdict = comparing.compare(test, observation, checker)
        return judging.named(verdict, test, observation, self.name_faults)

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        """Return more telling faults for a failed test than `faults`. This changes no mark."""
        return self.fault_names.name_faults(test, observation, faults)

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        """Return the fault of a failed run that crashed or passed a limit, as its only one."""
        return self.fault_names.breakdown(test, observation)

    def kit_answer(self, test: Test) -> KitAnswer | None:
        """Say how a kit can do what an overridden `compare` does, or leave the test out of it."""
        return None

    # What feedback may know

    def shown_answer(self, test: Test) -> str:
        return test.expected

    def asked_names(self, tests: Iterable[Test], *, with_built_ins: bool = False) -> set[str]:
        """Return the functions, classes and attributes that these tests use."""
        codes = {code for t in tests for code in (self.code_of(t), t.answer.raised_class)}
        return asked_names([self._setup.prelude, *codes], with_built_ins=with_built_ins)

    def all_sentences(self, group: str) -> str:
        """Return every line that a right answer can have, with any numbers, if that is known."""
        return ""

    def fixed_text(self, group: str) -> FixedText:
        """Return the text that a group's right answers are made of."""
        every = self.all_sentences(group)
        return FixedText(every or strings_in(self.model_code()), is_every_sentence=bool(every))

    def sentences(self, tests: Sequence[Test]) -> Sentences:
        return Sentences(self._setup, tests, self.fixed_text)

    def model_code(self) -> list[bytes]:
        """Return the sources whose strings right answers are made of."""
        scheme = self.scheme
        files = [*scheme.files.items(), *scheme.model_files.items()] if scheme.has_model else []
        return list(dict.fromkeys(content for name, content in files if name.endswith(".py")))

    # Inputs for the hunt, and pictures

    @cached_property
    def _generator(self) -> Generator | None:
        path = self.scheme.generator
        return (
            Generator(lecturers_function(self.scheme, "generator", path, "generate"))
            if path
            else None
        )

    @cached_property
    def examples(self) -> list[Example]:
        """The cases that inputs can be derived from."""
        return examples_of(self, self.live_tests)

    @cached_property
    def derived(self) -> Derived:
        """Inputs like the cases. These need a model."""
        return Derived(self)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        """Yield inputs for the hunt, simple ones first."""
        if self.derives:
            yield from self.derived.inputs(seed)
            return
        if not self._generator:
            yield from self._like.hunting_ground(seed) if self._like else ()
            return
        try:
            yield from self._generator.cases(seed)
        except Exception as error:
            where = f"{SCHEME_FILE}: `generator`: {self.scheme.generator}"
            raise GraderError(f"{where} raises {type(error).__name__}: {error}") from error

    @cached_property
    def hunt_size(self) -> int:
        """How many inputs a hunt tries in marking."""
        if self.derives:
            return self.derived.hunt_size
        return self._like.hunt_size if self._like and not self.scheme.generator else 200

    @property
    def enough_failures(self) -> int | None:
        """A hunt in marking stops its search after so many."""
        return 25 if self.scheme.generator or self.derives else None

    def sweep(self, seed: int) -> Iterator[str]:
        """Yield every input of some small size, for a hunt by time."""
        return iter(())

    def size(self, text: str) -> int:
        """Measure an input: the lower, the simpler to a student."""
        return self._like.size(text) if self._like else len(text)

    def smaller(self, text: str) -> Iterator[str]:
        """Yield simpler inputs like this one, the boldest first."""
        source = self.derived if self.derives else self._generator or self._like
        return source.smaller(text) if source else iter(())

    def terminal_picture(self, text: str) -> str | None:
        return self._like.terminal_picture(text) if self._like else None

    def picture(self, text: str) -> str | None:
        """Draw an input as SVG."""
        return self._like.picture(text) if self._like else None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        """Draw why the expected answer is right, in place of the input's picture."""
        return self._like.explanation(text, fault) if self._like else None

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        """Return the expected and the observed drawing as SVG, if the test is of one.

        These go into pages unescaped, so nothing of a submission's may reach them but numbers.
        """
        return None
