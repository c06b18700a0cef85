"""Choosing a few cases that close the gaps in the tests, by greedy set cover."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import accumulate

from .cheap import CheapProgram
from .inputs import Inputs
from .running import MutantRunner
from .subject import Input
from .survivors import Survivors

_STEPS = 60_000_000
_MOST_OTHERS = 100  # inputs to choose from, beyond those that the report shows

Closing = dict[Input, set[Hashable]]
"""The gaps that each input would close."""


def proposals(
    runner: MutantRunner,
    inputs: Inputs,
    survivors: Survivors,
    cheap: Sequence[CheapProgram],
    others: Iterable[tuple[Input, Hashable]],
) -> list[Input]:
    """Return sure cases, and then doubtful ones for the gaps that no sure case closes.

    `others` holds further inputs, each with the gap that it would close.
    """
    closing: Closing = {}
    for mutant, miss in survivors.missed.items():
        closing.setdefault(miss.witness, set()).add(mutant)
    for number, trait in enumerate(inputs.traits):
        for each in trait.inputs:
            closing.setdefault(each, set()).add(number)
        for each in trait.empties:
            closing.setdefault(each, set()).add(each)
    for each, gap in others:
        closing.setdefault(each, set()).add(gap)
    for each in inputs.sure[:_MOST_OTHERS]:
        closing.setdefault(each, set())
    _add_mutants(closing, runner, survivors)
    for program in (program for program in cheap if program.has_full_marks):
        some = [each for each in closing if not each.doubt]
        if not (exposing := _exposing(program, some)) and not _exposing(program, inputs.declined):
            exposing = _exposing(program, [*closing, *inputs.doubtful[:_MOST_OTHERS]])
        for each in exposing:
            closing.setdefault(each, set()).add(program)
    sure = {each: gaps for each, gaps in closing.items() if not each.doubt}
    closed = set().union(*sure.values())
    return _cover(sure) + _cover({each: gaps - closed for each, gaps in closing.items()})


def _add_mutants(closing: Closing, runner: MutantRunner, survivors: Survivors) -> None:
    """Try each missed mutant on as many of the inputs as the budget allows."""
    costs = (len(survivors.missed) * sum(map(runner.cost, each.tests)) for each in closing)
    some = [each for each, cost in zip(closing, accumulate(costs), strict=True) if cost <= _STEPS]
    tests = [test for each in some for test in each.tests]
    for mutant, failed in runner.failures(dict.fromkeys(survivors.missed, tests)).items():
        failed_tests = set(failed)
        for each in (each for each in some if not failed_tests.isdisjoint(each.tests)):
            closing[each].add(mutant)


def _exposing(program: CheapProgram, inputs: Sequence[Input]) -> list[Input]:
    tests = [test for each in inputs for test in each.tests]
    passed = dict(zip(tests, program.passed(tests), strict=True))
    return [each for each in inputs if not all(all(passed[test]) for test in each.tests)]


def _cover(closing: Closing) -> list[Input]:
    """Return a few inputs that together close all these gaps, the smallest first."""
    chosen, left = list[Input](), set().union(*closing.values())
    while left:
        chosen.append(max(closing, key=lambda each: (len(closing[each] & left), -each.size)))
        left -= closing[chosen[-1]]
    for each in chosen[:]:  # later choices may have made an early one needless
        if closing[each] <= set().union(*(closing[other] for other in chosen if other != each)):
            chosen.remove(each)
    return sorted(chosen, key=lambda each: each.size)
