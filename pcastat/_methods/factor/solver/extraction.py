"""The one extraction engine: from correlations to unrotated loadings."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from pcastat._core.arrays import Flags, Floats
from pcastat._core.components import warn_of_ties
from pcastat._core.correlations import Correlations
from pcastat._core.signs import column_signs
from pcastat._errors import PcastatError, name_columns, warn
from pcastat._methods.factor.solver.doubts import check_determined, warn_of_rivals
from pcastat._methods.factor.solver.rotation import Stopping
from pcastat._methods.factor.solver.uniqueness import (
    Likelihood,
    Minimum,
    Point,
    ResidualSquares,
    descend,
    descending_eigenpairs,
)
from pcastat._phrase import Phrase

ExtractionMethod = Literal["ml", "minres", "paf", "pc"]

MOST_VARIABLES = 2_000
# psych's pseudo-inverse drops eigenvalues below this share of the largest.
PSYCH_NEGLIGIBLE = 2.0**-26
_TOLERANCE, _MAX_ITER = 1e-10, 200
_RESTARTS, _FEW_RESTARTS, _MANY_VARIABLES = 16, 4, 60
_RIVAL_RATIO, _RIVAL_MARGIN = 2.0, 0.05
_BAD_RMSEA, _BAD_RMSR = 0.05, 0.05
_AXIS_TOLERANCE, _AXIS_STEPS = 1e-3, {"spss": 25, "r": 50}
_LIKELIHOOD_GAIN, _LIKELIHOOD_STEPS = 1e-2, 1000
_NAMES = {
    "ml": Phrase("Maximum likelihood", "极大似然法"),
    "minres": Phrase("Least-squares factoring", "最小二乘法"),
    "paf": Phrase("Principal axis factoring", "主轴因子法"),
}


class Extraction(NamedTuple):
    """How factors are extracted. A dialect is one set of these values."""

    method: ExtractionMethod = "ml"
    stopping: Stopping = "converged"
    """Principal axes stop early under "spss" and "r" (as psych does), and maximum likelihood under
    "sklearn". All else converges."""
    floor: float = 0.005
    """The smallest uniqueness allowed."""
    starts: Floats | None = None
    """Uniquenesses to start from, one start a row, in place of the usual one."""
    tolerance: float | None = None
    """Of the early stop."""
    max_iter: int | None = None


class Extracted(NamedTuple):
    """Unrotated loadings, each column with a positive sum."""

    method: ExtractionMethod
    loadings: Floats
    uniquenesses: Floats
    heywood: Flags
    """Which uniquenesses are held at the floor."""
    misfit: float = 0.0
    """What the method minimised: for maximum likelihood, the discrepancy."""
    rivals: tuple[float, ...] = ()
    """The misfits of worse local optima: those near the best, and that of the usual start."""
    steps: int = 0
    converged: bool = True
    undetermined: tuple[int, ...] = ()
    """The variables whose communality the correlations do not determine."""

    @property
    def communalities(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self.loadings, self.loadings))


def model_df(width: int, count: int) -> int:
    """Return the degrees of freedom of `count` common factors of `width` variables."""
    return ((width - count) ** 2 - width - count) // 2


def most_factors(width: int) -> int:
    """Return the most common factors that leave no negative degrees of freedom."""
    return width - math.ceil((math.sqrt(8 * width + 1) - 1) / 2)


def initial_communalities(correlations: Correlations) -> Floats:
    """Return squared multiple correlations; if singular, each variable's largest correlation."""
    if correlations.invertible:
        return 1 - 1 / correlations.inverse_diagonal
    return np.asarray(np.abs(correlations.matrix - np.eye(correlations.width)).max(axis=1))


def psych_communalities(correlations: Correlations) -> Floats:
    """Return psych's start: squared multiple correlations by a pseudo-inverse, within 0 and 1."""
    values = correlations.fit.variances[: correlations.rank]
    kept = correlations.whitening[:, values > PSYCH_NEGLIGIBLE * values[0]]
    return np.asarray(np.clip(1 - 1 / np.square(kept).sum(axis=1), 0.0, 1.0))


