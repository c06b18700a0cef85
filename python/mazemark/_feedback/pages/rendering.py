"""Templates in which users' text stays text."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mazemark_common.text import for_terminal


def templates(*packages: str) -> Environment:
    """Those of the packages, and those beside this module."""
    return Environment(
        loader=ChoiceLoader([PackageLoader(name) for name in (*packages, __package__ or "")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_visible,
    )


def _visible(value: object) -> object:
    """Spells out control characters, for whoever reads a page in a terminal."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return "\n".join(for_terminal(line.expandtabs()) for line in value.split("\n"))
