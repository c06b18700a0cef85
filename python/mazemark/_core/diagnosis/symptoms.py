"""Finding the causes of a submission's failures.

Most faults are their own cause. Three causes show up as many faults: code that runs at import, a
wrong name, and a wrong wording. If a run still has an answer, the effect of such a cause is removed
and the rest is judged again, so that it hides no other cause.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from ..faults import breakdown, import_fault
from ..judging import FaultNames
from ..runs import Files, Observation
from ..verdicts import Fault, FaultKind, Flag, Outcome, Test, Verdict
from .causes import Cause, Failure, Symptom, import_cause, wording_cause
from .joining import with_shared_faults, with_unfinished_joined
from .names import Misspelling, misspellings, own_code
from .secrecy import without_messages
from .wording_judge import Sentences
from .wordings import Wordings, replace_lines, with_lines

_LOOKUP_ERRORS = "NameError", "AttributeError", "ImportError"


class Marking(NamedTuple):
    """The facts about an assignment that a diagnosis needs."""

    modules: Sequence[str]
    asked_names: set[str]
    sentences: Sentences
    judge: Callable[[Test, Observation], Verdict]
    fault_names: FaultNames


def symptoms_of(
    marking: Marking, files: Files, at_import: Observation | None, failures: Sequence[Failure]
) -> list[Symptom]:
    """Return at least one symptom for each failed part. `at_import` is a faulty import's run."""
    symptoms = list(_Submission(marking, files, at_import).symptoms(failures))
    code = own_code(files, marking.modules) if symptoms else {}
    symptoms = with_shared_faults(symptoms, marking.fault_names, code)
    fault = at_import and import_fault(at_import)
    return with_unfinished_joined(
        symptoms, marking.fault_names, import_cause(fault) if fault else None
    )


