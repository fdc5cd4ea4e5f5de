"""Output with uniquenesses at their bound, or whose iteration stopped away from the solution."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pcastat import crosscheck
from tests.crosscheck.helpers import run_code
from tests.support import FIXTURES, r_fixture, r_input

R = r_fixture("stops")
PSPP = json.loads((FIXTURES / "pspp" / "printed.json").read_text("utf-8"))["cases"]


def check(case, old="", new=""):
    data, text = r_input(R, case.partition("_")[0]), R["cases"][case]["text"]
    assert old in text
    return crosscheck(data, text.replace(old, new)), data


@pytest.mark.parametrize("case", ["cereal", "glass", "cereal_psych"])
def test_the_chi_square_at_the_bound_is_each_programs_own(case):
    found, data = check(case)
    assert found.matched, found
    assert "allowance" not in found.conventions
    statistic = R["cases"][case]["statistic"]
    assert f"{statistic:.2f}" not in found.unchecked
    assert run_code(found, data)["statistic"] == pytest.approx(statistic, abs=2e-3)


def test_sorted_loadings_with_a_row_of_blanks():
    assert "\nfibre      " in R["cases"]["cereal_sorted"]["text"]
    assert check("cereal_sorted")[0].matched


def test_bartletts_scores_at_the_bound():
    case = R["cases"]["cereal"]
    found = crosscheck(r_input(R, "cereal"), loadings=case["loadings"], score=case["scores"])
    assert (found.matched, found.conventions["factor_scores"]) == (True, "bartlett")


@pytest.mark.parametrize(
    ("case", "old", "new"),
    [
        ("cereal", "139.14", "139.15"),
        ("cereal", "139.14", "193.14"),
        ("cereal", "3.59e-26", "3.60e-26"),
        ("cereal", "3.59e-26", "0.00359"),
        ("cereal", "8 degrees", "9 degrees"),
        ("glass", "544.94", "544.93"),
        ("glass", "1.59e-112", "1.59e-121"),
    ],
)
def test_an_altered_test_is_named_and_no_early_stop_is_blamed(case, old, new):
    found, _ = check(case, old, new)
    assert not found.matched
    assert found.differences["given"].tolist() == [float(new.removesuffix(" degrees"))]
    assert "mistyped" in found.summary
    assert "decimals=" not in found.summary


@pytest.mark.parametrize("case", ["growth", "milk", "states"])
def test_rs_iteration_is_retraced(case):
    found, data = check(case)
    assert found.matched, found
    assert "allowance" not in found.conventions
    assert_allclose(run_code(found, data)["loadings"], R["cases"][case]["loadings"], atol=1e-5)
    assert ("another solution" in found.summary) == (case == "milk")


@pytest.mark.parametrize(
    ("case", "old", "new"), [("milk", "0.476", "0.477"), ("states", "0.03099", "0.03109")]
)
def test_a_retraced_stop_covers_no_slip(case, old, new):
    found, _ = check(case, old, new)
    assert not found.matched
    assert found.differences["given"].tolist() == [float(new)]


@pytest.mark.parametrize("rounding", [1e-13, 2e-13])
def test_a_path_that_rounding_error_decides_matches_within_its_scatter(monkeypatch, rounding):
    """Another processor rounds otherwise, and may find R's very path or none as near."""
    monkeypatch.setattr("pcastat._crosscheck.families.optim._ROUNDING", rounding)
    found, _ = check("wages")
    assert found.matched, found
    assert found.conventions.get("allowance", 0) <= 1e-4
    assert not check("wages", " 0.340 ", " 0.339 ")[0].matched


@pytest.mark.parametrize("case", ["alike", "alike_three"])
def test_factanals_chi_square_with_empty_factors_is_explained(case):
    found, data = check(case)
    assert found.matched, found
    assert found.conventions["empty_factors"] == "counted"
    assert "chi-square is too small" in found.summary
    statistic = R["cases"][case]["statistic"]
    assert run_code(found, data)["lowered"] == pytest.approx(statistic, rel=1e-8)
    assert not check(case, f"{statistic:.2f}", f"{statistic + 0.02:.2f}")[0].matched


@pytest.mark.parametrize("case", ["clusters", "clusters_promax", "clusters_psych"])
def test_a_stall_of_rs_varimax_is_named(case):
    found, data = check(case)
    assert (found.matched, found.conventions["stalled"]) == (True, True)
    assert "no maximum" in found.summary
    assert_allclose(run_code(found, data)["loadings"], R["cases"][case]["loadings"], atol=2e-4)


def test_psychs_loadings_of_one_and_zero_have_two_decimals():
    found, _ = check("alike_psych")
    assert (found.matched, found.conventions["n_factors"]) == (True, 3)
    assert "empty_factors" not in found.conventions
    assert not check("alike_psych", "x1   1   0   0", "x1   1   1   0")[0].matched


@pytest.mark.parametrize("case", ["ginzberg", "totals", "totals_axes", "totals_one"])
def test_psych_starts_from_a_pseudo_inverse(case):
    found, data = check(case)
    assert found.matched, found
    expected = np.squeeze(R["cases"][case]["loadings"])
    assert_allclose(run_code(found, data)["loadings"], expected, atol=2e-4)


@pytest.mark.parametrize(
    ("case", "conventions"),
    [
        ("promax", {"rotation": "promax", "structure_signs": "sum"}),
        ("sweeps", {"rotation": "quartimax", "stopping": "pspp"}),
        ("one_cell", {"rotation": "equamax", "stopping": "pspp"}),
        ("heywood", {"extraction": "paf", "stopping": "spss"}),
    ],
)
def test_what_pspp_prints(case, conventions):
    data = r_input(r_fixture("factor"), PSPP[case]["data"])
    found = crosscheck(data, PSPP[case]["text"])
    assert (found.matched, found.unchecked) == (True, ())
    assert found.conventions | conventions == found.conventions
    loadings = found.figures["loadings"]
    assert np.abs(run_code(found, data)["loadings"] - loadings).max() <= 5e-4
