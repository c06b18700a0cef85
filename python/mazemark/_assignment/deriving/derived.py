"""An assignment's derived inputs, which resemble its cases and are fair to test."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ..._core.verdicts import Test
from ..authority import NoAnswerError
from .forms import Argument, Form
from .ground import Ground, simplicity
from .screening import Input, Screen, Screened
from .shapes import Shared

if TYPE_CHECKING:
    from ..assignment import Assignment

_MOST_INPUTS, _MOST_BATCHES = 1_000, 20
_FEWEST_NEW = 3  # a batch with fewer new inputs shows that the cases allow few others
_STARTS_OF_A_KIND, _DEPARTURES_OF_A_TRAIT = 12, 24
_SCREENED_AT_ONCE, _MOST_KEPT = 40, 4


class Departure(NamedTuple):
    """A trait that all the cases share, perhaps by chance, and inputs that lack it."""

    group: str
    shared: str
    texts: tuple[str, ...]
    """The inputs, smallest first. They break as few other traits as possible."""
    is_notable: bool


class Tied(NamedTuple):
    """An input that resembles the cases, but may have more than one right answer."""

    group: str
    text: str
    reason: str


class _Learnt:
    """The cached state that all hunts with the same model and cases share."""

    def __init__(self, assignment: "Assignment") -> None:
        model = list(assignment.scheme.model_files.values())
        self.ground = Ground(assignment.feeds, assignment.examples, model)
        self.screen: Screen | None = None
        self.fair_groups: dict[str, list[str]] = {}
        self.lock = threading.Lock()


_learnt: dict[object, _Learnt] = {}


class Derived:
    """A source of derived inputs, which the model solution has screened for fairness."""

    def __init__(self, assignment: "Assignment") -> None:
        self._assignment, model = assignment, assignment.authority.model
        assert model
        key = model.identity, repr(assignment.scheme.groups), tuple(assignment.examples)
        if not (learnt := _learnt.get(key)):
            if len(_learnt) >= _MOST_KEPT:
                _learnt.clear()
            learnt = _learnt.setdefault(key, _Learnt(assignment))
        self._learnt, self._ground = learnt, learnt.ground

    @property
    def hunt_size(self) -> int:
        """The number of inputs that a hunt tries in grading, which grows with the functions."""
        return min(100 * (1 + len(self._ground.kinds)), _MOST_INPUTS)

    def inputs(self, seed: int) -> Iterator[str]:
        """Yield fair inputs, small ones first, and finally the cases themselves."""
        seen = set[str]()
        for batch in self._batches(seed):
            yield from self._fair(batch)
            seen.update(batch)
        yield from (text for text in self._groups_of_cases if text not in seen)

    def _batches(self, seed: int) -> Iterator[list[str]]:
        seen = set[str]()
        for number in range(_MOST_BATCHES):
            batch = [text for text in self._ground.batch(seed, number) if text not in seen]
            seen.update(batch)
            yield batch
            if len(seen) >= _MOST_INPUTS or len(batch) < _FEWEST_NEW:
                return

    def smaller(self, text: str) -> Iterator[str]:
        """Yield simpler fair inputs. They are screened in small batches, as few are needed."""
        others = self._ground.smaller(text)
        for start in range(0, len(others), _SCREENED_AT_ONCE):
            yield from self._fair(others[start : start + _SCREENED_AT_ONCE])

    def groups_taking(self, text: str) -> list[str]:
        """Return the groups that have `text` as a case, or else those for which it is fair."""
        if text not in self._groups_of_cases:
            self._fair([text])
        return self._groups_of_cases.get(text) or self._learnt.fair_groups[text]

    def gives_a_secret_away(self, group: str, text: str) -> bool:
        return self._ground.gives_a_secret_away(Input(group, text))

    @cached_property
    def _groups_of_cases(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = defaultdict(list)
        for example in sorted(self._assignment.examples, key=lambda each: simplicity(each.text)):
            groups[example.text].append(example.group)
        return dict(groups)

    def _fair(self, texts: Sequence[str]) -> list[str]:
        known = self._learnt.fair_groups
        if new := {text: list[str]() for text in texts if text not in known}:
            pairs = [(family, text) for text in new for family in self._ground.families_of(text)]
            screened = self._screen([Input(family.group, text) for family, text in pairs])
            for (family, text), seen in zip(pairs, screened, strict=True):
                if seen and seen.is_fair(family.error):
                    new[text].append(family.group)
            known |= new
        return [text for text in texts if known[text]]

    def _screen(self, inputs: list[Input]) -> list[Screened | None]:
        assignment, learnt = self._assignment, self._learnt
        with learnt.lock, assignment.at_work():
            learnt.screen = learnt.screen or Screen(assignment, self._ground.reorderings)
            return learnt.screen.screened(assignment, inputs)

    # For the audit

    def tests(self, group: str, text: str) -> list[Test]:
        """Return the model's tests of any input, or none if it has no usable answer."""
        try:
            return self._assignment.authority.generated_tests("", text, [group])
        except NoAnswerError:
            return []

    def cases(self) -> list[tuple[str, Test]]:
        """Return the test of each example, with the name of the marking case that it is from."""
        examples = self._assignment.examples
        return [(e.case, test) for e in examples for test in self.tests(e.group, e.text)]

    def tied_inputs(self) -> list[Tied]:
        """Return the inputs that are unfair only because their answer depends on a tie."""
        texts = sorted((text for batch in islice(self._batches(0), 4) for text in batch), key=len)
        inputs = [Input(f.group, text) for text in texts for f in self._ground.families_of(text)]
        screened = zip(inputs, self._screen(inputs), strict=True)
        return [Tied(*each, seen.tie) for each, seen in screened if seen and seen.tie]

    def departures(self) -> list[Departure]:
        """Return each trait that all cases share, if the model can answer an input without it."""
        found: dict[tuple[str, Shared], dict[str, int]] = defaultdict(dict)
        for group, form, broken in self._outside():
            for shared in broken:
                found[group, shared][form.text] = sum(1 + 3 * each.is_notable for each in broken)
        departures, broken_by_errors = [], set(self._broken_by_errors())
        for (group, shared), costs in found.items():
            if (group, shared) in broken_by_errors:
                continue
            best = sorted(costs, key=lambda text: (costs[text], simplicity(text)))
            inputs = [Input(group, text) for text in best[:_DEPARTURES_OF_A_TRAIT]]
            screened = zip(inputs, self._screen(inputs), strict=True)
            if texts := [each.text for each, seen in screened if seen]:
                departures.append(Departure(group, shared.words, tuple(texts), shared.is_notable))
        return departures

    def reorderings(self, group: str, text: str) -> Iterator[tuple[Argument, str]]:
        return self._ground.reorderings(group, text)

    def broken_by(self, group: str, text: str) -> list[Shared]:
        return self._ground.broken_by(group, text)

    def _broken_by_errors(self) -> Iterator[tuple[str, Shared]]:
        """Yield each group's traits that its error cases lack, though its other cases have them."""
        for example in (each for each in self._assignment.examples if each.error):
            for family, domain in self._ground.domains.items():
                if not family.error and (form := domain.read(example.text)):
                    yield from ((family.group, shared) for shared in domain.broken(form))

    def _outside(self) -> Iterator[tuple[str, Form, list[Shared]]]:
        """Yield inputs one change away from small fair ones, with the traits that they break."""
        small = self._ground.batch(0, 0) + self._ground.batch(0, 1)
        for family, cases in self._ground.kinds:
            if family.error:
                continue
            domain, steps = self._ground.domains[family], {case.steps[-1] for case in cases}
            forms = (domain.read(t) for t in small if family in self._ground.families_of(t))
            starts = [form for form in forms if form and form.steps[-1] in steps]
            starts = starts[:_STARTS_OF_A_KIND] + sorted(cases, key=lambda c: len(c.text))[:2]
            for start in starts:
                for form in domain.departures(start):
                    yield family.group, form, list(dict.fromkeys(domain.broken(form)))
