"""The audit of a marked class's tests, as `audit MARKS` and the marker's page show it.

It quotes secret cases, so none of it may reach a student.
"""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import asdict

from .._grading.rules import sole_name
from .._marks.rules import Row
from .._store.record import Question
from .disputes import Dispute, disputes
from .examples import Example
from .feedback import Feedback
from .uncharged import Uncharged, uncharged_faults


class Entry(NamedTuple):
    title: str
    summary: str
    example: Example
    observed_by: str
    """The heading of the example's second answer."""
    command: str = ""
    who: Sequence[Row] = ()


class Section(NamedTuple):
    title: str
    lead: str
    """The introduction: why the entries matter, or why there are none."""
    entries: list[Entry]
    is_minor: bool = False


class ClassAudit:
    def __init__(self, feedback: Feedback, folder: Path) -> None:
        """Audit the class. `folder` is the grading's folder, as the commands should name it."""
        self._graded, self._folder = feedback.graded, folder
        self._disputes, self._uncharged = disputes(feedback), uncharged_faults(feedback)
        self._unhunted = sum(not row.findings for row in self._graded.rows if row.passed)

    def sections(self) -> list[Section]:
        answered = [self._of_dispute(d) for d in self._disputes if not d.is_a_catch]
        catches = [self._of_dispute(d) for d in self._disputes if d.is_a_catch]
        sections = [
            Section(
                "Tests that otherwise right programs fail together",
                "They may share a mistake, or the task may allow their answer too. If it does, the"
                " command gives everyone the test's marks."
                if answered
                else "There is no test on which many of them give another answer.",
                answered,
            ),
            Section(
                "Faults that no test charges",
                self._lead_of_faults(),
                list(map(_of_fault, self._uncharged)),
            ),
        ]
        if (poll := self._graded.poll).questions:
            lead = (
                f"Many otherwise right programs differ from the model on {poll.in_question} of the"
                " hunt's inputs, which no student is shown. Does the task allow the input, and"
                " only the model's answer? If so, a case like it would charge the fault. If the"
                " model is wrong, fix it."
            )
            questions = [_of_question(n, each) for n, each in enumerate(poll.questions, 1)]
            sections.append(Section("Questions from the class", lead, questions))
        lead = (
            "Many otherwise right programs crash on these, or give no answer. These tests catch"
            " real bugs, unless the task rules the input out."
        )
        return sections + [Section("Hard tests", lead, catches, is_minor=True)] * bool(catches)

    def as_json(self) -> dict[str, object]:
        return {
            "failed_together": [self._json_of(d) for d in self._disputes if not d.is_a_catch],
            "hard_tests": [self._json_of(d) for d in self._disputes if d.is_a_catch],
            "unhunted": self._unhunted,
            "uncharged_faults": [
                {
                    "fault": fault.title,
                    **fault.example._asdict(),
                    "example_from": fault.example_from.submission,
                    "with_full_marks": [row.submission for row in fault.with_full_marks],
                    "others": [row.submission for row in fault.others],
                }
                for fault in self._uncharged
            ],
            "inputs_in_question": self._graded.poll.in_question,
            "questions": list(map(asdict, self._graded.poll.questions)),
        }

    def _json_of(self, dispute: Dispute) -> dict[str, object]:
        test = self._graded.record.tests[dispute.place]
        return {
            "number": test.number,
            "case": test.case_name,
            "group": test.group_name,
            "failing": dispute.failing,
            "otherwise_right": dispute.otherwise_right,
            **dispute.example._asdict(),
            "alike": dispute.alike,
            "command": self._void_command(dispute),
        }

    def _of_dispute(self, dispute: Dispute) -> Entry:
        test = self._graded.record.tests[dispute.place]
        return Entry(
            f"Test {test.number}: {test.group_name}, {test.case_name}",
            f"{dispute.failing} of {dispute.otherwise_right} otherwise right programs fail it",
            dispute.example,
            f"From {dispute.alike} of them",
            self._void_command(dispute),
        )

    def _void_command(self, dispute: Dispute) -> str:
        tests = self._graded.record.tests
        return self._grade_command("--void", sole_name(tests[dispute.place], tests))

    def _grade_command(self, *options: str) -> str:
        return shlex.join(["mazemark", "grade", "--out", str(self._folder), *options])

    def _lead_of_faults(self) -> str:
        if not self._graded.assignment.can_hunt:
            return "These are not known, as the hunt has no inputs for this assignment."
        sentences = []
        if self._uncharged:
            sentences.append("The hunt found these. They cost nothing until a case shows them.")
        if count := self._unhunted:
            have = "1 program has" if count == 1 else f"{count} programs have"
            sentences.append(
                f"{have} not been hunted: `{self._grade_command('--hunt')}` does that."
            )
        return " ".join(sentences) or "The hunt found none."


def _of_fault(fault: Uncharged) -> Entry:
    who = [*fault.with_full_marks, *fault.others]
    have = "1 program has" if len(who) == 1 else f"{len(who)} programs have"
    summary = f"{have} it, {len(fault.with_full_marks)} with full marks"
    observed_by = f"From {fault.example_from.submission}"
    return Entry(fault.title, summary, fault.example, observed_by, who=who)


def _of_question(number: int, question: Question) -> Entry:
    summary = f"{question.differing} of the {question.voters} programs that were asked differ"
    example = Example(question.input, question.expected, question.observed)
    title = f"Question {number}: {question.subject}"
    return Entry(title, summary, example, f"From {question.alike} of them")
