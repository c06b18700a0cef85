"""Reading the marker's own text files."""

from pathlib import Path

from mazemark_common.files import read_file

from .errors import GraderError


def read_text(
    path: Path, most_bytes: int, encoding: str = "UTF-8", advice: str = "save the file as UTF-8"
) -> str:
    """Read a text file of limited size. `advice` is added to the error if it cannot be decoded."""
    content = read_file(path, most_bytes)
    if len(content) > most_bytes:
        raise GraderError(f"{path}: more than {most_bytes:,} bytes")
    return decoded(content, path, encoding, advice)


def decoded(
    content: bytes, path: object, encoding: str = "UTF-8", advice: str = "save the file as UTF-8"
) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise GraderError(f"{path}, line {line}: not {encoding}; {advice}") from None
    except (LookupError, ValueError):
        raise GraderError(f"{path} cannot be read as {encoding!r}: unknown encoding") from None


def plain(text: str) -> str:
    """Remove any byte-order mark, and make the line ends LF."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
