"""Compare a class by running it: each version that a student handed in, and the starter."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mazemark_common import cores

from .._core.runs import Files
from .behaviour import LEAST_TO_TELL, Agreement, BehaviourScorer
from .postings import Indices
from .sources import Version
from .traces import Input, Place, Tracing, input_of

_MOST_SHOWN = 10


class Sighting(NamedTuple):
    """One value that a variable of each program holds."""

    in_a: Place
    in_b: Place
    value: str
    others: int
    """The number of other programs that were seen to compute the value."""
    inputs: int
    """The number of inputs on which the two variables agree."""


class Evidence(NamedTuple):
    """The values that two programs both compute on one input."""

    versions: tuple[Version, Version]
    input: Input
    sightings: list[Sighting]
    agreements: int
    """The number of pairs of variables that agree, on any input."""


class Runs:
    def __init__(
        self,
        tracing: Tracing,
        versions: Sequence[Sequence[Version]],
        families: Indices,
        starters: Sequence[Files],
    ) -> None:
        """Run and score the programs. `versions` has at least one version for each program."""
        self._tracing, self._versions = tracing, [each for own in versions for each in own]
        self._starts = np.cumsum([0, *map(len, versions)])
        given = [*tracing.of_the_model(), *map(tracing.trace, starters)]
        with ThreadPoolExecutor(cores()) as pool:
            self._traces = list(pool.map(tracing.trace, (each.files for each in self._versions)))
        families = np.repeat(families, np.diff(self._starts))
        self._scorer = BehaviourScorer(self._traces, families, given)
        self._scores = self._scorer.scores()
        weights = [self._scorer.weights(trace).sum() for trace in self._traces]
        self.is_telling = np.maximum.reduceat(weights, self._starts[:-1]) >= LEAST_TO_TELL
        """For each program, whether it computes enough unusual values to be judged."""
        self.input_count = len(tracing.inputs)

    def scores(self) -> NDArray[np.float32]:
        """Score each program against every program, by the two versions that are most alike."""
        starts = self._starts[:-1]
        scores: NDArray[np.float32] = np.maximum.reduceat(
            np.maximum.reduceat(self._scores, starts), starts, axis=1
        )
        return scores

    def untelling(self) -> dict[int, str]:
        """Return the programs with too few unusual values, each with any problem in running it."""
        programs = np.flatnonzero(~self.is_telling).tolist()
        return {each: self._traces[int(self._starts[each])].trouble for each in programs}

    def evidence(self, a: int, b: int) -> Evidence | None:
        """Rerun one program on the input where the two agree most, to get the shared values."""
        versions = product(*(range(*self._starts[each : each + 2]) for each in (a, b)))
        one, other = max(versions, key=lambda pair: self._scores[pair])
        in_a, in_b = self._traces[one], self._traces[other]
        if not (agreements := self._scorer.agreements(in_a, in_b)):
            return None
        votes = Counter(number for each in agreements[:_MOST_SHOWN] for number in _inputs(each))
        number = max(votes, key=lambda n: (votes[n], not self._tracing.inputs[n].is_secret))
        shown = [each for each in agreements if number in _inputs(each)][:_MOST_SHOWN]
        wanted = {each.hash for shared in shown for each in shared if input_of(each.hash) == number}
        values, sightings = self._tracing.values(self._versions[one].files, number, wanted), []
        for shared in shown:
            if seen := [each for each in shared if each.hash in values]:
                best = max(seen, key=lambda each: (-each.others, len(values[each.hash])))
                places, value = (
                    (in_a.place(best.in_a), in_b.place(best.in_b)),
                    values.pop(best.hash),
                )
                sightings.append(Sighting(*places, value, best.others, len(_inputs(shared))))
        both = self._versions[one], self._versions[other]
        return Evidence(both, self._tracing.inputs[number], sightings, len(agreements))


def _inputs(agreement: Agreement) -> set[int]:
    return {input_of(each.hash) for each in agreement}
