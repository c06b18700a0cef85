"""The tangram's hooks: its secret cases, its right answers, its faults' names, and pictures."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from tangram import TangramError
from tangram.marking import (
    complexity,
    drawing_svg,
    outline_drawing,
    parse_puzzle,
    pieces_drawing,
    puzzle_text,
    tiling_fault,
)

from ...assignment import (
    Answer,
    Assignment,
    Fault,
    GraderError,
    Observation,
    Solution,
    Test,
    no_file_fault,
)
from ..packages import sources_of
from . import cases

_DRAWING = "drawing_0.tex"
# The solver has many right answers, and the scanner's work is mostly to word its errors.
_MUTATED = "read_puzzle", "pieces", "geometry", "text"


class Hooks(Assignment):
    input_name = "case_0.tex"
    hunt_size = 20
    expected_suffixes = {
        "transformations": "_transformations.txt",
        "vertices": "_print.txt",
        "pieces": "_pieces_on_grid.tex",
        "outline": "_outline_on_grid.tex",
    }

    def all_tests(self, case: str, text: str) -> list[Test]:
        if self.scheme.has_model:
            return super().all_tests(case, text)
        try:
            puzzle = parse_puzzle(text)
            pieces, outline = pieces_drawing(puzzle), outline_drawing(puzzle)
        except TangramError as error:
            raise GraderError(f"the case {case}: {error}") from None
        turns = (
            f"{n} {how['rotate']} {how['xflip']}\n" for n, how in puzzle.transformations.items()
        )
        tests = [
            ("transformations", text, Answer("".join(turns))),
            ("vertices", text, Answer(f"{puzzle}\n")),
            ("pieces", text, Answer(files={_DRAWING: pieces})),
            ("outline", text, Answer(files={_DRAWING: outline})),
            ("solver", outline, Answer(files={_DRAWING: pieces})),  # one answer of perhaps many
        ]
        return [self.test(case, *test) for test in tests if test[0] in self.feeds]

    def solution_to_mutate(self) -> Solution:
        files = sources_of("tangram") | {f"{self.scheme.module}.py": b"from reference import *\n"}
        return Solution(files, [f"reference/_{name}.py" for name in _MUTATED])

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        if _DRAWING in test.answer.files:
            return [_drawing_fault(test, observation.files.get(_DRAWING))]
        return (fault if fault.flag else replace(fault, what=test.group) for fault in faults)

    def built_in_cases(self, seed: int) -> dict[str, str]:
        return cases.built_in(seed)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        return cases.figures(seed)

    def size(self, text: str) -> int:
        return complexity(parse_puzzle(text))

    def smaller(self, text: str) -> Iterator[str]:
        """No piece can go, so only the spelling can be simpler."""
        yield puzzle_text(parse_puzzle(text))

    def picture(self, text: str) -> str:
        return parse_puzzle(text).to_svg()

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        expected, observed = (
            drawing_svg(files.get(_DRAWING, "")) for files in (test.answer.files, observation.files)
        )
        return (expected, observed) if expected and observed else None


def _drawing_fault(test: Test, written: str | None) -> Fault:
    right = test.answer.files[_DRAWING]
    if written is None:
        return no_file_fault(_DRAWING, right)
    expected, observed = _spaced_alike(right, written)
    if test.group != "solver":
        return Fault(f"drawing: {test.group}", expected, observed)
    advice = "Any exact tiling of the outline by the seven pieces passes."
    # Not in the advice, which is shown for hidden cases too: the reason may quote the drawing.
    return Fault(
        "solver", expected, f"({tiling_fault(written, test.trial.input)})\n{observed}", advice
    )


def _spaced_alike(expected: str, written: str) -> tuple[str, str]:
    """Return both drawings, such that whitespace, which costs no marks, makes no line differ.

    Indents and blank lines go. Each right line in `written` is spaced and broken as expected.
    """
    right_lines = {_packed(line): line for line in _bare_lines(expected)}
    longest_first = sorted(right_lines, key=len, reverse=True)
    any_right_line = "|".join(r"\s*".join(map(re.escape, line)) for line in longest_first)
    respaced = re.sub(
        any_right_line, lambda found: f"\n{right_lines[_packed(found[0])]}\n", written
    )
    return "\n".join(_bare_lines(expected)), "\n".join(_bare_lines(respaced))


def _bare_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _packed(text: str) -> str:
    return "".join(text.split())
