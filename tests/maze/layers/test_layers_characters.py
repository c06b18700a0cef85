"""Grids of characters, matrices and art, as people save them."""

import json
import pprint
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from maze import Maze, MazeError, layers
from maze._cli import main
from maze.layers._loading import decode
from maze.layers._saving import encode

# With a single row or column of cells, some spellings are those of other grids.
GRIDS = st.builds(layers.create, st.integers(2, 6), st.integers(2, 6), seed=st.integers(0, 999))
MARKED = "#####\n#E#S#\n# # #\n#   #\n#####\n"


def read(text, **options):
    return decode(BytesIO(text.encode()), None, **options)


def written(grid, wall, gap, between="", start="", end=""):
    rows = (between.join(wall if flags & 1 else gap for flags in row) for row in np.asarray(grid))
    return "".join(f"{start}{row}{end}\n" for row in rows)


def maze(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


SPELLINGS = [
    *[(wall, gap) for wall in "#X*█" for gap in " ."],
    ("██", "  "),
    ("⬛\ufe0f", "⬜\ufe0f"),
    ("W", "."),
    ("#", " ", "", "   "),
    ("#", ".", " "),
    ("#", " ", " "),
    ("#", "", ","),
    ("'#'", "' '", ", ", "[", "],"),
    *[("1", "0", between) for between in ("", " ", "  ", ",", ", ", ";", "\t")],
    ("1", "0", ", ", "  [", "],"),
    ('"1"', '"0"', ",", "", ",,"),
    ("1.000000000000000000e+00", "0.000000000000000000e+00", " "),
    ("1.0", "0.0", ","),
    ("1E+00", "0E+00", ","),
    ("1", "0", " ", "", ";"),
    ("1", "0", ",", ","),
]
SAVINGS = [
    lambda text: text,
    lambda text: "\ufeff\n" + text.replace("\n", " \r\n") + "\n\n",
    lambda text: text.replace("\n", "\r\r\n"),
    lambda text: "\n".join(map(str.rstrip, text.splitlines())),
]


@pytest.mark.parametrize("spelling", SPELLINGS, ids=str)
def test_a_spelling_needs_no_option(spelling):
    for seed, saved in enumerate(SAVINGS):
        grid = layers.create(2 + seed, 3, seed=seed)
        assert read(saved(written(grid, *spelling))) == grid


@given(GRIDS, st.sampled_from(SPELLINGS))
def test_any_maze_in_any_spelling(grid, spelling):
    assert read(written(grid, *spelling)) == grid


PASTINGS = [
    lambda walls: str(walls.tolist()),
    lambda walls: json.dumps(walls.tolist(), indent=2),
    lambda walls: f"maze = {pprint.pformat(walls.tolist())}",
    lambda walls: f"int maze[][9] = {walls.tolist()};".replace("[1", "{1").replace("1]", "1}"),
    lambda walls: np.array_repr(walls.astype(int), max_line_width=30),
    lambda walls: np.array_str(walls.astype(float), max_line_width=30),
    lambda walls: json.dumps(written(walls, "#", " ").splitlines(), indent=2),
    lambda walls: f"MAZE = {written(walls, '#', '.').splitlines()}",
    lambda walls: f"MAZE\n```\n{written(walls, '#', ' ')}```\n\nS = start, E = end\n",
    lambda walls: f"# my maze\n{written(walls, '1', '0', ' ')}",
    lambda walls: f"{len(walls) // 2} {len(walls[0]) // 2}\n{written(walls, '#', '.')}",
    lambda walls: "maze = [\n" + written(walls, "#", " ", "", '"', '",  # "a"\n# "#",\n') + "]",
    lambda walls: "m = {\n" + written(walls, "1", "0", ",", "{", "},\n// {1,1},") + "};",
    lambda walls: f"m = {written(walls, '#', ' ').splitlines()}\nWALL = '#'\nprint('# #')",
    lambda walls: f"maze1 = {walls.tolist()}\n\nmaze2 = {walls[::-1].tolist()}",
    lambda walls: f"My maze\n{json.dumps(walls.tolist(), indent=2)}",
    lambda walls: written(walls, "[#]", "[ ]"),
    lambda walls: written(walls, "'#'", "' '", ", ", "row = [", "]"),
    lambda walls: written(walls, "1", "0", ", ", "[", "]  # a row (1, 2)"),
    lambda walls: "m = [  # from (0, 1)\n" + written(walls, "1", "0", ", ", "[", "],") + "]",
    lambda walls: f"{'#' * 20} Level one {'#' * 20}\n{written(walls, '#', ' ')}",
]


@given(GRIDS, st.sampled_from(PASTINGS))
def test_a_grid_from_a_program_or_with_a_caption(grid, pasted):
    text = pasted(np.asarray(grid.extract(0)))
    assert decode(BytesIO(text.encode()), "characters") == grid
    assert maze("analyse", "-", input=text).stdout == grid.to_maze().report


@pytest.mark.parametrize(
    "text",
    ["S.....\n..##..\n.....E\n", "######\nS    E\n######\n", "1,1,1,1,1,1\n0,0,0,0,1,1\n" * 2],
)
def test_only_thin_walls_are_taken_as_doubled(text):
    assert read(text, wall="#1").cols == 6


def test_a_matrix_that_we_wrote_reads_back(tmp_path):
    grid = layers.Grid.from_maze(Maze.from_text("0000\n0300\n0000\n"))
    layers.save(grid, tmp_path / "open.csv")
    assert layers.load(tmp_path / "open.csv") == grid


@pytest.mark.parametrize(
    "text",
    [
        " S\n# ###\n#   #\n### #\n   E\n",
        " S\n+  +--+\n|     |\n+--+  +\n     E\n",
    ],
)
def test_marks_outside_go_into_their_gates(text):
    assert layers.shortest_path(read(text)) == [(0, 1), (1, 1), (1, 2), (1, 3), (2, 3)]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("#S###  <- start\n#   #\n### #\n#   #\n#E###\n", 1),
        ('maze = """#S###\n#   #\n### #\n#   #\n#E###"""\n', 1),
        ("Title\n#S###\n#   #\n### #\n#   #\n#E### way out\n", 6),
    ],
)
def test_a_row_with_words_beside_it_is_no_caption(text, line):
    with pytest.raises(MazeError) as caught:
        read(text)
    assert caught.value.reason.startswith(f"line {line}: it has both a row and words")


