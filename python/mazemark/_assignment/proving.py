"""Checking an assignment's answers against its own model, before any student's code runs."""

import ast
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import filterfalse, islice
from typing import TYPE_CHECKING

from .._core import naming
from .._core.answers import STATUS
from .._core.comparing import compare
from .._core.source import module_file, parse
from .._core.verdicts import IMPORT_TEST, NamingFlag, Test
from .._util.errors import GraderError, Warn
from .authority import NoAnswerError
from .cases import Case
from .expected import ExpectedFiles
from .model import Model
from .paths import matching
from .rules import allowing_a_cut_end
from .scheme import SCHEME_FILE
from .withholding import TO_HAND_OUT, divide_provided_files

if TYPE_CHECKING:
    from .assignment import Assignment

_SEEDS_FOR_SETS = 5  # with just one other seed, a set of two would keep its order half the time
_TRIED_CASES = 20


def check_that_it_loads(assignment: "Assignment") -> None:
    scheme, model = assignment.scheme, assignment.authority.model
    for module in scheme.modules if model else ():
        if module_file(module) not in scheme.model_paths:
            raise GraderError(
                f"{SCHEME_FILE}: `model`: there is none for {module_file(module)}. Name a folder"
                " that holds every module, or give that module's groups their own `model`"
            )
    if model and (raised := model.run(IMPORT_TEST.trial).raised):
        path = scheme.model_paths[module_file(scheme.module)]
        raise GraderError(f"{SCHEME_FILE}: `model`: {path} cannot be loaded: {raised}")


def files_to_withhold(
    assignment: "Assignment", tests: list[Test], *, may_guess: bool
) -> tuple[str, ...]:
    """Return the provided files that only secret tests get. Refuse to guess about any.

    A file that only the model names is open if the model needs it in a run that students see.
    """
    withheld, _, unsettled = divide_provided_files(assignment, tests)
    public = [test for test in tests if assignment.is_public(test.case)]

    def is_needed(name: str) -> bool:
        if not assignment.scheme.has_model:
            return False
        with (model := assignment.authority.new_model(withheld=(name,))).kept_running():
            return not all(_passes(assignment, test, model) for test in (IMPORT_TEST, *public))

    unneeded = filterfalse(is_needed, unsettled)
    if not (public or assignment.can_hunt):  # so no test that gives marks will lack them
        return tuple(sorted([*withheld, *unneeded]))
    for name in () if may_guess else unneeded:
        raise GraderError(
            f"the model or a provided module names the provided file {name}, but no public test is"
            f" known to need it, so it may be secret. {TO_HAND_OUT}; or else list it under"
            " `secret_files`"
        )
    return withheld


def _passes(assignment: "Assignment", test: Test, model: Model) -> bool:
    seen = model.run(test.trial)
    return not seen.raised if test is IMPORT_TEST else all(assignment.judge(test, seen).passed)


def check_that_it_needs_no_withheld_file(assignment: "Assignment", tests: list[Test]) -> None:
    """Refuse a model that needs a withheld file to be imported, or to answer a public case."""
    model, withheld = assignment.authority.model, assignment.withheld
    secret_files = assignment.scheme.secret_files
    if not (model and withheld):
        return

    passes = partial(_passes, assignment)

    def passes_with(test: Test, count: int) -> bool:
        return passes(test, assignment.authority.new_model(withheld=withheld[count:]))

    public = (test for test in tests if assignment.is_public(test.case))
    failed = next((test for test in (IMPORT_TEST, *public) if not passes(test, model)), None)
    if failed and passes_with(failed, len(withheld)):
        # Give the files back one by one. The file that makes the test pass is one that it needs.
        count = bisect_left(range(len(withheld)), True, 1, key=partial(passes_with, failed))
        what = f"on the public case {failed.case}" if failed.case else "at import"
        remedy = "make that case secret" if failed.case else "read it only when a case asks for it"
        if (name := withheld[count - 1]) in matching(assignment.provided, secret_files):
            raise GraderError(
                f"the model needs the provided file {name} {what}, but `secret_files` lists it."
                f" Take it out of `secret_files`, or else {remedy}"
            )
        raise GraderError(
            f"the model needs the provided file {name} {what}, but only secret tests"
            f" have that file, as no public case names it. {TO_HAND_OUT}; or else {remedy}"
        )


