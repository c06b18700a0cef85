"""The feed in which a case is one line of Python: a call, or several statements."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..._core.answers import ARGUMENTS, FILES, IMPORT, OUTPUT, PROMPTS, VALUE, Rules
from ..._core.runs import Command, Trial
from ..._core.source import quiet_compiler
from ..._core.values import is_among, is_none
from ..namespace import Namespace
from .base import Feed, ModelAnswer, Topic

_REPORT_FILE = ".value"


class _Plan(NamedTuple):
    prepared: str
    """The arguments of `call` in `inside/feeding.py`, as a literal."""
    topic: Topic
    subject: str
    calls: tuple[str, ...]
    """The text of each call that has arguments."""


class CallFeed(Feed):
    def command(self) -> Command:
        return self._commands[True, True]

    @cached_property
    def _commands(self) -> dict[tuple[bool, bool], Command]:
        """The commands, keyed by whether they observe the output, and the arguments."""
        return {
            (prints, keeps): Command(
                "",
                _REPORT_FILE,
                "call",
                module=self.module,
                is_silent=not prints,  # so that unmarked output cannot exceed the output limit
                hides_import_output=prints and not self._counts(IMPORT),
                hides_prompts=prints and not self._counts(PROMPTS),
                keeps_arguments=keeps,
                collects=self._has_own_compare,
            )
            for prints in (False, True)
            for keeps in (False, True)
        }

    def split(self, text: str) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(map(str.strip, text.split("\n")), 1):
            if line and not line.startswith("#"):
                yield number, line

    def trial(self, text: str, channels: Sequence[str] | None = None) -> Trial:
        own = (
            None if channels is None else self._commands[OUTPUT in channels, ARGUMENTS in channels]
        )
        return Trial(self.name, text, own, self._plan(text).prepared)

    def inputs_shown_by(self, text: str) -> Iterator[str]:
        yield text
        for _, line in self.split(text):
            yield line
            with suppress(ValueError):  # hooks may make their calls from a case that is not code
                yield from self._plan(line).calls

    def topic(self, text: str) -> Topic:
        return self._plan(text).topic

    def default_channels(self, answers: Sequence[ModelAnswer], *, may_guess: bool) -> list[str]:
        if not self.scheme.has_model:
            return [VALUE]
        given = [result.answer for result in answers if not result.answer.error]
        changed = [result.answer for result in answers if result.has_changed_arguments]
        prints, writes = any(a.output for a in given), any(a.files for a in given)
        topic = self.topic(answers[0].text)
        if all(is_none(answer.value) for answer in given):
            channels = [OUTPUT, FILES] * (prints or writes) + [ARGUMENTS] * bool(changed)
            if not topic.is_direct:
                return [*channels, VALUE]
            is_an_answer = self._has_own_compare or topic.function in self.namespace.giving_values
            return channels or [VALUE] * is_an_answer
        # A print may be left over from debugging, and changing an argument may be incidental.
        if prints and not (may_guess or topic.prints):
            raise ValueError(_doubt("prints", OUTPUT))
        if not may_guess and not all(is_among(a.value, a.arguments) for a in changed):
            raise ValueError(_doubt("changes an argument", ARGUMENTS))
        return [VALUE] + [OUTPUT] * topic.prints + [FILES] * writes

    def own_rules(self, text: str, rules: Rules) -> Rules:
        return replace(rules, exit_is_error=True, subject=self._plan(text).subject)

    def _plan(self, text: str) -> _Plan:
        return _plan(self.namespace, self.module, text)


@lru_cache(1 << 13)  # every submission's hunt tries the same cases
def _plan(namespace: Namespace, module: str, text: str) -> _Plan:
    tree = _parsed(text)
    borrowed, imports = namespace.borrowing(tree)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    calls.sort(key=lambda call: (call.end_col_offset, -call.col_offset))  # as they are run
    lines = text.encode().splitlines()
    texts = tuple(
        lines[call.lineno - 1][call.col_offset : call.end_col_offset].decode()
        for call in calls
        if (call.args or call.keywords) and call.lineno == call.end_lineno
    )
    names = {call: name for call in calls if (name := namespace.called_name(call, borrowed))}
    last_call, last = next(reversed(names), None), tree.body[-1]
    function = names[last_call] if last_call else ""
    is_direct = isinstance(last, ast.Expr) and last.value is last_call
    if last_call and is_direct:
        _watch_arguments(last_call)
    statements = [(ast.unparse(statement), "exec") for statement in tree.body]
    if isinstance(last, ast.Expr):
        statements[-1] = ast.unparse(last.value), "eval"
    subject = function if last_call and last_call.col_offset >= last.col_offset else ""
    if isinstance(last, ast.Expr) and isinstance(last.value, ast.Attribute):
        subject = subject or last.value.attr
    prints = any(isinstance(call.func, ast.Name) and call.func.id == "print" for call in calls)
    topic = Topic(module, function, is_direct, prints)
    return _Plan(repr((borrowed, imports, statements)), topic, subject, texts)


def _doubt(does: str, channel: str) -> str:
    return (
        f'gives a value, and {does} too. Write `compare = ["value"]` if only the value counts, or'
        f' `compare = ["value", "{channel}"]` if both do'
    )


def _parsed(text: str) -> ast.Module:
    try:
        with quiet_compiler():
            tree = ast.parse(text)
            compile(ast.unparse(tree), "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise ValueError(f"it is not Python code ({getattr(error, 'msg', error)})") from None
    if not tree.body:
        raise ValueError("it has no statement")
    return tree


def _watch_arguments(call: ast.Call) -> None:
    """Wrap each argument in `_watch`, which lets a test record whether it gets changed."""

    def watched(argument: ast.expr) -> ast.expr:
        if isinstance(argument, ast.Starred):
            return ast.Starred(watched(ast.Tuple([argument])))
        return ast.Call(ast.Name("_watch"), [argument], [])

    call.args = list(map(watched, call.args))
    for keyword in call.keywords:
        keyword.value = watched(keyword.value)
