"""canoncorr. SciPy is imported on use."""

from __future__ import annotations

import math
from typing import Any, NamedTuple, overload

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._core.components import fit_components
from pcastat._core.conventions import MATLAB_PCA
from pcastat._errors import PcastatError, name_columns, warn
from pcastat._inputs.matrix import Matrix, as_matrix, require_finite, require_rows
from pcastat.matlab._calling import display, output_count, outputs, require_paired


class CanoncorrStats(NamedTuple):
    """Entry k of each field tests that the k-th and all later correlations are zero."""

    Wilks: Floats
    """Wilks' lambda."""
    df1: Floats
    """The degrees of freedom of chisq, and of the numerator of F."""
    df2: Floats
    """Those of the denominator of F."""
    F: Floats
    """Rao's approximation."""
    pF: Floats
    """The p value of F."""
    chisq: Floats
    """Bartlett's statistic, with Lawley's correction."""
    pChisq: Floats
    """The p value of chisq."""

    @property
    def dfe(self) -> Floats:
        """The older name of df1."""
        return self.df1

    @property
    def p(self) -> Floats:
        """The older name of pChisq."""
        return self.pChisq

    def __repr__(self) -> str:
        return display(self)


class CanoncorrResult(NamedTuple):
    """The outputs of `canoncorr`."""

    A: Floats
    B: Floats
    r: Floats
    U: Floats
    V: Floats
    stats: CanoncorrStats

    def __repr__(self) -> str:
        return display(self)


class _Block(NamedTuple):
    basis: Floats
    """Orthonormal columns that span the centred ones."""
    weights: Floats
    """Takes the centred columns to the basis."""


@overload
def canoncorr(X: Any, Y: Any, *, nargout: None = None) -> CanoncorrResult: ...
@overload
def canoncorr(X: Any, Y: Any, *, nargout: int) -> Any: ...
def canoncorr(X: Any, Y: Any, *, nargout: int | None = None) -> Any:
    """Canonical correlations between two sets of columns: A, B, r, U, V, stats.

    The variates U = (X - mean) @ A and V = (Y - mean) @ B have variance 1, and their k-th columns
    correlate by r[k]. Columns that depend on others get rows of zeros, with a warning. MATLAB has
    no rule for the signs; these come from pivoted QR and an SVD, as its published ones do.

    >>> from pcastat import datasets
    >>> iris = datasets.load("iris").to_numpy()
    >>> canoncorr(iris[:, :2], iris[:, 2:]).r.round(4)
    array([0.941 , 0.1239])
    """
    count = output_count(nargout, 6)
    first, second = as_matrix(X, "X"), as_matrix(Y, "Y")
    require_paired(first, "X", second, "Y")
    x, y, rows = _block(first, "X"), _block(second, "Y"), len(first.values)
    ranks = x.basis.shape[1], y.basis.shape[1]
    if sum(ranks) >= rows:
        warn(
            f"With {rows} rows for {sum(ranks)} independent columns, {sum(ranks) - rows + 1} "
            "correlation(s) are 1 whatever the data, and there is no test. Use fewer columns."
        )
    left, cosines, right = np.linalg.svd(x.basis.T @ y.basis, full_matrices=False)
    left, right = left * math.sqrt(rows - 1), right.T * math.sqrt(rows - 1)
    r = np.minimum(cosines, 1.0)
    results: list[Any] = [x.weights @ left, y.weights @ right, r]
    if count > 3:
        results += [x.basis @ left, y.basis @ right, _tests(r, rows, *ranks)]
    return outputs(results, count, CanoncorrResult)


def _block(matrix: Matrix, name: str) -> _Block:
    from pcastat._core.scipy_linalg import qr, solve_triangular

    require_finite(matrix, name, "Remove those rows, or fill the gaps.")
    require_rows(len(matrix.values), name)
    fit = fit_components(matrix.values, MATLAB_PCA, rounding=matrix.rounding)
    if not fit.rank:
        raise PcastatError(f"{name} is constant, so it has no correlations. Pass data that vary.")
    basis, triangle, order = qr(matrix.values - fit.center, mode="economic", pivoting=True)
    if fit.rank < len(order):
        unused = name_columns(np.sort(order[fit.rank :]), matrix.names)
        warn(f"{name} is not of full rank: the others determine {unused}, with coefficients of 0.")
    weights = np.zeros((len(order), fit.rank))
    weights[order[: fit.rank]] = solve_triangular(
        triangle[: fit.rank, : fit.rank], np.eye(fit.rank)
    )
    return _Block(np.asarray(basis[:, : fit.rank], dtype=np.float64), weights)


def _tests(r: Any, rows: int, p: int, q: int) -> CanoncorrStats:
    from scipy.special import chdtrc, fdtrc

    passed = np.arange(len(r), dtype=np.float64)
    df1 = (p - passed) * (q - passed)
    size = rows - 1 - (p + q + 1) / 2 if p + q < rows else math.nan
    with np.errstate(all="ignore"):
        log_wilks = np.log1p(-r * r)[::-1].cumsum()[::-1]
        chisq = -(size - passed + np.append(0.0, r[:-1] ** -2.0).cumsum()) * log_wilks
        spread = (p - passed) ** 2 + (q - passed) ** 2 - 5
        power = np.where(df1 > 2, np.sqrt((df1 * df1 - 4) / spread), 1.0)
        df2 = size * power - df1 / 2 + 1
        f: Floats = np.expm1(-log_wilks / power) * df2 / df1
    by_f, by_chisq = np.asarray(fdtrc(df1, df2, f), np.float64), chdtrc(df1, chisq)
    return CanoncorrStats(np.exp(log_wilks), df1, df2, f, by_f, chisq, by_chisq)
