"""State what a submission may do, as a Landlock ruleset and two seccomp filters.

They are built here, by libraries. The zygote only hands them to the kernel.
"""

import errno
import os
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._util.errors import NoSandboxError
from .._util.packages import PACKAGES

if TYPE_CHECKING:
    from landlockpy import Ruleset

_LIBRARIES = ["/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib"]
_SYSTEM_FILES = ["/etc/ld.so.cache", "/etc/localtime", "/usr/share/zoneinfo", "/dev/urandom"]
_SYSTEM_FILES += ["/dev/zero", "/sys/devices/system/cpu"]
# Conda's Python keeps time zones in a folder of its own.
_SYSTEM_FILES += filter(None, (sysconfig.get_config_var("TZPATH") or "").split(os.pathsep))

# Harmless whatever their arguments, or else governed by Landlock. All others fail with EPERM.
_ALLOWED_CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 flock
    fsync fdatasync ftruncate getdents64 getcwd chdir fchdir umask readlink readlinkat
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    pipe pipe2 eventfd2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    sendto recvfrom getsockname
    brk munmap mremap mprotect mbind
    futex set_tid_address set_robust_list rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall pause alarm getitimer setitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getrlimit
    uname sysinfo getrandom execve exit exit_group
    clone wait4 kill tgkill prctl
