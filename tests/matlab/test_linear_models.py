"""fitlm, stepwiselm, ridge, plsregress and rcoplot."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcastat import PcastatError, PcastatWarning
from pcastat._core.moments import moments_of
from pcastat._core.simpls import simpls
from pcastat.matlab import (
    fitlm,
    plsregress,
    predict,
    rcoplot,
    regress,
    ridge,
    rng,
    step,
    stepwiselm,
)
from tests.matlab.cases import dataset
from tests.support import correlated

HALD, HEAT = dataset("hald_ingredients"), dataset("hald_heat")[:, 0]
CEMENT = pd.DataFrame(HALD, columns=["x1", "x2", "x3", "x4"]).assign(heat=HEAT)
X = correlated(60, 3)
NOISE = np.random.default_rng(1).normal(size=60)
Y = 1 + X[:, 0] + 2 * X[:, 1] + NOISE
DEPENDENT = np.column_stack([X, X[:, 0] + X[:, 1]])

# MATLAB's own text, from the notebook behind the cases fitlm-hald and step-hald-*.
DISPLAY = """
Linear regression model:
    heat ~ 1 + x1 + x2
Estimated Coefficients:
                   Estimate       SE       tStat       pValue
                   ________    ________    ______    __________
    (Intercept)     52.577       2.2862    22.998    5.4566e-10
    x1              1.4683       0.1213    12.105    2.6922e-07
    x2             0.66225     0.045855    14.442     5.029e-08
Number of observations: 13, Error degrees of freedom: 10
Root Mean Squared Error: 2.41
R-squared: 0.979,  Adjusted R-Squared: 0.974
F-statistic vs. constant model: 230, p-value = 4.41e-09
"""
FORWARD = """
   pValue for adding x1 is 0.004552
   pValue for adding x2 is 0.00066482
   pValue for adding x3 is 0.059762
   pValue for adding x4 is 0.00057623
1. Adding x4, FStat = 22.7985, pValue = 0.000576232
   pValue for adding x1 is 1.1053e-06
   pValue for adding x2 is 0.68668
   pValue for adding x3 is 8.3755e-05
2. Adding x1, FStat = 108.2239, pValue = 1.105281e-06
   pValue for adding x2 is 0.051687
   pValue for adding x3 is 0.069692
   pValue for removing x4 is 1.8149e-07
"""
BACKWARD = """
   No candidate terms to add
   Change in BIC for removing x1 is 3.0666
   Change in BIC for removing x2 is -1.7817
   Change in BIC for removing x3 is -2.5354
   Change in BIC for removing x4 is -2.498
1. Removing x3, BIC = 64.126
   No candidate terms to add
   Change in BIC for removing x1 is 35.0905
   Change in BIC for removing x2 is 3.2029
   Change in BIC for removing x4 is -0.11884
2. Removing x4, BIC = 64.007
   Change in BIC for adding x3 is 0.15615
   Change in BIC for removing x1 is 33.1931
   Change in BIC for removing x2 is 37.5345
