"""Each command, started with standard streams closed."""

import subprocess
import sys

import pytest

from submissions import CORRECT, EXAMPLES, FEW_CASES, cohort, marks_table, write_tree

pytestmark = pytest.mark.posix

NO_INPUT = "Error: standard input: the stream is closed\n"
NO_OUTPUT = "Error: standard output: the stream is closed\n"


def shell(line, cwd=EXAMPLES):
    command = ["sh", "-c", f'exec "$0" -m {line}', sys.executable]
    run = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=120)
    return run.returncode, run.stdout, run.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("maze analyse - <&-", "-: the stream is closed\n"),
        ("maze solve <&-", NO_INPUT),
        ("tangram show - <&-", NO_INPUT),
        ("maze analyse maze_1.txt >&-", NO_OUTPUT),
        ("maze create 2 2 >&-", NO_OUTPUT),
        ("tangram pieces tangram/whale.tex >&-", NO_OUTPUT),
        ("tangram show --help >&-", NO_OUTPUT),
        ("maze analyse absent.txt 2>&-", ""),
    ],
)
def test_a_command_that_needs_the_stream_stops_with_a_message(line, message):
    assert shell(line) == (1, "", message)


@pytest.mark.parametrize("line", ["maze draw maze_1.txt", "tangram show tangram/whale.tex"])
def test_a_file_is_written_with_no_stream_at_all(line, tmp_path):
    assert shell(f"{line} -o '{tmp_path}/a.svg' <&- >&- 2>&-") == (0, "", "")
    assert (tmp_path / "a.svg").read_text().startswith("<svg")


@pytest.mark.linux
def test_a_cohort_is_marked_with_no_stream_at_all(tmp_path):
    cohort(tmp_path / "in", good=CORRECT)
    write_tree(tmp_path / "cases", FEW_CASES)
    line = "mazemark grade in --out out --cases cases --jobs 1 <&- >&- 2>&-"
    assert shell(line, tmp_path) == (0, "", "")
    assert marks_table(tmp_path / "out")["good"]["mark"] == "10.00"
