"""Tells a confined Python, 3.14 or later, how large its stack is.

Python asks libc, which reads `/proc/self/maps`. Where it may not, Python assumes 4 MB, and raises
`RecursionError` at half the usual depth. This file is passed as source to a fresh test, never
imported there.
"""

import sys

_LARGEST = 1 << 30
_ABOVE_THE_STACK = 1 << 15  # the arguments and the environment, which count towards its limit


def correct() -> None:
    at_start, own_folder = set(sys.modules), sys.path.pop(0)
    import ctypes
    import resource

    python = ctypes.pythonapi
    if set_stack := getattr(python, "PyUnstable_ThreadState_SetStackProtection", None):
        limit = resource.getrlimit(resource.RLIMIT_STACK)[0]
        size = (_LARGEST if limit == resource.RLIM_INFINITY else limit) - _ABOVE_THE_STACK
        top = ctypes.c_size_t.in_dll(python, "__libc_stack_end").value
        python.PyThreadState_Get.restype = ctypes.c_void_p
        set_stack.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t]
        set_stack(python.PyThreadState_Get(), top - size, size)
    sys.path.insert(0, own_folder)
    for name in sys.modules.keys() - at_start:
        del sys.modules[name]