def extract(correlations: Correlations, count: int, extraction: Extraction) -> Extracted:
    """Extract `count` factors, and warn of anything that makes them doubtful."""
    require_estimable(correlations, count, extraction)
    if extraction.method == "pc":
        return _components(correlations, count)
    found = _common_factors(correlations, count, extraction)
    warn_of_doubts(found, correlations, extraction)
    return found._replace(loadings=found.loadings * column_signs(found.loadings, "sum"))


def _common_factors(correlations: Correlations, count: int, extraction: Extraction) -> Extracted:
    if extraction.method == "ml" and extraction.stopping == "sklearn":
        return _by_substitution(correlations, count, extraction)
    if extraction.method == "paf":
        found = _principal_axes(correlations, count, extraction)
        if extraction.stopping in _AXIS_STEPS and not found.heywood.any():
            return found
        extraction = extraction._replace(starts=found.uniquenesses[None])
    return _best_minimum(correlations, count, extraction)


def _components(correlations: Correlations, count: int) -> Extracted:
    fit = correlations.fit
    warn_of_ties(fit, count)
    loadings = fit.leading(count).loadings
    uniquenesses = np.maximum(1 - np.einsum("ij,ij->i", loadings, loadings), 0.0)
    return Extracted("pc", loadings, uniquenesses, np.zeros(len(loadings), dtype=bool))


def require_few_variables(width: int, method: ExtractionMethod) -> None:
    """Refuse more variables than common factors are extracted from."""
    if method != "pc" and width > MOST_VARIABLES:
        raise PcastatError(
            Phrase(
                f"{_NAMES[method]} takes at most {MOST_VARIABLES:,} variables, and there are "
                f"{width:,}. Check that variables are columns, or extract principal components.",
                f"{_NAMES[method].zh}至多处理 {MOST_VARIABLES:,} 个变量，而现在有 {width:,} 个。"
                "请检查是否以列为变量，或改用主成分法。",
            )
        )


def require_narrow(table: object, method: ExtractionMethod) -> None:
    """Refuse too many variables by a table's shape alone, before anything is computed from it."""
    shape: Sequence[int] = getattr(table, "shape", ())
    if isinstance(table, list | tuple) and table:
        # The first item is a row, or a chunk of rows.
        first = table[0]
        if hasattr(first, "shape"):
            shape = (len(table), *first.shape[-1:])
        elif isinstance(first, list | tuple):
            shape = (len(table), len(first))
    if len(shape) == 2:
        require_few_variables(shape[1], method)


def require_estimable(correlations: Correlations, count: int, extraction: Extraction) -> None:
    """Refuse more factors than the correlations can yield."""
    if extraction.method == "pc":
        if count > correlations.rank:
            raise PcastatError(
                Phrase(
                    f"Cannot extract {count} components: the correlation matrix has rank "
                    f"{correlations.rank}. Ask for at most that many.",
                    f"无法提取 {count} 个主成分：相关系数矩阵的秩为 {correlations.rank}。"
                    "个数不能超过它。",
                )
            )
        return
    width = correlations.width
    require_few_variables(width, extraction.method)
    if count > most_factors(width):
        subject = "1 factor is" if count == 1 else f"{count} factors are"
        fault = Phrase(
            f"{subject} too many for {width} variables: the model has {width * (width - 1) // 2} "
            "correlations to fit and negative degrees of freedom, so its solution is not unique. "
            f"{width} variables allow at most {most_factors(width)}; use fewer factors or more "
            "variables, or extract principal components.",
            f"{width} 个变量无法确定 {count} 个因子，最多 {most_factors(width)} 个：自由度为负，"
            "解不唯一。请减少因子、增加变量，或改用主成分法。",
        )
        # The start and the early stop single out the answer that those programs print.
        if extraction.method != "paf" or extraction.stopping not in _AXIS_STEPS or count >= width:
            raise PcastatError(fault)
        warn(fault)
    if extraction.method == "ml":
        require_likelihood(correlations)


