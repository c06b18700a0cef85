"""Work out what a submission's runs would have given without its wrong wordings.

A wording explains each line that it turns into a right sentence, whether or not that is the
expected one. So a line can have both a wrong wording and a wrong answer.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from ..runs import Files, Observation
from ..verdicts import Outcome
from .rewordings import shape
from .wording_judge import Sentences, Wording, WordingJudge

# These limits are needed because a submission can print anything.
_MOST_WORDINGS, _MOST_SHAPES, _MOST_TRIES = 6, 200, 3_000
_LONGEST_LINE = 300


class Mended(NamedTuple):
    line: str
    wordings: tuple[Wording, ...]


class Wordings:
    def __init__(self, sentences: Sentences, files: Files, outcomes: Iterable[Outcome]) -> None:
        self._judge = WordingJudge(sentences, files, outcomes)
        self._learnt = self._judge.wordings()
        # One wording can be on every line, and would hide a second one.
        if commonest := next((seen for seen, _ in self._learnt.most_common() if seen.wrong), None):
            self._learnt |= self._judge.wordings(commonest)
        self._mended: dict[tuple[str, str], Mended | None] = {}

    def mended_lines(self, outcome: Outcome) -> dict[str, Mended]:
        """Map each line that has a wrong wording to the line with that put right."""
        found = {}
        for fault in self._judge.text_faults(outcome) if self._learnt else ():
            for line in fault.observed.split("\n"):
                if mended := self._mended_shape(outcome.test.group, shape(line.strip())):
                    text = line.replace(line.strip(), _with_numbers(mended.line, line))
                    found[line] = Mended(text, mended.wordings)
        return found

    def _mended_shape(self, group: str, line_shape: str) -> Mended | None:
        if len(line_shape) > _LONGEST_LINE or self._judge.is_right(group, line_shape):
            return None
        if (group, line_shape) not in self._mended and len(self._mended) < _MOST_SHAPES:
            self._mended[group, line_shape] = self._nearest_sentence(group, line_shape)
        return self._mended.get((group, line_shape))

    def _nearest_sentence(self, group: str, line_shape: str) -> Mended | None:
        """Fix a line with one or two wordings, preferring the shortest, then the most common."""
        once = list(self._substituted(Mended(line_shape, ())))
        twice = (two for one in once if one.wordings[0].wrong for two in self._substituted(one))
        tries = islice(chain(once, twice), _MOST_TRIES)
        return min(
            (tried for tried in tries if self._judge.is_right(group, tried.line)),
            key=lambda tried: (
                sum(len(wording.wrong) for wording in tried.wordings),
                len(tried.wordings),
                -sum(self._learnt[wording] for wording in tried.wordings),
            ),
            default=None,
        )

    def _substituted(self, mended: Mended) -> Iterator[Mended]:
        line = mended.line
        for wording, _ in self._learnt.most_common(_MOST_WORDINGS):
            for match in re.finditer(re.escape(wording.wrong), line):
                text = line[: match.start()] + wording.right + line[match.end() :]
                yield Mended(text, (*mended.wordings, wording))


def with_lines(observation: Observation, lines: dict[str, str]) -> Observation:
    """Return the run as if it had printed, written or raised these lines in place of their keys."""
    raised, written = observation.raised, observation.written
    for old, new in lines.items():
        if raised and raised.message and old.endswith(raised.message):
            name = old.removesuffix(raised.message)
            raised = replace(raised, message=new.removeprefix(name))
    return replace(
        observation,
        stdout=replace_lines(observation.stdout, lines),
        written=written and replace_lines(written, lines),
        files={name: replace_lines(text, lines) for name, text in observation.files.items()},
        raised=raised,
    )


def replace_lines(text: str, lines: dict[str, str]) -> str:
    return "\n".join(lines.get(line, line) for line in text.split("\n"))


def _with_numbers(line_shape: str, line: str) -> str:
    """Put the line's numbers into the shape. A wording has no digit, so they keep their order."""
    numbers = iter(re.findall(r"\d+", line))
    return re.sub("0", lambda match: next(numbers), line_shape)
