"""A view of a flat listing as a tree of files and folders."""

from collections import defaultdict
from functools import cached_property

from . import names
from .listing import Entry, Kind
from .modules import Modules, module_at


class Item:
    """A file or a folder: the entries that have the same first `depth` parts."""

    def __init__(self, entries: list[Entry], depth: int = 0) -> None:
        self.entries, self._depth = entries, depth
        self.name = entries[0].parts[depth - 1] if depth else ""
        self.is_hidden = all(e.kind is Kind.HIDDEN and len(e.parts) == depth for e in entries)
        self.is_folder = any(e.kind is Kind.FOLDER or len(e.parts) > depth for e in entries)

    @property
    def parts(self) -> tuple[str, ...]:
        return self.entries[0].parts[: self._depth] if self._depth else ()

    @property
    def stem(self) -> str:
        """Return the name of the student whose work this would be."""
        is_file = not self.is_folder and self.entries[0].kind is Kind.FILE
        return names.stem(self.name) if is_file else self.name

    @cached_property
    def all_children(self) -> list["Item"]:
        by_name = defaultdict(list)
        for entry in self.entries:
            if len(entry.parts) > self._depth:
                by_name[entry.parts[self._depth]].append(entry)
        return [Item(entries, self._depth + 1) for _, entries in sorted(by_name.items())]

    @cached_property
    def children(self) -> list["Item"]:
        return [child for child in self.all_children if not child.is_hidden]

    @cached_property
    def has_work(self) -> bool:
        """Return whether the item is or holds anything that may be code."""
        return any(
            entry.kind is Kind.SPECIAL
            or (entry.kind is Kind.FILE and names.may_be_code(entry.name))
            for entry in self.entries
        )

    def modules_held(self, modules: Modules) -> set[str]:
        """Return the modules whose files the item is or holds."""
        return {module for entry in self.entries if (module := module_at(entry.parts, modules))}

    def contents(self, file_name: str = "") -> list[Entry]:
        """Return a folder's files, named from inside it; or this file, named `file_name`."""
        return [
            entry._replace(parts=entry.parts[self._depth :] or (file_name or self.name,))
            for entry in self.entries
            if entry.kind in (Kind.FILE, Kind.SPECIAL)
        ]
