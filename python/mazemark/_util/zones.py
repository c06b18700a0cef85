"""Read the time zone in a written time.

The zone is removed before dateutil sees the text. dateutil reads `GMT+10` as POSIX does, ten hours
behind UTC, and if the text states two zones that disagree, it silently follows one.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from dateutil.parser import parserinfo

_PLACE = re.compile(r"[(\[]?(?<![A-Za-z])([A-Za-z]+/[A-Za-z][\w/+-]*)[)\]]?")
# JavaScript adds the zone's long name, in the user's language.
_LONG_NAME = re.compile(r"(?<=GMT[+-]\d{4}) \([^\d()]* [^\d()]*\)|(?<=GMT[+-]\d{4}) \([^ -~]+\)")
_NAME = r"(?<![A-Za-z])(?P<name>(?i:UTC|GMT|Z)|[A-Z]{2,5}|ChST)(?![A-Za-z])"
_AMOUNT = r"(?P<hours>\d\d?)(?:(?::|(?<=\d\d))(?P<minutes>\d\d))?(?![-/.,:]?\d)"
_NAME_AND_OFFSET = re.compile(rf"{_NAME} ?(?P<sign>[+-]) ?{_AMOUNT}")
# A hyphen with no space or bracket before it may be part of the date, so it is not read as a sign.
_OFFSET = re.compile(rf"(?P<sign>\+ ?|(?<=[ (\[])-){_AMOUNT}")
_UNIVERSAL = ("UTC", "GMT", "Z")
# Meanings, in hours, that people use and the zone database does not.
_OTHER_MEANINGS = {"AST": (3,), "BST": (6,), "EST": (10, 11), "MST": (8,), "SST": (8,)}
_WORDS = parserinfo()


@dataclass
class StatedZone:
    place: ZoneInfo | None = None
    offsets: set[timedelta] = field(default_factory=set)
    abbreviations: set[str] = field(default_factory=set)

    def locate(self, local: datetime, default: tzinfo | None) -> datetime:
        """Return the one moment at which a clock in this zone shows `local`."""
        if self.offsets:
            return self._at_offset(local)
        if zone := self.place or default:
            return self._in_zone(local, zone)
        if self.abbreviations:
            raise ValueError(f"has {min(self.abbreviations)}, which may mean several zones")
        raise ValueError("has no time zone")

    def _at_offset(self, local: datetime) -> datetime:
        offset, *others = self.offsets
        if others:
            raise ValueError("has two offsets that disagree")
        if offset % timedelta(minutes=15) or not -12 <= offset / timedelta(hours=1) <= 14:
            raise ValueError("has an offset that no zone has")
        time = local.replace(tzinfo=timezone(offset))
        for abbreviation in self.abbreviations:
            meanings = _abbreviations(local.year).get(abbreviation)
            if meanings and offset not in meanings:
                raise ValueError(f"has an offset that contradicts {abbreviation}")
        if self.place:
            time = time.astimezone(self.place)
            if time.utcoffset() != offset:
                raise ValueError(f"has an offset that contradicts {self.place}")
        return time

    def _in_zone(self, local: datetime, zone: tzinfo) -> datetime:
        first, second = (local.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
        if first.timestamp() > second.timestamp():
            raise ValueError(f"does not exist in {zone}, as the clocks change")
        times = [time for time in (first, second) if self.abbreviations <= {time.tzname()}]
        if not times:
            names = " and ".join(sorted(self.abbreviations))
            raise ValueError(f"has {names}, which may mean several zones, but not {zone} then")
        if times[0].utcoffset() != times[-1].utcoffset():
            raise ValueError(f"comes twice in {zone}, as the clocks change, so needs its offset")
        return times[0]


def split_zone(text: str) -> tuple[str, StatedZone]:
    """Split the time zone off the text."""
    zone = StatedZone()

    def place(match: re.Match[str]) -> str:
        try:
            zone.place = ZoneInfo(match[1])
        except (ValueError, ZoneInfoNotFoundError, OSError):
            raise ValueError(f"has an unknown zone, {match[1]}") from None
        return " "

    def offset(match: re.Match[str]) -> str:
        hours, minutes = int(match["hours"]), int(match["minutes"] or 0)
        if minutes >= 60:
            raise ValueError("has an offset that no zone has")
        amount = timedelta(hours=hours, minutes=minutes)
        zone.offsets.add(-amount if match["sign"] == "-" else amount)
        return " "

    def name(match: re.Match[str]) -> str:
        if _is_part_of_a_date(match["name"]):
            return match[0]
        if match["name"].upper() in _UNIVERSAL:
            zone.offsets.add(timedelta())
        else:
            zone.abbreviations.add(match["name"])
        return " "

    def name_and_offset(match: re.Match[str]) -> str:
        if _is_part_of_a_date(match["name"]):
            return match[0]
        if match["name"].upper() not in _UNIVERSAL:
            zone.abbreviations.add(match["name"])
        return offset(match)

    # In RFC 9557, `Z[Australia/Sydney]` is a time in UTC, to be shown as in Sydney.
    text = re.sub(r"(?<=\dZ)\[[A-Za-z]+/[\w/+-]+\]", "", _LONG_NAME.sub(" ", text))
    text = _PLACE.sub(place, text, count=1)
    text = _NAME_AND_OFFSET.sub(name_and_offset, text)
    text = _OFFSET.sub(offset, text)
    text = re.sub(_NAME, name, text)
    return " ".join(re.sub(r"\( +\)|\[ +\]", " ", text).split()), zone


def _is_part_of_a_date(word: str) -> bool:
    meanings = _WORDS.month(word), _WORDS.weekday(word), _WORDS.ampm(word), _WORDS.hms(word)
    return _WORDS.jump(word) or any(meaning is not None for meaning in meanings)


@cache
def _abbreviations(year: int) -> dict[str | None, set[timedelta | None]]:
    """Return the offsets that each abbreviation stands for in that year, anywhere."""
    offsets: dict[str | None, set[timedelta | None]] = defaultdict(set)
    for zone in map(ZoneInfo, available_timezones()):
        for time in datetime(year, 1, 15, tzinfo=zone), datetime(year, 7, 15, tzinfo=zone):
            offsets[time.tzname()].add(time.utcoffset())
    for abbreviation, meanings in _OTHER_MEANINGS.items():
        offsets[abbreviation].update(timedelta(hours=hours) for hours in meanings)
    return offsets
