"""A time is read rightly or refused."""

import random
from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

import pytest

from mazemark._marks.rules import days_late
from mazemark._util.times import parse_time

SYDNEY = ZoneInfo("Australia/Sydney")
DUE = datetime(2026, 4, 28, 11, 59, tzinfo=SYDNEY)


def test_a_day_is_24_hours_when_the_clocks_change():
    deadline = parse_time("2026-04-04 12:00 Australia/Sydney")
    assert days_late(parse_time("2026-04-05 11:30", deadline.tzinfo), deadline) == 2


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-28T11:59+10:00",
        "2026-04-28 01:59Z",
        "2026-04-28 11:59 AEST+10",
        "2026/04/28 11:59 UTC+10",
        "28/04/2026 11:59 Australia/Sydney",
        "4/28/26 1:59 AM UTC",
        "28.04.2026 11:59 +1000",
        "Tuesday, 28 April 2026, 11:59\u202fAM Australia/Sydney",
        "Tue Apr 28 2026 11:59:00 GMT+1000 (AEST)",
        "Tue Apr 28 2026 11:59:00 GMT+1000 (Australian Eastern Standard Time)",
        "Tue Apr 28 2026 03:59:00 GMT+0200 (Mitteleuropäische Sommerzeit)",
        "Tue Apr 28 2026 09:59:00 GMT+0800 (中国标准时间)",
        "Tue Apr 28 11:59:00 GMT+10:00 2026",
        "Mon Apr 27 20:59:00 UTC-5 2026",
        "Tue 28 Apr 2026 01:59:00 AM UTC",
        "11:59 gmt + 10 28-APR-2026",
        "2026-04-27 20:59 \N{MINUS SIGN}05:00",
        "2026-04-27T20:59-05:00",
        "2026-04-27 18:59:00.000000000 -07:00",
        "2026-04-28 11:59 (UTC+10:00)",
        "2026-04-28 11:59 (Australia/Sydney)",
        "2026-04-28T11:59+10:00[Australia/Sydney]",
        "2026-04-28T01:59Z[Australia/Sydney]",
        "2026-04-28 11:59 AEST Australia/Sydney",
        "2026-04-28 11:59 Etc/GMT-10",
        "2026-04-28 09:59 SGT+8",
        "2026-04-28 04:59 +0300 (AST)",
        "Apr 27, 2026 at 8:59pm -0500",
        "28 April 2026 11.59 +10",
        "27 April 2026 8.59 P.M. -05",
        "28 April 2026 1159 +10",
        "28 April 2026 11h59 +10",
        "20260428T015900Z",
        "28 April 2026 12:59 AM -01:00",
        "28 April 2026 12:59 PM +11:00",
        "28/04/26 11:59 +10",
        "28-04-26 11:59 +10",
        "28-Apr-26 11:59 +10",
    ],
)
def test_times_as_people_write_them(text):
    assert parse_time(text, near=DUE) == datetime(2026, 4, 28, 1, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("Tue Apr 28 11:59:00 AEST 2026", "2026-04-28T11:59:00+10:00"),
        ("2026-04-05 02:30 AEDT", "2026-04-05T02:30:00+11:00"),
        ("2026-04-05 02:30 AEST", "2026-04-05T02:30:00+10:00"),
        ("Tue 2026-05-05 12 AM", "2026-05-05T00:00:00+10:00"),
        ("Tuesday 28 April 2026 24:00", "2026-04-29T00:00:00+10:00"),
        ("2026-04-28 11:24:00", "2026-04-28T11:24:00+10:00"),
    ],
)
def test_times_in_the_deadlines_zone(text, time):
    assert parse_time(text, SYDNEY).isoformat() == time


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-04-28 11:59", "no time zone"),
        ("03/04/2026 11:59 UTC", "day or the month"),
        ("2026-04-28", "lacks"),
        ("28 April 11:59 UTC", "lacks"),
        ("2026-04-28 11:59 EST", "several zones"),
        ("2026-04-28 11:59 AEDT Australia/Sydney", "not Australia/Sydney then"),
        ("2026-04-28 11:59 Mars/Olympus", "unknown zone"),
        ("2026-04-05 02:30 Australia/Sydney", "comes twice"),
        ("2026-10-04 02:30 Australia/Sydney", "does not exist"),
        ("2026-10-04 02:30 +10:00 Australia/Sydney", "contradicts Australia/Sydney"),
        ("2026-04-28 11:59 +11:00 Australia/Sydney", "contradicts Australia/Sydney"),
        ("2026-04-28 11:59 UTC Australia/Sydney", "contradicts Australia/Sydney"),
        ("2026-04-28 11:59 AEST-10", "contradicts AEST"),
        ("2026-04-28 11:59 EST+5", "contradicts EST"),
        ("2026-04-28 11:59 +1100 (AEST)", "contradicts AEST"),
        ("2026-04-28 11:59 +1000 (UTC)", "two offsets"),
        ("2026-04-28 11:59-05:00 +10", "two offsets"),
        ("2026-04-28 11:59 +5.50", "no zone has"),
        ("2026-04-28 11:59-13:00", "no zone has"),
        ("26-04-28 11:59 UTC", "ambiguous"),
        ("260428 11:59 UTC", "ambiguous"),
        ("Monday 28 April 2026 11:59 UTC", "weekday that contradicts its date, a Tuesday"),
        ("2026-04-28 11:59 10:00", "more than one time"),
        ("2026-04-28 11 05 pm UTC", "more than one time"),
        ("2026-04-28 11,59 pm UTC", "more than one time"),
        ("2026-04-28T11-05-03:00", "no clear time"),
        ("2241 UTC 25 Jun 17", "which number is the time of day"),
        ("2026-04-28 11-05", "no clear time"),
        ("2026-04-28 13am UTC", "cannot read"),
        ("2026-04-28 24:30 UTC", "cannot read"),
        ("Apr 28 1159 2026 UTC", "the year 1159"),
        ("Apr 28 2359 2026 UTC", "year or the time of day"),
        ("9999-12-31 24:00 UTC", "cannot read"),
        ("1" * 100_000, "too long"),
        ("soon", "cannot read"),
    ],
    ids=lambda value: value[:45],
)
def test_a_time_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


