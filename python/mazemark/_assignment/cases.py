"""The cases of an assignment, and the groups that take each."""

from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import NamedTuple

from .._core.runs import Files
from .._util.errors import GraderError
from .._util.filenames import natural
from .feeds import Feed
from .folder import is_public, text_of
from .paths import CASES, PUBLIC, fits, is_a_glob
from .scheme import SCHEME_FILE, Scheme

_MOST_CASES = 5_000


class Case(NamedTuple):
    name: str
    text: str
    stem: str
    """The path of the case's file without its suffix, or "" for a case made from a seed."""
    place: int
    """The position of the case in its file, from 1, or 0 if the case is the whole file."""
    groups: list[str]


def cases_of(
    scheme: Scheme,
    feeds: Mapping[str, Feed],
    suffix: str,
    drawn: Mapping[str, str],
    not_ending_in: tuple[str, ...],
) -> list[Case]:
    """Return the folder's cases, and the `drawn` ones for groups with no cases of their own."""
    cases: dict[str, Case] = {}
    for title, group in scheme.with_cases.items():
        paths = _case_files(
            scheme.files, group.cases, suffix, (f".expected{suffix}", *not_ending_in)
        )
        in_files = (_split(feeds[title], text_of(scheme.files, path), path=path) for path in paths)
        others = (_split(feeds[title], drawn[name], name) for name in drawn if not group.cases)
        if not (found := list(islice(chain(*in_files, *others), _MOST_CASES + 1))):
            where = group.cases or f"{CASES}/*{suffix}"
            raise GraderError(f"{SCHEME_FILE}: `groups.{title}.cases`: there is no case in {where}")
        for case in found:
            if (known := cases.setdefault(case.name, case)).stem != case.stem:
                raise GraderError(f"two cases would be called {case.name}; rename {known.stem}")
            known.groups.append(title)
        if len(cases) > _MOST_CASES:
            raise GraderError(f"{SCHEME_FILE}: more than {_MOST_CASES:,} cases")
    return list(cases.values())


def _split(feed: Feed, text: str, name: str = "", path: str = "") -> Iterator[Case]:
    stem = path.rpartition(".")[0]
    name = name or stem.removeprefix(f"{CASES}/")
    for place, (line, part) in enumerate(feed.split(text), 1):
        try:
            feed.trial(part)
        except ValueError as error:
            raise GraderError(
                f"{path or name}{f', line {line}' if line else ''}: {error}"
            ) from None
        yield Case(f"{name}#{line}" if line else name, part, stem, place if line else 0, [])


def _case_files(files: Files, own: str, suffix: str, not_ending_in: tuple[str, ...]) -> list[str]:
    """Return a group's case files, public ones first. The path `own` may be relative to `cases`."""
    for place in [own, f"{CASES}/{own}"] if own else [CASES]:
        patterns = [f"{place}/*{suffix}", f"{place}/{PUBLIC}/*{suffix}"]
        if not own:
            patterns.append(f"{PUBLIC}/*{suffix}")
        elif PurePosixPath(place).suffix or is_a_glob(place):
            above, _, last = place.rpartition("/")
            patterns += [place, f"{above}/{PUBLIC}/{last}".lstrip("/")]
        found = [
            name
            for name in files
            if any(fits(name, pattern) for pattern in patterns)
            if name.lower().endswith(suffix) and not name.endswith(not_ending_in)
            if not PurePosixPath(name).parent.name.endswith(".files")
        ]
        if found:
            return sorted(found, key=lambda name: (not is_public(name), natural(name)))
    return []