"""


def lines(text):
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def test_a_model_prints_as_in_matlab():
    assert lines(repr(fitlm(CEMENT, "heat ~ x1 + x2"))) == lines(DISPLAY)
    assert lines(repr(fitlm(CEMENT, "heat ~ 1")))[-1] == "Root Mean Squared Error: 15"


@pytest.mark.parametrize(
    ("start", "criterion", "text"), [("constant", "sse", FORWARD), ("linear", "BIC", BACKWARD)]
)
def test_steps_print_as_in_matlab(start, criterion, text, capsys):
    step(fitlm(CEMENT, start), Criterion=criterion, NSteps=3, Upper="linear", Verbose=2)
    assert lines(capsys.readouterr().out) == lines(text)


@pytest.mark.parametrize(
    ("model", "formula"),
    [
        ("linear", "1 + x1 + x2 + x3"),
        ("interactions", "1 + x1*x2 + x1*x3 + x2*x3"),
        ("purequad", "1 + x1 + x2 + x3 + x1^2 + x2^2 + x3^2"),
        ("poly210", "1 + x1*x2 + x1^2"),
        ("y ~ x3 + x1*x2", "1 + x3 + x1*x2"),
        ("y ~ x1*x2*x3", "1 + x1*x2*x3"),
        ("y ~ x1*x2*x3 - x1:x2:x3", "1 + x1*x2 + x1*x3 + x2*x3"),
        ("y ~ -1 + x1 + x1:x2", "x1 + x1:x2"),
        ("y~(x1+x2)^2-1", "x1*x2 + x1^2 + x2^2"),
        ([[0, 0, 0, 0], [2, 0, 1, 0]], "1 + x1^2:x3"),
    ],
)
def test_models(model, formula):
    assert fitlm(X, Y, model).Formula == f"y ~ {formula}"


def test_a_table_is_read_by_name():
    table = pd.DataFrame({"城市": list("abc") * 20, "产量": Y, "GDP (元)": X[:, 0], "b": X[:, 1]})
    table["unused"] = np.nan
    model = fitlm(table, "产量 ~ GDP (元) + b")
    assert model.CoefficientNames == ["(Intercept)", "GDP (元)", "b"]
    assert_allclose(model.Coefficients, fitlm(X[:, :2], Y).Coefficients)
    assert_allclose(predict(model, table[["b", "GDP (元)"]]), model.Fitted)
    assert_allclose(predict(model, X[:, :2]), model.Fitted)
    chosen = fitlm(table, "ResponseVar", "产量", "PredictorVars", [3, 4])
    assert chosen.Formula == model.Formula == fitlm(table.iloc[:, 1:4], "产量").Formula


def test_gaps_and_excluded_rows_are_left_out():
    x = X.copy()
    x[0, 1] = np.nan
    for excluded in ([2, 3], np.isin(np.arange(60), [1, 2])):
        model = fitlm(x, Y, "Exclude", excluded)
        assert_allclose(model.Coefficients, fitlm(X[3:], Y[3:]).Coefficients)
        assert model.Residuals.Raw.isna().sum() == 3


def test_the_model_owns_its_data():
    x = X.copy()
    model = fitlm(x, Y)
    x[:] = 0
    assert_allclose(model.Fitted, predict(model, X))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_dependent_columns(dtype):
    x = DEPENDENT.astype(dtype)
    with pytest.warns(PcastatWarning, match="rank deficient"):
        model = fitlm(x, Y)
    assert (model.DFE, (model.Coefficients.SE == 0).sum()) == (56, 1)
    assert_allclose(model.Fitted, fitlm(X, Y).Fitted, atol=1e-5)
    with pytest.warns(PcastatWarning, match="rank is 3"):
        assert np.abs(plsregress(x, Y).BETA).max() < 3
    with pytest.warns(PcastatWarning, match="not unique"):
        assert np.abs(ridge(Y, x, 0, 0)).max() < 3
    with pytest.warns(PcastatWarning, match="rank deficient"):
        assert np.abs(regress(Y, x, nargout=1)).max() < 4
    assert stepwiselm(x, Y, "linear", Upper="linear", Verbose=0).NumCoefficients == 3


def test_intervals_hold_their_level():
    generator, held = np.random.default_rng(0), []
    for _ in range(400):
        x, errors = generator.normal(size=(13, 2)), generator.normal(size=13)
        model = fitlm(x[1:], x[1:, 0] + errors[1:])
        curve, new = (predict(model, x[:1], Prediction=k, nargout=2)[1][0] for k in "co")
        pairs = [(curve, x[0, 0]), (new, x[0, 0] + errors[0]), (model.coefCI()[1], 1)]
        held.append([low < value < high for (low, high), value in pairs])
    assert_allclose(np.mean(held, axis=0), 0.95, atol=0.03)


def test_the_search_adds_and_then_removes():
    history = stepwiselm(HALD, HEAT, "PEnter", 0.06, "Verbose", 0).Steps.History
    assert history.TermName.tolist() == ["1", "x4", "x1", "x2", "x4"]
    assert history.Action.tolist() == ["Start", "Add", "Add", "Add", "Remove"]


@pytest.mark.parametrize("criterion", ["sse", "bic", "rsquared"])
def test_the_search_finds_products_and_powers(criterion):
    x = np.random.default_rng(2).uniform(-1, 3, (400, 2))
    y = x[:, 0] * x[:, 1] + x[:, 0] ** 2 + np.resize(NOISE, 400) / 10
    limits = {"PEnter": 0.01, "PRemove": 0.005} if criterion == "rsquared" else {}
    model = stepwiselm(x, y, Upper="quadratic", Criterion=criterion, Verbose=0, **limits)
    assert model.Formula == "y ~ 1 + x1*x2 + x1^2"


def test_adjusted_r_squared_rises_with_every_addition():
    history = stepwiselm(X, Y, Criterion="adjrsquared", Verbose=0).Steps.History
    assert (history.AdjRsquared.diff()[history.Action == "Add"] > 0).all()
    assert len(history) > 2


def test_the_search_respects_its_bounds_and_an_exact_fit():
    assert "x3" in stepwiselm(X, Y, "linear", Lower="y ~ x3", Verbose=0).PredictorNames
    assert fitlm(X, Y, "constant").step(Verbose=0).NumCoefficients == 2
    assert stepwiselm(X, 3 * X[:, 2] + 1, Verbose=0).Formula == "y ~ 1 + x3"
    assert stepwiselm(X, np.full(60, 0.1), Verbose=0).Formula == "y ~ 1"


@pytest.mark.parametrize("shape", [(60, 3), (6, 20), (3000, 5)])
def test_ridge_follows_its_formula(shape):
    x, y = correlated(*shape), np.resize(Y, shape[0])
    z = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    expected = [np.linalg.solve(z.T @ z + k * np.eye(shape[1]), z.T @ y) for k in (0.5, 20)]
    assert_allclose(ridge(y, x, [0.5, 20]).T, expected)
    b = ridge(y, x, 20, 0)
    assert_allclose(b[0] + x @ b[1:], y.mean() + z @ expected[1])


def test_ridge_with_a_column_of_ones():
    with pytest.warns(PcastatWarning, match="constant in column 1"):
        assert_allclose(ridge(Y, np.c_[np.ones(60), X], 2), [0, *ridge(Y, X, 2)], atol=1e-14)


@pytest.mark.parametrize("shape", [(60, 3), (12, 40), (500, 60)])
@pytest.mark.parametrize("units", [1, 1e-120, 1e120])
def test_all_components_of_pls_are_least_squares(shape, units):
    x, y = correlated(*shape), correlated(shape[0], 2, seed=3)
    XL, YL, XS, _, BETA, PCTVAR, MSE, stats = plsregress(x * units, y)
    x0, y0 = x - x.mean(axis=0), y - y.mean(axis=0)
    assert_allclose(BETA[1:] * units, np.linalg.lstsq(x0, y0, rcond=1e-10)[0], atol=1e-10)
    assert_allclose(XS.T @ XS, np.eye(XS.shape[1]), atol=1e-12)
    assert_allclose(x0 * units @ stats.W, XS, atol=1e-10)
    assert_allclose(XS @ XL.T / units, x0, atol=1e-10)
    assert_allclose(XS @ YL.T + stats.Yresiduals, y0, atol=1e-12)
    assert_allclose(MSE[:, 1:] / MSE[:, :1], 1 - PCTVAR.cumsum(axis=1), atol=1e-12)


def test_pls_goes_on_once_the_response_is_explained():
    design = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1.0]])
    found = plsregress(design, design[:, 0])
    assert_allclose(found.BETA, [0, 1, 0, 0], atol=1e-15)
    assert_allclose(found.PCTVAR, [[1 / 3] * 3, [1, 0, 0]], atol=1e-15)


@pytest.mark.parametrize("responses", [1, 3])
@pytest.mark.parametrize(("height", "width", "rank"), [(80, 600, 79), (300, 120, 60)])
def test_every_component_gives_the_shortest_least_squares_slopes(height, width, rank, responses):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(height, rank)) @ np.linalg.qr(rng.normal(size=(width, rank)))[0].T
    y = x[:, :1] + rng.normal(size=(height, responses))
    assert_allclose(simpls(x, y, rank).slopes, np.linalg.pinv(x, 1e-10) @ y, atol=1e-10)


def test_simpls_needs_only_a_factor_of_the_cross_products():
    rows = correlated(2000, 12)
    centred, factor = rows - rows.mean(axis=0), moments_of(rows).factor
    assert len(factor) == 12
    first, second = (simpls(each[:, :10], each[:, 10:], 5) for each in (centred, factor))
    for name in ("weights", "x_loadings", "y_loadings", "slopes"):
        assert_allclose(getattr(first, name), getattr(second, name), atol=1e-10)


def test_cross_validation_is_repeatable():
    errors = []
    for _ in range(2):
        rng(3)
        errors.append(plsregress(X, Y, "CV", 5, "MCReps", 2).MSE)
    assert_array_equal(*errors)
    assert 1 < errors[0][1, -1] / plsregress(X, Y).MSE[1, -1] < 1.4


def test_rcoplot_marks_the_outliers():
    fit = regress(np.where(np.arange(60) == 7, 30, Y), np.c_[np.ones(60), X])
    assert rcoplot(fit.r, fit.rint).lines[-1].get_xdata().tolist() == [8]


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (fitlm, (X,), "y is missing"),
        (fitlm, (X, Y[1:]), "60 rows and y has 59"),
        (fitlm, (Y, X), "Pass X first"),
        (fitlm, (X, Y, "y ~ x1 + x9"), "at 'x9'"),
        (fitlm, (X, Y, "y ~ log(x1)"), "at 'log'"),
        (fitlm, (X, Y, "y ~ x1 +"), "its end"),
        (fitlm, (X, Y, "z ~ x1"), "response is 'y'"),
        (fitlm, (X, Y, "y ~ -1"), "no terms"),
        (fitlm, (X, Y, "poly2"), "3 digits"),
        (fitlm, (X, Y, "RobustOpts", "on"), "not known as an option"),
        (fitlm, (X, Y, "VarNames", ["a", "b"]), "4 different"),
        (fitlm, (X, Y, "Exclude", [61]), "1 to 60"),
        (fitlm, (X, Y * np.nan), "Every row"),
        (fitlm, (CEMENT.assign(x2="a"),), "categorical predictors are not offered"),
        (fitlm, (CEMENT, "cold ~ x1"), "'cold', which the data lack"),
        (fitlm, (CEMENT.iloc[:, :4], CEMENT.heat[::-1]), "row labels"),
        (predict, (fitlm(X, Y), X[:, :2]), "fitted on 3"),
        (predict, (X, X), "result of fitlm"),
        (stepwiselm, (X, Y, "PEnter", 0.2), "for ever"),
        (stepwiselm, (X[:4], Y[:4], "linear"), "fits every row"),
        (ridge, (Y, X, -1), "0 or more"),
        (ridge, (X, Y, 1), r"ridge\(y, X, k\)"),
        (plsregress, (X, Y, 4), "from 1 to 3"),
        (plsregress, (X, np.ones(60)), "Y is constant"),
        (plsregress, (X, Y * np.nan), "missing value"),
        (plsregress, (X, Y, 2, "MCReps", 3), "Add 'CV'"),
        (rcoplot, (Y, X), "outputs of regress"),
    ],
)
def test_bad_calls_are_explained(function, arguments, message):
    with pytest.raises(PcastatError, match=message):
        function(*arguments)
