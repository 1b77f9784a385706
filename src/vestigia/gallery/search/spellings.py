"""Numbers and dates as sheets spell them.

Countries differ on the decimal sign and on whether the day comes first, so each text has two
readings, one under each convention. A reading is NaN where that convention cannot explain the text.
"""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import datetime

Readings = tuple[float, float]

UNREADABLE = math.nan, math.nan
FRACTION = re.compile(r"(?:(\d{1,9})[ -]?)?(?<!\d)(\d{1,2})/([2348]|16)")
# With a decimal point, and with a decimal comma. Thousands may be grouped by the other, or spaces.
DECIMALS = tuple(
    re.compile(
        rf"([+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+))(?:[{sign}](\d+))?(e[+-]?\d+)?"
    )
    for sign, group in (".,", ",.")
)
TIME = re.compile(r"[ t]+(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)? ?([ap]m)?z?$")
YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)[.日]?")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)")
DAY_THEN_MONTH = re.compile(
    r"(?P<day>\d\d?)[-/. ]*(?P<month>[a-z]{3,})[-/., ]+(?P<year>\d{4}|\d\d)"
)
MONTH_THEN_DAY = re.compile(r"(?P<month>[a-z]{3,})[. ]+(?P<day>\d\d?)[, ]+(?P<year>\d{4}|\d\d)")
MONTHS = "january february march april may june july august september october november december"
# As spreadsheets take a year of two digits: 29 is 2029, and 30 is 1930.
FIRST_SHORT_YEAR = 1930
SECONDS_A_DAY = 86_400


def _plain(text: str) -> str:
    if text.isascii():
        return text.strip().lower()
    # Parted first, or 9½ would become 91/2.
    parted = re.sub("(?<=\\d)(?=[¼-¾⅓-⅞])", " ", text)
    plain = unicodedata.normalize("NFKC", parted).strip().lower()
    return plain.replace("\N{FRACTION SLASH}", "/").replace("\N{MINUS SIGN}", "-")


def read_number(text: str) -> Readings:
    """With a decimal point, and with a decimal comma."""
    text = _plain(text).strip("$€£¥ ")
    if found := FRACTION.fullmatch(text):
        whole, above, below = (int(part or 0) for part in found.groups())
        return (whole + above / below,) * 2 if above < below else UNREADABLE
    point, comma = (_decimal(pattern.fullmatch(text)) for pattern in DECIMALS)
    return point, comma


def _decimal(found: re.Match[str] | None) -> float:
    if found:
        with suppress(ValueError):  # No digits at all
            whole = re.sub("[., ']", "", found[1])
            return float(f"{whole}.{found[2] or ''}{found[3] or ''}")
    return math.nan


def has_time(text: str) -> bool:
    return TIME.search(_plain(text)) is not None


def read_date(text: str) -> Readings:
    """In days, with any time as a fraction: with the day first, and with the month first."""
    text, clock = _plain(text), (0, 0, 0)
    if time := TIME.search(text):
        hour = int(time[1]) % 12 + 12 * (time[4] == "pm") if time[4] else int(time[1])
        text, clock = text[: time.start()], (hour, int(time[2]), int(time[3] or 0))

    def days(year: str, month: str | int, day: str) -> float:
        full = (
            int(year) if len(year) == 4 else FIRST_SHORT_YEAR + (int(year) - FIRST_SHORT_YEAR) % 100
        )
        try:
            moment = datetime(full, int(month), int(day), *clock)
        except ValueError:
            return math.nan
        return (moment - datetime.min).total_seconds() / SECONDS_A_DAY

    if found := YEAR_FIRST.fullmatch(text):
        return (days(*found.groups()),) * 2
    if found := YEAR_LAST.fullmatch(text):
        first, sign, second, year = found.groups()
        day_first = days(year, second, first)
        return day_first, day_first if sign == "." else days(year, first, second)
    if found := DAY_THEN_MONTH.fullmatch(text) or MONTH_THEN_DAY.fullmatch(text):
        named = (n for n, name in enumerate(MONTHS.split(), 1) if name.startswith(found["month"]))
        return (days(found["year"], next(named, 0), found["day"]),) * 2
    return UNREADABLE
