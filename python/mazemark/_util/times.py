"""Parse dates and times as people write them, and refuse any that is ambiguous.

dateutil knows the spellings, but guesses: it fills in what is missing, picks an order for the date,
and drops what it has no place for. So it reads each text in several ways, which must agree.
"""

import re
import unicodedata
from datetime import datetime, timedelta, tzinfo

from dateutil import parser

from .zones import StatedZone, split_zone

_EXAMPLE = "write it like 2026-04-28 11:59 +10:00, or with a zone such as Australia/Sydney"
_LONGEST_TEXT = 200
# Parsing against both shows which fields the text left out.
_DEFAULT, _OTHER_DEFAULT = datetime(2001, 1, 1, 1), datetime(2004, 3, 2, 2)
_HYPHENS = str.maketrans("\N{MINUS SIGN}\N{HYPHEN}", "--")
# 11.59, and 11h59.
_DOTTED_CLOCK = re.compile(r"(?<![\d.:])(\d\d?)\.(\d\d)(?!\.?\d)")
_LETTERED_CLOCK = re.compile(r"(?<![\d.:])(\d\d?)h(?:(\d\d)m?(?:(\d\d)s)?|(?! \d\d? ?m?\b))\b")
# 11:59, 11:59:30.5 or 11 pm, with any offset that a hyphen joins to it.
_CLOCK = re.compile(
    r"(?<!\d)(?:(?<![-:])\d\d?(?::\d\d?){1,2}(?:[.,]\d+)?(?: ?[ap]m?\b)?|(?<!:)\d\d? ?[ap]m?\b)"
    r"(?:-[\d:]+)?",
    re.IGNORECASE,
)
# The hour of 24:00.
_END_OF_DAY = re.compile(r"(?<![\d:])24(?=:00(?::00)?(?![:.,]?\d| ?[ap]m?\b))", re.IGNORECASE)
_STARTS_WITH_YEAR = re.compile(r"^\D*(\d{4}|\d{8}|\d{12}|\d{14})(?!\d)|\d{4}[-/.]\d\d?[-/.]\d")
# With no colon, a time of day must come last; and an hour alone, after what is plainly a date.
_BARE_CLOCK = re.compile(
    r"(?:\d{4}(?:[.,]\d+)?|(?:\d[-/.]\w+[-/.]\d+|\d{4})[ T,-]+(?:at )?\d\d)"
    r"(?: ?[ap]m)?(?: ?-[\d:]+)?$|\d ?h|-\d\d?:\d\d",
    re.IGNORECASE,
)
# 26-04-28, or 260428.
_LIKE_SHORT_ISO = re.compile(r"(?<!\d)\d\d-\d\d?-\d\d?(?!\d)|^\d{6}(?!\d)")
_WORDS = parser.parserinfo()


def parse_time(text: str, zone: tzinfo | None = None, near: datetime | None = None) -> datetime:
    """Parse a date with a time of day, or raise `ValueError` with the cause.

    A time that gives no zone is taken to be in `zone`. `near` is a time known to be within months
    of this one, which tells a year of two digits from a day.
    """
    if len(text) > _LONGEST_TEXT:
        raise ValueError(f"{text[:20]!r}… is too long for a time; {_EXAMPLE}")
    try:
        rest, stated = split_zone(_tidy(text))
        rest, ends_of_day = _END_OF_DAY.subn("00", rest)
        local = _local_time(rest, stated)
        _check_year(rest, local, near)
        _check_weekday(rest, local)
        return stated.locate(local + timedelta(days=ends_of_day), zone)
    except (parser.ParserError, OverflowError):
        raise ValueError(f"cannot read the time {text!r}; {_EXAMPLE}") from None
    except ValueError as error:
        raise ValueError(f"{text!r} {error}; {_EXAMPLE}") from None


def _tidy(text: str) -> str:
    """Rewrite `p.m.`, `11h59` and `11.59` in the forms that dateutil reads correctly."""
    text = " ".join(unicodedata.normalize("NFKC", text).translate(_HYPHENS).split())
    text = re.sub(r"(?i)(?<![a-z])([ap])\. ?m\b\.?", r"\1m ", text)
    text = re.sub(r",(?=\d\d?[ ,:]\d\d)", ", ", text)  # or it would be a decimal comma
    text = re.sub(r"(?<=[\d ])([AP]M)(?=[A-Z]{3}|Z)", r"\1 ", text)
    text = _LETTERED_CLOCK.sub(lambda clock: ":".join(clock.groups("00")), text)
    return _DOTTED_CLOCK.sub(r"\1:\2", text)


def _local_time(text: str, stated: StatedZone) -> datetime:
    """Parse the date and clock, adding to `stated` any offset that a hyphen joins to them."""

    def note_zone(abbreviation: str | None, seconds: int | None) -> None:
        if seconds is not None:
            if re.search(r"[ T,-]\d\d-\d\d(-[\d:]+)?$", text) or "+" in text:
                raise ValueError("has no clear time of day or offset")
            stated.offsets.add(timedelta(seconds=seconds))
        elif abbreviation:
            stated.abbreviations.add(abbreviation)

    local = parser.parse(text, default=_DEFAULT, tzinfos=note_zone)
    if local != _parse(text, default=_OTHER_DEFAULT):
        raise ValueError("lacks the year, the day or the hour")
    if not _STARTS_WITH_YEAR.search(text) and local != _parse(text, day_first=True):
        raise ValueError("could have the day or the month first")
    if clock := _CLOCK.search(text):
        date = f"{text[: clock.start()]} {text[clock.end() :]}"
        if any(_parse(date, d).time() != d.time() for d in (_DEFAULT, _OTHER_DEFAULT)):
            raise ValueError("has more than one time of day")
    elif not _BARE_CLOCK.search(text) or re.match(r"\d{6}\b", text):
        raise ValueError("does not show which number is the time of day")
    return local


def _parse(
    text: str, default: datetime = _DEFAULT, *, day_first: bool = False, year_first: bool = False
) -> datetime:
    return parser.parse(
        text, default=default, dayfirst=day_first, yearfirst=year_first, ignoretz=True
    )


def _check_year(text: str, local: datetime, near: datetime | None) -> None:
    """Refuse a year that dateutil had to guess, as in `28/04/26` or `2026 1159`."""
    reference = (near or datetime.now()).replace(tzinfo=None)
    if local.year < 1970:
        raise ValueError(f"reads as in the year {local.year}")
    clock = int(f"{local:%H%M}")
    is_like_a_year = abs(clock - reference.year) <= max(1, abs(local.year - reference.year))
    if is_like_a_year and clock != local.year and re.search(rf"(?<![\dT]){clock:04}(?!\d)", text):
        raise ValueError("could have the year or the time of day first")
    try:
        year_first = _parse(text, year_first=True)
    except parser.ParserError:
        return
    is_nearer = abs(year_first - reference) <= abs(local - reference)
    if near:
        is_plausible = is_nearer
    else:
        has_come = year_first < reference + timedelta(days=30)  # marking follows the deadline
        is_plausible = (is_nearer and has_come) or bool(_LIKE_SHORT_ISO.search(text))
    if year_first != local and is_plausible:
        raise ValueError("is ambiguous: it could have the year first or last")


def _check_weekday(text: str, local: datetime) -> None:
    for word in re.findall("[A-Za-z]+", text):
        if _WORDS.weekday(word) not in (None, local.weekday()):
            raise ValueError(f"has a weekday that contradicts its date, a {local:%A}")
