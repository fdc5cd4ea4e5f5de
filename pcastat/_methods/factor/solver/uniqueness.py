"""Newton's method over the uniquenesses, for maximum likelihood and for least squares.

Given the uniquenesses, the best loadings are leading eigenvectors. What is left to minimise is a
function of the other eigenvalues, whose derivatives follow from the same decomposition.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pcastat._core.arrays import EPSILON, Floats
from pcastat._core.correlations import Correlations

_MOST_HALVINGS = 30
# While each step shrinks the gradient to this share, the cheap curvature is good enough. But
# near the minimum the exact one doubles the correct digits, and so saves whole decompositions.
_FAST_PROGRESS, _NEAR_MINIMUM = 0.15, 0.02
_SAME_BASIN = 0.01
_NEGLIGIBLE_CURVATURE = 1e-5
# With up to this many variables, one product over all pairs of eigenvectors is the quicker way.
_MOST_SUMMED_WHOLE = 30
# Gives what the data leave wholly open a huge error, where the inverse would fail.
_RIDGE = 1e-13


class Point(NamedTuple):
    """Some uniquenesses, with the best loadings for them and their misfit."""

    uniquenesses: Floats
    loadings: Floats
    value: float
    gradient: Floats
    eigenvalues: Floats
    """Descending."""
    vectors: Floats
    used: int
    """How many eigenvalues are large enough to yield a factor."""
    rounding: float


class Minimum(NamedTuple):
    """Where a descent ended."""

    point: Point
    steps: int
    converged: bool


class ResidualSquares:
    """Half the sum of squares of R - L L' - Psi, as a function of the uniquenesses."""

    longest_step = 0.3

    def __init__(self, correlations: Correlations, count: int, floor: float) -> None:
        self.correlations, self.count, self.floor = correlations, count, floor

    def at(self, uniquenesses: Floats) -> Point:
        values, vectors = descending_eigenpairs(self.correlations.matrix - np.diag(uniquenesses))
        used = int(np.count_nonzero(values[: self.count] > 0))
        loadings = vectors[:, : self.count] * np.sqrt(np.maximum(values[: self.count], 0.0))
        value = float(values[used:] @ values[used:]) / 2
        gradient = np.einsum("ij,ij->i", loadings, loadings) + uniquenesses - 1
        rounding = 8 * EPSILON * len(values) * math.sqrt(value)
        return Point(uniquenesses, loadings, value, gradient, values, vectors, used, rounding)

    def moved(self, uniquenesses: Floats, step: Floats) -> Floats:
        return np.maximum(uniquenesses + step, self.floor)

    def curvature(self, point: Point) -> Floats:
        projector = _tail_projector(point)
        return projector * projector + _coupling(point, 2 * point.eigenvalues[point.used :], 1.0)


class Likelihood(ResidualSquares):
    """log|Sigma| - log|R| + trace(R inv(Sigma)) - p, as a function of the log uniquenesses."""

    longest_step = 1.5

    def at(self, uniquenesses: Floats) -> Point:
        roots = np.sqrt(uniquenesses)[:, None]
        values, vectors = descending_eigenpairs(self.correlations.matrix / (roots * roots.T))
        excess = np.maximum(values[: self.count] - 1, 0.0)
        loadings = roots * vectors[:, : self.count] * np.sqrt(excess)
        # Small eigenvalues are inaccurate, so their part comes from the trace and determinant.
        trace = float(np.add.reduce(1 / uniquenesses))
        whole = trace + float(np.log(uniquenesses).sum()) - self.correlations.log_determinant
        value = whole - len(values) - float(np.add.reduce(excess - np.log1p(excess)))
        gradient = (np.einsum("ij,ij->i", loadings, loadings) - 1) / uniquenesses + 1
        used, rounding = int(np.count_nonzero(excess)), 32 * EPSILON * trace
        return Point(uniquenesses, loadings, value, gradient, values, vectors, used, rounding)

    def of_empty_factors(self, point: Point) -> float:
        """Return the part of the misfit that R and scikit-learn leave out.

        They count each of the leading eigenvalues as fitted, but one below 1 gives no factor.
        """
        idle = point.eigenvalues[point.used : self.count]
        return float((idle - np.log(idle) - 1).sum())

    def moved(self, uniquenesses: Floats, step: Floats) -> Floats:
        return np.maximum(uniquenesses * np.exp(step), self.floor)

    def curvature(self, point: Point) -> Floats:
        values, tail = point.eigenvalues[point.used :], point.vectors[:, point.used :]
        sums = values + point.eigenvalues[: point.used, None]
        within = ((tail * values) @ tail.T) * _tail_projector(point)
        return np.asarray(within + _coupling(point, values - 1, sums))


