"""Read a series from one column of a CSV file."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal

import numpy as np

from condmean._core.typing import FloatArray
from condmean._core.validation import validate_integer
from condmean.forecast.prediction._csv_dates import is_newest_first
from condmean.forecast.prediction._csv_numbers import is_number, parse_column
from condmean.forecast.prediction._csv_table import CsvTable, find_columns, parse_table

MAX_FILE_BYTES = 20_000_000
_MAX_COUNTER_DIGITS = 18  # an int64 holds these
_SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_csv_column(
    path: str | os.PathLike[str],
    column: str | int | None = None,
    *,
    decimal: Literal[".", ","] | None = None,
) -> FloatArray:
    """Read a column of numbers from a CSV file, as a spreadsheet saves it.

    The delimiter may be a comma, a semicolon, a tab or a vertical bar. Titles, blank rows, and
    totals and notes below the table are skipped. Numbers may be quoted, and may have a decimal
    comma, grouped digits, or a currency or percent sign. If a column of dates runs from the newest
    to the oldest, the values are reversed. See :ref:`ch-forecasting-lab`.

    Parameters
    ----------
    path : str or path
        A UTF-8 file of at most 20 MB.
    column : str or int, optional
        The column's heading, or its index from 0. It may be left out or empty if there is only one
        column of numbers, apart from a first column that counts the rows or the years.
    decimal : {".", ","}, optional
        The decimal separator. It is needed only if the file is ambiguous, as ``1,234`` is.

    Returns
    -------
    array of float
        The values, in order of time.

    Raises
    ------
    ValueError
        If a value is missing, unreadable or ambiguous, the dates are out of order, or the column
        cannot be identified. The message names the line or lists the columns.
    FileNotFoundError
        If there is no such file.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     path = pathlib.Path(directory, "rain.csv")
    ...     _ = path.write_text("Rainfall\\n\\nYear;mm\\n2024;811,5\\n2025;790\\n2026;802\\n")
    ...     cm.read_csv_column(path).tolist()
    [811.5, 790.0, 802.0]
    """
    if decimal not in (".", ",", None):
        raise ValueError(f'decimal must be ".", "," or None, got {decimal!r}')
    try:
        table = parse_table(_read_text(Path(path)), decimal)
        index = _find_column_index(table, column)
        _validate_rows(table)
        values = parse_column(table.get_column(index), table.line_numbers, decimal, table.delimiter)
        return values[::-1].copy() if is_newest_first(table, index) else values
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from None


def _read_text(path: Path) -> str:
    """Return the text of the file. A byte that is not UTF-8 cannot be part of a number."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise ValueError(f"the file is over {MAX_FILE_BYTES:,} bytes: save only the one column")
    if content.startswith(_SPREADSHEET_SIGNATURES):
        raise ValueError('the file is a workbook or an archive: save it as "CSV UTF-8"')
    if b"\0" in content:
        raise ValueError('the file is UTF-16 or is not text: save it as "CSV UTF-8"')
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def _find_column_index(table: CsvTable, column: str | int | None) -> int:
    """Return the index of the requested column, or else of the only column of measurements."""
    names = [" ".join(name.split()) for name in table.header]
    if column is None or column == "":
        indices = find_columns(table.rows, is_number)
        if len(indices) > 1 and _is_counter(table, indices[0]):
            indices = indices[1:]
        problem = f"{len(indices)} columns hold numbers"
    elif isinstance(column, str):
        key = " ".join(column.split()).casefold()
        indices = [index for index, name in enumerate(names) if name.casefold() == key]
        if not indices and key.isdecimal():  # an index, typed in a text field
            return _find_column_index(table, int(key))
        problem = f"{len(indices)} columns are headed {column!r}"
    else:
        return validate_integer(column, "column", maximum=_count_columns(table) - 1)
    if len(indices) == 1:
        return indices[0]
    last_index = _count_columns(table) - 1
    headings = f"one of {names} or " if names else ""
    raise ValueError(f"{problem}: set column to {headings}an index from 0 to {last_index}")


def _count_columns(table: CsvTable) -> int:
    """Return the number of fields in the longest row."""
    return max(map(len, table.rows))


def _is_counter(table: CsvTable, index: int) -> bool:
    """Return whether a column holds consecutive integers, ascending or descending."""
    fields = table.get_column(index)
    if not all(map(str.isdecimal, fields)) or max(map(len, fields)) > _MAX_COUNTER_DIGITS:
        return False
    steps = np.diff(np.array(fields, np.int64))
    return len(steps) > 0 and bool(np.all(steps == 1) or np.all(steps == -1))


def _validate_rows(table: CsvTable) -> None:
    """Refuse a row that has too many fields, and a blank line that may be a missing value."""
    column_count = _count_columns(table)
    if column_count == 1 and len(table.rows) > 1:
        gaps = np.diff(table.line_numbers)
        wide_gaps = np.flatnonzero(gaps > gaps.min())
        if len(wide_gaps) > 0:
            raise ValueError(
                f"line {table.line_numbers[wide_gaps[0]] + 1} is blank, which in a single column "
                "may be a missing value: fill it in, or delete the line"
            )
    elif table.header and column_count > len(table.header):
        for row, line_number in zip(table.rows, table.line_numbers, strict=True):
            if len(row) > len(table.header) and is_number(row[-1].strip()):
                raise ValueError(
                    f"line {line_number} has {len(row)} fields but the header has "
                    f"{len(table.header)}: head every column, and quote numbers that hold a comma"
                )
