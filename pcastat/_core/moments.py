"""Mergeable moments: all that a decomposition needs to know about a set of rows."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from pcastat._core.arrays import (
    EPSILON,
    IN_PLACE_SIDE,
    SMALL_CELLS,
    Floats,
    Integers,
    Rounding,
    as_observations,
    column_norms,
    is_positive_definite,
    ones_for_zeros,
    require_decomposable,
)
from pcastat._core.parallel import borrowed_cores, spans, workers_for
from pcastat._core.scaling import Spread, spread_of
from pcastat._core.scatter import scatter, shifted_products
from pcastat._errors import NonFiniteError
from pcastat._phrase import Phrase

_PROBED_ROWS = 256
# How many rows a triangle takes in at a time, and how many reflections LAPACK applies together.
_FOLDED_ROWS, _REFLECTIONS = 256, 32
# Rounding moves an eigenvalue of the cosines by a few epsilon times the longest row.
# Above this share of that row, the relative error stays below 1e-10.
_TRUSTED_EIGENVALUE = 3e-5


class Moments(NamedTuple):
    """The count, mean and centred scatter of some rows.

    The scatter is held as a factor F, with F'F = sum of w (x - mean)(x - mean)'. Unlike the
    scatter itself, a factor keeps small components accurate and cannot overflow.
    """

    n_rows: int
    weight: float
    origin: Floats
    offset: Floats
    """The mean is origin + offset. Kept apart, they hold more digits than their sum."""
    factor: Floats
    holds_rows: bool = False
    """Whether the factor is simply the centred rows, as it is for small or wide data."""
    rounding: Rounding = EPSILON

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    @property
    def n_obs(self) -> float:
        """The number of rows, or the sum of their weights."""
        return as_observations(self.weight)

    def columns(self, which: slice | Integers) -> Moments:
        """Return the moments of some of the columns."""
        return self._replace(
            origin=self.origin[which],
            offset=self.offset[which],
            factor=self.factor[:, which],
            rounding=np.broadcast_to(self.rounding, len(self.origin))[which],
        )

    def factor_about(self, center: Floats) -> Floats:
        """Return a factor of the scatter about any point."""
        distance = (self.origin - center) + self.offset
        return np.vstack([self.factor, math.sqrt(self.weight) * distance])

    def spread(self, center: Floats | None = None) -> Spread:
        """Return the columns' spread about the mean, or about any point."""
        norms = column_norms(self.factor)
        return spread_of(
            self.origin, self.offset, norms, self.weight, center=center, rounding=self.rounding
        )

    def correlation(self) -> Floats:
        """Return the correlation matrix, with 0 beside a constant column."""
        unit = self.factor / ones_for_zeros(column_norms(self.factor))
        matrix: Floats = np.clip(unit.T @ unit, -1.0, 1.0)
        np.fill_diagonal(matrix, 1.0)
        return matrix


def is_tall(shape: tuple[int, ...]) -> bool:
    """Say whether reducing the rows to a square factor pays."""
    return shape[0] >= 2 * shape[1] and shape[0] * shape[1] > SMALL_CELLS


