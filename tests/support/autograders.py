"""An exported autograder, unpacked and run as Gradescope would."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import distribution
from importlib.util import cache_from_source
from pathlib import Path

from packaging.requirements import Requirement

from mazemark._util.packages import PACKAGES
from submissions import write_tree


def borrow_bytecode(packages):
    """Give each file the bytecode of its installed twin. Compiling would be most of a run."""
    for file in list(packages.rglob("*.py")):
        twin = PACKAGES[0].parent / file.relative_to(packages)
        compiled, copy = (Path(cache_from_source(each)) for each in (twin, file))
        if compiled.exists() and file.read_bytes() == twin.read_bytes():
            shutil.copystat(twin, file)  # bytecode is valid for one time of modification
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(compiled, copy)


class Autograder:
    def __init__(self, archive, root):
        self.root, self.file = root, root / "results/results.json"
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(root / "source")
        (root / "results").mkdir()
        self.requirements = (root / "source/requirements.txt").read_text()
        self.install()
        borrow_bytecode(root / "source/packages")

    def install(self):
        """Stand in for setup.sh, with an environment that has only the requirements."""
        venv = self.root / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
        waiting = self.requirements.splitlines()
        for line in waiting:
            if (needed := Requirement(line)).marker is None or needed.marker.evaluate():
                installed = distribution(needed.name)
                waiting += installed.requires or ()
                for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                    # Copied, since a confined test cannot follow a link out of its environment.
                    source, copy = installed.locate_file(top), self.packages / top
                    if not copy.exists():
                        (shutil.copytree if source.is_dir() else shutil.copy)(source, copy)

    def start(self, files, **variables):
        write_tree(self.root / "submission", files)
        environment = os.environ | {"AUTOGRADER": str(self.root)} | variables
        return subprocess.Popen(["bash", self.root / "source/run_autograder"], env=environment)

    def mark(self, source, name="solution.py", **variables):
        assert self.start({name: source}, **variables).wait() == 0
        return self.results()

    def results(self):
        return json.loads(self.file.read_text())
