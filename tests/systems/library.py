"""Write all kinds of the libraries' output into the current folder, for `checks.py` to compare."""

import platform
import random
import sys
from pathlib import Path

import maze
import tangram
from maze import Maze, MazeError, analyse_files

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
# The sizes straddle the core's two layouts, its tiles, and the bands of its threads.
SIZES = [(2, 2), (8, 8), (9, 17), (31, 41), (32, 41), (33, 42), (64, 65), (200, 130)] * 5
SIZES.append((1200, 1100))


def random_maze(chance, width, height):
    density = chance.random()
    weights = [1 - density, 0.5, 0.5, density]
    rows = [
        "".join(chance.choices("0123", weights, k=width - 1)) + chance.choice("02")
        for _ in range(height - 1)
    ]
    return "\n".join([*rows, "".join(chance.choices("01", k=width - 1)) + "0\n"])


def save(name, text):
    Path(name).write_bytes(text.encode())


def main():
    chance = random.Random(1)
    for number, (width, height) in enumerate(SIZES):
        save(f"{number}.txt", text := random_maze(chance, width, height))
        found = Maze.from_text(text, any_size=True)
        save(f"{number}.report", found.report)
        if width < 1000:
            save(f"{number}.sets", repr([found.areas, found.cul_de_sacs, found.paths]))
            found.display(f"{number}.tex")
            save(f"{number}.svg", found.to_svg())
    results = analyse_files(f"{number}.txt" for number in range(len(SIZES)))
    save("bulk", repr([result.counts or result.error.reason for result in results]))
    for number, text in enumerate(["", "000\n\n00", "04\n00", "01\n00", "00\r\n20", "0é\n00"]):
        try:
            Maze.from_text(text)
        except MazeError as error:
            save(f"{number}.error", f"{error} {error.reason}")

    whale = tangram.TangramPuzzle(EXAMPLES / "tangram" / "whale.tex")
    whale.draw_pieces("pieces.tex")
    whale.draw_outline("outline.tex")
    save("solutions", "\n".join(map(str, tangram.solutions("outline.tex"))))
    print(sys.platform, platform.machine(), maze.backend)


main()
