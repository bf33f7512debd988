"""read_csv_column gives the same series for every usual format, or names the cause."""

from itertools import product

import pytest

import condmean as cm
from condmean.forecast.prediction import csv_column
from condmean.forecast.prediction._csv_numbers import is_number, parse_column, parse_number

EXPECTED = [1234.5, -2, 30.25]
CLEAN = "date,level\n2024-01-31,1234.5\n2024-02-29,-2\n2024-03-31,30.25\n"


@pytest.fixture
def read(tmp_path):
    def read_content(content, *args, **kwargs):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return cm.read_csv_column(path, *args, **kwargs).tolist()

    return read_content


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",,\n,,\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " | "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "River level, in cm\nExported 2024-04-01\n\n" + CLEAN + "Total,1262.75\nSource: survey\n",
        CLEAN.replace("-2\n", "-2\ndate,level\n"),
        CLEAN.removeprefix("date,level\n"),
        CLEAN.replace("level", "Höhe").encode("cp1252"),
        'day,level\n1,"1,234.50"\n2,(2.00)\n3,$30.25\n',
        'day,level\n1,"1234,5"\n2,"−2"\n3,"30,25"\n',
        "Jahr;Wert\n2021;1.234,5\n2022;-2\n2023;30,25 €\n",
        "mois;valeur\n31/01/2024;1\u202f234,5\n29/02/2024;-2\n31/03/2024;3,025E+01\n",
        "date,level\n3/31/2024,30.25\n2/29/2024,-2\n1/31/2024,1234.5\n",
        "year,level\n2023,30.25\n2022,-2\n2021,1234.5\n",
        "month,level\nJan,1234.5\nFeb,-2\nMar,30.25\n",
        ",0\n0,1234.5\n1,-2\n2,30.25\n",
        "1234.5\n-2\n30.25",
        "Wert\n1234,5\n-2\n30,25\n\n",
        '"level"\n"1234.5"\n"-2"\n"30.25"\n',
    ],
)
def test_formats_give_the_same_series(read, content):
    assert read(content) == EXPECTED


def test_column_is_chosen_by_heading_or_index(read):
    content = "Day,Low  temp,High\n1,4,9\n2,5,7\n"
    assert read(content, " low temp") == read(content, 1) == read(content, "1") == [4, 5]


def test_percentages_and_booleans_are_numbers(read):
    assert read("share\n50%\n12.5%\n") == [0.5, 0.125]
    assert read("wet\nTRUE\nFALSE\n") == [1, 0]


def test_decimal_resolves_an_ambiguous_file(read):
    assert read("day;x\n1;1,234\n2;5\n", decimal=".") == [1234, 5]
    assert read("day;x\n1;1,234\n2;5\n", decimal=",") == [1.234, 5]
    assert read("1,5\n2,7\n", decimal=",") == [1.5, 2.7]
    assert read("1,5\n2,7\n", decimal=".") == [5, 7]
    assert read("day,x\n1,1.234\n2,5\n") == [1.234, 5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("1234.5", ""), "line 2 has a missing value"),
        (CLEAN.replace("-2\n", "#N/A\n"), "line 3 has a missing value"),
        (CLEAN.replace("30.25", "NaN"), "line 4 has a missing value"),
        (CLEAN.replace("1234.5", "12x"), "line 2 has '12x'"),
        (CLEAN.replace("30.25", "1e999"), "line 4 has '1e999'"),
        (CLEAN.replace("1234.5", "1,234.5"), "line 2 has 3 fields"),
        ("x\nNA\n1\n2\n", "line 2 has a missing value"),
        ("x\n1\n2\n\n3\n", "line 4 is blank"),
        ("a;b\nx;1.5\ny;2,5\n", "line 3 .* decimal separator"),
        ("day;x\n1;1,234\n2;5\n", "line 2 .* may mean 1234 or 1.234"),
        ("1,5\n2,7\n", "line 1 .* one number or two"),
        ("low,high\n4,9\n7,8\n", r"2 columns hold numbers.*\['low', 'high'\]"),
        ("", "no column"),
        ("weather\ndry\nwet\n", "no column"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (b"PK\x03\x04\x00", "workbook"),
    ],
)
def test_unreadable_file_gets_a_message_that_names_the_cause(read, content, message):
    with pytest.raises(ValueError, match=f"data.csv: .*{message}"):
        read(content)


@pytest.mark.parametrize("decimal", [".", ","])
def test_shortcuts_for_unformatted_numbers_agree_with_parse_number(decimal):
    for characters in product(["", *"9-+.,e_"], repeat=4):
        text = "".join(characters)
        expected = parse_number(text, decimal)
        if expected is None:
            with pytest.raises(ValueError, match="line 1 has"):
                parse_column([text], [1], decimal, ";")
        else:
            assert parse_column([text], [1], decimal, ";").tolist() == [expected]
        assert is_number(text) == any(parse_number(text, mark) is not None for mark in ".,")


def test_bad_arguments_are_refused(read, monkeypatch):
    with pytest.raises(ValueError, match="0 columns are headed 'depth'"):
        read(CLEAN, "depth")
    with pytest.raises(ValueError, match="column must be at most 1"):
        read(CLEAN, 2)
    with pytest.raises(ValueError, match="decimal must be"):
        read(CLEAN, decimal=";")
    monkeypatch.setattr(csv_column, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="over 10 bytes"):
        read(CLEAN)


@pytest.mark.parametrize(
    "dates",
    [
        ["Dec 31, 2019", "Jan 2, 2020", "Feb 1, 2020"],
        ["31-Dec-99", "2-Jan-00", "1-Feb-00"],
        ["2019 Q4", "2020 Q1", "2020 Q2"],
        ["Q4 2019", "Q1 2020", "Q2 2020"],
        ["20191231", "20200102", "20200201"],
        ["2010", "2015", "2020"],
        ["2020-01-01T09:00:00Z", "2020-01-01T10:00:00Z", "2020-01-01T10:00:30Z"],
        ["1/1/2020 12:00 AM", "1/1/2020 11:00 AM", "1/1/2020 1:00 PM"],
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_values_are_in_order_of_time_wherever_the_dates_stand(read, dates, step):
    rows = list(zip(dates, [5, 3, 4], strict=True))[::step]
    date_first = "".join(f'"{date}",{value}\n' for date, value in rows)
    date_last = "".join(f'a,{value},"{date}"\n' for date, value in rows)
    assert read("date,level\n" + date_first, "level") == [5, 3, 4]
    assert read("site,level,date\n" + date_last, "level") == [5, 3, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("date,level\n2020-01-01,1\n2020-01-03,3\n2020-01-02,2\n", "line 4 .* out of order"),
        ("level\n1\n2\n3\n<0.1\n", "line 5 has '<0.1'"),
        ("level\n<0.1\n1\n2\n3\n", "line 2 has '<0.1'"),
    ],
)
def test_unsorted_dates_and_a_bound_at_either_end_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)
