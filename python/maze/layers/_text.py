"""Conversion between text and arrays of characters."""

import re
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from mazemark_common.text import for_terminal

from ._errors import LongLineError, refusal

LONGEST_LINE = 1 << 17

# Unicode's White_Space, as in Go. `str.isspace` would add four control characters.
WHITESPACE = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and not "\x1c" <= c < " ")
# A tab is left out, since its width is unknown.
AS_SPACES = str.maketrans(dict.fromkeys(WHITESPACE.replace("\t", ""), " "))
_UNDECODED = re.compile("[\udc80-\udcff]")


class Lines:
    """A reader of a stream's lines, which strips trailing whitespace and never reads ahead."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._length = 0
        self.number = 0
        self.blank_width = 0
        """The width of the last blank line that `next_filled` skipped."""

    @property
    def where(self) -> str:
        return f"line {self.number}: "

    def next(self) -> str | None:
        """Return the next line, or `None` at the end of the stream."""
        if not (line := self._file.readline(LONGEST_LINE + len("\r\n"))):
            return None
        self.number += 1
        self._length = len(line)
        if not line.isascii() and (undecoded := _UNDECODED.search(line)):
            byte = ord(undecoded[0]) - 0xDC00
            raise refusal(f"{self.where}byte {byte:#04x} is not UTF-8; save the file as UTF-8 text")
        if len(line.removesuffix("\n").removesuffix("\r")) > LONGEST_LINE:
            raise refusal(f"{self.where}more than {LONGEST_LINE:,} characters", LongLineError)
        return line.rstrip(WHITESPACE)

    def next_filled(self) -> str | None:
        """Return the next line that is not blank, or `None` at the end of the stream.

        A byte-order mark is removed from any line, since several files may have been concatenated.
        """
        skipped = 0
        while (line := self.next()) is not None:
            if line := line.removeprefix("\ufeff"):
                break
            skipped += self._length
            self.blank_width = self._length - 1
            if skipped > LONGEST_LINE:
                raise refusal(f"{self.where}more than {LONGEST_LINE:,} characters of blank lines")
        return line


def quoted(line: str) -> str:
    """Return the start of a line in quotes, for an error message."""
    return f"'{for_terminal(line[:20])}{'…' if line[20:] else ''}'"


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def text_of(characters: NDArray[np.uint8] | NDArray[np.uint16]) -> str:
    """Return text with one line for each row of code points."""
    ended = np.pad(characters, [(0, 0), (0, 1)], constant_values=ord("\n"))
    return ended.tobytes().decode("ascii" if ended.itemsize == 1 else "utf-16")


def spelled(numbers: NDArray[np.uint8] | NDArray[np.bool], alphabet: str) -> NDArray[np.uint8]:
    """Replace each number with the character at that index in an ASCII alphabet."""
    table = alphabet.encode().ljust(256)
    return np.frombuffer(numbers.tobytes().translate(table), np.uint8).reshape(numbers.shape)