def test_a_list_keeps_its_open_row():
    assert np.array_equal(
        np.asarray(read('["#  #", "#  #", "    ", "#  #"]'))[:, 0] & 1, [1, 1, 0, 1]
    )


@given(
    GRIDS, st.sampled_from(["Maze 1\n{}", "```text\n{}```\n", "Two-way maze\n\n{}\nS = start\n"])
)
def test_art_with_a_caption(grid, page):
    assert read(page.format(encode(grid, "art").decode())) == grid


def test_words_within_art_are_refused():
    with pytest.raises(MazeError) as caught:
        read("+--+\n|  |\n+  +\nand then\n+  +\n|  |\n+--+\n")
    assert caught.value.reason == "line 4: 'and then' is not part of the maze"


def test_a_row_may_end_in_spaces():
    assert len(layers.shortest_path(read("#####\nS\n#####\n"))) == 5


@given(st.lists(st.text("0123", min_size=2, max_size=4), min_size=2, max_size=4))
def test_digits_stay_digits_unless_ones_wall_them_in(rows):
    text = "\n".join(rows)
    run = maze("analyse", "-", input=text)
    try:
        expected = Maze.from_text(text).report
    except MazeError as error:
        border = rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows[1:-1])
        is_walled = set(text) == set("01\n") and border.count("0") <= 2 < len(rows)
        expected = "" if is_walled else f"{error} ({error.reason}"
    assert expected in run.output


