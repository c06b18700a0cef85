"""The base class of all feeds, and the types that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..._core.answers import FILES, IMPORT, OUTPUT, PROMPTS, STATUS, Answer, Rules
from ..._core.runs import Command, Trial
from ..._core.source import module_file
from ..folder import text_of
from ..namespace import Namespace
from ..scheme import Scheme

_shared_namespace = lru_cache(Namespace)  # a worker reloads the assignment for each submission


class Topic(NamedTuple):
    """The subject of a test. The model's answers decide what is compared for each topic."""

    scope: str
    """The name of a module or of a group."""
    function: str = ""
    is_direct: bool = True
    """True if the case ends in a call of the function, and does nothing more with its value."""
    prints: bool = False
    """True if the case itself calls `print`."""


class ModelAnswer(NamedTuple):
    """The right answer to one test, on every channel."""

    group: str
    text: str
    answer: Answer
    has_changed_arguments: bool = False
    may_print_a_prompt: bool = False
    is_raised_by_the_case: bool = False
    """True if the error is raised by the test's own code, and not inside the model."""


class Habits(NamedTuple):
    """The rules by which one group compares one topic, and whether any of its answers raises."""

    rules: Rules
    raises: bool


class Feed(ABC):
    """One group's way of running a case."""

    def __init__(
        self, scheme: Scheme, name: str, input_name: str, *, has_own_compare: bool
    ) -> None:
        self.scheme, self.name, self.group = scheme, name, scheme.groups[name]
        self.module, self.input_name = scheme.module_of(name), input_name
        self._has_own_compare = has_own_compare

    @property
    def prelude(self) -> str:
        return text_of(self.scheme.files, self.scheme.prelude) if self.scheme.prelude else ""

    @cached_property
    def namespace(self) -> Namespace:
        scheme = self.scheme
        model = scheme.model_files.get(module_file(self.module))
        others = *scheme.modules, *(scheme.libraries or ())
        return _shared_namespace(self.module, model, self.prelude, others)

    @cached_property
    def stated_rules(self) -> Rules:
        """The rules that the group's keys give, before the model decides the rest."""
        group = self.group
        return Rules(
            channels=group.compare or (),
            ignore=group.ignore,
            lines=len(group.weights),
            tolerance=group.tolerance,
            exact_line_ends=group.exact_line_ends,
            error_by="class and message" if group.message else "class",
            check=group.check,
        )

    @abstractmethod
    def command(self) -> Command:
        """Return the command that runs the group's trials, unless a trial has its own."""

    def command_at_import(self) -> Command:
        """Return the command that checks that the module loads, and what it prints meanwhile."""
        return Command("pass", is_silent=not self._counts(IMPORT))

    def split(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield a file's cases with their line numbers. The number is 0 for a whole file."""
        yield 0, text

    def trial(self, text: str, channels: Sequence[str] | None = None) -> Trial:
        """Return a trial that observes `channels`, or all. Raise `ValueError` for a bad case."""
        return Trial(self.name, text)

    def trial_for(self, text: str, rules: Rules) -> Trial:
        """Return the trial of a test whose rules are settled."""
        return self.trial(text, rules.channels)

    def inputs_shown_by(self, text: str) -> Iterator[str]:
        """Yield a text, and each part of it that could be a test's whole input."""
        yield text

    def topic(self, text: str) -> Topic:
        return Topic(self.name)

    def default_channels(self, answers: Sequence[ModelAnswer], *, may_guess: bool) -> list[str]:
        """Return the channels to compare for one topic, if the group has no `compare` key.

        Raise `ValueError` if the model's answers leave that in doubt, unless `may_guess`.
        """
        return [OUTPUT, FILES, STATUS] if self.scheme.has_model else [OUTPUT, FILES]

    def own_rules(self, text: str, rules: Rules) -> Rules:
        """Return a test's rules, adjusted for this feed."""
        return rules

    def _counts(self, channel: str) -> bool:
        """Return whether prompts, or text printed at import, count as part of the output."""
        if self.group.compare is not None:
            return channel in self.group.compare or (channel == PROMPTS and self.scheme.echo)
        if self._has_own_compare:  # a custom `compare` is given everything that was printed
            return True
        return channel == PROMPTS and (self.scheme.echo or not self.scheme.has_model)
