"""Finding tests that cannot work in the grader by reading their code, if there is no model."""

import ast
from collections.abc import Iterable, Iterator

from ..._core.scopes import Names
from ..._core.source import parse

_PROCESS, _NETWORK = "starts a process", "uses the network"
_REFUSED = {
    _PROCESS: """
        subprocess.run subprocess.Popen subprocess.call subprocess.check_call
        subprocess.check_output subprocess.getoutput subprocess.getstatusoutput os.system os.popen
        os.fork multiprocessing.Process multiprocessing.Pool multiprocessing.get_context
        concurrent.futures.ProcessPoolExecutor asyncio.create_subprocess_exec pexpect.spawn
    """,
    _NETWORK: """
        socket.socket socket.create_connection urllib.request.urlopen requests.get requests.post
    """,
}
_GRADESCOPES = "gradescope_utils.autograder_utils.files.check_submitted_files"


def obstacles(codes: Iterable[str], *, confined: bool) -> Iterator[str]:
    """Yield a description of each thing that the tests do which cannot work in the grader."""
    trees = list(filter(None, map(parse, codes)))
    origins = {}
    for tree in trees:
        for name, bound in Names(tree).top.bindings.items():
            origins[name] = next(filter(None, bound), name)
        for statement in ast.walk(tree):  # including imports inside functions
            for alias in statement.names if isinstance(statement, ast.ImportFrom) else ():
                origins[alias.asname or alias.name] = f"{statement.module}.{alias.name}"  # type: ignore[attr-defined]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Constant) and str(node.value).startswith("/autograder"):
            yield f"reads Gradescope's folders, with {node.value!r}"
        elif isinstance(node, ast.Call):
            first, dot, rest = ast.unparse(node.func).partition(".")
            called = origins.get(first, first) + dot + rest
            if called == _GRADESCOPES and len(node.args) + len(node.keywords) < 2:
                yield "reads Gradescope's folders, with `check_submitted_files`"
            for what, calls in _REFUSED.items():
                if confined and called in calls.split():
                    yield f"{what}, with `{called}`, which the sandbox refuses"
