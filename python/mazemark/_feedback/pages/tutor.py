"""The pages on which tutors mark by hand. Their script is `templates/tutor.js`."""

import base64
import gzip
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from mazemark_common.files import read_file, write_file
from mazemark_common.text import for_terminal

from ..._core.differences import as_text, source_line
from ..._core.notebooks import place_of
from ..._core.runs import Files
from ..._intake.tutor_files import (
    FORMAT,
    FULL_MARKS,
    VERSION,
    anonymous_name,
    file_key,
    grading_key,
    student_key,
)
from ..._marks.rules import Row
from ..._store.documents import digest
from ..._util.errors import GraderError
from ..._util.filenames import natural
from ..._util.outputs import check_replaceable
from ..._util.tables import decimal
from ..cards import Card
from ..feedback import Feedback
from .anonymity import NameRedactor, common_words
from .code import listings, styles
from .rendering import templates

_SCRIPTS = "tutor_work.js", "tutor_storage.js", "tutor.js"
_LONGEST_CODE = 100  # characters
_ONE_LINE_PART = re.compile(r"^(\w+:)\n(?:> )?(.*)(?=\n\n|\Z)", re.MULTILINE)
_SIGN = b'<meta name="generator" content="mazemark tutor">'


class Share(NamedTuple):
    """The students of one page."""

    name: str
    rows: list[Row]


