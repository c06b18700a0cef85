"""Trying derived inputs on the model, to drop those on which a correct program could fail.

An input is fair if the model answers it quickly, gives the same answer in two runs, gives a type of
answer that the cases have, and does not depend on a tie that the cases leave open.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..._core.comparing import answer_of
from ..._core.notebooks import runnable
from ..._core.runs import Observation
from ..._core.source import imported_modules
from ..._core.verdicts import Test
from ..._mutation.instrumenting import Instrumenter
from ..._mutation.mutants import Mutant
from ..._mutation.ties import tie_breakers
from ..._mutation.tracing import Experiment, Trace
from ..._util.errors import GraderError
from ..authority import NoAnswerError
from .forms import Argument

if TYPE_CHECKING:
    from ..assignment import Assignment

_MOST_STEPS = 30_000  # so that an algorithm slower than the model's still meets the hunt's limit
_MOST_STEPS_OF_A_CASE = 300_000
_MOST_TIE_BREAKERS = 40
_MOST_EXAMPLES = 500
_NOT_A_NUMBER = re.compile(r'(?i)\b(?:nan|inf|infinity)\b|"complex"|(?<=\d)j\)')
_INTEGER = re.compile(r"-?[0-9]+\n")

Reorderings = Callable[[str, str], Iterator[tuple[Argument, str]]]
"""A function that takes a group and an input, and yields it with each list reordered."""


class Input(NamedTuple):
    group: str
    text: str


class Screened(NamedTuple):
    """The model's result on an input that it answers quickly, and the same way in two runs."""

    error: str
    """The last line of the traceback, if the model raises an exception."""
    is_usual: bool
    """True if some case of the same function has an answer of this type."""
    tie: str
    """A description of any tie that the answer depends on, and that no case settles."""

    def is_fair(self, error: str) -> bool:
        """Return whether the input is fair, given the `error` that similar cases raise, if any."""
        if error:
            return not self.tie and error in (self.error, self.error.partition(":")[0])
        return self.is_usual and not (self.tie or self.error)


