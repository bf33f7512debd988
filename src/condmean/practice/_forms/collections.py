"""Answers that list states, letters or numbers."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from condmean.practice._forms.base import Form, format_count, format_labels
from condmean.practice._parsing import (
    FormError,
    LabelParser,
    parse_flat_list,
    parse_list,
    parse_number,
)


@dataclass(frozen=True)
class List(Form):
    """A series of numbers or a path of states. The properties receive a list.

    Parameters
    ----------
    values : sequence, optional
        The entries that are allowed, such as ``[0, 1]``. Without them, any numbers are.
    min_length, max_length : int, default 1 and 100
        The lengths that are allowed.

    Examples
    --------
    >>> cm.practice.List([0, 1]).parse("0010")
    [0, 0, 1, 0]
    """

    values: Sequence[Hashable] | None = None
    min_length: int = 1
    max_length: int = 100

    def describe(self) -> str:
        length = f"{self.min_length} to {self.max_length}"
        if self.min_length == self.max_length:
            length = str(self.min_length)
        if self.values is None:
            return f"a list of {length} numbers"
        return f"a list of {length} entries, taken from {format_labels(self.values)}"

    def parse(self, attempt: object) -> Sequence[Hashable]:
        label_lengths = {len(str(value)) for value in self.values or ()}
        if isinstance(attempt, str) and attempt.strip().isalnum() and label_lengths == {1}:
            attempt = list(attempt.strip())  # a word such as "0010"
        entries = parse_flat_list(attempt)
        if not self.min_length <= len(entries) <= self.max_length:
            raise FormError(f"it has {format_count(len(entries), 'entry', 'entries')}")
        if self.values is None:
            return [parse_number(entry) for entry in entries]
        return list(map(LabelParser(self.values).parse, entries))


@dataclass(frozen=True)
class Word(Form):
    """A word. The properties receive a string.

    Parameters
    ----------
    alphabet : str
        The letters that are allowed, in either case.
    max_length : int, default 30
        The greatest length that is allowed.

    Examples
    --------
    >>> cm.practice.Word("HT").parse(["h", "t", "t"])
    'HTT'
    """

    alphabet: str
    max_length: int = 30

    def describe(self) -> str:
        letters = format_labels(self.alphabet)
        return f"a word in quotes, of at most {self.max_length} letters from {letters}"

    def parse(self, attempt: object) -> str:
        letters = List(list(self.alphabet), 1, self.max_length).parse(attempt)
        return "".join(map(str, letters))


@dataclass(frozen=True)
class Set(Form):
    """A set of states. The properties receive a ``set``.

    Parameters
    ----------
    states : sequence
        The elements that are allowed.

    Examples
    --------
    >>> cm.practice.Set(range(7)).parse("2, 0, 1")
    {0, 1, 2}
    """

    states: Sequence[Hashable]

    def describe(self) -> str:
        return f"a set of states from {format_labels(self.states)}"

    def parse(self, attempt: object) -> set[Hashable]:
        return _parse_set(attempt, LabelParser(self.states))


@dataclass(frozen=True)
class Partition(Form):
    """Disjoint nonempty classes of states. The properties receive a list of sets.

    Parameters
    ----------
    states : sequence
        The elements that are allowed. The classes need not cover them all.

    Examples
    --------
    >>> cm.practice.Partition(range(1, 7)).parse([[5, 2], (4, 6)])
    [{2, 5}, {4, 6}]
    """

    states: Sequence[Hashable]

    def describe(self) -> str:
        return (
            f"a list of disjoint classes, each a list of states from {format_labels(self.states)}"
        )

    def parse(self, attempt: object) -> list[set[Hashable]]:
        label_parser = LabelParser(self.states)
        classes = [_parse_set(part, label_parser) for part in parse_list(attempt, is_ordered=False)]
        if not classes or not all(classes):
            raise FormError("a class is empty" if classes else "it has no class")
        if len(set().union(*classes)) != sum(map(len, classes)):
            raise FormError("a state is in two classes")
        return classes


def _parse_set(attempt: object, label_parser: LabelParser) -> set[Hashable]:
    """Return the distinct states that ``attempt`` lists."""
    entries = parse_list(attempt, is_ordered=False)
    elements = set(map(label_parser.parse, entries))
    if len(elements) != len(entries):
        raise FormError("it lists a state twice")
    return elements
