"""Score how much of what two programs compute is the same, and unusual, from 0 to 1.

A value weighs 1 if at most two programs compute it, and less if more do. It weighs nothing if many
programs, the model solution or the starter code compute it. A variable's weight is the average of
its values' weights, so a search through a thousand cells counts for no more than any other
variable. A value that several variables hold is shared out among them. The weight of a variable's
values that another program also computes is **evidence**, scaled by its share of the variable's
whole weight.

A pair's score is the geometric mean of each program's evidence as a share of its weight. Honest
programs often agree in a few variables, since there are only so many ways to parse an input or fill
an area. So a score is reduced unless it has several variables' worth of evidence.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .postings import Indices, Postings
from .scores import Weights
from .traces import Trace

# The next three constants are weights.
LEAST_TO_TELL = 4
_BENEFIT_OF_DOUBT = 5
_LEAST_SHOWN = 0.05

_FEWEST_VALUES = 10  # a variable with fewer weighs less
# A value is common if more programs have it than both limits.
_COMMON_SHARE, _COMMON_COUNT = 0.15, 3


class Shared(NamedTuple):
    """A value that two programs both compute, and its place in each."""

    hash: int
    in_a: int
    in_b: int
    others: int
    """The number of other programs that were seen to compute the value."""


Agreement = list[Shared]
"""The unusual values that a variable of one program shares with a variable of another."""


class BehaviourScorer:
    def __init__(self, traces: Sequence[Trace], families: Indices, given: Sequence[Trace]) -> None:
        """Index the programs' traces. `given` has those of the model solution and starter code."""
        self._traces = traces
        self._postings = postings = Postings([trace.features["hash"] for trace in traces], families)
        is_rare = postings.counts <= max(_COMMON_COUNT, _COMMON_SHARE * postings.families)
        self._rarity = (is_rare / np.maximum(postings.counts - 1, 1) ** 2).astype(np.float32)
        for trace in given:
            self._rarity[np.isin(postings.hashes, trace.features["hash"])] = 0

    def weights(self, trace: Trace) -> Weights:
        hashes, variables = trace.features["hash"], trace.features["variable"]
        _, which, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
        sizes = np.maximum(np.bincount(variables), _FEWEST_VALUES)[variables]
        weights: Weights = self._rarity[self._postings.places(hashes)] / repeats[which] / sizes
        return weights

    def scores(self) -> NDArray[np.float32]:
        """Score each trace against every trace."""
        evidence = np.array([self._evidence(trace) for trace in self._traces], np.float32)
        wholes = np.array([self.weights(trace).sum() for trace in self._traces], np.float32)
        sureness = np.minimum(np.minimum(evidence, evidence.T) / LEAST_TO_TELL, 1)
        evidence /= wholes[:, np.newaxis] + _BENEFIT_OF_DOUBT
        scores: NDArray[np.float32] = np.sqrt(evidence * evidence.T) * sureness
        return scores

    def _evidence(self, trace: Trace) -> NDArray[np.float32]:
        weights, count = self.weights(trace), len(self._traces)
        features, weights = trace.features[weights > 0], weights[weights > 0]
        _, variables = np.unique(features["variable"], return_inverse=True)
        owners, sizes = self._postings.owners(features["hash"])
        wholes = np.bincount(variables, weights)
        cells = np.repeat(variables * count, sizes) + owners
        shared = np.bincount(cells, np.repeat(weights, sizes), len(wholes) * count)
        evidence = (shared.reshape(-1, count) ** 2 / wholes[:, np.newaxis]).sum(axis=0)
        return np.asarray(evidence, np.float32)

    def agreements(self, a: Trace, b: Trace) -> list[Agreement]:
        """Return the pairs of variables that agree, heaviest first, using each variable once."""
        holders = defaultdict(list)
        for hash, *holder in b.features.tolist():
            holders[hash].append(holder)
        others = self._postings.counts[self._postings.places(a.features["hash"])] - 2
        shared, weights = defaultdict(list), defaultdict[tuple[int, int], float](float)
        for at, weight in enumerate(self.weights(a).tolist()):
            hash, variable, place = a.features[at].tolist()
            for other, other_place in holders.get(hash, ()) if weight else ():
                shared[variable, other].append(Shared(hash, place, other_place, max(others[at], 0)))
                weights[variable, other] += weight
        found, taken_in_a, taken_in_b = [], set(), set()
        for (one, other), weight in sorted(weights.items(), key=lambda item: -item[1]):
            if weight >= _LEAST_SHOWN and one not in taken_in_a and other not in taken_in_b:
                taken_in_a.add(one)
                taken_in_b.add(other)
                found.append(shared[one, other])
        return found
