"""Making a kit: one file with which students check their code, and no solution in it."""

import pickle
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.folder import is_public
from .._assignment.suites.setting_up import libraries_of
from .._assignment.withholding import KIT_SEED, divide_provided_files, kit_size
from .._core import answers
from .._core.answers import Rules
from .._core.diagnosis.wording_judge import FixedText, fixed_text_in
from .._core.judging import FaultNames
from .._core.runs import Files
from .._core.source import STANDARD_MODULES, module_file
from .._core.verdicts import Test
from .._util.errors import GraderError, Warn
from .._util.zips import zipped
from .contents import CONTENTS, Kit
from .drawing import generated_tests

LARGEST_KIT = 1_000_000
# A kit contains these files and all of `_core`. Other packages get an empty `__init__.py`.
_SOURCES = "_kit/checking.py", "_kit/contents.py", "_kit/main.py", "_util/errors.py"
_MAIN = """\
import os
import sys

if sys.version_info < (3, 9):
    sys.exit("This needs Python 3.9 or later.")
from mazemark._kit.main import main

sys.exit(main(os.path.dirname(__file__)))
"""
# A kit's stand-in for `mazemark.assignment`, with the names that the built-in `FaultNames` import.
_PUBLIC_NAMES = """\
from ._core.faults import debugging_fault, no_file_fault, whitespace_fault
from ._core.judging import FaultNames
from ._core.runs import Observation
from ._core.verdicts import Fault, Test
"""
_NOTHING_TO_RUN = (
    "the kit would have nothing to run, as every case is secret. Put some under cases/public/,"
    " or give the assignment a `generator`; `mazemark init` turns a transcript into such a folder"
)
_NO_PUBLIC_TEST = (
    "the kit would have nothing to run, as every test is secret. Make a folder with"
    " `mazemark init`, and move the files of tests that students may see under public/"
)


class Made(NamedTuple):
    content: bytes
    public_cases: int
    inputs: int
    provided: list[str]
    needs: list[str]


def make_kit(assignment: Assignment, count: int | None, warn: Warn) -> Made:
    """Make a kit with up to `count` generated inputs."""
    marking = assignment.marking_tests(assignment.built_in_cases(KIT_SEED), warn)
    public = [test for test in marking if assignment.is_public(test.case)]
    with assignment.at_work():
        count = count or kit_size(assignment)
        generated = generated_tests(assignment, count, marking) if assignment.can_hunt else []
    if not (tests := public + generated):
        raise GraderError(_NOTHING_TO_RUN if assignment.scheme.with_cases else _NO_PUBLIC_TEST)
    tests = _without_secret_names(assignment, tests)
    if not (carried := list(filter(None, (_for_a_kit(assignment, test) for test in tests)))):
        raise GraderError(
            "the kit would have nothing to run, as it cannot carry the assignment's own `compare`,"
            " nor a checker that is not under public/. Move the checker there, or give the class a"
            " `kit_answer` method"
        )
    beside = _provided(assignment, marking, warn)
    omissions = list(_omissions(assignment, tests, carried))
    for omission in omissions:
        warn(omission)
    return _fitted(assignment, carried, beside, omissions)


def _without_secret_names(assignment: Assignment, tests: list[Test]) -> list[Test]:
    """Drop the names of files that only secret cases write, as they may come from those cases."""
    known = {name for test in tests for name in test.answer.files}

    def cleaned(test: Test) -> Test:
        rules = replace(test.rules, unwritten=tuple(n for n in test.rules.unwritten if n in known))
        trial = assignment.trial(test.group, test.trial.input, test.answer, rules)
        return replace(test, trial=trial, rules=rules)

    return [cleaned(test) if {*test.rules.unwritten} - known else test for test in tests]


def _for_a_kit(assignment: Assignment, test: Test) -> Test | None:
    """Return the test in a form that a kit can judge, or `None` if there is no such form."""
    if test.rules.suite:
        return replace(test, trial=replace(test.trial, whole=None))
    if not assignment.has_own_compare:
        return test if not test.rules.check or is_public(test.rules.check) else None
    if not (stated := assignment.kit_answer(test)):
        return None
    answer, channels = stated.answer, [answers.FILES, *[answers.VALUE] * bool(stated.answer.value)]
    if answer.output or (stated.is_strict and not assignment.is_a_call(test)):
        channels.append(answers.OUTPUT)
    ignore = [
        answers.ALL_WHITESPACE if word == answers.WHITESPACE else word for word in stated.ignore
    ]
    ignore += [answers.EXTRA_LINES] * bool(stated.lines) + [answers.CRASHES] * (
        not stated.is_strict
    )
    rules = Rules(tuple(channels), tuple(ignore), stated.lines, error_by="class and message")
    rules = assignment.feeds[test.group].own_rules(test.trial.input, rules)
    rules = replace(rules, subject=stated.subject or rules.subject)
    trial = assignment.trial(test.group, test.trial.input, answer, rules)
    return Test(test.case, trial, answer.shown(), answer, rules)


