"""The file names that Windows and macOS cannot store, though a zip or a gradebook can."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Collection, Iterable

_SYSTEM: str = sys.platform
_DEVICE = r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *"
_NOT_ON_WINDOWS = re.compile(rf'(?i)[<>:"|?*\\\0-\x1f]|[. ](?:/|$)|(?:^|/){_DEVICE}(?:[./]|$)')
_LONGEST_ON_WINDOWS = 160  # a whole path has 259 characters, with the test's own folder


def unstorable(names: Iterable[str], first: Collection[str]) -> set[str]:
    """Return the relative paths that this system cannot store together in one folder.

    Both systems ignore case. Of two names that clash, the one in `first` stays, or else the one
    in lower case.
    """
    if _SYSTEM not in ("win32", "darwin"):
        return set()
    refused, files, folders = set(), set[str](), set[str]()
    for name in sorted(names, key=lambda name: (name not in first, name != name.lower(), name)):
        folded = unicodedata.normalize("NFD", name).lower()
        above = {folded[:at] for at, character in enumerate(folded) if character == "/"}
        clashes = folded in files or folded in folders or not files.isdisjoint(above)
        if clashes or (_SYSTEM == "win32" and not _suits_windows(name)):
            refused.add(name)
        else:
            files.add(folded)
            folders |= above
    return refused


def _suits_windows(name: str) -> bool:
    return len(name) <= _LONGEST_ON_WINDOWS and not _NOT_ON_WINDOWS.search(name)
