"""Ways to hide that code was copied. Each takes a source and a `Random`, and gives another."""

import ast
import builtins
import re
from copy import deepcopy

KEPT = {*dir(builtins), "end", "file", "key", "self", "Maze", "MazeError", "analyse", "display"}
WORDS = ["value", "item", "count", "data", "entry", "node", "result", "temp", "total", "step"]


def on_tree(change):
    def disguise(source, random):
        tree = ast.parse(source)
        return ast.unparse(ast.fix_missing_locations(change(tree, random) or tree)) + "\n"

    return disguise


def blocks(tree):
    """Each list of statements, but for the lone `if` of an `elif`."""
    for node in list(ast.walk(tree)):
        for field in "body", "orelse", "finalbody":
            block = getattr(node, field, None)
            if isinstance(block, list) and block:
                yield node, block


def functions(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def new_name(random):
    return f"{random.choice(WORDS)}_{random.choice(WORDS)}{random.randrange(1000)}"


@on_tree
def renamed(tree, random):
    fields = {ast.Name: "id", ast.arg: "arg", ast.Attribute: "attr", ast.keyword: "arg"}
    fields |= {ast.FunctionDef: "name", ast.ClassDef: "name"}
    nodes = [(node, fields[type(node)]) for node in ast.walk(tree) if type(node) in fields]
    bound = [
        getattr(node, field)
        for node, field in nodes
        if not isinstance(node, ast.keyword) and not isinstance(getattr(node, "ctx", 0), ast.Load)
    ]
    names = {name: new_name(random) for name in bound if name not in KEPT and name[:2] != "__"}
    for node, field in nodes:
        setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    for node in ast.walk(tree):
        if isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [names.get(name, name) for name in node.names]


def reformatted(source, random):
    """Other indentation, blank lines and comments."""
    lines = []
    for line in ast.unparse(ast.parse(source)).split("\n"):
        lines.append(re.sub(r"^(    )+", lambda match: "\t" * (len(match[0]) // 4), line))
        if random.random() < 0.2:
            lines.append(random.choice(["", f"# {' '.join(random.sample(WORDS, 4))}"]))
    return "\n".join(lines) + "\n"


def _names(statement):
    nodes = list(ast.walk(statement))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return ({node.id for node in nodes if isinstance(node, ast.Name)} | attributes) - KEPT


@on_tree
def reordered(tree, random):
    """Functions are shuffled, and neighbouring assignments with no name in common exchanged."""
    for _, block in blocks(tree):
        places = [at for at, node in enumerate(block) if isinstance(node, ast.FunctionDef)]
        shuffled = random.sample([block[at] for at in places], len(places))
        for at, node in zip(places, shuffled, strict=True):
            block[at] = node
        for at in 3 * list(range(len(block) - 1)):
            one, other = block[at : at + 2]
            are_plain = all(isinstance(each, ast.Assign | ast.AugAssign) for each in (one, other))
            if are_plain and _names(one).isdisjoint(_names(other)) and random.random() < 0.7:
                block[at : at + 2] = other, one


def _number(random, names, depth=2):
    if not depth or random.random() < 0.2:
        return random.choice([*names, str(random.randrange(9))])
    one, other = (_number(random, names, depth - 1) for _ in range(2))
    forms = "({} + {})", "({} - {})", "max({}, {})", "({} * 2 + {}) % 97", "len([{}, {}])"
    return random.choice(forms).format(one, other)


def _with_junk(tree, random, is_read):
    for function in functions(tree):
        names = [new_name(random) for _ in range(3)] if is_read else []
        for _, block in blocks(function):
            for at in reversed(range(len(block))):
                if random.random() < 0.5:
                    name = random.choice(names) if is_read else new_name(random)
                    code = f"{name} = {_number(random, names)}"
                    if is_read and random.random() < 0.4:
                        code = f"if {_number(random, names)} < {name}: {code}"
                    block[at:at] = ast.parse(code).body
        for name in names:
            function.body[:0] = ast.parse(f"{name} = {random.randrange(9)}").body


@on_tree
def with_junk(tree, random):
    _with_junk(tree, random, is_read=False)


@on_tree
def with_junk_that_is_read(tree, random):
    _with_junk(tree, random, is_read=True)


@on_tree
def with_while_loops(tree, random):
    for _, block in blocks(tree):
        for at in reversed(range(len(block))):
            if isinstance(loop := block[at], ast.For):
                items, index = new_name(random), new_name(random)
                code = f"{items} = list({ast.unparse(loop.iter)})\n{index} = 0\n"
                code += f"while {index} < len({items}):\n"
                code += f" {ast.unparse(loop.target)} = {items}[{index}]\n {index} += 1"
                block[at : at + 1] = new = ast.parse(code).body
                loop.body[:0] = new[-1].body  # the same list, which may have loops of its own
                new[-1].body, new[-1].orelse = loop.body, loop.orelse


OPPOSITES = {ast.Lt: ast.GtE, ast.Gt: ast.LtE, ast.Eq: ast.NotEq, ast.In: ast.NotIn}
OPPOSITES |= {other: one for one, other in OPPOSITES.items()}
MIRRORS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE}
MIRRORS |= {ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}


def _negated(test):
    match test:
        case ast.Compare(left, [operator], others) if type(operator) in OPPOSITES:
            return ast.Compare(left, [OPPOSITES[type(operator)]()], others)
        case ast.BoolOp(operator, values):
            other = ast.Or() if isinstance(operator, ast.And) else ast.And()
            return ast.BoolOp(other, list(map(_negated, values)))
    return ast.UnaryOp(ast.Not(), test)


@on_tree
def flipped(tree, random):
    for node in list(ast.walk(tree)):
        match node:
            case ast.Compare(left, [operator], [right]) if type(operator) in MIRRORS:
                node.left, node.ops, node.comparators = right, [MIRRORS[type(operator)]()], [left]
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.If | ast.IfExp) and node.orelse:
            node.test, node.body, node.orelse = _negated(node.test), node.orelse, node.body
        elif isinstance(node, ast.If):
            node.test = ast.UnaryOp(ast.Not(), _negated(node.test))


@on_tree
def reworded(tree, random):
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = re.sub(r"[A-Za-z]{2,}", lambda _: random.choice(WORDS), node.value)


def split(source, random):
    """Gives files. Half of the methods become functions of other modules."""
    tree, moved = ast.parse(source), {"parts": [], "tools": []}
    for owner, block in blocks(tree):
        for at, node in enumerate(block):
            is_movable = isinstance(owner, ast.Module | ast.ClassDef)
            if is_movable and isinstance(node, ast.FunctionDef) and random.random() < 0.6:
                module = random.choice(list(moved))
                moved[module].append(node)
                [block[at]] = ast.parse(f"{node.name} = {module}.{node.name}").body
    files = {f"{name}.py": ast.unparse(ast.Module(body, [])) for name, body in moved.items()}
    return files | {"maze.py": "import parts, tools\n" + ast.unparse(tree)}


def broken(source, random):
    """It does not parse: some colons and closing brackets are gone."""
    lines = source.split("\n")
    ends = [at for at, line in enumerate(lines) if line.rstrip().endswith((":", ")"))]
    for at in random.sample(ends, min(6, len(ends))):
        lines[at] = lines[at].rstrip()[:-1]
    return "\n".join(lines)


def _is_a_constant(statement):
    value = isinstance(statement, ast.Assign) and statement.value
    return all(isinstance(each, ast.Constant) for each in getattr(value, "elts", [value]))


def part_in(host, source, random, share=0.2):
    """`host` with some of the functions of `source`, or the first statements of a long one."""
    tree = ast.parse(source)
    left = share * sum(isinstance(node, ast.stmt) for node in ast.walk(tree))
    taken = [node for node in tree.body if _is_a_constant(node)]  # which its functions need
    for function in random.sample(functions(tree), len(functions(tree))):
        part = deepcopy(function)
        for at, statement in enumerate(function.body):
            if left <= 0:
                del part.body[at:]
                break
            left -= sum(isinstance(node, ast.stmt) for node in ast.walk(statement))
        taken += [part] if part.body else []
    return f"{host}\n{renamed(ast.unparse(ast.Module(taken, [])), random)}"


DISGUISES = {
    "renamed": renamed,
    "reformatted": reformatted,
    "reordered": reordered,
    "junk": with_junk,
    "junk that is read": with_junk_that_is_read,
    "for into while": with_while_loops,
    "flipped conditions": flipped,
    "reworded strings": reworded,
}


def in_every_way(source, random):
    junk = with_junk, with_junk_that_is_read
    for disguise in reordered, with_while_loops, flipped, *junk, reworded, renamed:
        source = disguise(source, random)
    return {name: reformatted(text, random) for name, text in split(source, random).items()}


# Those below rewrite expressions.


class _Rewriter(ast.NodeTransformer):
    """Applies `change` to each node, the innermost first. It gives a replacement or `None`."""

    def __init__(self, change):
        self.change = change

    def visit(self, node):
        return self.change(self.generic_visit(node)) or node


def _expression(code, *nodes):
    return ast.parse(code.format(*(f"({ast.unparse(node)})" for node in nodes)), mode="eval").body


@on_tree
def with_named_conditions(tree, random):
    for _, block in blocks(tree):
        for at in reversed(range(len(block))):
            if isinstance(statement := block[at], ast.If):
                name = new_name(random)
                block[at:at] = ast.parse(f"{name} = {ast.unparse(statement.test)}").body
                statement.test = ast.Name(name, ast.Load())


@on_tree
def with_nested_conditions(tree, random):
    """`if a and b` becomes two `if`s, and a loop's last `if` a `continue`."""

    def change(node):
        match node:
            case ast.If(ast.BoolOp(ast.And(), [first, *others]), body, []):
                rest = ast.BoolOp(ast.And(), others) if others[1:] else others[0]
                return ast.If(first, [ast.If(rest, body, [])], [])
            case ast.For(body=[*before, ast.If(test, body, [])]):
                node.body = [*before, ast.If(_negated(test), [ast.Continue()], []), *body]
        return None

    return _Rewriter(change).visit(tree)


@on_tree
def with_other_idioms(tree, random):
    def change(node):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(items, "append"), [item])):
                return ast.Expr(_expression("{}.extend([{}])", items, item))
            case ast.Call(ast.Name("range"), [stop]):
                return _expression("range(0, {}, 1)", stop)
            case ast.List([], ast.Load()):
                return _expression("list()")
            case ast.BinOp(left, ast.Sub(), ast.Constant(1)):
                return _expression("{} + -1", left)
        return None

    return _Rewriter(change).visit(tree)


@on_tree
def with_an_accessor(tree, random):
    def change(node):
        match node:
            case ast.Subscript(ast.Subscript(grid, row), col, ast.Load()):
                if not isinstance(row, ast.Slice) and not isinstance(col, ast.Slice):
                    return _expression("at({}, {}, {})", grid, row, col)
        return None

    _Rewriter(change).visit(tree)
    tree.body[:0] = ast.parse("def at(grid, row, col): return grid[row][col]").body


REWRITINGS = {
    "conditions given names": with_named_conditions,
    "nested ifs and guards": with_nested_conditions,
    "other idioms": with_other_idioms,
    "indexing through a function": with_an_accessor,
}


def rewritten(source, random):
    for disguise in reversed(REWRITINGS.values()):
        source = disguise(source, random)
    return source
