"""The leading eigenpairs of many symmetric matrices of moderate size."""

from __future__ import annotations

from importlib import import_module

import numpy as np

from pcastat._core.arrays import Floats

# Finding only a few vectors takes a third of the time, on a side of at least this length.
_SHORTEST_SIDE, _ROWS_A_VECTOR = 150, 10
# SciPy's LAPACK runs on one Python thread at a time, and NumPy's on all at once.
_MOST_THREADS = 2
_WORK_COLUMNS = 16


def load_lapack(side: int) -> None:
    """Load SciPy before work is shared out, as a worker cannot bring its BLAS under the limit."""
    if side >= _SHORTEST_SIDE:
        import_module("pcastat._core.scipy_linalg")


def leading_eigenpairs(matrices: Floats, count: int, threads: int) -> tuple[Floats, Floats]:
    """Return up to `count` values of each matrix, descending, and their vectors as columns.

    `threads` is the number that make such calls side by side.
    """
    if threads > _MOST_THREADS or matrices.shape[1] < max(_SHORTEST_SIDE, _ROWS_A_VECTOR * count):
        values, vectors = np.linalg.eigh(matrices)
    else:
        pairs = [_last_pairs(matrix, count) for matrix in matrices]
        values, vectors = (np.array(part) for part in zip(*pairs, strict=True))
    return values[:, ::-1][:, :count], vectors[:, :, ::-1][:, :, :count]


def _last_pairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Reduce to a tridiagonal matrix, take its largest pairs, and reflect their vectors back."""
    from pcastat._core.scipy_linalg import eigh_tridiagonal, lapack

    side = len(matrix)
    packed, diagonal, beside, sizes, _ = lapack.dsytrd(matrix.T, 1, _WORK_COLUMNS * side)
    values, vectors = eigh_tridiagonal(
        diagonal, beside, select="i", select_range=(side - count, side - 1), lapack_driver="stemr"
    )
    vectors[1:] = lapack.dormqr("L", "N", packed[1:, :-1], sizes, vectors[1:], count)[0]
    return np.asarray(values), np.asarray(vectors)
