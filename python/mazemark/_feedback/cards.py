"""Feedback cards, one for each cause: what it is, its cost and an example. None shows a secret."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from .._core.diagnosis.causes import WORDING_ADVICE, Cause, Failure, Symptom, import_cause
from .._core.diagnosis.secrecy import without_messages
from .._core.differences import traceback
from .._core.faults import DERIVED_CAUTION
from .._core.runs import Files
from .._core.verdicts import IMPORT_TEST, FaultKind, Finding, Outcome, Test
from .._util.tables import decimal
from .causes import Diagnosis
from .costs import costs, regained, rounded
from .mistakes import Regrouping, as_shown, is_hidden

_MOST_OTHER_TITLES = 3
_SEVERAL_REASONS = "These tests may fail for more than one reason, so check again after each fix."
_UNQUOTED = Cause("wrong wording", "wrong wording", WORDING_ADVICE, is_spelling=True)
"""The cause shown in place of any wrong wording that would quote a secret test."""


class Card(NamedTuple):
    title: str
    family: str
    """The name under which the cause is counted across a class."""
    summary: str
    """A description of the cause, drawn from all its tests together."""
    advice: str
    cost: Fraction
    """The marks lost, rounded to hundredths."""
    regained: Fraction
    """The marks that fixing only this cause wins back, which are fewer if it shares tests."""
    tests: dict[int, Finding | None]
    """The marking tests that this cause fails, by index, each with its finding unless secret."""
    example: Finding | None
    """The hunt's example, or else the smallest visible test.

    `None` if only secret tests show it.
    """
    where: list[str]
    """The lines of a traceback that may be shown, if there is no example."""
    is_spelling: bool
    """True for a wrong wording or name, which a picture of the input would not help with."""
    is_bonus: bool
    """True if all the card's tests are bonus tests."""
    is_sure: bool
    """True if the cost is certain.

    Otherwise the card's tests may also fail for other reasons or, if it has none, a failed test may
    have this fault without showing it.
    """

    @property
    def explanation(self) -> str:
        return f"{self.summary} {self.advice}".strip()

    @property
    def price(self) -> str:
        if not self.tests:
            return "no marks lost" if self.is_sure else "not charged separately"
        kind = "bonus test" if self.is_bonus else "test"
        plural = "s" if len(self.tests) > 1 else ""
        return f"−{decimal(self.cost)} in {len(self.tests)} {kind}{plural}"


