"""Find the long comments that only two programs have."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .postings import Indices
from .programs import ParsedProgram, lines_of

_SHORTEST = 30  # bytes of UTF-8, so that scripts with fewer characters per word need fewer
# `tokenize` would stop at a file's first error. Consecutive comment lines form one comment.
_STRING_OR_COMMENT = re.compile(
    r"""('''|\"\"\")(?s:.*?)(?:\1|\Z)|(['"])(?:\\.|[^\\\n])*?(?:\2|$)"""
    r"|(?P<comment>#.*(?:\n[ \t]*#.*)*)",
    re.MULTILINE,
)


def rare_comments(
    programs: Sequence[ParsedProgram], families: Indices, starter: Sequence[ParsedProgram]
) -> dict[tuple[int, int], list[str]]:
    """Return, for each pair that has any, the comments that nobody outside their families has."""
    owners, texts = defaultdict(list), dict[str, str]()
    for index, program in enumerate(programs):
        for words, text in dict(_comments(program)).items():
            owners[words].append(index)
            texts.setdefault(words, text)
    for program in starter:
        for words, _ in _comments(program):
            owners.pop(words, None)
    found = defaultdict(list)
    for words, indices in owners.items():
        firsts = sorted({families[index]: index for index in reversed(indices)}.values())
        if len(pair := indices if len(indices) == 2 else firsts) == 2:
            found[pair[0], pair[1]].append(texts[words])
    return found


def _comments(program: ParsedProgram) -> Iterator[tuple[str, str]]:
    """Yield each long comment's words, without its case and its punctuation, and the comment.

    Comments above a file's first statement are ignored, since they usually come from starter code.
    """
    for number, content in enumerate(program.files.values()):
        firsts = program.steps["first"][program.steps["file"] == number]
        code = "\n".join(lines_of(content))
        start = len("\n".join(code.split("\n", firsts[0] - 1)[:-1])) if len(firsts) else len(code)
        for found in _STRING_OR_COMMENT.finditer(code):
            words = " ".join(re.findall(r"\w+", (found["comment"] or "").casefold()))
            if found.start() >= start and len(words.encode()) >= _SHORTEST:
                yield words, re.sub(r"\s*\n[\s#]*", " ", found[0]).strip("# \t")
