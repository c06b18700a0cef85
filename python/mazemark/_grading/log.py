"""The log in a grading's folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mazemark_common.text import for_terminal

from .._util.errors import GraderError

LOG_FILE = "mazemark.log"


class SafeFormatter(logging.Formatter):
    """A log formatter that stops a student's text from forging a line or sending control codes."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return for_terminal(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(for_terminal, super().format(record).split("\n")))


class FolderLog(logging.Handler):
    """A log handler that holds lines until `start`, so that a refused command writes nothing."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.setFormatter(SafeFormatter("%(asctime)s %(levelname)s %(message)s"))
        self._path, self._has_started = folder / LOG_FILE, False
        self._held: list[str] = []

    def start(self) -> None:
        self._has_started = True
        self.flush()

    def emit(self, record: logging.LogRecord) -> None:
        self._held.append(self.format(record) + "\n")
        self.flush()

    def flush(self) -> None:
        if self._has_started and self._held:
            lines, self._held = self._held, []
            # A log that cannot be written is no reason to stop marking.
            with suppress(OSError), self._path.open("a", encoding="utf-8") as file:
                file.writelines(lines)


@contextmanager
def folder_log(folder: Path) -> Iterator[FolderLog]:
    log, handler = logging.getLogger("mazemark"), FolderLog(folder)
    log.addHandler(handler)
    try:
        yield handler
    except (GraderError, OSError) as error:
        log.warning("Stopped: %s", error)
        raise
    except Exception:
        log.exception("An internal error of the grader")
        handler.start()
        raise
    finally:
        log.removeHandler(handler)
