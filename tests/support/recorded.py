"""Classes whose marks were recorded with release 66880cf, and must never move."""

from itertools import islice
from pathlib import Path
from random import Random

import tangram
from mutants import mutants
from planting import PLANTERS
from slips import SLIPS
from submissions import CORRECT, EXAMPLES, changed, marks_table, mazemark, write_tree

ANALYSE, DISPLAY = "    def analyse(self):\n", "    def display(self):\n"
AFTER = "\nMaze.{0} = lambda self, first=Maze.{0}: (first(self), {1})".format
OTHER_ERROR = CORRECT.replace("raise MazeError", "raise Other")
# Each of these meets a rule in which the course differs from a folder's defaults.
ODD_MAZES = {
    "error subclass": OTHER_ERROR + "\nclass Other(MazeError): pass",
    "error namesake": OTHER_ERROR + "\nOther = type('MazeError', (Exception,), {})",
    "error alias": changed("class MazeError(Exception):", "MazeError = ValueError\nclass _:"),
    "prints while drawing": changed(DISPLAY, DISPLAY + "        print('drawing')\n"),
    "prints at import": "print('hello')\n" + CORRECT,
    "prompts": changed(ANALYSE, f"{ANALYSE}        try: input('? ')\n        except: pass\n"),
    "crlf": changed('".tex", "w")', '".tex", "w", newline="\\r\\n")'),
    "extra line": CORRECT + AFTER("analyse", "print(1)"),
    "crash after the report": CORRECT + AFTER("analyse", "1 / 0"),
    "exit after the report": CORRECT + AFTER("analyse", "exit('Bye')"),
    "crash after the drawing": CORRECT + AFTER("display", "1 / 0"),
    "abort after the drawing": CORRECT + AFTER("display", "os.abort()"),
    "hidden by all": CORRECT + "__all__ = ['MazeError']",
    "own hasattr": CORRECT + "hasattr = lambda *_: False",
    "own INPUT": CORRECT + "INPUT = 'mine.txt'",
    "nudged coordinates": changed("x + 0.5", "x + 0.5000000000001"),
}
ENDLESS_MUTANTS = {0}


def mazes():
    sources = {name: source for name, (_, source) in SLIPS.items()} | ODD_MAZES
    sources |= {name: plant(CORRECT, Random(1)) for name, plant in PLANTERS.items()}
    numbered = enumerate(islice(mutants(CORRECT, Random(1)), 40))
    sources |= {f"mutant {n}": each.source for n, each in numbered if n not in ENDLESS_MUTANTS}
    return {f"{name}/maze.py": source for name, source in sources.items()}


def labyrinths():
    def reworded(source):
        source = source.replace("Maze", "Labyrinth").replace("maze", "labyrinth")
        return source.replace("analyse", "display_features")

    sources = dict(islice(SLIPS.items(), 0, None, 5)) | {"right": ("", CORRECT)}
    return {f"{name}/labyrinth.py": reworded(source) for name, (_, source) in sources.items()}


def tangrams():
    package = {path.name: path.read_text() for path in Path(tangram.__file__).parent.glob("*.py")}
    text = "TangramPuzzle.__str__ = lambda self, text=TangramPuzzle.__str__: "
    endings = {
        "right": "",
        "blank lines after": text + "text(self) + '\\n\\n'",
        "trailing space": text + "text(self) + ' '",
        "own print": "print = lambda *_: None",
        "one answer": "solve_tangram_puzzle = lambda file: own.marking.random_puzzle(1)",
    }
    files = {f"{name}/own/{file}": code for name in endings for file, code in package.items()}
    start = "import own.marking\nfrom own import *\n"
    return files | {f"{name}/tangram.py": start + end for name, end in endings.items()}


def stars():
    right = (EXAMPLES / "transcript_class/ada/stars.py").read_text()
    sources = {f"mutant {n}": m.source for n, m in enumerate(islice(mutants(right, Random(1)), 8))}
    sources |= {
        "right": right,
        "prints at import": "print('hello')\n" + right,
        "no spaces": changed('" "', '""', right),
        "no prompt": changed('"How many? "', "", right),
        "status": right + "\nif __name__ == '__main__': exit(3)",
    }
    return {f"{name}/stars.py": source for name, source in sources.items()}


CLASSES = {
    "maze": ("maze", mazes),
    "labyrinth": ("labyrinth", labyrinths),
    "tangram": ("tangram", tangrams),
    "transcript": (EXAMPLES / "transcript/commands_and_expected_outputs.txt", stars),
}


def marked(name, folder, scheme=None):
    """Mark one class, and return each submission's marks by group, with its flags."""
    own_scheme, files = CLASSES[name]
    options = "--scheme", scheme or own_scheme, "--seed", 1, "--layout", "plain"
    mazemark("grade", write_tree(folder / "in", files()), "--out", folder / "out", *options)
    unused = "submission", "penalty", "days_late", "name", "note"
    return {
        submission: " ".join(cell for title, cell in row.items() if title not in unused).strip()
        for submission, row in marks_table(folder / "out").items()
    }
