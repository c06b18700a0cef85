"""The wrong wordings of one submission, and what its runs would have given without them.

A wording is learnt from wrong lines that are nearly the expected ones. It then explains each line
that it turns into a right sentence, whether or not that is the expected one, so a line can have
both a wrong wording and a wrong answer. In doubt, a line is a wrong answer.
"""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import chain, islice
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.wordings.differences import Rewording, rewordings, shape
from .._core import comparing as answers
from .._core.runs import Files, Observation
from .._core.source import parse
from .._core.verdicts import Fault, FaultKind, Outcome, Test

_MOST_WORDINGS, _MOST_SHAPES, _MOST_TRIES = 6, 200, 3_000  # a submission chooses what it prints
_LONGEST_LINE, _LARGEST_FILE = 300, 256 << 10
_NEARBY = 3  # pieces of a line
_WORD = re.compile(r"[^\W\d]+")


class Wording(NamedTuple):
    wrong: str
    right: str


class Mended(NamedTuple):
    line: str
    wordings: tuple[Wording, ...]


class Sentences:
    """What right answers look like. It is the same for a whole class."""

    def __init__(self, assignment: Assignment, tests: Sequence[Test]) -> None:
        self.assignment, self._tests = assignment, tests
        self.shapes, self.words = cache(self._shapes), cache(self._words)
        self.all_sentences = cache(assignment.all_sentences)
        self.fixed_text = cache(self._fixed_text)

    def _fixed_text(self, group: str) -> str:
        """Empty if it is not known."""
        return self.all_sentences(group) or _strings_in(self.assignment.model_code())

    def _shapes(self, group: str) -> set[str]:
        shown = (self.assignment.shown_answer(test) for test in self._tests if test.group == group)
        return {each for text in (self.fixed_text(group), *shown) for each in _shapes_in(text)}

    def _words(self, group: str) -> set[str]:
        return {word for each in self.shapes(group) for word in _WORD.findall(each)}


