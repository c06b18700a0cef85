"""Finding which marks have changed since the last finished run, and why."""

from collections.abc import Iterator
from datetime import datetime
from fractions import Fraction

from .._core.verdicts import Flag
from .._store.documents import digest, identify, to_bytes
from .._store.record import Event, LastMark, Mend, Record
from .._util.tables import decimal, signed
from .rules import Row

NEW_COMPARING = "this release's rules of comparing (see CHANGELOG.md)"
_VOIDED = "voided"


def rules_of(record: Record) -> dict[str, str]:
    """Return a digest of each setting that can change every mark, keyed by its history text."""
    settings = record.settings
    rules = {
        "another scheme": [settings.scheme, settings.scheme_files],
        "other cases": [(case.name, case.text) for case in record.cases],
        "another time limit": settings.timeout and float(settings.timeout),
        "another way of running": [settings.fresh, settings.confined],
        NEW_COMPARING: 2,
    }
    voided = "\n".join(f"{t.case_name}:{t.group_name}" for t in record.tests if t.is_void)
    return {name: str(identify(to_bytes(rule))) for name, rule in rules.items()} | {_VOIDED: voided}


def last_mark(row: Row) -> LastMark:
    return LastMark(
        submission=row.submission,
        mark=row.mark,
        files=row.mend.original if row.mend else row.files,
        from_tests=row.from_tests if row.passed else None,
        manual=", ".join(f"{group} {decimal(mark)}" for group, mark in row.manual.items()),
        days_late=row.days_late,
        change=row.change,
        override=row.mark if Flag.OVERRIDDEN in row.flags else None,
        mend=_mend_in_words(row.mend) if row.mend else "",
        annotations=str(digest([*map(str, row.annotations)])) if row.annotations else "",
    )


def _mend_in_words(mend: Mend) -> str:
    deduction = f", less {decimal(mend.deduction)}" if mend.deduction else ""
    return f"mended {' and '.join(mend.what.splitlines())}{deduction}"


def events(record: Record, rows: list[Row], time: datetime) -> list[Event]:
    """Return the changes that lead from `record.marks` to `rows`."""
    before = {mark.submission: mark for mark in record.marks}
    rules = list(_changed_rules(record.settings.rules_of_marks, rules_of(record)))
    found = []
    for row in rows:
        if not (old := before.pop(row.submission, None)):
            why = "first marked" if row.passed else row.notes or "first marked"
            found.append(Event(time, row.submission, None, row.mark, why))
        elif old.mark != row.mark:
            why = "; ".join(_reasons(old, row, rules)) or ", ".join(rules) or "worked out again"
            found.append(Event(time, row.submission, old.mark, row.mark, why))
        elif old.annotations != last_mark(row).annotations:
            found.append(Event(time, row.submission, old.mark, row.mark, _annotated(row)))
    gone = (
        Event(time, old.submission, old.mark, None, "left the class") for old in before.values()
    )
    return [*found, *gone]


def _changed_rules(old: dict[str, str], new: dict[str, str]) -> Iterator[str]:
    yield from (name for name in new if name != _VOIDED and old.get(name) != new[name])
    were_void, are_void = (set(rules.get(_VOIDED, "").splitlines()) for rules in (old, new))
    for words, tests in ("voided", are_void - were_void), ("no longer void:", were_void - are_void):
        if cases := sorted({test.rpartition(":")[0] for test in tests}):
            yield f"{words} {', '.join(cases)}"


def _reasons(old: LastMark, row: Row, rules: list[str]) -> Iterator[str]:
    new = last_mark(row)
    note = f" ({row.private_note})" if row.private_note else ""
    if new.override is not None:
        yield f"overridden{note}"
        return
    if old.override is not None:
        yield "no longer overridden"
    if row.mark is None:
        yield f"not marked: {row.notes}"
        return
    if old.files != new.files:
        yield "new files" if new.files else row.note
    if old.mend != new.mend:
        yield new.mend or "no longer mended"
    is_same_code = (old.files, old.mend) == (new.files, new.mend)
    if old.from_tests != new.from_tests and (rules or is_same_code):
        yield ", ".join(rules) or "run again"
    if old.manual != new.manual:
        yield new.manual or "manual marks removed"
    if old.annotations != new.annotations:
        yield _annotated(row)
    if old.days_late != new.days_late:
        yield f"days late: {old.days_late} → {new.days_late}"
    if old.change != new.change:
        yield f"changed by {signed(new.change)}{note}" if new.change else "change removed"


def _annotated(row: Row) -> str:
    items = [
        f"{each.text} ({signed(each.marks)})" for each in row.annotations if each.marks is not None
    ]
    count = len(row.annotations) - len(items)
    comments = [f"{count} comment{'s' * (count > 1)}"] * bool(count)
    return f"from a tutor: {', '.join([*items, *comments]) or 'no rubric item or comment now'}"


def describe(event: Event) -> str:
    return f"{_shown(event.old_mark)} → {_shown(event.new_mark)}  {event.why}"


def _shown(mark: Fraction | None) -> str:
    return "-" if mark is None else decimal(mark)
