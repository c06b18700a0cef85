"""The `Assignment` class, with the hook methods that a lecturer's subclass may override."""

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


class Explanation(NamedTuple):
    """A picture that shows why an answer is right. `Assignment.explanation` returns one."""

    svg: str
    """The picture as SVG, for feedback pages."""
    terminal: str | None
    """The picture as text, or `None` if it is too large for a terminal."""
    rule: str
    """The rule that the picture illustrates, in one sentence."""


class KitAnswer(NamedTuple):
    """The comparison that the students' kit makes in place of your own `compare` method.

    `Assignment.kit_answer` returns one. It must accept whatever `compare` accepts.
    """

    answer: Answer
    """The right answer."""
    ignore: Sequence[str] = ()
    """The differences to ignore, as in a group's `ignore`. Here "whitespace" means all of it."""
    lines: int = 0
    """The number of output lines to compare, ignoring any later ones. 0 compares them all."""
    is_strict: bool = True
    """If this is false, output or an error costs nothing unless the answer has some."""
    subject: str = ""
    """The name of what a failure is about, as students see it. The default is the group's name."""


class Solution(NamedTuple):
    """A correct submission for the audit's mutation testing, where there is no model solution."""

    files: Files
    """The content of each file of the submission, by its path."""
    mutated: Sequence[str]
    """The paths of the files to mutate, which should be those that do the assignment's work."""


