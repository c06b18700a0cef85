"""Whether showing one input would give another away."""

Essence = tuple[str, ...]


def essence(text: str) -> Essence:
    """Return what is the same for inputs that differ only in spacing, or in the kind of quotes."""
    lines = text.replace('"', "'").splitlines()
    return tuple(filter(None, ("".join(line.split()) for line in lines)))
