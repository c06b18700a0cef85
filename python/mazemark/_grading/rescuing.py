"""Rescuing a marked class: find mends (small fixes), mark them, and accept or undo them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from .._core.verdicts import Flag
from .._rescue.diffs import unified_diff
from .._rescue.patches import patched
from .._rescue.runner import Task
from .._rescue.search import Found, open_tests, rescue_job
from .._sandbox import runners
from .._sandbox.jobs import environment
from .._sandbox.scheduling import Job, run_jobs
from .._store.book import Gradebook
from .._store.documents import digest
from .._store.record import Event, Mend
from .._util.errors import GraderError, Warn
from .enrolment import roll_of
from .graded import Graded
from .log import folder_log
from .marks_file import check_unedited
from .observing import Observer
from .opening import open_finished
from .progress import Progress
from .run import complete
from .trust import Needs
from .workers import Workers, workers_for

EVERYONE = "all"
_BY_A_TUTOR = "by your marker"

Report = Callable[[int, int], object]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of a rescue. Each sequence holds names of submissions, or `EVERYONE`."""

    only: Sequence[str] = ()
    accept: Sequence[str] = ()
    undo: Sequence[str] = ()
    deduction: Fraction | None = None
    patch: Path | None = None
    trust: bool = False
    no_sandbox: bool = False

    def __post_init__(self) -> None:
        named = {*self.only, *self.accept}
        if self.deduction is not None and not self.accept:
            raise GraderError("--deduct goes with --accept")
        if self.undo and (named or self.patch):
            raise GraderError("--undo cannot be combined with --accept, --patch or SUBMISSION")
        if self.patch and (len(named) != 1 or EVERYONE in named):
            raise GraderError("--patch mends one submission, so name it: rescue DIR SUBMISSION")


class Offer(NamedTuple):
    mend: Mend
    mark: Fraction
    mended_mark: Fraction
    """The mark with the mend, before any deduction."""
    diff: str


class Rescue(NamedTuple):
    offers: list[Offer]
    events: list[Event]
    failures: dict[str, str]
    """The reason why each failed search failed, by submission."""


def rescue(folder: Path, request: Request, jobs: int | None, report: Report, warn: Warn) -> Rescue:
    with ExitStack() as stack:
        log = stack.enter_context(folder_log(folder))
        workers = stack.enter_context(workers_for(executor=None, jobs=jobs))
        needs = Needs(request.trust, generator=True, stored_confinement=not request.no_sandbox)
        book = stack.enter_context(open_finished(folder, needs, to_change=True))
        check_unedited(book)
        if not book.record.settings.confined:
            warn("submissions run with all your rights, as in their grading")
        rescuer = _Rescuer(book, workers, report, request.no_sandbox)
        # On the way out, the runners stop before the pool waits for its threads.
        stack.callback(runners.stop, rescuer.unmended.setup)
        if request.undo:
            offers = []
            rescuer.undo(request.undo)
        else:
            named = [name for name in request.accept if name != EVERYONE or not request.only]
            offers = rescuer.offers([*request.only, *named], request.patch)
            offers = rescuer.accept(offers, request.accept, request.deduction or Fraction())

        # Nothing is refused past this point.
        record = replace(book.record, mends=[mend for _, mend in sorted(rescuer.mends.items())])
        if record.accepted_mends() == book.record.accepted_mends():
            book.save(record)
            log.start()
            return Rescue(offers, [], rescuer.failures)
        observer = Observer(rescuer.graded(record), workers, to_rerun=())
        events = complete(book, record, observer, log, report, warn).events
        return Rescue(offers, events, rescuer.failures)


