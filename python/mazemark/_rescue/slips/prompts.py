"""Fix the prompts of `input` calls, where prompts count as output.

Each call is made to print a numbered tag as its prompt. The right prompt is then what a non-secret
test expects in place of that tag.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..._core.source import parse
from ..runner import Version, VersionRunner
from ..source import Edit, Source, edited
from .tags import split_at_tags, tag

_MOST_TAGGED_RUNS = 3
_LIKE_A_PROMPT = re.compile(r"[^\d\n:?>]{1,200}[:?>]+ ?")

_Read = tuple[Source, ast.Call]


def edits(runner: VersionRunner, version: Version) -> Iterator[list[Edit]]:
    reads = [
        (source, call)
        for source in version.sources.values()
        for call in _input_calls(source.tree)
        if _fixed_prompt(call) is not None and source.text_of(call).startswith("input")
    ]
    if not reads:
        return
    groups = {failure.test.group for failure in runner.failures(version)}
    tests = [test for test in runner.open_tests if test.group in groups]
    tagged = edited(version.files, [_prompting(reads, {n: tag(n) for n in range(len(reads))})])
    models = _models_prompts(runner.assignment.model_code())
    wanted = defaultdict(set)
    for test in tests[:_MOST_TAGGED_RUNS]:
        printed = runner.observe(tagged, test.trial).stdout
        for number, prompt in _prompts(printed, test.answer.output, models):
            wanted[number].add(prompt)
    mended = {}
    for number, (_, call) in enumerate(reads):
        own = _fixed_prompt(call)
        # A prompt that varies, or that is right somewhere else, is a logic error and not a slip.
        if len(wanted[number]) == 1 and not (own and own in models) and own not in wanted[number]:
            [mended[number]] = wanted[number]
    yield [_prompting(reads, mended)]


def _models_prompts(code: Iterable[bytes]) -> set[str | None]:
    """Return the model's prompts, with `None` among them if it may have others."""
    trees = list(filter(None, map(parse, code)))
    if not trees:
        return {None}
    return {_fixed_prompt(call) for tree in trees for call in _input_calls(tree)}


def _input_calls(tree: ast.Module) -> Iterator[ast.Call]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return (call for call in calls if getattr(call.func, "id", "") == "input")


def _fixed_prompt(call: ast.Call) -> str | None:
    """Return the call's prompt, or `None` if it is not a string literal."""
    match call.args:
        case []:
            return ""
        case [ast.Constant(str(prompt))]:
            return prompt
    return None


def _prompting(reads: list[_Read], prompts: dict[int, str]) -> Edit:
    """Return the edit that gives the calls with these numbers their prompts."""
    texts = defaultdict(list)
    for number, prompt in prompts.items():
        source, call = reads[number]
        texts[source].append((call, f"input({prompt!r})" if prompt else "input()"))
    changes = {at: line for s, new in texts.items() for at, line in s.replacing(new).items()}
    shown = ", ".join(dict.fromkeys(map(repr, prompts.values())))
    return Edit(f"the {'prompt' if len(prompts) == 1 else 'prompts'} {shown}", changes)


def _prompts(printed: str, expected: str, models: set[str | None]) -> Iterator[tuple[int, str]]:
    """Yield each tag's number with its prompt, for as long as the output between them is right."""
    before, parts = split_at_tags(printed)
    for number, after in parts:
        if not expected.startswith(before):
            return
        expected = expected.removeprefix(before)
        fits = [prompt for prompt in _candidates(expected, models) if expected.startswith(prompt)]
        if not fits:
            return
        # Take the longest, unless the code goes on to print part of that text itself.
        prompt = max(fits, key=lambda p: (expected.startswith(p + after), len(p)))
        yield number, prompt
        before = prompt + after


def _candidates(expected: str, models: set[str | None]) -> Iterable[str]:
    """Yield the model's prompts and, if some are unknown, any text that looks like a prompt."""
    yield from (prompt for prompt in models if prompt is not None)
    if None in models:
        yield ""
        if match := _LIKE_A_PROMPT.match(expected):
            yield match[0]
