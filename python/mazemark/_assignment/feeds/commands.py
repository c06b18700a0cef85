"""The feed for transcripts, in which a case is a shell command."""

from collections.abc import Sequence
from dataclasses import replace

from ..._core.answers import ALL_WHITESPACE, FILES, OUTPUT, PROMPTS, WHITESPACE, Rules
from ..._core.program import indentable
from ..._core.runs import Command, Trial
from .base import Feed, ModelAnswer
from .shell import parse_command


class CommandFeed(Feed):
    """A feed that compares the text that a terminal would show, as a transcript has no more."""

    def command(self) -> Command:
        hides_prompts = self.group.compare is not None and not self._counts(PROMPTS)
        collects = self._has_own_compare
        return Command(
            "", feed="stdin", imports=False, hides_prompts=hides_prompts, collects=collects
        )

    def command_at_import(self) -> Command:
        return Command("", only_compiles=True)

    def trial(self, text: str, channels: Sequence[str] | None = None) -> Trial:
        typed = parse_command(text)
        script = (typed.script, *typed.arguments) if typed.script else ()
        own = replace(self.command(), code=indentable(typed.code or ""), script=script)
        return Trial(self.name, text, own, typed.stdin)

    def default_channels(self, answers: Sequence[ModelAnswer], *, may_guess: bool) -> list[str]:
        return [OUTPUT, FILES]

    def own_rules(self, text: str, rules: Rules) -> Rules:
        return replace(
            rules,
            ignore=tuple(ALL_WHITESPACE if word == WHITESPACE else word for word in rules.ignore),
            tolerance=rules.tolerance or 0,
            error_by="class" if self.group.message is False else "last line",
            cat=parse_command(text).cat,
            unwritten=(),
        )
