"""factanal."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from pcastat._core.arrays import Floats, read_only
from pcastat._core.correlations import Correlations, correlations_of
from pcastat._core.moments import moments_of
from pcastat._document.console import for_console
from pcastat._errors import PcastatError, listing, require_choice, warn
from pcastat._inputs.correlations import from_matrix
from pcastat._inputs.matrix import Matrix, require_rows
from pcastat._inputs.options import as_count, as_flag, as_number
from pcastat._inputs.triangles import refuse_correlations
from pcastat._methods.factor.solver.extraction import Extraction, extract, require_narrow
from pcastat._methods.factor.solver.fit import Factors
from pcastat._methods.factor.solver.rotation import R_ROTATION, Rotation, arranging, rotate
from pcastat._methods.factor.targets import as_starts
from pcastat.r import _labelled
from pcastat.r._printing import format_loadings, format_matrix, format_numbers, format_vector
from pcastat.r._rows import NaAction, Rows, chosen_rows

_PREFIX = "Factor"
# R's optimiser leaves about as much.
_NEGLIGIBLE_DISCREPANCY = 1e-8
_CONTROL = {"nstart": 1, "trace": False, "lower": 0.005, "opt": None, "rotate": None}


@dataclass(frozen=True, eq=False, repr=False)
class Factanal:
    """The result of `factanal`. None stands for a field that R leaves out."""

    loadings: Any
    """One row a variable, one column a factor."""
    uniquenesses: Any
    """The share of each variable's variance that the factors leave out."""
    correlation: Any
    """The variables' correlation matrix."""
    rotmat: Floats | None
    """loadings = the loadings of rotation="none" @ rotmat."""
    factor_correlation: Any
    """inv(rotmat' rotmat)."""
    scores: Any
    """The rows' factor scores, if `scores` asked for them."""
    objective: float
    """The discrepancy: R's criteria["objective"]."""
    statistic: float | None
    """The chi-square of the test that the factors suffice, on `dof` degrees of freedom."""
    dof: int
    """The degrees of freedom."""
    pval: float | None
    """Its p value."""
    factors: int
    """The number of factors."""
    n_obs: float | None
    """The number of rows, if it is known."""
    converged: bool
    """Whether the fit reached its optimum."""

    def __repr__(self) -> str:
        names, rows = _labelled.numbered(_PREFIX, self.factors), _labelled.row_names(self.loadings)
        parts = [
            f"Uniquenesses:\n{format_vector(np.round(self.uniquenesses, 3), rows)}",
            format_loadings(self.loadings, rows, names),
        ]
        if not np.allclose(self.factor_correlation, np.eye(self.factors)):
            table = format_matrix(self.factor_correlation, names, names, 3)
            parts.append(f"\nFactor Correlations:\n{table}")
        return for_console("\n".join([*parts, "", self._test()]))

    def _test(self) -> str:
        if self.statistic is None:
            fit = format_numbers(round(self.objective, 4))[0]
            return f"The degrees of freedom for the model is {self.dof} and the fit was {fit} "
        subject = "1 factor is" if self.factors == 1 else f"{self.factors} factors are"
        freedom = "1 degree" if self.dof == 1 else f"{self.dof} degrees"
        statistic = format_numbers(round(self.statistic, 2))[0]
        return (
            f"Test of the hypothesis that {subject} sufficient.\n"
            f"The chi square statistic is {statistic} on {freedom} of freedom.\n"
            f"The p-value is {format_numbers(float(f'{self.pval:.3g}'))[0]} "
        )


def factanal(
    x: Any = None,
    factors: int | None = None,
    data: Any = None,
    covmat: Any = None,
    n_obs: float | None = None,
    subset: Any = None,
    na_action: NaAction | None = None,
    start: Any = None,
    scores: Literal["none", "regression", "Bartlett"] = "none",
    rotation: Literal["varimax", "promax", "none"] | None = "varimax",
    control: Mapping[str, Any] | None = None,
    **controls: Any,
) -> Factanal:
    """Maximum-likelihood factor analysis as R's factanal gives it.

    `covmat` is a covariance or correlation matrix, or a dict of "cov" and "n_obs". `rotation` is
    "varimax", "promax" or "none"; factors are then sorted by sum of squares, with positive sums.
    `scores` is "none", "regression" (Z inv(R) L, also after promax) or "Bartlett". Uniquenesses
    begin at `start`. `data`, `subset` and `na_action` are as in `princomp`.

    `control` is a dict, whose entries may also be passed by name: `lower` (0.005), the least
    uniqueness; `nstart`, the number of starts; and `rotate`, a dict of the rotation's arguments.
    `opt` and `trace` are accepted and change nothing, as the fit always runs to convergence.

    >>> corr = [[1, 0.72, 0.63], [0.72, 1, 0.56], [0.63, 0.56, 1]]
    >>> factanal(covmat=corr, factors=1).uniquenesses.round(4)
    array([0.19, 0.36, 0.51])
    """
    require_choice("scores", scores, ("none", "regression", "Bartlett", "bartlett"))
    require_choice("rotation", rotation, ("varimax", "promax", "none", None))
    count = as_count(factors, "factors")
    if scores != "none" and (x is None or covmat is not None):
        raise PcastatError("Scores need the data x, not covmat. Pass x alone, or scores='none'.")
    if x is None and covmat is None:
        raise PcastatError("factanal needs the data x or covmat. Pass one of the two.")
    if not isinstance(x, str):
        require_narrow(x if covmat is None else covmat, "ml")
    settings = _settings(control, controls)
    rows = chosen_rows(x, data, subset, na_action) if covmat is None else None
    source, correlations = _from_covariance(x, covmat, n_obs) if rows is None else _from_rows(rows)
    starts = _starts(start, as_count(settings["nstart"], "nstart"), correlations, count)
    extraction = Extraction("ml", "r", as_number(settings["lower"], "lower", 1e-9, 1), starts)
    found = extract(correlations, count, extraction)
    found = found._replace(loadings=found.loadings @ arranging(found.loadings))
    method: Any = None if rotation == "none" else rotation
    rotated = rotate(found.loadings, _rotation(method, settings["rotate"] or {}))
    fit = Factors(correlations, found, rotated)
    if fit.rotated.oblique:
        warn(
            "R 4.2 does not sort and flip rotmat with the loadings, so the factor correlations "
            "that it prints after promax may differ from these, which belong to the loadings."
        )
    _warn_of_empty_factors(fit)
    projected = None if rows is None or scores == "none" else _scores(fit, rows, scores)
    return _result(fit, source, projected, rotated=method is not None and count > 1)


