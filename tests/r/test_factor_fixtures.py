"""factanal, varimax and promax against real R, signs and printing included."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcastat import PcastatError, PcastatWarning, factor_analysis, r
from tests.methods.factor.examples import R, labelled, stored, survey
from tests.support import r_fixture, r_input

FACTANAL = pytest.mark.parametrize(
    "case", R["factanal"], ids=lambda c: f"{c['data']}-{c['factors']}-{c['rotation']}"
)
ROTATIONS = {
    "varimax": r.varimax,
    "raw": lambda x: r.varimax(x, normalize=False),
    "tight": lambda x: r.varimax(x, eps=1e-10),
    "promax": r.promax,
    "cubed": lambda x: r.promax(x, m=3),
}
pytestmark = pytest.mark.filterwarnings("ignore:Heywood|The fit has rival|R 4.2 does not sort")


def fitted(case, **options):
    given = stored(case, "covmat")
    return r.factanal(factors=case["factors"], rotation=case["rotation"], **given, **options)


@FACTANAL
def test_factanal(case):
    """R's optimiser leaves about four decimals, so its discrepancy is never the smaller one."""
    fit = fitted(case)
    assert case["objective"] - 1e-6 < fit.objective < case["objective"] + 1e-12
    assert_allclose(fit.uniquenesses, case["uniquenesses"], atol=2e-4)
    assert_allclose(fit.loadings, case["loadings"], atol=2e-4)
    assert fit.dof == case["dof"]
    assert_allclose([fit.statistic, fit.pval], [case["statistic"], case["pval"]], rtol=1e-5)
    for method, expected in (case["scores"] or {}).items():
        assert_allclose(fitted(case, scores=method).scores[:3], expected, atol=2e-3)


@FACTANAL
def test_factanal_prints_as_r_does(case):
    """All but the call and R's faulty factor correlations, to a unit of the last digit."""

    def paragraphs(text):
        parts = text[text.index("Uniquenesses") :].split("\n\n")
        return "\n\n".join(part for part in parts if not part.startswith("Factor Corr"))

    ours, theirs = paragraphs(repr(fitted(case))), paragraphs(case["printed"])
    digits = str.maketrans("0123456789", "#" * 10)
    assert ours.translate(digits) == theirs.translate(digits)
    for mine, printed in zip(ours.split(), theirs.split(), strict=True):
        assert mine == printed or abs(float(mine) - float(printed)) < 1.01e-3


@pytest.mark.parametrize("name", ROTATIONS)
@pytest.mark.parametrize("case", R["rotations"], ids=lambda case: case["data"])
def test_rotation_stops_where_r_does(case, name):
    result, expected = ROTATIONS[name](case["x"]), case["results"][name]
    assert_allclose(result.loadings, expected["loadings"], atol=1e-11)
    assert_allclose(result.rotmat, expected["rotmat"], atol=1e-11)
    assert repr(result) == expected["printed"]


def test_factor_correlations_belong_to_the_loadings():
    with pytest.warns(PcastatWarning, match="R 4.2 does not sort"):
        fit = fitted({"data": "mtcars", "factors": 3, "rotation": "promax"})
    plain = fitted({"data": "mtcars", "factors": 3, "rotation": "none"}).loadings.to_numpy()
    pattern, phi = fit.loadings.to_numpy(), fit.factor_correlation.to_numpy()
    assert_allclose(phi[np.triu_indices(3, 1)], [0.387, -0.443, -0.691], atol=5e-4)
    assert_allclose(pattern @ phi @ pattern.T, plain @ plain.T, atol=1e-12)
    assert_allclose(plain @ fit.rotmat, pattern, atol=1e-12)


def test_labels_carry_through_and_covmat_may_be_a_dict():
    data = labelled(survey(200, 6, 2)).set_axis(range(100, 300))
    fit = r.factanal(data, 2, scores="Bartlett")
    assert list(fit.loadings.index) == list(fit.uniquenesses.index) == list(data)
    assert fit.scores.index.equals(data.index)
    listed = r.factanal(covmat={"cov": data.cov(), "n.obs": 200}, factors=2)
    assert listed.statistic == pytest.approx(fit.statistic)
    assert "and the fit was" in repr(r.factanal(covmat=data.cov(), factors=2))
    assert list(r.promax(fit.loadings).loadings) == ["Factor1", "Factor2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": None}, "factors=None"),
        ({"rotation": "varimx"}, "'varimax'"),
        ({"x": None}, "one of the two"),
        ({"x": None, "covmat": np.eye(6), "scores": "regression"}, "Scores need the data"),
        ({"start": [0.5, 0.5]}, "6 rows"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(PcastatError, match=message):
        r.factanal(**{"x": survey(50, 6, 2), "factors": 2, **options})


@pytest.mark.filterwarnings("ignore:. of the factors have no loadings")
@pytest.mark.parametrize(("name", "count"), [("alike", 2), ("alike_three", 3)])
def test_an_empty_factor_does_not_improve_the_fit_as_it_does_in_r(name, count):
    stops = r_fixture("stops")
    case, data = stops["cases"][name], r_input(stops, "alike")
    with pytest.warns(PcastatWarning, match=f"R counts .* chi-square of {case['statistic']:.2f} "):
        fit = r.factanal(data, count, rotation="none")
    assert_allclose(fit.loadings, case["loadings"], atol=1e-9)
    assert fit.objective == pytest.approx(case["discrepancy"], rel=1e-9)
    assert fit.objective == pytest.approx(r.factanal(data, 1).objective, rel=1e-9)
    assert fit.statistic == pytest.approx((55.5 - 2 * count / 3) * case["discrepancy"], rel=1e-9)


def test_principal_axes_of_singular_data_start_as_in_psych():
    stops = r_fixture("stops")
    model = factor_analysis(r_input(stops, "totals"), 2, method="paf", stopping="r")
    assert_allclose(model.loadings, stops["cases"]["totals_axes"]["loadings"], atol=1e-10)
