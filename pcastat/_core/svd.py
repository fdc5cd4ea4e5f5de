"""The singular value decomposition of a factor, by the fastest route that keeps its accuracy."""

from __future__ import annotations

from functools import reduce
from typing import NamedTuple

import numpy as np

from pcastat._core.arrays import (
    IN_PLACE_SIDE,
    LARGEST_SQUARE,
    SMALL_CELLS,
    SMALLEST_SQUARE,
    Floats,
    power_of_two_unit,
    require_square_fits,
)
from pcastat._core.parallel import Workers, workers_for

# An eigenvalue of a cross product errs by about epsilon times the largest one.
# Down to this share of the largest, that is a relative error near 1e-12.
TRUSTED_SHARE = 1e-4
_STRIP_COLUMNS = 2048
_VERY_WIDE = 12


class Spectrum(NamedTuple):
    """Leading singular values and vectors: factor @ axes = left * values."""

    values: Floats
    axes: Floats
    left: Floats | None
    """Given where the route yields it at no extra cost."""


def decompose(factor: Floats, count: int, *, overwrite: bool = False) -> Spectrum:
    """Return the first `count` singular values and axes, `count` being at most the shorter side.

    With `overwrite`, the axes of a wide, well-conditioned factor may take its place in memory.
    """
    height, width = factor.shape
    if count == 0:
        return Spectrum(np.empty(0), np.empty((width, 0)), np.empty((height, 0)))
    if factor.size <= SMALL_CELLS:
        plain = plain_svd(factor, count)
        if plain.values[-1] >= TRUSTED_SHARE * plain.values[0]:
            return plain
    require_square_fits(min(height, width), "Ask for the leading components only.")
    if height < width:
        # On a very wide factor threads beat BLAS's own at any height, as eigh takes little of it.
        is_very_wide = width >= _VERY_WIDE * height
        with workers_for(factor.size) if is_very_wide else workers_for(width, height) as workers:
            left, values, long = _by_levels(
                factor, count, workers, with_long=True, overwrite=overwrite
            )
        return Spectrum(values, long.T, left)
    if not factor[:, 0].all() and np.count_nonzero(used := factor.any(axis=1)) < width:
        return _with_zeros(factor[used], count)
    axes, values, _ = _by_levels(factor.T, count, Workers(), with_long=False)
    return Spectrum(values, axes, None)


def _with_zeros(wide: Floats, count: int) -> Spectrum:
    """Decompose the rows that are not zero. Levels would chase the others down to underflow."""
    values, axes, _ = decompose(wide, min(len(wide), count))
    return Spectrum(np.pad(values, (0, count - len(values))), complete_basis(axes)[:, :count], None)


def plain_svd(factor: Floats, count: int) -> Spectrum:
    """Decompose with LAPACK's gesdd."""
    left, values, right = np.linalg.svd(factor, full_matrices=False)
    return Spectrum(values[:count], right[:count].T, left[:, :count])


def complete_basis(axes: Floats) -> Floats:
    """Extend orthonormal columns to a square orthogonal matrix."""
    width, count = axes.shape
    require_square_fits(width, "Ask for the economy-size result.")
    basis: Floats = np.linalg.qr(axes, mode="complete")[0]
    basis[:, :count] = axes
    return basis


