"""Merging a batch into the class: matching work to students, and keeping the newer work."""

import logging
from pathlib import Path

from msgspec.structs import replace

from .._core.verdicts import Flag
from .._intake.names import has_digit, spellings
from .._store.record import Delivery, Record, Submission
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute
from .._util.phrases import listed

_log = logging.getLogger(__name__)

Renamed = dict[str, str]
"""A mapping from each old id to the id that replaced it."""


def merged(
    record: Record, batch: list[Submission], source: Path, names: set[str], warn: Warn
) -> tuple[Record, Renamed]:
    """Add a batch to the record. `names` are those of all the files and folders in `source`."""
    path = absolute(source)
    pairs = _with_earlier(batch, record.submissions)
    held = {work.id: work for work in record.submissions}
    deliveries = dict.fromkeys(record.deliveries)

    absent = held.keys() - {old.id for _, old in pairs if old}
    were_here = absent & {each.submission for each in deliveries if each.source == path}
    # These rows' files are still in the source, but now belong to another student, or to none.
    regrouped = were_here & names
    held = {id: work for id, work in held.items() if id not in regrouped}
    deliveries = {each: None for each in deliveries if each.submission not in regrouped}
    if vanished := sorted(were_here - names):
        warn(
            f"these students are no longer in {source}, but are kept until you name them with"
            f" --clear: {listed(vanished)}"
        )
    if staying := absent & held.keys():
        _log.info("%d more from earlier batches", len(staying))

    renamed, outdated = {}, []
    seen = {(each.submission, each.files) for each in deliveries}
    for new, old in pairs:
        deliveries[Delivery(path, new.id, new.files)] = None
        if new.files and (new.id, new.files) in seen and _was_replaced(new, old):
            outdated.append(new.id)
        elif not old:
            held[new.id] = new
        elif replaces(new, old, warn):
            del held[old.id]
            held[new.id] = _in_place_of(old, new)
            if old.id != new.id:
                renamed[old.id] = new.id
    if outdated:
        warn(
            f"{source} has only earlier work by these students, so their later work is kept:"
            f" {listed(outdated)}. To go back to the earlier work, add --clear SUBMISSION"
        )
    submissions = [submission for _, submission in sorted(held.items())]
    return replace(record, submissions=submissions, deliveries=list(deliveries)), renamed


def _was_replaced(again: Submission, held: Submission | None) -> bool:
    """Return whether later work has taken the place of files that are now given again."""
    if not held:  # the roster has found later work of theirs under another name
        return True
    is_handed_in_anew = again.time and held.time and again.time > held.time
    return held.files not in (None, again.files) and not is_handed_in_anew


def _with_earlier(
    batch: list[Submission], earlier: list[Submission]
) -> list[tuple[Submission, Submission | None]]:
    """Pair each submission with the same student's earlier one, if there is any."""
    arrived = {submission.id for submission in batch}
    by_id = {work.id: work for work in earlier}
    others = [work for work in earlier if work.id not in arrived]
    # A student may change their name, but keeps their number. Version 1 misread some names.
    by_key = {(work.layout, work.key): work for work in others if work.key}
    by_spelling = {spelling: work for work in others for spelling in spellings(work.id)}
    by_place = {(work.tutorial, _own_name(work)): work for work in others if work.tutorial}
    namesakes = {_own_name(work): work for work in earlier if _own_name(work) != work.id}

    pairs: list[tuple[Submission, Submission | None]] = []
    taken = set()
    for new in batch:
        old = by_id.get(new.id) or by_key.get((new.layout, new.key)) or by_spelling.get(new.id)
        if not old and (old := by_place.get((new.tutorial, _own_name(new)))):
            new = replace(new, id=max(old.id, new.id, key=len))
        if rival := _rival(new, old, namesakes.get(new.id)):
            raise GraderError(
                f"the class has {_own_name(rival)} in {rival.tutorial}, and this batch's may be"
                f" another: call it {rival.id!r} if it is theirs, outside any tutorial's folder,"
                " or else something new"
            )
        pairs.append((new, old if old and old.id not in taken else None))
        if old:
            taken.add(old.id)
    return pairs


def _rival(
    new: Submission, old: Submission | None, namesake: Submission | None
) -> Submission | None:
    """Return a student who may or may not be `new`. An id with a digit is never ambiguous."""
    if not old:
        return namesake
    has_moved = new.tutorial and old.tutorial and new.tutorial != old.tutorial
    return old if has_moved and not has_digit(new.id) else None


def _own_name(submission: Submission) -> str:
    """Return the id without the tutorial prefix that distinguishes it from a namesake's."""
    return (
        submission.id.removeprefix(f"{submission.tutorial} ")
        if submission.tutorial
        else submission.id
    )


def _in_place_of(old: Submission, new: Submission) -> Submission:
    carried = old.carried_days if old.files == new.files and not new.time else None
    return with_identity_of(old, replace(new, carried_days=carried))


def with_identity_of(old: Submission, new: Submission) -> Submission:
    """Keep the student's identity in the LMS, so that marks for emailed work can be uploaded."""
    new = replace(new, tutorial=new.tutorial or old.tutorial)
    if new.key or not old.key:
        return new
    return replace(new, name=old.name, key=old.key, layout=old.layout, upload=old.upload)


def replaces(new: Submission, old: Submission, warn: Warn) -> bool:
    """Return whether work from a later batch takes the place of the student's earlier work."""
    if old.files and Flag.MISSING in new.flags.splitlines():
        warn(f"{new.id} has no code in the later batch, so the earlier work stands")
    elif old.time and new.time and new.time < old.time:
        warn(f"{new.id} handed in newer work than the later batch has, and that stands")
    else:
        return True
    return False
