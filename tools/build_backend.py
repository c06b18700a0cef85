"""maturin's build backend, made to give a wheel a manylinux tag.

For pip, maturin passes itself `--compatibility off`, over anything in `pyproject.toml`. The tag
`linux_x86_64` then hides which glibc the wheel needs, and it installs where it cannot load.
"""

import os
import platform

from maturin import *  # noqa: F403 - the hooks of PEP 517 and PEP 660

if platform.libc_ver()[0] == "glibc":
    # With no value, it means the lowest manylinux tag that fits, or plain `linux` if none does.
    os.environ.setdefault("MATURIN_PEP517_ARGS", "--compatibility")
    os.environ.setdefault("MATURIN_NO_MISSING_BUILD_BACKEND_WARNING", "1")
