import re
from fractions import Fraction

import pytest

from tangram import TangramError, TangramPuzzle, solutions
from tangram.marking import placements
from tangram_figures import WHALE, outline_text

TAIL = "<rotate=135,xscale=-1>({5},{1+sqrt(2)})"
HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("options", "rotate", "xflip"),
    [
        ("", 0, False),
        ("xscale=-1,rotate=45", 45, True),
        ("rotate=45,xscale=-1", 315, True),
        ("yscale=-1,rotate=45", 225, True),
        ("rotate=45,yscale=-1", 135, True),
        ("xscale=-1,rotate=45,yscale=-1", 135, False),
        (" rotate = - 3645 , xscale = 1 , ", 315, False),
        ("rotate=45,rotate=+90.0", 135, False),
    ],
)
def test_options(whale_with, options, rotate, xflip):
    puzzle = TangramPuzzle(whale_with(TAIL, f"<{options}>(20,20)"))
    assert repr(puzzle.transformations["Medium triangle"]) == repr(
        {"rotate": rotate, "xflip": xflip}
    )


@pytest.mark.parametrize(
    ("text", "a", "b"),
    [
        ("-000.500", -HALF, 0),
        ("2.", 2, 0),
        (".50*sqrt(2)", 0, HALF),
        ("+0-1.5*sqrt(2)", 0, -3 * HALF),
        ("-0+0*sqrt(2)", 0, 0),
        ("- sqrt ( 2 )", 0, -1),
        ("sqrt(2)+1", 1, 1),
        ("sqrt(8)", 0, 2),
        ("sqrt(0.5)", 0, HALF),
        ("sqrt(2)/2", 0, HALF),
        ("1/(1+sqrt(2))", -1, 1),
        ("1-2-3/2/3", -3 * HALF, 0),
        ("1.% a comment takes its line end with it\n   5", 3 * HALF, 0),
        pytest.param("0" * 5000 + ".5" + "0" * 5000, HALF, 0, id="padded"),
    ],
)
@pytest.mark.parametrize("braced", [True, False])
def test_numbers(whale_with, text, a, b, braced):
    x = f"{{{text}}}" if braced else text
    assert placements(TangramPuzzle(whale_with(TAIL, f"({x},20)")))[-1].x == (a, b)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("the tail", "la queue levée").encode("cp1252"),
        lambda text: text.replace("    ", "\N{NO-BREAK SPACE}"),
        lambda text: re.sub(r"([][<>(){},=+-])", " \t\\1 \n\n ", text),
        lambda text: text.replace("[TangSol]", "[TangPuzz={red!50}]", 3).replace("[TangSol]", ""),
        lambda text: text.replace("% the tail", r"% \PieceTangram(9,9){TangCar}"),
        lambda text: text + r"\PieceTangram(9,9){TangCar}",
        lambda text: text.replace("Tri}", "Tri};"),
    ],
)
def test_the_same_puzzle_saved_another_way(file_with, resave):
    assert TangramPuzzle(file_with(resave(WHALE.read_text()))) == TangramPuzzle(WHALE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rotate=180", "rotate=80", "line 7: the angle is not a multiple of 45"),
        ("rotate=180", "rotate=45/2", "line 7: the angle is not a multiple of 45"),
        ("rotate=180", "shift=1", "line 7: expected rotate, xscale or yscale, found 'shift=1>"),
        ("xscale=-1,y", "xscale=2,y", "line 10: xscale must be 1 or -1"),
        ("[TangSol]({3}", "[rotate=90]({3}", "line 11: a style in square brackets cannot rotate"),
        ("[TangSol]({3}", "[TangSol({3}", "line 11: the style has no closing ']'"),
        ("{3}", "{cos(80)}", "line 11: expected a number such as"),
        ("{3}", "{__import__('os')}", "line 11: expected a number such as"),
        ("{3}", "{9**9**9}", "line 11: expected a number such as"),
        ("{3}", "{1e999999999}", "line 11: expected '}', found 'e999999999"),
        ("{3}", "{3 0}", "line 11: expected '}', found '0}"),
        ("{3}", "{1.2.3}", "line 11: expected a number such as"),
        ("{3}", "{\N{ARABIC-INDIC DIGIT THREE}}", r"found '\u0663}"),
        ("{3}", "{\N{MINUS SIGN}3}", r"found '\u22123}"),
        ("{3}", "{\x1b[2J}", r"found '\x1b[2J}"),
        ("{3}", "{3,5}", "line 11: a comma inside a number; write decimals with a dot"),
        ("{3}", "3,5", "line 11: a point has two coordinates; write decimals with a dot"),
        ("{3}", "{1/(2-2)}", "line 11: division by zero"),
        ("{3}", "{sqrt(3)}", "line 11: a root must be rational or"),
        ("{3}", "{sqrt(-2)}", "line 11: a root must be rational or"),
        ("{3}", "{2.99}", "line 11: this TangPara overlaps the TangCar of line 9"),
        ("{TangPara}", "{TangParas}", "line 11: expected TangGrandTri, TangMoyTri, TangCar,"),
        ("{TangPara}", "{TangCar}", "line 11: one TangCar too many: a tangram has 1"),
        ("% the tail", r"\PieceTangram(9,9){TangPetTri}", "line 12: one TangPetTri too many"),
        ("{TangCar}", r"{TangCar}\begin{scope}", r"line 9: expected \PieceTangram, found '\begin"),
        (
            r"\PieceTangram[TangSol]({3}",
            "%",
            "line 12: the pieces end here, but the puzzle still needs one TangPara",
        ),
    ],
)
def test_bad_puzzles(whale_with, old, new, message):
    with pytest.raises(TangramError, match=re.escape(message)):
        TangramPuzzle(whale_with(old, new))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", r"the file has no \PieceTangram"),
        (WHALE.read_text().encode("utf-16"), "binary or UTF-16"),
        (
            "\n\\PieceTangram(0,\n\n",
            "line 2: expected a number such as 2, -0.5 or 1+0.5*sqrt(2), found the end",
        ),
    ],
    ids=["empty", "utf-16", "cut short"],
)
def test_files_that_are_no_puzzle(file_with, content, message):
    with pytest.raises(TangramError, match=re.escape(message)):
        TangramPuzzle(file_with(content))