def _by_levels(
    wide: Floats, count: int, workers: Workers, *, with_long: bool, overwrite: bool = False
) -> tuple[Floats, Floats, Floats]:
    """Return short, values and long, with wide = short @ diag(values) @ long.

    The eigenvectors of wide @ wide' settle the large singular values. The small ones are lost in
    that product, so the matrix is projected on their subspace, cleared of what leaked in from the
    large ones, and decomposed again. Each level settles two orders of magnitude.
    """
    product = _inner(wide, wide, workers)
    if not SMALLEST_SQUARE < product.diagonal().max() < LARGEST_SQUARE:
        return _rescaled(wide, count, workers, with_long=with_long)
    squares, vectors = _eigh_in_place(product)
    del product
    squares, vectors = squares[::-1], np.ascontiguousarray(vectors[:, ::-1])
    settled = min(int(np.count_nonzero(squares >= TRUSTED_SHARE * squares[0])), count)
    values, short, rest = np.sqrt(squares[:settled]), vectors[:, :settled], vectors[:, settled:]
    if settled == count and not with_long:
        return short, values, wide[:0]
    if settled == count and overwrite and wide.flags.c_contiguous:
        # BLAS takes rows four at a time, and is slower with an odd few than with padding.
        small = np.pad((short / values).T, ((0, min(-count % 4, len(wide) - count)), (0, 0)))
        return short, values, _product(small, wide, wide[: len(small)], workers)[:count]
    long = np.empty((count, wide.shape[1]))
    head = _product((short / values).T, wide, long[:settled], workers)
    if settled == count:
        return short, values, long

    remainder = _product(rest.T, wide, np.empty((rest.shape[1], wide.shape[1])), workers)
    leak = _inner(remainder, head, workers)
    remainder -= _product(leak, head, np.empty_like(remainder), workers)
    _turn_towards(short, rest, leak / values)
    inner, small, tail = _by_levels(remainder, count - settled, workers, with_long=with_long)
    if with_long:
        long[settled:] = _orthogonal_to(head, tail, workers)
    # Rounding may swap equal values that fall on either side of a level's edge.
    values = np.minimum.accumulate(np.concatenate([values, small]))
    vectors[:, settled:count] = rest @ inner
    return vectors[:, :count], values, long


def _turn_towards(first: Floats, second: Floats, tilt: Floats) -> None:
    """Rotate two sets of columns, in place, through the small angles in `tilt`."""
    step = second @ tilt
    second -= first @ tilt.T
    first += step


def _eigh_in_place(product: Floats) -> tuple[Floats, Floats]:
    if len(product) < IN_PLACE_SIDE:
        return np.linalg.eigh(product)
    from pcastat._core.scipy_linalg import eigh

    # The default driver needs less memory still, but its vectors are orthogonal only to 1e-11.
    return eigh(product.T, overwrite_a=True, check_finite=False, driver="evd")


def _inner(first: Floats, second: Floats, workers: Workers) -> Floats:
    """Return first @ second'. BLAS shares so small a result badly among its own threads."""

    def part(strip: slice) -> Floats:
        with np.errstate(all="ignore"):
            return first[:, strip] @ second[:, strip].T

    with np.errstate(all="ignore"):
        total: Floats = reduce(np.add, workers.each(part, workers.strips(first.shape[1])))
    return total


def _product(small: Floats, wide: Floats, out: Floats, workers: Workers) -> Floats:
    """Write small @ wide to `out`. Where that is `wide` itself, NumPy buffers one strip."""
    strips = workers.strips(wide.shape[1], _STRIP_COLUMNS)
    workers.each(lambda s: np.matmul(small, wide[:, s], out=out[:, s]), strips)
    return out


def _rescaled(
    wide: Floats, count: int, workers: Workers, *, with_long: bool
) -> tuple[Floats, Floats, Floats]:
    peak = max(wide.max(), -wide.min())
    if peak == 0:
        return np.eye(len(wide), count), np.zeros(count), np.eye(count, wide.shape[1])
    unit = power_of_two_unit(peak)
    short, values, long = _by_levels(wide * unit, count, workers, with_long=with_long)
    return short, values / unit, long


def _orthogonal_to(head: Floats, tail: Floats, workers: Workers) -> Floats:
    """Return orthonormal rows near `tail` that are orthogonal to the rows of `head`."""
    overlap = _inner(tail, head, workers)
    if np.abs(overlap).max() < 1e-8:
        return tail - _product(overlap, head, np.empty_like(tail), workers)
    # Directions of pure rounding noise can lie anywhere, even within the span of the head.
    basis, triangle = np.linalg.qr(np.vstack([head, tail]).T)
    rows: Floats = (basis * np.copysign(1.0, triangle.diagonal())).T[len(head) :]
    return rows
