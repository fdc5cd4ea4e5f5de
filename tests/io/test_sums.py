"""Sums under any name are found by their arithmetic, and chance finds none."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatWarning
from tests.io.towns import keyed, lines

KINDS = {
    "sizes": lambda z: (np.exp(z) * 300).round(1),
    "signed": lambda z: z.round(4),
    "stable": lambda z: (100 + z / 50).round(3),
    "marks": lambda z: np.clip(12 * z + 75, 0, 100).round(),
    "answers": lambda z: np.clip(z + 3, 1, 5).round(),
    "tens": lambda z: 10 * (2 * z + 10).round(),
}


def drawn(rng, kind, height, width):
    noise = rng.choice([0.05, 0.5, 1]) * rng.normal(size=(height, width))
    return KINDS[kind](rng.normal(size=(height, 1)) + noise)


def as_text(values):
    rows = [",".join(f"{value:.12g}" for value in row) for row in values]
    names = ",".join(f"m{j}" for j in range(values.shape[1]))
    return lines(f"unit,{names}", *keyed([f"u{i}" for i in range(len(rows))], rows))


def with_sums(groups, subtotals, grand):
    rows = []
    for group in groups:
        rows += [group.sum(0), *group] if subtotals == "above" else [*group, group.sum(0)]
    total = [np.vstack(groups).sum(0)]
    return np.array({"first": total + rows, "last": rows + total, None: rows}[grand])


@pytest.mark.parametrize("kind", ["sizes", "signed", "stable", "marks"])
@pytest.mark.parametrize("grand", ["first", "last", None])
@pytest.mark.parametrize("subtotals", ["above", "below"])
@pytest.mark.parametrize("heights", [(2, 3, 2, 5), (40, 700, 2500)])
def test_subtotals_and_a_grand_total_in_every_order(read, kind, grand, subtotals, heights):
    rng = np.random.default_rng(0)
    groups = [KINDS[kind](rng.normal(size=(height, 4))) for height in heights]
    with pytest.warns(PcastatWarning, match="Set aside rows .* as a total"):
        assert_array_equal(read(as_text(with_sums(groups, subtotals, grand))), np.vstack(groups))


def test_sums_of_small_counts_prove_each_other(read):
    groups = np.split(np.random.default_rng(1).poisson(4, (15, 3)), [5, 9])
    with pytest.warns(PcastatWarning, match="Set aside rows 7, 12, 19-20"):
        assert_array_equal(read(as_text(with_sums(groups, "below", "last"))), np.vstack(groups))


@pytest.mark.parametrize("heights", [(3, 1, 4), (1, 3, 4)])
@pytest.mark.parametrize("subtotals", ["above", "below"])
def test_the_subtotal_of_one_row_is_doubted(read, subtotals, heights):
    rng = np.random.default_rng(2)
    groups = [drawn(rng, "sizes", height, 4) for height in heights]
    with pytest.warns(PcastatWarning) as warned:
        table = read(as_text(with_sums(groups, subtotals, None)))
    assert_array_equal(table.drop_duplicates(), np.vstack(groups))
    assert "may be a summary" in str(warned[-1].message)


@pytest.mark.parametrize("kind", KINDS)
def test_chance_costs_no_row_and_few_warnings(read, kind):
    rng, doubted = np.random.default_rng(3), 0
    for _ in range(60):
        x = drawn(rng, kind, rng.choice([5, 8, 12, 31, 100]), rng.choice([2, 3, 5, 10, 30]))
        with warnings.catch_warnings(record=True, action="always") as warned:
            assert_array_equal(read(as_text(x), missing_values=[]), x)
        doubted += bool(warned)
    assert doubted <= 3


def test_a_long_signal_has_no_totals(read):
    x = np.random.default_rng(4).normal(0, 25, (40_000, 1)).round()
    assert_array_equal(read(lines(*(f"{value:g}" for value in x[:, 0]))), x)


def test_a_mean_and_a_deviation_under_any_name(read):
    x = drawn(np.random.default_rng(5), "sizes", 20, 4)
    below = np.round([x.mean(0), x.std(0, ddof=1)], 2)
    with pytest.warns(PcastatWarning, match="Set aside rows 22-23"):
        assert_array_equal(read(as_text(np.r_[x, below])), x)
    with pytest.warns(PcastatWarning, match="Kept row 22 .* summary"):
        assert len(read(as_text(np.r_[x, below[:1], x[:1] + 1]))) == 22


def test_a_named_total_does_not_prove_a_chance_sum(read):
    x = np.random.default_rng(6).poisson(9, (30, 2))
    x[3] = x[:3].sum(axis=0)
    with pytest.warns(PcastatWarning) as warned:
        assert_array_equal(read(as_text(np.r_[x, [x.sum(axis=0)]]).replace("u30", "合计")), x)
    assert [str(each.message)[:16] for each in warned] == ["Set aside row 32", "Kept row 5 as da"]


def panel(periods, units, missed):
    """Each period's units under their total, which in the first few counts some missing ones."""
    rng = np.random.default_rng(2)
    groups = [KINDS["sizes"](rng.normal(size=(units, 4))) for _ in range(periods)]
    totals = [group.sum(0) * (1.02 if i < missed else 1) for i, group in enumerate(groups)]
    return groups, np.round(totals, 1)


@pytest.mark.parametrize("periods", [6, 900])
def test_exact_totals_above_their_rows_are_found_after_inexact_ones(read, periods):
    groups, totals = panel(periods, 30, missed=3)
    blocks = [np.vstack(each) for each in zip(totals, groups, strict=True)]
    with pytest.warns(PcastatWarning) as caught:
        table = read(as_text(np.vstack(blocks)))
    assert_array_equal(table, np.vstack(blocks[:3] + groups[3:]))
    said = " ".join(str(each.message) for each in caught)
    assert "Set aside rows 95, 126, 157" in said
    assert "Kept rows 2, 33" in said


@pytest.mark.parametrize("place", [0, 7, 30])
def test_a_unit_near_the_sum_of_the_others_in_each_period_is_doubted(read, place):
    groups, totals = panel(3, 30, missed=3)
    rows = np.vstack([np.insert(g, place, t, 0) for g, t in zip(groups, totals, strict=True)])
    with pytest.warns(PcastatWarning) as caught:
        assert_array_equal(read(as_text(rows)), rows)
    assert f"{place + 33} as data, though it is near the sum" in str([w.message for w in caught])
