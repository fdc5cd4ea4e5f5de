"""Means and spreads under any name are found by their arithmetic, and chance finds none."""

import itertools
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatWarning
from tests.io.test_sums import as_text
from tests.io.towns import lines

X = np.random.default_rng(0).uniform(10, 90, (20, 4)).round(1)


def groups_of(heights, spread=20, width=4):
    rng = np.random.default_rng(1)
    centres = rng.uniform(100, 200, (len(heights), width))
    pairs = zip(centres, heights, strict=True)
    return [(centre + spread * rng.normal(size=(n, width))).round(1) for centre, n in pairs]


LAYOUTS = {
    "mean below": lambda g: [*g, g.mean(0).round(3)],
    "mean above": lambda g: [g.mean(0).round(3), *g],
    "mean and deviation": lambda g: [*g, g.mean(0).round(3), g.std(0, ddof=1).round(3)],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("heights", [(2, 2, 2), (3, 3, 3, 3), (6, 150, 4), (5, 4, 30) * 70])
def test_the_means_of_groups_in_a_table_of_any_length(read, layout, heights):
    groups = groups_of(heights)
    rows = np.array([row for group in groups for row in LAYOUTS[layout](group)])
    with pytest.warns(PcastatWarning, match="Set aside rows .* summary"):
        assert_array_equal(read(as_text(rows)), np.vstack(groups))


def test_close_replicates_with_rounded_means_lose_no_row(read):
    groups = groups_of([3] * 12, spread=0.15, width=5)
    rows = np.array([row for group in groups for row in [*group, group.mean(0).round(2)]])
    with pytest.warns(PcastatWarning, match="may be a summary|Set aside"):
        table = read(as_text(rows))
    assert {f"u{i}" for i in range(48) if i % 4 < 3} <= set(table.index)


def test_a_row_after_the_last_group_is_doubted(read):
    groups = groups_of((3, 7, 4))
    rows = [row for group in groups for row in LAYOUTS["mean below"](group)]
    with pytest.warns(PcastatWarning) as warned:
        assert len(read(as_text(np.array([*rows, np.vstack(groups).mean(0)])))) == 15
    assert [str(each.message)[:24] for each in warned] == [
        "Set aside rows 5, 13, 18",
        "Kept row 19 as data, tho",
    ]


@pytest.mark.parametrize(
    "figures",
    [np.ptp(X, axis=0), 100 * X.std(0, ddof=1) / X.mean(0), X.std(0, ddof=1) / np.sqrt(20)],
    ids=["range", "coefficient of variation", "standard error"],
)
def test_other_spreads_in_the_last_row(read, figures):
    with pytest.warns(PcastatWarning, match="Set aside row 22 "):
        assert_array_equal(read(as_text(np.r_[X, [figures.round(2)]])), X)


def test_a_mean_in_the_first_row(read):
    with pytest.warns(PcastatWarning, match="Set aside row 2 "):
        assert_array_equal(read(as_text(np.r_[[X.mean(0).round(2)], X])), X)


def test_a_row_of_counts_is_doubted(read):
    with pytest.warns(PcastatWarning, match="Kept row 22 .* summary"):
        assert len(read(as_text(np.r_[X, [[20] * 4]]))) == 21


def test_every_row_of_a_description_is_named(read):
    with pytest.warns(PcastatWarning) as warned:
        read(as_text(X) + pd.DataFrame(X).describe().to_csv(header=False))
    assert [str(each.message).split(" as ")[0] for each in warned] == [
        "Set aside rows 23-25, 29",
        "Kept rows 22, 26-28",
    ]


def test_a_label_beside_the_numbers_is_seen_past_other_text(read):
    rows = [f"a{i},b{i},c{i},d{i}," + ",".join(map(str, row)) for i, row in enumerate(X)]
    rows[9] = rows[9].replace("d9", "合计")
    with pytest.warns(PcastatWarning, match="Set aside row 11 "):
        assert len(read(lines("p,q,r,s,w,x,y,z", *rows))) == 19


def test_a_large_row_is_no_range(read):
    x = np.r_[[[154.3, 166.8, 155.9, 134.1]], X[:7] / 50, [[0.1] * 4], X[7:9] / 50].round(1)
    with pytest.warns(PcastatWarning, match="Kept row 2 .* outlier"):
        assert_array_equal(read(as_text(x)), x)


def test_skewed_counts_lose_no_row(read):
    rng = np.random.default_rng(2)
    for _ in range(100):
        x = np.exp(2.5 * rng.normal(size=(rng.integers(6, 40), rng.integers(2, 5))) + 1).round()
        with warnings.catch_warnings(action="ignore"):  # Some end rows are outliers.
            assert_array_equal(read(as_text(x), missing_values=[]), x)


def test_a_design_keeps_its_centre_and_its_midpoints(read):
    levels = [(1.25, 7.75, 4.5), (10.15, 30.85, 20.5), (0.125, 0.675, 0.4)]
    for x in np.array([*itertools.product(*levels)]), np.array([*itertools.product(*levels)])[::-1]:
        assert_array_equal(read(as_text(x)), x)
