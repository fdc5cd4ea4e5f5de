"""The package's one way to scipy.linalg. Import it on use, as SciPy is slow to load.

SciPy brings a BLAS of its own. If that is loaded while BLAS is held to one thread, it escapes the
limit, and its threads contend with those that the limit made room for.
"""

from scipy.linalg import (
    bandwidth,
    eigh,
    eigh_tridiagonal,
    expm,
    fractional_matrix_power,
    issymmetric,
    lapack,
    qr,
    solve_triangular,
    svd,
)

from pcastat._core.parallel import extend_limit

__all__ = [
    "bandwidth",
    "eigh",
    "eigh_tridiagonal",
    "expm",
    "fractional_matrix_power",
    "issymmetric",
    "lapack",
    "qr",
    "solve_triangular",
    "svd",
]

extend_limit()