class _Submission:
    def __init__(self, marking: Marking, files: Files, at_import: Observation | None) -> None:
        self._marking, self._files, self._at_import = marking, files, at_import

    def symptoms(self, failures: Sequence[Failure]) -> Iterator[Symptom]:
        left = []
        for failure in map(self._with_a_fault, failures):
            if cause := self._failed_import(failure) or self._wrong_name(failure):
                yield _throughout(cause, failure)
                continue
            quiet = self._without_printing_at_import(failure)
            if quiet.outcome.verdict != failure.outcome.verdict:
                yield _throughout(self._import_cause(), failure)
            left.append(quiet)

        crashes = {self._crash(each) for each in left if _has_crashed(each)}
        wordings = Wordings(self._marking.sentences, self._files, (f.outcome for f in left))
        for failure in left:
            # If the test expects an error, a crash is just a wrong error, unless it occurs
            # elsewhere too.
            crash = self._crash(failure)
            if crash and crash in crashes and not all(failure.outcome.verdict.passed):
                yield _throughout(crash, failure)
            else:
                yield from self._with_wordings(failure, wordings)

    def _with_a_fault(self, failure: Failure) -> Failure:
        """Add a fault to a failure that has none, as a lecturer's own comparison may give none."""
        test, observation, verdict = failure.outcome
        if verdict.faults or all(verdict.passed):
            return failure
        fault = Fault(
            f"{test.group}: wrong answer", test.expected, observation.stdout or "(nothing)"
        )
        outcome = Outcome(test, observation, replace(verdict, faults=(fault,)))
        return failure._replace(outcome=outcome)

    def _judged_again(self, failure: Failure, observation: Observation) -> Failure:
        test = failure.outcome.test
        outcome = Outcome(test, observation, self._marking.judge(test, observation))
        return self._with_a_fault(failure._replace(outcome=outcome))

    # At import

    def _import_cause(self) -> Cause:
        fault = self._at_import and import_fault(self._at_import)
        assert fault
        return import_cause(fault)

    def _failed_import(self, failure: Failure) -> Cause | None:
        at_import, (_, observation, verdict) = self._at_import, failure.outcome
        faults = [fault for fault in verdict.faults if fault.kind is FaultKind.IMPORT]
        if not at_import:
            return import_cause(faults[0]) if faults else None
        if at_import.ending != "exit":
            is_alike = observation.ending != "exit"
        else:
            is_alike = bool(at_import.raised) and str(observation.raised) == str(at_import.raised)
        return self._import_cause() if faults or is_alike else None

    def _without_printing_at_import(self, failure: Failure) -> Failure:
        observation = failure.outcome.observation
        printed = self._at_import.stdout if self._at_import else ""
        if not printed:
            return failure
        stdout = observation.stdout.removeprefix(printed)
        return self._judged_again(failure, replace(observation, stdout=stdout))

    # Misspelt and missing names

    @cached_property
    def _misspellings(self) -> list[Misspelling]:
        code = own_code(self._files, self._marking.modules)
        return misspellings(self._marking.asked_names, code)

    def _wrong_name(self, failure: Failure) -> Cause | None:
        _, observation, _ = failure.outcome
        is_silent = not (observation.stdout or observation.written or observation.files)
        if not (observation.raised or is_silent or " object at 0x" in observation.stdout):
            return None  # most submissions then need not be parsed
        for each in self._misspellings:
            if self._shows(failure, each):
                title = f"misspelt name: “{each.wrong}” for “{each.right}”"
                advice = f"The tests ask for `{each.right}`, but your code calls it `{each.wrong}`."
                return Cause(title, title, advice, is_spelling=True)
        raised = observation.raised
        if raised and raised.name in _LOOKUP_ERRORS and not raised.frames:  # in the test's own code
            name = raised.message.rpartition("'")[0].rpartition("'")[2]  # the last quoted name
            if name in self._marking.asked_names:
                title = f"missing name: “{name}”"
                advice = f"The tests ask for `{name}`, which your code does not have."
                return Cause(title, title, advice, is_spelling=True)
        return None

    def _shows(self, failure: Failure, name: Misspelling) -> bool:
        """Return whether the test failed because of this misspelling."""
        test, observation, _ = failure.outcome
        if raised := observation.raised:
            if raised.name in _LOOKUP_ERRORS:
                return f"'{name.right}'" in raised.message
            if name.right == "__init__":
                return raised.name == "TypeError" and "takes no arguments" in raised.message
            return raised.name == name.wrong and not _has_crashed(failure)
        if name.right in ("__str__", "__repr__"):
            return " object at 0x" in observation.stdout
        is_silent = observation.ending == "exit" and not observation.stdout
        # A test that first asks `hasattr` raises nothing for a misspelt name.
        code = f"{self._marking.sentences.setup.command_of(test.trial).code}\n{test.trial.input}"
        return is_silent and bool(re.search(rf"hasattr\(.*'{name.right}'", code))

    # Crashes

    def _crash(self, failure: Failure) -> Cause | None:
        _, observation, verdict = failure.outcome
        if observation.loop:
            loop = breakdown(without_messages(observation, self._files), "", self._files)
            assert loop
            return Cause(loop.what, "endless loop", loop.advice)
        if not (raised := observation.raised) or observation.ending != "exit":
            return None
        if not failure.is_shown:
            observation = without_messages(observation, self._files)
        elif own := tuple(each for each in raised.frames if each[0] in self._files):
            # Inside a provided file, the cause is the student's call.
            observation = replace(observation, raised=replace(raised, frames=own))
        crash = breakdown(observation, "", self._files)
        assert crash
        assert observation.raised
        denials = [fault for fault in verdict.faults if fault.kind is FaultKind.DENIAL]
        family = denials[0].what if denials else f"crash: {observation.raised.name}"
        advice = " ".join(fault.advice for fault in denials) or crash.advice
        return Cause(crash.what, family, advice)

    # Wordings, and the faults that are their own cause

    def _with_wordings(self, failure: Failure, wordings: Wordings) -> Iterator[Symptom]:
        mended = wordings.mended_lines(failure.outcome)
        if not mended:
            yield from self._plain(failure)
            return
        for fault, parts in self._spoilt_parts(failure):
            lines = (line for line in fault.observed.split("\n") if line in mended)
            for wording in dict.fromkeys(each for line in lines for each in mended[line].wordings):
                yield Symptom(wording_cause(wording), failure, fault, parts)
        right = {line: each.line for line, each in mended.items()}
        as_given = {each.line: line for line, each in mended.items()}
        rest = self._judged_again(failure, with_lines(failure.outcome.observation, right))
        for symptom in self._plain(rest):
            fault = replace(symptom.fault, observed=replace_lines(symptom.fault.observed, as_given))
            yield symptom._replace(failure=failure, fault=fault)

    def _plain(self, failure: Failure) -> Iterator[Symptom]:
        test, _, verdict = failure.outcome
        is_denied = any(fault.kind is FaultKind.DENIAL for fault in verdict.faults)
        for fault, parts in self._spoilt_parts(failure):
            title = fault.what
            if fault.flag == Flag.WHITESPACE and len(verdict.passed) > 1:
                title = f"whitespace in the {test.group}"  # one title for all its lines
            if not (is_denied and fault.kind is FaultKind.LIMIT):  # the denial says the same
                yield Symptom(Cause(title, title), failure, fault, parts)

    def _spoilt_parts(self, failure: Failure) -> Iterator[tuple[Fault, frozenset[int]]]:
        """Yield each fault with the parts of the test that it fails.

        If each line is a part, a fault in one line fails that part. Any other fault accounts for
        all the failed parts.
        """
        test, _, verdict = failure.outcome
        failed = _failed_parts(failure)
        lines = []
        if len(verdict.passed) > 1:
            lines = test.expected.split("\n")
        if len(lines) > len(verdict.passed):
            lines = [line for line in lines if line.strip()]
        unnamed = {part: line for part, line in enumerate(lines) if part in failed}
        for fault in verdict.faults:
            part = next((part for part, line in unnamed.items() if line == fault.expected), None)
            if part is None:
                yield fault, failed
            else:
                del unnamed[part]
                yield fault, frozenset([part])


def _throughout(cause: Cause, failure: Failure) -> Symptom:
    return Symptom(cause, failure, failure.outcome.verdict.faults[-1], _failed_parts(failure))


def _failed_parts(failure: Failure) -> frozenset[int]:
    return frozenset(part for part, ok in enumerate(failure.outcome.verdict.passed) if not ok)


def _has_crashed(failure: Failure) -> bool:
    _, observation, verdict = failure.outcome
    return bool(observation.loop) or any(fault.kind is FaultKind.CRASH for fault in verdict.faults)
