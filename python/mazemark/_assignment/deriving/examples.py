"""The cases that inputs are derived from: an assignment's own, and the calls of its suites."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..._core.verdicts import Test
from ..feeds import SuiteFeed

if TYPE_CHECKING:
    from ..assignment import Assignment

_LONGEST = 2_000  # characters; a longer case is there to test speed


class Example(NamedTuple):
    case: str
    group: str
    text: str
    is_public: bool
    error: str
    """The name of the exception that the case must raise, with its message if that is compared."""


def examples_of(assignment: "Assignment", tests: Sequence[Test]) -> list[Example]:
    """Return the examples in these marking tests, except those that need a secret file."""
    withheld = [path.rpartition("/")[2] for path in assignment.withheld]
    found = {
        (example.group, example.text, example.is_public): example
        for test in tests
        for example in _in_a_test(assignment, test)
        if len(example.text) <= _LONGEST and not any(name in example.text for name in withheld)
    }
    return list(found.values())


def _in_a_test(assignment: "Assignment", test: Test) -> Iterator[Example]:
    feed, is_public = assignment.feeds[test.group], assignment.is_public(test.case)
    if isinstance(feed, SuiteFeed) and (about := test.rules.suite):
        for call in feed.calls_of(about):
            yield Example(test.case, test.group, call.text, is_public, call.raises)
    elif feed.group.feed != "command":
        error = test.answer.error
        error = error.partition(":")[0] if test.rules.error_by == "class" else error
        yield Example(test.case, test.group, test.trial.input, is_public, error)
