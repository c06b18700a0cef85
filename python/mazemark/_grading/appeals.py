"""Running a marked submission's tests again, to answer an appeal."""

from .._core.verdicts import Outcome
from .._marks.rules import Row
from .._sandbox.jobs import environment, observe
from .._util.errors import GraderError
from .answering import check_the_model
from .graded import Graded
from .rules import named_tests


def rerun(graded: Graded, current: Graded, row: Row, case: str | None) -> dict[int, Outcome]:
    """Rerun the tests of `case` (a name or a number), or else the failed tests, in full.

    Return the outcomes by test index.

    `current` has the same tests as `graded`, as this release judges them.
    """
    if not row.passed:
        raise GraderError(f"no test was run for {row.submission}: {row.notes}")
    if case:
        chosen = [test.number - 1 for test in named_tests(case, graded.record.tests, or_both=True)]
    else:
        chosen = [index for index, parts in enumerate(row.passed) if not all(parts)]
    assignment, setup = current.assignment, current.setup
    digest, tests = environment(confined=setup.confined), [current.tests[index] for index in chosen]
    check_the_model(current.scheme, [current.record.tests[i] for i in chosen], setup.confined)
    files, trials = assignment.as_run(graded.files(row)), [test.trial for test in tests]
    seen = observe(setup, digest, files, trials, fresh=True, in_full=True)
    return {
        index: Outcome(test, observation, assignment.judge(test, observation))
        for index, test, observation in zip(chosen, tests, seen, strict=True)
    }
