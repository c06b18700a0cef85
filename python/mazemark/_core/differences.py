"""Formatting a fault as lines to show in a terminal, a page or an export."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple
from unicodedata import normalize

from mazemark_common.text import for_terminal

from .notebooks import place_of
from .runs import Files, Observation, Raised, Step
from .source import source_text
from .texts import common_start
from .verdicts import IMPORT_TEST, Fault, Finding, Test

_MOST_COMPARED, _MOST_SHOWN, _LONGEST_LINE = 3_000, 24, 240
STEPS_TITLE = "Your code, step by step"
DEEPEST_INDENT = 6  # calls
_COLUMN, _LONGEST_CODE = 44, 100  # characters of a step's code
_CONTEXT = 40  # characters
_LEAST_LIKENESS = 0.6
_PIECE = re.compile(r"\w+|.")
_SEEN_SPACE = str.maketrans(" \t", "·→")


class Line(NamedTuple):
    text: str
    differs: bool


class Worded(NamedTuple):
    runs: list[tuple[str, bool]]
    """The line's text in pieces, each paired with whether it differs."""
    differs: bool


class InputLine(NamedTuple):
    before: str
    """The whitespace before the text. `after` is the whitespace that follows it."""
    text: str
    after: str


class StepLine(NamedTuple):
    step: Step
    place: str
    """The step's line number or location. It and `code` are empty in a row for omitted steps."""
    code: str
    effects: str


def shown_lines(text: str) -> list[str]:
    """Return the first lines of one of a fault's details, safe to print."""
    lines = text.rstrip().split("\n")
    return [*map(_visible, lines[:_MOST_SHOWN]), *["…"] * (len(lines) > _MOST_SHOWN)]


def compared(fault: Fault) -> tuple[list[Line], ...]:
    """Return the expected and the observed lines around their first difference, safe to print.

    If the two texts differ at all, so do the excerpts. If both are empty, return an empty tuple.
    """
    if not (fault.expected or fault.observed):
        return ()
    expected, observed = _told_apart(fault.expected, fault.observed)
    alike = common_start(expected, observed)
    if alike < min(len(expected), len(observed)):
        expected[alike], observed[alike] = _showing_the_difference(expected[alike], observed[alike])
    skipped = max(alike - _MOST_SHOWN, 0)
    expected, observed = expected[skipped:][:_MOST_COMPARED], observed[skipped:][:_MOST_COMPARED]
    whole = [("equal", 0, len(expected), 0, len(observed))]
    change = next(iter(SequenceMatcher(None, expected, observed).get_grouped_opcodes(5)), whole)
    return (
        _excerpt(expected, [(kind, range(start, end)) for kind, start, end, _, _ in change]),
        _excerpt(observed, [(kind, range(start, end)) for kind, _, _, start, end in change]),
    )


def _told_apart(expected: str, observed: str) -> tuple[list[str], list[str]]:
    """Split two texts into lines. If only the last line's end differs, say so in words."""
    right, given = (text.removesuffix("\n").split("\n") for text in (expected, observed))
    if right == given and expected != observed:
        (given if expected.endswith("\n") else right).append("(the last line has no line end)")
    return right, given


def _showing_the_difference(right: str, given: str) -> tuple[str, str]:
    """Trim two lines to show their first difference, and escape them if they look the same."""
    if (column := common_start(right, given)) > _LONGEST_LINE - _CONTEXT:
        right, given = (f"…{line[column - _CONTEXT :]}" for line in (right, given))
    if normalize("NFKC", _visible(right)) == normalize("NFKC", _visible(given)):
        return ascii(right), ascii(given)
    return right, given


def in_words(expected: list[Line], observed: list[Line]) -> list[list[Worded]]:
    """Split the lines of both sides into pieces, word by word where differing lines are similar."""
    sides = [
        [Worded([(text, False)], differs) for text, differs in side]
        for side in (expected, observed)
    ]
    places = [[at for at, line in enumerate(side) if line.differs] for side in sides]
    if len(places[0]) != len(places[1]):
        return sides
    for left, right in zip(*places):
        wanted, given = _PIECE.findall(expected[left].text), _PIECE.findall(observed[right].text)
        matcher = SequenceMatcher(None, wanted, given)
        if matcher.ratio() > _LEAST_LIKENESS:
            runs = matcher.get_opcodes()
            sides[0][left].runs[:] = (
                ("".join(wanted[a:b]), kind != "equal") for kind, a, b, _, _ in runs
            )
            sides[1][right].runs[:] = (
                ("".join(given[a:b]), kind != "equal") for kind, _, _, a, b in runs
            )
    return sides


def _excerpt(lines: list[str], spans: list[tuple[str, range]]) -> list[Line]:
    chosen = [(at, kind != "equal") for kind, span in spans for at in span][:_MOST_SHOWN]
    gap, start = [Line("…", differs=False)], spans[0][1].start
    shown = [Line(_visible(lines[at]), differs) for at, differs in chosen]
    before = gap if start > 0 else []
    after = gap if start + len(shown) < len(lines) else []
    return before + shown + after


def _visible(line: str) -> str:
    body = line[:_LONGEST_LINE].rstrip(" ")
    trailing = "·" * len(line[len(body) : _LONGEST_LINE])
    return for_terminal(body) + trailing + ("…" if len(line) > _LONGEST_LINE else "")


