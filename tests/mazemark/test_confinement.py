"""Each promise holds when confined, and is broken when not.

Every attempt aims at a file, a loopback server or a process that its own test set up.
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import labyrinth
import maze
import tangram
from mazemark._sandbox import confinement, jobs
from processes import python
from submissions import CORRECT, changed, cohort, mazemark, write_tree


@pytest.fixture
def refused(observe):
    """Asserts that code is refused in a forked and in a fresh test, and works when unconfined."""

    def refused(code, check=lambda: None, error="PermissionError"):
        source = f"import os, sys\n{code}"
        for fresh in False, True:
            raised = observe(source, group="import", fresh=fresh).raised
            assert raised, code
            assert raised.name == error, raised
        check()
        assert observe(source, group="import", confined=False).raised is None

    return refused


@pytest.fixture
def secret(tmp_path):
    (tmp_path / "secret").write_text("secret")
    return tmp_path / "secret"


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]) as process:
        yield process
        process.kill()


def test_the_markers_files_cannot_be_read_or_listed(refused, secret, monkeypatch):
    monkeypatch.setenv("TMPDIR", tempfile.gettempdir())  # a link needs one file system
    refused(f"open({str(secret)!r}).read()")
    refused(f"os.listdir({str(secret.parent)!r})")
    refused(f"os.link({str(secret)!r}, 'mine')")


@pytest.mark.parametrize("package", [labyrinth, maze, tangram, confinement])
def test_our_packages_cannot_be_read(refused, package):
    refused(f"open({package.__file__!r}).read()")


def test_the_reference_cannot_be_imported(refused):
    # Python's own finders alone, since a test without the sandbox has one that hides the package.
    own = "[finder for finder in sys.meta_path if getattr(finder, '__name__', '') != 'First']"
    refused(f"sys.meta_path[:] = {own}\nimport tangram")


@pytest.mark.parametrize("target", ["in/good/maze.py", "cases/maze_1.txt", "out/results.sqlite"])
def test_a_grading_hides_submissions_cases_and_results(tmp_path, graded, target):
    spy = f"open({str(tmp_path / target)!r}, 'rb').read(1)\n{CORRECT}"
    submissions = cohort(tmp_path / "in", good=CORRECT, spy=spy)
    assert graded(submissions)["spy"]["mark"] == "0.00"
    assert graded(submissions, "--no-sandbox")["spy"]["mark"] == "10.00"


def test_a_hidden_folder_inside_a_library_folder_stays_hidden(tmp_path):
    write_tree(tmp_path, {"lib/numpy/a.py": "", "lib/marking/in/a.py": "", "lib/marking/x.py": ""})
    (tmp_path / "lib" / "link").symlink_to(tmp_path)
    allowed = confinement._all_but({tmp_path / "lib/marking/in"}, [tmp_path / "lib"])
    assert set(allowed) == {f"{tmp_path}/lib/numpy", f"{tmp_path}/lib/marking/x.py"}


@pytest.mark.parametrize(
    "code",
    [
        "open({!r}, 'a').write('x')",
        "open({!r} + '2', 'w')",
        "os.open({!r}, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate({!r}, 0)",
        "os.chmod({!r}, 0o600)",
        "os.utime({!r}, (0, 0))",
        "os.remove({!r})",
    ],
)
def test_nothing_outside_its_folder_can_be_changed(refused, secret, code):
    before = secret.stat()

    def is_untouched():
        assert (os.listdir(secret.parent), secret.stat()) == (["secret"], before)

    refused(code.format(str(secret)), is_untouched)


@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
@pytest.mark.parametrize("family", ["AF_INET", "AF_UNIX"])
def test_there_is_no_network(refused, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as server:
        server.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        if kind == "SOCK_STREAM":
            server.listen()
        refused(f"from socket import *; socket({family}, {kind}).connect({server.getsockname()!r})")


def test_the_markers_environment_is_out_of_sight(observe, refused, monkeypatch, bystander):
    monkeypatch.setenv("MARKERS_TOKEN", "secret")
    assert "MARKERS_TOKEN" not in observe("import os; print(os.environ)").stdout
    refused(f"open('/proc/{bystander.pid}/environ').read()")


@pytest.mark.parametrize(
    "code",
    [
        "os.kill({}, 15)",
        # pidfd_open and pidfd_send_signal, which not every build of Python has.
        "from ctypes import *; call = CDLL(None, use_errno=True).syscall\n"
        "if (fd := call(434, {}, 0)) < 0 or call(424, fd, 15, None, 0):\n"
        "    raise OSError(get_errno(), '')",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {})",
        "import resource; resource.prlimit({}, resource.RLIMIT_STACK, (1 << 20, 1 << 20))",
        "os.setpriority(os.PRIO_PROCESS, {}, 19)",
    ],
)
def test_no_outside_process_can_be_touched(refused, bystander, code):
    def is_alive():
        assert bystander.poll() is None

    refused(code.format(bystander.pid), is_alive)


def test_its_own_host_cannot_be_signalled(refused):
    refused("os.kill(os.getppid(), 0)")


def test_no_process_is_left_running_even_under_root(observe):
    source = """import os, time
