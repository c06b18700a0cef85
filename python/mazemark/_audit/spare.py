"""Finding the cases that add nothing, as far as an audit can tell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from .._assignment.deriving.ground import Ground
from .._core.verdicts import Test
from .report import Duplicate
from .running import MutantRunner
from .subject import Subject


def duplicates(subject: Subject) -> Iterator[Duplicate]:
    """Yield each case that has the same input and the same groups as an earlier one."""
    questions: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for test in (test for test in subject.tests if not test.rules.suite):
        questions[test.case].add((test.group, test.trial.fed))
    first: dict[frozenset[tuple[str, str]], str] = {}
    for case, asked in questions.items():
        if (earlier := first.setdefault(frozenset(asked), case)) != case:
            yield Duplicate(case, earlier)


def spare_cases(subject: Subject, runner: MutantRunner, killers: Iterable[Test]) -> list[str]:
    """Return secret cases that could all be removed together, without opening a new gap.

    The `killers` are tests that between them catch every mutant and cheap program that any test
    catches, and run every line that any test runs.
    """
    tests, assignment = subject.tests, subject.assignment
    needed = {test.case for test in killers}
    needed.update(test.case for test in tests if assignment.is_public(test.case))
    needed.update(t.case for t in tests if not t.rules.suite and t not in runner.traces)
    for group in assignment.feeds:
        own = [test.case for test in tests if test.group == group]
        needed.update(own[:1] if needed.isdisjoint(own) else ())
    while subject.scheme.has_model and (case := _unlike(subject, needed)):
        needed.add(case)
    return list(dict.fromkeys(test.case for test in tests if test.case not in needed))


def _unlike(subject: Subject, cases: set[str]) -> str | None:
    """Return another case that lacks a notable trait which all these `cases` share."""
    assignment = subject.assignment
    kept = [example for example in assignment.examples if example.case in cases]
    ground = Ground(assignment.feeds, kept, assignment.model_code())
    for example in (each for each in assignment.examples if each.case not in cases):
        if any(shared.is_notable for shared in ground.broken_by(example.group, example.text)):
            return example.case
    return None
