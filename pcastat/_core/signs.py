"""Sign rules. An axis and its negative are equally right; each program picks one in its own way."""

from __future__ import annotations

import numpy as np

from pcastat._core.arrays import EPSILON, Floats
from pcastat._core.conventions import SignRule
from pcastat._core.parallel import one_blas_thread

# Entries closer than this are tied, so that rounding never decides a sign.
SIGN_TIE = 1e-9
# Past this many singular values, gesdd divides and conquers.
_UNDIVIDED = 25


def column_signs(matrix: Floats, rule: SignRule) -> Floats:
    """Return the +1 or -1 by which to multiply each column.

    - "largest": the entry of largest magnitude is positive; among tied entries, the first.
    - "sum": the sum is positive; a column that sums to zero follows "largest".
    - "first": the first entry that is not zero is positive.
    """
    if rule == "first":
        sizes = np.abs(matrix)
        return _sign_of_first(matrix, sizes > SIGN_TIE * sizes.max(axis=0))
    signs = _largest_positive(matrix)
    if rule == "sum":
        sums = matrix.sum(axis=0)
        decided = np.abs(sums) > SIGN_TIE * np.abs(matrix).sum(axis=0)
        signs[decided] = np.sign(sums[decided])
    return signs


def _largest_positive(matrix: Floats) -> Floats:
    top = np.maximum.reduce(matrix)
    balance = top + np.minimum.reduce(matrix)
    signs: Floats = np.copysign(1.0, balance)
    tied = np.abs(balance) <= SIGN_TIE * top
    if np.count_nonzero(tied):
        columns = matrix[:, tied]
        signs[tied] = _sign_of_first(columns, np.abs(columns) >= (1 - 2 * SIGN_TIE) * top[tied])
    return signs


def _sign_of_first(matrix: Floats, eligible: Floats) -> Floats:
    return np.where(matrix[eligible.argmax(axis=0), np.arange(matrix.shape[1])] < 0, -1.0, 1.0)


def svd_as_in_r(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """Run gesdd with the signs that R's has. NumPy 2.6's divides and conquers to other signs."""
    if min(matrix.shape) <= _UNDIVIDED:
        return np.linalg.svd(matrix, full_matrices=False)
    from pcastat._core.scipy_linalg import svd

    with one_blas_thread(min(matrix.shape)):
        return svd(matrix, full_matrices=False, check_finite=False)


def lapack_signs(top: Floats, values: Floats, vectors: Floats, *, transposed: bool) -> Floats:
    """Return the signs that gesdd would give the right singular `vectors` of a tall matrix.

    gesdd starts a tall matrix with a Householder QR, whose result depends only on the `top` square
    block and on the cross product. A matrix of twice that block's height which shares both
    therefore gets the same signs. With `transposed`, gesdd is given the wide transpose.
    """
    real = values > EPSILON * len(values) * values[0]
    if not real.any():
        return np.ones(len(values))
    unit_top = top @ vectors[:, real] / values[real]
    shares, rotation = np.linalg.eigh(np.eye(unit_top.shape[1]) - unit_top.T @ unit_top)
    rest = (rotation * np.sqrt(np.maximum(shares, 0.0))).T @ (vectors[:, real] * values[real]).T
    stand_in = np.vstack([top, rest, np.zeros((len(top) - len(rest), top.shape[1]))])
    reference = svd_as_in_r(stand_in.T)[0] if transposed else svd_as_in_r(stand_in)[2].T
    signs: Floats = np.copysign(1.0, np.einsum("ij,ij->j", reference, vectors))
    return signs
