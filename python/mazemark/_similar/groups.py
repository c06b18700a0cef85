"""Group the programs that a chain of high scores joins, and find the pairs that stand apart."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_LEAST_APART, _GAP, _MOST_APART = 0.1, 3, 5


class Pair(NamedTuple):
    a: int
    b: int
    """The index of the second program. `a` is the lower index, and so is in the class."""
    score: float


def groups_of(links: NDArray[np.float32]) -> list[list[Pair]]:
    """Return the groups, highest first, each as its maximum spanning tree (Prim's algorithm).

    `links` has a row for each program of the class and a column for every program. 0 means no link.
    """
    in_class, count = links.shape
    is_taken, groups = np.zeros(count, bool), []
    for newest in range(in_class):
        best, nearest, pairs = np.zeros(count, np.float32), np.zeros(count, int), []
        while not is_taken[newest]:
            is_taken[newest], best[newest] = True, 0
            own = _links_of(links, newest)
            is_nearer = (own > best) & ~is_taken
            best[is_nearer], nearest[is_nearer] = own[is_nearer], newest
            if best.any():
                newest = int(best.argmax())
                a, b = sorted([int(nearest[newest]), newest])
                pairs.append(Pair(a, b, float(best[newest])))
        if pairs:
            groups.append(sorted(pairs, key=lambda pair: -pair.score))
    return sorted(groups, key=lambda pairs: -pairs[0].score)


def _links_of(links: NDArray[np.float32], index: int) -> NDArray[np.float32]:
    in_class, count = links.shape
    own: NDArray[np.float32] = links[index] if index < in_class else links[:, index]
    return np.pad(own, (0, count - len(own)))


def pairs_apart(scores: NDArray[np.float32]) -> list[Pair]:
    """Return the highest few pairs, if they score several times as much as all the rest."""
    count = min(_MOST_APART + 1, scores.size)
    places = np.argpartition(-scores, count - 1, axis=None)[:count]
    a, b = np.unravel_index(places, scores.shape)
    pairs = map(Pair, a.tolist(), b.tolist(), scores[a, b].tolist())
    highest = sorted(pairs, key=lambda pair: -pair.score)
    gaps = (
        number
        for number, (last, following) in enumerate(pairwise(highest), 1)
        if last.score >= max(_LEAST_APART, _GAP * following.score)
    )
    return highest[: max(gaps, default=0)]