@pytest.mark.parametrize(
    ("text", "wall", "asked"),
    [
        (
            "0,1,0\n0,1,0\n0,1,0\n",
            "0",
            "which of the characters '0', '1' is a wall? Name it with --wall",
        ),
        ("0100\n0100\n0101\n", "0", "if it is a matrix, use --wall 1 or --wall 0"),
        ("xox\nxox\nxox\n", "x", None),
        ("#*X\n#*X\n#*X\n", "#X", "which of the characters '#', '*', 'X' is a wall?"),
    ],
)
def test_an_unclear_wall_is_asked_for(text, wall, asked):
    assert np.asarray(read(text, wall=wall).extract(0))[:, :3].tolist() == [[1, 0, 1]] * 3
    for command in ["analyse", "solve"] if asked else []:
        assert asked in maze(command, "-", input=text).stderr


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1,1,1\n1,0\n1,1,1\n", "line 2: 2 squares, but line 1 has 3"),
        ("1,1,1\n1,10,1\n1,1,1\n", "line 2: expected one character, found '10'"),
        ("7\n9\n#.#\n#.#\n#.#\n", "line 1: '7' is not a row of the grid"),
        ("###\n# \t#\n###\n", "line 2: it has a tab"),
        (("#" * 4097 + "\n") * 2, "at most 4,096 columns"),
    ],
    ids=range(5),
)
def test_a_fault_is_named(text, reason):
    with pytest.raises(MazeError) as caught:
        read(text)
    assert reason in caught.value.reason


@pytest.mark.parametrize(
    "text",
    [
        MARKED,
        MARKED.replace("S", "A").replace("E", "B"),
        MARKED.lower().replace("e", "g"),
        MARKED.replace("#", "1").replace(" ", "0"),
        "+--+--+\n|E | S|\n+  +  +\n|     |\n+--+--+\n",
    ],
)
def test_the_path_runs_from_the_start_to_the_end(text):
    path = layers.shortest_path(read(text))
    assert (path[0], path[-1], len(path)) == ((1, 3), (1, 1), 7)
    assert layers.shortest_path(read(text), start=(2, 3))[-1] == (1, 1)
    assert layers.shortest_path(read(text), goal=(3, 2))[0] == (1, 3)


def test_ends_side_by_side_and_several_ends():
    assert len(layers.shortest_path(read("#####\n#S E#\n#####\n"))) == 3
    assert layers.shortest_path(read("#########\n#E   S E#\n#########\n"))[-1] == (1, 7)


def test_art_with_its_ends_in_the_gates():
    path = layers.shortest_path(read("+--+--+\nE     |\n+--+ S+\n"))
    assert (path[0], path[-1]) == ((2, 3), (1, 0))


@pytest.mark.parametrize("spelling", [("#", "."), ("1", "0"), ("1", "0", " "), ("1", "0", ",")])
@pytest.mark.parametrize("size", ["11", "11 7", "7 11"])
def test_a_first_line_with_the_size(spelling, size):
    grid = layers.create(5, 3, seed=1)
    text = f"{size}\n{written(grid, *spelling)}"
    assert maze("analyse", "-", input=text).stdout == grid.to_maze().report


def test_a_size_line_makes_layers_unless_those_will_not_do():
    assert read("5 5\n" + MARKED)[1, 1] == layers.WALL
    assert maze("solve", input="5 5\n" + MARKED).stdout == maze("solve", input=MARKED).stdout
    assert "give --from characters" in maze("pretty", input="5 5\n" + MARKED).stderr
    assert "try --from characters" in maze("solve", input="3 3\n# #\n# #\n# #\n").stderr


def test_the_courses_class_takes_only_its_digits(tmp_path):
    (path := tmp_path / "m.txt").write_text("101\n101\n101\n")
    assert layers.load(path).rows == 3
    with pytest.raises(MazeError, match="does not represent a maze"):
        Maze(path)


def test_the_courses_faulty_files_are_still_refused(shared_data):
    errors = sorted((shared_data / "maze-course").glob("*/*.error"))
    assert len(errors) >= 10
    for error in errors:
        sentence = error.read_text().partition(": ")[2].strip()
        assert f": {sentence} (" in maze("analyse", error.with_suffix(".txt")).stderr


def test_mazes_as_people_saved_them(shared_data):
    folder = shared_data / "faults/saved-mazes"
    expected = folder / "expected_analyse.txt"
    for path in sorted(set(folder.iterdir()) - {expected}):
        report = maze("analyse", path).stdout
        if "start_end" in Path(path).name:  # these have no gates
            assert report.startswith("The maze has no gate.")
            ends = layers.shortest_path(layers.load(path))
            assert (ends[0], ends[-1]) == ((1, 1), (3, 5))
        else:
            assert report == expected.read_text()
            assert len(layers.shortest_path(layers.load(path, cells=True))) == 9
        assert maze("solve", path).exit_code == 0
