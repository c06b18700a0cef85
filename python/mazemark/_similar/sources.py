"""Gather the work to compare, from anything that `grade` takes, a gradebook or one file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

from .._core import notebooks
from .._core.runs import Files
from .._core.source import module_file
from .._core.verdicts import IMPORT_TEST, Flag
from .._grading.answering import scheme_of
from .._grading.graded import Graded
from .._grading.opening import open_finished
from .._grading.trust import Needs
from .._intake import names
from .._intake.hand_in import with_zips_opened
from .._intake.listing import Entry, file_entry, listing
from .._intake.modules import Modules
from .._intake.notebooks import as_python, is_notebook
from .._lms.cohort import Cohort
from .._lms.layouts import Layout
from .._store.book import FILE
from .._store.evidence import Evidence
from .._store.record import Delivery
from .._util.errors import GraderError
from .programs import LARGEST_FILE

_MOST_VERSIONS = 20
_TOO_LARGE = b" " * (LARGEST_FILE + 1)


class WrongAnswer(NamedTuple):
    group: str
    input: str
    observed: str


class Version(NamedTuple):
    """The files of one version, laid out to be run."""

    label: str
    """The path under which this version was handed in, or empty for the last version."""
    files: Files


class Work(NamedTuple):
    id: str
    name: str
    files: Files
    note: str = ""
    """The reason why there are no files, if there are none."""
    wrong_answers: frozenset[WrongAnswer] = frozenset()
    """The wrong answers that a hunt found."""
    others: tuple[Version, ...] = ()
    """The student's other versions."""
    lacks_versions: bool = False
    drafts: Files = {}
    """All the code that the student handed in, under any name."""

    @property
    def all_files(self) -> Files:
        """Return the files, and then all other code that differs from them."""
        files = dict(self.files)
        others = (each for version in self.others for each in version.files.items())
        for name, content in chain(self.drafts.items(), others):
            if content not in files.values():
                labels = chain([name], (f"version {number}: {name}" for number in count(2)))
                files[next(label for label in labels if label not in files)] = content
        return files

    def versions(self, modules: Modules) -> list[Version]:
        """Return the versions to run.

        A lone file with another name is treated as the only module.
        """
        is_lone = len(self.files) == len(modules) == 1
        lone = {module_file(modules[0]): code for code in self.files.values() if is_lone}
        return [Version("", lone or self.files), *self.others]


class Reading(NamedTuple):
    """The options for identifying students and modules. By default they are guessed from names."""

    modules: Modules = ()
    layout: str | None = None
    skip: tuple[str, ...] = ()
    trusts_gradebooks: bool = False


def works_in(source: Path, reading: Reading) -> Iterator[Work]:
    if is_a_gradebook(source):
        yield from _in_a_gradebook(source if source.is_dir() else source.parent, reading)
    elif _is_one_file(source):
        yield Work(names.stem(source.name), "", starter_files(source))
    else:
        with listing(source, reading.skip) as entries:
            yield from _in_a_cohort(entries, reading)


def archived_works(archive: Path, archives: Sequence[Path], reading: Reading) -> Iterator[Work]:
    """Yield an archive's works, named by enough of its path to tell it from the other archives."""
    label = _label(archive, archives)
    if _is_one_file(archive):
        yield Work(label, "", starter_files(archive))
        return
    try:
        works = works_in(archive, reading._replace(layout=None))
        first = list(islice(works, 1))
    except GraderError:
        if is_a_gradebook(archive):
            raise
        # The files' owners do not matter, since an archive is not compared with itself.
        works = (Work(name, "", {name: code}) for name, code in starter_files(archive).items())
        first = []
    yield from (work._replace(id=f"{label}/{work.id}") for work in chain(first, works))


def _label(path: Path, paths: Sequence[Path]) -> str:
    parts = path.resolve().parts
    others = {other.resolve().parts for other in paths} - {parts}
    size = next(n for n in count(1) if all(other[-n:] != parts[-n:] for other in others))
    return "/".join(parts[-size:])


def is_a_gradebook(source: Path) -> bool:
    return source.name == FILE or (source / FILE).is_file()


def _in_a_cohort(entries: list[Entry], reading: Reading) -> Iterator[Work]:
    modules = reading.modules or (_commonest_module(_unpacked(entries)),)
    layout = Layout.parse(reading.layout) if reading.layout else None
    cohort = Cohort(entries, modules, layout, None)
    for hand_in in cohort:
        student = hand_in.student
        drafts = _code_among(cohort.entries_of(student))
        files = _in_order(hand_in.files or drafts, modules[0])
        others = _others(files, cohort.versions_of(student))
        yield Work(student.id, student.name, files, hand_in.note, others=others, drafts=drafts)


