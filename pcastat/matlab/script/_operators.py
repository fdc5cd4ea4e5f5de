"""MATLAB's operators on 2-D ndarrays."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pcastat._errors import PcastatError, warn
from pcastat.matlab.script._data import (
    STRING,
    Data,
    as_data,
    dimensions,
    flat,
    numbers,
    texts,
    truths,
)

Operator = Callable[[Data, Data], Data]
EPS = np.finfo(float).eps


def expanding(operation: Callable[..., Any], read: Callable[[Data], Data] = numbers) -> Operator:
    """Apply an operation element by element, repeating any dimension of length 1."""

    def apply(left: Data, right: Data) -> Data:
        for m, n in zip(left.shape, right.shape, strict=True):
            if m != n and m != 1 and n != 1:
                sizes = f"{dimensions(left)} and {dimensions(right)}"
                raise PcastatError(f"The sizes {sizes} do not agree, element by element.")
        return np.asarray(operation(read(left), read(right)))

    return apply


def strings(data: Data) -> Data:
    """Convert to MATLAB's string class. A number keeps at least five digits."""
    if data.dtype.kind == "U":
        return np.array(texts(data), STRING)[:, None]
    words = texts(data) if data.dtype.kind in "TO" else [*map(_spelled, flat(data).tolist())]
    return np.array(words, STRING).reshape(data.shape, order="F")


def _spelled(value: float) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    digits = min(len(f"{abs(value):.0f}") + 4, 16)
    return f"{value:.{digits}g}".replace("nan", "NaN").replace("inf", "Inf")


def _also_of_strings(operation: np.ufunc) -> Operator:
    of_numbers, of_strings = expanding(operation), expanding(operation, np.asarray)

    def apply(left: Data, right: Data) -> Data:
        if "T" in (left.dtype.kind, right.dtype.kind):
            return of_strings(strings(left), strings(right))
        return of_numbers(left, right)

    return apply


def _real(data: Data) -> Data:
    return numbers(data).real


def _power(base: Data, exponent: Data) -> Any:
    if exponent.size == 1 and exponent.item() == 2:
        return base * base
    if np.isrealobj(exponent) and (base < 0).any() and ((base < 0) & (exponent % 1 > 0)).any():
        base = base.astype(complex)
    return base**exponent


times, rdivide, power = expanding(np.multiply), expanding(np.divide), expanding(_power)


def mtimes(left: Data, right: Data) -> Data:
    if left.size == 1 or right.size == 1:
        return times(left, right)
    if left.shape[1] != len(right):
        raise PcastatError(
            f"A {dimensions(left)} matrix cannot multiply a {dimensions(right)} one. "
            "Transpose one, or multiply element by element."
        )
    # A'A must come out exactly symmetric, for eig to treat it so; NumPy sees to that for a view.
    if left.shape == right.shape[::-1] and np.array_equal(left, right.T):
        left = right.T
    return np.asarray(numbers(left) @ numbers(right))


def mldivide(left: Data, right: Data) -> Data:
    """Solve left * x = right: exactly if `left` is square, and otherwise by least squares."""
    if left.size == 1:
        return rdivide(right, left)
    a, b = numbers(left), numbers(right)
    if len(a) != len(b):
        raise PcastatError(f"The sizes {dimensions(a)} and {dimensions(b)} make no linear system.")
    if a.size == 0 or not np.isfinite(a).all():
        return np.full((a.shape[1], b.shape[1]), np.nan if a.size else 0.0)
    if len(a) == a.shape[1]:
        return _solved(a, b)
    if np.linalg.matrix_rank(a) < a.shape[1]:
        return _basic_solution(a, b)
    q, r = np.linalg.qr(a)
    return np.asarray(np.linalg.solve(r, q.conj().T @ b))


def _solved(a: Data, b: Data) -> Data:
    if not np.linalg.cond(a, 1) < 1 / EPS:
        warn("The matrix is singular, or nearly: the result is rounding noise, in MATLAB too.")
    try:
        return np.asarray(np.linalg.solve(a, b))
    except np.linalg.LinAlgError:
        return np.full(b.shape, np.inf)


def _basic_solution(a: Data, b: Data) -> Data:
    """MATLAB gives zeros to the columns that pivoting leaves over, not the shortest solution."""
    from pcastat._core.scipy_linalg import qr

    q, r, order = qr(a, mode="economic", pivoting=True)
    rank = int((np.abs(np.diag(r)) > max(a.shape) * EPS * abs(r[0, 0])).sum())
    if rank < min(a.shape):
        warn(f"The matrix is rank deficient, with rank {rank}: dependent columns get zeros.")
    x = np.zeros((a.shape[1], b.shape[1]), np.result_type(a, b))
    x[order[:rank]] = np.linalg.solve(r[:rank, :rank], q[:, :rank].conj().T @ b)
    return x


def mrdivide(left: Data, right: Data) -> Data:
    return rdivide(left, right) if right.size == 1 else mldivide(right.T, left.T).T


def square(data: Data) -> Data:
    if len(data) != data.shape[1]:
        raise PcastatError(f"A square matrix is needed here, but this is {dimensions(data)}.")
    return numbers(data)


def inv(data: Data) -> Data:
    return mldivide(square(data), np.eye(len(data)))


def mpower(base: Data, exponent: Data) -> Data:
    if exponent.size != 1:
        raise PcastatError("A matrix as an exponent is not supported. Did you mean .^?")
    if base.size == 1:
        return power(base, exponent)
    if float(p := numbers(exponent).item()).is_integer():
        return np.linalg.matrix_power(inv(base) if p < 0 else square(base), abs(int(p)))
    from pcastat._core.scipy_linalg import fractional_matrix_power

    return as_data(fractional_matrix_power(square(base), p))


ARITHMETIC: dict[str, Operator] = {
    "add": _also_of_strings(np.add),
    "sub": expanding(np.subtract),
    "mul": times,
    "truediv": rdivide,
    "pow": power,
    "matmul": mtimes,
    "and": expanding(np.logical_and, truths),
    "or": expanding(np.logical_or, truths),
}
COMPARISONS: dict[str, Operator] = {
    "eq": _also_of_strings(np.equal),
    "ne": _also_of_strings(np.not_equal),
    "lt": expanding(np.less, _real),
    "le": expanding(np.less_equal, _real),
    "gt": expanding(np.greater, _real),
    "ge": expanding(np.greater_equal, _real),
}
