"""Files that take the place of a submission, so that tests can be tried with no model."""

import builtins
from collections.abc import Iterable

from ..._core.program import source
from ..._core.runs import Files
from ..._core.scopes import Names
from ..._core.source import module_file, parse


def stand_ins(codes: Iterable[str], modules: Iterable[str]) -> Files:
    """From each module, `import *` gives the names that the `codes` read and never bind."""
    files = [Names(tree) for tree in map(parse, codes) if tree]
    read = {read.node.id for names in files for read in names.reads if not names.bindings(read)}
    bound = {name for names in files for name in names.top.bindings}
    wanted = sorted(name for name in read - bound - {*dir(builtins)} if name[:2] != "__")
    code = source("stand_in_module", __package__) + f"\n__all__ = {wanted!a}\n"
    return {module_file(name): code.encode() for name in modules}
