"""Whole numbers that name things: what proves it, what raises a doubt, and what does neither."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatError, PcastatWarning, read_table

RNG = np.random.default_rng(0)
HEIGHT = 60
MEASURED = RNG.normal(50, 9, (HEIGHT, 4)).round(2)
BLOCKS = np.repeat([3, 4, 7, 9, 12, 15], 10)
WITH_GAPS = np.repeat(np.delete(np.arange(101, 134), [4, 11, 20]), 2)
SCATTERED = RNG.permutation(np.arange(HEIGHT) ** 2 + 300)
FEW = RNG.integers(1, 5, HEIGHT)


def table_with(name, values, place=2):
    frame = pd.DataFrame(MEASURED, columns=list("abcd"))
    frame.insert(place, name, values)
    return frame


def text_with(name, values, place=2):
    return table_with(name, values, place).to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("firm", BLOCKS),
        ("townid", BLOCKS),
        ("statefip", BLOCKS),
        ("patient", WITH_GAPS),
        ("Area_key", np.sort(SCATTERED)),
        ("Sample Number", SCATTERED),
        ("CASEID", SCATTERED),
        ("国民经济行业分类代码", SCATTERED),
        ("trt", FEW),
        ("year", np.tile(np.arange(81, 87), 10)),
        ("date", 1990 + np.arange(HEIGHT) / 4),
        ("ReleaseDate", 1990 + FEW),
    ],
)
def test_a_name_and_values_that_agree_set_a_column_aside(read, name, values):
    frame = table_with(name, values)
    frame.insert(0, "label", [f"s{i}" for i in range(HEIGHT)])
    with pytest.warns(PcastatWarning, match=f"Set aside '{name}'.*columns="):
        assert_array_equal(read(frame.to_csv(index=False)), MEASURED)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("set", WITH_GAPS),
        ("schid", SCATTERED),
        ("ticketno", 17 * SCATTERED),
        ("race", FEW),
        ("plot_no", FEW),
        ("Month Number", FEW),
        ("country", 7 * FEW),
        ("SEX", FEW % 2 + 1),
        ("2、您的专业（单选）", FEW),
        ("year", 60 + FEW),
        ("route_type", np.r_[3, 0, 1, 2, np.full(HEIGHT - 4, np.nan)]),
        ("birth_yr", 40 + FEW),
        ("reg_code_3", 80 + FEW),
        ("I like to work in a group", FEW),
        ("我会关注品牌的公众号", FEW),
    ],
)
def test_a_name_or_values_alone_raise_a_doubt(read, name, values):
    with pytest.warns(PcastatWarning, match=f"Kept '{name}' among the variables.*columns="):
        assert_array_equal(read(text_with(name, values))[name], values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("Madrid", SCATTERED),
        ("SeedNum", SCATTERED),
        ("uric acid", np.sort(SCATTERED)),
        ("patient", FEW),
        ("age", WITH_GAPS - 80),
        ("years", FEW),
        ("visits", WITH_GAPS - 101),
        ("sex", FEW % 2),
        ("Johnnie.Walker.Red.Label", FEW % 2),
        ("BrainWgt", MEASURED[::-1, 0]),
        ("我喜欢我的专业", FEW),
    ],
)
def test_a_measurement_stays_without_a_warning(read, name, values):
    assert_array_equal(read(text_with(name, values))[name], values)


def test_a_long_panel_that_starts_with_one_unit(read):
    frame = pd.DataFrame(np.random.default_rng(4).normal(size=(4500, 2)), columns=["a", "b"])
    frame.insert(1, "station", np.repeat([54511, 58362, 59287], 1500))
    with pytest.warns(PcastatWarning, match="station"):
        assert list(read(frame.to_csv(index=False)).columns) == ["a", "b"]


def test_a_wide_table_has_its_codes_doubted(read):
    frame = pd.DataFrame(np.random.default_rng(5).normal(size=(HEIGHT, 300))).add_prefix("gene")
    frame.insert(4, "race", FEW)
    with pytest.warns(PcastatWarning, match="Kept 'race'"):
        read(frame.to_csv(index=False))


def test_counts_that_thin_out_are_no_classes(read):
    births = RNG.permutation(np.repeat(np.arange(8), [18, 14, 10, 7, 5, 3, 2, 1]))
    assert_array_equal(read(text_with("births", births, place=0))["births"], births)


def test_a_year_of_two_digits_goes_with_its_month(read):
    frame = table_with("year", 60 + FEW, place=0)
    frame.insert(1, "month", FEW[::-1])
    table = read(frame.to_csv(index=False))
    assert_array_equal(table, MEASURED)
    assert table.index.name == "year month"


def test_digits_stored_as_text_raise_a_doubt(tmp_path):
    table_with("q", SCATTERED.astype(str)).to_parquet(path := tmp_path / "a.parquet")
    with pytest.warns(PcastatWarning, match="Kept 'q'.*stores them as text"):
        assert_array_equal(read_table(path)["q"], SCATTERED)


def test_statas_whole_numbers_with_gaps_are_no_text(tmp_path):
    pytest.importorskip("pyreadstat")
    frame = table_with("q", pd.array([None, *SCATTERED[1:]], "Int32"))
    frame.to_stata(path := tmp_path / "a.dta", write_index=False)
    assert_array_equal(read_table(path)["q"], [np.nan, *SCATTERED[1:]])


def test_nine_among_noes_and_yeses_is_doubted(read):
    with pytest.warns(PcastatWarning, match="9 in 'ate'.*from 0 to 1"):
        read(text_with("ate", np.r_[FEW[:-2] % 2, 9, 9]))


@pytest.mark.parametrize(("top", "code"), [(5, 99), (99, 9999), (99, -99), (999, -99)])
def test_a_code_is_found_however_late_it_comes(read, top, code):
    values = np.random.default_rng(1).integers(1, top + 1, (30_000, 6))
    text = pd.DataFrame(values, columns=list("abcdef")).to_csv(index=False)
    assert_array_equal(read(text), values)
    with pytest.raises(PcastatError, match=f"{code} in 'c' looks like a code"):
        read(f"{text}1,2,{code},3,4,5\n")


@pytest.mark.parametrize("steps", [np.full(12, 2.0), np.linspace(1.9, 2.2, 12)])
def test_wavelengths_with_decimals_are_a_header(read, steps):
    spectra = np.random.default_rng(2).random((9, 12)).round(3)
    names = [f"{value:.1f}" for value in 977 + np.cumsum(steps)]
    with pytest.warns(PcastatWarning, match="header is row 1, with numbers as names"):
        assert_array_equal(read(pd.DataFrame(spectra, columns=names).to_csv(index=False)), spectra)


def test_a_first_curve_far_above_others_that_rise_too_is_data(read):
    curves = np.cumsum(np.random.default_rng(3).random((9, 12)) + 0.1, axis=1).round(3)
    curves[0] *= 50
    with pytest.warns(PcastatWarning, match="Kept row 1"):
        assert len(read(pd.DataFrame(curves).to_csv(index=False, header=False))) == 9


def test_a_first_row_that_grows_far_above_the_others_is_data(read):
    rows = np.random.default_rng(6).normal(5, 1, (6, 12)).round(2)
    rows[0] = (3000 * 1.09 ** np.arange(12)).round(2)
    with pytest.warns(PcastatWarning, match="Kept row 1"):
        assert_array_equal(read(pd.DataFrame(rows).to_csv(index=False, header=False)), rows)
