"""Laying a library out inside a submission, since tests cannot import it where it is installed."""

from importlib.resources import files
from pathlib import Path


def sources_of(package: str) -> dict[str, bytes]:
    """Return a package's Python files under the name `reference`, and the plumbing that it uses."""
    found = {}
    for name, folder in (package, "reference"), ("mazemark_common", "mazemark_common"):
        root = Path(str(files(name)))
        for path in sorted(root.rglob("*.py")):
            found[f"{folder}/{path.relative_to(root).as_posix()}"] = path.read_bytes()
    return found
