"""Tails and quantiles of the distributions that commands need.

Importing scipy.special takes longer than all the rest of a command on a small table. These keep
12 digits or more, far into the tails.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

import numpy as np

from pcastat._core.arrays import EPSILON, Floats
from pcastat._core.roots import root_between

# With more degrees of freedom than this, the continued fraction of F loses digits.
_SMALL_SAMPLE = 1_000
# The Bernoulli numbers B2, B4, ..., in whose series log Γ and its derivatives are exact from 12 up.
_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}
_ASYMPTOTIC = 12
_LOG_OF_LARGEST = 690.0


def normal_tail(score: float) -> float:
    """Return the chance that a standard normal variable exceeds the score."""
    return math.erfc(score / math.sqrt(2)) / 2


def chi_square_tail(statistic: float, df: float) -> float:
    """Return the chance that chi-square exceeds the statistic. `df` need not be whole."""
    return _gamma_tails(statistic / 2, df / 2)[1]


def chi_square_below(statistic: float, df: float) -> float:
    """Return the chance that chi-square stays below the statistic."""
    return _gamma_tails(statistic / 2, df / 2)[0]


@lru_cache(maxsize=256)
def chi_square_quantile(above: float, df: float) -> float:
    """Return what chi-square exceeds with this chance."""
    return df * _quantile(lambda ratio: _gamma_tails(ratio * df / 2, df / 2), above)


def noncentral_chi_square_below(statistic: float, df: float, noncentrality: float) -> float:
    """Return the chance of less than the statistic, to 12 decimals.

    The distribution is that of chi-square on df + 2j, where j is Poisson(noncentrality / 2).
    """
    if min(statistic, noncentrality) <= 0:
        return chi_square_below(statistic, df)
    mean, x = noncentrality / 2, statistic / 2
    reach = 9 * math.sqrt(mean) + 20
    counts = np.arange(max(math.floor(mean - reach), 0), mean + reach)
    weights = np.exp(np.append(0, np.log(mean / counts[1:])).cumsum())
    shapes = df / 2 + counts
    # From one shape to the next, the chance falls by x^shape e^-x / Γ(shape + 1).
    first = float(shapes[0])
    falls = np.exp(_log_gamma_front(x, first) - math.log(x) + np.log(x / shapes).cumsum())
    chances = _gamma_tails(x, first)[0] - np.append(0, falls[:-1].cumsum())
    return max(float(weights @ chances / weights.sum()), 0.0)


def beta_tail(share: float, a: float, b: float) -> float:
    """Return the chance that Beta(a, b) exceeds the share. Rounding may have taken that past 1."""
    return 0.0 if share >= 1 else _beta_tails(share / (1 - share), b, a)[1]


def f_tail(statistics: Floats, df1: float, df2: float) -> Floats:
    """Return the chance that F(df1, df2) exceeds each statistic: NaN with no freedom."""
    if min(df1, df2) <= 0:
        return np.full(np.shape(statistics), np.nan)
    if df1 + df2 > _SMALL_SAMPLE:
        return _large_sample_f_tail(statistics, df1, df2)
    odds = (df1 * f / df2 for f in np.ravel(statistics).tolist())
    return np.reshape([_beta_tails(o, df2 / 2, df1 / 2)[1] for o in odds], np.shape(statistics))


def _large_sample_f_tail(statistics: Floats, df1: float, df2: float) -> Floats:
    """Start from the smaller of the two shares. SciPy 1.13's fdtrc loses digits."""
    from scipy.special import betainc, betaincc

    with np.errstate(divide="ignore", over="ignore"):
        odds = np.asarray(statistics) * (df1 / df2)
        share, rest = 1 / (1 + 1 / odds), 1 / (1 + odds)
    return np.where(odds < 1, betaincc(df1 / 2, df2 / 2, share), betainc(df2 / 2, df1 / 2, rest))


@lru_cache(maxsize=256)
def f_quantile(above: float, df1: float, df2: float) -> float:
    """Return what F(df1, df2) exceeds with this chance: NaN with no freedom."""
    if not (df1 > 0 and df2 > 0):
        return math.nan
    a, b = float(df2) / 2, float(df1) / 2
    if df1 + df2 > _SMALL_SAMPLE:
        from scipy.special import betainccinv, betaincinv

        with np.errstate(divide="ignore"):
            return float(a / b * betainccinv(b, a, above) / betaincinv(a, b, above))
    return _quantile(lambda f: _beta_tails(f * b / a, a, b), above)


def t_quantile(df: float, alpha: float) -> float:
    """Return how many standard errors a two-sided interval reaches: NaN with no freedom."""
    return math.sqrt(f_quantile(alpha, 1, df))


