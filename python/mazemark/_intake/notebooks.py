"""Treat the Jupyter notebooks in a listing as Python files."""

from .._core import notebooks
from .._util.errors import GraderError
from .listing import Entry, Kind
from .modules import Modules, module_at


def is_notebook(entry: Entry) -> bool:
    return entry.kind is Kind.FILE and notebooks.is_notebook(entry.name)


def with_notebooks_read(entries: list[Entry], modules: Modules) -> list[Entry]:
    """Convert each notebook that is the only code, or whose module has no `.py` file."""
    code = [entry for entry in entries if entry.is_python or is_notebook(entry)]
    lacking = set(modules) - {module_at(entry.parts, modules) for entry in code if entry.is_python}
    is_lone = len(modules) == len(code) == 1
    return [
        as_python(entry)
        if is_notebook(entry) and (is_lone or module_at(entry.parts, modules) in lacking)
        else entry
        for entry in entries
    ]


def as_python(notebook: Entry) -> Entry:
    """Return an entry of the same name that reads as a script."""
    if notebook.size > notebooks.LARGEST_NOTEBOOK:
        most = notebooks.LARGEST_NOTEBOOK >> 20
        raise GraderError(f"{notebook.path} is larger than {most} MiB; clear its outputs")
    script = notebooks.as_script(notebook.read(), notebook.path)
    return notebook._replace(size=len(script), read=lambda: script, is_converted=True)
