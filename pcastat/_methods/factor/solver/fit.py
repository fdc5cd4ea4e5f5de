"""A fitted factor model, and what follows from it: scores, residuals and the test of fit."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from pcastat._core.arrays import Floats, column_norms, ones_for_zeros
from pcastat._core.correlations import Correlations
from pcastat._core.distributions import chi_square_tail
from pcastat._core.inference import determinant_pvalue
from pcastat._core.projection import project
from pcastat._methods.factor.solver.extraction import Extracted, Extraction, extract, model_df
from pcastat._methods.factor.solver.rotation import Rotated, Rotation, rotate
from pcastat._methods.factor.solver.uniqueness import Likelihood

ScoreMethod = Literal["regression", "bartlett", "anderson_rubin"]

_MOST_FORMED = 500


class FitTest(NamedTuple):
    """The likelihood-ratio test that the factors suffice. None marks what is not defined."""

    statistic: float | None
    df: int
    pvalue: float | None


@dataclass(frozen=True, eq=False)
class Factors:
    """Extracted and rotated factors of some correlations."""

    correlations: Correlations
    extracted: Extracted
    rotated: Rotated

    @property
    def count(self) -> int:
        return int(self.extracted.loadings.shape[1])

    @property
    def variances(self) -> Floats:
        """diag(Phi L'L): each factor's part of the communalities, correlated or not."""
        return np.asarray(np.einsum("ij,ij->j", self.rotated.loadings, self.rotated.structure))

    @property
    def residuals(self) -> Floats:
        """Observed less reproduced correlations, with zeros on the diagonal."""
        loadings = self.extracted.loadings
        residuals = self.correlations.matrix - loadings @ loadings.T
        np.fill_diagonal(residuals, 0.0)
        return residuals

    @property
    def rmsr(self) -> float:
        fit, width, found = self.correlations.fit, self.correlations.width, self.extracted
        if width <= _MOST_FORMED:
            squares = float(np.square(self.residuals).sum())
        else:
            # |R - LL'|^2 expands into products that are no larger than the loadings.
            cross, gram = self._spread(found.loadings), found.loadings.T @ found.loadings
            whole = (
                fit.variances @ fit.variances - 2 * np.square(cross).sum() + np.square(gram).sum()
            )
            squares = max(float(whole - np.square(1 - found.communalities).sum()), 0.0)
        return math.sqrt(squares / (width * (width - 1)))

    @property
    def discrepancy(self) -> float:
        """log|Sigma| - log|R| + trace(R inv(Sigma)) - p: NaN where either matrix is singular."""
        found, correlations = self.extracted, self.correlations
        if found.method == "ml":
            return found.misfit
        if not correlations.invertible:
            return math.nan
        implied = found.loadings @ found.loadings.T + np.diag(found.uniquenesses)
        ratios = np.linalg.eigvalsh(correlations.whitening.T @ implied @ correlations.whitening)
        return float((np.log(ratios) + 1 / ratios - 1).sum()) if ratios[0] > 0 else math.nan

    @property
    def empty_discrepancy(self) -> float:
        """The part of ML's discrepancy from the eigenvalues, below 1, of the empty factors."""
        if self.extracted.loadings.any(axis=0).all():
            return 0.0
        misfit = Likelihood(self.correlations, self.count, 0.0)
        return misfit.of_empty_factors(misfit.at(self.extracted.uniquenesses))

    @property
    def bartlett_multiplier(self) -> float:
        """n - 1 - (2p + 5) / 6 - 2k / 3, which turns the discrepancy into a chi-square."""
        width, n_obs = self.correlations.width, self.correlations.n_obs or math.nan
        return n_obs - 1 - (2 * width + 5) / 6 - 2 * self.count / 3

    def test(self) -> FitTest:
        """Return the test by the chi-square distribution, after ML with n known."""
        width, n_obs = self.correlations.width, self.correlations.n_obs
        df = model_df(width, self.count)
        if self.extracted.method != "ml" or n_obs is None or df <= 0:
            return FitTest(None, df, None)
        statistic = self.bartlett_multiplier * self.discrepancy
        return FitTest(statistic, df, chi_square_tail(statistic, df))

    def calibrated_test(self) -> FitTest:
        """Return the test with a p value that holds its level when rows are few.

        The statistic behaves like that of sphericity for p - k variables and n - k rows.
        """
        test, n_obs = self.test(), self.correlations.n_obs
        if test.statistic is None or n_obs is None:
            return test
        width, n_obs = self.correlations.width - self.count, n_obs - self.count
        return test._replace(pvalue=determinant_pvalue(test.statistic, test.df, width, n_obs))

    def score_weights(self, method: ScoreMethod) -> Floats:
        """Return W, by which standardised rows are multiplied to give factor scores."""
        if method == "regression":
            return self.regressed(self.rotated.structure)
        pattern = self.rotated.loadings
        # Components are exact combinations of the variables, so no variable is given more weight.
        roots = np.ones((len(pattern), 1))
        if self.extracted.method != "pc":
            roots = np.sqrt(self.extracted.uniquenesses)[:, None]
        if method == "bartlett":
            return np.asarray(np.linalg.pinv(pattern / roots, 1e-7).T / roots)
        return self.uncorrelated(pattern / (roots * roots))

    def uncorrelated(self, weights: Floats) -> Floats:
        """Return the nearest weights whose scores are uncorrelated, with variance 1."""
        _, values, right = np.linalg.svd(self._spread(weights), full_matrices=False)
        real = values > 1e-10 * values[0]
        return np.asarray(weights @ (right[real].T / values[real]) @ right[real])

    def regressed(self, covariances: Floats) -> Floats:
        """Return inv(R) @ covariances: the weights that predict what has those covariances."""
        whitening = self.correlations.whitening
        return whitening @ (whitening.T @ covariances)

    def scores(self, rows: Floats, weights: Floats) -> Floats:
        """Standardise rows as the fitted ones were, and weight them."""
        fit = self.correlations.fit
        assert fit.scale is not None
        return project(rows, fit.center, weights / fit.scale[:, None])

    def score_correlations(self, first: Floats, second: Floats) -> Floats:
        """Return the correlation of each score from `first` weights with its like from `second`."""
        return congruence(self._spread(first), self._spread(second))

    def _spread(self, weights: Floats) -> Floats:
        """Return S with S'S the covariance of the scores."""
        return self.correlations.fit.loadings.T @ weights


def fit_factors(
    correlations: Correlations, count: int, extraction: Extraction, rotation: Rotation
) -> Factors:
    """Extract factors and rotate them."""
    extracted = extract(correlations, count, extraction)
    return Factors(correlations, extracted, rotate(extracted.loadings, rotation))


def congruence(first: Floats, second: Floats) -> Floats:
    """Return Tucker's coefficient, the cosine, of each column with its like in the other matrix."""
    lengths = ones_for_zeros(column_norms(first) * column_norms(second))
    return np.asarray(np.clip(np.einsum("ij,ij->j", first, second) / lengths, -1.0, 1.0))