"""  # the last line is for the host: `test_filter` narrows it
# By number, since a Python built against an old libc, as conda-forge's is, lacks some of the names.
_ADVICE = {"MADV_NORMAL": 0, "MADV_DONTNEED": 4, "MADV_FREE": 8, "MADV_HUGEPAGE": 14}
_CLONE_THREAD = 0x10000
_OWN_PID = 0x7EEDFACE  # no process has it: each test puts its own in


def require() -> None:
    """Raise `NoSandboxError` unless this machine can confine a submission."""
    if why := why_unavailable():
        raise NoSandboxError(f"cannot confine submissions: {why}")


def why_unavailable() -> str | None:
    if sys.platform != "linux":
        return "this system is not Linux"
    import landlockpy

    try:
        has_landlock = landlockpy.supported()
    except OSError:  # some containers refuse the call, where a kernel would say that it has none
        has_landlock = False
    if not has_landlock:
        return "Landlock is off or blocked (it came with Linux 5.13)"
    try:
        host_filter()
    except (RuntimeError, OSError) as error:
        return f"libseccomp cannot be used ({error})"
    return None


def new_ruleset() -> "Ruleset":
    from landlockpy import AccessNet, Ruleset

    return Ruleset(handled_net=AccessNet.NONE)  # seccomp refuses every kind of socket


def allow(
    ruleset: "Ruleset",
    folder: str,
    streams: str,
    path: Iterable[str],
    hidden: Iterable[str],
) -> None:
    """Let a test own `folder`, write to files in `streams`, and import from `path`."""
    from landlockpy import AccessFS as Right

    write = Right.WRITE_FILE | Right.TRUNCATE
    manage = Right.MAKE_REG | Right.MAKE_DIR | Right.REMOVE_FILE | Right.REMOVE_DIR | Right.REFER
    ruleset.allow_path(folder, Right.READ_FILE | Right.READ_DIR | write | manage)
    ruleset.allow_path(os.devnull, Right.READ_FILE | write)
    ruleset.allow_path(streams, write)

    importable = [Path(entry).resolve() for entry in path]
    libraries = [Path(name).resolve() for name in (*_LIBRARIES, f"{sys.base_prefix}/lib")]
    # Another installation may hold another copy of our packages.
    others = {p.resolve() for folder in libraries for p in folder.glob("python*/*-packages")}
    secrets = {*PACKAGES, *(Path(name).resolve() for name in hidden), *others} - {*importable}
    files = [sys.executable, f"{sys.prefix}/pyvenv.cfg", *_SYSTEM_FILES]
    read = Right.READ_FILE | Right.EXECUTE
    for place in _all_but(secrets, [*importable, *libraries, *map(Path, files)]):
        ruleset.allow_path(place, read | Right.READ_DIR if os.path.isdir(place) else read)
    for entry in filter(Path.is_dir, importable):
        ruleset.allow_path(entry, Right.READ_DIR)  # `import` lists it; this shows only names


def _all_but(secrets: set[Path], places: list[Path]) -> Iterator[str]:
    """Yield the places without the secrets. Landlock cannot deny, so their folders are split up."""
    # As strings, since hundreds of `Path`s would be a quarter of a zygote's start.
    holders = {str(parent) for secret in secrets for parent in secret.parents}
    seen, waiting = set(map(str, secrets)), [os.path.realpath(place) for place in places]
    while waiting:
        place = waiting.pop()
        if place in seen or not os.path.exists(place):
            continue
        seen.add(place)
        if place in holders:
            # A link leads somewhere that is allowed or not in its own right.
            waiting += (entry.path for entry in os.scandir(place) if not entry.is_symlink())
        else:
            yield place


@cache
def host_filter() -> bytes:
    """Return the allow-list that a host installs once for all the tests of a submission."""
    import fcntl
    import mmap
    import socket
    import termios

    import pyseccomp as seccomp
    from pyseccomp import ALLOW, EQ, MASKED_EQ, Arg

    rules: list[tuple[Any, ...]] = [(ALLOW, call) for call in _ALLOWED_CALLS.split()]
    rules += [
        (seccomp.ERRNO(errno.ENOSYS), "clone3"),  # its flags cannot be checked; libc falls back
        # A shared mapping keeps its pages once it is unmapped, where no limit counts them.
        (ALLOW, "mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED, 0)),
        (ALLOW, "prlimit64", Arg(0, EQ, 0)),
        (
            ALLOW,
            "socketpair",
            Arg(0, EQ, socket.AF_UNIX),
            Arg(1, MASKED_EQ, 15, socket.SOCK_STREAM),
        ),
    ]
    for call, flags in ("open", 1), ("openat", 2):
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty any readable file.
        for mask, value in (os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR):
            rules.append((ALLOW, call, Arg(flags, MASKED_EQ, mask, value)))
    for call, position, source, names in [
        # Not F_SETOWN, which sends signals.
        ("fcntl", 1, fcntl, "F_DUPFD F_DUPFD_CLOEXEC F_GETFD F_SETFD F_GETFL F_SETFL"),
        ("fcntl", 1, fcntl, "F_GETLK F_SETLK"),  # for sqlite3
        ("ioctl", 1, termios, "TCGETS TIOCGWINSZ FIOCLEX FIONCLEX FIONBIO FIONREAD"),
    ]:
        rules += ((ALLOW, call, Arg(position, EQ, getattr(source, name))) for name in names.split())
    rules += ((ALLOW, "madvise", Arg(2, EQ, advice)) for advice in _ADVICE.values())
    return _compile(seccomp.ERRNO(errno.EPERM), rules)


@cache
def test_filter() -> tuple[bytes, bytes]:
    """Return a filter of calls that only a host may make, and the bytes for a test's pid in it.

    It is short, because installing it is part of the cost of every test.
    """
    import resource

    import pyseccomp as seccomp
    from pyseccomp import MASKED_EQ, NE, Arg

    refuse = seccomp.ERRNO(errno.EPERM)
    rules = [
        (refuse, "clone", Arg(0, MASKED_EQ, _CLONE_THREAD, 0)),
        (refuse, "kill", Arg(0, NE, _OWN_PID)),
        (refuse, "tgkill", Arg(0, NE, _OWN_PID)),
        (refuse, "prlimit64", Arg(1, NE, resource.RLIMIT_STACK), Arg(2, NE, 0)),
        (refuse, "prctl"),
    ]
    return _compile(seccomp.ALLOW, rules), _OWN_PID.to_bytes(4, sys.byteorder)


def _compile(default: int, rules: Iterable[tuple[Any, ...]]) -> bytes:
    import pyseccomp as seccomp

    program = seccomp.SyscallFilter(default)
    for action, call, *arguments in rules:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, call) >= 0:  # if this architecture has it
            program.add_rule(action, call, *arguments)
    with tempfile.TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()
