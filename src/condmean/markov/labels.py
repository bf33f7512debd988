"""The labels of states, their indices in arrays, and collections of states as callers give them."""

from __future__ import annotations

import reprlib
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence, Sized
from functools import cached_property
from itertools import islice
from typing import overload

import numpy as np

from condmean._core.typing import BoolArray, IndexArray, State

MAX_ITERATOR_LENGTH = 10**7  # an iterator may never end
_NUMPY_SCALAR_TYPES = (np.number, np.str_, np.bool_)
_PATH_SEPARATORS = " ,;\t\n"


class Labels:
    """Distinct hashable labels in a fixed order. Users see labels, and arrays use their indices."""

    def __init__(self, states: Sequence[State]) -> None:
        self.sequence = states

    @classmethod
    def parse(cls, states: object) -> Labels:
        """Validate the labels that a caller gave."""
        if isinstance(states, range):
            return cls(states)
        if type(states).__name__ == "RangeIndex":  # the default index of pandas
            return cls(range(*(getattr(states, name) for name in ("start", "stop", "step"))))
        labels = cls(tuple(convert_to_list(states, "states")))
        try:
            distinct_count = len(labels._indices)
        except TypeError as error:
            raise ValueError(f"a state must be hashable, as a tuple is: {error}") from None
        if distinct_count < len(labels):
            duplicates = [x for x, count in Counter(labels.sequence).items() if count > 1]
            raise ValueError(
                f"states must be distinct, but {format_states(duplicates)} are duplicated"
            )
        if not set(map(type, labels.sequence)) <= {int, str, tuple}:
            for x in labels.sequence:
                if is_missing(x):
                    raise ValueError(f"{x} cannot be a state, because it does not equal itself")
        return labels

    def __reduce__(self) -> tuple[object, ...]:
        return Labels, (self.sequence,)

    def __len__(self) -> int:
        return len(self.sequence)

    def __contains__(self, x: object) -> bool:
        if type(x) is int and isinstance(self.sequence, range):
            return x in self.sequence
        try:
            return x in self._indices
        except TypeError:  # x is not hashable
            return False

    @cached_property
    def states(self) -> tuple[State, ...]:
        """The labels as a tuple."""
        return tuple(self.sequence)

    @cached_property
    def _indices(self) -> dict[State, int]:
        """The index of each label."""
        return dict(zip(self.sequence, range(len(self)), strict=True))

    @cached_property
    def array(self) -> np.ndarray:
        """The labels as an array, with a native dtype if that preserves every label."""
        labels = self.sequence
        if isinstance(labels, range) and max(abs(labels.start), abs(labels.stop)) < 2**62:
            return np.arange(labels.start, labels.stop, labels.step, dtype=np.int64)
        if set(map(type, labels)) in ({int}, {float}, {str}, {bool}):
            array = np.array(labels)
            if tuple(array.tolist()) == self.states:
                return array.astype(np.int64) if array.dtype.kind == "i" else array
        return np.fromiter(labels, object)

    def take(self, indices: IndexArray | BoolArray) -> tuple[State, ...]:
        """Return the labels at these indices, or where this mask is true."""
        return tuple(self.array[indices].tolist())

    def get_index(self, x: State) -> int:
        """Return the index of the state ``x``."""
        if x not in self:
            raise ValueError(f"{x!r} is not a state; the states are {format_states(self.sequence)}")
        if type(x) is int and isinstance(self.sequence, range):
            return self.sequence.index(x)
        return self._indices[x]

    def get_indices(self, states: Collection[State]) -> IndexArray:
        """Return the index of each of the ``states``."""
        if len(states) > 10:  # for fewer, the dictionary may not be worth building
            try:
                return np.fromiter(map(self._indices.__getitem__, states), np.intp, len(states))
            except (KeyError, TypeError):
                pass  # get_index names the invalid state
        return np.array([self.get_index(x) for x in states], np.intp)

    def create_mask(self, subset: object) -> BoolArray:
        """Return the indicator of a collection of states, or of a single state."""
        members = parse_state_set(subset, self)
        if not {bool, np.bool_}.isdisjoint(map(type, members)):
            self._reject_boolean_mask(members)
        mask = np.zeros(len(self), bool)
        mask[self.get_indices(members)] = True
        return mask

    def _reject_boolean_mask(self, members: list[State]) -> None:
        """Refuse True and False where they would be mistaken for the states 1 and 0."""
        for x in members:
            if isinstance(x, bool | np.bool_):
                label = self.sequence[self.get_index(x)]
                if not isinstance(label, bool):
                    raise ValueError(
                        f"{x} is not a state; list the states, not a truth value for each"
                    )

    def has_same_order(self, other: Labels) -> bool:
        """Return whether ``other`` has the same labels in the same order."""
        return other is self or other.sequence == self.sequence or other.states == self.states

    def has_same_states(self, other: Labels) -> bool:
        """Return whether ``other`` has the same labels, in any order."""
        return self.has_same_order(other) or self._indices.keys() == other._indices.keys()

    def get_indexer_into(self, other: Labels) -> IndexArray | slice:
        """Return the indexer that puts an array labelled by ``other`` in the order of ``self``."""
        if self.has_same_order(other):
            return slice(None)
        if not self.has_same_states(other):
            unmatched = [x for x in self.sequence if x not in other]
            unmatched += [x for x in other.sequence if x not in self]
            raise ValueError(
                f"the states must be the same, but only one side has {format_states(unmatched)}"
            )
        return other.get_indices(self.sequence)

    def align(self, array: np.ndarray, array_labels: Labels) -> np.ndarray:
        """Return a vector or a square matrix, labelled by ``array_labels``, in this order."""
        indexer = self.get_indexer_into(array_labels)
        if array.ndim == 1:
            return array[indexer]
        return array[indexer][:, indexer]


