"""The Jinja environment, which escapes all text that comes from users."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from mazemark_common.text import for_terminal


def templates(*packages: str) -> Environment:
    """Return an environment with the templates of these packages and of this one."""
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
    """Spell out control characters, in case a page is read in a terminal."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return "\n".join(for_terminal(line.expandtabs()) for line in value.split("\n"))
