"""Proposing inputs from all of an assignment's examples, without running any code."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache, partial
from itertools import cycle, islice
from typing import Any, NamedTuple

from ..._core.source import parse
from ..feeds import CallFeed, Feed
from .domain import Domain
from .examples import Example
from .forms import Argument, Form, form_of_call, form_of_text, prelude_constants
from .learning import Place
from .screening import Input
from .secrets import Secrets
from .shapes import Dice, Shared, is_a_number

_BATCH = 100
_TRIES_FOR_AN_INPUT = 12
_SIZES = 1, 2, 3, 4, 5, 6, 8, 10, 14, 20
_MOST_SMALLER, _LONGEST = 200, 1_000
_LONGEST_CODE = 8  # a short string in the model may be a list of letters, such as "IVXLCDM"


class Family(NamedTuple):
    """The cases of one group that raise the same error, or none."""

    group: str
    error: str


class Ground:
    """A proposer of inputs, with a `Domain` for each family of cases."""

    def __init__(
        self, feeds: dict[str, Feed], examples: Sequence[Example], model: Sequence[bytes]
    ) -> None:
        self._feeds, self._examples, place = feeds, examples, _place(model)
        forms: dict[Family, list[Form]] = defaultdict(list)
        for example in examples:
            if form := self.read(example.group, example.text):
                forms[Family(example.group, example.error)].append(form)
        self.domains = {
            family: Domain(cases, partial(self.read, family.group), place)
            for family, cases in forms.items()
        }
        self.kinds = [
            (family, cases)
            for family, domain in self.domains.items()
            for cases in domain.kinds.values()
            if any(case.slots or case.statements[1:] for case in cases)
        ]
        """The cases of each family and function. Each kind gets an equal share of the inputs."""
        self.batch = cache(self._batch)
        self.families_of = lru_cache(1 << 14)(self._families_of)
        self.smaller = lru_cache(1 << 12)(self._smaller)
        self.gives_a_secret_away = lru_cache(1 << 14)(self._gives_a_secret_away)

    def read(self, group: str, text: str) -> Form | None:
        feed = self._feeds[group]
        if isinstance(feed, CallFeed):
            return form_of_call(text, feed.namespace, feed.prelude)
        return form_of_text(text)

    def reorderings(self, group: str, text: str) -> Iterator[tuple[Argument, str]]:
        """Yield an input with each of its lists in other orders."""
        return form.reorderings() if (form := self.read(group, text)) else iter(())

    def _batch(self, seed: int, number: int) -> list[str]:
        """Return inputs with all the traits that the cases share.

        Later batches have larger ones.
        """
        dice, found = Dice(f"{seed} {number}"), dict[str, None]()
        count = max(_BATCH, 10 * len(self.kinds))
        for family, cases in islice(cycle(self.kinds), count):
            domain = self.domains[family]
            for attempt in range(_TRIES_FOR_AN_INPUT):
                dice.earlier = []
                dice.size = dice.randint(1, _SIZES[min(number + attempt // 3 + 1, len(_SIZES) - 1)])
                form = domain.proposal(dice.choice(cases), dice)
                if (text := form.text) not in found and len(text) < _LONGEST and domain.fits(form):
                    found[text] = None
                    break
        return sorted(found, key=simplicity)

    def _families_of(self, text: str) -> list[Family]:
        """Return the families whose cases an input resembles."""
        return [
            family
            for family, domain in self.domains.items()
            if (form := domain.read(text)) and domain.fits(form)
        ]

    def broken_by(self, group: str, text: str) -> list[Shared]:
        """Return the traits that an input lacks, of those shared by a group's error-free cases."""
        domain = self.domains.get(Family(group, ""))
        form = domain.read(text) if domain else None
        return list(dict.fromkeys(domain.broken(form))) if domain and form else []

    def _smaller(self, text: str) -> list[str]:
        found = (
            other.text
            for domain in map(self.domains.__getitem__, self.families_of(text)[:1])
            for form in filter(None, [domain.read(text)])
            for other in domain.smaller(form)
            if simplicity(other.text) < simplicity(text) and domain.fits(other)
        )
        return list(dict.fromkeys(islice(found, _MOST_SMALLER)))

    def cases(self, *, are_public: bool) -> Iterator[tuple[str, Form]]:
        """Yield each public or secret case, with its group."""
        for example in (each for each in self._examples if each.is_public == are_public):
            if form := self.read(example.group, example.text):
                yield example.group, form

    @cached_property
    def _secrets(self) -> tuple[set[str], Secrets]:
        secret, public = ([form for _, form in self.cases(are_public=p)] for p in (False, True))
        preludes = (prelude_constants(feed.prelude) for feed in islice(self._feeds.values(), 1))
        open_values = [*(form.constants for form in public), *preludes]
        texts = {form.text for form in secret} - {form.text for form in public}
        return texts, Secrets([form.constants for form in secret], open_values)

    def _gives_a_secret_away(self, each: Input) -> bool:
        texts, secrets = self._secrets
        form = self.read(*each)
        return bool(form and (form.text in texts or secrets.are_given_away_by(form.constants)))


def simplicity(text: str) -> tuple[int, str]:
    """Return a sort key that every step of shrinking must lower, so that shrinking ends."""
    return len(text), text


def _place(model: Sequence[bytes]) -> Place:
    nodes = [node for tree in filter(None, map(parse, model)) for node in ast.walk(tree)]
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    values: list[Any] = [
        node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings
    ]
    texts = [value.lower() for value in values if isinstance(value, str)]
    words = {*texts, *(word for text in texts for word in re.findall(r"\w+", text))}
    words.update(letter for text in texts if len(text) <= _LONGEST_CODE for letter in text)
    return Place("", frozenset(filter(is_a_number, values)), frozenset(words))
