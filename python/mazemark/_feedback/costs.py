"""The marks that each cause cost. The costs add up to the marks lost in the tests."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction

from .._core.diagnosis.causes import Cause, Symptom
from .._util.tables import decimal


def costs(symptoms: Iterable[Symptom]) -> dict[Cause, Fraction]:
    """Share the marks of each failed part equally among the causes that spoil it."""
    found: dict[Cause, Fraction] = defaultdict(Fraction)
    for lost, causes in _losses(symptoms):
        for cause in causes:
            found[cause] += lost / len(causes)
    return found


def regained(symptoms: Iterable[Symptom]) -> dict[Cause, Fraction]:
    """Return the marks that fixing each cause alone would win back."""
    found: dict[Cause, Fraction] = defaultdict(Fraction)
    for lost, (cause, *others) in _losses(symptoms):
        found[cause] += 0 if others else lost
    return found


def _losses(symptoms: Iterable[Symptom]) -> Iterator[tuple[Fraction, list[Cause]]]:
    """Yield the marks that each failed part has lost, with the causes that spoil it."""
    by_test = defaultdict(list)
    for symptom in symptoms:
        if symptom.failure.place is not None:
            by_test[symptom.failure.place].append(symptom)
    for together in by_test.values():
        failure = together[0].failure  # the first has not been judged again
        for part, worth in enumerate(failure.worth):
            if not (share := failure.outcome.verdict.passed[part]):
                spoilers = [each for each in together if part in each.parts] or together
                yield worth * (1 - share), list(dict.fromkeys(each.cause for each in spoilers))


def rounded(exact: dict[Cause, Fraction], most: Fraction) -> dict[Cause, Fraction]:
    """Round the costs to hundredths that add up to the displayed `most` less the displayed mark.

    Each is rounded down, and the hundredths that are left go to the largest remainders.
    """
    lost = Fraction(decimal(most)) - Fraction(decimal(most - sum(exact.values())))
    hundredths = {cause: math.floor(100 * cost) for cause, cost in exact.items()}
    left = int(100 * lost) - sum(hundredths.values())
    for cause in sorted(exact, key=lambda cause: -(100 * exact[cause] % 1))[:left]:
        hundredths[cause] += 1
    return {cause: Fraction(count, 100) for cause, count in hundredths.items()}
