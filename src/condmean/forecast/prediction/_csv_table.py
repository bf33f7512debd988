"""Find the table in the text of a CSV file: its delimiter, its header and its rows of data."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from itertools import compress, islice
from typing import NamedTuple

from condmean.forecast.prediction._csv_numbers import (
    is_missing_marker,
    is_number,
    is_number_or_date,
)

_SAMPLE_ROW_COUNT = 200
_QUOTED_PATTERN = re.compile(r'"[^"]*"')
_SUMMARY_PATTERN = re.compile(r"(grand )?(totals?|sum|mean|average)\b", re.IGNORECASE)
_DECIMAL_COMMA_PATTERN = re.compile(r"[-+−]?[\d.]+(,\d+)?([eE][-+]?\d+)?\s*[%€]?")


type Row = list[str]
"""A record's fields, without blank ones at the end. ``get_field`` strips the spaces around one."""


class CsvTable(NamedTuple):
    """The header, which is empty if there is none, and the rows of data with their line numbers."""

    header: Row
    rows: list[Row]
    line_numbers: list[int]
    delimiter: str

    def get_column(self, index: int) -> list[str]:
        """Return the field of each row at this index."""
        try:
            return [row[index].strip() for row in self.rows]
        except IndexError:
            return [get_field(row, index) for row in self.rows]


def get_field(row: Row, index: int) -> str:
    """Return the field at this index, which is empty if the row is shorter."""
    return row[index].strip() if index < len(row) else ""


def parse_table(text: str, decimal: str | None) -> CsvTable:
    """Split the text into rows, and drop titles, blank rows, totals and footnotes."""
    lines = io.StringIO(text).readlines()
    delimiter = _choose_delimiter(lines, decimal)
    rows, line_numbers = _read_rows(lines, delimiter)
    data_columns = find_columns(rows, is_number_or_date)
    if not data_columns:
        content = "only headings or labels" if rows else "nothing"
        raise ValueError(f"no column holds numbers, and the file has {content}: give it a series")

    start = _find_first_data_row(rows, data_columns)
    header = rows[start - 1] if start > 0 else []
    stop = len(rows)
    while stop > start + 1 and _is_footer(rows[stop - 1], data_columns[0]):
        stop -= 1
    rows = rows[start:stop]
    line_numbers = line_numbers[start:stop]
    if header in rows:  # it is repeated, as on each page of a report
        line_numbers = list(compress(line_numbers, (row != header for row in rows)))
        rows = [row for row in rows if row != header]
    return CsvTable(header, rows, line_numbers, delimiter)


def find_columns(rows: list[Row], accepts_field: Callable[[str], bool]) -> list[int]:
    """Return the columns with at least half as many accepted fields as the best, in a sample."""
    counts: Counter[int] = Counter()
    for row in rows[:: 1 + len(rows) // _SAMPLE_ROW_COUNT]:
        for index, field in enumerate(row):
            if accepts_field(field.strip()):
                counts[index] += 1
    largest_count = max(counts.values(), default=0)
    return sorted(index for index, count in counts.items() if 2 * count >= largest_count)


def _read_rows(
    lines: list[str], delimiter: str, max_count: int | None = None
) -> tuple[list[Row], list[int]]:
    """Return the rows that are not blank, and the number of the line on which each ends."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = []
    line_numbers = []
    try:
        for row in reader:
            while row and not row[-1].strip():
                row.pop()
            if row:
                rows.append(row)
                line_numbers.append(reader.line_num)
                if len(rows) == max_count:
                    break
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num} is not CSV ({error}): check its quotes") from None
    return rows, line_numbers


def _choose_delimiter(lines: list[str], decimal: str | None) -> str:
    """Return the delimiter. One column with decimal commas is read as if it used semicolons."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE_ROW_COUNT))
    unquoted_lines = [_QUOTED_PATTERN.sub("", line) for line in sample]
    for delimiter in "\t;|":
        if 2 * sum(delimiter in line for line in unquoted_lines) > len(sample):
            return delimiter

    rows, line_numbers = _read_rows(lines, ";", _SAMPLE_ROW_COUNT)
    fields = [get_field(row, 0) for row in rows]
    is_value = [_DECIMAL_COMMA_PATTERN.fullmatch(field) is not None for field in fields]
    if decimal == "." or 2 * sum(is_value) <= len(fields):
        return ","
    start = is_value.index(True)
    has_comma = ["," in field for field in fields[start:] if is_number(field)]
    has_single_heading = start > 0 and "," not in fields[start - 1]
    if not any(has_comma) or (start > 0 and not has_single_heading):
        return ","
    if decimal == "," or has_single_heading or not all(has_comma):
        return ";"
    raise ValueError(
        f"line {line_numbers[start]} has {fields[start]!r}, which may be one number or two: "
        'pass decimal="," for one, or decimal="." for two'
    )


def _find_first_data_row(rows: list[Row], data_columns: list[int]) -> int:
    """Return the index of the first row of data, even if a value is missing from it."""
    start = 0
    while start < len(rows) - 1:
        if all(is_number_or_date(get_field(rows[start], index)) for index in data_columns):
            break
        start += 1
    while start > 0:
        field = get_field(rows[start - 1], data_columns[0])
        if not is_number_or_date(field) and not is_missing_marker(field):
            break
        start -= 1
    return start


def _is_footer(row: Row, first_data_column: int) -> bool:
    """Return whether a row at the end of the table is a total or a note."""
    if _SUMMARY_PATTERN.match(get_field(row, 0)):
        return True
    field = get_field(row, first_data_column)
    if not field:
        return first_data_column > 0 and " " in get_field(row, 0) and len(row) == 1
    is_data = is_number_or_date(field) or is_missing_marker(field) or field[0] in "+-0123456789"
    return not is_data
