"""Lists of names, as messages show them."""

from mazemark_common.text import for_terminal

_MOST_SHOWN = 6


def listed(names: list[str]) -> str:
    """Join the first few names, made safe to print, and count the rest."""
    more = f" and {len(names) - _MOST_SHOWN} more" if len(names) > _MOST_SHOWN else ""
    return ", ".join(map(for_terminal, names[:_MOST_SHOWN])) + more


def counted(names: list[str], noun: str) -> str:
    return f"{len(names)} {noun}{'' if len(names) == 1 else 's'}: {listed(names)}"
