"""Write `pairs.csv`, and the pages for a person to judge by."""

import html
import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from mazemark_common import cores
from mazemark_common.files import read_file, write_file
from mazemark_common.text import for_spreadsheet, for_terminal

from .._feedback.pages.anonymity import NameRedactor
from .._feedback.pages.rendering import templates
from .._util.errors import GraderError
from .._util.tables import table_text
from .comparison import MOST_PAIRS, RELATED, Comparison
from .groups import Pair
from .programs import ParsedProgram, lines_of
from .runs import Evidence

PAIRS_FILE, INDEX_FILE = "pairs.csv", "index.html"
_HEADING = b"<h1>Similar submissions</h1>"
_HIGHEST_SHOWN, _MOST_PAGES = 50, 1_000
_LEAST_WITH_EVIDENCE = 0.01
_BARS, _COLOURS = 20, 6


class Bar(NamedTuple):
    start: float
    pairs: int
    height: float
    """The bar's height, up to 1, on a logarithmic scale so that the few high pairs show."""


def check_folder(folder: Path) -> None:
    """Raise `GraderError` if the pages would overwrite anything that is not ours."""
    if folder.exists() and not folder.is_dir():
        raise GraderError(f"{folder} is not a folder")
    index = folder / INDEX_FILE
    if index.is_file() and _HEADING in read_file(index, 1 << 20):
        return
    for name in INDEX_FILE, PAIRS_FILE, "pairs":
        if (folder / name).exists():
            raise GraderError(
                f"{folder / name} would be overwritten: give --out a folder of its own"
            )


def write_pages(comparison: Comparison, folder: Path) -> None:
    pages = templates(__package__ or "")
    highest = [pair for pair in comparison.pairs[:_HIGHEST_SHOWN] if round(pair.score, 3)]
    reported = comparison.apart, *comparison.groups, *comparison.identical, comparison.with_comments
    shown = list(dict.fromkeys(chain(highest, *reported)))[:_MOST_PAGES]
    paths = {pair: f"pairs/{number}.html" for number, pair in enumerate(shown, 1)}
    pages.globals |= {
        "comparison": comparison,
        "members": comparison.members,
        "bars": _bars(comparison),
        "related": RELATED,
    }
    (folder / "pairs").mkdir(parents=True, exist_ok=True)
    # Write the index first, since it is what shows that the folder is ours.
    index = pages.get_template("index.html").render(highest=highest, paths=paths, most=MOST_PAIRS)
    write_file(folder / INDEX_FILE, index.encode())
    stale = {path for path in (folder / "pairs").glob("*.html") if path.stem.isdecimal()}
    for (pair, path), evidence in zip(paths.items(), _evidence(comparison, shown), strict=True):
        found, a, b = comparison.matches(pair), *(comparison.members[n] for n in pair[:2])
        blank = NameRedactor([a.id, a.name, b.id, b.name]).text
        sides = [
            _side(comparison, a.program, [match.in_a for match in found], "ab", blank),
            _side(comparison, b.program, [match.in_b for match in found], "ba", blank),
        ]
        page = pages.get_template("pair.html").render(
            pair=pair, sides=sides, evidence=evidence, blank=blank, colours=_COLOURS
        )
        write_file(folder / path, page.encode())
        stale.discard(folder / path)
    for old in stale:
        old.unlink()
    write_file(folder / PAIRS_FILE, _pairs_csv(comparison).encode())


def _evidence(comparison: Comparison, pairs: list[Pair]) -> list[Evidence | None]:
    runs, behaviour = comparison.runs, comparison.behaviour
    if not runs or behaviour is None:
        return [None] * len(pairs)

    def of(pair: Pair) -> Evidence | None:
        is_worth_a_run = behaviour[pair.a, pair.b] >= _LEAST_WITH_EVIDENCE
        return runs.evidence(pair.a, pair.b) if is_worth_a_run else None

    with ThreadPoolExecutor(cores()) as pool:
        return list(pool.map(of, pairs))


def _pairs_csv(comparison: Comparison) -> str:
    ids = [for_spreadsheet(member.id) for member in comparison.members]
    measures = {"score": comparison.code}
    if comparison.behaviour is not None:
        measures["behaviour"] = comparison.behaviour
    rows = (
        (ids[a], ids[b], *(f"{scores[a, b]:.4f}" for scores in measures.values()))
        for a, b, _ in comparison.pairs
    )
    return table_text(chain([("a", "b", *measures)], rows))


def _bars(comparison: Comparison) -> list[Bar]:
    counts, edges = np.histogram(np.minimum(comparison.scores, 1), _BARS, (0, 1))
    tallest = math.log1p(counts.max())
    pairs = zip(edges.tolist(), counts.tolist(), strict=False)
    return [Bar(start, count, math.log1p(count) / tallest) for start, count in pairs]


class Side(NamedTuple):
    listings: list[tuple[str, Markup]]
    """The name and the HTML code of each file."""
    places: list[str]
    """The lines that each match covers."""
    matched: int
    statements: int


def _side(
    comparison: Comparison,
    program: ParsedProgram,
    runs: list[list[int]],
    letters: str,
    blank: Callable[[str], str],
) -> Side:
    """Return one side of a pair's page.

    `letters` has its letter in links, then the other side's.
    """
    side, other_side = letters[0], letters[1]
    names, steps = list(program.files), program.steps.tolist()
    marks: list[dict[int, str]] = [{} for _ in names]
    places = []
    for number, run in enumerate(runs, 1):
        link = f'class="m{number % _COLOURS}" href="#{other_side}{number}"'
        for _, file, first, last in (steps[index] for index in run):
            marks[file] |= dict.fromkeys(range(first, last + 1), link)
        (_, file, first, _), (*_, last) = steps[run[0]], steps[run[-1]]
        marks[file][first] = f'{link} id="{side}{number}" data-number="{number}"'
        places.append(f"{names[file]}, {first}–{last}" if names[1:] else f"{first}–{last}")
    listings = [
        (name, Markup("".join(_lines(program.files[name], marks[file], blank))))
        for file, name in enumerate(names)
    ]
    return Side(listings, places, sum(map(len, runs)), comparison.own_statements(program))


def _lines(content: bytes, marks: dict[int, str], blank: Callable[[str], str]) -> Iterator[str]:
    """Yield each line as HTML. Colours for the syntax would hide those of the matches."""
    visible = "\n".join(for_terminal(line.expandtabs(4)) for line in lines_of(content))
    both = (html.escape(text, quote=False).split("\n") for text in (visible, blank(visible)))
    for number, (text, blanked) in enumerate(zip(*both, strict=True), 1):
        if blanked != text:
            text = f'<span class="named">{text}</span><span class="unnamed">{blanked}</span>'
        yield f"<a {marks[number]}>{text}</a>" if number in marks else f"<span>{text}</span>"
