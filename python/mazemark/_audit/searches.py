"""Finding the model's search loops for which no test has several matching items.

A loop that stops at the first match behaves the same with one match or several, so no mutant calls
for such a test. But a student may count the matches, or take the last.
"""

import ast
from collections.abc import Iterator, Sequence

from .._mutation.mutants import Mutant
from .running import MutantRunner
from .subject import Input, Subject

_BREAK_AT_THE_SECOND = "if '_has_fitted' in locals(): raise OverflowError\nelse: _has_fitted = True"


def with_several_fits(
    subject: Subject, runner: MutantRunner, inputs: Sequence[Input], first_number: int
) -> Iterator[tuple[Input, Mutant]]:
    """Yield each input with several matches for such a loop, and the mutant that showed it."""
    loops = (site.node for site in subject.sites if isinstance(site.node, ast.For))
    inside = {node for loop in loops for statement in loop.body for node in ast.walk(statement)}
    exits = (s for s in subject.sites if s.node in inside and isinstance(s.node, ast.Return))
    [new] = ast.parse(_BREAK_AT_THE_SECOND).body
    probes = [Mutant(number, site, new, True) for number, site in enumerate(exits, first_number)]
    marking = [*subject.tests, *(call for _, call in subject.calls)]
    tested = {probe for probe, _ in runner.with_outcome("broken", probes, marking)}
    of_test = {test: each for each in inputs for test in each.tests}
    untested = [probe for probe in probes if probe not in tested]
    for probe, test in runner.with_outcome("broken", untested, list(of_test)):
        yield of_test[test], probe
