"""Typed files are read by their types."""

import datetime
import struct

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlsxwriter
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

from pcastat import PcastatError, PcastatWarning, fit_pca, read_table
from tests.io.towns import NAMES, TOWNS, X, open_chunks
from tests.support import FIXTURES

FRAME = pd.DataFrame(X, columns=NAMES)


def test_the_types_of_an_r_data_frame():
    pytest.importorskip("rdata")
    with pytest.warns(PcastatWarning, match="Set aside 'diet': categories"):
        table = read_table(FIXTURES / "files" / "types.RData")
    expected = {
        "score": [1, 5, 3, 8],
        "score (2)": [9, 4, 4, 1],
        "gdp": [1000 * 2**32 + 5, np.nan, 7, -1],
        "answer": [1, np.nan, 3, np.nan],
        "scaled": [-4, -2, 0, 6],
        "passed": [1, np.nan, 0, 1],
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected, dtype=float), check_exact=True)


@pytest.mark.parametrize("version", ["v7", "v7.3"])
def test_a_matlab_table_beside_a_string(tmp_path, version):
    matio = pytest.importorskip("matio")
    title = np.array([["a survey"]], dtype=np.dtypes.StringDType())
    matio.save_to_mat(str(tmp_path / "t.mat"), {"T": FRAME, "title": title}, version=version)
    pd.testing.assert_frame_equal(read_table(tmp_path / "t.mat"), FRAME, check_column_type=False)


