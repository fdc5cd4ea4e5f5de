"""The one rotation engine under every interface."""

from __future__ import annotations

from typing import Literal, NamedTuple

import numpy as np

from pcastat._core.arrays import EPSILON, Floats, column_norms
from pcastat._core.signs import column_signs
from pcastat._errors import warn
from pcastat._methods.factor.solver import oblique, orthomax
from pcastat._methods.factor.solver.orthomax import RotationSearch
from pcastat._phrase import Phrase

RotationMethod = Literal[
    "varimax",
    "quartimax",
    "equamax",
    "parsimax",
    "orthomax",
    "promax",
    "oblimin",
    "target",
    "oblique_target",
]
PromaxForm = Literal["r", "spss", "psych"]
Stopping = Literal["converged", "matlab", "r", "spss", "sklearn"]
Arrangement = Literal["sorted", "orthogonal", "none"]

OBLIQUE = ("promax", "oblimin", "oblique_target")
PROGRAMS = {"matlab": "MATLAB", "r": "R", "spss": "SPSS", "sklearn": "scikit-learn"}
# The tolerance and the most steps of each stopping rule.
_LIMITS = {
    "converged": (1e-11, 5000),
    "matlab": (EPSILON**0.5, 250),
    "r": (1e-5, 1000),
    "spss": (1e-4, 25),
    "sklearn": (1e-6, 100),
}


class Rotation(NamedTuple):
    """How loadings are rotated and reported. A dialect is one set of these values."""

    method: RotationMethod | None = "varimax"
    normalize: bool = True
    """Kaiser normalisation: rows count as having unit length. Targets ignore it."""
    stopping: Stopping = "converged"
    """The best of fixed starts, converged; or a program's own iteration from the identity."""
    arrangement: Arrangement = "sorted"
    """Order by sum of squares and make sums positive: last, before any oblique step, or never."""
    promax_form: PromaxForm = "r"
    """Whether rows have unit length in neither ("r"), the target ("spss") or both sides."""
    power: float = 4.0
    gamma: float | None = None
    """The weight of "orthomax" and of promax's first step (1), or oblimin's delta (0)."""
    target: Floats | None = None
    tolerance: float | None = None
    max_iter: int | None = None
    keeps_stall: bool = False
    """Whether to end where a program's orthomax stalls, in order to recognise its output."""


MATLAB_ROTATION = Rotation(stopping="matlab")
R_ROTATION = Rotation(stopping="r")
SPSS_ROTATION = Rotation(stopping="spss", arrangement="orthogonal", promax_form="spss")


class Rotated(NamedTuple):
    """loadings = unrotated @ matrix, and the factors' correlation is inv(matrix' matrix)."""

    loadings: Floats
    matrix: Floats
    correlation: Floats
    oblique: bool
    steps: int
    converged: bool

    @property
    def structure(self) -> Floats:
        """The correlations of variables with factors."""
        return self.loadings @ self.correlation


def rotate(unrotated: Floats, rotation: Rotation) -> Rotated:
    """Rotate loadings. Order and signs go into the matrix, from which all else is derived."""
    count = unrotated.shape[1]
    if rotation.method is None or (count < 2 and rotation.target is None) or not unrotated.any():
        return Rotated(unrotated.copy(), np.eye(count), np.eye(count), False, 0, True)
    size = column_norms(unrotated.T).max()
    loadings, is_oblique = unrotated / size, rotation.method in OBLIQUE
    if is_oblique:
        oblique.require_independent(
            loadings,
            Phrase("The factors' loadings are linearly dependent.", "各因子的载荷线性相关。"),
        )
    matrix, steps, converged = _search(loadings, rotation, size)
    if not converged:
        warn(
            Phrase(
                f"The {rotation.method} rotation did not converge in {steps} iterations, so the "
                "loadings are those of the last one. Allow more iterations, or use fewer factors.",
                f"{rotation.method} 旋转迭代 {steps} 次未收敛，现给出最后的载荷。请减少因子。",
            )
        )
    sorts = rotation.arrangement == "sorted"
    if rotation.arrangement == "orthogonal":
        sorts = not is_oblique
    if sorts and rotation.target is None:
        matrix = matrix @ arranging(loadings @ matrix)
    correlation = np.eye(count)
    if is_oblique:
        inverse = np.linalg.inv(matrix)
        correlation = inverse @ inverse.T
        np.fill_diagonal(correlation, 1.0)
    return Rotated(unrotated @ matrix, matrix, correlation, is_oblique, steps, converged)


def arranging(loadings: Floats) -> Floats:
    """Return the matrix that orders columns by sum of squares and makes their sums positive."""
    sums = (loadings * loadings).sum(axis=0)
    # Among factors of equal size, the one whose main variable comes first leads.
    leaders = np.abs(loadings).round(9).argmax(axis=0)
    order = np.lexsort((leaders, -(sums / (sums.max() or 1.0)).round(10)))
    return np.diag(column_signs(loadings, "sum"))[:, order]


