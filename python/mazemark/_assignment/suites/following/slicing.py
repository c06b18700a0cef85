"""Recording the statements that a test runs, and picking those that one assertion needs."""

import ast
from dataclasses import dataclass, field

from .assertions import Side
from .leeway import Check, Finding, results_in
from .symbols import Budget, Own, Variable, effects_of, is_own, walk_through
from .writing import MOST_STATEMENTS, case_text, is_unknown

_LONGEST_HISTORY = 2 * MOST_STATEMENTS  # some statements are later joined or left out


@dataclass(eq=False)
class _History:
    """Variables that have occurred in the same statement, and so may refer to each other."""

    variables: set[Variable] = field(default_factory=set)
    statements: set[int] = field(default_factory=set)


class Trace:
    """The statements of one run of a test, with its loops unrolled and its helpers inlined."""

    def __init__(self, budget: Budget) -> None:
        self.statements: list[ast.stmt] = []
        self.findings: list[Finding] = []
        self.is_spoilt = False
        """True if the test uses something that a case must not, such as a mock or a file."""
        self._budget = budget
        self._histories: dict[Variable, _History] = {}
        self._passed_to: dict[Variable, str] = {}
        self._unexplained: set[int] = set()

    def continued(self) -> "Trace":
        """Return the trace of a notebook's next cell, which starts with this one's variables."""
        self._budget.spend(len(self.statements))
        trace = Trace(self._budget)
        trace.statements, trace._passed_to = self.statements.copy(), self._passed_to.copy()
        for history in set(self._histories.values()):
            copy = _History(history.variables.copy(), history.statements.copy())
            trace._histories |= dict.fromkeys(copy.variables, copy)
        trace._unexplained = {
            n for n in self._unexplained if not any(map(is_unknown, ast.walk(self.statements[n])))
        }
        return trace

    def side_of(self, node: ast.expr) -> Side:
        is_passed = not self._passed_to.keys().isdisjoint(self._variables(node))
        return Side.OWN if is_own(node) else Side.PASSED if is_passed else Side.GIVEN

    def is_untouched(self, variable: Variable) -> bool:
        return len(self._history_of({variable})) <= (0 if variable.is_constant else 1)

    def run(self, statement: ast.stmt, *, is_action: bool = False) -> None:
        """Record a statement.

        An action may change the module's state, so later cases include it. That stops once an
        assertion has examined one of its variables, which explains what the action was for.
        """
        number, variables = len(self.statements), self._variables(statement)
        self.statements.append(statement)
        histories = {self._histories.get(v) or _History({v}) for v in variables}
        merged = max(histories, key=lambda each: len(each.variables), default=_History())
        for other in histories - {merged}:
            merged.variables |= other.variables
            merged.statements |= other.statements
            self._histories |= dict.fromkeys(other.variables, merged)
        self._histories |= dict.fromkeys(variables, merged)
        if len(merged.statements) <= _LONGEST_HISTORY:
            merged.statements.add(number)
        if is_action:
            self._unexplained.add(number)
        functions = [node.id for node in ast.walk(statement) if isinstance(node, Own)]
        functions += (self._passed_to[v] for v in variables if v in self._passed_to)
        if functions:
            self._passed_to |= dict.fromkeys(variables, functions[0])

    def check(self, check: Check, since: int | None = None) -> None:
        """Record an assertion. Any statement from number `since` on may be the one to raise."""
        history = self._history_of(self._variables(check.subject))
        # `x = round(s.pop()); assert x == 3` is read as one assertion, which must pop only once.
        calls = {node for node in ast.walk(check.subject) if isinstance(node, ast.Call)}
        read = {n for n in history if not calls.isdisjoint(self._nodes(self.statements[n]))}
        is_short, text = len(history) + len(self._unexplained) <= _LONGEST_HISTORY, ""
        if check.asked and is_short and read <= {max(history, default=0)}:
            needed = sorted((history | self._unexplained) - read)
            earlier = [self.statements[n] for n in needed if since is None or n < since]
            guarded = [self.statements[n] for n in needed[len(earlier) :]]
            text = case_text(earlier, [*guarded, ast.Expr(check.asked)], self._budget)
        self.findings.append(Finding(check, list(results_in(check, self._passed_to)), text))
        self._unexplained -= history
        for effect in () if check.raises or read else effects_of(check.subject):
            self.run(ast.Expr(effect))

    def _nodes(self, node: ast.AST) -> list[ast.AST]:
        nodes = list(ast.walk(node))
        self._budget.spend(len(nodes))
        return nodes

    def _variables(self, node: ast.AST) -> set[Variable]:
        """Return the mutable variables whose values `node` may read or change."""
        self._budget.spend(sum(1 for _ in walk_through(node)))
        nodes = walk_through(node, only_constants=True)
        return {each for each in nodes if isinstance(each, Variable) and not each.is_immutable}

    def _history_of(self, variables: set[Variable]) -> set[int]:
        histories = filter(None, map(self._histories.get, variables))
        return {number for history in set(histories) for number in history.statements}
