"""Rank the suspect lines by the evidence, and decide whether the first is worth showing."""

import math
from collections import defaultdict

from .._core.verdicts import Suspect
from .._mutation.instrumenting import Instrumenter
from .._mutation.mutants import Mutant
from .beginners import ends_a_loop_at_once, is_a_stub
from .breakdowns import Breakdown
from .search import MutantSearch

MOST_LINES = 5
# The most that each kind of evidence adds to a line's score. A mutant that cures adds 1.
_SPECTRUM, _NEIGHBOUR, _REPEATED, _TOO_EARLY = 0.6, 0.25, 0.5, 0.3
_CURE = 0.8  # a mutant with this score is enough evidence, even against a traceback
_CLEAR_LEAD = 0.15  # without a cure, the first line must lead the second by this much


def ranked_lines(
    search: MutantSearch | None,
    instrumenter: Instrumenter,
    breakdown: Breakdown | None,
    cure: Mutant | None = None,
) -> tuple[Suspect, ...]:
    """Return the lines to suspect, the likeliest first, or none if the first would be a guess."""
    scores = line_scores(search, instrumenter) if search else {}
    by_mutants = search.line_scores() if search else defaultdict(float)
    if cure:
        scores[cure.site.line], by_mutants[cure.site.line] = math.inf, 1
    if not (lines := _likeliest(scores)):
        return (breakdown.line,) if breakdown else ()
    best, is_cured = lines[0], by_mutants[lines[0]] >= _CURE
    if not breakdown:
        lead = scores[best] - max((scores[line] for line in scores if line != best), default=0)
        least_lead = (
            _CLEAR_LEAD if search and search.scores else 0
        )  # scores from the spectrum alone differ little
        return lines if is_cured or lead > least_lead else ()
    is_the_cause = is_cured and by_mutants[best] > by_mutants[breakdown.line]
    first = best if is_the_cause and not breakdown.is_final else breakdown.line
    return tuple(dict.fromkeys([first, breakdown.line, *lines]))[:MOST_LINES]


def line_scores(search: MutantSearch, instrumenter: Instrumenter) -> dict[Suspect, float]:
    """Score the lines against which there is some evidence."""
    spectrum, by_mutants = search.spectrum, search.line_scores()
    trace = spectrum.first_failure.trace
    most_runs = max(trace.counts, default=0)
    reached = {line for line, places in instrumenter.lines.items() if spectrum.reaches(places)}
    lines = sorted(reached - {site.line for site in instrumenter.sites if is_a_stub(site)})
    too_early = {site.line for site in instrumenter.sites if ends_a_loop_at_once(site)}
    scores = {}
    for at, line in enumerate(lines):
        places = instrumenter.lines[line]
        neighbours = [*lines[max(at - 1, 0) : at], *lines[at + 1 : at + 2]]
        score = by_mutants[line] + _NEIGHBOUR * max(
            (by_mutants[other] for other in neighbours if other.file == line.file), default=0
        )
        if line in too_early:
            score += _TOO_EARLY
        if trace.observation.never_ends:
            score += _REPEATED * max(trace.counts[place] for place in places) / most_runs
        suspicion = max(spectrum.suspicions[place] for place in places)
        if score or spectrum.stands_out(suspicion):
            scores[line] = score + _SPECTRUM * suspicion
    return scores


def _likeliest(scores: dict[Suspect, float]) -> tuple[Suspect, ...]:
    """Return the top lines, except those that tie with many others and so would be noise."""
    ranked = sorted(scores, key=lambda line: -scores[line])
    crowded = scores[ranked[2 * MOST_LINES]] if len(ranked) > 2 * MOST_LINES else 0
    return tuple(line for line in ranked[:MOST_LINES] if scores[line] > crowded)
