"""Recognise files that a system creates, such as `.DS_Store`, which are skipped silently."""

_NAMES = {"__MACOSX", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"}


def is_clutter(name: str) -> bool:
    return name in _NAMES or name.startswith("._")