class Assignment:
    """An assignment, which makes the tests of one scheme and judges what submissions do in them.

    To customise it, write a file with one subclass, and name that file under `assignment` in
    `assignment.toml`. The methods that you override are called hooks. They run in the grader's own
    process, outside the sandbox.

    The right answers come from the model solution, or else from your `all_tests`, or else from the
    expected files beside the cases.
    """

    input_name = "case_0.txt"
    """The name of the file in which a test gets its input.

    The default gives no answer away, and ends in a digit, as the course's file names do.
    """
    parts: Mapping[str, int] = {}
    """The number of separately marked parts in each test, by group.

    A group that is not listed has one part for each of its `weights`, or else just one.
    """
    expected_suffixes: Mapping[str, str] = {}
    """The ending that follows a case's name in the name of its expected file, by group."""
    confined = True
    """If this is true, the model solution runs in the sandbox."""
    fault_names = judging.FaultNames()
    """The `FaultNames` that `name_faults` and `breakdown` use by default."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme, self._like = scheme, like_of(scheme.like) if scheme.like else None
        if self._like:
            self.input_name = self._like.input_name
        if not scheme.with_cases:
            self.input_name = ".input"  # a name that cannot clash with a suite's data files
        self.has_own_answers = self._overrides("all_tests") and (
            self._overrides("commands") or not scheme.has_model
        )
        self.has_own_compare = self._overrides("compare") or self._overrides("judge")
        has_inputs = bool(scheme.generator or scheme.like) or self._overrides("hunting_ground")
        may_derive = scheme.derive_inputs and scheme.has_model and not self.has_own_answers
        has_cases = any(group.feed != "command" for group in scheme.tested.values())
        self.derives = may_derive and has_cases and not has_inputs and streaks.ARE_POSSIBLE
        """If this is true, the hunt's inputs are derived from the cases."""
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
        """The marking tests, without those that a marker has made void."""
        self.habits: AllHabits = {}
        self.bans: list[Ban] = []
        self.secret_inputs: frozenset[Essence] = frozenset()
        self.withheld: tuple[str, ...] = ()

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Assignment, method)

    # How a submission is run

    def commands(self) -> dict[str, Command]:
        """Return the `Command` that each group runs, by group. Override this to replace `run`."""
        return {name: feed.command() for name, feed in self.feeds.items()}

    @cached_property
    def _setup(self) -> Setup:
        scheme, feeds = self.scheme, self.feeds.values()
        # The import test does the least that any group does to the module. With several modules it
        # does nothing, since a group may not need the main one.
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
        """Return the settings with which code is run in this assignment's tests."""
        return replace(self._setup, confined=confined, hidden=tuple(hidden), withheld=self.withheld)

    @cached_property
    def provided(self) -> Files:
        """The files that the scheme puts beside a submission, always or if it imports them."""
        scheme = self.scheme
        names = matching(scheme.files, (*scheme.provided, *scheme.if_imported))
        return {name: scheme.files[name] for name in names} | self.always_provided

    def as_run(self, files: Files) -> Files:
        """Return a submission's files together with the provided files that it needs."""
        files = files | self.always_provided
        if not self.scheme.if_imported:
            return files
        everything = self.provided | files
        needed = imported_files(self._modules_of_tests, everything, everything.__getitem__)
        return files | {name: everything[name] for name in needed}

    @cached_property
    def always_provided(self) -> Files:
        """The files that `provided` lists, and those that the test suites need."""
        names = matching(self.scheme.files, self.scheme.provided)
        names += sorted(setting_up.companions(self.suites))
        return {name: self.scheme.files[name] for name in names}

    @cached_property
    def _modules_of_tests(self) -> list[str]:
        """The modules that students submit, and every module that the tests import or run."""
        cases = self.cases(self.built_in_cases(0))
        trials = [self.feeds[group].trial(case.text) for case in cases for group in case.groups]
        commands = {self._setup.command_of(trial) for trial in trials}
        modules = {command.script[0].removesuffix(".py") for command in commands if command.script}
        calls = (t.input for t in trials if self._setup.command_of(t).feed == "call")
        codes = {*(command.code for command in commands), *calls}
        modules.update(name for code in codes for name in imported_modules(code))
        return [*self.scheme.modules, *sorted(modules)]

    def command_of(self, test: Test) -> Command:
        """Return the command that a test runs."""
        return self._setup.command_of(test.trial)

    def is_a_call(self, test: Test) -> bool:
        """Return whether a test's input is code that calls the submission."""
        return self.command_of(test).feed == "call"

    def code_of(self, test: Test) -> str:
        """Return the lecturer's code that a test runs."""
        if test.rules.suite:
            return setting_up.code_of_plan(test.trial.fed)
        return test.trial.input if self.is_a_call(test) else self.command_of(test).code

    @cached_property
    def solutions(self) -> set[str]:
        """The names of the lecturer's modules that the test suites compare submissions with."""
        paths = (name for feed in self.suites for p in feed.files for name in feed.solutions(p))
        return {PurePosixPath(path).stem for path in paths}

    def breaches(self, files: Files) -> Breaches:
        """Return the groups lost, and the flags raised, by a submission's forbidden code."""
        return breaches_in(self, self.bans, files)

    # Cases, and their right answers

    def built_in_cases(self, seed: int) -> dict[str, str]:
        """Return extra secret cases, as the text of each by its name. There are none by default.

        Make them from `seed`, the grading's secret seed. They are added to the folder's cases, in
        each group that has no `cases` of its own.
        """
        return {}

    def all_tests(self, case: str, text: str) -> list[Test]:
        """Return the tests for the case with the name `case` and the input `text`.

        By default the model solution gives the answers. If the scheme has no `model`, override this
        to work them out yourself, and make each test with `self.test`. A generated case has an
        empty name.
        """
        groups = self.derived.groups_taking(text) if self.derives else None
        try:
            return self.authority.generated_tests(case, text, groups)
        except NoAnswerError:
            return []

    def solution_to_mutate(self) -> Solution | None:
        """Return a correct submission for the audit to mutate, if there is no model solution."""
        return None

    def test(self, case: str, group: str, text: str, answer: Answer) -> Test:
        """Make a test in which `group` gives `text` to a submission, and expects `answer`."""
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
        """Return the trial that runs `text` and collects all that `answer` is compared with."""
        sizes = dict.fromkeys([*rules.unwritten, *rules.cat], 0)
        sizes |= {name: len(content.encode()) for name, content in answer.files.items()}
        trial = self.feeds[group].trial_for(text, rules)
        # A correct file may be longer than the model's, because of line ends, spaces or digits.
        reads = tuple(
            (name, MOST_READ * (1 + 4 * size // MOST_READ)) for name, size in sizes.items()
        )
        return replace(trial, reads=reads) if reads else trial

    def tests(self, case: str, text: str) -> list[Test]:
        """Return the result of `all_tests`, without tests of groups that the scheme lacks."""
        return [test for test in self.all_tests(case, text) if test.group in self.feeds]

    def cases(self, drawn: Mapping[str, str]) -> list[Case]:
        """Return the folder's cases, and the `drawn` ones that `built_in_cases` made."""
        suffix, endings = PurePosixPath(self.input_name).suffix, self.expected_suffixes.values()
        return cases_of(self.scheme, self.feeds, suffix, drawn, tuple(endings))

    @cached_property
    def authority(self) -> Authority:
        """The source of the right answers: the model solution, or else the expected files."""
        return Authority(self)

    def at_work(self) -> AbstractContextManager[None]:
        """Return a context manager that keeps the model running for many calls of `tests`."""
        return self.authority.kept_running()

    def marking_tests(
        self, drawn: Mapping[str, str], warn: Warn, *, may_guess: bool = False
    ) -> list[Test]:
        """Return the tests of the folder's cases and of the `drawn` ones, group by group.

        Raise `GraderError` for any mistake in the assignment. With `may_guess`, a function that
        returns a value and also has side effects is compared by its value, and a provided file
        that may or may not be secret stays open.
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
        if not may_guess:
            setting_up.refuse_secrets_in_open_helpers(scheme, self.suites, tests)
        self.withhold(proving.files_to_withhold(self, tests, may_guess=may_guess))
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
        """Take these as the marking tests, which generated tests, bans and secrecy depend on.

        `void` holds the indexes of the tests from which no input may be derived.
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
        """Return whether students may see the case with this name."""
        return self._is_public.get(case, folder.is_public(case))

    def shows_a_secret(self, test: Test) -> bool:
        """Return whether showing a test's input would reveal a secret case."""
        return self.holds_a_secret(test.group, test.trial.input)

    def holds_a_secret(self, group: str, text: str) -> bool:
        """Return whether `text` equals a secret case, calls one, or copies too much of one."""
        shown = feed.inputs_shown_by(text) if (feed := self.feeds.get(group)) else ()
        if not self.secret_inputs.isdisjoint(map(essence, shown)):
            return True
        return bool(feed) and self.derives and self.derived.gives_a_secret_away(group, text)

    def open_tests(self, text: str) -> list[Test]:
        """Return the tests of a generated case that students may be shown."""
        return [test for test in self.tests("", text) if not self.shows_a_secret(test)]

    def withhold(self, names: tuple[str, ...]) -> None:
        """Withhold these provided files from every test, unless `with_its_files` adds them."""
        if names != self.withheld:
            self.withheld = names
            self._forget("authority", "examples", "derived")  # these hold the old set-up

    def _forget(self, *properties: str) -> None:
        for name in properties:
            vars(self).pop(name, None)

    def with_its_files(self, test: Test) -> Test:
        """Return a marking test ready to run. A secret test gets the withheld files."""
        if test.rules.suite or self.is_public(test.case) or not self.withheld:
            return test
        return replace(test, trial=replace(test.trial, has_withheld_files=True))

    # Comparing

    def judge(self, test: Test, observation: Observation) -> Verdict:
        """Return the verdict on one run of a test. To change it, override `compare`.

        A run that exceeded a limit fails every part, and is not passed to `compare`.
        """
        return judging.judge(
            test, observation, self.parts[test.group], self._compare, self.breakdown
        )

    def _compare(self, test: Test, observation: Observation) -> Verdict:
        try:
            return self.compare(test, observation)
        except GraderError:
            raise
        except Exception as error:  # `compare` may be a lecturer's own code
            raise GraderError(
                f"{type(self).__name__}.compare raises {type(error).__name__}: {error}, on the case"
                f" {test.case or repr(test.trial.input[:200])} in `groups.{test.group}`"
            ) from error

    def compare(self, test: Test, observation: Observation) -> Verdict:
        """Return the `Verdict` on a run that stayed within the limits.

        Override this to compare answers yourself. The verdict has a `bool` for each part of the
        test, and any faults to report. Grading stops with an error if this method raises an
        exception or fails the model solution. Prefer a group's `check` function where one will do,
        since the students' kit can include that.
        """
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
        """Return more helpful descriptions of a failed test than the default `faults`.

        This changes no mark. Students see each fault's `what` and `advice` even for a secret case,
        so keep the input and the answer out of those.
        """
        return self.fault_names.name_faults(test, observation, faults)

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        """Return the one fault to report for a failed run that crashed or exceeded a limit.

        Return `None` to keep the faults that `compare` found.
        """
        return self.fault_names.breakdown(test, observation)

    def kit_answer(self, test: Test) -> KitAnswer | None:
        """Return how the students' kit should judge a test, if you have overridden `compare`.

        Return `None`, the default, to leave the test out of the kit.
        """
        return None

    # What feedback may know

    def shown_answer(self, test: Test) -> str:
        """Return a test's right answer as text. The default is `test.expected`."""
        return test.expected

    def asked_names(self, tests: Iterable[Test], *, with_built_ins: bool = False) -> set[str]:
        """Return the names of the functions, classes and attributes that these tests use."""
        codes = {code for t in tests for code in (self.code_of(t), t.answer.raised_class)}
        return asked_names([self._setup.prelude, *codes], with_built_ins=with_built_ins)

    def all_sentences(self, group: str) -> str:
        """Return every line that a right answer in `group` can contain, or "" if that is unknown.

        The numbers in the lines do not matter. Feedback uses the lines to tell a wrong wording from
        a wrong answer.
        """
        return ""

    def fixed_text(self, group: str) -> FixedText:
        """Return the fixed text that a group's right answers are made of."""
        every = self.all_sentences(group)
        return FixedText(every or strings_in(self.model_code()), is_every_sentence=bool(every))

    def sentences(self, tests: Sequence[Test]) -> Sentences:
        """Return the wording of the right answers, for recognising mistakes of wording."""
        return Sentences(self._setup, tests, self.fixed_text)

    def model_code(self) -> list[bytes]:
        """Return the Python source files whose strings can appear in right answers."""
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
        """The inputs that are derived from the cases. They need a model solution."""
        return Derived(self)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        """Yield inputs for the hunt, which searches for cases that a submission gets wrong.

        Yield simple inputs first, and the same ones whenever `seed` is the same. By default they
        come from the scheme's `generator` or `like`, or are derived from the cases.
        """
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
        """The number of inputs that the hunt tries on each submission during grading."""
        if self.derives:
            return self.derived.hunt_size
        return self._like.hunt_size if self._like and not self.scheme.generator else 200

    @property
    def enough_failures(self) -> int | None:
        """The number of failures that ends a hunt during grading, or `None` for no limit."""
        return 25 if self.scheme.generator or self.derives else None

    def sweep(self, seed: int) -> Iterator[str]:
        """Yield every input of some small size, for a hunt that runs for a given time."""
        return iter(())

    def size(self, text: str) -> int:
        """Return the size of an input. The hunt prefers to show students inputs of lower size."""
        return self._like.size(text) if self._like else len(text)

    def smaller(self, text: str) -> Iterator[str]:
        """Yield simpler variants of an input, so that the hunt can shrink a failing example.

        Yield the biggest simplifications first.
        """
        source = self.derived if self.derives else self._generator or self._like
        return source.smaller(text) if source else iter(())

    def terminal_picture(self, text: str) -> str | None:
        """Return a picture of an input as text for a terminal, or `None` if there is none."""
        return self._like.terminal_picture(text) if self._like else None

    def picture(self, text: str) -> str | None:
        """Return a picture of an input as SVG, or `None` if there is none."""
        return self._like.picture(text) if self._like else None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        """Return a picture of why the expected answer is right, or `None` if there is none.

        Feedback shows it for this `fault`, in place of the picture of the input.
        """
        return self._like.explanation(text, fault) if self._like else None

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        """Return the expected and the observed drawing as SVG, or `None` if the test has none.

        The SVG goes into pages unescaped, so take nothing but numbers from the submission.
        """
        return None
