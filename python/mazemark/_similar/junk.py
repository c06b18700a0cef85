"""Find dead code ("junk"), so that two copies with different junk still match.

An assignment to plain variables is needed only if a needed statement reads one of them. An `if` or
a loop is needed only if it holds a needed statement. All others are needed.
"""

import ast
from collections import defaultdict

from .shapes import Shaper
from .statements import FUNCTIONS, LOOPS, Statement


def junk_among(statements: list[Statement], shapers: list[Shaper]) -> set[int]:
    in_functions: set[int | None] = set()
    setters: dict[str, list[int]] = defaultdict(list)
    junk, needed = set(), []
    for index, (node, _, _, parent) in enumerate(statements):
        if parent in in_functions or isinstance(node, FUNCTIONS):
            in_functions.add(index)
        if parent in in_functions and _has_no_effect(node):
            junk.add(index)
            for name in shapers[index].bound:
                setters[name].append(index)
        else:
            needed.append(index)
    for index in needed:  # the list grows during the loop
        wanted = [setter for name in shapers[index].read for setter in setters.pop(name, ())]
        for other in *wanted, statements[index].parent:
            if other is not None and other in junk:
                junk.remove(other)
                needed.append(other)
    return junk


def _has_no_effect(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()]) | ast.AugAssign(ast.Name()) | ast.If() | ast.Pass():
            return True
    return isinstance(node, LOOPS)
