"""The set of inputs that resemble some cases: generating, shrinking and leaving that set."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from .forms import Form, Slot, Values
from .learning import Place, arguments_shape
from .shapes import Dice, Shared
from .traits import of_neighbours

_OTHER_STEPS = Shared("the statements are in the same order", is_notable=False)


class Domain:
    """The inputs whose statements are ordered as in the cases, and whose values have all traits."""

    def __init__(
        self, cases: Sequence[Form], read: Callable[[str], Form | None], place: Place
    ) -> None:
        """Learn from the cases. `read` parses a text into a form."""
        self._cases, self.read = cases, read
        calls: dict[Slot, list[Values]] = defaultdict(list)
        self.kinds: dict[str, list[Form]] = defaultdict(list)
        """The cases, by the last function that they call."""
        for case in cases:
            self.kinds[case.slots[-1].function if case.slots else ""].append(case)
            for slot, values in zip(case.slots, case.values, strict=True):
                calls[slot].append(values)
        self._shapes = {slot: arguments_shape(calls[slot], slot.names, place) for slot in calls}
        self._has_known_steps = of_neighbours([case.steps for case in cases], str, 2).holds

    def broken(self, form: Form) -> Iterator[Shared]:
        """Yield a sentence for each trait that all the cases have and this form lacks."""
        if not (self._has_known_steps(form.steps) and self._shapes.keys() >= {*form.slots}):
            yield _OTHER_STEPS
        for slot, values in zip(form.slots, form.values, strict=True):
            where = f"call of {slot.function}" if slot.function else "case"
            for shared in self._shapes[slot].broken(values) if slot in self._shapes else ():
                yield shared._replace(words=f"In every {where}, {shared.words}.")

    def fits(self, form: Form) -> bool:
        return next(self.broken(form), None) is None

    def proposal(self, case: Form, dice: Dice) -> Form:
        """Return a case with new values, or a few changes. It may be outside the domain."""
        if case.statements[1:] and dice.chance(0.5):
            case = self._spliced(case, dice)
        is_drawn = dice.chance(0.7)
        for at, slot in enumerate(case.slots):
            if (shape := self._shapes.get(slot)) and dice.chance(0.2 + 1 / len(case.slots)):
                values = shape.draw(dice) if is_drawn else case.values[at]
                for _ in range(0 if is_drawn else dice.randint(1, 3)):
                    values = shape.varied(values, dice)
                case = case.with_values(at, values)
        return case

    def _spliced(self, case: Form, dice: Dice) -> Form:
        """Join the start of a case to the end of another, or of itself."""
        other = case if dice.chance(0.5) else dice.choice(self._cases)
        start = case.filled()[: dice.randrange(1, len(case.statements))]
        end = other.filled()[dice.randrange(len(other.statements)) :]
        return self.read("; ".join(start + end)) or case

    def smaller(self, form: Form) -> Iterator[Form]:
        """Yield simpler cases, the biggest changes first. They may be outside the domain."""
        statements = form.filled()
        for span in dict.fromkeys([len(statements) // 2, 2, 1]) if statements[1:] else ():
            for at in range(len(statements) - span):
                if fewer := self.read("; ".join(statements[:at] + statements[at + span :])):
                    yield fewer
        for at, slot in enumerate(form.slots):
            if shape := self._shapes.get(slot):
                yield from (form.with_values(at, new) for new in shape.smaller(form.values[at]))

    def departures(self, form: Form) -> Iterator[Form]:
        """Yield variants of a case that are probably just outside the domain."""
        for at, slot in enumerate(form.slots):
            others = self._shapes[slot].departures(form.values[at])
            yield from (form.with_values(at, new) for new in others)
