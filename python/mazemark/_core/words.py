"""The words in a submission's code, which limit what it can import or call."""

from .runs import Files, Setup
from .source import source_text, words_in


def words_of(setup: Setup, files: Files) -> frozenset[str]:
    """Return the words of the code that tests run. Strings count, since `__import__` takes one."""
    own = (source_text(content) for name, content in files.items() if name.endswith(".py"))
    commands = (command.code for command in setup.commands.values())
    return frozenset(words_in("\n".join([*own, *commands, setup.prelude, *setup.suite_words])))