def require_likelihood(correlations: Correlations) -> None:
    """Refuse a singular matrix, which has no likelihood."""
    otherwise = Phrase(
        ", or use factor_analysis with method='minres' or 'pc'",
        "，或在 factor_analysis 中改用 method='minres' 或 'pc'",
    )
    correlations.require_invertible(_NAMES["ml"], otherwise)


def iterated_axes(
    matrix: Floats, communalities: Floats, count: int, extraction: Extraction
) -> tuple[Floats, int, bool]:
    """Put the communalities on the diagonal and take leading axes, until they hardly change.

    Return the loadings, the number of steps, and whether they settled.
    """
    max_iter = extraction.max_iter or _AXIS_STEPS.get(extraction.stopping, 5)
    reduced, steps, settled = matrix.copy(), 0, False
    while steps < max_iter and not settled:
        np.fill_diagonal(reduced, communalities)
        values, vectors = descending_eigenpairs(reduced)
        # A kept eigenvalue can be negative on the way, and SPSS then takes its size.
        sizes = np.abs(values) if extraction.stopping == "spss" else np.maximum(values, 0.0)
        loadings = vectors[:, :count] * np.sqrt(sizes[:count])
        previous, communalities = communalities, np.square(loadings).sum(axis=1)
        # As shares of the variances, so that the stop does not depend on the data's units.
        steps, changes = steps + 1, (communalities - previous) / matrix.diagonal()
        change = changes.sum() if extraction.stopping == "r" else changes
        settled = bool(np.abs(change).max() < (extraction.tolerance or _AXIS_TOLERANCE))
    return loadings, steps, settled


def _principal_axes(correlations: Correlations, count: int, extraction: Extraction) -> Extracted:
    starting = psych_communalities if extraction.stopping == "r" else initial_communalities
    matrix, start = correlations.matrix, starting(correlations)
    loadings, steps, settled = iterated_axes(matrix, start, count, extraction)
    uniquenesses = 1 - np.square(loadings).sum(axis=1)
    misfit = float(np.square(matrix - loadings @ loadings.T - np.diag(uniquenesses)).sum()) / 2
    return Extracted("paf", loadings, uniquenesses, uniquenesses <= 0, misfit, (), steps, settled)


def _by_substitution(correlations: Correlations, count: int, extraction: Extraction) -> Extracted:
    """Alternate loadings and uniquenesses from a noise variance of 1 in the data's own units.

    This is scikit-learn's rule. It ends when the log-likelihood gains less than 0.01.
    """
    n_obs, scale = correlations.n_obs, correlations.fit.scale
    if n_obs is None or scale is None:
        raise PcastatError("stopping='sklearn' needs the number of rows. Pass n_obs as well.")
    misfit, max_iter = Likelihood(correlations, count, 0.0), extraction.max_iter
    uniquenesses, value = n_obs / (n_obs - 1) / (scale * scale), np.inf
    steps, settled = 0, False
    while steps < (max_iter or _LIKELIHOOD_STEPS) and not settled:
        point, steps = misfit.at(uniquenesses), steps + 1
        previous, value = value, point.value - misfit.of_empty_factors(point)
        settled = n_obs * (previous - value) / 2 < _LIKELIHOOD_GAIN
        uniquenesses = np.maximum(1 - np.square(point.loadings).sum(axis=1), extraction.floor)
    last, heywood = point.uniquenesses, point.uniquenesses <= extraction.floor
    return Extracted("ml", point.loadings, last, heywood, point.value, (), steps, settled)


