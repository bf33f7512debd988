"""Find from a column of dates whether the rows of a table run forwards or backwards in time."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np

from condmean._core.typing import IndexArray
from condmean.forecast.prediction._csv_table import CsvTable, get_field

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_CLOCK = r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?[.\d]*\s*(?P<half>[ap]m)?.*"
_DATE_FORMATS = (
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)",
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
    rf"(?P<month>\d\d?)[-/.](?P<day>\d\d?)[-/.]{_YEAR}",
    r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
    rf"(?:(?P<day>\d\d?)[- ])?{_MONTH_NAME}[- ]{_YEAR}",
    rf"{_MONTH_NAME} (?P<day>\d\d?),? (?P<year>\d{{4}})",
    rf"(?P<year>\d{{4}})[- ]{_MONTH_NAME}(?:[- ](?P<day>\d\d?))?",
    r"(?P<year>\d{4})[- ]?[QMW](?P<day>\d\d?)",  # a quarter, a month or a week
    r"Q(?P<day>\d)[- ](?P<year>\d{4})",
)
# These look like integers, so they count only in the first column or under such a heading.
_INTEGER_FORMATS = (
    r"(?P<year>1[5-9]\d\d|2[01]\d\d)",
    r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)?",
)
_TIME_HEADINGS = ("year", "month", "date")


class Timestamps(NamedTuple):
    """A column's dates as numbers such as 20241231, and the seconds that its clock advances.

    ``clock_change`` is from the first row to the last, so it orders a column of one day. Between
    two rows the clock may go back, as in autumn.
    """

    dates: IndexArray
    clock_change: int

    def is_sorted(self, direction: int) -> bool:
        """Return whether time runs forwards down the column (1), or up the column (-1)."""
        steps = direction * np.diff(self.dates)
        return bool(np.all(steps >= 0) if steps.any() else direction * self.clock_change >= 0)


def is_newest_first(table: CsvTable, value_index: int) -> bool:
    """Return whether the first column of dates descends, and refuse one that is in no order."""
    for index in range(len(table.rows[0])):
        readings = [] if index == value_index else _parse_timestamps(table, index)
        if any(timestamps.is_sorted(1) for timestamps in readings):
            return False
        if any(timestamps.is_sorted(-1) for timestamps in readings):
            return True
        is_integer = get_field(table.rows[0], index).isdecimal()  # integers may be no dates
        if readings and not is_integer:
            raise _create_order_error(table, index, readings[0].dates)
    return False


def _parse_timestamps(table: CsvTable, index: int) -> list[Timestamps]:
    """Return the timestamps of a column in each format that suits all its fields."""
    may_be_integers = index == 0 or get_field(table.header, index).casefold() in _TIME_HEADINGS
    readings = []
    for date_format in _DATE_FORMATS + (_INTEGER_FORMATS if may_be_integers else ()):
        pattern = re.compile(rf"{date_format}(?:[T, ]+{_CLOCK})?", re.IGNORECASE)
        if not pattern.fullmatch(get_field(table.rows[0], index)):
            continue
        matches = list(filter(None, map(pattern.fullmatch, table.get_column(index))))
        months = _parse_group(matches, "month")
        if len(matches) < len(table.rows) or months.max() > 12:
            continue
        years = _parse_group(matches, "year")
        years[years < 69] += 100  # the POSIX rule for a year of two digits: 00 comes after 99
        dates = 10_000 * years + 100 * months + _parse_group(matches, "day")
        readings.append(Timestamps(dates, _parse_clock(matches[-1]) - _parse_clock(matches[0])))
    return readings


def _parse_group(matches: list[re.Match[str]], name: str) -> IndexArray:
    """Return the year, the month or the day of each match, which is 0 where it has none."""
    if name not in matches[0].re.groupindex:
        return np.zeros(len(matches), np.intp)
    texts = [match[name] or "0" for match in matches]
    number_by_text = {}
    for text in set(texts):
        number_by_text[text] = _MONTHS.index(text.casefold()) + 1 if text.isalpha() else int(text)
    return np.array([number_by_text[text] for text in texts], np.intp)


def _parse_clock(match: re.Match[str]) -> int:
    """Return the time of day in seconds, which is 0 if the match has none."""
    parts = match.groupdict(default="0")
    hour = int(parts["hour"])
    if parts["half"].isalpha():
        hour = hour % 12 + (12 if parts["half"].casefold() == "pm" else 0)
    return 3600 * hour + 60 * int(parts["minute"]) + int(parts["second"])


def _create_order_error(table: CsvTable, index: int, dates: IndexArray) -> ValueError:
    """Return the error that names the first row whose date goes against the overall direction."""
    direction = -1 if dates[0] > dates[-1] else 1
    row_index = 1 + int(np.argmax(direction * np.diff(dates) < 0))
    field = get_field(table.rows[row_index], index)
    return ValueError(
        f"line {table.line_numbers[row_index]} has the date {field!r}, which is out of order: "
        "sort the rows by date, or delete that column"
    )
