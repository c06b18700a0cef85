"""Mechanical slips, planted at random in any solution of the maze. They share nothing with the
rescue's own code. Each takes the source and a `Random`."""

import ast
import io
import tokenize

from submissions import changed


def parses(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True


def spliced(source, start, end, text):
    lines = source.split("\n")
    lines[start[0] - 1 : end[0]] = [
        lines[start[0] - 1][: start[1]] + text + lines[end[0] - 1][end[1] :]
    ]
    return "\n".join(lines)


def retyped(is_chosen, retype):
    """One token is typed otherwise, so that the file does not parse."""

    def plant(source, random):
        tokens = list(filter(is_chosen, tokenize.generate_tokens(io.StringIO(source).readline)))
        random.shuffle(tokens)
        slipped = (spliced(source, t.start, t.end, retype(t.string)) for t in tokens)
        return next(each for each in slipped if not parses(each))

    return plant


def sign(signs, retype=lambda text: ""):
    return retyped(lambda token: token.string in signs, retype)


def mixed_tabs(source, random):
    lines = source.split("\n")
    old, new = ("\t", "    ") if "\n\t" in source else ("    ", "\t")
    for at in random.sample(range(len(lines)), len(lines)):
        code = lines[at].lstrip()
        line = lines[at].removesuffix(code).replace(old, new) + code
        if not parses(slipped := "\n".join([*lines[:at], line, *lines[at + 1 :]])):
            return slipped
    raise ValueError("no line is indented")


def debugging_print(source, random):
    """Before a statement of a constructor or of `analyse`."""
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    bodies = [each.body for each in functions if each.name in ("__init__", "analyse")]
    statement = random.choice(random.choice([body[:3] for body in bodies if len(body) > 2]))
    place = statement.lineno, statement.col_offset
    indent = source.split("\n")[statement.lineno - 1][: statement.col_offset]
    call = random.choice(["print('here')", "print('self is', type(self))", "print()"])
    return spliced(source, place, place, f"{call}\n{indent}")


def file_name(source, random):
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    opens = [call for call in calls if ast.unparse(call.func) == "open"]
    [path] = [call.args[0] for call in opens if "'w'" in ast.unparse(call)]
    name = random.choice(["'maze_1.tex'", "'output.tex'", f"str({ast.unparse(path)}) + '.tex'"])
    end = path.end_lineno, path.end_col_offset
    return spliced(source, (path.lineno, path.col_offset), end, name)


def one_of(*pairs):
    return lambda source, random: changed(*random.choice(pairs), source)


def appended(*texts):
    return lambda source, random: f"{source}\n{random.choice(texts)}\n"


def prepended(*texts):
    return lambda source, random: f"{random.choice(texts)}\n{source}"


PLANTERS = {
    "trial code": appended(
        "maze = Maze('maze_1.txt')\nmaze.analyse()\nmaze.display()",
        "Maze(input('Which file? ')).analyse()",
        "for name in ['a.txt', 'b.txt']:\n    print(name)\n    Maze(name).analyse()",
        "print('Finished')",
    ),
    "a missing colon": sign({":"}),
    "a missing bracket": sign({")", "]"}),
    "a bracket too many": sign({")", "]"}, lambda text: text * 2),
    "a missing comma": sign({","}),
    "one equals sign": sign({"=="}, lambda text: "="),
    "a missing quote": retyped(
        lambda token: token.type == tokenize.STRING and "\n" not in token.string,
        lambda text: text[:-1],
    ),
    "mixed tabs": mixed_tabs,
    "an unused import": prepended(
        "import helpers_of_mine", "from quiz_7 import display_grid", "from os import paht"
    ),
    "a misspelt name": one_of(
        ("def analyse", "def analyze"), ("def display", "def Display"), ("MazeError", "MazeErorr")
    ),
    "a wording": one_of(
        ("The maze has", "The Maze has"),
        ("Incorrect input.", "Incorrect input"),
        ("cul-de-sacs that", "cul-de-sacs which"),
        ("all connected", "connected"),
        ("% Pillars", "% pillars"),
        ("dashed, yellow", "dashed,yellow"),
    ),
    "a debugging print": debugging_print,
    "the file's name": file_name,
}


def three_slips(source, random):
    """Two that leave the code valid, and then one that stops it."""
    names = list(PLANTERS)
    for name in *random.sample(names[-4:], 2), random.choice(names[:-4]):
        source = PLANTERS[name](source, random)
    return source
