"""The settings and provided files that an assignment needs for its test suites."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from importlib.machinery import PathFinder

from ..._core import refusals
from ..._core.source import STANDARD_MODULES, imported_files, parse, source_text, words_in
from ..._core.suites.plans import Plan, read_plan
from ..._core.verdicts import Test
from ..._util.errors import GraderError
from ..feeds import SuiteFeed
from ..paths import matching
from ..scheme import SCHEME_FILE, Scheme
from .cutting import only_for_secret_tests
from .files import python_in

# These take longer to import than most suites take to run, and importing them starts nothing.
_WORTH_PRELOADING = "unittest.mock", "numpy", "pandas"
_RUNNER_NEEDS = {"pytest": ["pytest"], "unittest": ["unittest"], "doctest": ["doctest"]}
_THREADS = {"threading", "concurrent", "asyncio"}


def _plans(suites: Sequence[SuiteFeed]) -> Iterator[Plan]:
    return (feed.plan(path) for feed in suites for path in feed.files)


def companions(suites: Sequence[SuiteFeed]) -> set[str]:
    return {name for feed in suites for path in feed.files for name in feed.companions(path).files}


def preloaded(suites: Sequence[SuiteFeed]) -> tuple[str, ...]:
    names = ["ast", "random", "shutil", "typing"]  # for `inside/suites/`
    for plan in _plans(suites):
        names += _RUNNER_NEEDS.get(plan.runner, ())
        names += (name for name in _WORTH_PRELOADING if name in plan.imports)
        names += plan.plugins
    return tuple(dict.fromkeys(names))


def telling_words(suites: Sequence[SuiteFeed]) -> tuple[str, ...]:
    """Return the words in the tests that make the sandbox add a hook, or allow threads.

    No other word is included, since the result goes into the students' kit.
    """
    words = {w for plan in _plans(suites) for code in plan.sources.values() for w in words_in(code)}
    words &= {*refusals.WORTH_WRAPPING, *refusals.WORTH_AUDITING, *_THREADS, "getsource"}
    return (*sorted(words), "setitimer") if suites else ()  # a test may set its own time limit


@lru_cache(64)
def code_of_plan(text: str) -> str:
    """Return all the code that a plan runs, as one program that imports the student's module."""
    plan = read_plan(text)
    start = [] if "" in plan.sources else [f"from {plan.modules[0]} import *"]
    return "\n".join([*start, *filter(parse, python_in(plan.runner, plan.sources))])


def open_companions(suites: Sequence[SuiteFeed], tests: Sequence[Test]) -> set[str]:
    """Return the files that public tests need. Raise `GraderError` if one holds a secret."""
    feeds, names = {feed.name: feed for feed in suites}, set[str]()
    abouts = [(test.group, test.rules.suite) for test in tests if test.rules.suite]
    with_secrets = {about.file for _, about in abouts if not about.is_public}
    for group, about in {(g, a.file): (g, a) for g, a in abouts if a.is_public}.values():
        needed = feeds[group].public_companions(about)
        for name in sorted(needed & with_secrets):
            raise GraderError(
                f"the public tests in {about.file} need {name}, which holds secret tests. Move what"
                " they need into a file of its own, or make them secret"
            )
        names |= needed
    # A file that a secret test names stays secret, even if a public test names its folder.
    public_files = {about.file for _, about in abouts if about.is_public}
    by_name = {
        (path in public_files, name)
        for feed in suites
        for path in feed.files
        for name in feed.companions(path).named
    }
    return {name for name in names if (True, name) in by_name or (False, name) not in by_name}


def refuse_secrets_in_open_helpers(
    scheme: Scheme, suites: Sequence[SuiteFeed], tests: Sequence[Test]
) -> None:
    """Refuse a helper that students get whole, if it has data that only secret tests use."""
    settled = {*matching(scheme.files, scheme.handed_out)}
    # What the model imports is a library for students, whichever tests use it.
    everything = scheme.files | scheme.model_files
    settled.update(imported_files(scheme.modules, everything, everything.__getitem__))
    names = sorted(name for name in open_companions(suites, tests) - settled if name[-3:] == ".py")
    helpers = {name: tree for name in names if (tree := parse(source_text(scheme.files[name])))}

    def trees(plans: Iterable[Plan]) -> Iterator[ast.Module]:
        codes = (code for plan in plans for code in python_in(plan.runner, plan.sources))
        return filter(None, map(parse, codes))

    if not helpers:
        return
    public = {test.trial.fed for test in tests if test.rules.suite and test.rules.suite.is_public}
    # A secret test may reach an open helper through a helper of its own.
    others = {name for name in companions(suites) if name[-3:] == ".py"} - {*helpers, *settled}
    whole = [*trees(_plans(suites)), *filter(None, (parse(scheme.files[name]) for name in others))]
    for path, name in only_for_secret_tests(helpers, trees(map(read_plan, public)), whole):
        raise GraderError(
            f"only secret tests use `{name}` in {path}, but public tests need that file, so"
            f" students could read it. Move `{name}` to a file that only secret tests use. If"
            f" students may see it, list {path} under `handed_out` in {SCHEME_FILE}, which"
            " `mazemark init` can write"
        )


def libraries_of(tests: Sequence[Test]) -> list[str]:
    """Return the import names of the installed libraries that these tests need."""
    names: list[str] = []
    for plan in map(read_plan, {test.trial.fed for test in tests if test.rules.suite}):
        own = {part.removesuffix(".py") for name in plan.own_files for part in name.split("/")}
        own.update(module.partition(".")[0] for module in plan.modules)
        used = *_RUNNER_NEEDS.get(plan.runner, ()), *plan.plugins, *plan.imports
        names += {name.partition(".")[0] for name in used} - own - STANDARD_MODULES
    return sorted(name for name in set(names) if PathFinder.find_spec(name))