@pytest.mark.parametrize("text", ["26/04/28", "26.04.28", "26-04-28", "26-Apr-28", "26/04/25"])
def test_a_short_year_is_not_taken_as_last_if_it_is_likelier_first(text):
    with pytest.raises(ValueError, match="ambiguous"):
        parse_time(f"{text} 11:59", SYDNEY, near=DUE)


CLEAR_DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d-%b-%Y"),
    *("%b %d, %Y", "%A, %d %B %Y", "%a %b %d %Y"),
)
OTHER_DATES = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d/%m/%y", "%m/%d/%y", "%d-%m-%y"),
    *("%y-%m-%d", "%y/%m/%d", "%y%m%d", "%d-%b-%y", "%y %b %d"),
)
CLEAR_CLOCKS = "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M%p", "%H.%M", "%I.%M %p"
OTHER_CLOCKS = "%H%M", "%H%M%S", "%Hh%M", "%H.%M.%S", "%I,%M %p", "%I %M %p"
CLEAR_ORDERS = "{date} {clock} {zone}", "{date}, {clock} {zone}", "{date} at {clock} {zone}"
OTHER_ORDERS = (
    *("{date}T{clock}{zone}", "{clock} {zone} {date}", "{clock} {date} {zone}"),
    *("%a %b %d {clock} {zone} %Y", "%a %b %d {clock} %Y {zone}"),
)


def zone_spellings(time):
    """Those that say all, and those that may not."""
    digits = f"{time:%z}"
    colon = f"{digits[:3]}:{digits[3:]}"
    short = colon[0] + colon[1:].removeprefix("0").removesuffix(":00")
    place, name = time.tzinfo.key, time.tzname()
    clear = [digits, colon, f"GMT{digits}", f"UTC{short}", f"(UTC{colon})", f"GMT{digits} ({name})"]
    clear += [f"GMT{colon}".replace("-", "\N{MINUS SIGN}"), f"{colon}[{place}]"]
    return clear, [short, place, f"({place})", name, f"{name}{short}", f"{digits} {name}", ""]


def test_any_time_in_any_spelling_reads_back_equal_or_is_refused():
    rng = random.Random(1)
    zones = [ZoneInfo(key) for key in sorted(available_timezones()) if "/" in key]
    outcomes = Counter()
    for _ in range(6000):
        minutes = timedelta(minutes=rng.randrange(12 * 365 * 24 * 60))
        moment = datetime(2020, 1, 1, tzinfo=UTC) + minutes
        time = moment.astimezone(rng.choice(zones))
        is_clear = rng.random() < 0.3
        kinds = (
            *((CLEAR_ORDERS, OTHER_ORDERS), (CLEAR_DATES, OTHER_DATES)),
            *((CLEAR_CLOCKS, OTHER_CLOCKS), zone_spellings(time)),
        )
        order, date, clock, zone = (
            rng.choice(clear if is_clear else [*clear, *other]) for clear, other in kinds
        )
        text = time.strftime(order.format(date=date, clock=clock, zone=zone))
        try:
            read = parse_time(text, time.tzinfo, near=moment + timedelta(rng.randint(-60, 60)))
        except ValueError:
            read = None
        assert read.timestamp() == moment.timestamp() if read else not is_clear, text
        outcomes[is_clear, bool(read)] += 1
    assert outcomes[False, True] > outcomes[False, False] > 0
