"""Running the tests and hunts whose results are not yet in the gradebook."""

import logging
import platform
from collections import Counter
from collections.abc import Callable, Collection, Set
from functools import cache, cached_property, partial
from importlib import invalidate_caches
from importlib.machinery import PathFinder
from typing import NamedTuple

from msgspec.structs import replace

from .._assignment.installed import refuse_installed_models
from .._core.verdicts import Finding, NamingFlag
from .._sandbox.jobs import environment
from .._sandbox.projects import require_apart
from .._sandbox.scheduling import Job, run_jobs
from .answering import check_the_model
from .graded import Graded
from .hunting import Hunter
from .polling import Polling
from .progress import Progress
from .testing import Testing
from .workers import Workers

_log = logging.getLogger(__name__)


class _Task(NamedTuple):
    files: int
    trials: list[int]
    needs_hunt: bool
    in_full: bool


class Observer:
    """The work that a run has to do. Creating it plans and checks the work, and `run` does it."""

    def __init__(
        self,
        graded: Graded,
        workers: Workers,
        to_rerun: Collection[str],
        *,
        is_answered: bool = False,
    ) -> None:
        """Plan the work. `is_answered` is true if the model has just produced the answers."""
        self._graded, self._workers = graded, workers
        self._hunts = graded.record.settings.hunt and graded.assignment.can_hunt
        self._shows_a_secret = cache(self._shows_a_secret_anew)
        work = [(each.id, each.files) for each in graded.record.submissions]
        work += ((id, mend.mended) for id, mend in graded.record.accepted_mends().items())
        self._copies = Counter(files for _, files in work if files)
        asked = set(to_rerun)
        forced = {files for id, files in work if id in asked}
        supplied = self._with_a_library_now()
        tasks = (self._task(f, again=f in supplied, in_full=f in forced) for f in self._copies)
        self._tasks = [task for task in tasks if task.trials or task.needs_hunt]
        self.poll = graded.poll
        """The class's poll, as it should be stored now."""
        self._polls = (
            self._hunts
            and graded.assignment.derives
            and (bool(self._tasks) or Polling(graded, self._copies).digest != self.poll.digest)
        )
        if self._polls:
            self.poll = replace(self.poll, digest=0)
        self._steps = len(work) * (1 + self._hunts + self._polls)
        self.failures: dict[int, str] = {}
        """The reason why each failed job failed, by the id of its files."""
        self.python = self._environment = ""
        """The workers' Python version and environment digest, or empty if nothing is to be run."""
        if self._tasks or self._polls:
            self.python, self._environment = self._workers.ask(_describe, graded.setup.confined)
            workers.ask(require_apart, graded.setup)
        if self._tasks and graded.scheme.has_model:
            workers.ask(refuse_installed_models, graded.scheme, graded.setup)
        if self._tasks and graded.scheme.has_model and not is_answered:
            workers.ask(check_the_model, graded.scheme, graded.record.tests, graded.setup.confined)

    def run(
        self,
        commit: Callable[[], object],
        report: Callable[[int, int], object],
        publish: Callable[[Set[int]], object],
    ) -> None:
        """Test the quick submissions, then the slow ones, then hunt, and then poll the class.

        `report` counts each submission's tests, its hunt and its share of a poll as a step each.
        Before a long wait, `publish` is given the files whose tests are still to come.
        """
        tested = [task.files for task in self._to_test()]
        hunted = [task.files for task in self._tasks if task.needs_hunt]
        polled = list(self._copies) if self._polls else []
        left = sum(self._copies[files] for files in tested + hunted + polled)
        progress = Progress(self._steps - left, self._steps, report)

        def advance(files: int) -> None:
            commit()
            progress.advance(self._copies[files])

        _log.debug(
            "%d of %d distinct submissions are to be run", len(self._tasks), len(self._copies)
        )
        executor, window = self._workers.executor, self._workers.window
        testing = Testing(self._graded, self._environment, advance, self._fail)
        quick = (testing.first_job(t.files, t.trials, in_full=t.in_full) for t in self._to_test())
        run_jobs(quick, executor, window, progress.log)
        if pending := testing.pending():
            publish(pending)
            threads = self._workers.threads
            slow = testing.slow_jobs(may_speculate=threads is not None)
            run_jobs(slow, executor, threads or window, progress.log)
        if hunted and tested:
            publish(set())
        hunts = (self._hunt_job(files, advance) for files in hunted)
        do = partial(run_jobs, executor=executor, window=window, meanwhile=progress.log)
        do(hunts)
        if polled:
            polling = Polling(self._graded, polled)
            self.poll = polling.run(self._hunter, do, advance, self._fail, set(hunted)) or self.poll

    def absent_libraries(self, flags: Collection[str]) -> tuple[str, ...]:
        """Return the libraries that these flags name and that are not installed."""
        needed = sorted(filter(None, map(NamingFlag.NEEDS.name_in, flags)))
        return tuple(self._workers.ask(_absent, needed)) if needed else ()

    def _with_a_library_now(self) -> set[int]:
        """Return the files that failed for lack of a library that has since been installed."""
        if not (before := self._graded.record.settings.absent_libraries):
            return set()
        if not (installed := set(before) - set(self._workers.ask(_absent, list(before)))):
            return set()
        flags = set(map(NamingFlag.NEEDS.of, installed))
        return {
            files
            for files in self._copies
            if any(flags & verdict.flags for verdict in self._graded.results(files).verdicts.tests)
        }

    def _task(self, files: int, *, again: bool, in_full: bool) -> _Task:
        graded, is_redone = self._graded, again or in_full
        needs_hunt = self._hunts and (is_redone or not self._has_a_hunt(files))
        trials = list(graded.trials) if is_redone else graded.untried(files)
        return _Task(files, trials, needs_hunt, in_full)

    def _has_a_hunt(self, files: int) -> bool:
        hunt = self._graded.evidence.hunt(files, self._graded.unpolled_key)
        return hunt is not None and not self._shows_a_secret(hunt.findings)

    def _shows_a_secret_anew(self, findings: int) -> bool:
        """Return whether a hunt's findings show a case that is now secret, and must be redone."""
        tests = (finding.test for finding in self._graded.evidence.findings(findings))
        return any(map(self._graded.assignment.shows_a_secret, tests))

    def _to_test(self) -> list[_Task]:
        return [task for task in self._tasks if task.trials]

    def _hunt_job(self, key: int, advance: Callable[[int], object]) -> Job:
        graded, evidence = self._graded, self._graded.evidence

        def hunted(findings: list[Finding]) -> None:
            evidence.add_hunt(key, graded.unpolled_key, findings)
            advance(key)

        def failed(why: str) -> None:
            self._fail(key, why)
            advance(key)

        files = graded.assignment.as_run(evidence.files(key))
        work = partial(self._hunter.hunt, files=files, failed=graded.failed_tests(key))
        return Job(work, hunted, failed)

    @cached_property
    def _hunter(self) -> Hunter:
        graded, assignment = self._graded, self._graded.assignment
        examples = assignment.examples if assignment.derives else []
        known = assignment.habits, assignment.secret_inputs, examples
        return Hunter(graded.scheme, *known, graded.setup, self._environment)

    def _fail(self, files: int, why: str) -> None:
        self.failures[files] = why.encode(errors="backslashreplace").decode()


def _describe(confined: bool) -> tuple[str, str]:
    return platform.python_version(), environment(confined=confined)


def _absent(libraries: list[str]) -> list[str]:
    invalidate_caches()
    return [name for name in libraries if not PathFinder.find_spec(name.partition(".")[0])]
