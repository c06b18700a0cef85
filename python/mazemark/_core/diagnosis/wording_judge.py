"""Judge whether a wrong line has a wrong wording or a wrong answer.

A wording is fixed text in both the submission and the right answer, and not something that the code
works out. A line that is right for some other input is a wrong answer, and so is any line in doubt.
"""

from __future__ import annotations

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ..answers import OUTPUT
from ..runs import Files, Setup
from ..source import parse
from ..texts import normal, without_whitespace
from ..verdicts import Fault, FaultKind, Outcome, Test
from .rewordings import Rewording, rewordings, shape, wrong_line_break

_LARGEST_FILE = 256 << 10
_NEARBY = 3  # pieces of a line
_WORD = re.compile(r"[^\W\d]+")


class Wording(NamedTuple):
    wrong: str
    right: str


class FixedText(NamedTuple):
    """The text that a group's right answers are made of. It is empty if that is not known."""

    text: str
    is_every_sentence: bool = False
    """True if the text has every line that a right answer can have, apart from its numbers."""


class Sentences:
    """The forms of the lines in right answers, which are the same for every submission."""

    def __init__(
        self, setup: Setup, tests: Sequence[Test], fixed_text: Callable[[str], FixedText]
    ) -> None:
        self.setup, self._tests = setup, tests
        self.fixed, self.shapes, self.words = (
            cache(fixed_text),
            cache(self._shapes),
            cache(self._words),
        )

    def _shapes(self, group: str) -> set[str]:
        shown = (test.expected for test in self._tests if test.group == group)
        return {line for text in (self.fixed(group).text, *shown) for line in _shapes_in(text)}

    def _words(self, group: str) -> set[str]:
        return {word for line in self.shapes(group) for word in _WORD.findall(line)}


def fixed_text_in(fixed: FixedText, answers: str) -> FixedText:
    """Return the part of the fixed text that can be revealed to someone who has these answers.

    For a model solution's strings, that is only which of the answers' words and symbols they
    contain.
    """
    if fixed.is_every_sentence:
        return fixed._replace(text="\n".join(sorted(_shapes_in(fixed.text))))
    words = (word for word in sorted({*_WORD.findall(answers)}) if _holds(fixed.text, [word]))
    signs = sorted({*fixed.text.split("\n")} & {*re.findall(r"[^\w\s]", answers)})
    return FixedText(fixed.text and "\n".join([" ".join(words), *signs, ""]))