def _best_minimum(correlations: Correlations, count: int, extraction: Extraction) -> Extracted:
    kind = Likelihood if extraction.method == "ml" else ResidualSquares
    misfit = kind(correlations, count, extraction.floor)
    max_iter = extraction.max_iter or _MAX_ITER
    room = 1 - initial_communalities(correlations)
    usual = (1 - count / (2 * len(room))) * room
    starts = usual[None] if extraction.starts is None else extraction.starts
    first = descend(misfit, starts[0], _TOLERANCE, max_iter, [])
    doubtful = _is_doubtful(misfit, first)
    others = list(starts[1:])
    if doubtful or (extraction.stopping == "converged" and _has_weak_factor(misfit, first.point)):
        others += list(_further_starts(room))
    minima = [first]
    for start in others:
        found = descend(misfit, start, _TOLERANCE, max_iter, minima)
        if all(abs(found.point.value - known.point.value) > 1e-8 for known in minima):
            minima.append(found)
    best, *worse = sorted(minima, key=lambda minimum: minimum.point.value)
    rivals = tuple(minimum.point.value for minimum in worse if _is_rival(minimum, best, first))
    if rivals and (doubtful or best is not first):
        warn_of_rivals(best.point.value, rivals, None if best is first else first.point.value)
    point = best.point
    return Extracted(
        extraction.method,
        point.loadings,
        np.minimum(point.uniquenesses, 1.0),
        point.uniquenesses <= extraction.floor,
        max(point.value, 0.0),
        rivals,
        best.steps,
        best.converged,
        check_determined(misfit, point),
    )


def _is_rival(other: Minimum, best: Minimum, usual: Minimum) -> bool:
    """Odd starts find far worse optima even for a sound model, and those cast no doubt on it."""
    near = other.point.value < _RIVAL_RATIO * best.point.value + _RIVAL_MARGIN
    return other.converged and (near or other is usual)


def _is_doubtful(misfit: ResidualSquares, found: Minimum) -> bool:
    """Say whether a uniqueness reached its bound, or the model fits badly."""
    point, width, n_obs = found.point, misfit.correlations.width, misfit.correlations.n_obs
    if not found.converged or point.uniquenesses.min() <= misfit.floor:
        return True
    if not isinstance(misfit, Likelihood):
        return 2 * point.value > _BAD_RMSR**2 * width * (width - 1)
    by_chance = 1 / (n_obs - 1) if n_obs else 0.0
    return point.value > model_df(width, misfit.count) * (_BAD_RMSEA**2 + by_chance) + 1e-8


def _has_weak_factor(misfit: ResidualSquares, point: Point) -> bool:
    """Say whether the last factor is so near the next that another could take its place."""
    last, following = point.eigenvalues[misfit.count - 1 : misfit.count + 1]
    nothing = 1.0 if isinstance(misfit, Likelihood) else 0.0
    return bool(last - nothing < 4 * (following - nothing))


def _further_starts(room: Floats) -> Floats:
    """Return the same starts on every call. Rival optima differ in which uniquenesses are small."""
    count = _RESTARTS if len(room) <= _MANY_VARIABLES else _FEW_RESTARTS
    shares = np.random.default_rng(0).uniform(size=(count, len(room))) ** 2
    shares[::2] *= room
    return np.vstack([np.ones(len(room)), np.maximum(shares, 0.02 * room)])


def warn_of_doubts(found: Extracted, correlations: Correlations, extraction: Extraction) -> None:
    """Warn of no convergence, Heywood cases and empty factors."""
    if not found.converged:
        warn(
            Phrase(
                f"{_NAMES[found.method]} did not converge in {found.steps} iterations, so the "
                "loadings are those of the last one. Allow more iterations, or use fewer factors.",
                f"{_NAMES[found.method].zh}迭代 {found.steps} 次未收敛，现给出最后的载荷。"
                "请减少因子。",
            )
        )
    if found.heywood.any():
        columns = name_columns(np.flatnonzero(found.heywood), correlations.names)
        warn(
            Phrase(
                f"Heywood case: the uniqueness of {columns} is held at its lower bound, "
                f"{extraction.floor:g}, as if the factors explained all of the variance. Try "
                "fewer factors, more rows, or leaving the variable out.",
                f"Heywood 现象：{columns.zh} 的特殊方差停在下限 {extraction.floor:g}，"
                "相当于因子解释了其全部方差。请减少因子、增加样本，或去掉该变量。",
            )
        )
    empty = np.count_nonzero(np.abs(found.loadings).max(axis=0) < 1e-5)
    if empty:
        warn(
            Phrase(
                f"{empty} of the factors have no loadings: fewer explain all correlations. Use "
                "fewer.",
                f"有 {empty} 个因子没有载荷：更少的因子已能解释全部相关。请减少因子。",
            )
        )
