"""Fuzzes one of the grader's readers with atheris: transcripts or calls.

    python tests/fuzz/grader_readers.py transcripts -max_total_time=600

Only GraderError may come out, and whatever is accepted must be fit to mark with. No input is run.

An input for `calls` has three parts, between Ctrl-E bytes: a file of calls, the file of their
expected values, and the file that a student's test leaves as its value.
"""

import ast
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
from _fuzzing import fuzz

with atheris.instrument_imports(include=["mazemark"]):
    from mazemark._assignment.feeds.shell import parse_command
    from mazemark._assignment.importers.transcript import folder_of
    from mazemark._assignment.parsing import parse_scheme
    from mazemark._core.inside.values import describe
    from mazemark._core.program import forked_program
    from mazemark._core.runs import Observation
    from mazemark._core.scratch import as_text
    from mazemark.assignment import Assignment, GraderError

BESIDE = {
    "helper.py": b"import quiz\n",
    "grid_1.txt": b"1 2\n",
    "data/table.csv": b"a,b\n",
    "Expected_output_files/grid_1.tex": b"\\begin{document}\n",
    "Expected_output_files/grid_1_worked.tex": b"\\end{document}\n",
}
TRANSCRIPT_TESTS = [
    ("echo 6 | python3 quiz.py", "How many? 6\n* * *\n"),
    ("echo -e \"1\\n2\\t3\" | python3 ./quiz.py a 'b c'; cat out.txt", "1\n2"),
    ("python3 -c \"from quiz import *; Grid('grid_1.txt').worked()\"", ""),
    ("python3 -c 'import quiz\nfor n in 1, 2: print(f\"{quiz.f(n)!r:>4}\")'", "1\n2\n"),
    ("python3 -c 'import quiz; quiz.f(-1)'", "Traceback (most recent call last):\nOSError: No\n"),
    ("python3 -c 'import quiz; quiz.g()'", "...\nquiz.QuizError: No.\n"),
    ("python3 helper.py data/table.csv", "Too much output\n"),
]
TRANSCRIPT_WORDS = [
    *("TEST 1 BEGIN\n", "TEST 1 END\n", "TEST 2 ", "$ ", "\x05", "echo ", "-e ", " | ", "; cat "),
    *("python3 ", "-c ", "quiz.py", "cat: ", "Traceback (most recent call last):", "return "),
]
CALLS_SCHEME = (
    'version = 2\nmodule = "quiz"\n[groups.calls]\nfeed = "call"\nmarks = 1\ntolerance = 0\n'
)
CALLS = [
    ("f(1)\n# none\n\ng([1, 2], key='a')", "2\n['a', None]"),
    ("[f(n) for n in range(3)]", "{1: (2.5, -1e300), b'a': {True, 1+2j}}"),
    ("V(1) + V(2) == V(3)\nrepr(V(0x10))", "True\n'é\\n\\ud800'"),
]
CALL_WORDS = ["\x05", "set()", "...", "1e999", "+1j", "9" * 60, "lambda ", "yield ", "\\N{", "f'{"]
SPACES = ["\r\n", "\r", "\t", "\x00", "\x0c", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff"]


def assignment_and_tests(scheme, files):
    assignment = Assignment(parse_scheme(scheme, files=files))
    return assignment, assignment.marking_tests({}, lambda warning: None)


def fuzz_transcript(path, content):
    path.write_bytes(content)
    try:
        files = folder_of(path, "quiz" if len(content) % 2 else None)
        assignment, tests = assignment_and_tests(files.pop("assignment.toml").decode(), files)
    except GraderError:
        return
    setup = assignment.setup(confined=False)
    assignment.as_run({f"{setup.module}.py": b""})
    assert len(tests) == assignment.scheme.total
    for test in tests:
        forked_program(setup, setup.command_of(test.trial), frozenset())
        right = test.answer
        seen = Observation("exit", right.output, files=dict(right.files))
        verdict = assignment.judge(test, seen)
        assert all(verdict.passed) != bool(verdict.faults)
        if not parse_command(test.trial.input).cat:  # which would add to the output
            assert all(verdict.passed) == (not right.error)


def fuzz_calls(content):
    calls, expected, left, *_ = *content.split(b"\x05"), b"", b""
    files = {"cases/a.txt": calls, "cases/a.out": expected}
    try:
        assignment, tests = assignment_and_tests(CALLS_SCHEME, files)
    except GraderError:
        return
    assignment.asked_names(tests)
    lines = expected.decode("utf-8-sig").replace("\r", "\n").split("\n")
    literals = filter(None, map(str.strip, lines))
    values = [ast.literal_eval(line) for _, line in zip(tests, literals, strict=False)]

    def passes(test, written):
        verdict = assignment.judge(test, Observation("exit", written=as_text(written)))
        assert all(verdict.passed) != bool(verdict.faults)
        return all(verdict.passed)

    for test, right in zip(tests[:5], values, strict=False):
        passes(test, left)
        for value in values[:5]:
            assert passes(test, describe(value).encode("utf-8", "backslashreplace")) == (
                value == right
            )


def transcript_samples():
    def text(tests):
        return "".join(
            f"TEST {number} BEGIN\n$ {command}\x05\n{output}TEST {number} END\n"
            for number, (command, output) in enumerate(tests, 1)
        )

    alone = [text([test]) for test in TRANSCRIPT_TESTS]
    return [*alone, text(TRANSCRIPT_TESTS[:3]), alone[0].replace("\x05", "")]


def transcript_target():
    folder = Path(tempfile.mkdtemp(prefix="grader-course-"))
    for name, content in BESIDE.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return lambda content: fuzz_transcript(folder / "transcript.txt", content)


def main():
    warnings.simplefilter("ignore")  # of the inputs' own code
    if sys.argv[1] == "transcripts":
        target, samples, tokens = transcript_target(), transcript_samples(), TRANSCRIPT_WORDS
    elif sys.argv[1] == "calls":
        samples = [f"{calls}\x05{values}\x05{describe(2)}" for calls, values in CALLS]
        target, tokens = fuzz_calls, CALL_WORDS
    else:
        sys.exit(__doc__)
    fuzz(target, [sample.encode() for sample in samples], SPACES + tokens)


if __name__ == "__main__":
    main()
