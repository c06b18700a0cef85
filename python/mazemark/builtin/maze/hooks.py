"""The maze's hooks: its secret cases, its right answers, the names of its faults, and pictures."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
    debugging_fault,
    no_file_fault,
    whitespace_fault,
)
from . import cases, shrinking, solution

_LINES = ("gates", "walls", "inaccessible points", "areas", "cul-de-sacs", "paths")
_SECTIONS = ("opening lines", "walls", "pillars", "cul-de-sacs", "paths", "closing lines")
_RULES = {
    "character": "a character that is no digit from 0 to 3",
    "unequal rows": "rows of unequal length",
    "too narrow": "too few digits in a row",
    "too wide": "too many digits in a row",
    "too short": "too few rows",
    "too tall": "too many rows",
    "link off the right": "a row that ends in 1 or 3",
    "link off the bottom": "a 2 or a 3 in the last row",
}
_OTHER_SPACE = re.compile(r"[^\S\n ]")
_DRAWING = "case_0.tex"
_LARGEST_IN_A_TERMINAL = 18 * 18


class Hooks(Assignment):
    hunt_size = 600
    expected_suffixes = {"errors": ".error", "report": ".report", "drawing": ".expected.tex"}

    def __init__(self, scheme: Scheme) -> None:
        super().__init__(scheme)
        self._error = scheme.options.get("error", "MazeError")
        self._noun = scheme.options.get("noun", "maze")

    def all_tests(self, case: str, text: str) -> list[Test]:
        if self.scheme.has_model:
            return super().all_tests(case, text)
        text = _OTHER_SPACE.sub(" ", text)  # the assignment promises only spaces and LF
        try:
            maze = Maze.from_text(text)
        except MazeError as error:
            answers = {"errors": Answer(error=f"{self._error}: {self._reworded(str(error))}")}
        else:
            report, drawing = self._reworded(maze.report), {_DRAWING: maze.to_tex()}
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
        """Also warn of a file, such as a readme, that counts as an invalid input."""
        for case in self.cases(drawn):
            is_wordy = sum(map(str.isalpha, case.text)) > sum(map(str.isdigit, case.text))
            is_note = (is_wordy or "readme" in case.name.lower()) and not cases.as_maze(case.text)
            if is_note and f"{case.stem}.error" not in self.scheme.files:
                warn(
                    f"{case.name}.txt reads like a note, but is marked as a case;"
                    " move it out if it is none"
                )
        return super().marking_tests(drawn, warn, may_guess=may_guess)

    def all_sentences(self, group: str) -> str:
        """The built-in cases have each sentence, whatever the seed."""
        tests = (test for text in self.built_in_cases(0).values() for test in self.tests("", text))
        return "\n".join(test.expected for test in tests if test.group == group)

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        if test.group == "errors":
            return [self._error_fault(test, observation)]
        if test.group == "report":
            return list(self._report_faults(test.answer.output, observation.stdout)) or faults
        return (
            _drawing_faults(test.answer.files[_DRAWING], observation.files.get(_DRAWING)) or faults
        )

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        raised = observation.raised
        if (
            raised
            and not raised.at_import
            and not test.answer.error
            and self._error in raised.classes
        ):
            return Fault(f"a valid {self._noun} is refused", test.expected, str(raised))
        return super().breakdown(test, observation)

    def _error_fault(self, test: Test, observation: Observation) -> Fault:
        raised = observation.raised
        observed = str(raised) if raised else "(no error)"
        is_own = raised and self._error in raised.classes
        if not is_own and test.answer.message in observation.stdout + observed:
            advice = f"The message is right, but it must be raised as your {self._error}."
            if observed == test.expected:
                observed += "\n(of another class)"
            return Fault("error not raised", test.expected, observation.stdout + observed, advice)
        fault = whitespace_fault("an error's message", test.expected, observed)
        return fault or Fault(f"error for {test.subject}", test.expected, observed)

    def _report_faults(self, expected: str, printed: str) -> Iterator[Fault]:
        wanted, lines = expected.splitlines(), printed.removesuffix("\n").split("\n")
        if fault := whitespace_fault("the report", expected, printed):
            yield fault
            return
        # Look past stray lines, or they would make every line after them seem wrong.
        sentences = [line for line in lines if line.startswith(self._reworded("The maze has"))]
        if len(sentences) < len(wanted):  # their first words may be wrong
            sentences = [line for line in lines if " has " in line]
        if len(sentences) >= len(wanted) and sentences[: len(wanted)] != lines[: len(wanted)]:
            yield debugging_fault(expected, printed)
            lines = sentences
        lines = lines[: len(wanted)]
        if len(lines) < len(wanted):
            yield Fault("lines missing from the report", expected, printed or "(nothing)")
        elif lines != wanted and sorted(lines) == sorted(wanted):
            yield Fault("order of the report's lines", expected, printed)
        else:
            for name, want, line in zip(_LINES, wanted, lines, strict=True):
                if want != line:
                    fault = whitespace_fault("the report", want, line)
                    yield fault or Fault(f"report: {name}", want, line)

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
        if test.group != "drawing" or _DRAWING not in observation.files:
            return None
        return side_by_side(Maze.from_text(test.trial.input), observation.files[_DRAWING])


def _about_its_rule(test: Test) -> Test:
    """Name a test of an invalid input after the rule that the input breaks."""
    rule = broken_rule(test.trial.input) or ""
    return replace(test, rules=replace(test.rules, subject=_RULES.get(rule, rule)))


def _drawing_faults(expected: str, written: str | None) -> tuple[Fault, ...]:
    if written is None:
        return (no_file_fault(_DRAWING, expected),)
    if fault := whitespace_fault("the drawing", expected, written):
        return (fault,)
    wanted, found = _sections(expected), _sections(written)
    if len(wanted) != len(found):
        advice = "The drawing has four comment lines, even over a section that is empty."
        return (Fault("drawing: its sections", expected, written, advice),)
    return tuple(
        whitespace_fault("the drawing", want, section) or Fault(f"drawing: {name}", want, section)
        for name, want, section in zip(_SECTIONS, wanted, found, strict=True)
        if want != section
    )


def _sections(drawing: str) -> list[str]:
    return re.split(r"(?m)^(?=%|\\end\{tikzpicture\})", drawing)
