"""Finding the marks that programs would get without doing any of the work.

Calls and suites are marked on real programs, whose functions always give one answer. For any other
test, the constant program is simulated: the model's run on one fixed case is judged against every
case.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence

from .._core.answers import Answer
from .._core.notebooks import runnable
from .._core.runs import Files
from .._core.source import parse
from .._core.verdicts import Passed, Test
from .literals import literal_of
from .subject import Subject


class CheapProgram:
    def __init__(
        self, subject: Subject, title: str, known: Sequence[Test] = (), *, recalls: bool = False
    ) -> None:
        """Mark a program that always gives the commonest answer of the `known` tests.

        With `recalls`, it also passes each of those tests, as if their answers were hard-coded.
        """
        self._subject, self.title = subject, title
        self._recalled = {_question(test) for test in known if recalls}
        assignment, alike = subject.assignment, defaultdict(list)
        for test in (test for test in known if self._is_fed(test) and not test.answer.error):
            alike[self._program(test)].append(test)
        self._constants = {key: subject.observed[_commonest(some)] for key, some in alike.items()}
        calls = [test for test in known if not test.rules.suite and assignment.is_a_call(test)]
        calls += (call for test, call in subject.calls if test in known)
        self._files = dict.fromkeys(subject.solution.files, b"")
        if not all(map(self._is_fed, known)):
            self._files = subject.solution.files | self._constant_files(calls)
        passed = self.passed(subject.tests)
        self.mark = subject.mark(passed)
        self.has_full_marks = 0 < subject.full_marks == self.mark
        self.failed = [t for t, parts in zip(subject.tests, passed, strict=True) if not all(parts)]

    def passed(self, tests: Sequence[Test]) -> list[tuple[Passed, ...]]:
        subject = self._subject
        real = [t for t in tests if not (self._is_fed(t) and self._program(t) in self._constants)]
        verdicts = {run.test: run.verdict for run in subject.judged(self._files, real)}
        found: list[tuple[Passed, ...]] = []
        for test in tests:
            verdict = verdicts.get(test) or subject.verdict(
                test, self._constants[self._program(test)]
            )
            is_recalled = _question(test) in self._recalled
            found.append((True,) * len(verdict.passed) if is_recalled else verdict.passed)
        return found

    def _is_fed(self, test: Test) -> bool:
        return not (test.rules.suite or self._subject.assignment.is_a_call(test))

    def _program(self, test: Test) -> tuple[str, str]:
        """Return a key that is the same for groups that run the same program."""
        scheme = self._subject.scheme
        return scheme.module_of(test.group), scheme.groups[test.group].run

    def _constant_files(self, calls: Sequence[Test]) -> Files:
        by_function = defaultdict(list)
        for test in calls:
            by_function[_last_called(test.trial.input)].append(test)
        bodies = {name: _giving(_commonest(some).answer) for name, some in by_function.items()}
        files = {}
        for name in self._subject.solution.mutated:
            tree = parse(runnable(self._subject.solution.files[name])) or ast.Module([], [])
            for node in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
                node.body = ast.parse(bodies.get(node.name, "pass")).body
            files[name] = ast.unparse(tree).encode()
        return files


def cheap_programs(subject: Subject) -> list[CheapProgram]:
    programs = [
        CheapProgram(subject, "an empty program"),
        CheapProgram(subject, "a constant answer", subject.tests),
    ]
    if public := [test for test in subject.tests if subject.assignment.is_public(test.case)]:
        programs.append(
            CheapProgram(subject, "knowing only the public cases", public, recalls=True)
        )
    return programs


def _question(test: Test) -> tuple[str, str]:
    """Return a key that is the same for tests that ask the same question."""
    return test.group, test.case if test.rules.suite else test.trial.fed


def _commonest(tests: Iterable[Test]) -> Test:
    by_answer = defaultdict(list)
    for test in tests:
        by_answer[test.expected].append(test)
    return max(by_answer.values(), key=len)[0]


def _last_called(case: str) -> str:
    """Return the function that a case ends by calling, or "" if it ends in anything else."""
    match (parse(case) or ast.Module([], [])).body[-1:]:
        case [ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name)))]:
            return name
    return ""


def _giving(answer: Answer) -> str:
    """Return the body of a function that always gives this answer, as far as it can be written."""
    if answer.error:
        name = answer.raised_class.rpartition(".")[2]
        return f"raise {name if name.isidentifier() else 'Exception'}({answer.message!r})"
    return f"print(end={answer.output!r}); return {literal_of(answer.value) or None}"
