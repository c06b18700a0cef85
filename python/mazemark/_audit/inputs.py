"""The inputs that could become new cases, each with any reason to doubt it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from random import Random

from .._assignment.deriving.derived import Departure
from .._core.verdicts import Test
from .._mutation.mutants import Mutant
from .accidents import Accidents
from .declined import declined_cases
from .running import STEPS_FOR_A_FORK, MutantRunner, Progress, batches
from .subject import Input, Subject
from .traits import Trait, doubt_of, empties_among, open_traits

_STEPS = 60_000_000
_AT_ONCE = 20
_SMALLEST_FIRST = 30
_MOST_TIED, _MOST_OF_A_TRAIT = 60, 6


class Inputs:
    def __init__(self, subject: Subject, runner: MutantRunner) -> None:
        self._subject, self._assignment, self._runner = subject, subject.assignment, runner
        self._from_hunt: dict[str, list[Input]] = {}
        self.sure: list[Input] = []
        """The inputs with no doubt: the smallest few, then the rest shuffled for fair sampling."""
        self.doubtful: list[Input] = []
        self.declined: list[Input] = []
        self.traits: list[Trait] = []
        self.is_whole = True

    def gather(
        self, tie_breakers: dict[Mutant, str], folder: Path | None, progress: Progress
    ) -> None:
        """Collect the inputs. `folder` may have a file of those that the lecturer declined."""
        hunted = self._hunted(len(tie_breakers), progress)
        self.accidents = Accidents(self._subject, self._runner, tie_breakers, _tests_of(hunted))
        found = self._with_ties(hunted)
        if self._subject.scheme.has_model:
            declined = declined_cases(self._subject, folder)
            self.declined = self._of_groups((*case, "It is declined.") for case in declined)
            departing = self._departing()
            self.traits = open_traits(self._assignment, departing, found, declined)
            found += self._tied() + list(dict.fromkeys(chain(*departing.values())))
        sure = sorted((each for each in found if not each.doubt), key=lambda each: each.size)
        later = sure[_SMALLEST_FIRST:]
        self.sure = sure[:_SMALLEST_FIRST] + Random(0).sample(later, len(later))
        self.doubtful = sorted((each for each in found if each.doubt), key=lambda each: each.size)

    def smaller(self, larger: Input, most: int) -> list[Input]:
        """Return simpler variants of an input, leaving out doubtful ones."""
        texts = list(islice(self._assignment.smaller(larger.origin), most))
        found = self._with_ties(self._of_texts(texts))
        found = [each for each in found if not each.doubt and each.size < larger.size]
        return sorted(found, key=lambda each: each.size)

    def _hunted(self, tie_breakers: int, progress: Progress) -> list[Input]:
        assignment, left = self._assignment, self._runner.budget(_STEPS)
        own = (self._input(call.trial.input, [call]) for _, call in self._subject.calls)
        found = self._traced(each._replace(is_a_suites_call=True) for each in own)
        ground = assignment.hunting_ground(self._subject.seed) if assignment.can_hunt else ()
        texts = list(islice(ground, assignment.hunt_size))
        for done, some in enumerate(batches(texts, _AT_ONCE)):
            progress(done * _AT_ONCE, len(texts))
            owed = tie_breakers * sum(map(self._runner.cost, _tests_of(found)))
            if left() <= owed:
                self.is_whole = False
                break
            found += self._of_texts(some)
        return list({each.text: each for each in reversed(found)}.values())[::-1]

    def _of_texts(self, texts: Sequence[str]) -> list[Input]:
        new = [text for text in dict.fromkeys(texts) if text not in self._from_hunt]
        self._runner.steps += STEPS_FOR_A_FORK * len(new)
        self._from_hunt |= {text: [] for text in new}
        for each in self._traced(each for text in new for each in self._cases_in(text)):
            self._from_hunt[each.origin].append(each)
        return [each for text in texts for each in self._from_hunt[text]]

    def _cases_in(self, text: str) -> Iterator[Input]:
        """Yield an input as one case, or each of its calls as a separate case."""
        assignment = self._assignment
        tests = assignment.tests("", text)
        are_calls = not assignment.has_own_answers and all(map(assignment.is_a_call, tests))
        for case in dict.fromkeys(test.trial.input for test in tests) if are_calls else [text]:
            own = [test for test in tests if test.trial.input == case or not are_calls]
            yield self._input(case, own)._replace(origin=text)

    def _tied(self) -> list[Input]:
        tied = self._assignment.derived.tied_inputs()[:_MOST_TIED]
        return self._of_groups((group, text, _of_a_tie(reason)) for group, text, reason in tied)

    def _departing(self) -> dict[Departure, list[Input]]:
        """Return, for each trait that all the cases share, some inputs that lack it."""
        derived, found = self._assignment.derived, {}
        for each in derived.departures():
            texts = [*each.texts[:_MOST_OF_A_TRAIT], *empties_among(each.texts)]
            doubts = {text: doubt_of(derived.broken_by(each.group, text)) for text in texts}
            found[each] = self._with_ties(self._of_groups((each.group, *p) for p in doubts.items()))
        return found

    def _of_groups(self, cases: Iterable[tuple[str, str, str]]) -> list[Input]:
        """Return the inputs for these groups, texts and doubts, if the model answers them."""
        found = []
        for group, text, doubt in cases:
            with suppress(ValueError):
                tests = self._tests(group, text)
                found.append(self._input(text, tests)._replace(doubt=doubt))
        return self._traced(found)

    def _tests(self, group: str, text: str) -> list[Test]:
        """Return an input's tests. If it raises, a group with `raises` may take it instead."""
        groups, derived = self._subject.scheme.with_cases, self._assignment.derived
        tests = derived.tests(group, text)
        if group in groups and any(test.answer.error for test in tests):
            for name, other in groups.items():
                if other.raises and other.cases == groups[group].cases:
                    return derived.tests(name, text)
        return tests

    def _input(self, text: str, tests: Sequence[Test]) -> Input:
        return Input(text, tuple(tests), self._assignment.size(text), text)

    def _traced(self, inputs: Iterable[Input]) -> list[Input]:
        inputs, traces = list(inputs), self._runner.traces
        self._runner.trace(_tests_of(inputs))
        return [each for each in inputs if any(test in traces for test in each.tests)]

    def _with_ties(self, inputs: list[Input]) -> list[Input]:
        """Return the inputs, with a doubt for each whose answer may be an accident."""
        reasons, found = self.accidents.of_new_tests(_tests_of(inputs)), []
        for each in inputs:
            ties = [_of_a_tie(reasons[test]) for test in each.tests if test in reasons]
            found.append(each._replace(doubt=" ".join([each.doubt, *ties[:1]]).strip()))
        return found


def _of_a_tie(reason: str) -> str:
    return f"There may be other right answers: this one depends on {reason}."


def _tests_of(inputs: Iterable[Input]) -> list[Test]:
    return [test for each in inputs for test in each.tests]
