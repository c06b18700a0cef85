"""Tracking what an unreleased grade holds, since marking workflow hides its comment and files.

Moodle does report when a grade was last changed. If that is when we stored it, it still holds what
we sent.
"""

import time

from ..._store.sent import Sent
from ..sending import COMMENT, PAGE
from .holdings import Holding

_SENT_AT, _STORED_AT = "sent at", "stored at"
_UNKNOWN = ""
_SLACK_SECONDS = 300  # for a slow site, and for its clock


class Receipts:
    def __init__(self, sent: Sent, own_user: int) -> None:
        self._sent, self._own_user = sent, own_user

    def note_sending(self, recipient: str) -> None:
        self._sent.replace(recipient, _SENT_AT, str(int(time.time())))

    def note_arrival(self, recipient: str, after: Holding, *, is_all_ours: bool) -> None:
        record = after.record if after.is_hidden and is_all_ours else None
        stored_at = str(record.timemodified) if record else _UNKNOWN
        self._sent.replace(recipient, _SENT_AT, _UNKNOWN)
        self._sent.replace(recipient, _STORED_AT, stored_at)

    def as_last_stored(self, recipient: str, holding: Holding) -> Holding:
        """Fill in the comment and the page, if they are known to have arrived."""
        if self._last(recipient, _SENT_AT) or not self._last(recipient, _STORED_AT):
            return holding
        return holding._replace(
            comment=self._last(recipient, COMMENT), page=self._last(recipient, PAGE)
        )

    def is_untouched(self, recipient: str, holding: Holding) -> bool:
        """Return whether the last change to the grade was made by a push."""
        if not (record := holding.record):
            return False
        if self._last(recipient, _STORED_AT) == str(record.timemodified):
            return True
        sent_at = self._last(recipient, _SENT_AT)  # only an interrupted push leaves this set
        is_then = sent_at and abs(record.timemodified - int(sent_at)) < _SLACK_SECONDS
        return bool(is_then) and record.grader == self._own_user

    def _last(self, recipient: str, kind: str) -> str:
        return "".join(self._sent.values(recipient, kind)[-1:])
