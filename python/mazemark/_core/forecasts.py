"""Running a hunt's tests in advance, many to a process (a streak), so that few need a fork."""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from . import streaks
from .runs import Observation, Run, Setup
from .verdicts import Test

_CHECK_ONE_IN = 64
_TESTS_FOR_A_CORE = 100
_BLOCK = 7  # tests in a row for one core, so that each core gets tests of every group


class Forecaster:
    def __init__(self, setup: Setup, runs: Sequence[Run], seconds: float) -> None:
        """Prepare to make forecasts. Each function in `runs` runs one streak at a time."""
        self._setup, self._runs, self._seconds = setup, runs, seconds
        # A streak got stuck on an input of this size, so no input this large goes into another.
        self._too_large = math.inf if streaks.ARE_POSSIBLE else -math.inf
        self._made: Counter[str] = Counter()

    def forecasts(
        self, tests: Sequence[Test], sizes: Sequence[int], deadline: float
    ) -> Iterator[Observation | None]:
        """Yield what each test will probably give, or `None`. Streaks run as they are needed."""
        known: dict[int, Observation] = {}

        def is_wanted(index: int) -> bool:
            return index not in known and sizes[index] < self._too_large

        def streak_of(run: Run, share: list[int]) -> streaks.Streak:
            trials = [tests[index].trial for index in share]
            return streaks.run_streak(self._setup, run, trials, self._seconds)

        for index in range(len(tests)):
            while is_wanted(index) and time.monotonic() < deadline:
                ahead = list(filter(is_wanted, range(index, len(tests))))
                cores = min(len(self._runs), math.ceil(len(ahead) / _TESTS_FOR_A_CORE))
                shares = _round_robin(ahead, cores)
                with ThreadPoolExecutor(len(shares)) as pool:
                    results = list(pool.map(streak_of, self._runs, shares))
                for share, (observations, stuck_at, _) in zip(shares, results):
                    known.update(zip(share, observations))
                    if stuck_at is not None:
                        self._too_large = min(self._too_large, sizes[share[stuck_at]])
            yield known.get(index)

    def is_to_be_checked(self, test: Test) -> bool:
        """Return whether to verify a forecast: a group's 2nd, 4th, 8th..., then a steady sample."""
        self._made[test.group] += 1
        number = self._made[test.group]
        is_power_of_two = number & (number - 1) == 0
        return number > 1 and (is_power_of_two or number % _CHECK_ONE_IN == 0)

    def give_up(self) -> None:
        self._too_large = -math.inf


def _round_robin(indices: list[int], cores: int) -> list[list[int]]:
    shares: list[list[int]] = [[] for _ in range(cores)]
    for at, index in enumerate(indices):
        shares[at // _BLOCK % cores].append(index)
    return shares