class Causes:
    """The causes of one submission's failures."""

    def __init__(
        self,
        diagnosis: Diagnosis,
        files: Files,
        failures: Sequence[Failure],
        findings: Sequence[Finding],
    ) -> None:
        """Diagnose the marking's `failures`, and the `findings` of the hunt and of the import."""
        self._assignment, self._files = diagnosis.assignment, files
        self._at_import = next((each for each in findings if each.test == IMPORT_TEST), None)
        self._import_cause = import_cause(self._at_import.fault) if self._at_import else None
        findings = [each for each in findings if each.test != IMPORT_TEST]
        self._hunted = {(each.test, each.fault.key): each for each in map(as_shown, findings)}
        hunted = {each.test: self._as_failure(each) for each in findings if not is_hidden(each)}
        symptoms = diagnosis.symptoms(
            files,
            self._at_import.observation if self._at_import else None,
            [*(each for each in hunted.values() if each.outcome.verdict.faults), *failures],
        )
        self._regrouping = Regrouping(symptoms, findings, self._import_cause, diagnosis.function_of)
        self._symptoms = self._regrouping.symptoms()
        self._wrong_answers: dict[Test, list[Symptom]] = defaultdict(list)
        for symptom in self._symptoms:
            is_at_import = symptom.cause == self._import_cause
            if not (symptom.cause.wording or symptom.fault.flag or is_at_import):
                self._wrong_answers[symptom.failure.outcome.test].append(symptom)

    def for_markers(self) -> dict[str, Fraction]:
        """Return the exact cost of each family of causes. Their names may quote a secret test."""
        found = dict.fromkeys((cause.family for cause in self._grouped(self._symptoms)), Fraction())
        for cause, cost in costs(self._symptoms).items():
            found[cause.family] += cost
        return found

    def cards(self) -> list[Card]:
        """Return the cards, the costliest first."""
        quotable = {each.cause for each in self._symptoms if self._may_be_quoted(each)}
        named = {
            each.cause: each.cause if each.cause in quotable else _UNQUOTED
            for each in self._symptoms
        }
        exact: dict[Cause, Fraction] = defaultdict(Fraction)
        for cause, cost in costs(self._symptoms).items():
            exact[named[cause]] += cost
        tested = self._assignment.scheme.tested.values()
        cost_of = rounded(exact, sum((Fraction(group.marks) for group in tested), Fraction()))
        renamed = [each._replace(cause=named[each.cause]) for each in self._symptoms]
        alone, cards = regained(renamed), []
        for cause, symptoms in self._grouped(renamed).items():
            cost = cost_of.get(cause, Fraction())
            won = cost if alone[cause] == exact[cause] else Fraction(decimal(alone[cause]))
            cards.append(self._card(cause, symptoms, cost, min(won, cost)))
        return list(_numbered(sorted(cards, key=lambda card: (-card.cost, -len(card.tests)))))

    def _as_failure(self, finding: Finding) -> Failure:
        test, observation = finding.test, finding.observation
        verdict = self._assignment.judge(test, observation)
        return Failure(Outcome(test, observation, verdict), finding.text)

    def _grouped(self, symptoms: list[Symptom]) -> dict[Cause, list[Symptom]]:
        grouped: dict[Cause, list[Symptom]] = defaultdict(list)
        if self._import_cause:
            grouped[self._import_cause] = []
        for symptom in symptoms:
            grouped[symptom.cause].append(symptom)
        return grouped

    def _may_be_quoted(self, symptom: Symptom) -> bool:
        wording = symptom.cause.wording
        return not wording or (symptom.failure.is_shown and wording.right in symptom.fault.expected)

    def _card(self, cause: Cause, symptoms: list[Symptom], cost: Fraction, won: Fraction) -> Card:
        tests: dict[int, Finding | None] = {}
        for each in symptoms:
            if (index := each.failure.place) is not None and index not in tests:
                tests[index] = self._finding(each)
        example, where = self._example(cause, symptoms), []
        if not example:
            observation = without_messages(symptoms[0].failure.outcome.observation, self._files)
            where = traceback(observation, self._files)
        is_wording, is_sure = (
            cause.wording or cause is _UNQUOTED,
            self._is_sure(cause, tests, example),
        )
        sentences = [
            self._wording_summary(cause, symptoms) if is_wording else "",
            _also_as(self._regrouping.other_titles[cause]),
            _winning_back(won) if won < cost else _SEVERAL_REASONS * (cost > 0 and not is_sure),
        ]
        advice = cause.advice or (example.fault if example else symptoms[0].fault).advice
        if self._assignment.derives and not tests and cause != self._import_cause:
            advice = f"{advice} {DERIVED_CAUTION}".strip()
        groups = {each.failure.outcome.test.group for each in symptoms}
        is_bonus = all(self._assignment.scheme.groups[name].bonus for name in groups)
        return Card(
            title=cause.title,
            family=cause.family,
            summary=" ".join(filter(None, sentences)),
            advice=advice,
            cost=cost,
            regained=won,
            tests=tests,
            example=example,
            where=where,
            is_spelling=cause.is_spelling,
            is_bonus=is_bonus,
            is_sure=is_sure,
        )

    def _is_sure(self, cause: Cause, tests: Collection[int], example: Finding | None) -> bool:
        if not example or cause.is_spelling or cause == self._import_cause:
            return True
        if not tests:
            return not any(self._regrouping.may_hide(each, example.test) for each in self._symptoms)
        return len(tests) == 1 or not self._hunted or cause.mistake in self._regrouping.cured

    def _finding(self, symptom: Symptom) -> Finding | None:
        test, observation, _ = symptom.failure.outcome
        if not symptom.failure.is_shown:
            return None
        if hunted := self._hunted.get((test, symptom.fault.key)):
            return replace(hunted, fault=symptom.fault)
        return Finding(symptom.fault, symptom.failure.text, test, observation)

    def _example(self, cause: Cause, symptoms: list[Symptom]) -> Finding | None:
        if cause == self._import_cause:
            return self._at_import

        # A mistake's title may be that of a crash, and then a wrong value is no example of it.
        kinds = {each.fault.what: each.fault.kind for each in symptoms}

        def rank(symptom: Symptom) -> tuple[int, ...]:
            failure = symptom.failure
            return (
                bool(cause.mistake)
                and symptom.fault.kind is not kinds.get(cause.title, symptom.fault.kind),
                failure.place is not None,
                not self._is_alone(symptom),
                symptom.fault.what != cause.title,
                (failure.outcome.test, symptom.fault.key) not in self._hunted,
                len("".join(failure.outcome.test.trial.input.split())),
            )

        best = min((each for each in symptoms if each.failure.is_shown), key=rank, default=None)
        example = self._finding(best) if best else None
        # A suite's test has no hint of its own. One from elsewhere could contradict a traceback.
        if example and not example.lines and example.fault.kind is FaultKind.ANSWER:
            return replace(example, lines=self._regrouping.lines.get(cause.mistake, ()))
        return example

    def _is_alone(self, symptom: Symptom) -> bool:
        """Return whether no other cause's wrong answer fails the same parts of the test."""
        return not any(
            other.cause != symptom.cause and other.parts & symptom.parts
            for other in self._wrong_answers[symptom.failure.outcome.test]
        )

    def _wording_summary(self, cause: Cause, symptoms: list[Symptom]) -> str:
        has_numbers = any(re.search(r"\d", each.fault.expected) for each in symptoms)
        rest = "The numbers are right" if has_numbers else "The rest is right"
        alone = [self._is_alone(each) for each in symptoms]
        # A hunt keeps only the smallest failing input, so a wording can hide a fault from it.
        is_marked = any(each.failure.place is not None for each in symptoms)
        rest += " in these tests" if is_marked else " here"
        if all(alone):
            verdict = f"{rest}; it is the wording that is wrong."
        elif any(alone):
            verdict = f"{rest}, except where another fault spoils the same answer."
        else:
            verdict = "Another fault spoils the same answers."
        if cause.wording:
            return verdict
        places = ", ".join(dict.fromkeys(f"“{each.fault.what}”" for each in symptoms))
        return f"{verdict} It shows in {places}."


def _also_as(titles: list[str]) -> str:
    listed = ", ".join(f"“{title}”" for title in titles[:_MOST_OTHER_TITLES])
    more = f" and {len(titles) - _MOST_OTHER_TITLES} more" * (len(titles) > _MOST_OTHER_TITLES)
    return f"The same mistake also shows as {listed}{more}." if titles else ""


def _winning_back(marks: Fraction) -> str:
    if not marks:
        return "Another fault spoils the same tests, so both must be fixed to win the marks back."
    return f"Fixing this alone wins back {decimal(marks)}: another fault spoils the rest too."


def _numbered(cards: list[Card]) -> Iterator[Card]:
    """Number the cards that share a title, as different mistakes can show as the same fault."""
    counts = Counter[str]()
    for card in cards:
        counts[card.title] += 1
        number = counts[card.title]
        yield card._replace(title=f"{card.title}, mistake {number}") if number > 1 else card
