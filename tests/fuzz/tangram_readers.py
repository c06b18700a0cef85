"""Fuzzes the puzzle reader or the outline reader with atheris.

    python tests/fuzz/tangram_readers.py puzzle -max_total_time=600
    python tests/fuzz/tangram_readers.py outline -max_total_time=600

Only TangramError may come out, and whatever is accepted must survive a round trip.
"""

import sys
from xml.etree import ElementTree

import atheris
from _fuzzing import fuzz

with atheris.instrument_imports(include=["tangram"]):
    from tangram import TangramError, marking
    from tangram._puzzle import puzzle_of
    from tangram._read_drawing import read_outline
    from tangram._solver import tilings

TOKENS = [
    r"\PieceTangram",
    r"\draw",
    r"\end{document}",
    r"TangCar",
    r"TangPara",
    r"TangPetTri",
    r"rotate=",
    r"xscale=-1",
    r"yscale=-1",
    r"sqrt(2)",
    r"sqrt(8)",
    r"*sqrt(2)",
    r"/0",
    r"/3",
    r".5",
    r"--",
    r"cycle",
    r"grid",
    r"(0,0)",
    r"99999999999999999999",
]


def refused_cleanly(error):
    assert str(error).isprintable()


def fuzz_puzzle(text):
    try:
        puzzle = marking.parse_puzzle(text)
    except TangramError as error:
        return refused_cleanly(error)
    again = marking.parse_puzzle(marking.puzzle_text(puzzle))
    assert (again, again.transformations) == (puzzle, puzzle.transformations)
    assert len(str(puzzle).splitlines()) == 7
    ElementTree.fromstring(puzzle.to_svg())
    try:
        outline = marking.outline_drawing(puzzle)
    except TangramError as error:
        return refused_cleanly(error)
    assert marking.tiling_fault(marking.pieces_drawing(puzzle), outline) is None
    return None


def fuzz_outline(text):
    if picture := marking.drawing_svg(text):
        ElementTree.fromstring(picture)
    marking.tiling_fault(text, r"\draw (0,0) -- (0,2) -- (4,2) -- (4,0) -- cycle;")
    try:
        region = read_outline(text)
    except TangramError as error:
        return refused_cleanly(error)
    if pieces := next(tilings(region), None):
        assert read_outline(marking.outline_drawing(puzzle_of(pieces))) == region
    return None


def main():
    target, writers = {
        "puzzle": (fuzz_puzzle, [marking.puzzle_text]),
        "outline": (fuzz_outline, [marking.outline_drawing, marking.pieces_drawing]),
    }[sys.argv[1]]
    samples = [write(marking.random_puzzle(seed)) for seed in range(8) for write in writers]
    samples.append(r"\draw(0,0)--(0,2)--(4,2)--(4,0)--cycle;\PieceTangram(0,0){TangCar}")
    fuzz(
        lambda content: target(content.decode(errors="replace")),
        [sample.encode() for sample in samples],
        TOKENS,
    )


if __name__ == "__main__":
    main()
