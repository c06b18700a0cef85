"""The three ways to write a number: for printing, for a drawing and for a puzzle file."""

from __future__ import annotations

from math import gcd

from ._surd import Surd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def for_print(number: Surd) -> str:
    """Format a number like `1 - (1/2)√2`."""
    return _spelt(number, _fraction, " ", "√2", lambda b: f"({b})" if "/" in b else b)


def for_drawing(number: Surd) -> str:
    """Format a number like `1-1/2*sqrt(2)`."""
    return _spelt(number, _fraction, "", "sqrt(2)", "{}*".format)


def for_puzzle(number: Surd) -> str:
    """Format a number like `1-0.5*sqrt(2)`, as the assignment does, if its decimals end."""
    return _spelt(number, _decimal, "", "sqrt(2)", "{}*".format)


def decimal_places(denominator: int) -> int | None:
    """Return how many decimals a fraction in lowest terms needs, or None if they never end."""
    places = 0
    while (common := gcd(denominator, 10)) > 1:
        denominator //= common
        places += 1
    return places if denominator == 1 else None


def _spelt(
    number: Surd,
    rational: Callable[[int, int], str],
    space: str,
    root: str,
    factor: Callable[[str], str],
) -> str:
    a, b, d = number.a, number.b, number.d
    if not b:
        return rational(a, d)

    def roots(top: int) -> str:
        if abs(top) == d:
            return root if top > 0 else f"-{root}"
        return factor(rational(top, d)) + root

    if not a:
        return roots(b)
    return space.join([rational(a, d), "-" if b < 0 else "+", roots(abs(b))])


def _fraction(top: int, bottom: int) -> str:
    common = gcd(top, bottom)
    return f"{top // common}" if common == bottom else f"{top // common}/{bottom // common}"


def _decimal(top: int, bottom: int) -> str:
    places = decimal_places(bottom // gcd(top, bottom))
    if not places:
        return _fraction(top, bottom)
    whole, rest = divmod(abs(top) * 10**places // bottom, 10**places)
    return f"{'-' if top < 0 else ''}{whole}.{rest:0{places}}"
