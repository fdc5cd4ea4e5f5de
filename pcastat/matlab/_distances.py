"""pdist and squareform. SciPy is imported on use."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from pcastat._core.arrays import Floats, require_square_fits
from pcastat._core.covariance import covariance
from pcastat._core.pairwise import present_moments
from pcastat._core.ranks import average_ranks
from pcastat._core.scaling import refuse_constant
from pcastat._errors import PcastatError
from pcastat._inputs.matrix import (
    Matrix,
    as_array,
    as_matrix,
    as_symmetric,
    as_vector,
    missing_cells,
)
from pcastat._inputs.options import as_number
from pcastat.matlab._calling import is_omitted, keyword, output_count

Distance = str | Callable[[Floats, Floats], Any]

_METRICS = (
    "euclidean",
    "squaredeuclidean",
    "seuclidean",
    "mahalanobis",
    "cityblock",
    "minkowski",
    "chebychev",
    "cosine",
    "correlation",
    "spearman",
    "hamming",
    "jaccard",
)
_IN_SCIPY = {"squaredeuclidean": "sqeuclidean", "chebychev": "chebyshev", "spearman": "correlation"}
_FEWER_ROWS = "Take a sample of the rows, or cluster them with kmeans."
_SINGULAR_EIGENVALUE = 1e-13
_ROUNDING = 1e-10


def pdist(
    X: Any, Distance: Distance = "euclidean", DistParameter: Any = None, *, nargout: int | None = 1
) -> Floats:
    """Return the distances between the rows of X, in the order (1, 2), (1, 3), ..., (2, 3), ...

    Distance is 'euclidean', 'squaredeuclidean', 'seuclidean', 'mahalanobis', 'cityblock',
    'minkowski', 'chebychev', 'cosine', 'correlation', 'spearman', 'hamming', 'jaccard', or a
    function of one row and a matrix of rows. DistParameter is the standard deviations for
    'seuclidean', the covariance for 'mahalanobis' or the exponent for 'minkowski'. A row with NaN
    is at the distance NaN from every other.

    >>> pdist([[0, 0], [3, 4], [0, 1]]).round(4)
    array([5.    , 1.    , 4.2426])
    """
    output_count(nargout, 1)
    metric = "" if callable(Distance) else metric_name(Distance)
    matrix = as_matrix(X, "X")
    rows = matrix.values
    require_square_fits(len(rows), _FEWER_ROWS)
    if callable(Distance):
        return _by_function(rows, Distance)
    gaps = missing_cells(matrix, "X")
    if not is_omitted(DistParameter) and metric not in ("seuclidean", "mahalanobis", "minkowski"):
        raise PcastatError(f"The distance {metric!r} takes no parameter. Remove it.")
    distances = _by_name(matrix, metric, None if is_omitted(DistParameter) else DistParameter)
    if gaps is not None:
        incomplete = np.asarray(gaps.any(axis=1))
        for i, later in enumerate(rows_of_pairs(distances)):
            later[incomplete[i + 1 :] | incomplete[i]] = np.nan
    return distances


def squareform(
    D: Any, direction: Literal["tomatrix", "tovector"] | None = None, *, nargout: int | None = 1
) -> Floats:
    """Turn `pdist`'s vector into a square matrix, or such a matrix into the vector.

    `direction` is 'tomatrix' or 'tovector', which settles what a single number is.

    >>> squareform([5, 1, 4])
    array([[0., 5., 1.],
           [5., 0., 4.],
           [1., 4., 0.]])
    """
    from scipy.spatial import distance

    output_count(nargout, 1)
    given = np.empty(0) if is_omitted(D) else as_array(D, "D")
    to_matrix = is_vector(given)
    if direction is not None:
        to_matrix = keyword(direction, ("tomatrix", "tovector"), "a direction") == "tomatrix"
    if not to_matrix:
        return lower_triangle(np.atleast_2d(given), "D")
    if not is_vector(given):
        raise PcastatError(f"D has shape {given.shape}, but 'tomatrix' needs a vector from pdist.")
    point_count(given.size, "D")
    # SciPy would copy a view.
    return distance.squareform(given if given.ndim == 1 else given.ravel(), checks=False)


def metric_name(name: object) -> str:
    """Return the distance that a word names, also in silhouette's and SciPy's spellings."""
    others = {"sqeuclidean": "squaredeuclidean", "chebyshev": "chebychev"}
    if isinstance(name, str) and name.lower().startswith(("sqe", "chebys")):
        return others[keyword(name, others, "a distance")]
    return keyword(name, _METRICS, "a distance")


def is_vector(array: Floats) -> bool:
    return array.ndim < 2 or 1 in array.shape


def point_count(pairs: int, name: str) -> int:
    """Return the number of points that have so many distances between them."""
    count = (1 + math.isqrt(1 + 8 * pairs)) // 2
    if count * (count - 1) != 2 * pairs:
        raise PcastatError(
            f"{name} has {pairs} values, but n points have n(n - 1)/2 distances. Pass the output "
            "of pdist; if these are data, pass them as a column."
        )
    require_square_fits(count, _FEWER_ROWS)
    return count


def rows_of_pairs(distances: Floats) -> list[Floats]:
    """Return views of pdist's vector: for each point, its distances to the later ones."""
    lengths = np.arange(point_count(len(distances), "D") - 1, 1, -1)
    return np.split(distances, lengths.cumsum())


