"""Pairwise deletion, rank correlations, and the gaps of new rows."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pcastat
from pcastat import PcastatError, fit_pca
from pcastat._methods.pca.dominance import chance_of_share
from tests.support import correlated


def holed(seed=0, share=0.1):
    values = correlated(120, 5, seed).round(1)
    values[np.random.default_rng(seed).random(values.shape) < share] = np.nan
    return pd.DataFrame(values, columns=list("abcde"))


@pytest.mark.parametrize("share", [0, 0.1])
@pytest.mark.parametrize("correlation", ["pearson", "spearman"])
def test_correlations_equal_those_of_pandas(correlation, share):
    table = holed(share=share)
    model = fit_pca(table, missing="pairwise", correlation=correlation)
    assert_allclose(model.correlation_matrix, table.corr(correlation), atol=1e-12)
    assert_allclose(model.descriptives, table.agg(["mean", "std", "min", "max"]).T)
    assert_allclose(model.scores, (table - table.mean()) / table.std() @ model.axes, atol=1e-12)


def test_covariances_are_about_each_pairs_own_means():
    table = holed()
    expected = np.linalg.eigvalsh(table.cov())[::-1]
    assert_allclose(fit_pca(table, scale=False, missing="pairwise").variances, expected)
    rules = pcastat.choose_components(table, scale=False, missing="pairwise")
    assert_allclose(rules.spectrum["variance"], expected)


def test_tests_use_the_smallest_pair_count():
    table = holed()
    present = table.notna().astype(int)
    fewest = (present.T @ present).min(axis=None)
    test = pcastat.bartlett_sphericity(table, missing="pairwise")
    expected = pcastat.bartlett_sphericity(corr=table.corr(), n_obs=fewest)
    assert test.statistic == pytest.approx(expected.statistic)
    assert f"has {fewest} to " in str(test)
    assert fit_pca(table, missing="pairwise").n_obs == fewest


def contradictory():
    """Return rows in which a = b, b = c and a = -c, each in a third of them."""
    x, gap = np.arange(10.0), np.full(10, np.nan)
    blocks = [np.c_[x, x, gap], np.c_[gap, x, x], np.c_[x, gap, -x]]
    return pd.DataFrame(np.vstack(blocks), columns=list("abc"))


@pytest.mark.parametrize("analysis", [fit_pca, pcastat.kmo, pcastat.vif, pcastat.choose_components])
def test_a_matrix_that_is_not_positive_definite_is_named(analysis):
    with pytest.raises(PcastatError, match=r"pairwise correlation matrix is not positive def.* -1"):
        analysis(contradictory(), missing="pairwise")


def test_a_polychoric_matrix_that_is_not_positive_definite_is_named():
    rng = np.random.default_rng(0)
    answers = np.digitize(rng.normal(size=(25, 20)), [-0.5, 0.5])
    with pytest.raises(PcastatError, match="polychoric correlation matrix is not positive def"):
        fit_pca(answers, correlation="polychoric")


@pytest.mark.parametrize("correlation", ["pearson", "spearman"])
def test_pairs_that_cannot_be_correlated(correlation):
    options = {"missing": "pairwise", "correlation": correlation}
    with pytest.raises(PcastatError, match=r"no rows in common .*'a', 'c'"):
        fit_pca(contradictory()[:20], **options)
    table = contradictory()
    table.loc[20:, "a"] = 0.3
    with pytest.raises(PcastatError, match=r"'a', 'c' is not defined"):
        fit_pca(table, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: fit_pca([x, x], missing="pairwise"), "all the rows at once"),
        (lambda x: fit_pca([x, x], correlation="spearman"), "all the rows at once"),
        (lambda x: fit_pca(x, missing="pairwise", scale="robust"), "Leave scale='robust' out"),
        (lambda x: fit_pca(x.dropna(), scale=False, correlation="spearman"), "Leave scale= out"),
        (lambda x: fit_pca(x, missing="mean", correlation="polychoric"), "answers as given"),
        (lambda x: fit_pca(x, missing="pairwise").outliers(), "complete rows"),
        (lambda x: fit_pca(x, correlation="kendall"), "spearman"),
    ],
)
def test_options_that_do_not_go_together(call, message):
    with pytest.raises(PcastatError, match=message):
        call(holed())


@pytest.mark.parametrize("complete_rows", [True, False])
def test_a_pairwise_report_names_its_correlations(tmp_path, complete_rows):
    pytest.importorskip("matplotlib")
    table = holed(share=0.02)
    if not complete_rows:
        table = table.mask(np.arange(120)[:, None] % 5 == np.arange(5))
    model = fit_pca(table, 2, missing="pairwise", correlation="spearman")
    text = pcastat.write_report(model, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "gives the Spearman correlations" in text
    assert "deleted pairwise" in text


@pytest.mark.parametrize("share", [0, 0.1])
@pytest.mark.parametrize("missing", ["mean", "median"])
def test_new_rows_are_filled_from_the_fitted_ones(missing, share):
    table, new = holed(share=share), holed(1) + 5
    model = fit_pca(table, 2, missing=missing)
    assert_allclose(model.transform(new), model.transform(new.fillna(table.agg(missing))))


@pytest.mark.parametrize("missing", ["mean", "median", "iterative"])
def test_the_fitted_rows_score_the_same_as_new_ones(missing):
    table = holed()
    model = fit_pca(table, 2, missing=missing)
    assert_allclose(model.transform(table[::-1])[::-1], model.scores, atol=1e-12)


def test_iterative_filling_of_new_rows_uses_the_rest_of_the_row():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 8)) + 0.01 * rng.normal(size=(300, 8))
    model, new = fit_pca(rows[:200], missing="iterative"), rows[200:].copy()
    new[:, 3] = np.nan
    assert_allclose(model.reconstruct(new), rows[200:], atol=0.06)
    assert_allclose(model.transform([np.nan] * 8), 0, atol=1e-9)


@pytest.mark.parametrize("n", [2.01, 3, 4.5, 31, 500, 2000, 10**8])
@pytest.mark.parametrize("share", [0.34, 0.6, 1.0])
def test_the_chance_of_a_dominant_row_is_a_beta_tail(n, share):
    expected = stats.beta.sf(share * n / (n - 1), 0.5, n / 2 - 1)
    assert chance_of_share(share, n) == pytest.approx(expected, rel=1e-10, abs=0)