def _warn_of_empty_factors(fit: Factors) -> None:
    if (omitted := fit.empty_discrepancy) < _NEGLIGIBLE_DISCREPANCY:
        return
    figures = f"an objective of {fit.discrepancy - omitted:.6g}"
    if (statistic := fit.test().statistic) is not None:
        figures += f" and a chi-square of {statistic - fit.bartlett_multiplier * omitted:.2f}"
    warn(
        f"R counts an empty factor as if it improved the fit, and so gives {figures} for this "
        "solution. The figures here are those of the loadings and uniquenesses."
    )


def _settings(control: Mapping[str, Any] | None, named: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(control, Mapping | None):
        raise PcastatError("control must be a dict, such as {'lower': 0.01}.")
    given = {**(control or {}), **named}
    if unknown := [name for name in given if name not in _CONTROL]:
        raise PcastatError(
            f"factanal has no argument or control {listing(unknown)}. The controls are "
            f"{listing(_CONTROL)}."
        )
    return _CONTROL | given


def _starts(start: Any, total: int, correlations: Correlations, count: int) -> Floats | None:
    """Return the given starts, or the usual one and then random ones from a fixed seed."""
    width = correlations.width
    if start is not None:
        return as_starts(start, "start", width)
    if total == 1:
        return None
    correlations.require_invertible("Maximum likelihood", "")
    usual = (1 - count / (2 * width)) / correlations.inverse_diagonal
    return np.vstack([usual, np.random.default_rng(0).uniform(size=(total - 1, width))])


def _rotation(method: Any, options: Any) -> Rotation:
    known = {"varimax": ("normalize", "eps"), "promax": ("m",), None: ()}[method]
    if not isinstance(options, Mapping) or not set(options) <= set(known):
        raise PcastatError(
            f"rotate={options!r} does not suit this rotation. Pass a dict of 'normalize' and "
            "'eps' for varimax, or of 'm' for promax."
        )
    return R_ROTATION._replace(
        method=method,
        normalize=as_flag(options.get("normalize", True), "normalize"),
        tolerance=as_number(options["eps"], "eps") if "eps" in options else None,
        power=as_number(options.get("m", 4), "m"),
    )


def _from_rows(rows: Rows) -> tuple[Matrix, Correlations]:
    data = rows.data
    refuse_correlations(data.values, "x", "Pass it as covmat=, with n_obs=.")
    require_rows(len(data.values), "x")
    return data, correlations_of(moments_of(data.values, rounding=data.rounding), data.names)


def _from_covariance(x: Any, covmat: Any, n_obs: float | None) -> tuple[Matrix, Correlations]:
    if x is not None:
        warn("x is ignored, as in R, because covmat is given. Pass one of the two.")
    if isinstance(covmat, Mapping):
        if "cov" not in covmat:
            raise PcastatError("The dict covmat lacks the key 'cov'. Add it, or pass the matrix.")
        covmat, n_obs = covmat["cov"], covmat.get("n_obs", covmat.get("n.obs", n_obs))
    return from_matrix(covmat, "covmat", n_obs)


def _scores(fit: Factors, rows: Rows, scoring: str) -> Any:
    regression = scoring == "regression"
    weights = fit.regressed(fit.rotated.loadings) if regression else fit.score_weights("bartlett")
    names = _labelled.numbered(_PREFIX, fit.count)
    return rows.labelled(fit.scores(rows.data.values, weights), names)


def _result(fit: Factors, data: Matrix, scores: Any, *, rotated: bool) -> Factanal:
    names = _labelled.numbered(_PREFIX, fit.count)
    statistic, freedom, pvalue = fit.test()
    factor_labels = None if data.columns is None else names
    return Factanal(
        loadings=_labelled.matrix(fit.rotated.loadings, data.columns, names),
        uniquenesses=_labelled.vector(fit.extracted.uniquenesses, data.columns),
        correlation=_labelled.matrix(fit.correlations.matrix, data.columns, data.columns),
        rotmat=read_only(fit.rotated.matrix) if rotated else None,
        factor_correlation=_labelled.matrix(fit.rotated.correlation, factor_labels, names),
        scores=scores,
        objective=fit.discrepancy,
        statistic=statistic,
        dof=freedom,
        pval=pvalue,
        factors=fit.count,
        n_obs=fit.correlations.n_obs,
        converged=fit.extracted.converged,
    )
