"""The standard streams of a command, which its caller may have closed."""

import errno
import os
import stat
import sys
from io import RawIOBase, TextIOWrapper
from typing import Any, NoReturn, TextIO

from .text import print_anything


def prepare_streams(*, needs_output: bool) -> None:
    """Gives each closed stream, which Python leaves as `None`, a stand-in.

    Reading closed input raises `OSError`, and so does writing to closed output if the command
    `needs_output`. Anything else that is written to a closed stream is dropped.
    """
    # Each takes the lowest free descriptor, so no later file or socket can get a standard one.
    if sys.stdin is None:
        _open_null()
        sys.stdin = _refusing("standard input")
    if sys.stdout is None:
        null = _open_null()
        sys.stdout = _refusing("standard output") if needs_output else _dropping(null)
    if sys.stderr is None:
        sys.stderr = _dropping(_open_null())
    print_anything()


def raise_if_pipe_closed(error: BaseException) -> None:
    """Raise `BrokenPipeError`, on which click ends quietly, if the output's reader has gone."""
    if isinstance(error, BrokenPipeError):
        raise error
    if sys.platform == "win32":
        is_nameless = isinstance(error, OSError) and not error.filename
        if is_nameless and error.args[:1] == (errno.EINVAL,) and stat.S_ISFIFO(os.fstat(1).st_mode):
            raise BrokenPipeError(errno.EPIPE, "the pipe is closed") from error


def _open_null() -> int:
    descriptor = os.open(os.devnull, os.O_RDWR)
    os.set_inheritable(descriptor, True)
    return descriptor


def _dropping(null: int) -> TextIO:
    return open(null, "w", errors="backslashreplace", closefd=False)


def _refusing(name: str) -> TextIO:
    # With no buffer, so that nothing is left to fail again when Python exits.
    return TextIOWrapper(_Closed(name), write_through=True)


class _Closed(RawIOBase):
    def __init__(self, name: str) -> None:
        self.name = name

    def readable(self) -> bool:
        return True

    def writable(self) -> bool:
        return True

    def _refuse(self, *_: Any) -> NoReturn:
        raise OSError(errno.EBADF, "the stream is closed", self.name)

    fileno = readinto = write = _refuse
