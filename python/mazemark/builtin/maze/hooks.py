"""The maze assignment."""

import re
from collections.abc import Iterator

from maze import Maze, MazeError
from maze.marking import broken_rule, explain, side_by_side, terminal_picture

from ...assignment import (
    Answer,
    Assignment,
    BuiltInScheme,
    Command,
    Explanation,
    Fault,
    KitAnswer,
    Observation,
    Test,
    Trial,
    Verdict,
    debugging_fault,
    no_file_fault,
    whitespace_fault,
)
from . import cases as _maze_cases
from . import shrinking as _maze_shrinking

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
_DRAWING = "case_0.tex"
_LARGEST_IN_A_TERMINAL = 18 * 18


class Mazes(Assignment):
    input_name = "case_0.txt"
    hunt_size = 600
    parts = {"errors": 1, "report": len(_LINES), "drawing": 1}
    expected_suffixes = {
        "errors": ".error",
        "report": ".report",
        "drawing": ".expected.tex",
    }

    def __init__(self, scheme: BuiltInScheme) -> None:
        super().__init__(scheme)
        self.names, self.error_class = scheme.names, scheme.names.error

    def commands(self) -> dict[str, Command]:
        build, report = f"{self.names.main_class}({self.input_name!r})", self.names.report
        return {
            "errors": Command(build),
            "report": Command(f"maze = {build}; hasattr(maze, {report!r}) and maze.{report}()"),
            "drawing": Command(f"maze = {build}; maze.display()", _DRAWING),
        }

    def all_tests(self, case: str, text: str) -> list[Test]:
        try:
            maze = Maze.from_text(text)
        except MazeError as error:
            expected = {"errors": f"{self.names.error}: {self._reworded(str(error))}"}
        else:
            expected = {"report": self._reworded(maze.report), "drawing": maze.to_tex()}
        return [Test(case, Trial(group, text), answer) for group, answer in expected.items()]

    def _reworded(self, text: str) -> str:
        return text.replace("maze", self.names.noun)

    def optional_names(self, test: Test) -> set[str]:
        return {self.names.report} if test.group == "report" else set()

    def all_sentences(self, group: str) -> str:
        """The built-in cases have each sentence, whatever the seed."""
        tests = (test for text in self.built_in_cases(0).values() for test in self.tests("", text))
        return "\n".join(test.expected for test in tests if test.group == group)

    def expected_file(self, test: Test) -> str:
        return f"{self.names.module}.{test.expected}\n" if test.group == "errors" else test.expected

    def compare(self, test: Test, observation: Observation) -> Verdict:
        if test.group == "errors":
            return self._compare_error(test, observation)
        if test.group == "report":
            return self._compare_report(test.expected, observation.stdout)
        if observation.written == test.expected:
            return Verdict((True,))
        return Verdict((False,), _drawing_faults(test.expected, observation.written))

    def kit_answer(self, test: Test) -> KitAnswer:
        if test.group == "errors":
            rule = broken_rule(test.trial.input) or ""
            return KitAnswer(Answer(error=test.expected), subject=_RULES.get(rule, rule))
        if test.group == "report":
            return KitAnswer(Answer(test.expected), lines=len(_LINES), is_strict=False)
        return KitAnswer(Answer(files={_DRAWING: test.expected}), is_strict=False)

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        raised = observation.raised
        if raised and not raised.at_import and test.group == "errors":
            return None  # whatever it raised, the fault is with the rule that it missed
        if raised and not raised.at_import and raised.is_own:
            what = f"a valid {self.names.noun} is refused"
            return Fault(what, test.expected, str(raised))
        return super().breakdown(test, observation)

    def _compare_error(self, test: Test, observation: Observation) -> Verdict:
        message, raised = test.expected.partition(": ")[2], observation.raised
        if raised and raised.is_own and not raised.at_import and raised.message == message:
            return Verdict((True,))
        observed = str(raised) if raised else "(no error)"
        if not (raised and raised.is_own) and message in observation.stdout + observed:
            advice = f"The message is right, but it must be raised as your {self.names.error}."
            fault = Fault("error not raised", test.expected, observation.stdout + observed, advice)
        else:
            rule = broken_rule(test.trial.input) or ""
            fault = Fault(f"error for {_RULES.get(rule, rule)}", test.expected, observed)
            fault = whitespace_fault("an error's message", test.expected, observed) or fault
        return Verdict((False,), (fault,))

    def _compare_report(self, expected: str, printed: str) -> Verdict:
        wanted, lines = expected.splitlines(), printed.removesuffix("\n").split("\n")
        passed = tuple(lines[at : at + 1] == [line] for at, line in enumerate(wanted))
        if all(passed):
            return Verdict(passed, has_extra_lines=len(lines) > len(wanted))
        return Verdict(passed, tuple(self._report_faults(expected, printed)))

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
        return _maze_cases.built_in(seed)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        return _maze_cases.hunting_ground(seed)

    def sweep(self, seed: int) -> Iterator[str]:
        return _maze_cases.sweep(seed)

    def size(self, text: str) -> int:
        return len("".join(text.split()))

    def smaller(self, text: str) -> Iterator[str]:
        return _maze_shrinking.smaller(text)

    def terminal_picture(self, text: str) -> str | None:
        maze = _maze_cases.as_maze(text) if self.size(text) <= _LARGEST_IN_A_TERMINAL else None
        return terminal_picture(maze) if maze else None

    def picture(self, text: str) -> str | None:
        maze = _maze_cases.as_maze(text)
        return maze.to_svg() if maze else None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        """Of the first count whose line is wrong."""
        maze = _maze_cases.as_maze(text)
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
        if test.group != "drawing" or observation.written is None:
            return None
        return side_by_side(Maze.from_text(test.trial.input), observation.written)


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
