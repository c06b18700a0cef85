"""Locate where a wrong output differs from the right one."""

from .._core.diagnosis.rewordings import span
from .._core.verdicts import Fault
from .._mutation.mutants import Correction

_CONTEXTS = (3, 3), (3, 0), (0, 3)  # characters before and after


def overlap(fault: Fault, observed: str) -> float:
    """Return, from 0 to 1, how closely a mutant's change matches the wrong part of the output."""
    if observed == fault.observed:
        return 0
    wrong, altered = span(fault.observed, fault.expected), span(fault.observed, observed)
    # Add one character, since missing text has no length.
    shared = min(wrong.stop, altered.stop) + 1 - max(wrong.start, altered.start)
    whole = max(wrong.stop, altered.stop) + 1 - min(wrong.start, altered.start)
    return max(shared, 0) / whole


def correction(fault: Fault) -> Correction:
    """Return replacements that would correct the first wrong line of the output."""
    pairs = zip(fault.observed.split("\n"), fault.expected.split("\n"), strict=False)
    observed, expected = next((pair for pair in pairs if pair[0] != pair[1]), ("", ""))
    wrong, right = span(observed, expected), span(expected, observed)
    found = []
    for before, after in _CONTEXTS:
        start = max(wrong.start - before, 0)
        if text := observed[start : wrong.stop + after]:
            found.append((text, expected[start : right.stop + after]))
    return found