def traceback(observation: Observation, files: Files) -> list[str]:
    """Return the traceback within the submission's code, and that of any failed notebook cell."""
    in_a_loop = observation.loop and Raised(
        "This loop never ends", "", frames=((*observation.loop, ""),)
    )
    lines = _traceback(observation.raised or in_a_loop or None, files)
    if of_a_cell := _traceback(observation.cell_error, files):
        lines += "A cell of your notebook raised this, and the other cells were run:", *of_a_cell
    return [for_terminal(line[:_LONGEST_LINE]) for line in lines]


def _traceback(raised: Raised | None, files: Files) -> list[str]:
    if not (raised and raised.frames):
        return []
    lines = []
    for file, number, function in dict.fromkeys(raised.frames):
        place, inside = place_of(files, file, number), f", in {function}" if function else ""
        lines.append(f'File "{place.file}", {place.within_file}{inside}')
        if source := source_line(files, file, number):
            lines.append(f"    {source}")
    return [*lines, *_with_its_scene(raised, files)]


def _with_its_scene(raised: Raised, files: Files) -> Iterator[str]:
    scene = raised.scene
    yield f"{raised}. Did you mean: '{scene.suggestion}'?" if scene.suggestion else str(raised)
    if scene.hiding_file in files:
        module = scene.hiding_file.removesuffix(".py")
        yield f"Your {scene.hiding_file} is imported in place of Python's own module {module}."
    # Only for a line of the student's own code.
    if scene.variables and source_line(files, *raised.frames[-1][:2]):
        yield f"When it stopped, at {place_of(files, *raised.frames[-1][:2]).within_file}:"
        yield from (f"    {name} = {value}" for name, value in scene.variables)


def split_input(text: str, *, is_code: bool) -> list[InputLine]:
    """Split an input into lines. Separate the whitespace around each, unless the input is code."""
    lines = []
    for line in text.removesuffix("\n").split("\n"):
        middle = line if is_code else line.strip(" \t")
        lines.append(InputLine(*line.partition(middle)) if middle else InputLine(line, "", ""))
    return lines


def input_lines(test: Test) -> list[str]:
    """Return a test's input, safe to print, with outer spaces and empty lines made visible."""
    if not (text := test.trial.input):
        return [] if test == IMPORT_TEST or test.rules.suite else ["(empty)"]
    is_code = bool(test.rules.suite)
    text = "".join(f"{line}\n" for line in (text.rstrip() if is_code else text).splitlines())
    lines: list[str] = []
    for before, middle, after in split_input(text, is_code=is_code):
        # An indent on a later line is visible already.
        before = before if lines and middle else before.translate(_SEEN_SPACE)
        lines.append(for_terminal((before + middle + after.translate(_SEEN_SPACE)).expandtabs()))
    filled = [at for at, line in enumerate(lines) if line]
    inner = range(filled[0], filled[-1]) if filled else ()
    return [line if line or at in inner else "(an empty line)" for at, line in enumerate(lines)]


def step_lines(steps: Sequence[Step], files: Files) -> list[StepLine]:
    """Return the cells of a table of steps, safe to print."""
    places = [place_of(files, step.file, step.line) for step in steps]
    has_one_file = len({step.file for step in steps if step.line}) == 1
    lines = []
    for step, place in zip(steps, places):
        label = place.within_file if place.cell else str(place.line)
        label = label if has_one_file else f"{place.file}, {label}"
        code = source_line(files, step.file, step.line).expandtabs(1)
        code = code[:_LONGEST_CODE] + "…" * (len(code) > _LONGEST_CODE)
        cells = label if step.line else "", code, "; ".join(step.effects)
        lines.append(StepLine(step, *map(for_terminal, cells)))
    return lines


def step_table(steps: Sequence[Step], files: Files) -> list[str]:
    """Return a table of steps as lines of plain text. A call's own steps are indented."""
    rows = [
        (place, "  " * min(step.depth, DEEPEST_INDENT) + (code or effects), code and effects)
        for step, place, code, effects in step_lines(steps, files)
    ]
    left = max((len(place) for place, _, _ in rows), default=0)
    middle = max((len(code) for _, code, said in rows if said and len(code) <= _COLUMN), default=0)
    table = []
    for place, code, said in rows:
        if said and len(code) > middle:
            table.append(f"{place:>{left}}  {code}")
            place = code = ""
        table.append(f"{place:>{left}}  {code:{middle}}  {said and '→'} {said}".rstrip())
    return table


def as_text(finding: Finding, files: Files) -> str:
    """Return the example as plain text, for an export or a kit."""
    fault, parts = finding.fault, []
    if given := input_lines(finding.test):
        parts.append("\n".join([f"{finding.test.heading}:", *given]))
    for heading, text in fault.details:
        parts.append("\n".join([f"{heading}:", *shown_lines(text)]))
    for title, lines in zip(("Expected", "Observed"), compared(fault)):
        marked = (f"{'>' if line.differs else ' '} {line.text}" for line in lines)
        parts.append("\n".join([f"{title}:", *marked]))
    parts.append("\n".join(traceback(finding.observation, files)))
    if table := step_table(finding.steps, files):
        parts.append("\n".join([f"{STEPS_TITLE}:", *table]))
    return "\n\n".join(filter(None, parts))


def source_line(files: Files, file: str, number: int) -> str:
    """Return a line of code, or "" if there is no such line, or if it is blank or a comment."""
    lines = source_text(files.get(file, b"")).split("\n")
    line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
    return "" if line.startswith("#") else line