def check_that_it_passes(assignment: "Assignment", tests: list[Test]) -> None:
    """Refuse a model that breaks a ban, fails a checker, or answers differently a second time."""
    scheme, authority = assignment.scheme, assignment.authority
    if (breaches := assignment.breaches(scheme.model_files)).groups:
        flag = next(filter(NamingFlag.FORBIDDEN.name_in, breaches.flags))
        raise GraderError(f"{SCHEME_FILE}: `model`: it would score 0, as it is flagged `{flag}`")
    own = [test for test in tests if test.rules.check or assignment.has_own_compare]
    if failed := _first_failure(assignment, own):
        test, observed = failed
        key = "`assignment`" if assignment.has_own_compare else f"`groups.{test.group}.check`"
        judge = scheme.assignment if assignment.has_own_compare else test.rules.check
        raise GraderError(
            f"{SCHEME_FILE}: {key}: {judge} fails the model on the case {test.case}, in"
            f" `groups.{test.group}`: {observed}"
        )
    for seed in range(1, 1 + (_SEEDS_FOR_SETS if _may_use_sets(assignment, tests) else 1)):
        if failed := _first_failure(assignment, tests, seed):
            test, observed = failed
            why = (
                f"it passes that test in one run, and fails it in another: {observed}"
                if test.rules.suite
                else f"it answers differently on a second run, in `groups.{test.group}`: first"
                f" {test.expected[:200]!r}, and then {observed!r}. If only the order differs, as"
                ' that of a set does, write `ignore = ["order"]`. If there are many right answers,'
                " name a checker with `check`"
            )
            raise authority.refusal(test.case, test.group, why)


def check_stored_answers(assignment: "Assignment", tests: Iterable[Test]) -> None:
    """Refuse stored answers that the model no longer gives, since correct code would fail them."""
    if assignment.scheme.has_model and (failed := _first_failure(assignment, tests)):
        test, observed = failed
        why = (
            f"it no longer gives the stored answer {test.expected[:200]!r}, but {observed!r}. If it"
            " reads the clock, put the time into the case. To work out all the answers afresh and"
            " mark everyone again, give `grade` the option --rerun"
        )
        raise assignment.authority.refusal(test.case, test.group, why)


def _first_failure(
    assignment: "Assignment", tests: Iterable[Test], hash_seed: int = 0
) -> tuple[Test, str] | None:
    """Return the first test that the model fails, and what it gave."""
    model = assignment.authority.new_model(hash_seed)
    with model.kept_running():
        for test in tests:
            if not all((verdict := assignment.judge(test, model.run(test.trial))).passed):
                parts = (
                    part for f in verdict.faults[:1] for part in (("", f.observed), *f.details)
                )
                said = (text for heading, text in parts if heading != naming.HEADING)
                return test, "; ".join(filter(None, said))[:200] or "no reason"
    return None


def _may_use_sets(assignment: "Assignment", tests: list[Test]) -> bool:
    sources: list[str | bytes] = [
        *assignment.model_code(),
        *{assignment.code_of(test) for test in tests},
    ]
    return any(
        isinstance(node, ast.Set | ast.SetComp)
        or getattr(node, "id", getattr(node, "attr", "")) in ("set", "frozenset", "keys")
        for tree in filter(None, map(parse, sources))
        for node in ast.walk(tree)
    )


def check_expected_files(
    assignment: "Assignment", cases: list[Case], tests: list[Test], warn: Warn
) -> None:
    """Warn of each expected file that the model contradicts. The file may show the prompts."""
    model, by_name = assignment.authority.model, {case.name: case for case in cases}
    files = ExpectedFiles(assignment.scheme, assignment.input_name)
    for test in (test for test in tests if not test.rules.suite):
        if not model or not (stated := files.answer(by_name[test.case], test.group)):
            continue
        stated = (
            stated if stated.output or stated.error else replace(stated, output=test.answer.output)
        )
        rules = replace(
            test.rules, lines=0, unwritten=(), channels=(*{*test.rules.channels} - {STATUS},)
        )
        theirs = allowing_a_cut_end(replace(test, answer=stated, rules=rules))
        prompting = replace(
            test.trial, own=replace(assignment.command_of(test), hides_prompts=False)
        )
        if not any(
            all(compare(theirs, model.run(trial)).passed) for trial in (test.trial, prompting)
        ):
            warn(
                f"the expected file of {test.case} is not the model's answer in"
                f" `groups.{test.group}`; marking follows the model"
            )


def check_the_generator(assignment: "Assignment", warn: Warn) -> None:
    if not (assignment.scheme.generator and assignment.scheme.has_model):
        return
    texts, faults = list(islice(assignment.hunting_ground(0), _TRIED_CASES)), []
    for text in texts:
        try:
            assignment.authority.generated_tests("", text)
        except NoAnswerError as error:
            faults.append(f"{text[:200]!r}: {error}")
    if faults and (lacking := [name for name in assignment.withheld if name in faults[0]]):
        faults[0] += f". Only secret tests have {lacking[0]}. {TO_HAND_OUT}"
    problem = f"the model cannot answer {len(faults)} of its first {len(texts)} cases"
    if len(faults) == len(texts):
        raise GraderError(f"{SCHEME_FILE}: `generator`: {problem}, such as {faults[0]}")
    if faults:
        warn(f"{SCHEME_FILE}: `generator`: {problem}, which are skipped: {faults[0]}")
