"""Regrouping a submission's symptoms by the separate mistakes that its hunt has identified."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from .._core.diagnosis.causes import Cause, Failure, Symptom
from .._core.runs import Observation
from .._core.verdicts import Blame, Fault, FaultKind, Finding, Outcome, Test, Verdict
from .._hints.blaming import digest_of

_BEHIND = (
    "Another mistake hides this one: with a small change that puts that right, this input still"
    " goes wrong."
)
UNKNOWN = Cause(
    "a further mistake", "a further mistake", "Check again once your other mistakes are put right."
)
"""The cause used when the hunt knows only that tests would fail without the other mistakes."""


def is_hidden(finding: Finding) -> bool:
    return bool(finding.mistake and finding.mistake.is_hidden)


def as_shown(finding: Finding) -> Finding:
    """Return the finding as shown. A hidden mistake omits the output, which another one causes."""
    if not is_hidden(finding):
        return finding
    expected = ("Expected", finding.fault.expected)
    title = f"a hidden mistake in {finding.test.subject}"
    fault = Fault(title, "", "", _BEHIND, details=(expected,))
    return replace(finding, fault=fault, observation=Observation("exit"), steps=())


class Regrouping:
    """A regrouping of symptoms, in which each mistake has exactly one cause of its own.

    A wrong wording, a wrong name and code run at import are causes already, and stay as they are.
    """

    def __init__(
        self,
        symptoms: Sequence[Symptom],
        findings: Sequence[Finding],
        at_import: Cause | None,
        function_of: Callable[[Test], str],
    ) -> None:
        """Index the findings.

        `function_of` names the function that a suite's test or call checks.
        """
        self._at_import, self._function_of = at_import, function_of
        mistakes = {(f.test, f.fault.key): f.mistake for f in map(as_shown, findings) if f.mistake}
        self._hidden = list(_hidden_symptoms(findings))
        self._symptoms = [*symptoms, *self._hidden]
        self._found = {key: mistake.name for key, mistake in mistakes.items()}
        self._names_of = defaultdict[Cause, list[str]](list)
        settled = set()
        for symptom in self._symptoms:
            if name := self._found_as(symptom):
                self._names_of[symptom.cause].append(name)
                settled |= {name} if self._is_settled(symptom) else set()
        self._blames = defaultdict[int, dict[str, Blame]](dict)
        for mistake in (each for each in mistakes.values() if each.name not in settled):
            for blame in mistake.blames:
                self._blames[blame.test][mistake.name] = blame
        self._shares = Counter(
            name for blames in self._blames.values() for name in blames if blames[name].parts
        )
        self.lines = {f.mistake.name: f.lines for f in reversed(findings) if f.mistake and f.lines}
        """The suspect lines of each mistake, by the mistake's name."""
        self.cured = {mistake.name for mistake in mistakes.values() if mistake.has_a_cure}
        self._wrong_functions = set[str]()
        for found in findings:
            if not found.mistake and found.fault.kind is FaultKind.ANSWER:
                self._wrong_functions.add(function := function_of(found.test))
                self.lines.setdefault(function, found.lines if function else ())
        self.other_titles = defaultdict[Cause, list[str]](list)
        """The titles that each cause's other symptoms would have had."""

    def symptoms(self) -> list[Symptom]:
        by_test = defaultdict(list)
        for symptom in self._symptoms:
            by_test[symptom.failure.outcome.test, symptom.failure.place].append(symptom)
        named = [each for together in by_test.values() for each in self._named(together)]
        own = defaultdict[str, list[Symptom]](list)
        for symptom, name, is_own in named:
            own[name] += [symptom] * is_own
        causes = {
            name: _lead(own[name])._replace(mistake=name) for name in own if name and own[name]
        }
        for name, cause in (each for each in causes.items() if each[0] in self.cured):
            titles = dict.fromkeys(
                each.cause.title for each in own[name] if each not in self._hidden
            )
            self.other_titles[cause] += (title for title in titles if title != cause.title)
        return [
            each._replace(cause=causes.get(name, UNKNOWN if name else each.cause))
            if is_own
            else _without_example(each)._replace(cause=causes.get(name, UNKNOWN))
            for each, name, is_own in named
        ]

    def _named(self, together: list[Symptom]) -> Iterator[tuple[Symptom, str, bool]]:
        """Yield one test's symptoms, each with a mistake's name and whether it shows that one."""
        failure = together[0].failure
        blames = {} if failure.place is None else self._blames[digest_of(failure.outcome.test)]
        unexplained = {part for blame in blames.values() for part in blame.unexplained}
        shown, unsettled = set(), [each for each in together if not self._is_settled(each)]
        yield from ((each, "", True) for each in together if self._is_settled(each))
        for symptom in unsettled:
            blamed = [name for name in blames if symptom.parts.intersection(blames[name].parts)]
            alike = sorted(self._names_of[symptom.cause], key=lambda name: -self._shares[name])
            names = [name for name in blamed if name in alike] or blamed[:1]
            if not names and not symptom.parts & unexplained:
                names = [
                    self._found_as(symptom) or next(iter(alike), "") or self._function(symptom)
                ]
            for name in names or [""]:
                shown |= {(name, part) for part in symptom.parts}
                yield symptom, name, True
        shares = {name: blame.parts for name, blame in blames.items()} | {"": tuple(unexplained)}
        for name, parts in shares.items() if unsettled else ():
            if left := frozenset(part for part in parts if (name, part) not in shown):
                yield unsettled[0]._replace(parts=left), name, False

    def _found_as(self, symptom: Symptom) -> str:
        key = symptom.failure.outcome.test, symptom.fault.key
        return self._found.get(key, "") if symptom.failure.place is None else ""

    def _function(self, symptom: Symptom) -> str:
        """Return the function under which to group a suite's test that no mistake explains."""
        is_an_answer = symptom.fault.kind is FaultKind.ANSWER and not symptom.fault.flag
        function = self._function_of(symptom.failure.outcome.test) if is_an_answer else ""
        return function if function in self._wrong_functions else ""

    def may_hide(self, failed: Symptom, test: Test) -> bool:
        """Return whether a failed marking test may also have a hunted `test`'s fault, unseen."""
        theirs = failed.failure.outcome.test
        if failed.failure.place is None or self._blames[digest_of(theirs)]:
            return False
        if theirs.rules.suite:
            return self._function_of(theirs) == self._function_of(test) != ""
        return theirs.subject == test.subject and failed.fault.kind is not FaultKind.ANSWER

    def _is_settled(self, symptom: Symptom) -> bool:
        return symptom.cause.is_spelling or symptom.cause == self._at_import


def _hidden_symptoms(findings: Collection[Finding]) -> Iterator[Symptom]:
    for found in map(as_shown, filter(is_hidden, findings)):
        outcome = Outcome(found.test, found.observation, Verdict((False,), (found.fault,)))
        cause = Cause(found.fault.what, found.fault.what)
        yield Symptom(cause, Failure(outcome, found.text), found.fault, frozenset([0]))


def _lead(symptoms: list[Symptom]) -> Cause:
    """Return the cause that names a mistake, preferring one with an example, then most tests."""
    tests = Counter(each.cause for each in symptoms if each.failure.place is not None)
    return max(symptoms, key=lambda each: (each.failure.is_shown, tests[each.cause])).cause


def _without_example(symptom: Symptom) -> Symptom:
    """Return a symptom that counts towards a mistake, but cannot be its example."""
    test, _, verdict = symptom.failure.outcome
    outcome = Outcome(test, Observation("exit"), verdict)
    return symptom._replace(failure=symptom.failure._replace(outcome=outcome, is_shown=False))
