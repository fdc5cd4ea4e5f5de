"""Text files long enough to be read in blocks."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatError
from tests.io.towns import NAMES, lines, notes


@pytest.fixture(scope="module")
def long_table():
    x = np.random.default_rng(0).normal(50, 9, (6000, 4)).round(5)
    x[4000, 3] = x[5000, 0] = np.nan
    labels = [f"{i:05}" if i % 2 else f"s{i}" for i in range(len(x))]
    labels[4500] = "NA"
    return pd.DataFrame(x, pd.Index(labels, name="site"), list("abcd"))


@pytest.mark.parametrize(("sep", "decimal"), [(",", "."), (";", ","), ("\t", "."), (" ", ".")])
def test_a_long_file_reads_as_a_short_one(read, long_table, monkeypatch, sep, decimal):
    monkeypatch.setattr("pcastat.io.formats.text._BLOCK_BYTES", 40_000)
    rows = long_table.to_csv(sep=sep, decimal=decimal, na_rep="NA", lineterminator="\n").split("\n")
    rows.insert(3000, "")
    table = read("A title\n" + "\n".join(rows) + "Source: a survey\n")
    pd.testing.assert_frame_equal(table, long_table, check_exact=True)
    assert "E4004, B5004" in notes(table)


@pytest.mark.parametrize("mark", ["-", "——", "..", ":", "\\N", "NA", "#N/A", "nan", "NULL", "暂无"])
def test_a_missing_mark_means_the_same_in_the_head_and_far_below(read, mark):
    rows = [f"{i % 7}.5,{i % 11},{i % 13}" for i in range(3000)]
    rows[5] = rows[2900] = f"1.5,{mark},3"
    gaps = np.argwhere(read(lines("a,b,c", *rows)).isna())
    assert gaps.tolist() == [[5, 1], [2900, 1]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s,1,2,x,4", "Cell D5501"),
        ("s,1,2,3", "Row 5501 .* 4 fields"),
        ("s,1,2,3,4,5", "Row 5501 .* 6 fields"),
        ('"s,1,2,3,4', "Row 5501 .* never closed"),
    ],
)
def test_a_fault_deep_in_a_long_file_has_its_address(read, long_table, row, message):
    rows = long_table.to_csv(lineterminator="\n").split("\n")
    rows[5500] = row
    with pytest.raises(PcastatError, match=message):
        read("\n".join(rows))


def test_seventeen_digits_survive(read):
    x = np.random.default_rng(1).normal(size=(3000, 3)) * [1e-4, 1, 1e12]
    assert_array_equal(read(pd.DataFrame(x, columns=NAMES).to_csv(index=False)), x)


def test_a_triangle_that_runs_over_many_blocks(read, monkeypatch):
    monkeypatch.setattr("pcastat.io._table._MOST_START_CELLS", 10_000)
    corr = np.corrcoef(np.random.default_rng(2).normal(size=(250, 400))).round(4)
    rows = [" ".join(map(str, row[: i + 1])) for i, row in enumerate(corr)]
    assert_array_equal(read(lines(*rows)), corr)
