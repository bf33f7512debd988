"""The compressed sparse row (CSR) format, in numpy alone, for entries of any arithmetic."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from condmean._core.arithmetic import create_full_array, get_kind
from condmean._core.typing import BoolArray, IndexArray, NumberArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class CSRMatrix(NamedTuple):
    """The nonzero entries of a square matrix, row by row.

    Row i has the values ``data[indptr[i]:indptr[i + 1]]``. The same slice of ``indices`` holds
    their column indices, in increasing order.
    """

    indptr: IndexArray
    indices: IndexArray
    data: NumberArray

    @classmethod
    def from_entries(
        cls, size: int, rows: IndexArray, columns: IndexArray, values: NumberArray
    ) -> CSRMatrix:
        """Build a ``size`` by ``size`` matrix from distinct entries in any order."""
        order = np.argsort(rows.astype(np.int64) * size + columns, kind="stable")
        indptr = np.searchsorted(rows[order], np.arange(size + 1))
        return cls(indptr, columns[order].astype(np.intp), values[order])

    @property
    def row_count(self) -> int:
        """The number of rows, which is also the number of columns."""
        return len(self.indptr) - 1

    @property
    def row_indices(self) -> IndexArray:
        """The row index of each entry. It is computed on every access."""
        row_lengths = self.indptr[1:] - self.indptr[:-1]
        return np.arange(self.row_count).repeat(row_lengths)

    def get_entries(self, rows: IndexArray, columns: IndexArray) -> NumberArray:
        """Return the entry at each pair of indices, which is 0 if it is not stored."""
        size = np.int64(self.row_count)
        stored_keys = self.row_indices * size + self.indices  # increasing
        keys = rows * size + columns
        offsets = stored_keys.searchsorted(keys)
        is_stored = np.append(stored_keys, -1)[offsets] == keys
        entries = create_full_array(len(keys), 0, get_kind(self.data))
        entries[is_stored] = self.data[offsets[is_stored]]
        return entries

    def select_entries(self, is_selected: BoolArray) -> CSRMatrix:
        """Return the matrix without the entries at which ``is_selected`` is false."""
        removed_entries = np.flatnonzero(~is_selected)
        indptr = self.indptr - removed_entries.searchsorted(self.indptr)
        return CSRMatrix(indptr, self.indices[is_selected], self.data[is_selected])

    def to_scipy(self) -> csr_array:
        """Return a scipy matrix that shares these arrays."""
        from scipy.sparse import csr_array

        return csr_array((self.data, self.indices, self.indptr), (self.row_count, self.row_count))