def descend(
    misfit: ResidualSquares, start: Floats, tolerance: float, max_iter: int, known: list[Minimum]
) -> Minimum:
    """Take Newton steps to a minimum, or until it is plain that they lead to a `known` one."""
    point, previous = misfit.at(np.clip(start, misfit.floor, 1.0)), math.inf
    for step in range(max_iter + 1):
        free = (point.uniquenesses > misfit.floor) | (point.gradient < 0)
        slope = float(np.abs(point.gradient * free).max())
        if slope < tolerance + point.rounding:
            return Minimum(point, step, True)
        for minimum in known:
            near = np.abs(minimum.point.uniquenesses - point.uniquenesses).max() < _SAME_BASIN
            if near and point.value >= minimum.point.value:
                return minimum
        if step < max_iter:
            exact = slope < _NEAR_MINIMUM or slope > _FAST_PROGRESS * previous
            curvature = misfit.curvature(point) if exact else np.square(_tail_projector(point))
            point, previous = _stepped(misfit, point, _direction(misfit, point, curvature)), slope
    return Minimum(point, max_iter, False)


def is_isolated(point: Point) -> bool:
    """Say whether every small change of the uniquenesses spoils an exact fit."""
    return bool(np.linalg.eigvalsh(np.square(_tail_projector(point)))[0] > 1e-10)


def standard_errors(point: Point, floor: float, n_obs: float) -> Floats:
    """Return the large-sample errors of maximum-likelihood uniquenesses, 0 for those at the floor.

    The information on their logarithms is n / 2 times the squares of the projector that removes
    the factors (Lawley and Maxwell, 1971).
    """
    free, errors = point.uniquenesses > floor, np.zeros(len(point.uniquenesses))
    information = np.square(_tail_projector(point))[np.ix_(free, free)]
    inverse = np.linalg.inv(information + _RIDGE * np.eye(len(information)))
    variances = 2 / n_obs * np.abs(inverse.diagonal())
    errors[free] = point.uniquenesses[free] * np.sqrt(variances)
    return errors


def descending_eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    """Return a symmetric matrix's eigenvalues from the largest down, and their vectors."""
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def _tail_projector(point: Point) -> Floats:
    head = point.vectors[:, : point.used]
    return np.eye(len(head)) - head @ head.T


def _coupling(point: Point, residuals: Floats, sums: Floats | float) -> Floats:
    """Return the curvature that comes from the kept eigenvectors turning towards the others."""
    values, used = point.eigenvalues, point.used
    weights = residuals * sums / np.minimum(values[used:] - values[:used, None], -1e-9)
    head, tail = point.vectors[:, :used], point.vectors[:, used:]
    if len(values) <= _MOST_SUMMED_WHOLE:
        products = (head[:, :, None] * tail[:, None, :]).reshape(len(values), -1)
        return np.asarray((products * weights.ravel()) @ products.T)
    # The weights vary smoothly with both eigenvalues, so a few terms stand for all the factors.
    left, sizes, right = np.linalg.svd(weights, full_matrices=False)
    total = np.zeros_like(point.vectors)
    for term in np.flatnonzero(sizes > _NEGLIGIBLE_CURVATURE):
        total += ((head * (sizes[term] * left[:, term])) @ head.T) * ((tail * right[term]) @ tail.T)
    return total


def _direction(misfit: ResidualSquares, point: Point, curvature: Floats) -> Floats:
    """Solve for the Newton step, holding at the bound whatever the step would push below it."""
    bound = point.uniquenesses <= misfit.floor
    held = bound & (point.gradient >= 0)
    while True:
        step, free = np.zeros(len(held)), ~held
        block = curvature[np.ix_(free, free)] if held.any() else curvature
        step[free] = -_solve_downhill(block, point.gradient[free])
        pushed = bound & (step < 0)
        if not pushed.any():
            return step * min(1.0, misfit.longest_step / (np.abs(step).max() or 1.0))
        held |= pushed


def _solve_downhill(curvature: Floats, gradient: Floats) -> Floats:
    """Solve with a curvature made positive, so that the step descends near a saddle too."""
    try:
        if np.linalg.cholesky(curvature).diagonal().min(initial=1.0) > 1e-5:
            return np.asarray(np.linalg.solve(curvature, gradient))
    except np.linalg.LinAlgError:
        pass
    values, vectors = np.linalg.eigh(curvature)
    least = max(1e-2 * np.abs(gradient).max(), 1e-10)
    return np.asarray(vectors @ (gradient @ vectors / np.maximum(np.abs(values), least)))


def _stepped(misfit: ResidualSquares, point: Point, step: Floats) -> Point:
    for _ in range(_MOST_HALVINGS):
        trial = misfit.at(misfit.moved(point.uniquenesses, step))
        if trial.value <= point.value + point.rounding:
            return trial
        step = step / 2
    return point
