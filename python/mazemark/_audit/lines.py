"""Finding the statements that no test runs, and that are worth a lecturer's attention."""

import ast
import re
from collections.abc import Iterator

from .._core.source import parse, source_text
from .._core.verdicts import Suspect
from .report import Unrun
from .running import Tripwire
from .subject import Subject
from .survivors import Survivors

_GUARD = re.compile(r"__main__|TYPE_CHECKING")
_NO_COVER = re.compile(r"#\s*pragma:\s*no cover")


def unrun_lines(subject: Subject, survivors: Survivors) -> Iterator[Unrun]:
    """Yield the first statement of each stretch that no test runs."""
    solution = subject.solution
    excused = {Suspect(n, line) for n in solution.mutated for line in _excused(solution.files[n])}
    wires = [mutant for mutant in survivors.confirmed if isinstance(mutant, Tripwire)]
    unrun: set[ast.AST] = {wire.site.node for wire in wires}
    for wire in sorted(wires, key=lambda wire: wire.site.line):
        node, parent, field, _, line, _ = wire.site
        block = getattr(parent, field)
        _, *around = (old for old, _ in subject.instrumenter.mutated(wire))
        is_first = unrun.isdisjoint([*block[: block.index(node)], *around])
        miss = survivors.missed.get(wire)
        # A built-in assignment's solution does more than the assignment asks for.
        matters = miss or (subject.scheme.has_model and wire not in survivors.declined)
        if is_first and matters and line not in excused:
            example = (miss.witness.text, miss.witness.doubt) if miss else (None, "")
            yield Unrun(*subject.place(line), ast.unparse(node).partition("\n")[0], *example)


def _excused(source: bytes) -> Iterator[int]:
    """Yield the lines that only run as a script, and those marked `# pragma: no cover`."""
    tree, lines = parse(source) or ast.Module([], []), source_text(source).split("\n")
    guards = [n for n in tree.body if isinstance(n, ast.If) and _GUARD.search(ast.unparse(n.test))]
    named = {n.id for guard in guards for n in ast.walk(guard) if isinstance(n, ast.Name)}
    for node in (n for n in ast.walk(tree) if isinstance(n, ast.stmt | ast.ExceptHandler)):
        is_a_main = isinstance(node, ast.FunctionDef) and node.name in named and _is_a_main(node)
        if node in guards or is_a_main or _NO_COVER.search(lines[node.lineno - 1]):
            yield from range(node.lineno, (node.end_lineno or 0) + 1)


def _is_a_main(function: ast.FunctionDef) -> bool:
    return function.name == "main" or not function.args.args
