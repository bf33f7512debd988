"""Convert matrices, distributions and weights from the forms in which callers give them."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from condmean._core.arithmetic import (
    SUM_TOLERANCE,
    convert_array,
    create_full_array,
    find_nonzero,
    get_common_kind,
    get_kind,
    is_negative,
)
from condmean._core.typing import IndexArray, Kind, NumberArray, NumberLike, State
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._frames import LabelledGrid, has_column_labels, is_pandas_object, read_frame
from condmean.markov._numbers import parse_numbers
from condmean.markov._stochastic import (
    FLOAT32_SUM_TOLERANCE,
    create_zero_row_error,
    describe_entry,
    differs_from_one,
    format_number,
    normalize_rows,
    validate_nonnegative,
    validate_row_sums,
)
from condmean.markov.arrays import Matrix, Vector
from condmean.markov.labels import Labels, convert_to_list, format_states

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    from scipy.sparse import sparray

type VectorLike = Vector | Mapping[State, NumberLike] | Iterable[NumberLike]
"""A number for each state: by label, as in a dictionary or a pandas series, or in order."""

_MARGIN_LABELS = ("All", "Total")


def parse_matrix(matrix: object, states: object, normalize: bool = False) -> Matrix:
    """Return a stochastic matrix from any of the forms that ``MarkovChain`` accepts."""
    if isinstance(matrix, Matrix):
        p = _reorder_matrix(matrix, states)
    elif isinstance(matrix, Mapping):
        p = parse_rows(matrix, states)
    elif hasattr(matrix, "columns"):
        p = _parse_frame(matrix, states)
    elif hasattr(matrix, "tocsr"):
        p = _parse_scipy_matrix(matrix, states)
    else:
        p = _parse_grid(matrix, states)

    is_float32 = p.kind == "float" and _is_float32(matrix)
    tolerance = FLOAT32_SUM_TOLERANCE if is_float32 else SUM_TOLERANCE
    p = validate_nonnegative(p, tolerance)
    if not normalize:
        validate_row_sums(p, tolerance)
    return normalize_rows(p) if normalize or is_float32 else p


def _is_float32(values: object) -> bool:
    """Return whether the input has single precision, so that its sums are less accurate."""
    if isinstance(values, list | tuple):
        return bool(values) and _is_float32(values[0])
    if isinstance(values, np.ndarray):
        return bool(values.dtype == np.float32)
    if hasattr(values, "columns") and hasattr(values, "dtypes"):
        dtypes = list(set(values.dtypes))
    else:
        dtypes = [getattr(values, "dtype", None)]
    return any(str(dtype).lower() == "float32" for dtype in dtypes)


def _parse_labels(states: object, row_count: int) -> Labels:
    """Return the labels for a matrix, by default 0, 1, 2, ..."""
    if row_count == 0:
        raise ValueError("the matrix is empty, but a chain needs at least one state")
    labels = Labels(range(row_count)) if states is None else Labels.parse(states)
    if len(labels) != row_count:
        raise ValueError(f"the matrix has {row_count} rows, but there are {len(labels)} states")
    return labels


def parse_rows[Label: State](rows: Mapping[Label, object], states: object = None) -> Matrix:
    """Return a sparse matrix from ``{x: {y: entry}}``, without validating its rows."""
    labels = _parse_labels(list(rows) if states is None else states, len(rows))
    row_lengths = []
    targets: list[State] = []
    entries: list[object] = []
    for x, row in rows.items():
        if not (isinstance(row, Iterable) and hasattr(row, "keys")):
            raise ValueError(f"row {x!r} must be a dictionary of probabilities, got {row!r}")
        if not isinstance(row, Mapping):  # a pandas series may repeat a label
            row = dict(zip(Labels.parse(row.keys()).sequence, row, strict=True))
        row_lengths.append(len(row))
        targets.extend(row.keys())
        entries.extend(row.values())

    row_indices = labels.get_indices(rows).repeat(row_lengths)
    values = parse_numbers(
        entries, lambda index: describe_entry(labels.sequence[row_indices[index]], targets[index])
    )
    columns = labels.get_indices(targets)
    is_nonzero = find_nonzero(values)
    csr = CSRMatrix.from_entries(
        len(labels), row_indices[is_nonzero], columns[is_nonzero], values[is_nonzero]
    )
    return Matrix.from_csr(labels, csr)


def _parse_grid(matrix: object, states: object) -> Matrix:
    """Return a dense matrix from an array or a sequence of rows."""
    entries: np.ndarray | list[object]
    if type(matrix) is np.ndarray and matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]:
        labels = _parse_labels(states, len(matrix))
        if matrix.dtype.kind == "f":  # the validation of the rows detects NaN and infinity
            return Matrix(labels, np.array(matrix, float, order="C"))
        entries = matrix.ravel()
    else:
        rows = convert_to_list(matrix.tolist() if hasattr(matrix, "tolist") else matrix, "matrix")
        labels = _parse_labels(states, len(rows))
        if all(hasattr(row, "keys") for row in rows):  # labelled rows are read by label
            return parse_rows(dict(zip(labels.sequence, rows, strict=True)))
        entries = _flatten_rows(rows, labels)

    size = len(labels)
    values = parse_numbers(
        entries,
        lambda index: describe_entry(labels.sequence[index // size], labels.sequence[index % size]),
    )
    return Matrix(labels, values.reshape(size, size))


def _flatten_rows(rows: list[object], labels: Labels) -> list[object]:
    """Return the entries of a square matrix, row by row."""
    row_lists = []
    for x, row in zip(labels.sequence, rows, strict=True):
        if isinstance(row, str | bytes) or hasattr(row, "keys"):
            raise ValueError(f"row {x!r} must be a list of numbers, got {reprlib.repr(row)}")
        entries = row if type(row) is list else convert_to_list(row, f"row {x!r} of the matrix")
        if len(entries) != len(rows):
            raise ValueError(
                f"the matrix must be square: it has {len(rows)} rows, "
                f"but row {x!r} has {len(entries)} entries"
            )
        row_lists.append(entries)
    return list(chain.from_iterable(row_lists))


def _reorder_matrix(matrix: Matrix, states: object) -> Matrix:
    """Return the matrix with its states in the order of ``states``."""
    if states is None:
        return matrix
    labels = Labels.parse(states)
    if matrix.is_dense:
        return Matrix(labels, np.ascontiguousarray(labels.align(matrix.array, matrix.labels)))
    new_indices = np.arange(len(labels))[matrix.labels.get_indexer_into(labels)]
    rows = new_indices[matrix.csr.row_indices]
    columns = new_indices[matrix.csr.indices]
    return Matrix.from_csr(
        labels, CSRMatrix.from_entries(len(labels), rows, columns, matrix.csr.data)
    )


def _parse_frame(frame: pd.DataFrame | pl.DataFrame, states: object) -> Matrix:
    """Return a dense matrix from a pandas or polars frame, matching rows and columns by label."""
    if not has_column_labels(frame):
        return _parse_grid(frame.to_numpy(), states)
    grid = read_frame(frame)
    _validate_frame_labels(grid)
    size = len(grid.row_labels)
    # A cross-tabulation has no column for a state that was never entered.
    values = np.asarray(grid.values)
    if not grid.row_labels.has_same_order(grid.column_labels):
        values = np.zeros((size, size), grid.values.dtype)
        values[:, grid.row_labels.get_indices(grid.column_labels.sequence)] = grid.values
    matrix = _parse_grid(values, grid.row_labels.sequence)
    if size > 1 and matrix.states[-1] in _MARGIN_LABELS and matrix.kind != "symbolic":
        numbers = matrix.array.astype(float)
        if np.allclose(numbers[-1], numbers[:-1].sum(axis=0), atol=0):
            raise ValueError(
                f"the last row, {matrix.states[-1]!r}, holds the totals of the columns and is "
                "not a state; remove the margins of the table"
            )
    return _reorder_matrix(matrix, states)


def _validate_frame_labels(grid: LabelledGrid) -> None:
    """Refuse a data frame that has a column with no corresponding row."""
    unmatched = [y for y in grid.column_labels.sequence if y not in grid.row_labels]
    if not unmatched:
        return
    if len(unmatched) < len(grid.column_labels) and not str(unmatched[0]).startswith("Unnamed"):
        raise create_zero_row_error(unmatched[0])
    raise ValueError(
        f"the rows are labelled {format_states(grid.row_labels.sequence)} but the columns "
        f"{format_states(grid.column_labels.sequence)}; both must hold the same states, "
        "so set the index of the frame, as read_csv(..., index_col=0) does"
    )


def _parse_scipy_matrix(matrix: sparray, states: object) -> Matrix:
    """Return a sparse matrix of floats that shares no memory with ``matrix``."""
    size = matrix.shape[0]
    if matrix.shape != (size, size) or matrix.dtype.kind not in "biuf":
        raise ValueError(
            f"the matrix must be square and real, got shape {matrix.shape} and dtype {matrix.dtype}"
        )
    rows = matrix.tocsr()
    if not rows.has_canonical_format or not rows.data.all():
        rows = rows.astype(float, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
    indptr = rows.indptr.astype(np.intp)
    indices = rows.indices.astype(np.intp)
    csr = CSRMatrix(indptr, indices, rows.data.astype(float))
    return Matrix.from_csr(_parse_labels(states, size), csr)


def parse_weights(labels: Labels, weights: object, name: str, kind: Kind = "exact") -> NumberArray:
    """Return a nonnegative number for each state, in the arithmetic ``kind`` or a higher one.

    Labelled weights are matched by label, and a state that they omit has weight 0.
    """
    indexer, values = _parse_given_weights(labels, weights, name)
    return _expand_weights(len(labels), indexer, values, kind)


def parse_distribution(
    labels: Labels, distribution: object, name: str = "initial", kind: Kind = "exact"
) -> NumberArray:
    """Return weights as :func:`parse_weights` does, and validate that they sum to 1."""
    indexer, values = _parse_given_weights(labels, distribution, name)
    is_float32 = values.dtype == float and _is_float32(distribution)
    total = values.sum(keepdims=True)
    if differs_from_one(total, FLOAT32_SUM_TOLERANCE if is_float32 else SUM_TOLERANCE)[0]:
        raise ValueError(f"{name} sums to {format_number(total.item())}, not 1")
    return _expand_weights(len(labels), indexer, values / total if is_float32 else values, kind)


def parse_start(labels: Labels, start: State, initial: object, kind: Kind = "exact") -> NumberArray:
    """Return the distribution of X_0, from exactly one of a state and a distribution."""
    if initial is None and (start is not None or None in labels):
        labels.get_index(start)  # validates that it is a state
        return parse_distribution(labels, {start: 1}, kind=kind)
    if initial is None or start is not None:
        raise ValueError("give either a state as start=x or a distribution as initial=...")
    return parse_distribution(labels, initial, kind=kind)


def _parse_given_weights(
    labels: Labels, weights: object, name: str
) -> tuple[IndexArray | slice, NumberArray]:
    """Return the indices of the states that have a weight, and those weights."""
    entries: np.ndarray | list[object]
    if isinstance(weights, str):
        raise ValueError(f"{name} must be a list or a dictionary, such as {{{weights!r}: 1}}")
    if hasattr(weights, "columns") or isinstance(weights, Matrix):
        raise ValueError(f"{name} must have one number for each state; pass one row or column")
    if isinstance(weights, Vector):
        given_labels = labels
        entries = labels.align(weights.array, weights.labels)
    elif is_pandas_object(weights):
        given_labels = Labels.parse(weights.index)
        entries = weights.to_numpy()
    elif hasattr(weights, "items"):
        weights_by_state = weights if isinstance(weights, Mapping) else dict(weights.items())
        given_labels = Labels(tuple(weights_by_state))
        entries = list(weights_by_state.values())
    else:
        given_labels = labels
        if type(weights) is np.ndarray and weights.ndim == 1:
            entries = weights
        else:
            entries = convert_to_list(weights, name)
        if len(entries) != len(labels):
            raise ValueError(
                f"{name} has {len(entries)} entries, but there are {len(labels)} states"
            )

    indexer: IndexArray | slice = slice(None)
    if len(given_labels) != len(labels) or not labels.has_same_order(given_labels):
        indexer = labels.get_indices(given_labels.sequence)
    if isinstance(entries, np.ndarray) and _are_nonnegative_floats(entries):
        return indexer, entries if isinstance(weights, Vector) else entries.copy()
    values = parse_numbers(entries, lambda index: f"{name} at {given_labels.sequence[index]!r}")
    return indexer, _validate_nonnegative_weights(values, given_labels, name)


def _are_nonnegative_floats(values: np.ndarray) -> bool:
    """Return whether an array needs no conversion. A NaN fails both comparisons."""
    if values.dtype != float:
        return False
    return bool(values.min(initial=0) >= 0 and values.max(initial=0) < np.inf)


def _validate_nonnegative_weights(values: NumberArray, labels: Labels, name: str) -> NumberArray:
    """Return the weights, with floats that are negative only by rounding replaced by 0."""
    if values.dtype == float:
        if values.min(initial=0) >= 0:
            return values
        is_rounding_error = (values < 0) & (values >= -SUM_TOLERANCE * values.max())
        values = np.where(is_rounding_error, 0.0, values)
    for x, value in zip(labels.sequence, values.tolist(), strict=True):
        if is_negative(value):
            raise ValueError(f"{name} at {x!r} is negative: {format_number(value)}")
    return values


def _expand_weights(
    state_count: int, indexer: IndexArray | slice, values: NumberArray, kind: Kind
) -> NumberArray:
    """Return the weights of all states, in the common arithmetic of ``values`` and ``kind``."""
    kind = get_common_kind([kind, get_kind(values)])
    values = convert_array(values, kind)
    if isinstance(indexer, slice):
        return values
    weights = create_full_array(state_count, 0, kind)
    weights[indexer] = values
    return weights
