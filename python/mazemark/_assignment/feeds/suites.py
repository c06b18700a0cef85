"""The feed for a course's own test suite. The hunt tries calls like those in its tests."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from importlib.metadata import entry_points

from ..._core.answers import ORDER, OUTPUT, VALUE, Rules, SuiteTest
from ..._core.runs import Command, Trial
from ..._core.source import imported_modules, parse, source_text
from ..._core.suites.plans import Plan, Runner, name_in
from ..suites.calls import SuiteCall, calls_in
from ..suites.companions import Companions, companions_of
from ..suites.files import SuiteFile, python_in, read_suite_file
from ..suites.shelves import stored_shelf, suite_paths
from ..suites.solutions import solutions_among
from .base import ModelAnswer
from .calls import CallFeed

# These would change the order of the tests, or start processes.
_UNWANTED_PLUGINS = "xdist", "random", "forked", "cov", "parallel", "reverse"


class SuiteFeed(CallFeed):
    @cached_property
    def files(self) -> dict[str, SuiteFile]:
        return self._files_of(self.name)

    def _files_of(self, group: str) -> dict[str, SuiteFile]:
        scheme = self.scheme
        paths = suite_paths(group, scheme.groups[group], stored_shelf(scheme, with_tests=True))
        return {path: read_suite_file(path, scheme.files[path]) for path in paths}

    def command(self) -> Command:
        return Command("", imports=False)

    def command_at_import(self) -> Command:
        """Import the module if all test files do so at their top. Else just compile it.

        The module may be a script, which cannot be imported.
        """
        if all(self._is_imported_by(file) for file in self.files.values()):
            return Command("pass", is_silent=True)
        return Command("", only_compiles=True)

    def _is_imported_by(self, file: SuiteFile) -> bool:
        imports = (node for node in file.tree.body if isinstance(node, ast.Import | ast.ImportFrom))
        top = "\n".join(map(ast.unparse, imports))
        return file.kind == "doctest" or self.module in imported_modules(top)

    def calls_of(self, test: SuiteTest) -> list[SuiteCall]:
        """Return the calls that a test makes to the module, as cases."""
        return self._calls.get((test.file, name_in(test.key)), [])

    @cached_property
    def _calls(self) -> dict[tuple[str, str], list[SuiteCall]]:
        scheme, found = self.scheme, defaultdict(list)
        suites = (name for name in scheme.tested if name not in scheme.with_cases)
        alike = (name for name in suites if scheme.module_of(name) == self.module)
        beside = tuple(file for name in alike for file in self._files_of(name).values())
        for path, file in self.files.items():
            for call in calls_in(file, self.module, beside):
                found[path, call.test].append(call)
        return dict(found)

    @cached_property
    def _calls_by_function(self) -> dict[str, list[SuiteCall]]:
        found = defaultdict(list)
        for call in (call for calls in self._calls.values() for call in calls):
            found[self.topic(call.text).function].append(call)
        return dict(found)

    def _calls_like(self, text: str) -> list[SuiteCall]:
        return self._calls_by_function.get(self.topic(text).function, [])

    def trial(self, text: str, channels: Sequence[str] | None = None) -> Trial:
        trial = super().trial(text, channels)
        return replace(trial, own=trial.own or super().command())

    def default_channels(self, answers: Sequence[ModelAnswer], *, may_guess: bool) -> list[str]:
        prints = all(call.prints for call in self._calls_like(answers[0].text))
        return [VALUE, OUTPUT] if prints else [VALUE]

    def own_rules(self, text: str, rules: Rules) -> Rules:
        """Return rules as loose as those of the loosest test that calls the same function."""
        calls = self._calls_like(text)
        return replace(
            super().own_rules(text, rules),
            tolerance=max((call.tolerance or 0 for call in calls), default=0) or None,
            ignore=(ORDER,) if any(call.is_unordered for call in calls) else (),
            error_by="class",
        )

    def trial_for(self, text: str, rules: Rules) -> Trial:
        if not (test := rules.suite):
            return super().trial_for(text, rules)
        whole = self.survey_trial(test.file, test.key, test.allowed, text)
        if not test.is_public:
            return whole
        plan = self._plan_text(test.file, test.secret_lines, test.allowed)
        whole_if_needed = whole if test.is_beside_secrets else None
        return Trial(self.name, text, prepared=plan, step=test.key, whole=whole_if_needed)

    def survey_trial(
        self, path: str, step: str, allowed: tuple[str, ...] | None = None, text: str = ""
    ) -> Trial:
        """Return the trial of one step, with all the file's tests and all the provided files."""
        plan = self._plan_text(path, None, allowed)
        return Trial(self.name, text, prepared=plan, has_withheld_files=True, step=step)

    def companions(self, path: str, secret_lines: tuple[int, ...] | None = None) -> Companions:
        """Return the files that a test file needs, or with `secret_lines`, its public tests."""
        if (key := (path, secret_lines)) not in self._companions:
            file, shelf = self.files[path], stored_shelf(self.scheme)
            codes = python_in(file.kind, self._sources(path, secret_lines))
            self._companions[key] = companions_of(
                path, codes, shelf, is_python=file.kind == "python"
            )
        return self._companions[key]

    def public_companions(self, test: SuiteTest) -> frozenset[str]:
        """Return the files that a file's public tests need.

        A file that only secret tests name stays secret, even if a public test names its folder.
        """
        public, whole = self.companions(test.file, test.secret_lines), self.companions(test.file)
        return public.named | (public.swept - whole.named)

    def plan(
        self,
        path: str,
        secret_lines: tuple[int, ...] | None = None,
        allowed: tuple[str, ...] | None = None,
    ) -> Plan:
        file, companions = self.files[path], self.companions(path, secret_lines)
        sources, runner = self._sources(path, secret_lines), self._runner(file)
        helper_code = self.helper_code(companions)
        texts = [*sources.values(), *helper_code]
        return Plan(
            runner,
            path,
            sources,
            modules=list(dict.fromkeys([self.module, *self.scheme.modules])),
            own_files=sorted(companions.named),
            imports=sorted(companions.imports - {*self.scheme.modules}),
            allowed=None if allowed is None else list(allowed),
            settings=companions.settings,
            plugins=list(_plugins("\n".join(texts))) if runner == "pytest" else [],
            helpers=sorted({name for code in helper_code for name in _asserting(code)}),
            doctest_flags=file.doctest_flags,
            cells=[cell.name for cell in file.cells],
            graded=list(file.points),
        )

    def solutions(self, path: str, secret_lines: tuple[int, ...] | None = None) -> list[str]:
        """Return the helper files that hold a solution for the tests to compare with."""
        names = (name for name in self.companions(path, secret_lines).named if name.endswith(".py"))
        helpers = {name: source_text(self.scheme.files[name]) for name in sorted(names)}
        tests = python_in(self.files[path].kind, self.files[path].sources)
        return solutions_among(helpers, tests, list(self.scheme.modules))

    def helper_code(self, companions: Companions) -> list[str]:
        names = (n for n in companions.named if n.endswith(".py") or n == companions.settings)
        return [source_text(self.scheme.files[name]) for name in sorted(names)]

    def _sources(self, path: str, secret_lines: tuple[int, ...] | None) -> dict[str, str]:
        file = self.files[path]
        return file.sources if secret_lines is None else file.public_sources(secret_lines)

    def _runner(self, file: SuiteFile) -> Runner:
        if file.kind != "python":
            return file.kind
        is_plain = file.is_for_unittest and not self.companions(file.path).has_conftest
        return "unittest" if is_plain else "pytest"

    def _plan_text(
        self, path: str, secret_lines: tuple[int, ...] | None, allowed: tuple[str, ...] | None
    ) -> str:
        if (key := (path, secret_lines, allowed)) not in self._plans:
            self._plans[key] = self.plan(*key).as_text()
        return self._plans[key]

    @cached_property
    def _companions(self) -> dict[object, Companions]:
        return {}

    @cached_property
    def _plans(self) -> dict[object, str]:
        return {}


def _asserting(code: str) -> Iterator[str]:
    for node in ast.walk(tree) if (tree := parse(code)) else ():
        if isinstance(node, ast.FunctionDef) and re.search(r"(?i)assert|fail", ast.unparse(node)):
            yield node.name


def _plugins(code: str) -> Iterator[str]:
    """Yield the installed pytest plugins whose names occur in the code, like `mock` in `mocker`."""
    for name, module in _installed_plugins():
        if name in code and not any(word in name for word in _UNWANTED_PLUGINS):
            yield module


@cache
def _installed_plugins() -> list[tuple[str, str]]:
    plugins = entry_points(group="pytest11")
    return sorted({(p.name.replace("pytest", "").strip("_-"), p.module) for p in plugins})
