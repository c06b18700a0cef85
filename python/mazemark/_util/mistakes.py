"""Reporting all the mistakes in a file at once, so that one round of edits fixes them."""

from mazemark_common.text import for_terminal

from .errors import GraderError, ListError

_MOST_LISTED = 50


class Mistakes(list[str]):
    def raise_any(self) -> None:
        found = list(dict.fromkeys(self))
        if len(found) == 1:
            raise GraderError(found[0])
        if found:
            lines = [f"  {for_terminal(line)}" for line in found[:_MOST_LISTED]]
            more = f", of which these are the first {_MOST_LISTED}" * (len(found) > _MOST_LISTED)
            raise ListError("\n".join([f"there are {len(found)} mistakes{more}:", *lines]))
