"""Deciding which provided files students may see, in a kit, a public test or a hunt.

A Python file is open to students unless only secret cases name it. Any other file is open if
anything that students may see names it. The keys `handed_out` and `secret_files` settle the rest.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from .._core.source import module_file, source_text
from .._core.verdicts import IMPORT_TEST, Test
from .._util.errors import GraderError
from .paths import matching
from .scheme import SCHEME_FILE
from .suites.files import without_hidden_tests
from .suites.setting_up import companions, open_companions

if TYPE_CHECKING:
    from .assignment import Assignment

KIT_SEED = 0x6B6974  # a seed that no lecturer would choose for the secret cases
_MOST_INPUTS, _HUNTS = 2_000, 10
TO_HAND_OUT = f"If students may see it, list it under `handed_out` in {SCHEME_FILE}"


class Division(NamedTuple):
    withheld: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    """The Python files that are open only because no secret case names them."""
    unsettled: tuple[str, ...] = ()
    """The other files that only the model or such code names. Right code may or may not need them
    in a test that students see, so either guess could be wrong."""


def kit_size(assignment: "Assignment") -> int:
    """Return how many generated inputs a kit has by default: as many as a few hunts try."""
    return min(_MOST_INPUTS, _HUNTS * assignment.hunt_size)


def divide_provided_files(assignment: "Assignment", tests: Sequence[Test]) -> Division:
    """Decide which provided files to withhold. Raise `GraderError` if that would be a guess."""
    scheme = assignment.scheme
    public = [test.trial.input for test in tests if assignment.is_public(test.case)]
    secret = [test.trial.input for test in tests if not assignment.is_public(test.case)]
    has_open_tests, at_import = public or assignment.can_hunt, assignment.command_of(IMPORT_TEST)
    shows_the_import = at_import.imports and not at_import.only_compiles
    if not (assignment.provided and (has_open_tests or shows_the_import)):
        return Division()

    files = _Provided(assignment)
    handed_out = {*matching(assignment.provided, scheme.handed_out)}
    prelude = assignment.setup(confined=False).prelude
    runs = (group.run for group in scheme.tested.values())
    in_open = handed_out | files.reached_by([*public, *runs, prelude, *files.sources(handed_out)])
    in_open |= (for_public_suites := open_companions(assignment.suites, tests))
    has_own_inputs = assignment.can_hunt and not assignment.derives
    if has_own_inputs and not in_open.issuperset(files.names):
        in_open |= files.reached_by(_generated_inputs(assignment))
    kept_secret = {*matching(assignment.provided, scheme.secret_files)}
    for name in sorted(kept_secret & (handed_out | files.named_in(public) | for_public_suites)):
        raise GraderError(
            f"{SCHEME_FILE}: `secret_files` lists {name}, but it is in `handed_out` too, or a"
            " public test names it"
        )
    in_open -= kept_secret
    in_secret = files.reached_by(secret) | (companions(assignment.suites) - in_open) | kept_secret
    code = [name for name in files.names if name.endswith(".py") and name not in in_secret]
    model = (without_hidden_tests(source_text(file)) for file in scheme.model_files.values())
    doubtful = {*code} - in_open
    unsettled = files.reached_by([*model, *files.sources(code)]) - in_open - doubtful - kept_secret
    shown = {*in_open, *doubtful, *unsettled, *map(module_file, scheme.modules)}
    withheld = set(assignment.provided) - shown
    unnamed = withheld.intersection(files.names) - in_secret
    if unnamed and has_open_tests and not scheme.has_model:
        raise GraderError(
            f"no case names the provided file {min(unnamed)}, and there is no `model` to show"
            f" whether the public ones need it. {TO_HAND_OUT}; or else list it under"
            " `secret_files`, or give the assignment a `model`"
        )
    return Division(*(tuple(sorted(names)) for names in (withheld, doubtful, unsettled)))


def _generated_inputs(assignment: "Assignment") -> Iterator[str]:
    """Yield the inputs that a kit would generate, except the secret ones."""
    for text in islice(assignment.hunting_ground(KIT_SEED), kit_size(assignment)):
        if assignment.has_own_answers:
            yield from (test.trial.input for test in assignment.open_tests(text))
        elif not any(assignment.holds_a_secret(group, text) for group in assignment.feeds):
            yield text


class _Provided:
    """The provided files that could be handed out, with a search for their names in text."""

    def __init__(self, assignment: "Assignment") -> None:
        self._files = (scheme := assignment.scheme).files
        never = {scheme.generator, *map(module_file, scheme.modules)}
        self.names = [name for name in assignment.provided if name not in never]
        self._namesakes = Counter(name.rpartition("/")[2] for name in assignment.provided)

    def sources(self, names: Iterable[str]) -> list[str]:
        return [source_text(self._files[name]) for name in names if name.endswith(".py")]

    def named_in(self, texts: Iterable[str]) -> set[str]:
        text = "\n".join(texts)
        return {name for name in self.names if self._is_named(name, text)}

    def reached_by(self, texts: Iterable[str]) -> set[str]:
        """Return the files that these texts name, and those that such code names in turn."""
        text, found = "\n".join(texts), set[str]()
        while more := self.named_in([text]) - found:
            found |= more
            text = "\n".join(self.sources(more))
        return found

    def _is_named(self, path: str, text: str) -> bool:
        """Return whether the text has a file's name, or its path if the name is not unique."""
        name = path.rpartition("/")[2]
        if name.removesuffix(".py") not in text:  # a quick check before the slower pattern
            return False
        for longer in (other for other in self._namesakes if name in other and other != name):
            text = text.replace(longer, " ")  # `sample-sales.csv` does not name `sales.csv`
        if self._namesakes[name] == 1:
            return bool(re.search(rf"(?<!\w){re.escape(name.removesuffix('.py'))}(?!\w)", text))
        spellings = [path]
        if name.endswith(".py"):
            module = path.removesuffix(".py").replace("/", ".")
            spellings += [module, " import ".join(module.rsplit(".", 1))]
        pattern = "|".join(map(re.escape, spellings))
        return bool(re.search(rf"(?<![\w/-])(\./)?({pattern})(?!\w)", text))