class _Rescuer:
    def __init__(self, book: Gradebook, workers: Workers, report: Report, no_sandbox: bool) -> None:
        self._book, self._workers, self._report = book, workers, report
        self.graded = partial(Graded, evidence=book.evidence, may_add=True, no_sandbox=no_sandbox)
        self._roll = roll_of(book.record)
        self.unmended = self.graded(replace(book.record, mends=[]))
        self._rows = {row.submission: row for row in self.unmended.rows}
        self.mends = book.record.current_mends()
        self.failures: dict[str, str] = {}

    def offers(self, names: Sequence[str], patch: Path | None) -> list[Offer]:
        """Return the mends on offer for the named submissions, or for all if none is named."""
        chosen = self._found(names or [EVERYONE])
        if patch:
            self._take_patch(chosen[0], patch)
        self._search([id for id in chosen if self._needs_a_search(id)])
        offers = list(self._marked([id for id in chosen if id in self.mends]))
        if patch and not offers and not self.failures:
            raise GraderError(f"{patch} gains {chosen[0]} no marks")
        return offers

    def accept(self, offers: list[Offer], names: Sequence[str], deduction: Fraction) -> list[Offer]:
        """Accept the named offers. `EVERYONE` leaves mends that are already accepted unchanged."""
        offered = {offer.mend.submission: offer.mend for offer in offers}
        named = self._found([name for name in names if name != EVERYONE])
        for id in named:
            if id not in offered:
                why = self.failures.get(id, "no mend that raises the final mark was found")
                if Flag.OVERRIDDEN in self._rows[id].flags:
                    why = "the mark is overridden"
                raise GraderError(f"there is nothing to accept for {id}: {why}")
        for id, mend in offered.items():
            if id in named or (EVERYONE in names and not mend.is_accepted):
                self.mends[id] = replace(mend, is_accepted=True, deduction=deduction)
        return [offer._replace(mend=self.mends[offer.mend.submission]) for offer in offers]

    def undo(self, names: Sequence[str]) -> None:
        """Undo the named mends. A tutor's own mend is deleted, and any other is offered again."""
        for id in self._found(names):
            mend = self.mends.get(id)
            if mend and mend.searched is None:
                del self.mends[id]
            elif mend and mend.is_accepted:
                self.mends[id] = replace(mend, is_accepted=False, deduction=Fraction())
            elif EVERYONE not in names:
                raise GraderError(f"{id} has no accepted mend")

    def _found(self, names: Sequence[str]) -> list[str]:
        found = {self._roll.find(name) for name in names if name != EVERYONE}
        return list(self._rows) if EVERYONE in names else sorted(found)

    def _take_patch(self, id: str, patch: Path) -> None:
        row, evidence = self._rows[id], self._book.evidence
        if not row.files or not row.passed:
            raise GraderError(f"no test was run for {id}: {row.notes}")
        if id in self.mends and self.mends[id].is_accepted:
            raise GraderError(f"{id} has an accepted mend already: --undo it first")
        files = patched(evidence.files(row.files), self.unmended.setup.module, patch)
        self.mends[id] = Mend(id, row.files, evidence.add_files(files), _BY_A_TUTOR)

    def _needs_a_search(self, id: str) -> bool:
        row, mend = self._rows[id], self.mends.get(id)
        if all(map(all, row.passed)) or Flag.OVERRIDDEN in row.flags:
            return False
        if not mend:
            return True
        return not mend.is_accepted and mend.searched not in (None, self._key(mend.original))

    @cached_property
    def _task(self) -> Task:
        graded = self.unmended
        void = frozenset(index for index, test in enumerate(graded.record.tests) if test.is_void)
        return Task(graded.tests, open_tests(graded.assignment, graded.tests), void)

    def _key(self, files: int) -> int:
        """Return a digest of everything that decides what a search of these files finds."""
        open_tests = [(test.group, test.trial.input) for test in self._task.open_tests]
        observed = sorted(self._book.evidence.observed(files).values())
        parts = [self.unmended.verdicts_key, sorted(self._task.void), open_tests, observed]
        return digest(parts)

    def _search(self, ids: list[str]) -> None:
        if not ids:
            return
        graded, evidence = self.unmended, self._book.evidence
        progress = Progress(0, len(ids), self._report)
        copies: dict[int, list[str]] = {}
        for id in ids:
            copies.setdefault(self._rows[id].files or 0, []).append(id)

        def done(files: int, found: Found | None) -> None:
            mended = evidence.add_files(found.files) if found else None
            what = "\n".join(found.what) if found else ""
            for id in copies[files]:
                self.mends[id] = Mend(id, files, mended, what, self._key(files))
            progress.advance(len(copies[files]))

        def failed(files: int, why: str) -> None:
            self.failures |= dict.fromkeys(copies[files], why)
            progress.advance(len(copies[files]))

        def job(files: int) -> Job:
            work = partial(
                rescue_job,
                graded.scheme,
                setup=graded.setup,
                digest=environment(confined=graded.setup.confined),
                task=self._task,
                files=evidence.files(files),
                seen=graded.observations(files),
            )
            return Job(work, partial(done, files), partial(failed, files))

        run_jobs(map(job, copies), self._workers.executor, self._workers.window, progress.log)

    def _marked(self, ids: list[str]) -> Iterator[Offer]:
        """Mark each mend as if it were accepted, and yield an offer for each that gains marks."""
        mends = {id: self.mends[id] for id in ids if self.mends[id].mended}
        record, evidence = self._book.record, self._book.evidence
        trial = replace(
            record.accepting(mends.values()), settings=replace(record.settings, hunt=False)
        )
        graded = self.graded(trial)
        observer = Observer(graded, self._workers, to_rerun=())
        observer.run(commit=lambda: None, report=self._report, publish=lambda pending: None)
        for row in graded.rows if mends else ():
            mend, mark = mends.get(row.submission), self._rows[row.submission].mark
            if mend and (why := observer.failures.get(mend.mended or 0)):
                self.failures[row.submission] = why
            elif mend and row.mend and mark is not None and row.mark is not None:
                diff = unified_diff(evidence.files(mend.original), graded.files(row))
                yield Offer(mend, mark, row.mark, diff)