class Screen:
    """A filter for unfair inputs. Each method takes the assignment, as each thread has its own."""

    def __init__(self, assignment: "Assignment", reorderings: Reorderings) -> None:
        self._reorderings, examples = reorderings, assignment.examples
        files = {name: runnable(code) for name, code in assignment.scheme.model_files.items()}
        instrumenter = Instrumenter(files)
        self._ties = dict([*tie_breakers(instrumenter.sites).items()][:_MOST_TIE_BREAKERS])
        self._code = instrumenter.instrument(list(self._ties))
        self._may_vary = any(map(imported_modules, files.values()))  # such as `random`
        self._types: dict[object, set[str]] = defaultdict(set)
        step = 1 + len(examples) // _MOST_EXAMPLES
        cases = [Input(example.group, example.text) for example in examples[::step]]
        traces = self._traces(assignment, [(case, 0) for case in cases], _MOST_STEPS_OF_A_CASE)
        answered = {case: trace for (case, _), trace in traces.items()}
        for case, trace in answered.items():
            self._types[_topic(assignment, case)] |= _types_in(trace.observation)
        for _, mutant in self._ties_changing(assignment, answered, or_breaking=True):
            self._ties.pop(mutant, None)  # the cases have settled that tie
        tried = {argument for case in answered for argument, _ in reorderings(*case)}
        self._unordered = tried - {
            a for _, a in self._orders_mattering(assignment, answered, tried)
        }

    def screened(self, assignment: "Assignment", inputs: Sequence[Input]) -> list[Screened | None]:
        """Return the model's result on each input, or `None` where it has no usable answer."""
        runs = [(each, 0) for each in dict.fromkeys(inputs)]
        first = self._traces(assignment, runs, _MOST_STEPS)
        second = self._traces(assignment, list(first), _MOST_STEPS) if self._may_vary else first
        steady = {run[0]: trace for run, trace in first.items() if second.get(run) == trace}
        ties, found = {}, {}
        for each, argument in self._orders_mattering(assignment, steady, self._unordered):
            ties[each] = f"the order of {argument.name}, which matters in no case"
        for each, mutant in self._ties_changing(assignment, steady, or_breaking=False):
            ties[each] = self._ties[mutant]
        for each, (observation, _, _) in steady.items():
            feed, types = assignment.feeds[each.group], self._types.get(_topic(assignment, each))
            rules = feed.own_rules(each.text, feed.stated_rules)
            answer = answer_of(observation, rules)
            # A suite's tolerance applies to integers too, but ours does not.
            is_too_exact = feed.group.tests and rules.tolerance and _INTEGER.match(answer.value)
            found[each] = Screened(
                answer.error,
                is_usual=(not types or _types_in(observation) <= types) and not is_too_exact,
                tie=ties.get(each, ""),
            )
        return list(map(found.get, inputs))

    def _ties_changing(
        self, assignment: "Assignment", answered: dict[Input, Trace], *, or_breaking: bool
    ) -> list[tuple[Input, Mutant]]:
        """Return each pair of an input and a tie-breaking mutant that changes its answer."""
        mutants = {mutant.number: mutant for mutant in self._ties}
        runs = [
            (each, mutant.number)
            for each, trace in answered.items()
            for mutant in self._ties
            if trace.counts[mutant.site.place]
        ]
        traces, found = self._traces(assignment, runs, 2 * _MOST_STEPS_OF_A_CASE), []
        for each, number in runs:
            own, other = answered[each].observation, traces.get((each, number))
            if not other or (other.observation.raised and not own.raised):
                has_changed = or_breaking
            else:
                has_changed = _differs(assignment, each, own, other.observation)
            if has_changed:
                found.append((each, mutants[number]))
        return found

    def _orders_mattering(
        self, assignment: "Assignment", answered: dict[Input, Trace], arguments: set[Argument]
    ) -> Iterator[tuple[Input, Argument]]:
        """Yield each pair of an input and one of `arguments` whose order changes its answer."""
        others = [
            (each, argument, Input(each.group, text))
            for each in (answered if arguments else ())
            for argument, text in self._reorderings(*each)
            if argument in arguments
        ]
        runs = list(dict.fromkeys((other, 0) for _, _, other in others))
        traces = self._traces(assignment, runs, _MOST_STEPS_OF_A_CASE)
        for each, argument, other in others:
            trace = traces.get((other, 0))
            if not trace or _differs(
                assignment, each, answered[each].observation, trace.observation
            ):
                yield each, argument

    def _traces(
        self, assignment: "Assignment", runs: list[tuple[Input, int]], most_steps: int
    ) -> dict[tuple[Input, int], Trace]:
        """Run each input with a mutant's number, or 0 for none. Return the runs that finish."""
        model = assignment.authority.model
        assert model
        tests = (Test("", assignment.feeds[e.group].trial(e.text), "") for e, _ in runs)
        wanted = [Experiment(test, n, most_steps) for test, (_, n) in zip(tests, runs, strict=True)]
        traces = zip(runs, model.traced(self._code, wanted), strict=True)
        return {run: trace for run, trace in traces if trace and trace.observation.ending == "exit"}


def _topic(assignment: "Assignment", each: Input) -> object:
    return each.group, assignment.feeds[each.group].topic(each.text)


def _types_in(observation: Observation) -> set[str]:
    """Return the type of a call's value, and any `nan`, infinity or complex number in it.

    A model often gives one of these, or `None`, for an input that it does not expect.
    """
    tree = (observation.written or "").partition("\n")[0]
    start = re.match(r'{"[a-z ]+"|["\[n]', tree)  # how its JSON starts
    kind = start[0] if start else "bool" if tree in ("true", "false") else "number"
    return {kind, *_NOT_A_NUMBER.findall(f"{tree} {observation.stdout}")}


def _differs(assignment: "Assignment", each: Input, own: Observation, other: Observation) -> bool:
    """Return whether the group's comparison would fail the `other` answer."""
    if own == other:
        return False
    try:
        answer = assignment.authority.answer(assignment.feeds[each.group].trial(each.text), own)
        return not all(assignment.judge(assignment.test("", *answer[:3]), other).passed)
    except (GraderError, NoAnswerError):
        return True
