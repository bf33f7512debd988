"""Turn the outcome of a check into a report or an exception."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from types import EllipsisType

from condmean._core.display import Report, Table, abbreviate_items, format_prose, format_text

MAX_SHOWN_ENTRIES = 9

RELATION_VERBS = {
    "!=": "differs from",
    "=>": "implies",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
}


class CheckFailed(AssertionError):
    """A check did not establish its claim.

    A page displays it as a table of both results, with a mark on each row that fails.
    """

    def __init__(self, message: str = "", table: Table | None = None) -> None:
        super().__init__(message)
        self.table = table

    def _repr_html_(self) -> str:
        table = self.table or Table([], note=format_text(self), classes="cm-check cm-failed")
        return table.html()


class CheckUndecided(CheckFailed):
    """A check could neither establish its claim nor refute it."""


def validate_claim(claim: object) -> None:
    """Raise unless ``claim`` is text."""
    if not isinstance(claim, str):
        raise TypeError(
            "claim, the first argument, must be text that says what is checked, "
            f"got {reprlib.repr(claim)}"
        )


def describe_relation(first_name: str, relation: str, second_name: str) -> str:
    """Return a relation other than ``"="`` in words."""
    return f"“{first_name}” {RELATION_VERBS[relation]} “{second_name}”"


def create_entry_table(
    create_row: Callable[[int], Sequence[object]],
    outcomes: Sequence[bool | None],
    header: Sequence[str],
) -> Table:
    """Create a table that marks each row whose outcome is not true, and never omits them all.

    ``create_row`` is called with the index of each row that is shown.
    """
    indices: Sequence[int] = range(len(outcomes))
    if len(outcomes) > MAX_SHOWN_ENTRIES and not all(outcomes):
        indices = sorted(indices, key=lambda index: [False, None, True].index(outcomes[index]))
    shown: list[Sequence[object]] = []
    marked_rows = []
    for index in abbreviate_items(indices, MAX_SHOWN_ENTRIES):
        if isinstance(index, EllipsisType):
            shown.append([...] * len(header))
            continue
        if not outcomes[index]:
            marked_rows.append(len(shown))
        shown.append(create_row(index))
    return Table(shown, header, marked_rows=marked_rows)


def report_outcome(kind: str, claim: str, outcome: bool | None, table: Table, note: str) -> Report:
    """Return the report of a true claim, and raise for a false or undecided one."""
    table = replace(table, title=format_prose(claim), note=format_text(note) if note else None)
    if outcome:
        badge = f"{kind.capitalize()} check"
        return Report(replace(table, badge=badge, classes=f"cm-check cm-{kind}", marked_rows=()))
    if outcome is None:
        error_type: type[CheckFailed] = CheckUndecided
        badge = f"This {kind} check is undecided"
        classes = "cm-check cm-failed cm-undecided"
    else:
        error_type = CheckFailed
        badge = f"This {kind} check is false"
        classes = "cm-check cm-failed"
    message = replace(table, badge=badge.lower()).plain()
    raise error_type(message, replace(table, badge=badge, classes=classes))
