"""Converting the tests, observations and findings that versions 1 and 2 have in common."""

import builtins
import json
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import msgspec

from ..._assignment.assignment import Assignment
from ..._assignment.loading import assignment_for
from ..._assignment.rules import allowing_a_cut_end
from ..._assignment.scheme import BUILT_IN_HOOKS
from ..._core import answers
from ..._core.answers import Answer, Rules
from ..._core.runs import Observation, Raised, Trial
from ..._core.verdicts import IMPORT_TEST, Fault, Finding, Suspect, Test
from ..._store.evidence import Evidence
from ..._store.record import Record
from ..answering import scheme_of, stored_tests

Stored = dict[str, Any]


def with_tests_converted(record: Record, evidence: Evidence, *, has_own_cases: bool) -> Record:
    """Return the record with its cases and tests in the current format.

    `has_own_cases` is true if a built-in assignment's cases came from a folder.
    """
    assignment = assignment_for(scheme_of(record.settings, evidence))
    texts, settings = {case.name: case.text for case in record.cases}, record.settings
    if has_own_cases and not settings.scheme_files:
        suffix = PurePosixPath(assignment.input_name).suffix
        files = {f"cases/{name}{suffix}": text.encode() for name, text in texts.items()}
        settings = msgspec.structs.replace(settings, case_files=evidence.add_files(files))
    is_drawn = assignment.has_own_answers and not settings.case_files
    tests = stored_tests(
        [
            converted_test(
                assignment, t.case_name, texts[t.case_name], t.group_name, t.input, t.expected
            )
            for t in record.tests
        ]
    )
    return msgspec.structs.replace(
        record,
        settings=settings,
        cases=[msgspec.structs.replace(case, is_drawn=is_drawn) for case in record.cases],
        tests=[
            msgspec.structs.replace(new, is_void=old.is_void)
            for new, old in zip(tests, record.tests, strict=True)
        ],
    )


def converted_test(
    assignment: Assignment, case: str, text: str, group: str, given: str, expected: str
) -> Test:
    """Convert the old test of a case's `text` in `group`.

    `given` is the input that the code got.
    """
    if group == IMPORT_TEST.group:
        return IMPORT_TEST
    if assignment.scheme.assignment in BUILT_IN_HOOKS:
        return {test.group: test for test in assignment.tests(case, text)}[group]
    if assignment.has_own_answers:
        return Test(case, Trial(group, given), expected)
    answer, keys = Answer(**json.loads(expected)), assignment.scheme.groups[group]
    if keys.feed == "command":
        test = assignment.test(case, group, given, answer)
        return test if assignment.scheme.has_model else allowing_a_cut_end(test)
    # This test only serves feedback on the stored verdicts. The next run gets a new answer.
    answer = replace(answer, value=_value(answer.value))
    ignore = [
        answers.ALL_WHITESPACE if word == answers.WHITESPACE else word for word in keys.ignore
    ]
    rules = Rules(
        channels=(answers.VALUE,) if keys.feed == "call" else (answers.OUTPUT, answers.FILES),
        ignore=(*ignore, *[answers.EXTRA_LINES] * bool(keys.weights)),
        lines=len(keys.weights),
        tolerance=0,
        exact_line_ends=True,
        error_by="class and message",
    )
    rules = assignment.feeds[group].own_rules(given, rules)
    return Test(case, Trial(group, given), answer.shown(), answer, rules)


def _value(description: str) -> str:
    """Convert a value that was stored as a key, shared by equal values, and then its `repr`."""
    key, _, shown = description.partition("\n")
    return description and f"{json.dumps({'repr': key})}\n{shown}"


def error_class_of(assignment: Assignment) -> str:
    """Return the name of the students' error class, if the stored hooks have it as an attribute."""
    return getattr(assignment, "error_class", "")


def converted_observation(assignment: Assignment, test: Test, stored: Stored) -> Observation:
    written, files, raised, status = stored["written"], stored.get("files", {}), None, 0
    if written is not None and assignment.scheme.assignment in BUILT_IN_HOOKS:
        written, files = None, dict.fromkeys(test.answer.files, written)
    elif written is not None and assignment.is_a_call(test):
        written = _value(written)
    if old := stored["raised"]:
        name, message = old["name"], old["message"]
        module = old.get("origin") or ("builtins" if hasattr(builtins, name) else "__main__")
        own = error_class_of(assignment) if old["is_own"] and assignment.has_own_answers else name
        if assignment.scheme.assignment in BUILT_IN_HOOKS:
            own = assignment.scheme.options["error"] if old["is_own"] else ""
        if name == "SystemExit":
            message = "" if message == "None" else message
            status = int(message) if message.removeprefix("-").isdecimal() else int(bool(message))
        frames = tuple(map(tuple, old["frames"]))
        raised = Raised(name, message, old["at_import"], frames, (f"{module}.{name}", own))
    refused, missing = tuple(stored.get("refused", ())), stored.get("missing", "")
    streams = stored["stdout"], stored["stderr"]
    return Observation(stored["ending"], *streams, written, raised, refused, missing, files, status)


def converted_finding(assignment: Assignment, stored: Stored) -> Finding:
    """Convert a finding in the form of version 2."""
    case = stored["case"]
    test = converted_test(assignment, "", case, stored["group"], stored["input"], stored["answer"])
    observation = converted_observation(assignment, test, stored["observation"])
    lines = tuple(Suspect(*line) for line in stored.get("lines", ()))
    fault = msgspec.convert(stored, Fault)
    if test != IMPORT_TEST and not assignment.has_own_compare:
        # Feedback finds the suspect lines by the fault's key, which has changed for a folder.
        faults = assignment.judge(test, observation).faults
        if faults and fault.key not in {each.key for each in faults}:
            fault = faults[0]
    return Finding(fault, case, test, observation, lines)
