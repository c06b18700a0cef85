"""Normalise inputs, to tell whether showing one would give another away."""

Essence = tuple[str, ...]


def essence(text: str) -> Essence:
    """Return a key that is equal for inputs that differ only in spacing or kind of quotes."""
    lines = text.replace('"', "'").splitlines()
    return tuple(filter(None, ("".join(line.split()) for line in lines)))