child = os.fork()
if not child:
    os.setsid(); os.close(1); time.sleep(20); os._exit(0)
time.sleep(0.2); print(child)"""
    assert observe(source, group="import").raised.name == "PermissionError"
    survivor = int(observe(source, group="import", confined=False).stdout)
    assert "sleeping" in Path(f"/proc/{survivor}/status").read_text()
    os.kill(survivor, signal.SIGKILL)


def test_no_program_can_be_started(refused):
    refused("import subprocess; subprocess.run([sys.executable, '-c', ''])")


def test_no_limit_can_be_changed(refused):
    refused("import resource; resource.setrlimit(resource.RLIMIT_CPU, (1, 1))", error="ValueError")


def test_threads_libraries_and_its_own_folder_work(observe):
    source = """
import asyncio, concurrent.futures, os, resource, signal, tempfile, numpy
resource.setrlimit(resource.RLIMIT_STACK, resource.getrlimit(resource.RLIMIT_STACK))
signal.signal(signal.SIGUSR1, lambda *_: print("signal")); os.kill(os.getpid(), signal.SIGUSR1)
os.makedirs("a/b"); open("a/b/c", "w").close(); os.rename("a/b/c", "d"); tempfile.mkstemp()
asyncio.run(asyncio.sleep(0))
print(*concurrent.futures.ThreadPoolExecutor(4).map(numpy.linalg.det, [numpy.eye(3)] * 2))
"""
    for fresh in False, True:
        observation = observe(source, group="import", fresh=fresh)
        assert (observation.raised, observation.stdout) == (None, "signal\n1.0 1.0\n")


@pytest.mark.parametrize("make", ["os.symlink({!r}, 'case_0.tex')", "os.mkfifo('case_0.tex')"])
def test_a_link_or_a_fifo_left_behind_is_not_read(observe, refused, secret, make):
    code = make.format(str(secret))
    refused(code)
    observation = observe(f"import os; {code}", group="drawing", confined=False)
    assert observation.written is None


def test_a_link_or_a_fifo_handed_in_is_not_read(tmp_path, graded):
    write_tree(tmp_path, {"model.py": CORRECT, "in/fifo/a.txt": "", "in/link/a.txt": ""})
    (tmp_path / "in/link/maze.py").symlink_to(tmp_path / "model.py")
    (tmp_path / "in/folder").symlink_to(cohort(tmp_path, elsewhere=CORRECT) / "elsewhere")
    os.mkfifo(tmp_path / "in/fifo/maze.py")
    table = graded(tmp_path / "in", status=1)
    assert {name: row["flags"] for name, row in table.items()} == dict.fromkeys(
        ["fifo", "folder", "link"], "not marked"
    )


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("for n in range(2500): open(f'{n}', 'w').close()", "disk"),
        ("for n in range(8): open(f'{n}', 'w').write('x' * (1 << 20))", "disk"),
        ("for n in range(1500): os.mkdir('deep'); os.chdir('deep')", "disk"),
        (
            "held = [tempfile.TemporaryFile() for n in range(8)]\n"
            "for f in held: f.write(bytes(1 << 20))\n"
            "time.sleep(9)",
            "disk",
        ),
        (
            "libc = ctypes.CDLL(None)\n"
            "for n in range(8):\n"
            "    with tempfile.TemporaryFile() as f:\n"
            "        f.write(bytes(1 << 20))\n"
            "        libc.mmap(None, 1, 1, 2, f.fileno(), ctypes.c_long(0))\n"
            "time.sleep(9)",
            "disk",
        ),
        ("for n in range(8): os.write(2, bytes(1 << 20))", "disk"),
        (
            "threading.stack_size(1 << 16)\n"
            "for n in range(300): threading.Thread(target=time.sleep, args=[9]).start()",
            "threads",
        ),
        ("signal.signal(signal.SIGPROF, signal.SIG_IGN)\nn = 1\nwhile n: n += 1", "time"),
        ("signal.raise_signal(signal.SIGSTOP)", "time"),
        ("open('f', 'w').write('x' * (9 << 20))", "disk"),
        ("print('x' * 20_000)", "output"),
    ],
)
def test_limits(observe, code, ending):
    source = f"import ctypes, os, signal, tempfile, threading, time\n{code}"
    seconds = 0.3 if ending == "time" else 20
    assert observe(source, group="import", disk_mb=4, seconds=seconds).ending == ending


def test_memory_is_limited(observe, refused):
    assert observe("bytearray(300 << 20)", memory_mb=256).raised.name == "MemoryError"
    refused("import mmap; mmap.mmap(-1, 4096)")  # shared, so its pages could outlast the mapping


def test_a_busy_machine_fails_no_one(observe):
    """The test shares its core with five others, so its 0.25 s of work takes it 1.5 s."""
    everywhere = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(everywhere)])
    spin = "import time\nwhile time.process_time() < {}: pass"
    hogs = [subprocess.Popen([sys.executable, "-c", spin.format(5)]) for _ in range(5)]
    try:
        assert observe(spin.format(0.25), group="import", seconds=0.5).ending == "exit"
    finally:
        os.sched_setaffinity(0, everywhere)
        for hog in hogs:
            hog.kill()
            hog.wait()


def test_a_test_inherits_no_answer_and_no_other_submission(tmp_path, cases, graded):
    """Unconfined, a test can search all its memory. It must find its own code, and no more."""
    search = """
