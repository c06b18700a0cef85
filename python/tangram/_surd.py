"""Exact numbers of the form a + b√2, with rational a and b."""

from __future__ import annotations

from math import gcd, isqrt


class Surd:
    """The number (a + b√2) / d: integers in lowest terms, with d > 0. Immutable.

    Three integers are several times faster than two Fractions, and need no import.
    """

    __slots__ = ("a", "b", "d")

    def __init__(self, a: int, b: int = 0, d: int = 1) -> None:
        common = gcd(a, b, d) if d > 0 else -gcd(a, b, d)
        self.a, self.b, self.d = a // common, b // common, d // common

    def __repr__(self) -> str:
        return f"Surd({self.a}, {self.b}, {self.d})"

    def __hash__(self) -> int:
        return hash((self.a, self.b, self.d))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Surd):
            return NotImplemented
        return self.a == other.a and self.b == other.b and self.d == other.d

    def __lt__(self, other: Surd) -> bool:
        return self.compare(other) < 0

    def compare(self, other: Surd) -> int:
        """Return the sign of `self - other`: -1, 0 or 1."""
        a = self.a * other.d - other.a * self.d
        b = self.b * other.d - other.b * self.d
        # t ↦ t|t| keeps order, so a + b√2 has the sign of a|a| + 2b|b|.
        squares = a * abs(a) + 2 * b * abs(b)
        return (squares > 0) - (squares < 0)

    def __neg__(self) -> Surd:
        return Surd(-self.a, -self.b, self.d)

    def __abs__(self) -> Surd:
        return -self if self < ZERO else self

    def __add__(self, other: Surd) -> Surd:
        d, e = self.d, other.d
        return Surd(self.a * e + other.a * d, self.b * e + other.b * d, d * e)

    def __sub__(self, other: Surd) -> Surd:
        d, e = self.d, other.d
        return Surd(self.a * e - other.a * d, self.b * e - other.b * d, d * e)

    def __mul__(self, other: Surd) -> Surd:
        a, b = other.a, other.b
        return Surd(self.a * a + 2 * self.b * b, self.a * b + self.b * a, self.d * other.d)

    def __truediv__(self, other: Surd) -> Surd:
        """Divide by `other`, which must not be zero."""
        a, b, d = other.a, other.b, other.d
        return self * Surd(a * d, -b * d, a * a - 2 * b * b)

    def __floor__(self) -> int:
        root = isqrt(2 * self.b * self.b)  # b√2 is not an integer unless it is 0
        return (self.a + (root if self.b >= 0 else -root - 1)) // self.d

    def sqrt(self) -> Surd | None:
        """Return the square root if it is rational or a rational multiple of √2, and else None."""
        if self.b or self.a < 0:
            return None
        square = self.a * self.d  # √(a/d) = √(ad) / d
        if (root := isqrt(square)) ** 2 == square:
            return Surd(root, 0, self.d)
        if 2 * (root := isqrt(square // 2)) ** 2 == square:
            return Surd(0, root, self.d)
        return None


ZERO, HALF, ONE, TWO = Surd(0), Surd(1, 0, 2), Surd(1), Surd(2)
