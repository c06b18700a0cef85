"""Make safe file names for submissions, and sort, store and show paths."""

import hashlib
import os
import re


def file_stem(submission: str) -> str:
    """Return a name that is safe on any system, and unique even where case is ignored."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_]{0,59}", submission):
        return submission
    readable = re.sub(r"[^A-Za-z0-9]+", "_", submission).strip("_")[:60] or "submission"
    return f"{readable}-{hashlib.sha256(submission.encode()).hexdigest()[:10]}"


def natural(name: str) -> list[str]:
    """Return a key that sorts `maze_9` before `maze_10`."""
    return [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


def absolute(path: str | os.PathLike[str]) -> str:
    """Return the absolute path, with links resolved, as text that can be stored."""
    return os.path.realpath(path).encode(errors="backslashreplace").decode()


def shown(path: str) -> str:
    """Shorten an absolute path that lies in the current folder."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))
