"""The tangram assignment's hooks: secret test cases, right answers, mistakes and pictures."""

from collections.abc import Iterable, Iterator, Sequence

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
)
from ..packages import sources_of
from . import cases
from .faults import DRAWING, TangramFaults, spaced_alike

# The solver is not mutated because it has many right answers, nor the scanner because it mostly
# produces error messages.
_MUTATED = "read_puzzle", "pieces", "geometry", "text"


class Hooks(Assignment):
    input_name = "case_0.tex"
    hunt_size = 20
    fault_names = TangramFaults()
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
            ("pieces", text, Answer(files={DRAWING: pieces})),
            ("outline", text, Answer(files={DRAWING: outline})),
            ("solver", outline, Answer(files={DRAWING: pieces})),  # one answer of perhaps many
        ]
        return [self.test(case, *test) for test in tests if test[0] in self.feeds]

    def solution_to_mutate(self) -> Solution:
        files = sources_of("tangram") | {f"{self.scheme.module}.py": b"from reference import *\n"}
        return Solution(files, [f"reference/_{name}.py" for name in _MUTATED])

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        """Name the solver's mistakes here, since they need the library and are never in a kit."""
        written = observation.files.get(DRAWING)
        if test.group != "solver" or written is None:
            return super().name_faults(test, observation, faults)
        expected, observed = spaced_alike(test.answer.files[DRAWING], written)
        # The reason may quote the drawing, so it stays out of the advice, which hidden cases show.
        observed = f"({tiling_fault(written, test.trial.input)})\n{observed}"
        advice = "Any exact tiling of the outline by the seven pieces passes."
        return [Fault("solver", expected, observed, advice)]

    def built_in_cases(self, seed: int) -> dict[str, str]:
        return cases.built_in(seed)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        return cases.figures(seed)

    def size(self, text: str) -> int:
        return complexity(parse_puzzle(text))

    def smaller(self, text: str) -> Iterator[str]:
        """Yield the puzzle written plainly, which is all that can be simplified."""
        yield puzzle_text(parse_puzzle(text))

    def picture(self, text: str) -> str:
        return parse_puzzle(text).to_svg()

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        expected, observed = (
            drawing_svg(files.get(DRAWING, "")) for files in (test.answer.files, observation.files)
        )
        return (expected, observed) if expected and observed else None
