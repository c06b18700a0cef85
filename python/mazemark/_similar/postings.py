"""Index which programs have each feature, and count how widespread it is.

Programs that are nearly the same form a family, and count as one. Otherwise a program that many
students copied would look like common knowledge, and would not be reported.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]
Indices = NDArray[np.intp]

_SAMPLES, _LEAST_ALIKE = 64, 52  # so about four fifths of a family's features are shared
_MIXERS = np.random.default_rng(0).integers(1 << 62, size=_SAMPLES, dtype=np.uint64) * 2 + 1


class Postings:
    def __init__(self, hashes: Sequence[Hashes], families: Indices) -> None:
        """Index the features, given each program's hashes and the number of its family."""
        own = [np.unique(each) for each in hashes]
        owners = np.repeat(np.arange(len(own), dtype=np.int32), list(map(len, own)))
        everything = np.concatenate(own)
        order = np.lexsort((families.astype(np.int16)[owners], everything))
        everything, self._owners = everything[order], owners[order]
        is_first = np.diff(everything, prepend=~everything[:1]) != 0
        self._starts, self.hashes = np.flatnonzero(is_first), everything[is_first]
        self._sizes = np.diff(self._starts, append=len(everything))
        is_first |= np.diff(families.astype(np.int16)[self._owners], prepend=-1) != 0
        self.counts = np.bincount(np.repeat(np.arange(len(self.hashes)), self._sizes)[is_first])
        """The number of families that have each feature."""
        self.families = len(np.unique(families))

    def places(self, hashes: Hashes) -> Indices:
        return np.searchsorted(self.hashes, hashes)

    def owners(self, hashes: Hashes) -> tuple[NDArray[np.int32], Indices]:
        """Return the programs that have each feature, concatenated, and their count for each."""
        places = self.places(hashes)
        starts, sizes = self._starts[places], self._sizes[places]
        steps = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        return self._owners[steps], sizes


def families_of(hashes: Sequence[Hashes]) -> Indices:
    """Return each program's family, by MinHash, as the index of its first member."""
    signatures = np.array([_signature(each) for each in hashes])
    families = np.full(len(hashes), -1)
    for index, signature in enumerate(signatures):
        if families[index] < 0:
            is_alike = (signatures == signature).sum(axis=1) >= _LEAST_ALIKE
            families[is_alike & (families < 0)] = index
    return families


def _signature(hashes: Hashes) -> NDArray[np.uint64]:
    mixed = np.unique(hashes).view(np.uint64)[:, np.newaxis] * _MIXERS
    least: NDArray[np.uint64] = mixed.min(axis=0, initial=np.iinfo(np.uint64).max)
    return least
