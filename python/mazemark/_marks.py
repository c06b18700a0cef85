"""From observations to marks, in exact arithmetic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import compress

from ._running.model import Observation
from ._setting.assignment import Assignment, Test, Verdict, denial_faults, import_fault
from ._setting.scheme import Scheme


def worth(assignment: Assignment, tests: Sequence[Test]) -> list[list[Fraction]]:
    """For each test, the marks for each of its parts. A group's marks are spread evenly."""
    sizes, by_group = Counter(test.group for test in tests), {}
    for name, size in sizes.items():
        group = assignment.scheme.groups[name]
        weights = [Fraction(weight) for weight in group.weights or [1] * assignment.parts[name]]
        by_group[name] = [
            Fraction(group.marks) / size * weight / sum(weights) for weight in weights
        ]
    return [by_group[test.group] for test in tests]


def earned(parts: Iterable[Fraction], passed: Iterable[bool]) -> Fraction:
    return sum(compress(parts, passed), Fraction())


def group_marks(
    assignment: Assignment, tests: Sequence[Test], passed: Sequence[Sequence[bool]]
) -> dict[str, Fraction]:
    marks = dict.fromkeys(assignment.scheme.groups, Fraction())
    for test, parts, outcome in zip(tests, worth(assignment, tests), passed, strict=False):
        marks[test.group] += earned(parts, outcome)
    return marks


def after_lateness(scheme: Scheme, groups: dict[str, Fraction], days_late: int) -> Fraction:
    if not days_late:
        return sum(groups.values(), Fraction())
    if days_late > scheme.late.most_days:
        return Fraction()
    cap = scheme.total * max(Fraction(), 1 - days_late * Fraction(scheme.late.percent_a_day) / 100)
    regular = (mark for name, mark in groups.items() if not scheme.groups[name].bonus)
    return min(cap, sum(regular, Fraction()))


def flags_of_test(observation: Observation, verdict: Verdict) -> set[str]:
    flags = {fault.flag for fault in verdict.faults if fault.flag}
    if not all(verdict.passed):
        flags |= {fault.flag for fault in denial_faults(observation, "")}
    if verdict.has_extra_lines:
        flags.add("extra lines")
    if observation.ending == "cut short":
        flags.add("provisional")
    return flags


def flags_of_import(observation: Observation) -> set[str]:
    fault = import_fault(observation)
    return {fault.flag} if fault else set()
