"""A cursor over TeX source that reads tokens and exact numbers. Nothing is ever evaluated."""

from ._errors import TangramError
from ._geometry import Point
from ._surd import ZERO, Surd

MAX_CHARACTERS = 1_000_000  # in a file
MAX_DIGITS = 100  # in a numerator or a denominator, in lowest terms
MAX_TERMS = 50  # signs, brackets, roots and numerals in one number
MOVING_KEYS = "rotate", "scale", "shift", "slant"  # TikZ keys that contain these move points

_TOO_LARGE = 10**MAX_DIGITS
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_DIGITS = "0123456789"


class Scanner:
    """A reader of a document without its comments. `at` is an offset into that text."""

    def __init__(self, source: str) -> None:
        if len(source) > MAX_CHARACTERS:
            raise TangramError(f"the file has more than {MAX_CHARACTERS:,} characters")
        if "\0" in source:
            raise TangramError("the file is binary or UTF-16; save it as UTF-8 text")
        self._lines = uncommented_lines(source)
        self._text = "".join(self._lines).partition(r"\end{document}")[0]
        self._terms = 0
        self.at = 0

    def line(self, at: int) -> int:
        at = min(at, len(self._text.rstrip()) - 1)
        for number, line in enumerate(self._lines, 1):
            at -= len(line)
            if at < 0:
                return number
        return 1

    def error(self, cause: str, at: int) -> TangramError:
        return TangramError(f"line {self.line(at)}: {cause}")

    def expected(self, what: str) -> TangramError:
        at = self.next_token()
        rest = self._text[at : at + 20].partition("\n")[0].rstrip()
        # Escaping reveals look-alike characters, and keeps control characters out of a terminal.
        shown = "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in rest)
        found = f"'{shown}'" if shown else "the end of the file"
        return self.error(f"expected {what}, found {found}", at)

    def next_token(self) -> int:
        """Skip whitespace, and return the offset reached."""
        while self._text[self.at : self.at + 1].isspace():
            self.at += 1
        return self.at

    def find(self, command: str) -> int | None:
        """Return the offset of the next use of a command, or None if there is none."""
        at = self.at
        while (at := self._text.find(command, at)) >= 0:
            end = at + len(command)
            if not self._text[end : end + 1].isalpha():
                return at
            at = end
        return None

    def skip_past(self, token: str, end: int) -> bool:
        """Move past the next `token` before the offset `end`, and return whether there is one."""
        if (at := self._text.find(token, self.at, end)) >= 0:
            self.at = at + len(token)
        return at >= 0

    def option(self, closing: str) -> str:
        """Read and return the text up to the next comma or `closing` that is outside braces."""
        start, depth = self.at, 0
        while (sign := self._text[self.at : self.at + 1]) and (depth or sign not in (",", closing)):
            depth += (sign == "{") - (sign == "}")
            self.at += 1
        return self._text[start : self.at]

    def take(self, token: str) -> bool:
        if found := self._text.startswith(token, self.next_token()):
            self.at += len(token)
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise self.expected(f"'{token}'")

    def one_of(self, words: list[str]) -> str:
        at = self.next_token()
        if (word := self._run_of(_LETTERS)) not in words:
            self.at = at
            raise self.expected(f"{', '.join(words[:-1])} or {words[-1]}")
        return word

    def skip_style(self) -> None:
        """Skip a style in square brackets, which must not move or transform anything."""
        at = self.next_token()
        if not self.take("["):
            return
        end = self._text.find("]", at)
        if end < 0 or self._text.find("[", self.at, end) >= 0:
            raise self.error("the style has no closing ']'", at)
        for key in MOVING_KEYS:
            if key in self._text[at:end]:
                raise self.error(f"a style in square brackets cannot {key} anything here", at)
        self.at = end + 1

    def point(self) -> Point:
        self.expect("(")
        x = self.number()
        self.expect(",")
        y = self.number()
        if self.take(","):
            raise self.error("a point has two coordinates; write decimals with a dot", self.at - 1)
        self.expect(")")
        return x, y

    def number(self) -> Surd:
        """Read decimals joined by + - * / and sqrt(), grouped by round brackets or braces."""
        self._terms = 0
        return self._sum()

    def _sum(self) -> Surd:
        value = self._product()
        while True:
            if self.take("+"):
                value = self._bounded(value + self._product())
            elif self.take("-"):
                value = self._bounded(value - self._product())
            else:
                return value

    def _product(self) -> Surd:
        value = self._term()
        while True:
            if self.take("*"):
                value = self._bounded(value * self._term())
            elif not self.take("/"):
                return value
            elif (divisor := self._term()) == ZERO:
                raise self.error("division by zero", self.at - 1)
            else:
                value = self._bounded(value / divisor)

    def _term(self) -> Surd:
        at = self.next_token()
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise self.error(f"a number has more than {MAX_TERMS} terms", at)
        if self.take("+"):
            return self._term()
        if self.take("-"):
            return -self._term()
        if self.take("("):
            return self._closed_by(")")
        if self.take("{"):
            return self._closed_by("}")
        if not self.take("sqrt"):
            return self._decimal()
        self.expect("(")
        if (root := self._closed_by(")").sqrt()) is None:
            raise self.error("a root must be rational or a rational multiple of sqrt(2)", at)
        return root

    def _closed_by(self, bracket: str) -> Surd:
        value = self._sum()
        if self.take(","):
            raise self.error("a comma inside a number; write decimals with a dot", self.at - 1)
        self.expect(bracket)
        return value

    def _decimal(self) -> Surd:
        at = self.at
        whole, _, places = self._run_of(_DIGITS + ".").partition(".")
        if not (whole + places).isdigit():
            self.at = at
            raise self.expected("a number such as 2, -0.5 or 1+0.5*sqrt(2)")
        whole, places = whole.lstrip("0"), places.rstrip("0")
        if len(whole) + len(places) > 5 * MAX_DIGITS:  # too long even in lowest terms
            raise self._too_long()
        return self._bounded(Surd(int(whole + places or "0"), 0, 10 ** len(places)))

    def _bounded(self, value: Surd) -> Surd:
        if max(abs(value.a), abs(value.b), value.d) >= _TOO_LARGE:
            raise self._too_long()
        return value

    def _too_long(self) -> TangramError:
        return self.error(f"a number has more than {MAX_DIGITS} digits", self.at - 1)

    def _run_of(self, characters: str) -> str:
        start, text = self.at, self._text
        while self.at < len(text) and text[self.at] in characters:
            self.at += 1
        return text[start : self.at]


def uncommented_lines(source: str) -> list[str]:
    """Return the lines without their comments.

    As in TeX, a comment also removes its line end and the next line's indent.
    """
    lines = []
    for line in source.replace("\r\n", "\n").replace("\r", "\n").split("\n"):
        code, comment, _ = line.lstrip().partition("%")
        lines.append(code if comment else code + "\n")
    return lines