def _search(loadings: Floats, rotation: Rotation, size: float) -> RotationSearch:
    if rotation.target is not None:
        if rotation.method == "target":
            limits = _limits(rotation._replace(stopping="converged"))
            return oblique.towards_orthogonal(loadings, rotation.target / size, *limits)
        return oblique.towards_oblique(loadings, rotation.target)
    weighted = _unit_rows(loadings) if rotation.normalize else loadings
    if rotation.method == "oblimin":
        return _oblimin(loadings, weighted, rotation)
    found = _orthomax(weighted, rotation)
    if rotation.method != "promax":
        return found
    matrix = found.matrix
    if rotation.arrangement == "orthogonal":
        matrix = matrix @ arranging(loadings @ matrix)
    return found._replace(matrix=matrix @ _promax(loadings @ matrix, rotation))


def _unit_rows(loadings: Floats) -> Floats:
    """Scale rows to unit length. A row of zeros, or of rounding noise, stays as it is."""
    lengths = column_norms(loadings.T)
    return loadings / np.where(lengths > 1e-12, lengths, 1.0)[:, None]


def _limits(rotation: Rotation) -> tuple[float, int]:
    tolerance, max_iter = _LIMITS[rotation.stopping]
    return rotation.tolerance or tolerance, rotation.max_iter or max_iter


def _orthomax_weight(rotation: Rotation, width: int, count: int) -> float:
    named = {
        "quartimax": 0.0,
        "varimax": 1.0,
        "equamax": count / 2,
        "parsimax": width * (count - 1) / (width + count - 2),
    }
    return named.get(str(rotation.method), 1.0 if rotation.gamma is None else rotation.gamma)


def _orthomax(loadings: Floats, rotation: Rotation) -> RotationSearch:
    gamma = _orthomax_weight(rotation, *loadings.shape)
    tolerance, max_iter = _limits(rotation)
    if rotation.stopping == "converged":
        start = orthomax.best_start(loadings, gamma)
        return orthomax.by_plane_angles(loadings, gamma, tolerance, max_iter, start)
    found = _as_the_program_does(loadings, gamma, rotation)
    cut_short = not found.converged and rotation.max_iter is not None
    is_final = cut_short or rotation.keeps_stall
    if is_final or not orthomax.is_stalled(loadings @ found.matrix, gamma, tolerance):
        return found
    _warn_of_stall(rotation, "maximum")
    return orthomax.by_plane_angles(loadings, gamma, *_LIMITS["converged"], found.matrix)


def _as_the_program_does(loadings: Floats, gamma: float, rotation: Rotation) -> RotationSearch:
    tolerance, max_iter = _limits(rotation)
    if rotation.stopping == "spss":
        return orthomax.by_plane_gains(loadings, gamma, tolerance, max_iter)
    if not 0 <= gamma <= 1:
        return orthomax.by_plane_angles(loadings, gamma, tolerance, max_iter)

    def settled(previous: float, total: float) -> bool:
        if rotation.stopping == "r":
            return total < previous * (1 + tolerance)
        return abs(total - previous) < tolerance * total

    return orthomax.by_svd_steps(loadings, gamma, settled, max_iter)


def _oblimin(loadings: Floats, weighted: Floats, rotation: Rotation) -> RotationSearch:
    delta = rotation.gamma or 0.0
    if rotation.stopping != "spss":
        return oblique.oblimin(weighted, delta, *_limits(rotation._replace(stopping="converged")))
    found = oblique.oblimin_by_planes(weighted, delta, *_limits(rotation))
    if not found.converged or not oblique.is_stalled(weighted, delta, found.matrix):
        return found
    _warn_of_stall(rotation, "minimum")
    best = oblique.oblimin(weighted, delta, *_LIMITS["converged"])
    return best._replace(matrix=best.matrix @ arranging(loadings @ best.matrix))


def _warn_of_stall(rotation: Rotation, optimum: str) -> None:
    program = PROGRAMS[rotation.stopping]
    warn(
        Phrase(
            f"{program}'s iteration stalls on these loadings, at a rotation that is no {optimum}. "
            f"pcastat went on to the {optimum}, so {program} would give different loadings.",
            f"{program} 的迭代在这组载荷上停滞，未达到最优。pcastat 已继续迭代至最优，因此 "
            f"{program} 给出的载荷会有不同。",
        )
    )


def _promax(loadings: Floats, rotation: Rotation) -> Floats:
    """Regress sign(L) |L|^power on orthogonally rotated loadings L."""
    shaped = loadings if rotation.promax_form == "r" else _unit_rows(loadings)
    # A column's scale does not matter, and a high power would underflow.
    target = np.sign(shaped) * (np.abs(shaped) / np.abs(shaped).max(axis=0)) ** rotation.power
    regressors = shaped if rotation.promax_form == "psych" else loadings
    return oblique.towards_oblique(regressors, target).matrix
