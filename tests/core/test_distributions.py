"""Tails and quantiles against exact arithmetic, and against SciPy."""

import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

from pcastat._core.distributions import (
    chi_square_below,
    chi_square_quantile,
    chi_square_tail,
    digammas,
    f_quantile,
    f_tail,
    noncentral_chi_square_below,
    normal_tail,
    t_quantile,
)
from pcastat._core.roots import root_between
from pcastat._methods.factor.solver.indices import _noncentrality

STATISTICS = np.array([1e-20, 1e-4, 0.3, 0.97, 1, 1.1, 2, 3, 8, 100, 1e9])
CHANCES = [1e-30, 1e-9, 0.001, 0.05, 0.5, 0.7, 0.999, 1 - 1e-9]


@pytest.mark.parametrize("df1", [1, 2, 7, 60, 499])
@pytest.mark.parametrize("df2", [0.3, 1, 2, 8, 27.4, 500, 999, 3000])
def test_f_has_twelve_digits_far_into_the_tail(df1, df2):
    with mpmath.workdps(60):
        ends = (df2 / (df2 + df1 * mpmath.mpf(f)) for f in STATISTICS)
        expected = [float(mpmath.betainc(df2 / 2, df1 / 2, 0, x, regularized=True)) for x in ends]
    assert_allclose(f_tail(STATISTICS, df1, df2), expected, rtol=1e-12, atol=1e-280)


@pytest.mark.parametrize("df", [0.3, 1, 2, 7, 23.9, 24, 435, 5000.5, 200_000])
def test_chi_square_has_twelve_digits_in_both_tails(df):
    near = df + math.sqrt(2 * df) * np.array([-20, -5, -1, 0, 0.1, 1, 5, 30])
    for statistic in [*near[near > 0], df + 2, *(df * STATISTICS[:-1] if df < 500 else [])]:
        with mpmath.workdps(150):
            upper = mpmath.gammainc(df / 2, statistic / 2, regularized=True)
            lower = 1 - upper
            if statistic < df < 500:
                lower = mpmath.gammainc(df / 2, 0, statistic / 2, regularized=True)
        found = chi_square_below(statistic, df), chi_square_tail(statistic, df)
        assert_allclose(found, [float(lower), float(upper)], rtol=1e-12, atol=1e-130)


@pytest.mark.parametrize("df", [0.5, 1, 2, 9, 435, 200_000])
def test_chi_square_quantiles(df):
    found = [chi_square_quantile(chance, df) for chance in CHANCES]
    assert_allclose(found, special.chdtri(df, CHANCES), rtol=1e-12)


@pytest.mark.parametrize("df1", [1, 3, 60])
@pytest.mark.parametrize("df2", [0.7, 1, 8, 27.4, 900, 20_000])
def test_f_quantiles_have_the_chances_asked_for(df1, df2):
    for chance in CHANCES:
        with mpmath.workdps(60):
            end = df2 / (df2 + df1 * mpmath.mpf(f_quantile(chance, df1, df2)))
            found = mpmath.betainc(df2 / 2, df1 / 2, 0, end, regularized=True)
            assert abs(found - chance) < 2e-12 * min(chance, 1 - chance)


@pytest.mark.parametrize("df", [1, 2.5, 29, 5000])
def test_t_quantiles(df):
    def chance(t):
        return mpmath.betainc(df / 2, 0.5, 0, df / (df + mpmath.mpf(t) ** 2), regularized=True)

    for alpha in (1e-8, 0.01, 0.05, 0.5):
        found = t_quantile(df, alpha)
        with mpmath.workdps(60):
            assert chance(found * (1 + 1e-12)) < alpha < chance(found * (1 - 1e-12))


@pytest.mark.parametrize("df", [1, 13, 3000])
@pytest.mark.parametrize("noncentrality", [0, 1e-14, 0.4, 30, 170, 2000, 1e6])
def test_noncentral_chi_square(df, noncentrality):
    deviation = math.sqrt(2 * df + 4 * noncentrality)
    statistics = np.abs(df + noncentrality + deviation * np.array([-6, -1.6, 0, 1.6, 6]))
    found = [noncentral_chi_square_below(each, df, noncentrality) for each in statistics]
    assert_allclose(found, stats.ncx2.cdf(statistics, df, noncentrality), rtol=0, atol=1e-12)


@pytest.mark.parametrize("df", [1, 7, 400, 1_000_000])
@pytest.mark.parametrize("below", [0.05, 0.95])
def test_the_noncentrality_behind_rmseas_interval(df, below):
    for excess in (-1.6, -0.6, 0, 1.7, 4, 30, 3000):
        statistic = max(df + excess * math.sqrt(2 * df), 0)
        is_central = special.chdtr(df, statistic) <= below
        expected = 0 if is_central else special.chndtrinc(statistic, df, below)
        assert _noncentrality(statistic, df, below) == pytest.approx(expected, rel=1e-8)


def test_digammas():
    x = np.array([1e-6, 0.5, 1, 7.5, 12, 400, 1e9])
    assert_allclose(digammas(x), [special.digamma(x), special.polygamma(1, x)], rtol=1e-14)


def test_normal_tail():
    scores = np.array([-8, -1, 0, 2, 30])
    assert_allclose(list(map(normal_tail, scores)), special.ndtr(-scores), rtol=1e-12)


@pytest.mark.parametrize("df", [5, 5000])
def test_edges(df):
    assert_array_equal(f_tail(np.array([[0, np.inf, np.nan]]), 3, df), [[1, 0, np.nan]])
    assert np.isnan(f_tail(np.ones(2), 3, 0)).all()
    tails = [chi_square_tail(each, df) for each in (-1e-16, 0, 1e-320, 1e300, np.inf, np.nan)]
    assert_array_equal(tails, [1, 1, 1, 0, 0, np.nan])
    assert_array_equal([f_quantile(each, 3, df) for each in (0, 1, np.nan)], [np.inf, 0, np.nan])
    assert_array_equal([chi_square_quantile(each, df) for each in (0, 1)], [np.inf, 0])
    assert np.isnan([chi_square_tail(1, 0), chi_square_quantile(0.5, 0), t_quantile(0, 0.05)]).all()


@pytest.mark.parametrize(
    ("function", "root", "most_calls"),
    [
        (lambda x: x**3 - 2, 2 ** (1 / 3), 20),
        (lambda x: 1e-30 - math.exp(-x), 30 * math.log(10), 30),
        (lambda x: math.copysign(1, x - 0.3), 0.3, 65),
        (lambda x: (x - 1) ** 9, 1, 70),
        (lambda x: x - 100, 100, 2),
    ],
)
def test_roots_of_smooth_flat_and_broken_functions(function, root, most_calls):
    calls = []
    found = root_between(lambda x: calls.append(x) or function(x), -50, 100)
    assert found == pytest.approx(root, rel=4e-15)
    assert len(calls) <= most_calls


def test_a_root_needs_a_change_of_sign():
    with pytest.raises(ValueError, match="does not change sign"):
        root_between(math.exp, 0, 1)
