"""Count and locate the values in long arrays of observations."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from condmean._core.arithmetic import create_full_array, get_kind
from condmean._core.typing import BoolArray, IndexArray, Kind, NumberArray

MAX_COMPARED_VALUES = 8  # for more, numpy.isin is faster than one comparison for each


def factorize_array(values: np.ndarray) -> tuple[np.ndarray, IndexArray]:
    """Return the sorted distinct values, and the index of each value among them."""
    if values.dtype.kind == "i" and len(values):
        minimum = int(values.min())
        maximum = int(values.max())
        if maximum - minimum < len(values):  # counting is faster than sorting
            offsets = values.astype(np.int64, copy=False)
            offsets = (offsets - minimum if minimum else offsets).astype(np.intp, copy=False)
            is_present = np.zeros(maximum - minimum + 1, bool)
            is_present[offsets] = True
            distinct = np.flatnonzero(is_present).astype(np.int64) + minimum
            if is_present.all():
                return distinct, offsets
            return distinct, (is_present.cumsum() - 1)[offsets]
    distinct = np.unique(values)
    return distinct, distinct.searchsorted(values)


def count_consecutive_pairs(
    indices: IndexArray, size: int
) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Return each distinct pair of consecutive indices below ``size``, and how often it occurs."""
    keys = np.multiply(indices[:-1], size, dtype=np.int64)
    keys += indices[1:]
    if size**2 <= 4 * len(keys):
        counts = np.bincount(keys.astype(np.intp, copy=False))
        distinct_keys = np.flatnonzero(counts)
        counts = counts[distinct_keys]
    else:
        distinct_keys, counts = np.unique(keys, return_counts=True)
    rows, columns = np.divmod(distinct_keys, size)
    return rows.astype(np.intp), columns.astype(np.intp), counts


def find_members(values: np.ndarray, members: Iterable[object]) -> BoolArray:
    """Return the mask of the numbers or strings that equal a member, as Python compares them."""
    representable = []
    for member in members:
        try:
            with np.errstate(all="ignore"):
                converted = np.array(member, values.dtype)
        except (TypeError, ValueError, OverflowError):
            continue
        if converted.ndim == 0 and converted.item() == member:  # not so for "1" or 1.5 as integers
            representable.append(converted)
    if len(representable) > MAX_COMPARED_VALUES:
        return np.isin(values, representable)
    mask = np.zeros(len(values), bool)
    for member in representable:
        mask |= values == member
    return mask


def group_indices(keys: np.ndarray) -> list[IndexArray]:
    """Return the positions of each distinct key, in increasing order of the keys."""
    if len(keys) == 0:
        return []
    order = sort_by_key(keys)
    return np.split(order, 1 + np.flatnonzero(np.diff(keys[order])))


def sort_by_key(keys: np.ndarray) -> IndexArray:
    """Return the positions in increasing order of their nonnegative integer keys, stably."""
    compact_keys = keys.astype(np.min_scalar_type(keys.max()))  # small integers sort faster
    return np.argsort(compact_keys, kind="stable")


def sum_by_group(
    groups: IndexArray, values: NumberArray, group_count: int, kind: Kind | None = None
) -> NumberArray:
    """Return the sum of the values in each of the groups 0, ..., ``group_count`` - 1."""
    if values.dtype != object:
        return np.bincount(groups, values, group_count).astype(float, copy=False)
    sums = create_full_array(group_count, 0, kind or get_kind(values))
    np.add.at(sums, groups, values)
    return sums
