"""Compare a class with itself and with its archives."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.runs import Files
from .._core.source import module_file
from .._intake.modules import module_at
from .._util.errors import GraderError
from .._util.filenames import natural
from .comments import rare_comments
from .groups import Pair, groups_of, pairs_apart
from .matches import Match, matches
from .postings import families_of
from .programs import ParsedProgram, read_program
from .runs import Runs
from .scores import LEAST_TO_TELL, Scorer
from .sources import Reading, Version, Work, WrongAnswer, archived_works, starter_files, works_in
from .traces import Tracing

RELATED = 0.25
"""The lowest score that links two programs into a group."""
MOST_PAIRS = 200_000
_MOST_PROGRAMS = 5_000
_FEWEST_TO_STAND_APART_FROM, _FEWEST_COMMENTS = 10, 2
_FEWEST_IDENTICAL_LINES, _FEWEST_IDENTICAL_STEPS = 20, 5
_LONG, _LONG_IF_MOST_HAVE_IT = 60, 15  # statements
_RARE_SHARE, _RARE_COUNT = 0.02, 3  # a fault is rare if its count is within either limit


class Member(NamedTuple):
    id: str
    name: str
    program: ParsedProgram
    wrong_answers: frozenset[WrongAnswer]
    is_archived: bool
    versions: list[Version]
    """The student's versions, which are kept only if they are to be run."""


class Note(NamedTuple):
    about: str
    text: str


