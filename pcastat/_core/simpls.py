"""Partial least squares by de Jong's SIMPLS, from centred rows or a factor of their products."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pcastat._core.arrays import EPSILON, Floats, column_norms, power_of_two_unit

# Deflated products are made afresh from the residuals once they have shrunk by this factor.
_MOST_SHRINKING = 8
# Below this share of |x| |residuals| they always are: their rounding error, which deflation does
# not shrink, would lead the weights out of the span of the rows.
_LEAST_PRODUCT = 1e-6


class PLSComponents(NamedTuple):
    """One column a component. Each leading subset is a fit of its own."""

    weights: Floats
    """Takes centred predictors to scores."""
    scores: Floats
    """x @ weights, which are orthonormal. They are the rows' scores only if x holds rows."""
    x_loadings: Floats
    """x' @ scores"""
    y_loadings: Floats
    """y' @ scores"""

    @property
    def slopes(self) -> Floats:
        """One column a response."""
        return self.weights @ self.y_loadings.T


def simpls(
    x: Floats, y: Floats, count: int, rounding: Floats | None = None, *, until_exact: bool = False
) -> PLSComponents:
    """Return up to `count` components: fewer if the rank of x is lower.

    Only x'x and x'y matter, so [x, y] may be the centred rows or any factor of their cross
    products, such as that of their `Moments`. `rounding` is the length of the rounding error in
    each column of x, if its offset or its type makes that large. `until_exact` stops once y is
    fitted to rounding, as it soon is by wide data: further components would change no prediction.

    Each weight starts as LAPACK's first left singular vector of the deflated x'y, which gives
    MATLAB's signs.
    """
    norms = column_norms(x)
    noise = 8 * math.sqrt(len(norms)) * EPSILON * norms
    if rounding is not None:
        noise = np.maximum(noise, 4 * rounding)
    count = min(count, *x.shape)
    # Components are rows here, so that those found so far are one contiguous block.
    weights, loadings, basis = np.empty((3, count, x.shape[1]))
    scores = np.empty((count, len(x)))
    residuals = y * power_of_two_unit(column_norms(y).max())
    unit, found = power_of_two_unit(norms.max()), 0
    negligible = 16 * EPSILON * column_norms(residuals)
    least = _LEAST_PRODUCT * np.hypot.reduce(norms * unit)
    products, stale = np.zeros((x.shape[1], y.shape[1])), np.full(y.shape[1], np.inf)
    while found < count:
        if until_exact and found and (column_norms(residuals) <= negligible).all():
            break
        earlier = weights[:found], scores[:found]
        if (column_norms(products) < stale).any():
            # That costs a pass over x, but gives back the digits that deflation cancels.
            products = _without(basis[:found], x.T @ residuals * unit)
            shrunk = column_norms(products) / _MOST_SHRINKING
            stale = np.maximum(shrunk, least * column_norms(residuals))
        pair = _next_pair(x, _first_direction(products) * unit, *earlier, noise)
        if pair is None:
            direction = _unexplained_direction(x, scores[:found], loadings[:found], noise)
            pair = _next_pair(x, direction, *earlier, noise)
        if pair is None:
            break
        weights[found], scores[found] = pair
        loadings[found] = scores[found] @ x
        fresh = _without(basis[:found], _without(basis[:found], loadings[found] * unit))
        basis[found] = fresh / (math.sqrt(fresh @ fresh) or 1.0)
        residuals -= scores[found, :, None] * (scores[found] @ residuals)
        products -= basis[found, :, None] * (basis[found] @ products)
        found += 1
    return PLSComponents(
        weights[:found].T, scores[:found].T, loadings[:found].T, y.T @ scores[:found].T
    )


def _without(basis: Floats, vectors: Floats) -> Floats:
    return vectors - basis.T @ (basis @ vectors)


def _first_direction(products: Floats) -> Floats:
    if products.shape[1] == 1:
        return products[:, 0]
    return np.asarray(np.linalg.svd(products, full_matrices=False)[0][:, 0])


def _next_pair(
    x: Floats, direction: Floats, weights: Floats, scores: Floats, noise: Floats
) -> tuple[Floats, Floats] | None:
    """Return a weight and its unit score, orthogonal to the others, unless it is mere rounding."""
    score, weight = x @ direction, direction
    for _ in range(2):
        before, overlap = score @ score, scores @ score
        score, weight = score - overlap @ scores, weight - overlap @ weights
        if overlap @ overlap <= before / 2:
            break
    errors = np.maximum(np.abs(weight), np.abs(direction)) * noise
    length = math.sqrt(score @ score)
    return (weight / length, score / length) if length > math.sqrt(errors @ errors) else None


def _unexplained_direction(x: Floats, scores: Floats, loadings: Floats, noise: Floats) -> Floats:
    """Once nothing more covaries with y, any direction serves: take the least explained column."""
    left = column_norms(x - scores.T @ loadings)
    best = np.argmax(left / np.where(noise > 0, noise, np.inf))
    direction = np.zeros(len(left))
    direction[best] = power_of_two_unit(left[best])
    return direction
