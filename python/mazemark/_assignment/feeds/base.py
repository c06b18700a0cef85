"""What all feeds have in common."""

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

_shared_namespace = lru_cache(Namespace)  # a worker loads the assignment anew for each submission


class Topic(NamedTuple):
    """What a test is about. The model decides for each topic what is compared."""

    scope: str
    """A module, or a group."""
    function: str = ""
    is_direct: bool = True
    """Whether the case ends in a call of the function, and does nothing further with its value."""
    prints: bool = False
    """Whether the case itself calls `print`."""


class ModelAnswer(NamedTuple):
    """The right answer to one test, on every channel."""

    group: str
    text: str
    answer: Answer
    has_changed_arguments: bool = False
    may_print_a_prompt: bool = False
    is_raised_by_the_case: bool = False
    """Whether its error comes from the test's own code, with none of the model's running."""


class Habits(NamedTuple):
    """What the right answers of one topic have in common, as one group compares them."""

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
        """Return what runs each of the group's trials, unless a trial has its own."""

    def command_at_import(self) -> Command:
        """Return what shows whether the module can be loaded, and what it prints that counts."""
        return Command("pass", is_silent=not self._counts(IMPORT))

    def split(self, text: str) -> Iterator[tuple[int, str]]:
        """Yield a file's cases, each with its line's number, or with 0 if it is the whole file."""
        yield 0, text

    def trial(self, text: str, channels: Sequence[str] | None = None) -> Trial:
        """Return a trial that observes these channels, or all. A bad case is a `ValueError`."""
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
        """Return what is compared of one topic, where the group does not say.

        Unless `may_guess`, raise `ValueError` if the model's answers leave a doubt.
        """
        return [OUTPUT, FILES, STATUS] if self.scheme.has_model else [OUTPUT, FILES]

    def own_rules(self, text: str, rules: Rules) -> Rules:
        """Return a test's rules with what is particular to this feed."""
        return rules

    def _counts(self, channel: str) -> bool:
        """Tell whether prompts, or what is printed at import, are a part of the output."""
        if self.group.compare is not None:
            return channel in self.group.compare or (channel == PROMPTS and self.scheme.echo)
        if self._has_own_compare:  # which is given all that was printed
            return True
        return channel == PROMPTS and (self.scheme.echo or not self.scheme.has_model)