class Wordings:
    def __init__(self, sentences: Sentences, files: Files, outcomes: Iterable[Outcome]) -> None:
        self._sentences, self._files = sentences, files
        self._faults = [
            (each.test, fault) for each in outcomes for fault in self._wrong_texts(each)
        ]
        self._expected: dict[str, set[str]] = defaultdict(set)  # a hunt has answers of its own
        for test, fault in self._faults:
            self._expected[test.group].update(_shapes_in(fault.expected))
        self._learnt = self._learn(known=None)
        # One wording can be on every line, and would hide a second one.
        commonest = next((each for each, _ in self._learnt.most_common() if each.wrong), None)
        if commonest:
            self._learnt |= self._learn(commonest)
        self._mended: dict[tuple[str, str], Mended | None] = {}

    def mended_lines(self, outcome: Outcome) -> dict[str, Mended]:
        """By the wrong line."""
        found = {}
        for fault in self._wrong_texts(outcome) if self._learnt else ():
            for line in fault.observed.split("\n"):
                if mended := self._mended_shape(outcome.test.group, shape(line.strip())):
                    text = line.replace(line.strip(), _with_numbers(mended.line, line))
                    found[line] = Mended(text, mended.wordings)
        return found

    def _wrong_texts(self, outcome: Outcome) -> list[Fault]:
        if self._sentences.assignment.is_a_call(outcome.test) and not outcome.observation.raised:
            return []  # a string that is returned is a value
        return [fault for fault in outcome.verdict.faults if fault.kind is FaultKind.ANSWER]

    def _is_right(self, group: str, line_shape: str) -> bool:
        """For some input."""
        return line_shape in self._expected[group] or line_shape in self._sentences.shapes(group)

    def _learn(self, known: Wording | None) -> Counter[Wording]:
        """With how often each is seen. The `known` one is put right first."""
        by_line: dict[str, list[Wording | None]] = defaultdict(list)
        for test, fault in self._faults:
            given = _shapes_in(fault.observed)
            if known:
                given = tuple(
                    each if self._is_right(test.group, each) else each.replace(*known, 1)
                    for each in given
                )
            if all(self._is_right(test.group, each) for each in given):
                continue
            for each in _rewordings(_shapes_in(fault.expected), given):
                if not self._is_right(test.group, each.wrong_shape):
                    wording = _in_whole_words(each) if self._is_wording(test, each) else None
                    by_line[each.wrong_shape].append(wording)
        learnt = Counter[Wording]()
        for seen in by_line.values():
            likeliest, times = Counter(seen).most_common(1)[0]
            if likeliest and 2 * times > len(seen):  # or else what is right depends on the input
                learnt[likeliest] += times
        return learnt

    def _is_wording(self, test: Test, each: Rewording) -> bool:
        """Whether it is fixed text on both sides, and not something that the code works out."""
        sentences, assignment = self._sentences, self._sentences.assignment
        wrong, right = _WORD.findall(each.wrong), _WORD.findall(each.right)
        stated = assignment.kit_answer(test)
        ignored = {answers.WHITESPACE, *(stated.ignore if stated else ())}
        if answers.normal(each.wrong, ignored) == answers.normal(each.right, ignored):
            return False
        if wrong and not _holds(self._strings, wrong):
            return False
        if not wrong and not self._is_beside_fixed_text(each):
            return False
        fixed = sentences.fixed_text(test.group)
        if fixed and not _holds(fixed, right):
            return False
        if sentences.all_sentences(test.group):
            return True
        if {word.casefold() for word in right} & set(_WORD.findall(test.trial.input.casefold())):
            return False
        if not wrong and not right:
            # A sign that is a whole string in both programs is repeated by their logic, as `*` is.
            sign = (each.wrong or each.right).strip()[:1]
            return not all(sign in text.split("\n") for text in (fixed, self._strings))
        if _stems(wrong) == _stems(right):
            return True
        # Such words may be right for another input, as "odd" is for "even".
        if wrong and sentences.words(test.group).issuperset(wrong):
            return False
        # Code that has the right words has taken a wrong branch.
        return not right or not set(_WORD.findall(self._strings)).issuperset(right)

    def _is_beside_fixed_text(self, each: Rewording) -> bool:
        if each.after and each.after[0].isdecimal() and not _WORD.search(each.right):
            return False  # it may be the number's sign
        nearby = [*each.before[-_NEARBY:], *each.after[:_NEARBY]]
        return any(_WORD.fullmatch(piece) and _holds(self._strings, [piece]) for piece in nearby)

    @cached_property
    def _strings(self) -> str:
        return _strings_in(text for name, text in self._files.items() if name.endswith(".py"))

    def _mended_shape(self, group: str, line_shape: str) -> Mended | None:
        if len(line_shape) > _LONGEST_LINE or self._is_right(group, line_shape):
            return None
        if (group, line_shape) not in self._mended and len(self._mended) < _MOST_SHAPES:
            self._mended[group, line_shape] = self._nearest_sentence(group, line_shape)
        return self._mended.get((group, line_shape))

    def _nearest_sentence(self, group: str, line_shape: str) -> Mended | None:
        """With one wording or two: those that change least, and then the commonest."""
        once = list(self._substituted(Mended(line_shape, ())))
        twice = (
            again for each in once if each.wordings[0].wrong for again in self._substituted(each)
        )
        tries = islice(chain(once, twice), _MOST_TRIES)
        return min(
            (each for each in tries if self._is_right(group, each.line)),
            key=lambda each: (
                sum(len(wording.wrong) for wording in each.wordings),
                len(each.wordings),
                -sum(self._learnt[wording] for wording in each.wordings),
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
    """As if it had printed, written or raised these lines in place of their keys."""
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


def _strings_in(sources: Iterable[bytes]) -> str:
    """Each on a line of its own, and without the docstrings."""
    trees = filter(None, (parse(source) for source in sources if len(source) <= _LARGEST_FILE))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in unused)
    return "\n".join(node.value for node in constants if isinstance(node.value, str))


@lru_cache(1 << 10)
def _shapes_in(text: str) -> tuple[str, ...]:
    """Each once, so that a long drawing has only a few."""
    return tuple(dict.fromkeys(line.strip() for line in shape(text).split("\n")))


@lru_cache(1 << 10)
def _rewordings(expected: tuple[str, ...], observed: tuple[str, ...]) -> list[Rewording]:
    return list(rewordings("\n".join(expected), "\n".join(observed)))


def _in_whole_words(each: Rewording) -> Wording:
    """So that it is "cul de sac" for "cul-de-sac", and not " de " for "-de-"."""
    before, after = "".join(each.before[-1:]), "".join(each.after[:1])
    if _WORD.fullmatch(before) and _WORD.fullmatch(after):
        return Wording(before + each.wrong + after, before + each.right + after)
    return Wording(each.wrong, each.right)


def _with_numbers(line_shape: str, line: str) -> str:
    """A wording has no digit, so the numbers keep their order."""
    numbers = iter(re.findall(r"\d+", line))
    return re.sub("0", lambda match: next(numbers), line_shape)


def _holds(text: str, words: list[str]) -> bool:
    """Code often adds a plural's "s" by itself."""
    return all((word.removesuffix("s") or word) in text for word in words)


def _stems(words: list[str]) -> list[str]:
    return [word.casefold().removesuffix("s") for word in words]