class WordingJudge:
    """A judge of the wrong lines in some of one submission's outcomes."""

    def __init__(self, sentences: Sentences, files: Files, outcomes: Iterable[Outcome]) -> None:
        self._sentences, self._files = sentences, files
        self._faults = [(run.test, fault) for run in outcomes for fault in self.text_faults(run)]
        self._expected: dict[str, set[str]] = defaultdict(set)  # a hunt has answers of its own
        for test, fault in self._faults:
            self._expected[test.group].update(_shapes_in(fault.expected))

    def text_faults(self, outcome: Outcome) -> list[Fault]:
        """Return the faults in printed or written text. A returned string counts as a value."""
        test, observation, verdict = outcome
        is_a_call = self._sentences.setup.command_of(test.trial).feed == "call"
        if test.rules.suite or (
            is_a_call
            and not observation.raised
            and (test.answer.value or OUTPUT not in test.rules.channels)
        ):
            return []
        return [fault for fault in verdict.faults if fault.kind is FaultKind.ANSWER]

    def is_right(self, group: str, line_shape: str) -> bool:
        """Return whether a line of this shape is right for some input."""
        return line_shape in self._expected[group] or line_shape in self._sentences.shapes(group)

    def wordings(self, known: Wording | None = None) -> Counter[Wording]:
        """Count the wrong wordings that are left once the `known` one is put right."""
        by_line: dict[str, list[Wording | None]] = defaultdict(list)
        for test, fault in self._faults:
            given = _shapes_in(fault.observed)
            if known:
                given = tuple(
                    line if self.is_right(test.group, line) else line.replace(*known, 1)
                    for line in given
                )
            if all(self.is_right(test.group, line) for line in given):
                continue
            for change in _rewordings(_shapes_in(fault.expected), given):
                if not self.is_right(test.group, change.wrong_shape):
                    wording = _in_whole_words(change) if self._is_wording(test, change) else None
                    by_line[change.wrong_shape].append(wording)
        found = Counter[Wording]()
        for seen in by_line.values():
            likeliest, times = Counter(seen).most_common(1)[0]
            if likeliest and 2 * times > len(seen):  # otherwise the right text depends on the input
                found[likeliest] += times
        return found

    def near_misses(self) -> Iterator[tuple[Test, Fault, Rewording]]:
        """Yield the lines that differ little from the expected ones, even in spacing alone."""
        for test, fault in self._faults:
            for change in rewordings(fault.expected, fault.observed):
                is_spacing = not (change.wrong + change.right).strip()
                if is_spacing or not self.is_right(test.group, change.wrong_shape.strip()):
                    yield test, fault, change
            if line_break := wrong_line_break(fault.expected, fault.observed):
                yield test, fault, line_break

    def mendable(self) -> Iterator[tuple[Rewording, Fault]]:
        """Yield the near misses that can be fixed without writing an answer into the code.

        Case, punctuation and spacing can always be fixed. New words must certainly be a wording:
        every test asks for the same ones, and the code has no such string in another branch.
        """
        near_misses, rights = list(self.near_misses()), defaultdict(set)
        for _, _, change in near_misses:
            rights[change.wrong_shape].add((change.wrong, change.right))
        own_strings = {line.strip() for line in self._strings.split("\n")} - {""}
        for test, fault, change in near_misses:
            words = [_WORD.findall(text.casefold()) for text in (change.wrong, change.right)]
            is_in_doubt = len(rights[change.wrong_shape]) > 1 or change.right.strip() in own_strings
            if words[0] == words[1] or (not is_in_doubt and self._is_wording(test, change)):
                yield change, fault

    def _is_wording(self, test: Test, change: Rewording) -> bool:
        """Return whether the change is of fixed text on both sides, and not of a computed value."""
        sentences = self._sentences
        wrong, right = _WORD.findall(change.wrong), _WORD.findall(change.right)
        ignore = test.rules.ignore
        if len({without_whitespace(normal(text, ignore)) for text in change[:2]}) == 1:
            return False
        if wrong and not _holds(self._strings, wrong):
            return False
        if not wrong and not self._is_beside_fixed_text(change):
            return False
        fixed, is_every_sentence = sentences.fixed(test.group)
        if fixed and not _holds(fixed, right):
            return False
        if is_every_sentence:
            return True
        if {word.casefold() for word in right} & set(_WORD.findall(test.trial.input.casefold())):
            return False
        if not wrong and not right:
            # A symbol such as `*` that is a whole string in both programs is repeated by their
            # logic.
            sign = (change.wrong or change.right).strip()[:1]
            return not all(sign in text.split("\n") for text in (fixed, self._strings))
        if _stems(wrong) == _stems(right):
            return True
        # Such words may be right for another input, as "odd" is for "even".
        if wrong and sentences.words(test.group).issuperset(wrong):
            return False
        # Code with the right words, in a string that fits this line, has taken a wrong branch.
        line = {*change.before, *right, *change.after}
        strings = (set(_WORD.findall(text)) for text in self._strings.split("\n"))
        return not right or not any(set(right) <= words <= line for words in strings)

    def _is_beside_fixed_text(self, change: Rewording) -> bool:
        if change.after and change.after[0].isdecimal() and not _WORD.search(change.right):
            return False  # it may be the number's sign
        nearby = [*change.before[-_NEARBY:], *change.after[:_NEARBY]]
        return any(_WORD.fullmatch(piece) and _holds(self._strings, [piece]) for piece in nearby)

    @cached_property
    def _strings(self) -> str:
        return strings_in(text for name, text in self._files.items() if name.endswith(".py"))


def strings_in(sources: Iterable[bytes]) -> str:
    """Return the code's strings, each on a line of its own, without the docstrings."""
    trees = filter(None, (parse(source) for source in sources if len(source) <= _LARGEST_FILE))
    nodes = [node for tree in trees for node in ast.walk(tree)]
    unused = {node.value for node in nodes if isinstance(node, ast.Expr)}
    constants = (node for node in nodes if isinstance(node, ast.Constant) and node not in unused)
    return "\n".join(node.value for node in constants if isinstance(node.value, str))


@lru_cache(1 << 10)
def _shapes_in(text: str) -> tuple[str, ...]:
    """Return the distinct shapes of the text's lines, so that a long drawing has only a few."""
    return tuple(dict.fromkeys(line.strip() for line in shape(text).split("\n")))


@lru_cache(1 << 10)
def _rewordings(expected: tuple[str, ...], observed: tuple[str, ...]) -> list[Rewording]:
    return list(rewordings("\n".join(expected), "\n".join(observed)))


def _in_whole_words(change: Rewording) -> Wording:
    """Widen a change to whole words: "cul de sac" for "cul-de-sac", not " de " for "-de-"."""
    before, after = "".join(change.before[-1:]), "".join(change.after[:1])
    if _WORD.fullmatch(before) and _WORD.fullmatch(after):
        return Wording(before + change.wrong + after, before + change.right + after)
    return Wording(change.wrong, change.right)


def _holds(text: str, words: list[str]) -> bool:
    """Return whether the text has all the words, ignoring a plural "s", which code often adds."""
    return all((word.removesuffix("s") or word) in text for word in words)


def _stems(words: list[str]) -> list[str]:
    return [word.casefold().removesuffix("s") for word in words]
