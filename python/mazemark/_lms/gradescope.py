"""Gradescope, whose download has a YAML file that says which students each folder belongs to."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any

import yaml

from .._intake.modules import Modules
from .._intake.tree import Item
from .._intake.upload import Student, Upload
from .._util.errors import GraderError
from .._util.tables import decimal
from .system import Results, System

_METADATA = "submission_metadata.yml"
_LARGEST_METADATA = 128 << 20
_WANTED = (":submitters", ":created_at")


class Gradescope(System):
    name = "gradescope"
    has_download = True
    results_key = "output_format"
    results_path = "{}/results.json"

    def claims(self, item: Item) -> bool:
        """Claim only the YAML file: folders named `submission_1` prove nothing without it."""
        return item.name == _METADATA and not item.is_folder

    def downloaded(self, items: list[Item]) -> list[Item]:
        return items if self.is_download(items) else []

    def uploads(self, items: list[Item], modules: Modules) -> Iterator[Upload]:
        for metadata in filter(self.claims, items):
            beside = (item for item in items if item.parts[:-1] == metadata.parts[:-1])
            yield from _uploads(metadata, {item.name: item for item in beside if item.is_folder})

    def results(self, results: Results) -> dict[str, Any]:
        tests = [
            {
                "name": line.name,
                "score": round(float(line.score), 6),
                "max_score": round(float(line.most), 6),
                "status": "passed" if line.passed else "failed",
                "output": line.text,
                "visibility": "visible",
                **({"number": line.number} if line.number else {}),
            }
            for line in results.scores
        ]
        score = float(decimal(results.mark))
        # Without the format, Gradescope reads the top-level output as HTML.
        return {"score": score, "output": results.remarks, "output_format": "text", "tests": tests}


def _uploads(metadata: Item, folders: dict[str, Item]) -> Iterator[Upload]:
    file = metadata.entries[0]
    if file.size > _LARGEST_METADATA:
        raise GraderError(f"{_METADATA} is larger than {_LARGEST_METADATA >> 20} MiB")
    try:
        records = _records(file.read())
        emails = defaultdict(set)
        for person in (p for record in records.values() for p in record.get(":submitters", [])):
            emails[person.get(":sid", "")].add(person.get(":email"))
        # A student number that several people share, such as "N/A", is a placeholder.
        no_numbers = {"~", "null", *(sid for sid in emails if len(emails[sid] - {None}) > 1)}
        unlisted = {name for name in folders if re.fullmatch(r"submission_\d+", name)}
        for name in sorted(records.keys() | unlisted):
            record = records.get(name, {})
            sources = [metadata, folders[name]] if name in folders else [metadata]
            entries = folders[name].contents() if name in folders else []
            time = _time(record[":created_at"]) if ":created_at" in record else None
            students = [_student(person, no_numbers) for person in record.get(":submitters", [])]
            for student in students or [Student(name)]:
                yield Upload(student, sources, entries, time)
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise GraderError(f"{_METADATA} is not as Gradescope writes it: {error}") from None


def _records(text: bytes) -> Any:
    """Load the wanted fields of each submission. The rest is test results, too large to load.

    Every scalar stays text, so that a student number keeps its leading zeros.
    """
    events = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    anchors: dict[str | None, Any] = {}

    def node(event: yaml.Event, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor, "")
        value: Any = getattr(event, "value", "")
        if isinstance(event, yaml.CollectionStartEvent):
            inner = takewhile(lambda e: not isinstance(e, yaml.CollectionEndEvent), events)
            value = [node(child, depth + 1) for child in inner]
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip(value[::2], value[1::2], strict=True)
            value = {key: field for key, field in pairs if depth != 1 or key in _WANTED}
        anchors[getattr(event, "anchor", None)] = value
        return value

    return next((node(event, 0) for event in events if isinstance(event, yaml.NodeEvent)), {})


def _student(person: dict[str, str], no_numbers: set[str]) -> Student:
    sid, email, name = (person.get(field, "") for field in (":sid", ":email", ":name"))
    return Student(("" if sid in no_numbers else sid.strip()) or email or name, name)


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(re.sub(r" (?=[Z+-])", "", text))
    return time if time.tzinfo else time.replace(tzinfo=UTC)  # YAML's rule
