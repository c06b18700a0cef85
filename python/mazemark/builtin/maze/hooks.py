"""The maze assignment's hooks: secret test cases, right answers, mistakes and pictures."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from maze import Maze, MazeError
from maze.marking import broken_rule, explain, side_by_side, terminal_picture

from ...assignment import (
    Answer,
    Assignment,
    Explanation,
    Fault,
    Observation,
    Scheme,
    Solution,
    Test,
)
from . import cases, shrinking, solution
from .faults import DRAWING, RULES, MazeFaults

_OTHER_SPACE = re.compile(r"[^\S\n ]")
_LARGEST_IN_A_TERMINAL = 18 * 18


class Hooks(Assignment):
    hunt_size = 600
    expected_suffixes = {"errors": ".error", "report": ".report", "drawing": ".expected.tex"}

    def __init__(self, scheme: Scheme) -> None:
        super().__init__(scheme)
        self._error = scheme.options.get("error", "MazeError")
        self._noun = scheme.options.get("noun", "maze")
        self.fault_names = MazeFaults(self._error, self._noun)

    def all_tests(self, case: str, text: str) -> list[Test]:
        if self.scheme.has_model:
            return super().all_tests(case, text)
        text = _OTHER_SPACE.sub(" ", text)  # the assignment promises only spaces and LF
        try:
            maze = Maze.from_text(text)
        except MazeError as error:
            answers = {"errors": Answer(error=f"{self._error}: {self._reworded(str(error))}")}
        else:
            report, drawing = self._reworded(maze.report), {DRAWING: maze.to_tex()}
            answers = {"report": Answer(report), "drawing": Answer(files=drawing)}
        tests = (
            self.test(case, name, text, answers[name]) for name in answers if name in self.feeds
        )
        return [_about_its_rule(test) if test.answer.error else test for test in tests]

    def solution_to_mutate(self) -> Solution:
        return solution.laid_out(self.scheme.module, self._noun, self._error)

    def _reworded(self, text: str) -> str:
        return text.replace("maze", self._noun)

    def marking_tests(
        self, drawn: Mapping[str, str], warn: Callable[[str], object], *, may_guess: bool = False
    ) -> list[Test]:
        """Return the tests, and warn if a file such as a readme would count as an invalid input."""
        for case in self.cases(drawn):
            is_wordy = sum(map(str.isalpha, case.text)) > sum(map(str.isdigit, case.text))
            is_note = (is_wordy or "readme" in case.name.lower()) and not cases.as_maze(case.text)
            if is_note and f"{case.stem}.error" not in self.scheme.files:
                warn(
                    f"{case.name}.txt reads like a note, but is marked as a case;"
                    " move it out if it is not one"
                )
        return super().marking_tests(drawn, warn, may_guess=may_guess)

    def all_sentences(self, group: str) -> str:
        """Return the built-in cases' expected output, which has every sentence for any seed."""
        tests = (test for text in self.built_in_cases(0).values() for test in self.tests("", text))
        return "\n".join(test.expected for test in tests if test.group == group)

    def built_in_cases(self, seed: int) -> dict[str, str]:
        return cases.built_in(seed)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        return cases.hunting_ground(seed)

    def sweep(self, seed: int) -> Iterator[str]:
        return cases.sweep(seed)

    def size(self, text: str) -> int:
        return len("".join(text.split()))

    def smaller(self, text: str) -> Iterator[str]:
        return shrinking.smaller(text)

    def terminal_picture(self, text: str) -> str | None:
        maze = cases.as_maze(text) if self.size(text) <= _LARGEST_IN_A_TERMINAL else None
        return terminal_picture(maze) if maze else None

    def picture(self, text: str) -> str | None:
        maze = cases.as_maze(text)
        return maze.to_svg() if maze else None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        """Explain the first count whose line is wrong."""
        maze = cases.as_maze(text)
        expected, observed = fault.expected.splitlines(), fault.observed.splitlines()
        if not maze or fault.flag or len(observed) != len(expected):
            return None
        lines = self._reworded(maze.report).splitlines()
        for count, line in zip(maze.counts._fields, lines, strict=True):
            if line in expected and line not in observed:
                svg, terminal, rule = explain(maze, count)
                fits = self.size(text) <= _LARGEST_IN_A_TERMINAL
                return Explanation(svg, terminal if fits else None, rule)
        return None

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        if test.group != "drawing" or DRAWING not in observation.files:
            return None
        return side_by_side(Maze.from_text(test.trial.input), observation.files[DRAWING])


def _about_its_rule(test: Test) -> Test:
    """Name a test of an invalid input after the rule that the input breaks."""
    rule = broken_rule(test.trial.input) or ""
    return replace(test, rules=replace(test.rules, subject=RULES.get(rule, rule)))
