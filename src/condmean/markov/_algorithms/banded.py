"""GTH elimination of a float chain whose steps are all short, by block cyclic reduction.

If no step is longer than w, the states fall into blocks of w, and a step can only stay in its block
or enter a neighbouring one. The odd blocks do not touch each other, so numpy eliminates them all at
once. That leaves a chain of the same form on the even blocks, with half as many states.

Every array here is a stack with one matrix for each block.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from condmean._core.typing import FloatArray, IndexArray
from condmean.markov._algorithms import gth
from condmean.markov._algorithms.csr import CSRMatrix
from condmean.markov._algorithms.sparse import MAX_NARROW_BANDWIDTH

MAX_PADDING = 8  # how many times wider than the mean row a band may be, since its zeros are stored
ENTRIES_PER_BATCH = 2**16  # so that the matrices that are eliminated together fit in the cache


class Band(NamedTuple):
    """The steps from each block: into the previous block, within it, into the next one, and out."""

    down: FloatArray
    within: FloatArray
    up: FloatArray
    exits: FloatArray


class Outflow(NamedTuple):
    """The ways to leave each block."""

    down: FloatArray
    up: FloatArray
    exits: FloatArray


class Level(NamedTuple):
    """One round: the band before it, and the fundamental matrix of each odd block."""

    band: Band
    N: FloatArray


def factorize(p: CSRMatrix, order: IndexArray) -> list[Level] | None:
    """Eliminate the states ``order``, or return None if they form no band in that order.

    All other states count as the exit.
    """
    band = _create_band(p, order)
    if band is None:
        return None
    levels = []
    while len(band.within) > 1:
        odd = Band(*(stack[1::2] for stack in band))
        even = Band(*(stack[0::2] for stack in band))
        outflow = np.concatenate([odd.down, odd.up, odd.exits], axis=2)
        N = _compute_fundamental_matrices(odd.within, outflow)
        levels.append(Level(band, N))
        # Where the chain is when it first leaves an odd block: below it, above it, or outside.
        destinations = _pad_blocks(_multiply_blocks(N, outflow), len(even.within))
        via_previous = _split_outflow(_multiply_blocks(even.down, destinations[:-1]))
        via_next = _split_outflow(_multiply_blocks(even.up, destinations[1:]))
        band = Band(
            down=via_previous.down,
            within=even.within + via_previous.up + via_next.down,
            up=via_next.up,
            exits=even.exits + via_previous.exits + via_next.exits,
        )
    levels.append(Level(band, _compute_fundamental_matrices(band.within, band.exits)))
    return levels


def solve_first_step(levels: list[Level], b: FloatArray) -> FloatArray:
    """Return the matrix x with ``x = b + Q x``, for the Q of a factorization."""
    block_count, width, _ = levels[0].band.within.shape
    stack = np.zeros((block_count * width, b.shape[1]))
    stack[: len(b)] = b
    x = _substitute_levels(levels, stack.reshape(block_count, width, -1))
    return x.reshape(block_count * width, -1)[: len(b)]


def transpose_levels(levels: list[Level]) -> list[Level]:
    """Return the factorization of the transpose of Q, with which to solve ``x = b + x Q``."""
    transposed = []
    for band, N in levels:
        down = np.roll(band.up.mT, 1, axis=0)  # the last block has no step up: it gives the zeros
        up = np.roll(band.down.mT, -1, axis=0)
        transposed.append(Level(band._replace(down=down, up=up), N.mT))
    return transposed


def guess_mode(p: CSRMatrix, order: IndexArray) -> int:
    """Return the index in ``order`` of a state that is probably the most likely one.

    For short steps, the slope of log π is about twice the mean step over the mean squared step.
    A state that too many others step to is chosen instead, since without it there may be a band.
    """
    rank = np.empty(p.row_count, np.intp)
    rank[order] = np.arange(len(order))
    in_degrees = np.bincount(p.indices)
    if in_degrees.max() > 2 * MAX_NARROW_BANDWIDTH + 1:
        return int(rank[in_degrees.argmax()])
    x = rank.repeat(np.diff(p.indptr))
    steps = rank[p.indices] - x
    weighted_steps = p.data * steps
    slopes = np.bincount(x, weighted_steps) / np.bincount(x, weighted_steps * steps)
    return int(np.argmax(np.cumsum(slopes)))


def _substitute_levels(levels: list[Level], b: FloatArray) -> FloatArray:
    """Solve for the even blocks by recursion, and then for the odd blocks."""
    band, N = levels[0]
    if len(levels) == 1:
        return _multiply_blocks(N, b)
    even_count = len(b) - len(N)
    collected = _pad_blocks(
        _multiply_blocks(N, b[1::2]), even_count
    )  # during one visit to an odd block
    from_below = _multiply_blocks(band.down[0::2], collected[:-1])
    from_above = _multiply_blocks(band.up[0::2], collected[1:])
    x = np.zeros((len(b) + 1, *b.shape[1:]))  # with a block of zeros after the last
    x[0:-1:2] = _substitute_levels(levels[1:], b[0::2] + from_below + from_above)
    from_below = _multiply_blocks(band.down[1::2], x[0:-2:2])
    from_above = _multiply_blocks(band.up[1::2], x[2::2])
    x[1:-1:2] = _multiply_blocks(N, b[1::2] + from_below + from_above)
    return x[:-1]


def _create_band(p: CSRMatrix, order: IndexArray) -> Band | None:
    """Return the blocks of ``p`` on ``order``. States that exit at once fill up the last block."""
    rank = np.full(p.row_count, -1)
    rank[order] = np.arange(len(order))
    x = rank.repeat(np.diff(p.indptr))
    y = rank[p.indices]
    is_exit = (x >= 0) & (y < 0)
    is_inside = (x >= 0) & (y >= 0)
    exit_probabilities = np.bincount(x[is_exit], p.data[is_exit], len(order))
    x = x[is_inside]
    y = y[is_inside]

    width = int(abs(x - y).max(initial=1))
    if width > min(MAX_NARROW_BANDWIDTH, MAX_PADDING * len(p.data) / p.row_count):
        return None
    block_count = math.ceil(len(order) / width)
    steps = np.zeros((block_count * width, 3 * width))
    previous_block_start = (x // width - 1) * width
    steps[x, y - previous_block_start] = p.data[is_inside]
    down, within, up = np.split(steps.reshape(block_count, width, 3 * width), 3, axis=2)
    exits = np.ones(block_count * width)
    exits[: len(order)] = exit_probabilities
    return Band(down, within, up, exits.reshape(block_count, width, 1))


def _split_outflow(outflow: FloatArray) -> Outflow:
    """Return the three groups of columns of a stack that holds them side by side."""
    width = outflow.shape[1]
    return Outflow(outflow[..., :width], outflow[..., width:-1], outflow[..., -1:])


def _compute_fundamental_matrices(within: FloatArray, outflow: FloatArray) -> FloatArray:
    """Return ``gth.compute_fundamental_matrix`` of each block, which it leaves by ``outflow``."""
    block_count, width, _ = within.shape
    exits = np.einsum("ixy->ix", outflow)[..., None]  # on short rows, faster than sum
    N = np.empty(within.shape)
    batch_size = ENTRIES_PER_BATCH // width**2
    for start in range(0, block_count, batch_size):
        batch = slice(start, start + batch_size)
        paths = np.concatenate([within[batch], exits[batch]], axis=2)
        paths = np.moveaxis(paths, 0, -1).copy()  # each entry becomes a vector over the blocks
        gth.eliminate_states(paths)
        N[batch] = np.eye(width) + np.moveaxis(paths[:, :width], -1, 0)
    return N


def _pad_blocks(odd_blocks: FloatArray, even_count: int) -> FloatArray:
    """Return the stack in which entries i and i + 1 are the two neighbours of even block i."""
    padded = np.zeros((even_count + 1, *odd_blocks.shape[1:]))
    padded[1 : len(odd_blocks) + 1] = odd_blocks
    return padded


def _multiply_blocks(left: FloatArray, right: FloatArray) -> FloatArray:
    """Return ``left @ right``. For 1 by 1 blocks, ``*`` does the same several times as fast."""
    return left * right if left.shape[-1] == 1 else left @ right
