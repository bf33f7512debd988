"""Vectors and matrices that are indexed by the labels of states."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib.util import find_spec
from itertools import pairwise, product
from typing import TYPE_CHECKING, Self, overload

import numpy as np

from condmean._core.arithmetic import (
    compare_entries,
    create_array,
    create_full_array,
    find_nonzero,
    get_kind,
    number,
    promote_arrays,
    simplify_result,
)
from condmean._core.display import Table, TableRenderable, abbreviate_items, format_text
from condmean._core.typing import (
    Condition,
    IndexArray,
    Kind,
    Number,
    NumberArray,
    NumberLike,
    State,
)
from condmean.markov._algorithms.counting import sum_by_group
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._algorithms.products import (
    multiply_with_infinities,
)
from condmean.markov._frames import create_pandas_object, is_pandas_object, read_pandas_object
from condmean.markov._numbers import parse_numbers
from condmean.markov._operands import LabelledOperand
from condmean.markov._substitution import (
    Substitutions,
    parse_substitutions,
    substitute_conditions,
    substitute_entries,
)
from condmean.markov.labels import Labels

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array

MAX_DENSE_STATES = 10_000  # for converting a sparse matrix to a dense array
MAX_LOOKED_UP_STEPS = 30  # on a longer path, numpy finds all the entries at once
MIN_SCIPY_ENTRIES = 20_000  # a sparse matrix with fewer is multiplied without importing scipy

_OPERATORS_BY_UFUNC: dict[np.ufunc, Callable[[NumberArray, NumberArray], NumberArray]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.true_divide: operator.truediv,
}


class _LabelledArray(LabelledOperand, TableRenderable):
    """What vectors and matrices share: immutability, conversion and arithmetic by label."""

    labels: Labels
    _array: NumberArray
    _conditions: tuple[Condition, ...] = ()

    def __init__(
        self, labels: Labels, array: NumberArray, conditions: tuple[Condition, ...] = ()
    ) -> None:
        array.flags.writeable = False
        vars(self).update(labels=labels, _array=array, _conditions=conditions)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"cannot set {name}: a {type(self).__name__} is immutable")

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.labels, self._array, self._conditions)

    @property
    def states(self) -> tuple[State, ...]:
        """The labels of the states, in order."""
        return self.labels.states

    @property
    def array(self) -> NumberArray:
        """The entries as a read-only array, in the order of the states."""
        return self._array

    def __len__(self) -> int:
        return len(self.labels)

    def _get_labelled_array(self) -> tuple[Labels, NumberArray]:
        return self.labels, self.array

    def to_pandas(self) -> pd.Series | pd.DataFrame:
        """Return a copy as a pandas series or data frame, labelled by the states.

        Fractions and expressions are kept. ``astype(float)`` converts the result to floats.

        Examples
        --------
        >>> cm.stationary(cm.examples.weather()).to_pandas()["wet"]
        Fraction(3, 7)
        """
        return create_pandas_object(self.labels, self.array)

    def subs(self, substitutions: Substitutions, value: NumberLike | None = None) -> Self:
        """Return a copy in which symbols are replaced by values.

        A result such as a stationary distribution depends on which transitions are possible, so
        it refuses a value that removes one. For such a value, use :meth:`MarkovChain.subs`.

        Parameters
        ----------
        substitutions : dict, sympy.Symbol or str
            ``{symbol: value}``, or one symbol. A symbol may be given by its name.
        value : number, optional
            The value of that one symbol.

        Returns
        -------
        Vector or Matrix
            Once no symbol remains, it is in floats if a value is a float, and otherwise exact.

        Raises
        ------
        ValueError
            If an entry is undefined at these values, or they are outside the result's conditions.

        Examples
        --------
        >>> import sympy
        >>> pi = cm.stationary(cm.examples.two_state(sympy.Symbol("a"), "1/3"))
        >>> pi.subs("a", "1/4")[1]
        Fraction(3, 7)
        """
        values_by_name = parse_substitutions(substitutions, value)
        conditions = substitute_conditions(self._conditions, values_by_name)
        result = self.map_entries(lambda entries: substitute_entries(entries, values_by_name))
        vars(result).update(_conditions=conditions)
        return result

    def map_entries(self, function: Callable[[NumberArray], NumberArray]) -> Self:
        """Apply to the array of entries a function that maps 0 to 0."""
        return type(self)(self.labels, function(self.array), self._conditions)

    def __pos__(self) -> Self:
        return self

    def __neg__(self) -> Self:
        return self.map_entries(np.negative)

    def __abs__(self) -> Self:
        return self.map_entries(np.abs)

    def __add__(self, other: object) -> Self:
        return self._combine_entries(operator.add, other)

    def __sub__(self, other: object) -> Self:
        return self._combine_entries(operator.sub, other)

    def __mul__(self, other: object) -> Self:
        return self._combine_entries(operator.mul, other)

    def __truediv__(self, other: object) -> Self:
        return self._combine_entries(operator.truediv, other)

    def __radd__(self, other: object) -> Self:
        return self._combine_entries(operator.add, other, reflected=True)

    def __rsub__(self, other: object) -> Self:
        return self._combine_entries(operator.sub, other, reflected=True)

    def __rmul__(self, other: object) -> Self:
        return self._combine_entries(operator.mul, other, reflected=True)

    def __rtruediv__(self, other: object) -> Self:
        return self._combine_entries(operator.truediv, other, reflected=True)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: object, **options: object
    ) -> object:
        is_operator = ufunc in _OPERATORS_BY_UFUNC and method == "__call__" and not options
        if is_operator and isinstance(inputs[0], np.generic):  # as in numpy.float64(2) * vector
            return self._combine_entries(_OPERATORS_BY_UFUNC[ufunc], inputs[0], reflected=True)
        return super().__array_ufunc__(ufunc, method, *inputs, **options)

    def _combine_entries(
        self,
        operation: Callable[[NumberArray, NumberArray], NumberArray],
        other: object,
        reflected: bool = False,
    ) -> Self:
        """Apply an operator entry by entry, with a number or an operand on the same states."""
        other = _convert_pandas_operand(other)
        if isinstance(other, type(self)):
            other_array = self.labels.align(other.array, other.labels)
        elif isinstance(other, LabelledOperand):
            raise ValueError(
                f"cannot combine a {type(self).__name__} and a {type(other).__name__} "
                "entry by entry; the matrix product is written with @"
            )
        else:
            other_array = create_array([number(other)])
        left, right = promote_arrays(self.array, other_array)
        try:
            with np.errstate(all="raise", under="ignore"):
                result = operation(right, left) if reflected else operation(left, right)
        except (FloatingPointError, ZeroDivisionError) as error:
            raise ValueError(f"some entry is undefined, as 1/0 and ∞ - ∞ are: {error}") from None
        return type(self)(self.labels, simplify_result(result), self._join_conditions(other))

    def _join_conditions(self, other: object) -> tuple[Condition, ...]:
        """Return the conditions under which both operands hold."""
        other_conditions = other._conditions if isinstance(other, _LabelledArray) else ()
        return tuple(dict.fromkeys(self._conditions + other_conditions))

    @overload
    def __matmul__(self, other: Matrix) -> Self: ...
    @overload
    def __matmul__(self, other: object) -> Vector | Matrix | Number: ...
    def __matmul__(self, other: object) -> _LabelledArray | Number:
        other = _convert_pandas_operand(other)
        if not isinstance(other, _LabelledArray):
            return NotImplemented
        conditions = self._join_conditions(other)
        if isinstance(self, Vector) and isinstance(other, Matrix) and not other.is_dense:
            row_vector = multiply_left(other, other.labels.align(self.array, self.labels))
            return Vector(self.labels, self.labels.align(row_vector, other.labels), conditions)
        other_array = self.labels.align(other.array, other.labels)
        if isinstance(self, Matrix) and isinstance(other, Vector):
            return Vector(self.labels, multiply_right(self, other_array), conditions)

        result = multiply_with_infinities(*promote_arrays(self.array, other_array))
        if result.ndim == 0:
            return simplify_result(result.item())
        result_type = Vector if result.ndim == 1 else Matrix
        return result_type(self.labels, simplify_result(result), conditions)

    def __eq__(self, other: object) -> bool:
        other = _convert_pandas_operand(other)
        if not isinstance(other, type(self)):
            return NotImplemented
        return self.labels.has_same_states(other.labels) and self._has_equal_entries(other)

    def _has_equal_entries(self, other: Self) -> bool:
        """Compare with an operand on the same states."""
        return _are_equal(self.array, self.labels.align(other.array, other.labels))


class Vector(_LabelledArray):
    """A number for each state, such as a distribution. It is immutable.

    ``v[x]`` takes a label, and iteration gives the values in the order of the states. The
    operators ``+ - * / @ ==`` match entries by label, also with a pandas series.
    ``numpy.asarray(v)`` drops the labels, and ``v.to_pandas()`` keeps them.
    ``q @ p`` moves a distribution one step on, as in :prf:ref:`durrett-eq-distribution-evolution`.

    Parameters
    ----------
    labels : Labels
        The states.
    array : numpy.ndarray
        One number for each state.
    conditions : tuple of sympy conditions, optional
        The values of the symbols for which the entries hold. ``subs`` refuses any other.

    Examples
    --------
    >>> pi = cm.stationary(cm.examples.weather())
    >>> pi["wet"], sum(pi)
    (Fraction(3, 7), Fraction(1, 1))
    """

    def __getitem__(self, x: State) -> Number:
        return self.array.item(self.labels.get_index(x))

    def __iter__(self) -> Iterator[Number]:
        return iter(self.values())

    def __contains__(self, x: State) -> bool:
        return x in self.labels

    def keys(self) -> tuple[State, ...]:
        """Return the states, so that ``dict(v)`` works."""
        return self.states

    def values(self) -> list[Number]:
        """Return the values, in the order of the states."""
        return list(self.array.tolist())

    def items(self) -> list[tuple[State, Number]]:
        """Return the pairs of a state and its value."""
        return list(zip(self.states, self.values(), strict=True))

    def to_table(self) -> Table:
        """Return the table that displays the vector, abridged if there are many states."""
        states = abbreviate_items(self.labels.sequence)
        values = [... if x is ... else self[x] for x in states]
        return Table([["", *values]], ["", *map(_format_heading, states)])


class Matrix(_LabelledArray):
    """A number for each pair of states, such as a transition probability. It is immutable.

    ``m[x, y]`` takes labels, and iteration gives the rows. The operators ``+ - * / @ ==`` match
    entries by label, also with a pandas data frame. ``numpy.asarray(m)`` drops the labels, and
    ``m.to_pandas()`` keeps them. ``p @ p`` is the matrix product of :prf:ref:`durrett-thm-1-1`.

    Parameters
    ----------
    labels : Labels
        The states, which label both the rows and the columns.
    array : numpy.ndarray
        A square array of numbers.
    conditions : tuple of sympy conditions, optional
        The values of the symbols for which the entries hold. ``subs`` refuses any other.

    Examples
    --------
    >>> p = cm.examples.weather().p
    >>> (p @ p)["dry", "wet"], p.row("dry")["wet"]
    (Fraction(17, 48), Fraction(1, 4))
    """

    @classmethod
    def from_csr(cls, labels: Labels, csr: CSRMatrix) -> Self:
        """Create a sparse matrix from its nonzero entries.

        :meta private:
        """
        matrix = cls.__new__(cls)
        vars(matrix).update(labels=labels, csr=csr)
        return matrix

    @classmethod
    def from_entries(
        cls, labels: Labels, rows: IndexArray, columns: IndexArray, values: NumberArray
    ) -> Self:
        """Create a sparse matrix from entries in any order. Duplicate entries are added.

        :meta private:
        """
        size = len(labels)
        keys, groups = np.unique(rows.astype(np.int64) * size + columns, return_inverse=True)
        sums = simplify_result(sum_by_group(groups, values, len(keys)))
        is_nonzero = find_nonzero(sums)
        rows, columns = np.divmod(keys[is_nonzero], size)
        return cls.from_csr(labels, CSRMatrix.from_entries(size, rows, columns, sums[is_nonzero]))

    def __reduce__(self) -> tuple[object, ...]:
        if self.is_dense:
            return super().__reduce__()
        return type(self).from_csr, (self.labels, self.csr)

    @property
    def is_dense(self) -> bool:
        """Whether all entries are stored, and not only the nonzero ones. This never changes."""
        return "_array" in vars(self)

    @property
    def stored_entries(self) -> NumberArray:
        """The full array of a dense matrix, or the nonzero entries of a sparse one."""
        return self._array if self.is_dense else self.csr.data

    @cached_property
    def kind(self) -> Kind:
        """The arithmetic, which is "exact", "symbolic" or "float"."""
        return get_kind(self.stored_entries)

    @property
    def array(self) -> NumberArray:
        """The entries as a read-only array. A sparse matrix builds it on every access."""
        if self.is_dense:
            return self._array
        size = len(self)
        if size > MAX_DENSE_STATES:
            raise ValueError(
                f"a dense matrix of {size:,} states exceeds the limit of {MAX_DENSE_STATES:,}; "
                "work with one row or column, as distribution and exit_probability do"
            )
        array = create_full_array((size, size), 0, self.kind)
        array[self.csr.row_indices, self.csr.indices] = self.csr.data
        array.flags.writeable = False
        return array

    @cached_property
    def csr(self) -> CSRMatrix:
        """The nonzero entries, in compressed sparse row format."""
        size = len(self)
        is_nonzero = find_nonzero(self._array)
        row_starts = np.arange(0, size * size + 1, size)
        if is_nonzero.all():
            return CSRMatrix(row_starts, np.tile(np.arange(size), size), self._array.ravel())
        flat_indices = np.flatnonzero(is_nonzero)
        indptr = flat_indices.searchsorted(row_starts)
        columns = flat_indices - row_starts[:-1].repeat(np.diff(indptr))
        return CSRMatrix(indptr, columns, self._array.take(flat_indices))

    @cached_property
    def _scipy_matrix(self) -> csr_array | None:
        """A view for scipy, if the matrix is large, sparse and in floats, and scipy exists."""
        if self.is_dense or self.kind != "float" or len(self.csr.data) < MIN_SCIPY_ENTRIES:
            return None
        return self.csr.to_scipy() if find_spec("scipy") else None

    def map_entries(self, function: Callable[[NumberArray], NumberArray]) -> Self:
        if self.is_dense:
            return super().map_entries(function)
        values = function(self.csr.data)
        if find_nonzero(values).all():
            return self.from_csr(self.labels, self.csr._replace(data=values))
        return self.from_entries(self.labels, self.csr.row_indices, self.csr.indices, values)

    def _has_equal_entries(self, other: Self) -> bool:
        if self.is_dense and other.is_dense:
            return super()._has_equal_entries(other)
        if len(self.csr.data) != len(other.csr.data):
            return False
        indices = np.arange(len(self))[self.labels.get_indexer_into(other.labels)]
        entries = other.csr.get_entries(indices[self.csr.row_indices], indices[self.csr.indices])
        return _are_equal(self.csr.data, entries)

    def __getitem__(self, pair: tuple[State, State]) -> Number:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise ValueError(f"a matrix takes two states, as in m[x, y] or m.row(x), got {pair!r}")
        row = self.labels.get_index(pair[0])
        column = self.labels.get_index(pair[1])
        if self.is_dense:
            return self._array.item(row, column)
        indptr, indices, data = self.csr
        offset = indptr[row] + indices[indptr[row] : indptr[row + 1]].searchsorted(column)
        if offset < indptr[row + 1] and indices[offset] == column:
            return data.item(offset)
        return create_full_array(1, 0, self.kind).item()

    def __iter__(self) -> Iterator[Vector]:
        return map(self.row, self.states)

    def row(self, x: State) -> Vector:
        """Return the entries ``m[x, y]`` for all states y.

        Parameters
        ----------
        x : hashable
            The state of the row.

        Returns
        -------
        Vector
            The row.
        """
        index = self.labels.get_index(x)
        if self.is_dense:
            return Vector(self.labels, self._array[index], self._conditions)
        offsets = slice(self.csr.indptr[index], self.csr.indptr[index + 1])
        row = create_full_array(len(self), 0, self.kind)
        row[self.csr.indices[offsets]] = self.csr.data[offsets]
        return Vector(self.labels, row)

    def column(self, y: State) -> Vector:
        """Return the entries ``m[x, y]`` for all states x.

        Parameters
        ----------
        y : hashable
            The state of the column.

        Returns
        -------
        Vector
            The column.
        """
        index = self.labels.get_index(y)
        if self.is_dense:
            return Vector(self.labels, self._array[:, index], self._conditions)
        offsets = np.flatnonzero(self.csr.indices == index)
        rows = self.csr.indptr.searchsorted(offsets, side="right") - 1
        column = create_full_array(len(self), 0, self.kind)
        column[rows] = self.csr.data[offsets]
        return Vector(self.labels, column)

    def items(self) -> list[tuple[tuple[State, State], Number]]:
        """Return every pair ``((x, y), m[x, y])``, row by row."""
        values = self.array.ravel().tolist()
        return list(zip(product(self.states, self.states), values, strict=True))

    def to_table(self) -> Table:
        """Return the table that displays the matrix, abridged if there are many states."""
        states = abbreviate_items(self.labels.sequence)
        rows = []
        for x in states:
            entries = [... if x is ... or y is ... else self[x, y] for y in states]
            rows.append([_format_heading(x), *entries])
        return Table(rows, ["", *map(_format_heading, states)])


def multiply_left(p: Matrix, row_vector: NumberArray) -> NumberArray:
    """Return ``row_vector @ p``. For a distribution, that is the distribution one step later."""
    if p.is_dense and p.kind == "float":
        row_vector, matrix = promote_arrays(row_vector, p.array)
        return np.asarray(row_vector @ matrix)
    row_vector, values = promote_arrays(row_vector, p.csr.data)
    if values.dtype == float and p._scipy_matrix is not None:
        return np.asarray(p._scipy_matrix.T @ row_vector)
    terms = row_vector[p.csr.row_indices] * values
    return np.asarray(simplify_result(sum_by_group(p.csr.indices, terms, len(p))))


def multiply_right(p: Matrix, column_vector: NumberArray) -> NumberArray:
    """Return ``p @ column_vector``, with 0 · ∞ = 0: the mean of a function one step later."""
    if p.kind == "float" and column_vector.dtype == float:
        matrix = p.array if p.is_dense else p._scipy_matrix
        if matrix is not None:
            with np.errstate(invalid="ignore"):
                result = np.asarray(matrix @ column_vector)
            if np.isfinite(result).all():
                return result
    column_vector, values = promote_arrays(column_vector, p.csr.data)
    offsets = np.flatnonzero((column_vector != 0)[p.csr.indices])
    terms = values[offsets] * column_vector[p.csr.indices[offsets]]
    sums = sum_by_group(p.csr.row_indices[offsets], terms, len(p), get_kind(values))
    return np.asarray(simplify_result(sums))


def get_entries(p: Matrix, rows: IndexArray, columns: IndexArray) -> NumberArray:
    """Return the entry of ``p`` at each pair of indices."""
    return p.array[rows, columns] if p.is_dense else p.csr.get_entries(rows, columns)


def list_step_probabilities(p: Matrix, path: Sequence[State]) -> list[Number]:
    """Return ``p(x, y)`` for each step from x to y of a path."""
    if len(path) <= MAX_LOOKED_UP_STEPS:
        return [p[x, y] for x, y in pairwise(path)]
    indices = p.labels.get_indices(path)
    return list(get_entries(p, indices[:-1], indices[1:]).tolist())


def list_graph_conditions(p: Matrix) -> tuple[Condition, ...]:
    """Return the conditions for ``p`` to be stochastic, with all its steps between two states."""
    if p.kind != "symbolic":
        return ()
    is_loop = p.csr.row_indices == p.csr.indices
    conditions = [entry > 0 for entry in dict.fromkeys(p.csr.data[~is_loop])]
    conditions += [entry >= 0 for entry in dict.fromkeys(p.csr.data[is_loop])]
    return tuple(conditions)


def _convert_pandas_operand(operand: object) -> object:
    """Return a pandas series as a vector, a data frame as a matrix, and all else unchanged."""
    if not is_pandas_object(operand):
        return operand
    labels, values = read_pandas_object(operand)
    entries = parse_numbers(
        values.ravel(),
        lambda index: f"the pandas operand at {labels.sequence[index // values[:1].size]!r}",
        allow_infinity=True,
    )
    return (
        Vector(labels, entries)
        if values.ndim == 1
        else Matrix(labels, entries.reshape(values.shape))
    )


def _are_equal(left: NumberArray, right: NumberArray) -> bool:
    """Return whether all entries are equal, with no tolerance for floats."""
    left, right = promote_arrays(left, right)
    if get_kind(left) == "symbolic":
        return bool(compare_entries(left, right).all())
    return np.array_equal(left, right)


def _format_heading(x: State) -> object:
    """Return a state as a table heading, in which no character is markup."""
    return x if x is ... else format_text(x)
