"""Compare a class with itself and with its archives."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._util.errors import GraderError
from .._util.filenames import natural
from .groups import Pair, groups_of
from .matches import Match, matches
from .programs import Program, read_program
from .scores import LEAST_TO_TELL, Scorer
from .sources import Reading, Work, WrongAnswer, archived_works, starter_files, works_in

RELATED = 0.25
"""A pair in a group has at least this score."""
MOST_PAIRS = 200_000
_MOST_PROGRAMS = 5_000
_LONG = 60  # statements
_RARE_SHARE, _RARE_COUNT = 0.02, 3  # a fault is rare if no more of the class have it than either


class Member(NamedTuple):
    id: str
    name: str
    program: Program
    wrong_answers: frozenset[WrongAnswer]
    is_archived: bool


class Note(NamedTuple):
    about: str
    text: str


class Comparison:
    def __init__(
        self, source: Path, archives: Sequence[Path], starters: Sequence[Path], reading: Reading
    ) -> None:
        self.notes: list[Note] = []
        self.members: list[Member] = []
        """The class comes first, and then the archives."""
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

        self._scorer = Scorer([member.program for member in self.members], starter)
        self.has_starter = bool(starter)
        programs = dict(enumerate(member.program for member in self.members))
        light = {n for n in programs if self._scorer.weights(programs[n]).sum() < LEAST_TO_TELL}
        self.too_common = {n for n in light if self.own_statements(programs[n]) >= _LONG}
        """These programs are long, but nearly all their code is in many others too."""
        self.too_short = light - self.too_common
        scores = self._scorer.scores(self.in_class)
        is_a_pair = np.triu(np.ones(scores.shape, bool), 1)
        self.scores = np.sort(scores[is_a_pair])
        """These are the scores of all the pairs, the lowest first."""
        self.pairs = _highest(scores, is_a_pair, self.scores[-MOST_PAIRS:][0])
        is_telling = ~np.isin(np.arange(len(self.members)), list(light))
        is_a_link = (scores >= RELATED) & is_telling & is_telling[: self.in_class, np.newaxis]
        self.groups = groups_of(np.where(is_a_link, scores, 0))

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

    def own_statements(self, program: Program) -> int:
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
            elif (program := read_program(work.files, partial(self._note, work.id))).files:
                added.append(Member(work.id, work.name, program, work.wrong_answers, is_archive))
            if len(self.members) + len(added) > _MOST_PROGRAMS:
                raise GraderError(f"there are more than {_MOST_PROGRAMS:,} programs to compare")
        self.members += sorted(added, key=lambda member: natural(member.id))

    def _starter(self, path: Path) -> Iterator[Program]:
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
