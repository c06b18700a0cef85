"""The words that a submission has, which bound what it can ask for."""

import re

from .runs import Files, Setup


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def words_of(setup: Setup, files: Files) -> frozenset[str]:
    """Of the code that its tests run. Strings count too, since `__import__` takes one."""
    own = (text.decode(errors="replace") for name, text in files.items() if name.endswith(".py"))
    commands = (command.code for command in setup.commands.values())
    return frozenset(words_in("\n".join([*own, *commands, setup.prelude])))
