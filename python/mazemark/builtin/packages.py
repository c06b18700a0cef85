"""Copying a library into a submission, because tests cannot import the installed one."""

from importlib.resources import files
from pathlib import Path


def sources_of(package: str) -> dict[str, bytes]:
    """Return a package's Python files, renamed to `reference`, and those of `mazemark_common`."""
    found = {}
    for name, folder in (package, "reference"), ("mazemark_common", "mazemark_common"):
        root = Path(str(files(name)))
        for path in sorted(root.rglob("*.py")):
            found[f"{folder}/{path.relative_to(root).as_posix()}"] = path.read_bytes()
    return found