def digammas(x: Floats) -> tuple[Floats, Floats]:
    """Return the first and the second derivative of log Γ at positive numbers."""
    steps, far = 1 / np.add.outer(x, np.arange(_ASYMPTOTIC)), x + _ASYMPTOTIC
    first = np.log(far) - 0.5 / far - sum(b / k * far**-k for k, b in _BERNOULLI.items())
    second = (1 + 0.5 / far + sum(b * far**-k for k, b in _BERNOULLI.items())) / far
    return first - steps.sum(axis=-1), second + np.square(steps).sum(axis=-1)


def _quantile(tails: Callable[[float], tuple[float, float]], above: float) -> float:
    """Invert the chances below and above of a variable near 1, by the smaller of the two."""

    def excess(log: float) -> float:
        lower, upper = tails(math.exp(log))
        return upper - above if above <= 0.5 else (1 - above) - lower

    if math.isnan(excess(0.0)):
        return math.nan
    way = 1.0 if excess(0.0) > 0 else -1.0
    near, far = 0.0, way
    while way * excess(far) >= 0:
        if abs(far) == _LOG_OF_LARGEST:
            return math.exp(way * math.inf)
        near, far = far, way * min(2 * abs(far), _LOG_OF_LARGEST)
    return math.exp(root_between(excess, near, far))


def _gamma_tails(x: float, shape: float) -> tuple[float, float]:
    """Return the chances that a gamma variable lies below and above x."""
    x, shape = float(x), float(shape)
    if math.isnan(x) or not 0 < shape < math.inf:
        return math.nan, math.nan
    if x <= 0 or x == math.inf:
        return float(x > 0), float(x <= 0)
    front = math.exp(_log_gamma_front(x, shape))
    if x < shape + 1:
        lower = front * _gamma_series(x, shape)
        return lower, 1 - lower
    excess = x - shape + 1
    steps = ((k * (shape - k), excess + 2 * k) for k in itertools.count(1))
    upper = front / _fraction(excess, steps)
    return 1 - upper, upper


def _gamma_series(x: float, shape: float) -> float:
    """Return the sum over k of x^k / (shape (shape + 1) ... (shape + k))."""
    total = term = 1 / shape
    while term > EPSILON * total / 4:
        shape += 1
        term *= x / shape
        total += term
    return total


def _log_gamma_front(x: float, shape: float) -> float:
    """Return the log of x^shape e^-x / Γ(shape), without subtracting large numbers."""
    if shape < _ASYMPTOTIC:
        return shape * math.log(x) - x - math.lgamma(shape)
    excess = (x - shape) / shape
    log_ratio = math.log1p(excess) if excess > -0.5 else math.log(x) - math.log(shape)
    stirling = sum(b / (k * (k - 1)) * shape ** (1 - k) for k, b in _BERNOULLI.items())
    return shape * (log_ratio - excess) + math.log(shape / math.tau) / 2 - stirling


def _beta_tails(odds: float, a: float, b: float) -> tuple[float, float]:
    """Return 1 - I and I, the incomplete beta ratio I_x(a, b) at x = 1 / (1 + odds)."""
    if math.isnan(odds):
        return math.nan, math.nan
    if odds == 0 or odds == math.inf:
        return float(odds > 0), float(odds == 0)
    x, total = 1 / (1 + odds), a + b
    powers = _log_gamma_front(total * x, a) + _log_gamma_front(total * (odds * x), b)
    front = math.exp(powers - _log_gamma_front(total, total))
    if x < (a + 1) / (total + 2):
        ratio = front / (a * _fraction(1.0, _beta_steps(x, a, b)))
        return 1 - ratio, ratio
    rest = front / (b * _fraction(1.0, _beta_steps(odds * x, b, a)))
    return rest, 1 - rest


def _beta_steps(x: float, a: float, b: float) -> Iterator[tuple[float, float]]:
    """Yield the steps of the beta ratio's fraction, which converges fast below the mean."""
    for step in itertools.count(1):
        m = step // 2
        top = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        yield x * top / ((a + step - 1) * (a + step)), 1.0


def _fraction(first: float, steps: Iterable[tuple[float, float]]) -> float:
    """Evaluate first + a1 / (b1 + a2 / (b2 + ...)) from the steps (a, b), by Lentz's method."""
    value, numerators, denominators = first, first, 0.0
    for top, bottom in steps:
        numerators, denominators = bottom + top / numerators, 1 / (bottom + top * denominators)
        value *= numerators * denominators
        if not abs(numerators * denominators - 1) > 4 * EPSILON:
            break
    return value