def _omissions(assignment: Assignment, tests: list[Test], kept: list[Test]) -> Iterator[str]:
    offered, carried = {test.group for test in tests}, {test.group for test in kept}
    for group in assignment.scheme.tested:
        if group not in carried:
            kind = "test" if assignment.scheme.groups[group].tests else "case"
            why = "cannot judge it" if group in offered else f"has no {kind} for it"
            yield f"The group `{group}` is marked, but not checked here: a kit {why}."


def _provided(assignment: Assignment, marking: list[Test], warn: Warn) -> Files:
    """Return the provided files that students may see, except stand-ins for their own modules."""
    if doubtful := divide_provided_files(assignment, marking).doubtful:
        warn(f"the kit holds {', '.join(doubtful)}, which no public case names; is it secret?")
    left_out = {*assignment.withheld, *map(module_file, assignment.scheme.modules)}
    return {name: content for name, content in assignment.provided.items() if name not in left_out}


def _fitted(assignment: Assignment, tests: list[Test], beside: Files, omissions: list[str]) -> Made:
    """Pack a kit, and drop the largest generated inputs until it fits."""
    kit = _kit(assignment, tests, beside, omissions)
    code = _code(kit.fault_names)
    fewest = max(sum(bool(test.case) for test in tests), 1)
    sizes = [len(test.trial.input) + len(test.expected) for test in tests]
    while len(content := zipped([*code.items(), (CONTENTS, pickle.dumps(kit, 4))])) >= LARGEST_KIT:
        if len(sizes) <= fewest:
            raise GraderError(
                "the public cases and the provided files do not fit in a kit, which is under 1 MB"
            )
        excess = sum(sizes) * (1.02 - LARGEST_KIT / len(content))
        while excess > 0 and len(sizes) > fewest:
            excess -= sizes.pop()
        kit = kit._replace(tests=tests[: len(sizes)])
    cases = {test.case for test in kit.tests if test.case}
    inputs = {test.trial.input for test in kit.tests if not test.case}
    return Made(content, len(cases), len(inputs), sorted(beside), sorted({*kit.needs.values()}))


def _kit(assignment: Assignment, tests: list[Test], beside: Files, omissions: list[str]) -> Kit:
    scheme, always = assignment.scheme, beside.keys() & assignment.always_provided.keys()
    checkers = {test.rules.check.rpartition(":")[0] for test in tests if test.rules.check}
    return Kit(
        setup=replace(
            assignment.setup(confined=False), provided=dict.fromkeys(beside, ""), withheld=()
        ),
        modules=scheme.modules,
        bans=[
            # Add the grader's list of standard modules, because Python 3.9 cannot list its own.
            ban
            if ban.libraries is None
            else replace(ban, libraries=(*ban.libraries, *sorted(STANDARD_MODULES)))
            for ban in assignment.bans
        ],
        provided={name: beside[name] for name in sorted(always)},
        if_imported={name: content for name, content in beside.items() if name not in always},
        checkers={path: scheme.files[path] for path in checkers},
        omissions=omissions,
        needs=_needs(tests),
        is_derived=assignment.derives,
        fault_names=_fault_names(assignment),
        asked_names=sorted(assignment.asked_names(tests)),
        fixed_text=_fixed_text(assignment, tests),
        tests=tests,
    )


def _fault_names(assignment: Assignment) -> FaultNames:
    """Return the `FaultNames` for a kit: a built-in assignment's, or else the default.

    A lecturer's own class is left out, because its file may hold the answers.
    """
    is_built_in = type(assignment.fault_names).__module__.startswith("mazemark.builtin.")
    return (
        assignment.fault_names if is_built_in and not assignment.has_own_compare else FaultNames()
    )


def _fixed_text(assignment: Assignment, tests: list[Test]) -> dict[str, FixedText]:
    answers = defaultdict(list)
    for test in tests:
        answers[test.group].append(test.expected)
    return {
        group: fixed_text_in(assignment.fixed_text(group), "\n".join(texts))
        for group, texts in answers.items()
    }


def _needs(tests: list[Test]) -> dict[str, str]:
    from importlib.metadata import packages_distributions  # which is slow to load

    installed = packages_distributions() if (libraries := libraries_of(tests)) else {}
    return {name: next(iter(installed.get(name, ())), name) for name in libraries}


def _code(fault_names: FaultNames) -> Files:
    ours = Path(__file__).parents[1]
    paths = [*sorted(ours.glob("_core/**/*.py")), *(ours / name for name in _SOURCES)]
    paths.append(ours.parent / module_file(type(fault_names).__module__))
    code = {path.relative_to(ours.parent).as_posix(): path.read_bytes() for path in paths}
    code["mazemark_common/text.py"] = (package_files("mazemark_common") / "text.py").read_bytes()
    packages = {folder for name in code for folder in PurePosixPath(name).parents[:-1]}
    return {
        "__main__.py": _MAIN.encode(),
        "mazemark/assignment.py": _PUBLIC_NAMES.encode(),
        **{f"{name}/__init__.py": b"" for name in sorted(packages)},
        **code,
    }