def _others(last: Files, versions: Iterable[tuple[str, Files]]) -> tuple[Version, ...]:
    """Return the versions whose code differs from the last and from each other's."""
    found: dict[frozenset[tuple[str, bytes]], Version] = {}
    for label, files in ("", last), *islice(versions, _MOST_VERSIONS):
        code = frozenset(each for each in (last | files).items() if names.is_python(each[0]))
        found.setdefault(code, Version(label, last | files))
    return tuple(found.values())[1:]


def _in_order(files: Files, module: str) -> Files:
    """Put the module first and the deepest files last, where they are left out if too large."""
    order = sorted(files, key=lambda name: (name != f"{module}.py", name.count("/"), name))
    return {name: files[name] for name in order}


def _unpacked(entries: list[Entry]) -> list[Entry]:
    return with_zips_opened(entries)[0]


def starter_files(source: Path) -> Files:
    """Return all the Python in a file, a folder or a zip."""
    if _is_one_file(source):
        return _code_among([file_entry((source.name,), str(source.resolve()), source.stat())])
    with listing(source, ()) as entries:
        return _code_among(entries)


def _is_one_file(source: Path) -> bool:
    return source.is_file() and _is_code(source.name)


def _is_code(name: str) -> bool:
    return names.is_python(name) or notebooks.is_notebook(name)


def _code_among(entries: list[Entry]) -> Files:
    """Return all the Python files. A huge one is replaced by blanks, and is skipped later."""
    code = {entry.path: entry for entry in _unpacked(entries) if entry.is_python}
    for notebook in filter(is_notebook, _unpacked(entries)):
        with suppress(GraderError):  # the student's note reports this error
            name = f"{notebook.path.rpartition('.')[0]}.py"
            code[f"{notebook.path}.py" if name in code else name] = as_python(notebook)
    files = Files()
    for path, entry in code.items():
        with suppress(GraderError):
            files[path] = entry.read() if entry.size <= LARGEST_FILE else _TOO_LARGE
    return files


def _commonest_module(entries: list[Entry]) -> str:
    """Guess the module from the files' names, where a flat export puts the student in front."""
    stems = (names.stem(e.parts[-1]) for e in entries if _is_code(e.name))
    whole = Counter(stems).most_common()
    if not whole or whole[0][1] > 1:
        return whole[0][0] if whole else "maze"
    ending, times = Counter(stem.rpartition("_")[2] for stem, _ in whole).most_common(1)[0]
    return ending if times > 1 and ending.isidentifier() else "maze"


def _in_a_gradebook(folder: Path, reading: Reading) -> Iterator[Work]:
    """Yield each submission as it was handed in, ignoring any mend."""
    with open_finished(folder, Needs(reading.trusts_gradebooks)) as book:
        record, evidence = book.record, book.evidence
        modules, earlier = scheme_of(record.settings, evidence).modules, defaultdict(list)
        for delivery in (each for each in record.deliveries if each.files):
            earlier[delivery.submission].append(delivery)
        hunt_key = Graded(record, evidence, may_add=False).hunt_key if record.settings.hunt else 0
        for submission in record.submissions:
            try:
                files = evidence.files(submission.files) if submission.files else {}
            except GraderError as error:
                yield Work(submission.id, submission.name, {}, str(error))
                continue
            hunt = evidence.hunt(submission.files, hunt_key) if submission.files else None
            wrong_answers = frozenset(
                WrongAnswer(finding.test.group, finding.test.trial.input, finding.fault.observed)
                for finding in (evidence.findings(hunt.findings) if hunt else ())
                if finding.test != IMPORT_TEST
            )
            others = _others(files, _delivered(earlier[submission.id], evidence))
            yield Work(
                submission.id,
                submission.name,
                _in_order(files, modules[0]),
                submission.note,
                wrong_answers,
                others,
                lacks_versions=Flag.DOUBLED in submission.flags.split("\n"),
            )


def _delivered(deliveries: list[Delivery], evidence: Evidence) -> Iterator[tuple[str, Files]]:
    for delivery in deliveries:
        with suppress(GraderError):
            yield Path(delivery.source).name, evidence.files(delivery.files or 0)