class Comparison:
    def __init__(
        self,
        source: Path,
        archives: Sequence[Path],
        starters: Sequence[Path],
        reading: Reading,
        tracing: Tracing | None,
    ) -> None:
        """Read and compare the programs. With `tracing`, also run them."""
        self._tracing, self.lacking_versions = tracing, list[str]()
        self.notes: list[Note] = []
        self.members: list[Member] = []
        """The programs to compare: the class first, and then the archives."""
        with _collector_paused():
            starter = [program for path in starters for program in self._starter(path)]
            self._add(works_in(source, reading), is_archive=False)
            self.in_class = len(self.members)
            for archive in archives:
                count = len(self.members)
                self._add(archived_works(archive, archives, reading), is_archive=True)
                if len(self.members) == count:
                    raise GraderError(f"the archive {archive} holds no code to compare")
        if not self.in_class or len(self.members) < 2:
            found = "".join(f"; {about}: {text}" for about, text in self.notes[:3])
            raise GraderError(f"there are not two programs to compare in {source}{found}")

        programs = [member.program for member in self.members]
        families = families_of([program.features["hash"] for program in programs])
        # What most of the class has may have been handed out, so it must count as common.
        is_of_most = 2 * np.bincount(families)[families] > len(programs)
        families = np.where(is_of_most, np.arange(len(programs)), families)
        self._scorer, self.has_starter = Scorer(programs, families, starter), bool(starter)
        weights = np.array([self._scorer.weights(program).sum() for program in programs])
        light = set(np.flatnonzero(weights < LEAST_TO_TELL).tolist())
        least = np.where(is_of_most, _LONG_IF_MOST_HAVE_IT, _LONG)
        self.too_common = {n for n in light if self.own_statements(programs[n]) >= least[n]}
        """The long programs whose code is nearly all in many other programs too."""
        self.too_short = light - self.too_common
        self.code = self._scorer.scores(self.in_class)
        """The code scores: a row for each program of the class, and a column for every program."""
        measures = [(self.code, weights >= LEAST_TO_TELL)]
        self.runs = self.behaviour = None
        if tracing:
            given = [files for path in starters for files in _to_run(path, tracing.modules[0])]
            self.runs = Runs(tracing, [each.versions for each in self.members], families, given)
            self.behaviour = self.runs.scores()[: self.in_class]
            measures.append((self.behaviour, self.runs.is_telling))
        self._rank(measures)
        self.comments = {
            pair: texts
            for pair, texts in rare_comments(programs, families, starter).items()
            if pair[0] < self.in_class
        }
        self.identical = self._identical()

    def _rank(self, measures: list[tuple[NDArray[np.float32], NDArray[np.bool]]]) -> None:
        """Rank and group the pairs.

        Each measure has its scores, and which programs it can judge.
        """
        self._highest = np.maximum.reduce([scores for scores, _ in measures])
        is_a_pair = np.triu(np.ones(self._highest.shape, bool), 1)
        self.scores = np.sort(self._highest[is_a_pair])
        """The score of every pair, by whichever measure is higher, in ascending order."""
        self.pairs = _highest(self._highest, is_a_pair, self.scores[-MOST_PAIRS:][0])
        telling = [scores * tells * tells[: self.in_class, None] for scores, tells in measures]
        links = np.maximum.reduce(telling)
        groups = groups_of(np.where(links >= RELATED, links, 0))
        self.groups = [[self.pair(a, b) for a, b, _ in pairs] for pairs in groups]
        group_of = np.arange(len(self.members))
        for pairs in groups:
            group_of[[index for pair in pairs for index in pair[:2]]] = pairs[0].a
        is_a_pair &= group_of != group_of[: self.in_class, None]
        apart = (
            self.pair(a, b)
            for scores in telling
            if is_a_pair.sum() >= _FEWEST_TO_STAND_APART_FROM
            for a, b, _ in pairs_apart(scores * is_a_pair)
        )
        self.apart = sorted(set(apart), key=lambda pair: -pair.score)
        """The pairs that share no group, but score far more than all other such pairs."""

    def _identical(self) -> list[list[Pair]]:
        """Return each set of identical programs, as pairs of its first with each of the others."""
        sets = defaultdict(list)
        for index, (_, _, program, *_) in enumerate(self.members):
            contents = frozenset(program.files.values())
            lines = sum(bool(line.strip()) for each in contents for line in each.splitlines())
            if (
                lines >= _FEWEST_IDENTICAL_LINES
                and self.own_statements(program) >= _FEWEST_IDENTICAL_STEPS
            ):
                sets[contents].append(index)
        found = (each for each in sets.values() if each[1:] and each[0] < self.in_class)
        return [[self.pair(first, other) for other in others] for first, *others in found]

    @cached_property
    def with_comments(self) -> list[Pair]:
        """The pairs that share several comments that nobody else has, those with the most first."""
        pairs = (pair for pair, texts in self.comments.items() if len(texts) >= _FEWEST_COMMENTS)
        return [self.pair(*pair) for pair in sorted(pairs, key=lambda p: -len(self.comments[p]))]

    def pair(self, a: int, b: int) -> Pair:
        return Pair(a, b, float(self._highest[a, b]))

    def standing(self, pair: Pair) -> str:
        """Describe the pair's rank among all the pairs."""
        count, score = len(self.scores), np.float32(pair.score)
        first = count - self.scores.searchsorted(score, "right") + 1
        last = count - self.scores.searchsorted(score, "left")
        place = f"Number {first:,}" if first == last else f"Tied for numbers {first:,} to {last:,}"
        return f"{place} of {count:,} pairs. The median is {self.scores[count // 2]:.3f}."

    def matches(self, pair: Pair) -> list[Match]:
        a, b = self.members[pair.a].program, self.members[pair.b].program
        return matches(a, b, self._scorer)

    def own_statements(self, program: ParsedProgram) -> int:
        return int(self._scorer.own_steps(program).sum())

    def rare_faults(self, pair: Pair) -> list[tuple[WrongAnswer, int]]:
        """Return the rare faults that both have, each with how many programs have it."""
        most = max(_RARE_COUNT, _RARE_SHARE * self.in_class)
        shared = self.members[pair.a].wrong_answers & self.members[pair.b].wrong_answers
        return [(fault, n) for fault in sorted(shared) if (n := self._fault_counts[fault]) <= most]

    @cached_property
    def _fault_counts(self) -> Counter[WrongAnswer]:
        return Counter(fault for member in self.members for fault in member.wrong_answers)

    def _add(self, works: Iterator[Work], *, is_archive: bool) -> None:
        added = []
        for work in works:
            if not work.files:
                self._note(work.id, f"not compared: {work.note or 'there is no code'}")
            elif (program := read_program(work.all_files, partial(self._note, work.id))).files:
                versions = work.versions(self._tracing.modules) if self._tracing else []
                added.append(Member(*work[:2], program, work.wrong_answers, is_archive, versions))
                self.lacking_versions += [work.id] * work.lacks_versions
            if len(self.members) + len(added) > _MOST_PROGRAMS:
                raise GraderError(f"there are more than {_MOST_PROGRAMS:,} programs to compare")
        self.members += sorted(added, key=lambda member: natural(member.id))

    def _starter(self, path: Path) -> Iterator[ParsedProgram]:
        if not (files := starter_files(path)):
            raise GraderError(f"the starter {path} holds no .py file")
        for name, content in files.items():
            note = partial(self._note, "the starter")
            program = read_program({name: content}, note, is_starter=True)
            if not program.files:  # every score would be too high
                raise GraderError(f"in the starter, {self.notes[-1].text}")
            yield program

    def _note(self, about: str, text: str) -> None:
        self.notes.append(Note(about, text))


def _to_run(starter: Path, module: str) -> list[Files]:
    """Return ways to run the starter code, with each candidate file in turn as the module."""
    files = starter_files(starter)
    own = [code for name, code in files.items() if module_at(tuple(name.split("/")), (module,))]
    return [files | {module_file(module): code} for code in own or files.values()]


def _highest(scores: NDArray[np.float32], is_a_pair: NDArray[np.bool], cut: float) -> list[Pair]:
    above, tied = (np.flatnonzero(is_a_pair & is_in) for is_in in (scores > cut, scores == cut))
    places = np.append(above, tied[: MOST_PAIRS - len(above)])
    places = places[np.argsort(-scores.flat[places], kind="stable")]
    a, b = np.unravel_index(places, scores.shape)
    return list(map(Pair, a.tolist(), b.tolist(), scores[a, b].tolist()))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector, which takes a fifth of the time though trees have no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
