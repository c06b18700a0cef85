"""Checking derived inputs against the class's programs, before any student is shown one.

The task may not allow a derived input, or may allow other answers to it. So the hunts' findings are
first stored where feedback does not read them. A panel of otherwise right programs is run on the
hunt's inputs and on the inputs of all the findings. An input on which many of them differ from the
model solution becomes a question for the lecturer. Findings on the other, cleared inputs are then
stored for feedback. A submission that loses a finding is hunted again on the cleared inputs alone,
so one poll is enough.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from .._core.verdicts import IMPORT_TEST, Finding
from .._hunt.probing import Bounds
from .._sandbox.scheduling import Job
from .._store.documents import digest
from .._store.record import Poll, Question
from .graded import Graded
from .hunting import Ballot, Dissent, Hunter

_MOST_VOTERS = 40  # in a group
_LEAST_DISSENT, _LEAST_SHARE = 2, Fraction(1, 5)
_QUESTIONS_OF_A_KIND = 3

_Input = tuple[str, str]
"""An input, as the name of its group and its text."""


class Polling:
    def __init__(self, graded: Graded, all_files: Iterable[int]) -> None:
        """Choose the panel from the verdicts and the hunts that are stored now."""
        self._graded, evidence = graded, graded.evidence
        hunts = {files: evidence.hunt(files, graded.unpolled_key) for files in sorted(all_files)}
        self._unhunted = [files for files, hunt in hunts.items() if not hunt]
        self._hunts = {files: hunt.findings for files, hunt in hunts.items() if hunt}
        self._panel = self._choose_panel()
        self.digest = digest(graded.hunt_key, self._panel, self._hunts)

    def _choose_panel(self) -> dict[str, list[int]]:
        """Return each group's voters: the first submissions, by digest, that pass all its tests."""
        graded = self._graded
        panel: dict[str, list[int]] = {group: [] for group in graded.scheme.tested}
        handed_in = {submission.files for submission in graded.record.submissions}
        for files in filter(handed_in.__contains__, self._hunts):
            if not (wanted := {g for g, voters in panel.items() if len(voters) < _MOST_VOTERS}):
                break
            if verdicts := graded.results(files).verdicts.tests:
                judged = zip(graded.record.tests, verdicts, strict=True)
                failed = {t.group_name for t, v in judged if not (t.is_void or all(v.passed))}
                for group in wanted - failed:
                    panel[group].append(files)
        return panel

    def run(
        self,
        hunter: Hunter,
        do: Callable[[Iterable[Job]], object],
        advance: Callable[[int], object],
        fail: Callable[[int, str], object],
        just_hunted: Collection[int],
    ) -> Poll | None:
        """Run the poll, and store the findings that students may see. Return `None` if it fails."""
        self._hunter, self._advance, self._fail = hunter, advance, fail
        self._is_whole = True
        evidence, key = self._graded.evidence, self._graded.hunt_key
        accused = {}
        for files in self._unhunted:
            advance(files)
        for files, stored in self._hunts.items():
            if texts := _texts(findings := evidence.findings(stored)):
                accused[files] = texts
            else:
                evidence.add_hunt(files, key, findings)
                advance(files)
        if not accused:
            return Poll(key, self.digest)

        ground, ballots, failures = list[str](), list[Ballot](), list[str]()
        do([Job(hunter.inputs, ground.extend, failures.append)])
        if not failures:
            do(Job(work, ballots.append, failures.append) for work in self._votes(ground, accused))
        if failures:
            for files in accused:
                fail(files, f"the hunt's findings could not be put to the class: {failures[0]}")
                advance(files)
            return None

        dissent, doubted = self._count(ballots)
        cleared = tuple(text for text in ground if text not in doubted)
        jobs = (self._publish(f, doubted, cleared, is_new=f in just_hunted) for f in accused)
        do(filter(None, jobs))
        return Poll(
            hunt=key,
            digest=self.digest if self._is_whole else 0,
            in_question=len({text for _, text in dissent}),
            questions=tuple(self._questions(dissent)),
            cleared=cleared if doubted else None,
        )

    def _votes(
        self, ground: list[str], accused: dict[int, set[str]]
    ) -> Iterator[Callable[[], Ballot]]:
        graded, groups_of = self._graded, defaultdict(list)
        for group, voters in self._panel.items():
            for files in voters if len(voters) >= _LEAST_DISSENT else ():
                groups_of[files].append(group)
        everything = frozenset(ground).union(*accused.values())
        for files, groups in groups_of.items():
            # A hunt that found nothing has already passed all the inputs in `ground`.
            if texts := everything if files in accused else everything.difference(ground):
                as_run = graded.assignment.as_run(graded.evidence.files(files))
                yield partial(
                    self._hunter.vote, files=as_run, bounds=Bounds(texts, frozenset(groups))
                )

    def _count(self, ballots: list[Ballot]) -> tuple[dict[_Input, list[Dissent]], set[str]]:
        """Return the differing answers to each input in question, and every input not cleared."""
        against = defaultdict[_Input, list[Dissent | None]](list)
        for ballot in ballots:
            for asked, answer in ballot.items():
                against[asked].append(answer)

        def are_many(votes: Sequence[Dissent | None], asked: _Input) -> bool:
            """Return whether enough voters differ. Two are enough only if they agree."""
            is_a_crowd = len(votes) > _LEAST_DISSENT or len(set(votes)) < len(votes)
            return is_a_crowd and len(votes) >= _LEAST_SHARE * len(self._panel[asked[0]])

        answers = {asked: list(filter(None, votes)) for asked, votes in against.items()}
        dissent = {asked: some for asked, some in answers.items() if are_many(some, asked)}
        return dissent, {asked[1] for asked, votes in against.items() if are_many(votes, asked)}

    def _questions(self, dissent: dict[_Input, list[Dissent]]) -> Iterator[Question]:
        """Yield the smallest few questions for each kind of difference in each function."""
        size, kept = self._graded.assignment.size, Counter[tuple[str, str]]()
        for group, text in sorted(dissent, key=lambda asked: (size(asked[1]), asked)):
            answers = sorted(dissent[group, text])  # as the ballots come in any order
            [(commonest, alike)] = Counter(answers).most_common(1)
            kept[commonest.subject, commonest.kind] += 1
            if kept[commonest.subject, commonest.kind] <= _QUESTIONS_OF_A_KIND:
                subject, _, expected, observed = commonest
                voters = len(self._panel[group])
                yield Question(subject, text, expected, observed, alike, len(answers), voters)

    def _publish(
        self, files: int, doubted: set[str], cleared: tuple[str, ...], *, is_new: bool
    ) -> Job | None:
        """Store a hunt's cleared findings. Return a job to hunt again if any were dropped."""
        graded, evidence = self._graded, self._graded.evidence
        findings = evidence.findings(self._hunts[files])
        kept = [finding for finding in findings if not _texts([finding]) & doubted]
        evidence.add_hunt(files, graded.hunt_key, kept)  # at once, as the next hunt may fail
        if len(kept) == len(findings):
            self._advance(files)
            return None
        again_key = digest(graded.hunt_key, cleared)

        def hunted(more: list[Finding]) -> None:
            known = set(map(_symptom, kept))
            new = [finding for finding in more if _symptom(finding) not in known]
            evidence.add_hunt(files, again_key, more)
            evidence.add_hunt(files, graded.hunt_key, kept + new)
            self._advance(files)

        def failed(why: str) -> None:
            self._is_whole = False
            self._fail(files, why)
            self._advance(files)

        if not is_new and (earlier := evidence.hunt(files, again_key)):
            hunted(evidence.findings(earlier.findings))
            return None
        as_run = graded.assignment.as_run(evidence.files(files))
        tests = graded.failed_tests(files)
        work = partial(self._hunter.hunt, files=as_run, failed=tests, only=cleared)
        return Job(work, hunted, failed)


def _symptom(finding: Finding) -> tuple[str, str]:
    return finding.fault.key, finding.mistake.name if finding.mistake else finding.fault.key


def _texts(findings: Iterable[Finding]) -> set[str]:
    return {finding.text for finding in findings if finding.test != IMPORT_TEST}
