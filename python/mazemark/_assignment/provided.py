"""The lecturer's files that are laid beside a submission."""

from .._core.runs import Files
from .._core.source import imported_modules
from .folder import matching
from .scheme import FolderScheme


def with_provided(files: Files, scheme: FolderScheme, commands: list[str]) -> Files:
    """`commands` is the code that the tests run, which may import some of them."""
    files = files | {name: scheme.files[name] for name in matching(scheme.files, scheme.provided)}
    optional = set(matching(scheme.files, scheme.if_imported)) - files.keys()
    unread = [*map(str.encode, commands), files[f"{scheme.module}.py"]] if optional else []
    seen = {scheme.module}
    while unread:
        for module in imported_modules(unread.pop()) - seen:
            seen.add(module)
            name = f"{module}.py"
            if name in optional:
                files[name] = scheme.files[name]
            if name in files:
                unread.append(files[name])
    return files
