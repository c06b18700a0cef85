"""The tangram assignment."""

import re
from collections.abc import Iterator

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
    BuiltInScheme,
    Command,
    Fault,
    GraderError,
    KitAnswer,
    Observation,
    Test,
    Trial,
    Verdict,
    debugging_fault,
    no_file_fault,
    whitespace_fault,
)
from . import cases as _tangram_cases

_DRAWING = "drawing_0.tex"


class Tangrams(Assignment):
    input_name = "case_0.tex"
    hunt_size = 20
    parts = dict.fromkeys(["transformations", "vertices", "pieces", "outline", "solver"], 1)
    expected_suffixes = {
        "transformations": "_transformations.txt",
        "vertices": "_print.txt",
        "pieces": "_pieces_on_grid.tex",
        "outline": "_outline_on_grid.tex",
    }

    def __init__(self, scheme: BuiltInScheme) -> None:
        super().__init__(scheme)
        self.names, self.error_class = scheme.names, scheme.names.error

    def commands(self) -> dict[str, Command]:
        puzzle = f"{self.names.main_class}({self.input_name!r})"
        each = f"for name, how in {puzzle}.transformations.items()"
        solved = f"solve_tangram_puzzle({self.input_name!r})"
        return {
            "transformations": Command(f"[print(name, how['rotate'], how['xflip']) {each}]"),
            "vertices": Command(f"print({puzzle})"),
            "pieces": Command(f"{puzzle}.draw_pieces({_DRAWING!r})", _DRAWING),
            "outline": Command(f"{puzzle}.draw_outline({_DRAWING!r})", _DRAWING),
            "solver": Command(f"{solved}.draw_pieces({_DRAWING!r})", _DRAWING),
        }

    def all_tests(self, case: str, text: str) -> list[Test]:
        try:
            puzzle = parse_puzzle(text)
            pieces, outline = pieces_drawing(puzzle), outline_drawing(puzzle)
        except TangramError as error:
            raise GraderError(f"the case {case}: {error}") from None
        turns = (
            f"{n} {how['rotate']} {how['xflip']}\n" for n, how in puzzle.transformations.items()
        )
        return [
            Test(case, Trial("transformations", text), "".join(turns)),
            Test(case, Trial("vertices", text), f"{puzzle}\n"),
            Test(case, Trial("pieces", text), pieces),
            Test(case, Trial("outline", text), outline),
            Test(case, Trial("solver", outline), pieces),  # one answer of perhaps many
        ]

    def compare(self, test: Test, observation: Observation) -> Verdict:
        if test.group in ("transformations", "vertices"):
            fault = _printing_fault(test, observation.stdout)
        else:
            fault = _drawing_fault(test, observation.written)
        return Verdict((False,), (fault,)) if fault else Verdict((True,))

    def kit_answer(self, test: Test) -> KitAnswer | None:
        if test.group == "solver":
            return None  # any tiling passes, and to check one takes much of a solution
        if test.group in ("transformations", "vertices"):
            return KitAnswer(Answer(test.expected), ["last line ends"], is_strict=False)
        return KitAnswer(Answer(files={_DRAWING: test.expected}), ["whitespace"], is_strict=False)

    def built_in_cases(self, seed: int) -> dict[str, str]:
        return _tangram_cases.built_in(seed)

    def hunting_ground(self, seed: int) -> Iterator[str]:
        return _tangram_cases.figures(seed)

    def size(self, text: str) -> int:
        return complexity(parse_puzzle(text))

    def smaller(self, text: str) -> Iterator[str]:
        """No piece can go, so only the spelling can be simpler."""
        yield puzzle_text(parse_puzzle(text))

    def picture(self, text: str) -> str:
        return parse_puzzle(text).to_svg()

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        expected, observed = drawing_svg(test.expected), drawing_svg(observation.written or "")
        return (expected, observed) if expected and observed else None


def _printing_fault(test: Test, printed: str) -> Fault | None:
    expected = test.expected
    if printed.rstrip("\n") == expected.rstrip("\n"):
        return None
    lines = iter(printed.split("\n"))
    if all(line in lines for line in expected.splitlines()) and printed.split() != expected.split():
        return debugging_fault(expected, printed)
    return whitespace_fault(f"the {test.group}", expected, printed) or Fault(
        test.group, expected, printed
    )


def _drawing_fault(test: Test, written: str | None) -> Fault | None:
    if written is None:
        return no_file_fault(_DRAWING, test.expected)
    if test.group == "solver":
        why = tiling_fault(written, test.trial.input)
        if not why:
            return None
        expected, observed = _spaced_alike(test.expected, written)
        advice = "Any exact tiling of the outline by the seven pieces passes."
        # Not in the advice, which is shown for hidden cases too: the reason may quote the drawing.
        return Fault("solver", expected, f"({why})\n{observed}", advice)
    if _packed(written) == _packed(test.expected):
        return None
    return Fault(f"drawing: {test.group}", *_spaced_alike(test.expected, written))


def _spaced_alike(expected: str, written: str) -> tuple[str, str]:
    """Both drawings, such that whitespace, which costs no marks, makes no line differ.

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