def shares(rows: Sequence[Row], split: int | None, earlier: Sequence[Sequence[str]]) -> list[Share]:
    """Divide the students who have files into `split` even shares, or else by tutorial.

    If there were as many `earlier` shares, nobody moves, and each newcomer joins the smallest.
    """
    rows = sorted((row for row in rows if row.files), key=lambda row: natural(row.submission))
    if not rows:
        raise GraderError("nobody has handed in files to mark")
    if split:
        if split > len(rows):
            raise GraderError(
                f"--split {split} is more than the {len(rows)} students who have files"
            )
        known = {id: n for n, ids in enumerate(earlier) for id in ids if len(earlier) == split}
        if not any(row.submission in known for row in rows):
            known = {row.submission: at * split // len(rows) for at, row in enumerate(rows)}
        parts = [[row for row in rows if known.get(row.submission) == n] for n in range(split)]
        for row in (row for row in rows if row.submission not in known):
            min(parts, key=len).append(row)
        return [Share(f"share {number}", part) for number, part in enumerate(parts, 1)]
    by_tutorial = defaultdict(list)
    rest = "no tutorial" if any(row.tutorial for row in rows) else "everyone"
    for row in rows:
        by_tutorial[row.tutorial or rest].append(row)
    return [Share(name, by_tutorial[name]) for name in sorted(by_tutorial, key=natural)]


def file_stems(names: Sequence[str]) -> Iterator[str]:
    """Yield a plain name for each share's files, which is unique even where case is ignored."""
    seen = defaultdict[str, int](int)
    for name in names:
        stem = "-".join("".join(c if c.isalnum() else " " for c in name).split())[:60] or "tutorial"
        seen[stem.casefold()] += 1
        yield f"{stem}_{count}" if (count := seen[stem.casefold()]) > 1 else stem


class TutorPages:
    def __init__(self, feedback: Feedback, *, is_anonymous: bool) -> None:
        self._feedback, self._graded = feedback, feedback.graded
        self._is_anonymous, self._identity = is_anonymous, self._graded.record.settings.identity
        self._templates = templates()
        self._templates.filters["mark"] = decimal
        self._aliases = defaultdict[str, list[str]](list)
        for person in self._graded.record.roster:
            self._aliases[person.submission] += person.name, *person.aliases.splitlines()

    def write(self, all_shares: list[Share], folder: Path) -> Iterator[tuple[Share, Path]]:
        """Write each page, and yield it once it is done."""
        all_shares = [share for share in all_shares if share.rows]
        stems = list(file_stems([share.name for share in all_shares]))
        for stem in stems:
            check_replaceable(folder / f"{stem}.html", is_a_tutors_page, "a tutor's page")
        folder.mkdir(parents=True, exist_ok=True)
        for share, stem in zip(all_shares, stems, strict=True):
            write_file(path := folder / f"{stem}.html", self.page(share, stem).encode())
            yield share, path

    def page(self, share: Share, stem: str) -> str:
        scheme, students = self._graded.scheme, list(map(self._student, share.rows))
        if self._is_anonymous:  # the order of the ids would reveal who is who
            students.sort(key=lambda student: str(student[0]["key"]))
        groups = {name: scheme.groups[name] for name in scheme.manual}
        data = {
            "format": FORMAT,
            "version": VERSION,
            "grading": grading_key(self._identity),
            "stem": stem,
            "full": FULL_MARKS,
            "groups": [
                {
                    "name": name,
                    "most": float(group.marks),
                    "start": float(group.mark_with([])),
                    "direction": group.direction,
                }
                for name, group in groups.items()
            ],
            "items": [
                (
                    id,
                    {"words": item.words, "group": group, "marks": str(item.marks), "saved_in": ""},
                )
                for id, (group, item) in scheme.rubric.items()
            ],
            "students": [about for about, _ in students],
        }
        views = [view for _, view in students]
        values = {"share": share.name, "scheme": scheme, "styles": styles(), "script": _script()}
        return self._templates.get_template("tutor.html").render(values, data=data, views=views)

    def _student(self, row: Row) -> tuple[dict[str, object], str]:
        """Return the script's data on a student, and their code and causes as compressed HTML."""
        graded, key = self._graded, student_key(self._identity, row.submission)
        version = row.mend.original if row.mend else row.files or 0
        files, marked = graded.evidence.files(version), graded.files(row)
        aliases = [row.submission, row.name, row.number, *self._aliases[row.submission]]
        redactor = (
            NameRedactor(aliases, self._common_words) if self._is_anonymous else NameRedactor(())
        )
        cards = dict(self._keyed_cards(row, marked))
        # A mend that adds lines moves the others, and the page shows the code as it was handed in.
        moved = {name for name in marked if _length(marked[name]) != _length(files.get(name, b""))}
        hints = {
            cause: hint
            for cause, card in cards.items()
            if (hint := self._hint(row, card)) and hint[0] not in moved
        }
        digests = {name: file_key(name, content) for name, content in files.items()}
        view = self._templates.get_template("tutor_student.html").render(
            row=row,
            note="" if self._is_anonymous else row.note,
            scheme=graded.scheme,
            files=listings(files, graded.setup.module, redactor),
            digests=digests,
            cards=cards,
            hints=hints,
            example_of=lambda card: _example(card, marked),
            place_of=lambda file, line: place_of(files, file, line),
            hidden=redactor.text,
        )
        name = " · ".join(dict.fromkeys(filter(None, [row.name, row.number or row.submission])))
        about: dict[str, object] = {
            "key": key,
            "name": anonymous_name(key) if self._is_anonymous else for_terminal(name),
            "version": str(version),
            "files": sorted({*digests.values()}),
            "causes": {
                cause: {
                    "title": redactor.text(card.title),
                    "code": redactor.text(_code(marked, *hints[cause])) if cause in hints else "",
                }
                for cause, card in cards.items()
            },
            "given": {group: float(mark) for group, mark in row.manual.items()},
        }
        # Compressed, a student's HTML is not parsed until it is shown, so the page opens quickly.
        return about, base64.b64encode(gzip.compress(view.encode(), mtime=0)).decode()

    @cached_property
    def _common_words(self) -> set[str]:
        return common_words(map(self._graded.files, self._graded.rows))

    def _hint(self, row: Row, card: Card) -> tuple[str, int] | None:
        """Return the line that a hunt suspects, or else the last line of the traceback."""
        if card.example and card.example.lines:
            return card.example.lines[0]
        outcomes = (self._feedback.outcome(row, index) for index in card.tests)
        failure = card.example or next(outcomes, None)
        raised = failure.observation.raised if failure else None
        return raised.frames[-1][:2] if raised and raised.frames else None

    def _keyed_cards(self, row: Row, files: Files) -> Iterator[tuple[str, Card]]:
        """Yield each card with a key, which is the same for all students who share its fault."""
        seen = Counter[int]()
        for card in self._feedback.cards(row, files):
            key = digest(self._identity, card.family, self._wrong_answers(row, card))
            seen[key] += 1  # two mistakes can spoil the very same tests
            yield f"{key:x}-{seen[key]}", card

    def _wrong_answers(self, row: Row, card: Card) -> list[tuple[str, ...]]:
        """Return what the code gave in a card's tests. A title alone fits many mistakes."""
        outcomes = (self._feedback.outcome(row, index) for index in card.tests)
        failures = [(test, seen, verdict.faults) for test, seen, verdict in outcomes]
        if card.example and not failures:
            failures = [(card.example.test, card.example.observation, (card.example.fault,))]
        return sorted(
            (test.group, test.trial.input, test.trial.step, answer)
            for test, seen, faults in failures
            for answer in ([str(seen.raised)] if seen.raised else (f.observed for f in faults))
        )


def _script() -> Markup:
    """Return the page's script. It bypasses Jinja, since its JSDoc types use double braces."""
    folder = resources.files(__package__) / "templates"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in _SCRIPTS))


def _length(content: bytes) -> int:
    return len(content.splitlines())


def _code(files: Files, file: str, line: int) -> str:
    return for_terminal(source_line(files, file, line)[:_LONGEST_CODE])


def _example(card: Card, files: Files) -> str:
    """Return the example without its steps, and in few lines, to fit beside the code."""
    if not card.example:
        return "\n".join(card.where)
    text = as_text(replace(card.example, steps=()), files)
    return _ONE_LINE_PART.sub(r"\1 \2", text).replace("\n\n", "\n")


def is_a_tutors_page(path: Path) -> bool:
    return _SIGN in read_file(path, 1 << 10)
