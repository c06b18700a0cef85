"""Choose a kit's generated tests, so that neither they nor their gaps reveal a secret case."""

import hashlib
from itertools import chain, islice

from .._assignment.assignment import Assignment
from .._assignment.scheme import BUILT_IN_HOOKS
from .._assignment.withholding import KIT_SEED
from .._core.verdicts import Test
from .._util.essence import essence

_MOST_DRAWS = 4  # for each input that is wanted; with decoys it takes about two


def generated_tests(assignment: Assignment, count: int, marking: list[Test]) -> list[Test]:
    """Return the tests of up to `count` inputs, the smallest first. None is a marking case.

    If the generator makes a secret input, its absence would show it. About half of the other
    inputs are then left out too, as decoys, and more are drawn in their place.
    """
    ground = islice(assignment.hunting_ground(KIT_SEED), _MOST_DRAWS * count)
    first = {text: assignment.tests("", text) for text in islice(ground, count)}
    has_gaps = any(map(assignment.shows_a_secret, chain.from_iterable(first.values())))
    key = _key(assignment) if has_gaps and _has_own_cases(assignment) else None
    more = ((text, assignment.tests("", text)) for text in (ground if key else ()))
    public = {essence(test.trial.input) for test in marking if assignment.is_public(test.case)}

    def is_kept(test: Test) -> bool:
        given = essence(test.trial.input)
        is_decoy = key and hashlib.sha256(key + ascii(given).encode()).digest()[0] % 2
        return not (is_decoy or given in public or assignment.shows_a_secret(test))

    kept = ((text, list(filter(is_kept, tests))) for text, tests in chain(first.items(), more))
    chosen = dict(islice(((text, tests) for text, tests in kept if tests), count))
    in_order = (test for text in sorted(chosen, key=assignment.size) for test in chosen[text])
    return list({test.trial: test for test in in_order}.values())


def _has_own_cases(assignment: Assignment) -> bool:
    """Return whether the assignment has fixed test cases, which gaps in a kit could reveal.

    A built-in assignment's random cases are generated anew for each grading, so they do not count.
    """
    is_built_in = assignment.scheme.assignment in BUILT_IN_HOOKS
    return not is_built_in or any(c.stem for c in assignment.cases(assignment.built_in_cases(0)))


def _key(assignment: Assignment) -> bytes:
    """Return the secret key that chooses the decoys.

    It is the same for every kit of an assignment, so a second kit fills no gap. It depends on more
    than the secret inputs, or a student could find it by trying small sets of the missing inputs.
    """
    scheme = assignment.scheme
    code = [scheme.files.get(name) for name in (scheme.generator, scheme.assignment)]
    parts = sorted(assignment.secret_inputs), sorted(scheme.model_files.items()), code
    return hashlib.sha256(ascii(parts).encode()).digest()
