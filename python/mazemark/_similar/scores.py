"""Score how much of one program's code appears in another, from 0 to 1.

A feature weighs more the fewer families have it, and nothing if the starter code has it. Each
passage of A is looked for in the whole of B. So junk that B adds changes nothing, and it does not
matter how B is divided into functions and files.

Programs that were written independently share a little of many passages, and a copy shares nearly
all of some. So the shared weight of a passage counts as **evidence** only as far as it covers the
whole passage. The score compares the evidence with the rest of A, whose weight is capped so that a
copied part stands out even in a long, honest file. A pair gets the higher score of its two
directions.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .postings import Indices, Postings
from .programs import ParsedProgram

Weights = NDArray[np.float64]

# The next three constants are weights. A statement that few programs have weighs about 2.
LEAST_TO_TELL = 20
_MOST_OF_THE_REST = 60
_SHORT_PASSAGE = 8
_STEEPNESS = 3


class Scorer:
    def __init__(
        self, programs: Sequence[ParsedProgram], families: Indices, starter: Sequence[ParsedProgram]
    ) -> None:
        self._programs = programs
        self._postings = postings = Postings([each.features["hash"] for each in programs], families)
        self._rarity = _rarity(postings.counts, postings.families)
        self._of_the_starter = np.zeros(len(postings.hashes), bool)
        for program in starter:
            self._of_the_starter |= np.isin(postings.hashes, program.features["hash"])
        self._rarity[self._of_the_starter] = 0

    def own_steps(self, program: ParsedProgram) -> NDArray[np.bool]:
        """Return, for each step, whether it has anything that the starter lacks."""
        is_own = ~self._of_the_starter[self._postings.places(program.features["hash"])]
        return np.bincount(program.features["step"], is_own, len(program.steps)) > 0

    def weights(self, program: ParsedProgram) -> Weights:
        """Return the weights of the program's features. A repeated one counts once in all."""
        hashes = program.features["hash"]
        _, which, repeats = np.unique(hashes, return_inverse=True, return_counts=True)
        rarity = self._rarity[self._postings.places(hashes)]
        weights: Weights = program.features["size"] * rarity / repeats[which]
        return weights

    def shares(self, program: ParsedProgram) -> Weights:
        """Return how much of this program appears in each of the programs."""
        weights = self.weights(program)
        features, weights = program.features[weights > 0], weights[weights > 0]
        evidence, found = np.zeros((2, len(self._programs)))
        edges = np.flatnonzero(np.diff(features["passage"], prepend=-1, append=-1))
        for start, end in pairwise(edges):
            owners, counts = self._postings.owners(features["hash"][start:end])
            shared = np.bincount(owners, np.repeat(weights[start:end], counts), len(self._programs))
            whole, size = weights[start:end].sum(), features["size"][start:end].sum()
            evidence += shared * (shared / whole * size / (size + _SHORT_PASSAGE)) ** _STEEPNESS
            found += shared
        rest = np.clip(weights.sum() - found, 0, _MOST_OF_THE_REST)
        share = np.divide(evidence, evidence + rest, out=np.zeros_like(rest), where=evidence > 0)
        # A small overlap may be chance.
        scores: Weights = share * np.minimum(found / LEAST_TO_TELL, 1)
        return scores

    def scores(self, in_class: int) -> NDArray[np.float32]:
        """Score each of the first `in_class` programs against every program."""
        scores = np.zeros((in_class, len(self._programs)), np.float32)
        for index, program in enumerate(self._programs):
            shares = self.shares(program)
            scores[:, index] = np.maximum(scores[:, index], shares[:in_class])
            if index < in_class:
                scores[index] = np.maximum(scores[index], shares)
        return scores


def _rarity(counts: NDArray[np.intp], programs: int) -> Weights:
    """Weigh features from 1, if only a pair has one, down to nearly 0, if most programs do."""
    others = np.maximum(counts - 2, 0)
    surprise = np.log((programs + 1) / (others + 1)) / np.log(programs + 1)
    rarity: Weights = surprise * (1 - others / programs) ** 2
    return rarity