import contextlib, re
def has(*halves):
    with open("/proc/self/mem", "rb", 0) as memory:
        for line in open("/proc/self/maps").readlines():
            if line.split()[1] == "rw-p":
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                memory.seek(start)
                with contextlib.suppress(OSError):  # the allocator has given it back since
                    if re.search(b"(?<=%b)%b" % halves, memory.read(end - start)):
                        return True
    return False
kept = "its own marker"
assert has(b"its own ", b"marker")
assert not has(b"The maze has 5 ", b"gates") and not has(b"somebody ", b"else")
"""
    spy = search + changed("def analyse", "def silent")
    submissions = cohort(tmp_path / "in", first=CORRECT + "# somebody else", spy=spy)
    assert graded(submissions, "--no-sandbox", "--jobs", 1)["spy"]["mark"] == "4.00"


@pytest.mark.parametrize(
    "start", [["-m", "mazemark"], ["-c", "import mazemark._cli as c; c.main()"]]
)
def test_a_students_file_never_poses_as_the_reference(tmp_path, cases, start):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    folder = write_tree(tmp_path / "here", {"maze.py": trap, "tangram.py": trap})
    run = python(*start, "grade", ".", "--out", "../out", "--cases", cases, cwd=folder)
    assert run.returncode == 0, run.stderr
    assert not (tmp_path / "ran").exists()


def test_a_students_file_already_imported_is_noticed(tmp_path):
    write_tree(tmp_path, {"maze.py": ""})
    assert "needs its own maze" in python("-c", "import maze, mazemark", cwd=tmp_path).stderr


def test_without_confinement_only_check_goes_ahead(tmp_path, refusal, graded, monkeypatch):
    monkeypatch.setattr("landlockpy.supported", lambda: False)
    jobs.environment.cache_clear()
    submissions = cohort(tmp_path / "in", a=CORRECT)
    assert "--no-sandbox" in refusal(submissions)
    assert "--no-sandbox" in mazemark("hunt", submissions / "a/maze.py", status=1).stderr
    assert graded(submissions, "--no-sandbox")["a"]["mark"] == "10.00"
    assert "cannot confine" in mazemark("check", submissions / "a/maze.py", "--count", 1).stderr
