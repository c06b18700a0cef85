"""Feeds that give each case to the same code: as a file, or as standard input."""

import ast
from dataclasses import replace

from ..._core.answers import IMPORT, PROMPTS
from ..._core.program import indentable
from ..._core.runs import Command
from ..._core.source import module_file, parse
from .base import Feed


class _ProgramFeed(Feed):
    def _running(self, before: str = "") -> Command:
        """Return a command for the group's `run`, after the code `before`."""
        tree = parse(indentable(self.group.run))
        assert tree
        takes_all = bool(tree.body) and ast.unparse(tree.body[0]) == f"from {self.module} import *"
        tree = ast.Module([*ast.parse(before).body, *tree.body[takes_all:]], [])
        return Command(
            ast.unparse(tree) or "pass",
            module=self.module,
            borrows=None if takes_all else self.namespace.borrowing(tree),
            hides_import_output=not self._counts(IMPORT),
            hides_prompts=not self._counts(PROMPTS),
            collects=self._has_own_compare,
        )


class FileFeed(_ProgramFeed):
    """A feed that writes the case to a file, whose name the `run` code has as `INPUT`."""

    def command(self) -> Command:
        return self._running(before=f"INPUT = {self.input_name!r}")


class StdinFeed(_ProgramFeed):
    """A feed that gives the case as standard input to `run`, or else to the module as a script."""

    def command(self) -> Command:
        command = replace(self._running(), feed="stdin")
        if self.group.run:
            return command
        return replace(command, code="", borrows=None, script=(module_file(self.module),))

    def command_at_import(self) -> Command:
        if self.group.run:
            return super().command_at_import()
        return Command("", only_compiles=True)  # a script cannot be imported
