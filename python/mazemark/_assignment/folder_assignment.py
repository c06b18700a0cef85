"""A lecturer's own assignment, made from its folder."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property

from .._core import comparing as answers
from .._core.comparing import Answer, Difference, KitAnswer
from .._core.faults import whitespace_fault
from .._core.forbidden import breaches
from .._core.program import indentable
from .._core.runs import Command, Files, Observation, Setup, Trial
from .._core.verdicts import IMPORT_TEST, Fault, NamingFlag, Test, Verdict
from .._util.errors import GraderError, Warn
from . import folder
from .assignment import Assignment
from .authority import Authority, answer_in
from .explanation import Explanation
from .feeds.shell import parse_command
from .folder_cases import FolderCase, cases_of
from .generating import Generator
from .loading import lecturers_code, like_of
from .provided import with_provided
from .scheme import FOLDER_FILE, FolderGroup, FolderScheme


class FolderAssignment(Assignment):
    """The model's answers are the authority; with no model, the expected files are."""

    scheme: FolderScheme

    def __init__(self, scheme: FolderScheme) -> None:
        self._like = like_of(scheme.like) if scheme.like else None
        if self._like:
            self.input_name = self._like.input_name
        self.parts = {name: len(group.weights) or 1 for name, group in scheme.tested.items()}
        if self._like and not scheme.generator:
            self.hunt_size = self._like.hunt_size
        if scheme.generator:
            self.enough_failures = 25
        super().__init__(scheme)
        self._groups = scheme.tested
        self.can_hunt = bool(scheme.model and (scheme.generator or scheme.like))

    # How a submission is run

    def setup(self, *, confined: bool, hidden: Iterable[str] = ()) -> Setup:
        scheme, setup = self.scheme, super().setup(confined=confined, hidden=hidden)
        beside = folder.matching(scheme.files, (*scheme.provided, *scheme.if_imported))
        return replace(
            setup,
            prelude=folder.text_of(scheme.files, scheme.prelude) if scheme.prelude else "",
            echo=scheme.echo,
            beside=hashlib.sha256(
                repr([(n, scheme.files[n]) for n in beside]).encode()
            ).hexdigest(),
        )

    def commands(self) -> dict[str, Command]:
        commands = {name: self._command(group) for name, group in self._groups.items()}
        if all(group.feed == "call" for group in self._groups.values()):
            at_import = Command("pass", is_silent=True)
        elif all(
            group.feed == "command" or (group.feed == "stdin" and not group.run)
            for group in self._groups.values()
        ):
            at_import = Command("", only_compiles=True)  # a script cannot be imported
        else:
            at_import = Command("pass")
        return commands | {IMPORT_TEST.group: at_import}

    def _command(self, group: FolderGroup) -> Command:
        if group.feed == "call":
            return Command("", writes=answers.VALUE_FILE, feed="call", is_silent=True)
        if group.feed == "command":
            return Command("pass", collects=True)  # each trial has its own
        if not group.run:
            return Command("", feed="stdin", script=(f"{self.scheme.module}.py",), collects=True)
        code = indentable(group.run)
        if group.feed == "file":
            code = f"INPUT = {self.input_name!r}\n{code}"
        return Command(code, feed=group.feed, collects=True)

    def trial(self, group: str, text: str) -> Trial:
        if self._groups[group].feed != "command":
            return Trial(group, text)
        typed = parse_command(text)
        script = (typed.script, *typed.arguments) if typed.script else ()
        code = indentable(typed.code or "")
        own = Command(
            code, feed="stdin", script=script, imports=False, collects=True, stdin=typed.stdin
        )
        return Trial(group, text, own)

    def as_run(self, files: Files) -> Files:
        return with_provided(files, self.scheme, self._commands_code)

    @cached_property
    def _commands_code(self) -> list[str]:
        """For what the commands import. A script that one runs counts as imported."""
        if not self.scheme.if_imported:
            return []
        cases = (c for c in self._cases for g in c.groups if self._groups[g].feed == "command")
        typed = [parse_command(case.text) for case in cases]
        scripts = (f"import {each.script.removesuffix('.py')}" for each in typed if each.script)
        runs = (group.run for group in self._groups.values())
        return [*scripts, *(each.code or "" for each in typed), *runs]

    def breach(self, files: Files) -> str | None:
        scheme = self.scheme
        if not scheme.forbid and scheme.libraries is None:
            return None
        run = self.as_run(files)
        provided = [name for name in run if run[name] is not files.get(name)]
        if not (found := breaches(run, scheme.module, scheme.forbid, scheme.libraries, provided)):
            return None
        name, file, line = found[0]
        return NamingFlag.FORBIDDEN.of(f"{name} ({file}, line {line})")

    # The right answers

    @cached_property
    def _cases(self) -> list[FolderCase]:
        return cases_of(self.scheme, "." + self.input_name.rpartition(".")[2])

    def built_in_cases(self, seed: int) -> dict[str, str]:
        return {case.name: case.text for case in self._cases}

    def is_public(self, case: str) -> bool:
        return folder.is_public(case)

    @cached_property
    def _authority(self) -> Authority:
        return Authority(self, self.scheme)

    def at_work(self) -> AbstractContextManager[None]:
        return self._authority.kept_running()

    def marking_tests(self, cases: dict[str, str], warn: Warn) -> list[Test]:
        return self._authority.marking_tests(self._cases, warn)

    def all_tests(self, case: str, text: str) -> list[Test]:
        """Of a generated case. There are none if the model cannot answer it."""
        return self._authority.generated_tests(case, text)

    # Comparing

    def compare(self, test: Test, observation: Observation) -> Verdict:
        group, right = self._groups[test.group], Answer.from_text(test.expected)
        given = answer_in(observation, test.trial, group)
        if observation.ending == "signal":
            given = given._replace(error="(Python crashed)")
        found = answers.compare(right, given, self._ignored(test, right), len(group.weights))
        faults = tuple(self._fault(test, difference) for difference in found.differences)
        return Verdict(found.passed, faults, found.has_extra_lines)

    def kit_answer(self, test: Test) -> KitAnswer | None:
        kind, group = type(self), self._groups[test.group]
        if (kind.compare, kind.judge) != (FolderAssignment.compare, FolderAssignment.judge):
            return None  # the lecturer's own comparing, which a kit cannot carry
        right = Answer.from_text(test.expected)
        return KitAnswer(right, self._ignored(test, right), len(group.weights))

    def _ignored(self, test: Test, right: Answer) -> tuple[str, ...]:
        """An expected file is often saved without its last line's end."""
        ignore = self._groups[test.group].ignore
        texts = (right.output, *right.files.values())
        is_cut = not self.scheme.model and any(text and not text.endswith("\n") for text in texts)
        return (*ignore, answers.LAST_LINE_ENDS) if is_cut else ignore

    def _fault(self, test: Test, difference: Difference) -> Fault:
        what, right, given = difference
        subject = test.group
        if what == answers.VALUE:
            name = test.trial.input.partition("(")[0].strip()
            return Fault(f"wrong value of {name if name.isidentifier() else subject}", right, given)
        fault = whitespace_fault(f"the {what} of {subject}", right, given) if given else None
        return fault or Fault(f"{subject}: {what}", right or "(nothing)", given or "(nothing)")

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        raised = observation.raised
        if raised and not raised.at_import and observation.ending == "exit":
            is_expected = Answer.from_text(test.expected).error
            if (
                is_expected
                or not answer_in(observation, test.trial, self._groups[test.group]).error
            ):
                return None  # the fault is with what it raised or printed
        return super().breakdown(test, observation)

    def is_a_call(self, test: Test) -> bool:
        return self._groups[test.group].feed == "call"

    def model_code(self) -> list[bytes]:
        files = self.scheme.files.items() if self.scheme.model else ()
        return [text for name, text in files if name.endswith(".py")]

    def shown_answer(self, test: Test) -> str:
        return Answer.from_text(test.expected).shown() if test.expected else ""

    # Inputs for the hunt, and pictures

    @cached_property
    def _generator(self) -> Generator | None:
        if not (name := self.scheme.generator):
            return None
        if not callable(generate := lecturers_code(self.scheme, "generator").get("generate")):
            raise GraderError(f"{FOLDER_FILE}: `generator`: {name} has no `generate(random, size)`")
        return Generator(generate)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        if not self._generator:
            yield from self._like.hunting_ground(seed) if self._like else ()
            return
        try:
            yield from self._generator.cases(seed)
        except Exception as error:
            where = f"{FOLDER_FILE}: `generator`: {self.scheme.generator}"
            raise GraderError(f"{where} raises {type(error).__name__}: {error}") from error

    def size(self, text: str) -> int:
        return self._like.size(text) if self._like else len(text)

    def smaller(self, text: str) -> Iterator[str]:
        if self._generator:
            return self._generator.smaller(text)
        return self._like.smaller(text) if self._like else iter(())

    def terminal_picture(self, text: str) -> str | None:
        return self._like.terminal_picture(text) if self._like else None

    def picture(self, text: str) -> str | None:
        return self._like.picture(text) if self._like else None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        return self._like.explanation(text, fault) if self._like else None
