"""What each submission is asked, and what of that the store does not know yet."""

from functools import partial

from msgspec.structs import replace

from .._gradebook.model import Grading
from .._gradebook.store import Store, digest
from .._hunt.search import hunt_job
from .._running.jobs import observe
from .._running.model import Files, Setup, Trial
from .._running.scheduling import Job
from .._setting.assignment import IMPORT_ONLY

# Students see what a hunt finds, so it must not use the secret seed of the marking cases.
_HUNT_SEED = 0
_HUNT_COUNTS = {"maze": 600, "tangram": 20}


class Questions:
    """A question is a digest of all, besides the submission's files, that can change a result."""

    def __init__(self, grading: Grading, setup: Setup, environment: str, fresh: bool) -> None:
        self._scheme, self._setup = grading.scheme, setup
        self._environment, self._fresh = environment, fresh
        conditions = replace(setup, commands={}, hidden=()), environment

        def question(trial: Trial) -> bytes:
            return digest((conditions, fresh, setup.commands[trial.command], trial.input))

        self.at_import = question(IMPORT_ONLY)
        self.tests = [question(test.trial) for test in grading.tests]
        self._trials = {self.at_import: IMPORT_ONLY}
        self._trials |= zip(self.tests, (test.trial for test in grading.tests), strict=True)
        self._hunt = _HUNT_SEED, _HUNT_COUNTS[self._scheme.assignment]
        asked = self._scheme.names, sorted(self._scheme.groups), setup.commands
        self.hunt = digest((conditions, asked, self._hunt))

    def jobs(
        self, store: Store, blob: int, files: Files, rerun: bool
    ) -> tuple[Job | None, Job | None]:
        """The tests that are still to run, and the hunt if it is."""
        known = {} if rerun else store.results(blob)
        trials = {
            question: trial for question, trial in self._trials.items() if question not in known
        }
        place = self._setup, self._environment, files
        test = partial(observe, *place, list(trials.values()), self._fresh, rerun)
        hunt = partial(hunt_job, self._scheme, *place, *self._hunt)
        return (
            Job(blob, list(trials), test) if trials else None,
            Job(blob, [self.hunt], hunt) if self.hunt not in known else None,
        )