@overload
def convert_to_list[Item](values: Iterable[Item], name: str) -> list[Item]: ...
@overload
def convert_to_list(values: object, name: str) -> list[object]: ...
def convert_to_list(values: object, name: str) -> Sequence[object]:
    """Return the items of an ordered collection, with numpy's scalars converted to Python's."""
    if isinstance(values, set | frozenset):
        raise ValueError(f"{name} must have a definite order, got a set; use a list")
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise ValueError(f"{name} must be a sequence, got {reprlib.repr(values)}")
    if isinstance(values, np.ndarray) and values.dtype.kind not in "Mm":  # dates keep their type
        items = list(values.tolist())  # a masked entry becomes None
        if values.dtype != object:
            return items
    elif hasattr(values, "to_list"):  # a column of pandas or polars
        items = values.to_list()
    elif isinstance(values, Sized):
        items = list(values)
    else:
        items = consume_iterator(values, name)
    if any(issubclass(item_type, _NUMPY_SCALAR_TYPES) for item_type in set(map(type, items))):
        return [x.item() if isinstance(x, _NUMPY_SCALAR_TYPES) else x for x in items]
    return items


def consume_iterator[Item](values: Iterable[Item], name: str) -> list[Item]:
    """Return all items of an iterator, unless it appears to be infinite."""
    items = list(islice(values, MAX_ITERATOR_LENGTH + 1))
    if len(items) > MAX_ITERATOR_LENGTH:
        raise ValueError(
            f"{name} is an iterator that exceeds the limit of {MAX_ITERATOR_LENGTH:,} items; "
            "pass an array"
        )
    return items


def validate_sequence(path: object, name: str) -> object:
    """Return ``path``, or the only column of a data frame, unless it is ambiguous as a sequence."""
    if hasattr(path, "columns"):
        columns = list(path.columns)
        if len(columns) != 1 or not hasattr(path, "__getitem__"):
            raise ValueError(
                f"{name} is a data frame with the columns {format_states(columns)}; pass a single "
                "column, as in frame[name]"
            )
        return path[columns[0]]
    if isinstance(path, Mapping):
        raise ValueError(f"{name} must be a sequence of states, got a dictionary")
    if isinstance(path, str | bytes):
        text = str(path)
        if any(separator in text for separator in _PATH_SEPARATORS):
            raise ValueError(
                f"{name} is text with separators, so its states could be letters or words; "
                "pass list(text) or text.split()"
            )
    return path


def parse_path(path: object, name: str = "path") -> list[State]:
    """Return one run of states as a list, in order of time."""
    states = convert_to_list(validate_sequence(path, name), name)
    try:
        set(states)
    except TypeError:
        raise ValueError(
            f"{name} must be one sequence of hashable states, and not a list of several runs"
        ) from None
    return states


def get_native_array(sequence: object, dtype_kinds: str) -> np.ndarray | None:
    """Return a 1-D array or pandas column as an array, if its ``dtype.kind`` is one of these."""
    dtype = getattr(sequence, "dtype", None)
    if not isinstance(dtype, np.dtype) or dtype.kind not in dtype_kinds:
        return None
    is_masked = isinstance(sequence, np.ndarray) and hasattr(sequence, "mask")
    array = np.asarray(sequence)
    return array if array.ndim == 1 and not is_masked else None


def parse_state_set(subset: object, known_states: Container[object]) -> list[State]:
    """Return the members of a collection of states. A single state stands for itself."""
    if hasattr(subset, "keys"):
        raise ValueError("a set of states has no keys and values; put the states in a list")
    if hasattr(subset, "tolist"):
        subset = subset.tolist()
    if isinstance(subset, str | bytes) or not isinstance(subset, Iterable):
        return [subset]
    if not isinstance(subset, list | set) and subset in known_states:  # a tuple, for example
        if subset and all(x in known_states for x in subset):
            raise ValueError(f"{subset!r} could be one state or several; put them in a list")
        return [subset]
    if isinstance(subset, Sized):
        return list(subset)
    return consume_iterator(subset, "the set of states")


def sort_states[Label: State](states: Iterable[Label]) -> list[Label]:
    """Return the states sorted if they are comparable, and otherwise in the order given."""
    states = list(states)
    try:
        return sorted(states)  # type: ignore[type-var]
    except TypeError:
        return states


def format_states(states: Iterable[State]) -> str:
    """Format the first few states for a message."""
    return reprlib.repr(list(islice(states, reprlib.aRepr.maxlist + 1)))


def is_missing(x: State) -> bool:
    """Return whether ``x`` is NaN, or another marker of missing data in numpy or pandas."""
    equals_itself = (x == x) is True
    return not equals_itself and str(x).lower() in ("nan", "nat", "<na>")
