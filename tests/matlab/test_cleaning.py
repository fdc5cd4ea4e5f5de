"""normalize, mapminmax, isoutlier and fillmissing, against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from pcastat import PcastatError
from pcastat.matlab import fillmissing, isoutlier, mapminmax, normalize
from tests.support import correlated

NAN = np.nan
X = correlated(22, 3) + 5
X[4, 1] = NAN
MEAN, STD, MEDIAN = np.nanmean(X, 0), np.nanstd(X, 0, ddof=1), np.nanmedian(X, 0)
MAD = np.nanmedian(np.abs(X - MEDIAN), 0)
Q1, Q3 = np.nanpercentile(X, [25, 75], 0, method="hazen")
LOW, SPAN = np.nanmin(X, 0), np.nanmax(X, 0) - np.nanmin(X, 0)


@pytest.mark.parametrize(
    ("words", "center", "scale"),
    [
        ((), MEAN, STD),
        (("zscore", "robust"), MEDIAN, MAD),
        (("robust",), MEDIAN, MAD),
        (("range",), LOW, SPAN),
        (("range", [-1, 1]), LOW + SPAN / 2, SPAN / 2),
        (("center",), MEAN, 1),
        (("scale",), 0, STD),
        (("scale", "first"), 0, X[0]),
        (("center", "scale"), MEAN, STD),
        (("Scale", "iqr", "center", "med"), MEDIAN, Q3 - Q1),
        (("center", [1, 2, 3], "scale", 2), [1, 2, 3], 2),
        (("norm",), 0, np.sqrt(np.nansum(X**2, 0))),
        (("norm", 1), 0, np.nansum(np.abs(X), 0)),
        (("norm", np.inf), 0, np.nanmax(np.abs(X), 0)),
        (("norm", "Inf"), 0, np.nanmax(np.abs(X), 0)),
        (("medianiqr",), MEDIAN, Q3 - Q1),
    ],
)
def test_normalize(words, center, scale):
    N, C, S = normalize(X, *words, nargout=3)
    assert_allclose(N, (X - center) / scale, atol=1e-13)
    assert_allclose((X - C) / S, N, atol=1e-13)
    assert_allclose(normalize(X.T, 2, *words), N.T, atol=1e-13)


def test_range_of_a_long_table_meets_both_ends():
    N = normalize(correlated(5001, 3), "range")
    assert_array_equal([N.min(axis=0), N.max(axis=0)], [[0, 0, 0], [1, 1, 1]])


def test_normalize_of_a_constant():
    assert np.isnan(normalize([0.1, 0.1, 0.1])).all()
    assert_array_equal(normalize([3, 3], "range"), [0, 0])


def test_mapminmax_applies_and_reverses():
    x = np.array([[1, 2, 5], [7, 7, 7], [3, NAN, 2]])
    Y, PS = mapminmax(x, nargout=2)
    assert_array_equal(Y, [[-1, -0.5, 1], [7, 7, 7], [1, NAN, -1]])
    assert_array_equal(mapminmax("reverse", Y, PS), x)
    assert_array_equal(mapminmax("apply", [9, 8, 2.5], PS), [3, 8, 0])
    assert_array_equal(mapminmax([1, 2, 5], {"ymin": 0}), [0, 0.25, 1])


def test_isoutlier_by_quartiles_and_factor():
    _, L, U, _ = isoutlier(X, "quartiles", nargout=4)
    assert_allclose([L, U], [Q1 - 1.5 * (Q3 - Q1), Q3 + 1.5 * (Q3 - Q1)])
    assert_array_equal(isoutlier(X.T, "mean", 2, "Thresh", 1).T, np.abs(X - MEAN) > STD)
    assert isoutlier([1, 2, 3, 2, np.inf, NAN]).tolist() == [0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize("height", [3000, 3001])
def test_quartiles_of_long_columns_with_gaps(height):
    x = correlated(height, 3)
    x[::7, 1] = NAN
    first, middle, third = np.nanpercentile(x, [25, 50, 75], axis=0, method="hazen")
    assert_allclose(normalize(x, "medianiqr"), (x - middle) / (third - first), atol=1e-14)


def peeled(x, most):
    """Return the positions in order of removal, and whether each test is significant."""
    left, removed, significant = list(range(len(x))), [], []
    for _ in range(most):
        n, z = len(left), np.abs(stats.zscore(x[left], ddof=1))
        t = stats.t.isf(0.025 / n, n - 2)
        significant.append(z.max() > (n - 1) * t / np.sqrt(n * (n - 2 + t * t)))
        removed.append(left.pop(z.argmax()))
    return removed, significant


def test_grubbs_removes_a_long_tail():
    x = np.random.default_rng(0).standard_t(0.5, 400)
    removed, significant = peeled(x, 200)
    assert significant.index(False) > 50
    assert set(np.flatnonzero(isoutlier(x, "grubbs"))) == set(removed[: significant.index(False)])


@pytest.mark.parametrize("seed", range(6))
def test_grubbs_and_gesd_match_a_fresh_test_at_every_step(seed):
    x = np.random.default_rng(seed).standard_t(1.5, 80) + 1e6
    x[:3] += 1e12 if seed % 2 else 20
    removed, significant = peeled(x, 30)
    assert set(np.flatnonzero(isoutlier(x, "grubbs"))) == set(removed[: significant.index(False)])
    found = np.flatnonzero(isoutlier(x, "gesd", MaxNumOutliers=30))
    assert set(found) == set(removed[: np.flatnonzero(significant)[-1] + 1])


@pytest.mark.parametrize("method", ["median", "mean", "quartiles", "grubbs", "gesd"])
@pytest.mark.parametrize("values", [[0.1] * 7, [1], [1, 9], [NAN, NAN]])
def test_no_outliers_without_evidence(method, values):
    assert not isoutlier(values, method).any()


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (("previous",), [NAN, 2, 2, 2, 2, 10, 10]),
        (("next",), [2, 2, 10, 10, 10, 10, NAN]),
        (("nearest",), [2, 2, 2, 10, 10, 10, 10]),
        (("linear",), [0, 2, 4, 6, 8, 10, 12]),
        (("linear", "EndValues", "nearest"), [2, 2, 4, 6, 8, 10, 10]),
        (("linear", "SamplePoints", [0, 1, 2, 3, 4, 9, 11]), [1, 2, 3, 4, 5, 10, 12]),
        (("constant", 7, "EndValues", "none"), [NAN, 2, 7, 7, 7, 10, NAN]),
    ],
)
def test_fillmissing(words, expected):
    x = np.array([NAN, 2, NAN, NAN, NAN, 10, NAN])
    F, TF = fillmissing(x, *words, nargout=2)
    assert_array_equal(F, expected)
    assert_array_equal(TF, np.isnan(x) & ~np.isnan(F))
    assert_array_equal(fillmissing([x, x], *words, dim=2), [expected] * 2)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (normalize, (X, "range", [0, 1], "center"), "can be combined"),
        (normalize, (X, "range", [1, 0]), "lower end first"),
        (mapminmax, ("apply", X, None), "nargout=2"),
        (mapminmax, ("apply", X.T, mapminmax(X, nargout=2)[1]), "transpose"),
        (isoutlier, (X, "percentiles"), "two ascending"),
        (isoutlier, (X, "movmean", 3), "choose one of"),
        (fillmissing, (X, "constant"), "value to fill in"),
        (fillmissing, (X, "constant", [1, 2]), "one for each column"),
    ],
)
def test_bad_calls_are_explained(function, arguments, message):
    with pytest.raises(PcastatError, match=message):
        function(*arguments)
