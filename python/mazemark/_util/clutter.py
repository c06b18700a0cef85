"""Files that a system makes, never a person, and so are not worth a mention."""

_NAMES = {"__MACOSX", "__pycache__", ".DS_Store", "Thumbs.db", "desktop.ini"}


def is_clutter(name: str) -> bool:
    return name in _NAMES or name.startswith("._")
