"""Axes with few non-zero entries, from an L1 penalty.

The objective is scikit-learn's: |X - U V|^2 / 2 + penalty |V|_1, with no column of U longer than 1.
It depends on X only through X'X, so any factor of the scatter serves for the rows.
Arrays here stack several starts, and hold one component a row: (start, component, entry).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pcastat._core.arrays import Floats, Integers, column_norms, ones_for_zeros
from pcastat._core.signs import column_signs
from pcastat._core.svd import decompose
from pcastat._errors import warn

# The objective has local minima. Small problems can afford more starts, which run side by side.
_MOST_STARTS, _FEWEST_STARTS, _START_CELLS = 8, 2, 2**13
_RACE_TOLERANCE, _HORIZON = 1e-6, 20
# The best start goes on to this share of the tolerance, since small steps still add up.
_POLISH = 1e-3


class SparseAxes(NamedTuple):
    """Unit axes as columns (or zeros, where the penalty leaves nothing), best first."""

    axes: Floats
    lengths: Floats
    """The length of each component's scores, once cleared of the earlier components'."""
    objectives: Floats
    """The objective after each step."""


class _State(NamedTuple):
    left: Floats
    right: Floats
    objective: Floats

    def pick(self, start: int) -> _State:
        return _State(*(field[start : start + 1] for field in self))


def sparse_axes(
    factor: Floats,
    count: int,
    penalty: float,
    *,
    max_iter: int,
    tolerance: float,
    seed: int,
    start: Floats | None = None,
) -> SparseAxes:
    """Minimise the objective from the principal axes and rotations of them, or from `start`."""
    size = float(np.hypot.reduce(column_norms(factor))) or 1.0
    factor, penalty = factor / size, penalty / size
    right = _starts(factor, count, seed) if start is None else start[None] / size
    left = right @ factor.T
    left /= ones_for_zeros(np.linalg.norm(left, axis=2, keepdims=True))
    state = _State(left, right, np.full(len(right), np.inf))
    state, race = _descend(factor, penalty, state, max_iter // 2, max(tolerance, _RACE_TOLERANCE))
    best = int(state.objective.argmin())
    steps_left = max_iter - len(race)
    state, polish = _descend(factor, penalty, state.pick(best), steps_left, _POLISH * tolerance)
    objectives = np.concatenate([race[:, best], polish[:, 0]])
    gain = objectives[-3] - objectives[-1] if len(objectives) > 2 else np.inf
    if len(polish) == steps_left and gain > 2 * tolerance * objectives[-1]:
        warn(f"Sparse PCA did not converge in max_iter={max_iter} steps. Raise max_iter or tol.")
    axes = state.right[0].T / ones_for_zeros(column_norms(state.right[0].T))
    order, lengths = _adjusted_lengths(factor @ axes)
    axes = (axes * column_signs(axes, "largest"))[:, order] + 0.0
    return SparseAxes(axes, lengths * size, objectives * size * size)


def ridge_basis(axes: Floats, ridge: float) -> Floats:
    """Return the matrix that takes rows to their ridge coefficients on oblique axes."""
    return axes @ np.linalg.pinv(axes.T @ axes + ridge * np.eye(axes.shape[1]), hermitian=True)


def _starts(factor: Floats, count: int, seed: int) -> Floats:
    values, axes, _ = decompose(factor, min(count, *factor.shape))
    loadings = np.pad((axes * values).T, ((0, count - len(values)), (0, 0)))
    number = int(np.clip(_START_CELLS // loadings.size, _FEWEST_STARTS, _MOST_STARTS))
    rotations = np.linalg.qr(np.random.default_rng(seed).standard_normal((number, count, count)))[0]
    rotations[0] = np.eye(count)
    starts: Floats = rotations @ loadings
    # Single variables lead to minima that no rotation of the leading axes is near.
    for first, start in enumerate(starts[2::3]):
        start[:] = _column_start(factor, count, first)
    return starts


def _column_start(factor: Floats, count: int, first: int) -> Floats:
    """Take, in turn, the column that explains most of what is left; at first, the `first`-best."""
    rest, loadings = factor.copy(), np.zeros((count, factor.shape[1]))
    for component in range(count):
        units = rest / ones_for_zeros(column_norms(rest))
        products = units.T @ rest
        ranking = np.argsort(-column_norms(products.T), kind="stable")
        column = ranking[0 if component else first % len(ranking)]
        loadings[component] = products[column]
        rest -= np.outer(units[:, column], products[column])
    return loadings


def _descend(
    factor: Floats, penalty: float, state: _State, max_iter: int, tolerance: float
) -> tuple[_State, Floats]:
    """Alternate with momentum. A start whose step fails stays put, and loses its momentum."""
    history = np.empty((max_iter, len(state.left)))
    previous, streak = state, np.zeros(len(state.left))
    for step in range(max_iter):
        momentum = (streak / (streak + 3))[:, None, None]
        trial = _sweep(
            factor,
            penalty,
            state.left + momentum * (state.left - previous.left),
            state.right + momentum * (state.right - previous.right),
        )
        gain = state.objective - trial.objective
        failed = gain < 0
        for new, old in zip(trial, state, strict=True):
            new[failed] = old[failed]
        previous, state, history[step] = state, trial, trial.objective
        settled = (gain <= tolerance * state.objective) & ~(failed & (streak > 0))
        # The principal axes always run their course. Other starts do while they may catch up.
        settled[1:] |= (_HORIZON * gain < state.objective - state.objective.min())[1:]
        if settled.all():
            state, revived = _revived(factor, penalty, state)
            if not revived:
                return state, history[: step + 1]
            previous = state
        streak = np.where(failed, 0, streak + 1)
    return state, history


def _sweep(factor: Floats, penalty: float, left: Floats, right: Floats) -> _State:
    """Minimise exactly over each row of `right` in turn, then over each row of `left`."""
    count, each = left.shape[1], np.arange(left.shape[1])
    left /= ones_for_zeros(np.linalg.norm(left, axis=2, keepdims=True))
    targets, overlaps = _flat_product(left, factor), left @ left.mT
    overlaps[:, each, each] = 0.0
    for k in range(count):
        free = targets[:, k] - (overlaps[:, k : k + 1] @ right)[:, 0]
        right[:, k] = free - np.minimum(np.maximum(free, -penalty), penalty)
    targets, overlaps = _flat_product(right, factor.T), right @ right.mT
    others = overlaps.copy()
    others[:, each, each] = 0.0
    for k in range(count):
        free = targets[:, k] - (others[:, k : k + 1] @ left)[:, 0]
        length = np.sqrt(np.vecdot(free, free))[:, None]
        np.divide(free, length, out=left[:, k], where=length > 0)
    misfit = np.vdot(factor, factor) + (left * (overlaps @ left - 2 * targets)).sum(axis=(1, 2))
    return _State(left, right, np.maximum(misfit, 0) / 2 + penalty * np.abs(right).sum(axis=(1, 2)))


def _flat_product(stack: Floats, matrix: Floats) -> Floats:
    return (stack.reshape(-1, stack.shape[2]) @ matrix).reshape(*stack.shape[:2], -1)


def _revived(factor: Floats, penalty: float, state: _State) -> tuple[_State, bool]:
    """Point emptied components at the columns least well fitted, if that lowers the objective."""
    revived = False
    for left, right in zip(state.left, state.right, strict=True):
        empty = np.flatnonzero(~right.any(axis=1))
        if len(empty):
            rest = factor - left.T @ right
            lengths = column_norms(rest)
            for component, column in zip(empty, np.argsort(-lengths), strict=False):
                if lengths[column] > penalty + 1e-6:
                    left[component], revived = rest[:, column] / lengths[column], True
    return state, revived


def _adjusted_lengths(scores: Floats) -> tuple[Integers, Floats]:
    """Order components by what each adds to the earlier ones, and return those lengths."""
    from pcastat._core.scipy_linalg import qr

    triangle, order = qr(scores, mode="r", pivoting=True)
    lengths = np.abs(triangle.diagonal())
    return order.astype(np.intp), np.pad(lengths, (0, len(order) - len(lengths)))