@pytest.mark.parametrize(
    ("within", "past", "message"),
    [
        ("9" * 100, "1" + "0" * 100, "more than 100 digits"),
        ("9" * 100, "9" * 900_000, "more than 100 digits"),
        ("." + "1" * 99, "." + "1" * 100, "more than 100 digits"),
        ("*".join(["9" * 50] * 2), "*".join(["9" * 50] * 3), "more than 100 digits"),
        ("+".join("1" * 50), "+".join("1" * 51), "more than 50 terms"),
        ("(" * 49 + "1" + ")" * 49, "(" * 100_000, "more than 50 terms"),
        ("-" * 49 + "1", "-" * 100_000, "more than 50 terms"),
        ("1%" + "x" * 999_000 + "\n", "1%" + "x" * 10**6 + "\n", "more than 1,000,000 characters"),
    ],
    ids=range(8),
)
def test_limits(whale_with, within, past, message):
    assert "Medium triangle" in str(TangramPuzzle(whale_with(TAIL, f"({within},20)")))
    with pytest.raises(TangramError, match=message):
        TangramPuzzle(whale_with(TAIL, f"({past},20)"))


def test_an_outline_may_have_200_points(file_with):
    def oblong(points):
        return file_with(
            outline_text(f"4,2 4,0 0,0 {' '.join(f'0,2/{n}' for n in range(points - 3, 0, -1))}")
        )

    assert any(solutions(oblong(200)))
    with pytest.raises(TangramError, match="line 202: the drawing has more than 200 points"):
        solutions(oblong(201))


STAIRS = " ".join(f"{n},{n} {n},{n + 1}" for n in range(12)) + " 12,12 12,0"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (WHALE.read_text(), r"the file has no \draw with a closed path"),
        (
            outline_text("0,0 0,3 3,3 3,0"),
            "line 2: the outline's area is 9, but the pieces cover 8",
        ),
        (outline_text("0,0 0,2.828 2.828,2.828 2.828,0"), "the outline's area is 499849/62500"),
        (outline_text("0,0 0,4 sqrt(2),4 sqrt(2),0"), "the outline's area is 4√2, but"),
        (
            outline_text("0,0 0,2 8,0"),
            "line 3: the edge from this vertex is not at a multiple of 45",
        ),
        (outline_text("0,0 0,2 0,3 0,2 4,2 4,0"), "runs twice along the same line"),
        (outline_text("0,0 0,1 0,2"), "runs twice along the same line"),
        (outline_text("0,0 1,1 0,0"), "needs at least three vertices"),
        (outline_text("0,0 0,3 3,3 3,0 2,0 2,1 1,1 2,0"), "leaves a hole"),
        (outline_text(STAIRS), "more corners than the pieces' 23"),
        (outline_text("0,0 0,2 2,2 2,0") * 2, "line 8: a second path starts here"),
        (r"\draw (0,0) -- (0,2) -- (4,2) -- (4,0);", "line 1: the path is not closed"),
        (r"\draw (0,0) rectangle (4,2);", "line 1: expected '--', found 'rectangle"),
        (r"\draw[scale=2] (0,0) -- (0,2) -- (4,2) -- (4,0) -- cycle;", "cannot scale"),
    ],
    ids=range(14),
)
def test_bad_outlines(file_with, text, message):
    with pytest.raises(TangramError, match=re.escape(message)):
        solutions(file_with(text))


