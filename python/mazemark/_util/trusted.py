"""Remember the code and sites that the user trusts, each as an empty file named by its digest."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from click import get_app_dir

_VERSION = 1
_in_this_process: set[Path] = set()


def is_trusted(kind: str, content: bytes) -> bool:
    path = _path(kind, content)
    return path in _in_this_process or os.path.exists(path)


def trust(kind: str, content: bytes) -> None:
    _in_this_process.add(path := _path(kind, content))
    with suppress(OSError):  # with no home to write in, the user is asked again next time
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch()


def _path(kind: str, content: bytes) -> Path:
    name = f"{kind}-{hashlib.sha256(content).hexdigest()}"
    return Path(get_app_dir("mazemark"), f"trusted-{_VERSION}", name)
