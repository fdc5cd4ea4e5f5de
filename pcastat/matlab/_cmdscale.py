"""cmdscale. SciPy is imported on use."""

from __future__ import annotations

from typing import Any

import numpy as np

from pcastat._core.arrays import EPSILON, Floats
from pcastat._core.signs import column_signs
from pcastat._errors import PcastatError
from pcastat._inputs.matrix import as_array
from pcastat._inputs.options import as_count
from pcastat.matlab._calling import is_omitted, output_count, outputs
from pcastat.matlab._distances import is_vector, lower_triangle, require_distances, squareform

_NEGLIGIBLE_SHARE = EPSILON**0.75


def cmdscale(D: Any, p: int | None = None, *, nargout: int | None = 1) -> Any:
    """Classical multidimensional scaling: points Y with the distances D, and the eigenvalues e.

    D is a distance matrix, the output of `pdist`, or a matrix of similarities S with ones on its
    diagonal, which stands for sqrt(1 - S). e holds the eigenvalues of the doubly centred -D^2 / 2
    in descending order, or the first p. Y has a column for each positive one, whose entry of
    largest magnitude is positive. Large negative eigenvalues show that D is not Euclidean.

    >>> cmdscale([[0, 3, 4], [3, 0, 1], [4, 1, 0]]).round(4)
    array([[ 2.3333],
           [-0.6667],
           [-1.6667]])
    """
    from pcastat._core.scipy_linalg import eigh

    count = output_count(nargout, 2)
    products = squareform(-np.square(_distances(D)) / 2)
    size = len(products)
    kept = size if is_omitted(p) else as_count(p, "p", 1, size)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    if kept < size:
        values, vectors = eigh(products, subset_by_index=(size - kept, size - 1))
    else:
        values, vectors = np.linalg.eigh(products)
    values, vectors = values[::-1], vectors[:, ::-1]
    positive = values > _NEGLIGIBLE_SHARE * np.abs(values).max()
    if not positive.any():
        return outputs((np.zeros((size, 1)), values), count)
    points = vectors[:, positive] * np.sqrt(values[positive])
    return outputs((points * column_signs(points, "largest"), values), count)


def _distances(D: Any) -> Floats:
    given = as_array(D, "D")
    if is_vector(given):
        distances = given.ravel()
    elif np.allclose(given.diagonal(), 1, rtol=0, atol=1e-10):
        distances = 1 - lower_triangle(given - np.eye(*given.shape), "D")
        if (distances < -1e-10).any():
            raise PcastatError(
                "D has ones on its diagonal, as similarities do, but holds values above 1. "
                "Pass distances, with zeros on the diagonal."
            )
        distances = np.sqrt(np.maximum(distances, 0.0))
    else:
        distances = lower_triangle(given, "D")
    require_distances(distances, "D")
    return distances