def test_the_packages_english_keys(file_with):
    text = WHALE.read_text()
    english = {"GrandTri": "BigTri", "MoyTri": "MedTri", "PetTri": "SmalTri", "Car": "Squa"}
    for french, key in english.items():
        assert f"Tang{french}" in text
        text = text.replace(f"Tang{french}", f"Tang{key}")
    puzzle, whale = TangramPuzzle(file_with(text)), TangramPuzzle(WHALE)
    assert (str(puzzle), puzzle.transformations) == (str(whale), whale.transformations)
    with pytest.raises(TangramError, match="this TangPara overlaps the TangSqua of line 9"):
        TangramPuzzle(file_with(text.replace("({3},{0})", "({2.9},{0})")))
    with pytest.raises(TangramError, match="one TangCar too many"):
        TangramPuzzle(file_with(text.replace("TangPara", "TangCar")))


def whale_inside(before, after=r"\end{scope}"):
    text = WHALE.read_text().replace(r"\begin{EnvTangramTikz}", r"\begin{EnvTangramTikz}" + before)
    return text.replace(r"\end{EnvTangramTikz}", after + r"\end{EnvTangramTikz}")


@pytest.mark.parametrize(
    ("before", "square", "rotate", "xflip"),
    [
        (r"\begin{scope}[rotate=90]", "(-1, 3), (0, 3), (0, 2), (-1, 2)", 135, True),
        (r"\begin{scope}[xscale=-1]", "(-3, 1), (-2, 1), (-2, 0), (-3, 0)", 225, False),
        (r"<yscale=-1>\begin{scope}", "(2, 0), (3, 0), (3, -1), (2, -1)", 45, False),
        (
            "[ColorList={red,blue}]<xscale=-1>\n\\begin {scope} [thick, rotate = 90, scale=.5,]",
            "(0, 3), (1, 3), (1, 2), (0, 2)",
            135,
            False,
        ),
    ],
)
def test_an_environment_rotates_and_flips_the_whole_figure(
    file_with, before, square, rotate, xflip
):
    puzzle = TangramPuzzle(file_with(whale_inside(before)))
    assert f"Square         : [{square}]" in str(puzzle)
    assert puzzle.transformations["Medium triangle"] == {"rotate": rotate, "xflip": xflip}


@pytest.mark.parametrize(
    "before",
    [
        r"\begin{scope}[shift={(1,2)},rotate=10]\end{scope}\begin{scope}",
        "%\\begin{scope}[rotate=90]\n\\begin{scope}",
        r"<scale=0.5>\begin{scope}[>=latex,every node/.style={rotate=90,scale=2}]",
        r"\begin{scope}[rotate=45]\begin{scope}[rotate=-45]\end{scope}\begin{scope}[rotate=315]",
    ],
)
def test_environments_that_leave_the_figure_in_place(file_with, before):
    assert TangramPuzzle(file_with(whale_inside(before))) == TangramPuzzle(WHALE)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("[rotate=30]", "the angle is not a multiple of 45"),
        ("[xscale=2]", "xscale must be 1 or -1"),
        ("[rotate=90 red]", "expected ']', found 'red]'"),
        *[
            (f"[red,{option}]", "an option here moves the whole figure")
            for option in ("shift={(1,2)}", "scale=-1", "rotate around={90:(1,1)}", "y=-1cm")
        ],
    ],
)
def test_an_environment_that_moves_the_figure_in_another_way(file_with, options, message):
    with pytest.raises(TangramError, match=re.escape(f"line 5: {message}")):
        TangramPuzzle(file_with(whale_inside(r"\begin{scope}" + options)))


def test_a_scope_rotates_an_outline(file_with):
    lying, standing = outline_text("0,0 0,2 4,2 4,0"), outline_text("0,0 -2,0 -2,4 0,4")
    found = list(solutions(file_with(rf"\begin{{scope}}[rotate=90]{lying}\end{{scope}}")))
    assert found
    assert found == list(solutions(file_with(standing)))
