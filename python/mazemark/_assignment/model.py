"""Running the model solution like a submission: in the sandbox, and never in this process."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from .._core.runs import Files, Observation, Run, Setup, Trial
from .._mutation.tracing import Experiment, Instrumented, Trace, trace_streak
from .._sandbox.runners import hosted

_MOST_CACHED = 20_000
_MOST_STUCK = 8
# Each submission's hunt tries the same inputs, so a worker caches the model's answers. No test is
# forked from a worker, so none can read the cache.
_cache: dict[tuple[int, Trial], Observation] = {}


class Model:
    """A model solution, which can be run on trials."""

    def __init__(self, setup: Setup, files: Files, hash_seed: int = 0) -> None:
        self._setup, self._files = replace(setup, is_for_model=True, hash_seed=hash_seed), files
        self.identity = hash(repr([self._setup, files]))
        self._hosting: ExitStack | None = None
        self._run: Run | None = None

    @contextmanager
    def kept_running(self) -> Iterator[None]:
        """Make all runs inside the block share one host process, which the first run starts."""
        if self._hosting:
            yield
            return
        try:
            with ExitStack() as self._hosting:
                yield
        finally:
            self._hosting = self._run = None

    def run(
        self, trial: Trial, seconds: float | None = None, *, fresh: bool = False
    ) -> Observation:
        with self.kept_running():
            assert self._hosting
            self._run = self._run or self._hosting.enter_context(hosted(self._setup, self._files))
            return self._run(trial, seconds or self._setup.limits.seconds, fresh=fresh)

    def run_once(self, trial: Trial, seconds: float) -> Observation:
        """Run a trial, unless this process has already run the same model on it."""
        key = self.identity, trial
        if (observation := _cache.get(key)) is None:
            if len(_cache) >= _MOST_CACHED:
                _cache.clear()
            observation = _cache[key] = self.run(trial, seconds)
        return observation

    def traced(self, code: Instrumented, wanted: Sequence[Experiment]) -> list[Trace | None]:
        """Run the model's instrumented code.

        Return `None` for each run that a streak cannot make.
        """
        found: list[Trace | None] = []
        stuck = 0
        while len(found) < len(wanted) and stuck < _MOST_STUCK:
            rest = wanted[len(found) :]
            traces, stuck_at = trace_streak(self._setup, self.run, code, rest)
            if stuck_at is not None:
                stuck += 1
                # A killed streak loses its records, so the earlier runs are repeated.
                found += [*traces, *self.traced(code, rest[len(traces) : stuck_at]), None]
            else:
                found += traces
        return found + [None] * (len(wanted) - len(found))
