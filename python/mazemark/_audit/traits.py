"""Finding the traits that all cases share, perhaps by chance, for the lecturer to decide on."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.deriving.derived import Departure
from .._assignment.deriving.shapes import Shared
from .._core.source import parse
from .subject import Input


class Trait(NamedTuple):
    shared: str
    inputs: list[Input]
    """Inputs that lack the trait and as few others as possible, so it can be judged alone."""
    empties: list[Input]
    """Inputs with an empty list and an empty tuple, since students often check for only one."""


def open_traits(
    assignment: Assignment,
    departing: Mapping[Departure, list[Input]],
    hunted: Sequence[Input],
    declined: Sequence[tuple[str, str]],
) -> list[Trait]:
    """Return the notable traits, except those that a declined case lacks."""

    @cache
    def lacks(group: str, text: str) -> frozenset[str]:
        broken = assignment.derived.broken_by(group, text)
        return frozenset(shared.words for shared in broken if shared.is_notable)

    seen = {(group, words) for group, text in declined for words in lacks(group, text)}
    doubtful = list(dict.fromkeys(each for some in departing.values() for each in some))
    # A generator's input is one that the task allows.
    sure = [] if assignment.derives else [each for each in hunted if not each.doubt]
    groups, traits = assignment.scheme.groups, dict[tuple[str, str], Trait]()
    for (group, shared, _, is_notable), some in departing.items():
        own = [each for each in some if each.tests[0].group == group]
        if own and is_notable and (group, shared) not in seen:
            least = min((lacks(group, each.text) for each in own), key=len)
            plainest = [each for each in doubtful if lacks(group, each.text) == least]
            allowed = [each for each in sure if shared in lacks(group, each.text)]
            inputs = sorted(allowed or plainest, key=lambda each: each.size)
            texts = [] if allowed else empties_among(each.text for each in own)
            empties = [each for each in own if each.text in texts]
            traits.setdefault((shared, groups[group].cases), Trait(shared, inputs, empties))
    return list(traits.values())


def empties_among(texts: Iterable[str]) -> list[str]:
    """Return the first call with an empty list and the first with an empty tuple, or neither."""
    found: dict[type, str] = {}
    for text in texts:
        for node in ast.walk(parse(text) or ast.Module([], [])):
            if isinstance(node, ast.List | ast.Tuple) and not node.elts:
                found.setdefault(type(node), text)
    return list(found.values()) if len(found) > 1 else []


def doubt_of(lacks: Sequence[Shared]) -> str:
    """Return why the task may forbid an input, joining sentences that begin alike."""
    by_start = defaultdict(list)
    for shared in sorted(lacks, key=lambda each: not each.is_notable):
        start, _, end = shared.words.removesuffix(".").partition(", ")
        by_start[start].append(end)
    sentences = (
        f"{start}, {'; '.join(ends)}".removesuffix(", ") for start, ends in by_start.items()
    )
    return "".join(f"{s[:1].upper()}{s[1:]}. " for s in sentences) + "The task may forbid this one."
