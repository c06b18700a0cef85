"""Naming what a test was denied: by confinement, by a limit, or for want of a library.

A student sees these names even for secret cases. So each is a phrase of this file, or a word that
stands in the submission's own source, whatever the test's notes say.
"""

import errno
from collections.abc import Iterable, Set

from .interference import Interference
from .source import words_in

_PROCESS, _NETWORK = "starting a process", "the network"
_ATTRIBUTES, _SPECIAL_FILE = "setting a file's mode, owner or times", "a link, FIFO or device"
_CALLS = {
    _PROCESS: "subprocess Popen _fork_exec system popen fork forkpty posix_spawn posix_spawnp",
    "multiprocessing": "multiprocessing SemLock",
    _NETWORK: "socket socketpair",
    _ATTRIBUTES: "chmod fchmod lchmod chmod_func chown fchown lchown utime setxattr listxattr",
    _SPECIAL_FILE: "mknod mkfifo symlink link",
    "shared memory": "mmap memfd_create",
    "signalling another process": "kill killpg",
    "changing a limit or a priority": "setrlimit prlimit nice setpriority sched_setaffinity",
    "truncating a file by name": "truncate",
}
_BY_CALL = {call: name for name, calls in _CALLS.items() for call in calls.split()}
_BY_LIMIT = {
    "thread": "a thread, or its stack",
    "memory": "more memory than the limit",
    str(errno.EMFILE): "more open files than the limit",
}
_OF_THE_MACHINE = {
    str(getattr(errno, name)): why
    for name, why in [
        ("ENOSPC", "the disk that holds the tests' folders is full"),
        ("EDQUOT", "the disk quota is used up"),
        ("ENFILE", "the machine has too many files open"),
    ]
    if hasattr(errno, name)
}
_LONGEST_NAME = 50

# Code with one of these words may be refused something and carry on, as `os.system` does.
WORTH_WRAPPING = {*_CALLS[_PROCESS].split(), "multiprocessing", "ProcessPoolExecutor"}
WORTH_WRAPPING |= {"shutil", "chmod", "utime", "symlink"}
# An audit hook doubles the cost of `copy.deepcopy`, so "system" and "fork" must not bring one on.
WORTH_AUDITING = {"subprocess", "popen", "socket", "urllib", "requests"}
MAY_HIDE_ERRORS = {"except", "suppress", "threading"}


def refused(errors: Iterable[tuple[str, str]], *, confined: bool) -> tuple[str, ...]:
    """Names each of the harness's `errors`: an errno or a kind, and the code around the call."""
    names = []
    for kind, code in errors:
        if kind in _OF_THE_MACHINE:
            raise Interference(_OF_THE_MACHINE[kind])
        calls = [_BY_CALL[word] for word in words_in(code) if word in _BY_CALL]
        if kind in _BY_LIMIT:
            names.append(_BY_LIMIT[kind])
        elif confined and kind == str(errno.EPERM):  # from seccomp
            names.append(calls[0] if calls else "a system call")
        elif confined and kind == str(errno.EACCES):  # from Landlock
            is_a_lock = "multiprocessing" in calls  # which is a file in /dev/shm
            names.append("multiprocessing" if is_a_lock else "a file outside its folder")
        elif confined and kind == str(errno.EXDEV):  # from Landlock, always before Linux 5.19
            names.append("moving a file to another folder")
    return tuple(dict.fromkeys(names))


def missing_library(errors: Iterable[tuple[str, str]], words: Set[str]) -> str:
    for kind, name in errors:
        if kind == "import" and "." not in name:  # with a dot, the library itself was found
            for word in name, name.lstrip("_"):  # `tkinter` is there, but needs `_tkinter`
                if word in words and len(word) <= _LONGEST_NAME:
                    return word
            return "another library"
    return ""