@pytest.mark.parametrize(
    ("writer", "name", "form"), [("sav", "t.sav", "QYR8"), ("dta", "t.dta", "%tq")]
)
def test_quarters_are_dates_in_spss_and_stata(tmp_path, writer, name, form):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{writer}")
    write(FRAME.assign(town=TOWNS, q=X[:, 1] // 5), tmp_path / name, variable_format={"q": form})
    with pytest.warns(PcastatWarning, match="Set aside 'q': dates"):
        table = read_table(tmp_path / name)
    assert_array_equal(table, X)
    assert list(table.index) == TOWNS


@pytest.mark.parametrize(("text", "slots"), [("a", 1), ("a" * 20, 3), ("a" * 300, 38)])
def test_a_weighted_spss_file_names_its_weights(tmp_path, text, slots):
    path, frame = tmp_path / "t.sav", FRAME.assign(w=[1.0, 2, 1, 5, 3, 1], z=X[:, 0] * 2)
    frame.insert(0, "note", text)
    pytest.importorskip("pyreadstat").write_sav(frame, path)
    content = bytearray(path.read_bytes())
    struct.pack_into("=i", content, 76, slots + 4)  # The header's weight_index.
    path.write_bytes(content)
    for options in ({}, {"columns": NAMES}):
        table = read_table(path, **options)
        assert (table.attrs["weight"], table.columns[-1], table["w"].sum()) == ("w", "w", 13)
    repeated = np.repeat(X, [1, 2, 1, 5, 3, 1], axis=0)
    assert_allclose(fit_pca(table).variances, fit_pca(repeated).variances)


def test_a_matrix_file_of_spss(tmp_path):
    corr = FRAME.corr()
    rows = pd.concat([FRAME.agg(["mean", "count"]), corr])
    rows.insert(0, "VARNAME_", ["", "", *NAMES])
    rows.insert(0, "ROWTYPE_", ["MEAN", "N", "CORR", "CORR", "CORR"])
    pytest.importorskip("pyreadstat").write_sav(rows, tmp_path / "m.sav")
    table = read_table(tmp_path / "m.sav")
    assert_array_equal(table, corr)
    assert (list(table.index), table.attrs["n_obs"]) == (NAMES, 6)


def test_a_folder_of_parquet_files_with_booleans(tmp_path):
    x = np.random.default_rng(0).normal(size=(1200, 3))
    x[:, 2], x[1150, 2] = x[:, 2] > 0, np.nan
    frame = pd.DataFrame(x, columns=NAMES).astype({"growth": "boolean"})
    for i in range(12):
        frame[100 * i : 100 * i + 100].to_parquet(tmp_path / f"part.{i}.parquet", index=False)
    (tmp_path / "_SUCCESS").touch()
    assert_array_equal(read_table(tmp_path), x)
    assert_array_equal(pd.concat(list(open_chunks(tmp_path))), x)


def sheet_of_towns():
    book = openpyxl.Workbook()
    for row in [
        ["town", *NAMES],
        *([town, *row] for town, row in zip(TOWNS, X.tolist(), strict=True)),
    ]:
        book.active.append(row)
    return book, book.active


def test_true_and_false_and_dates_in_a_workbook(tmp_path):
    book, sheet = sheet_of_towns()
    for i, (flag, day) in enumerate(
        [("port", "day"), *((i % 2 == 0, datetime.date(2020, 1, i + 1)) for i in range(6))], 1
    ):
        sheet[f"E{i}"], sheet[f"F{i}"] = flag, day
    book.save(tmp_path / "t.xlsx")
    assert_array_equal(read_table(tmp_path / "t.xlsx"), np.c_[X, [1, 0] * 3])


def test_a_formula_with_no_saved_value_is_refused(tmp_path):
    book, sheet = sheet_of_towns()
    for i in range(1, 8):
        sheet[f"E{i}"] = f"=B{i}/C{i}" if i > 1 else "ratio"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(PcastatError, match="Cell E2 holds a formula with no saved value"):
        read_table(tmp_path / "t.xlsx")
    assert_array_equal(read_table(tmp_path / "t.xlsx", columns="B:D"), X)


def test_a_formula_saved_as_a_placeholder_is_refused(tmp_path):
    def written(value):
        with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
            sheet = book.add_worksheet()
            for i, row in enumerate(X):
                sheet.write_row(i, 0, row)
            sheet.write_formula("B3", "=A3*2", value=value)
        return tmp_path / "t.xlsx"

    assert read_table(written(58)).iloc[2, 1] == 58
    with pytest.raises(PcastatError, match="Cell B3 holds a formula"):
        read_table(written(0))


def test_hidden_rows_and_columns_are_mentioned(tmp_path):
    book, sheet = sheet_of_towns()
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["C"].hidden = True
    book.save(tmp_path / "t.xlsx")
    with pytest.warns(PcastatWarning, match="hides row 3, column C"):
        assert_array_equal(read_table(tmp_path / "t.xlsx"), X)


def test_categories_are_variables_on_request(read):
    rows = ["Ann,31,f,1", "Bob,45,m,2", "Cy,28,m,1", "Di,52,,2", "Ed,39,m,1", "Flo,60,f,2"]
    text = "\n".join(["name,age,sex,Class", *rows])
    table = read(text, categories=True)
    assert (list(table.columns), table.index[0]) == (["age", "sex", "Class"], "Ann")
    assert table["sex"].isna().tolist() == [False] * 3 + [True] + [False] * 2
    assert table["Class"].tolist() == ["1", "2"] * 3
    assert list(read(text, categories=True, columns=["sex"]).columns) == ["sex"]


def test_a_file_of_categories_alone(read):
    table = read("sex,pet\n" + "f,big dog\nm,none\nm,cat\n" * 2, categories=True)
    assert table.to_dict("list") == {"sex": list("fmm") * 2, "pet": ["big dog", "none", "cat"] * 2}


def test_nominal_columns_of_spss_come_as_their_labels(tmp_path):
    pytest.importorskip("pyreadstat").write_sav(
        FRAME.assign(sex=[1.0, 2] * 3),
        tmp_path / "t.sav",
        variable_value_labels={"sex": {1: "f", 2: "m"}},
        variable_measure={"sex": "nominal"},
    )
    assert read_table(tmp_path / "t.sav", categories=True)["sex"].tolist() == ["f", "m"] * 3


def test_a_total_in_a_typed_file(tmp_path):
    pd.DataFrame([*X, X.sum(axis=0)], [*TOWNS, "North"], NAMES).to_parquet(tmp_path / "t.parquet")
    with pytest.warns(PcastatWarning, match="Set aside row 7 as a total.*range="):
        table = read_table(tmp_path / "t.parquet")
    assert_array_equal(table, X)
    assert list(table.index) == TOWNS
    assert read_table(tmp_path / "t.parquet", range="B3:C7").loc["North", "rent"] == 5370


def test_a_matlab_matrix_is_judged_as_the_same_numbers_in_text(tmp_path):
    savemat(tmp_path / "t.mat", {"x": np.c_[np.tile(X, (2, 1)), [1, 2, 3] * 4]})
    with pytest.warns(PcastatWarning, match="Kept column D .* class codes"):
        assert list(read_table(tmp_path / "t.mat")) == ["x1", "x2", "x3", "x4"]


def test_commas_in_a_workbook_s_text_are_mentioned(tmp_path):
    FRAME.astype(str).map(lambda text: text.replace(".", ",")).to_excel(tmp_path / "t.xlsx")
    with pytest.warns(PcastatWarning, match="comma as the decimal mark"):
        assert_array_equal(read_table(tmp_path / "t.xlsx"), X)
    assert_array_equal(read_table(tmp_path / "t.xlsx", decimal=","), X)


def test_what_the_labels_of_an_spss_file_say_of_its_values(tmp_path):
    pytest.importorskip("pyreadstat").write_sav(
        FRAME.assign(trust=[1.0, 4, 8, 2, 5, 3], region=[3.0, 1, 2, 2, 3, 1]),
        tmp_path / "t.sav",
        variable_value_labels={"trust": {8: "Don't know"}, "region": {1: "N", 2: "S", 3: "W"}},
        variable_measure={"region": "nominal"},
    )
    with pytest.warns(PcastatWarning) as warned:
        read_table(tmp_path / "t.sav")
    said = " ".join(str(each.message) for each in warned)
    assert "missing_values=[8]" in said
    assert "class codes of 'region'" in said
    table = read_table(tmp_path / "t.sav", missing_values=8, columns="A:D")
    assert table["trust"].isna().tolist() == [False, False, True, False, False, False]


def test_durations_are_seconds(tmp_path):
    FRAME.assign(wait=pd.to_timedelta(X[:, 1], unit="min")).to_parquet(tmp_path / "t.parquet")
    assert_array_equal(read_table(tmp_path / "t.parquet"), np.c_[X, 60 * X[:, 1]])


@pytest.mark.parametrize("writer", ["sav", "dta"])
def test_labelled_codes_are_doubted_unless_items_share_the_labels(tmp_path, writer):
    write = getattr(pytest.importorskip("pyreadstat"), f"write_{writer}")
    answers = np.random.default_rng(0).integers(1, 4, (30, 4))
    scale, path = {1: "No", 2: "Perhaps", 3: "Yes"}, tmp_path / f"t.{writer}"
    labels = dict.fromkeys("abc", scale) | {"area": {1: "N", 2: "S", 3: "W"}}
    write(pd.DataFrame(answers, columns=list(labels)), path, variable_value_labels=labels)
    with pytest.warns(PcastatWarning, match="class codes of 'area';"):
        read_table(path)
    assert_array_equal(read_table(path, label="area"), answers[:, :3])


@pytest.mark.parametrize(
    "head", ["", "# Created by Octave\n# name: X\n# type: matrix\n# rows: 6\n"]
)
def test_text_saved_as_a_mat_file(tmp_path, head):
    (tmp_path / "t.mat").write_text(head + FRAME.to_csv(sep=" ", header=False, index=False))
    table = read_table(tmp_path / "t.mat")
    assert_array_equal(table, X)
    assert list(table.columns) == ["x1", "x2", "x3"]


def test_a_matrix_beside_a_fitted_model_is_the_table(tmp_path):
    savemat(tmp_path / "t.mat", {"x": X, "fit": {"qr": X[:, :2], "residuals": X[:, 0]}})
    with pytest.warns(PcastatWarning, match=r"Set aside fit.qr \(6x2\)"):
        assert_array_equal(read_table(tmp_path / "t.mat"), X)


def test_a_vector_beside_a_square_matrix_is_doubted(tmp_path):
    savemat(tmp_path / "t.mat", {"cov": np.cov(X.T), "centre": X.mean(axis=0)})
    with pytest.warns(PcastatWarning, match=r"cov \(3x3\), centre \(3\); variable="):
        read_table(tmp_path / "t.mat")


def test_a_far_larger_table_on_a_later_sheet_is_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        FRAME.iloc[:2, :2].to_excel(book, sheet_name="key", index=False)
        pd.concat([FRAME] * 3).to_excel(book, sheet_name="data", index=False)
    with pytest.warns(PcastatWarning, match="numbers on 'data'; sheet="):
        assert read_table(tmp_path / "t.xlsx").shape == (2, 2)


def test_the_row_names_of_a_typed_file_can_name_a_total(tmp_path):
    pd.DataFrame([*X, [300, 900, 1]], [*TOWNS, "全国"], NAMES).to_parquet(tmp_path / "t.parquet")
    with pytest.warns(PcastatWarning, match="Set aside row 7 .*'全国 300"):
        assert_array_equal(read_table(tmp_path / "t.parquet"), X)