def require_distances(distances: Floats, name: str) -> None:
    """Refuse distances that are negative, infinite or NaN."""
    lowest, highest = distances.min(), distances.max()
    if not (lowest >= -_ROUNDING * highest and highest < math.inf):
        found = lowest if lowest < 0 else highest
        raise PcastatError(
            f"{name} holds the distance {found:g}, but distances are finite and not negative. "
            "Correct it; a NaN comes from a row of the data with a gap."
        )


def lower_triangle(square: Floats, name: str) -> Floats:
    """Return a distance matrix in pdist's order, or say why it is no distance matrix."""
    from scipy.spatial.distance import squareform as condensed

    from pcastat._core.scipy_linalg import issymmetric

    if square.shape[0] != square.shape[1]:
        raise PcastatError(
            f"{name} has shape {square.shape}, but a distance matrix is square. If these are "
            f"data, pass pdist({name})."
        )
    require_square_fits(len(square), _FEWER_ROWS)
    if square.diagonal().any() or not issymmetric(square):
        _require_nearly_distances(square, name)
        square = square.T
    return condensed(square, checks=False)


def _require_nearly_distances(square: Floats, name: str) -> None:
    tolerance = _ROUNDING * np.abs(square).max(initial=0.0, where=np.isfinite(square))
    if not (np.abs(square.diagonal()) <= tolerance).all():
        raise PcastatError(
            f"{name} is no distance matrix: its diagonal is not zero. If these are data, pass "
            f"pdist({name}); if they are correlations, pass 1 - {name}."
        )
    mirrored = np.isclose(square, square.T, rtol=0, atol=tolerance, equal_nan=True)
    if not mirrored.all():
        i, j = np.argwhere(~mirrored)[0]
        raise PcastatError(
            f"{name} is not symmetric: row {i + 1}, column {j + 1} holds {square[i, j]:g} and its "
            f"mirror {square[j, i]:g}. Correct it; if one triangle is empty, add the transpose."
        )


def _by_function(rows: Floats, function: Callable[[Floats, Floats], Any]) -> Floats:
    parts = [np.ravel(function(rows[i], rows[i + 1 :])) for i in range(len(rows) - 1)]
    if [len(part) for part in parts] != list(range(len(rows) - 1, 0, -1)):
        raise PcastatError(
            "The distance function must take one row and a matrix of rows, and return one "
            "distance for each row of the matrix."
        )
    return np.concatenate([np.empty(0), *parts])


def _by_name(matrix: Matrix, metric: str, parameter: Any) -> Floats:
    from scipy.spatial import distance

    rows, measure = matrix.values, distance.pdist
    if len(rows) < 2:
        return np.empty(0)
    if metric == "seuclidean":
        return measure(rows / _deviations(matrix, parameter))
    if metric == "mahalanobis":
        return measure(_whitened(matrix, parameter))
    if metric == "minkowski":
        power = 2 if parameter is None else parameter
        return measure(rows, "minkowski", p=power if power == math.inf else as_number(power, "P"))
    if metric == "jaccard":
        # SciPy's jaccard reads every value as true or false, so that 1 and 2 would not differ.
        differing = measure(rows, "hamming")
        both_zero = measure(np.where(rows == 0, np.nan, rows), "hamming") - differing
        with np.errstate(invalid="ignore"):
            return differing / (1 - both_zero)
    if metric in ("cosine", "correlation", "spearman"):
        _require_directions(rows, metric)
    name: Any = _IN_SCIPY.get(metric, metric)
    return measure(average_ranks(rows.T).T if metric == "spearman" else rows, name)


def _require_directions(rows: Floats, metric: str) -> None:
    flat = (rows == (0 if metric == "cosine" else rows[:, :1])).all(axis=1)
    if flat.any():
        raise PcastatError(
            f"Row {flat.argmax() + 1} of X is {'all zeros' if metric == 'cosine' else 'constant'}, "
            f"so it has no {metric} distance. Remove it, or choose another distance."
        )


def _deviations(matrix: Matrix, given: Any) -> Floats:
    if given is None:
        _, norms, counts = present_moments(matrix.values)
        refuse_constant(norms, matrix.names)
        return norms / np.sqrt(np.maximum(counts - 1, 1))
    deviations = as_vector(given, "DistParameter", matrix.values.shape[1], "column")
    if deviations.min() <= 0:
        raise PcastatError(f"DistParameter holds {deviations.min():g}. Pass positive deviations.")
    return deviations


def _whitened(matrix: Matrix, given: Any) -> Floats:
    rows, width = matrix.values, matrix.values.shape[1]
    if given is None:
        complete = rows[~np.isnan(rows).any(axis=1)]
        given = (
            covariance(complete, len(complete) - 1)
            if len(complete) > 1
            else np.zeros((width, width))
        )
    products = as_symmetric(given, "The covariance").values
    if len(products) != width:
        raise PcastatError(f"The covariance has {len(products)} columns and X {width}. Match them.")
    if products.diagonal().min() > 0:
        scale = np.sqrt(products.diagonal())
        values, axes = np.linalg.eigh(products / scale / scale[:, None])
        if values[0] > _SINGULAR_EIGENVALUE:
            whitened: Floats = (rows - np.fmin.reduce(rows)) / scale @ (axes / np.sqrt(values))
            return whitened
    raise PcastatError(
        "The Mahalanobis distance needs a positive definite covariance. Remove columns that are "
        "constant or combinations of others, and have more complete rows than columns."
    )
