"""Whether showing one input would give another away."""


def essence(text: str) -> tuple[str, ...]:
    """The same for inputs that differ only in their spacing, or in their kind of quotes."""
    lines = text.replace('"', "'").splitlines()
    return tuple(filter(None, ("".join(line.split()) for line in lines)))
