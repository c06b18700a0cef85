"""Test cases for the tangram assignment, written in every way that its grammar allows."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import count, islice, permutations
from random import Random

from tangram.marking import Coordinate, Placement, is_fair, placements, random_puzzle

_BUILT_IN = 6
_ORDERS = [order for n in range(4) for order in permutations(("xscale", "yscale", "rotate"), n)]


def built_in(seed: int) -> dict[str, str]:
    return {f"figure_{n}": text for n, text in enumerate(islice(figures(seed), _BUILT_IN), 1)}


def figures(seed: int) -> Iterator[str]:
    """Yield puzzles whose answers the rules determine. Every third one is written plainly."""
    rng = Random(seed)
    puzzles = filter(is_fair, (random_puzzle(rng.getrandbits(32)) for _ in count()))
    for number, puzzle in enumerate(puzzles):
        yield _file(placements(puzzle), rng if number % 3 else None)


def _file(pieces: list[Placement], odd: Random | None) -> str:
    lines = ["".join(_tokens(piece, None)) for piece in pieces]
    if odd:
        lines = [_scattered(_tokens(piece, odd), odd) for piece in pieces]
        decoy = "% " + "".join(_tokens(odd.choice(pieces), None))
        for extra in decoy, "", "\t%% a comment, with <rotate=45> in it":
            lines.insert(odd.randrange(len(lines)), extra)
    body = "".join(f"    {line}\n" for line in lines)
    return (
        "\\documentclass{standalone}\n\\usepackage{TangramTikz}\n\\begin{document}\n"
        f"\\begin{{EnvTangramTikz}}\n{body}\\end{{EnvTangramTikz}}\n\\end{{document}}\n"
    )


def _scattered(tokens: list[str], odd: Random) -> str:
    line = "".join(token + odd.choice(["", "", "", " ", "  ", "\t"]) for token in tokens)
    return line + odd.choice(["", "", "% ({1},{2}){TangCar}"])


def _tokens(piece: Placement, odd: Random | None) -> list[str]:
    options = [token for option in _options(piece, odd) for token in (",", *option)][1:]
    return [
        "\\PieceTangram[TangSol]",
        *(["<", *options, ">"] if options else []),
        *(
            "(",
            "{",
            *_coordinate(piece.x, odd),
            "}",
            ",",
            "{",
            *_coordinate(piece.y, odd),
            "}",
            ")",
        ),
        f"{{{piece.shape}}}",
    ]


def _options(piece: Placement, odd: Random | None) -> list[tuple[str, str, str]]:
    spellings = [
        (order, angle)
        for order in _ORDERS
        for angle in range(0, 360 if "rotate" in order else 1, 45)
        if _effect(order, angle) == (piece.rotate, piece.xflip)
    ]
    order, angle = odd.choice(spellings) if odd else spellings[0]
    angle += 360 * odd.choice([-3, -1, -1, 0, 0, 4]) if odd else 0
    return [(name, "=", str(angle) if name == "rotate" else "-1") for name in order]


def _effect(order: tuple[str, ...], angle: int) -> tuple[int, bool]:
    """Return the rotation and flip that result from applying the options from right to left."""
    rotate, xflip = 0, False
    for name in reversed(order):
        if name == "rotate":
            rotate += -angle if xflip else angle
        else:
            rotate, xflip = rotate + 180 * (name == "yscale"), not xflip
    return rotate % 360, xflip


def _coordinate(value: Coordinate, odd: Random | None) -> list[str]:
    def spell_out() -> bool:
        return odd is not None and odd.random() < 0.3

    def sign(number: Fraction) -> str:
        return "-" if number < 0 else "+" * spell_out()

    a, b = value
    rational = sign(a) + _digits(abs(a), odd)
    if not b and not spell_out():
        return [rational]
    root = (
        ["sqrt(2)"] if abs(b) == 1 and not spell_out() else [_digits(abs(b), odd), "*", "sqrt(2)"]
    )
    if a or not b or spell_out():
        return [rational, "-" if b < 0 else "+", *root]
    return [sign(b) + root[0], *root[1:]]


def _digits(number: Fraction, odd: Random | None) -> str:
    text = f"{Decimal(number.numerator) / number.denominator:f}"
    if not odd:
        return text
    if "." not in text:
        return text + odd.choice(["", "", ".", ".0"])
    return odd.choice([text, text.removeprefix("0"), "00" + text]) + odd.choice(["", "00"])
