"""Validation of an argument that must be one of several names."""

from collections.abc import Collection


def check_choice(what: str, name: object, names: Collection[str]) -> None:
    if name not in names:
        raise ValueError(f"{what} is {name!r}, but must be one of {', '.join(names)}")
