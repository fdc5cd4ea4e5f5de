"""The uniquenesses at which R's optimiser stops, in factanal and in psych's fa.

That can be 1e-3 short of the solution, or at another optimum. An allowance so wide would pass
mistyped figures, so the iteration is retraced. It is L-BFGS-B as first published (Byrd, Lu,
Nocedal and Zhu, 1995). SciPy has a later version, which takes other steps near a bound.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from pcastat._core.arrays import EPSILON, Floats
from pcastat._core.correlations import Correlations
from pcastat._core.signs import column_signs
from pcastat._crosscheck.conventions import TERMS
from pcastat._crosscheck.families.solutions import Start
from pcastat._methods.factor.solver.extraction import Extraction, psych_communalities
from pcastat._methods.factor.solver.uniqueness import Likelihood, Point, ResidualSquares

Ends = dict[tuple[str, bool], list[Floats]]
"""The uniquenesses at which paths have ended, by method and by whether they are factanal's."""
_Objective = Callable[[Floats], tuple[float, Floats]]
# optim's defaults, and the unit in which both programs have it count uniquenesses.
_MEMORY, _MOST_STEPS, _LEAST_GAIN, _UNIT = 5, 101, 1e7 * EPSILON, 0.01
_ROUNDING = 1e-13
_CODE = TERMS["extractions"]["at_stop"] + TERMS["extractions"]["positive"]


def stopped_in_r(
    solution: Start, correlations: Correlations, attempt: int, ends: Ends
) -> Iterator[Start]:
    """Yield what R gives in place of a converged solution: psych's, then any of factanal's.

    Rounding error can decide the path, so each further attempt starts with another such error.
    R's path is one more of these, so each is added to `ends` and told how far those lie apart.
    """
    count, is_ml, floor = solution.count, solution.method == "ml", Extraction().floor
    misfit = (Likelihood if is_ml else ResidualSquares)(correlations, count, floor)
    starts = {False: 1 - psych_communalities(correlations)}
    if is_ml:
        starts[True] = (1 - count / (2 * correlations.width)) / correlations.inverse_diagonal
    for is_factanal, start in starts.items():
        with suppress(np.linalg.LinAlgError):
            point = _last_point(misfit, start * (1 + attempt * _ROUNDING))
            alike = ends.setdefault((solution.method, is_factanal), [])
            alike.append(point.uniquenesses)
            roots = "np.sqrt(stop)" if is_ml else "np.ones(p)"
            code = _CODE.format(stop=point.uniquenesses.tolist(), roots=roots, count=count)
            gaps = (np.square(point.loadings) - np.square(solution.loadings)).sum(axis=1)
            yield replace(
                solution,
                loadings=point.loadings * column_signs(point.loadings, "sum"),
                code=code,
                stopping="r",
                psi=f"np.array({point.uniquenesses.tolist()})" if is_factanal else "",
                scatter=float(np.ptp(alike, axis=0).max()),
                from_solution=float(np.abs(gaps).max()),
            )


def _last_point(misfit: ResidualSquares, start: Floats) -> Point:
    def objective(x: Floats) -> tuple[float, Floats]:
        point = misfit.at(x * _UNIT)
        if isinstance(misfit, Likelihood):
            value = point.value - misfit.of_empty_factors(point)
            return value, _UNIT * point.gradient / point.uniquenesses
        # psych leaves the diagonal out of the misfit, but not out of its gradient.
        return point.value - float(point.gradient @ point.gradient) / 2, _UNIT * point.gradient

    return misfit.at(_UNIT * _minimum(objective, start / _UNIT, misfit.floor / _UNIT, 1 / _UNIT))


def _minimum(objective: _Objective, start: Floats, low: float, high: float) -> Floats:
    x = np.clip(start, low, high)
    value, gradient = objective(x)
    pairs: list[tuple[Floats, Floats]] = []
    for count in range(_MOST_STEPS):
        direction = _target(x, gradient, _curvature(pairs[-_MEMORY:], len(x)), low, high) - x
        longest = _lengths(x, direction, low, high).min() if count else 1.0
        step = direction * _line_search(objective, x, direction, longest)
        if not step.any() and pairs:
            pairs = []
            continue
        x, before, slope = np.clip(x + step, low, high), value, gradient
        value, gradient = objective(x)
        if before - value <= _LEAST_GAIN * max(before, 1.0):
            break
        if step @ (gradient - slope) > -EPSILON * (step @ slope):
            pairs.append((step, gradient - slope))
    return x


def _curvature(pairs: list[tuple[Floats, Floats]], width: int) -> Floats:
    """Return the BFGS matrix of some steps and the changes of the gradient over them."""
    matrix = np.eye(width)
    for step, change in pairs[-1:]:
        matrix *= (change @ change) / (step @ change)
    for step, change in pairs:
        pushed = matrix @ step
        matrix += np.outer(change, change / (step @ change))
        matrix -= np.outer(pushed, pushed / (step @ pushed))
    return matrix


def _lengths(x: Floats, direction: Floats, low: float, high: float) -> Floats:
    """Return the multiple of a direction that takes each variable to its bound."""
    room = np.where(direction < 0, low, high) - x
    lengths = np.full(len(x), np.inf)
    np.divide(room, direction, out=lengths, where=direction != 0)
    return lengths


def _target(x: Floats, gradient: Floats, curvature: Floats, low: float, high: float) -> Floats:
    """Follow the gradient along the bounds to the model's first minimum, then step as Newton."""
    reached, here, time = _lengths(x, -gradient, low, high), x, 0.0
    for corner in np.unique(reached[reached > 0]):
        direction = -gradient * (reached > time)
        if not direction.any():
            break
        slope = float(direction @ (gradient + curvature @ (here - x)))
        time = min(time + max(-slope, 0.0) / np.sum(direction @ curvature * direction), corner)
        here = np.clip(x - time * gradient, low, high)
        if time < corner:
            break
    free, step = reached > time, np.zeros(len(x))
    residual = gradient + curvature @ (here - x)
    step[free] = -np.linalg.solve(curvature[np.ix_(free, free)], residual[free])
    return np.asarray(here + step * min(1.0, _lengths(here, step, low, high).min()))


def _line_search(objective: _Objective, x: Floats, direction: Floats, longest: float) -> float:
    """Return how far to go, or 0. SciPy's first step in one dimension is this very search."""
    from scipy.optimize import minimize

    def along(length: Floats) -> tuple[float, list[float]]:
        value, gradient = objective(x + np.clip(length[0], 0.0, longest) * direction)
        slope = float(gradient @ direction)
        # That search knows no bound, so the function is made flat beyond it.
        return value, [max(slope, 0.0) if length[0] >= longest * (1 - 1e-12) else slope]

    found = minimize(along, [0.0], jac=True, method="L-BFGS-B", options={"maxiter": 1, "gtol": 0.0})
    return float(np.clip(found.x[0], 0.0, longest))
