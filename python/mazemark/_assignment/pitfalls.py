"""Checks for assignments that are valid, but unlikely to be marked as their author intends."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from importlib.machinery import PathFinder
from typing import TYPE_CHECKING

from .._core import answers
from .._core.forbidden import why_it_never_matches
from .._core.source import STANDARD_MODULES, module_file, parse, words_in
from .._core.values import is_none
from .._core.verdicts import Test
from .._util.errors import GraderError
from .cases import Case
from .copies import Original
from .folder import is_public
from .paths import CASES, matching
from .scheme import SCHEME_FILE, Scheme

if TYPE_CHECKING:
    from .assignment import Assignment

_MOST_NAMED = 5


def require_libraries(scheme: Scheme) -> None:
    for library in scheme.libraries or ():
        top = library.partition(".")[0]
        if top not in STANDARD_MODULES and not PathFinder.find_spec(top):
            raise GraderError(f"{SCHEME_FILE}: `libraries`: {library} is not installed")


def refuse_useless_bans(scheme: Scheme) -> None:
    lists = {f"groups.{name}.forbid": group.forbid for name, group in scheme.tested.items()}
    for key, entries in (lists | {"forbid": scheme.forbid}).items():
        for why in filter(None, map(why_it_never_matches, entries)):
            raise GraderError(f"{SCHEME_FILE}: `{key}`: {why}")


def refuse_provided_answers(scheme: Scheme, cases: list[Case]) -> None:
    stems = {case.stem for case in cases}
    endings = {"out", "error", "expected", "files", *scheme.tested}
    checkers = (group.check_file for group in scheme.tested.values())
    secret = {*scheme.model_paths.values(), scheme.assignment}
    secret.update(name for name in checkers if not is_public(name))
    # The model's other files may well be the same as the helpers that students are given.
    marked = filter(None, map(scheme.model_paths.get, map(module_file, scheme.modules)))
    models = {path: Original(scheme.files[path]) for path in marked}
    for key, patterns in ("provided", scheme.provided), ("if_imported", scheme.if_imported):
        for name in matching(scheme.files, patterns):
            is_expected = any(
                stem in stems and rest.replace("/", ".").partition(".")[0] in endings
                for stem, rest in _cuts_at_dots(name)
            )
            if is_expected or name in secret:
                raise GraderError(
                    f"{SCHEME_FILE}: `{key}` would give {name} to every submission, but it must"
                    f" stay secret. Take it out of `{key}`"
                )
            for path in (path for path in models if models[path].is_copied_in(scheme.files[name])):
                raise GraderError(
                    f"{SCHEME_FILE}: `{key}` would give {name} to every submission, and it is a"
                    f" copy of the model {path}. Take it out of `{key}`"
                )


def refuse_unprovided_hand_outs(assignment: "Assignment") -> None:
    scheme = assignment.scheme
    for key, patterns in ("handed_out", scheme.handed_out), ("secret_files", scheme.secret_files):
        for pattern in patterns:
            if not matching(assignment.provided, (pattern,)):
                raise GraderError(
                    f"{SCHEME_FILE}: `{key}`: {pattern} is in neither `provided` nor `if_imported`"
                )


def refuse_empty_tests(assignment: "Assignment", tests: list[Test]) -> None:
    """Refuse a group with no test, and tests that an empty program would pass."""
    for name, group in assignment.scheme.with_cases.items():
        own = [test for test in tests if test.group == name]
        where, feed = f"{SCHEME_FILE}: `groups.{name}`", assignment.feeds[name]
        if not own:
            which = "no case raises an error" if group.raises else "all its cases raise errors"
            raise GraderError(f"{where} has no test, since {which}")
        if assignment.has_own_answers or assignment.has_own_compare:
            continue
        if idle := next((test for test in own if not _uses_the_submission(assignment, test)), None):
            raise GraderError(
                f"{where}: the case {idle.case} uses nothing of the student's, so any program would"
                f" pass. A test takes only the names that the model defines by `def`, `class` or"
                f" assignment; write `{feed.module}.NAME` for any other"
            )
        if {*group.ignore} - {answers.ORDER, answers.CRASHES} and not any(map(_has_text, own)):
            raise GraderError(
                f"{where}: `ignore` is for output; to ignore differences in a value, normalise it"
                " in the case, for example with `.lower()`"
            )
        is_script = bool(assignment.command_of(own[0]).script) and group.feed != "command"
        if (
            is_script
            and assignment.scheme.has_model
            and group.compare is None
            and all(map(_expects_nothing, own))
        ):
            raise GraderError(
                f"{where}: the script prints and writes nothing, so an empty one would pass. Call"
                ' its functions with `feed = "call"`, or with `run`'
            )
    if assignment.scheme.has_model and not assignment.has_own_compare:
        _refuse_idle_functions(assignment, tests)


def _refuse_idle_functions(assignment: "Assignment", tests: list[Test]) -> None:
    by_function = defaultdict(list)
    for test in filter(assignment.is_a_call, tests):
        by_function[assignment.feeds[test.group].topic(test.trial.input)[:2]].append(test)
    for (_, function), calls in by_function.items():
        if not any(
            {*test.rules.channels} - {answers.VALUE}
            or (test.answer.value and not is_none(test.answer.value))
            or test.answer.error
            or test.trial.input.count("assert ")
            or assignment.scheme.groups[test.group].compare is not None
            for test in calls
        ):
            raise GraderError(
                f"{SCHEME_FILE}: `groups.{calls[0].group}`: in the model,"
                f" `{function or calls[0].trial.input}` gives None and does nothing that a test can"
                f" see, as in {calls[0].case}, so an empty function would pass. End the case in an"
                ' expression that shows its effect, or write `compare = ["value"]` if None is right'
            )


def _uses_the_submission(assignment: "Assignment", test: Test) -> bool:
    feed, code = assignment.feeds[test.group], assignment.code_of(test)
    if not (assignment.is_a_call(test) or assignment.command_of(test).borrows):
        return True
    borrowed, imports = feed.namespace.borrowing(parse(code) or ast.Module([], []))
    paths = [*assignment.scheme.modules, *assignment.provided]
    # Any of these may import the submission.
    modules = {path.replace("/", ".").partition(".")[0] for path in paths}
    return bool(borrowed or modules.intersection(words_in(f"{code} {imports} {feed.prelude}")))


def _has_text(test: Test) -> bool:
    return bool(test.answer.error or {answers.OUTPUT, answers.FILES} & {*test.rules.channels})


def _expects_nothing(test: Test) -> bool:
    return replace(test.answer, with_prompts=None) == answers.Answer()


def warnings(assignment: "Assignment", cases: list[Case], tests: list[Test]) -> Iterator[str]:
    if unused := _unused_files(assignment, cases):
        yield f"no group takes {_some(unused)}; a group's cases are the `.txt` files in one folder"
    if assignment.has_own_answers:
        return
    tested = {test.case for test in tests}
    if untested := [case.name for case in cases if case.name not in tested]:
        yield (
            f"only a group with `raises` takes {_some(untested)}, but no error is expected there,"
            " so nothing is tested; give those cases to a group without `raises`"
        )
    for name, group in assignment.scheme.tested.items():
        is_silent = all(_expects_nothing(test) for test in tests if test.group == name)
        if group.run and is_silent and not {"assert", "exit", "raise"} & {*words_in(group.run)}:
            yield f"`groups.{name}` expects no output, so code that does nothing may pass"


def _unused_files(assignment: "Assignment", cases: list[Case]) -> list[str]:
    scheme, stems = assignment.scheme, {case.stem for case in cases}
    used = {stem + suffix for stem in stems for suffix in assignment.expected_suffixes.values()}
    used.update(assignment.provided, *(feed.files for feed in assignment.suites))
    used.update(group.check_file for group in scheme.tested.values())
    return [
        name
        for name in scheme.files
        if name.startswith(f"{CASES}/") and name not in used
        if not any(stem in stems for stem, _ in _cuts_at_dots(name))
    ]


def _cuts_at_dots(name: str) -> Iterator[tuple[str, str]]:
    return ((name[:at], name[at + 1 :]) for at, sign in enumerate(name) if sign == ".")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