def moments_of(
    rows: Floats, weights: Floats | None = None, *, rounding: Rounding = EPSILON
) -> Moments:
    """Summarise float64 rows in one pass, or in two where columns are nearly dependent."""
    require_decomposable(rows.shape)
    total = float(len(rows) if weights is None else weights.sum())
    if not is_tall(rows.shape):
        return _centred_rows(rows, weights, total)._replace(rounding=rounding)
    # Gaps usually show in a sample, which spares the pass that would find them.
    require_finite_totals(np.einsum("ij->j", rows[:: len(rows) // _PROBED_ROWS + 1]))
    summary = scatter(rows, weights)
    origin, offset, norms = summary.origin, summary.offset, summary.norms
    require_finite_totals(norms)
    cosines = summary.cosines
    del summary
    np.fill_diagonal(cosines, 1.0)
    with borrowed_cores(*rows.shape):
        if _is_well_conditioned(cosines):
            root: Floats = np.asarray(np.linalg.cholesky(cosines).T)
        else:
            root = _refined_root(rows, weights, origin + offset, norms, cosines)
    root *= norms
    return Moments(len(rows), total, origin, offset, root, rounding=rounding)


def merge(parts: Sequence[Moments], slack: int = 1) -> Moments:
    """Return the moments of all the parts' rows together, as accurate as those of one batch.

    The factor is reduced to a square once it has more than `slack` rows for each column.
    """
    origin = parts[0].mean
    weights = np.array([part.weight for part in parts])
    means = np.array([(part.origin - origin) + part.offset for part in parts])
    offset = weights @ means / weights.sum()
    between = np.sqrt(weights)[:, None] * (means - offset)
    blocks = [*(part.factor for part in parts), between]
    is_high = sum(map(len, blocks)) > slack * len(origin)
    factor = _triangle(blocks) if is_high else np.vstack(blocks)
    n_rows = sum(part.n_rows for part in parts)
    rounding = reduce(np.maximum, [part.rounding for part in parts])
    return Moments(n_rows, float(weights.sum()), origin, offset, factor, rounding=rounding)


def _triangle(blocks: list[Floats]) -> Floats:
    """Return the R of the stacked blocks' QR. Large ones are folded into it without stacking."""
    height, width = blocks[0].shape
    if width < IN_PLACE_SIDE:
        return np.asarray(np.linalg.qr(np.vstack(blocks), mode="r"))
    from pcastat._core.scipy_linalg import bandwidth, lapack

    triangle = np.zeros((width, width), order="F")
    if height == width and not bandwidth(blocks[0])[0]:
        triangle[:], blocks = blocks[0], blocks[1:]
    for block in blocks:
        for where in spans(len(block), _FOLDED_ROWS):
            triangle = lapack.dtpqrt(0, _REFLECTIONS, triangle, block[where], overwrite_a=True)[0]
    return triangle


def _centred_rows(rows: Floats, weights: Floats | None, total: float) -> Moments:
    """Centre twice, and keep both means: the second removes the error of the first."""
    centred = np.empty_like(rows)

    def shift(part: tuple[slice, slice], sums: Floats) -> None:
        lines, columns = part
        with np.errstate(all="ignore"):
            block = np.subtract(rows[part], origin[columns], out=centred[part])
            sums[columns] += np.add.reduce(block) if weights is None else weights[lines] @ block

    def finish(part: tuple[slice, slice]) -> None:
        lines, columns = part
        centred[part] -= offset[columns]
        if weights is not None:
            centred[part] *= np.sqrt(weights[lines, None])

    with workers_for(rows.size) as workers, np.errstate(all="ignore"):
        strips = workers.strips(rows.shape[1])
        origin = np.hstack(workers.each(lambda s: _rough_mean(rows[:, s], weights, total), strips))
        # Each thread takes memory that lies together.
        if centred.flags.c_contiguous:
            parts = [(strip, slice(None)) for strip in workers.strips(len(rows))]
        else:
            parts = [(slice(None), strip) for strip in strips]
        offset = workers.total(shift, parts, origin.shape) / total
        require_finite_totals(offset)
        workers.each(finish, parts)
    return Moments(len(rows), total, origin, offset, centred, weights is None)


def _rough_mean(rows: Floats, weights: Floats | None, total: float) -> Floats:
    """The mean of any eighth of the rows lies within 3 standard deviations of that of all."""
    with np.errstate(all="ignore"):
        if weights is not None:
            return np.asarray(rows[0] + weights @ (rows - rows[0]) / total)
        sample = rows[: len(rows) // 8 + 1] if rows.size > SMALL_CELLS else rows
        return np.asarray(np.add.reduce(sample) / len(sample))


def require_finite_totals(totals: Floats) -> None:
    """Refuse data by their column totals, in which any NaN or infinity shows."""
    if not math.isfinite(np.add.reduce(totals)):
        raise NonFiniteError(
            Phrase(
                "The data hold NaN, infinity or values too large to add up (near 1e308). Remove "
                "them, or change the units.",
                "数据含有缺失值、无穷大或大得无法求和的数（接近 1e308）。请去掉它们，或改换单位。",
            )
        )


def _is_well_conditioned(cosines: Floats) -> bool:
    shifted = cosines.copy()
    shifted[np.diag_indices_from(shifted)] -= _TRUSTED_EIGENVALUE * column_norms(cosines).max()
    return is_positive_definite(shifted)


def _refined_root(
    rows: Floats, weights: Floats | None, mean: Floats, norms: Floats, cosines: Floats
) -> Floats:
    """Return a root of the cosines from a second pass, over the first pass's scores.

    Those scores are nearly orthogonal, so their cross product loses no digits.
    """
    rotation = np.linalg.eigh(cosines)[1][:, ::-1]
    basis = rotation / ones_for_zeros(norms)[:, None]
    products, sums = shifted_products(rows, mean, weights, basis)
    lengths = np.sqrt(products.diagonal())
    products -= np.outer(sums, sums) / (len(rows) if weights is None else weights.sum())
    products /= np.outer(ones_for_zeros(lengths), ones_for_zeros(lengths))
    root: Floats = (_semidefinite_root(products) * lengths) @ rotation.T
    return root


def _semidefinite_root(cosines: Floats) -> Floats:
    """Take a Cholesky factor, lifting the diagonal by no more than rounding needs."""
    identity = np.eye(len(cosines))
    lift = EPSILON
    while True:
        try:
            return np.linalg.cholesky(cosines + lift * identity).T.astype(np.float64, copy=False)
        except np.linalg.LinAlgError:
            lift *= 8
