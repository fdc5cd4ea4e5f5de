"""Text files as people and programs write them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatError, PcastatWarning, read_table
from tests.io.towns import BARE, CLEAN, HEADER, NAMES, RANKS, ROWS, TOWNS, X, keyed, lines, notes

SAME_TABLE = {
    "clean": CLEAN,
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "byte-order mark": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "tabs and spaces": CLEAN.replace(",", "\t", 10).replace(",", " "),
    "header in spaces": CLEAN.replace(",", " ", 3).replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "Chinese commas": CLEAN.replace(",", "，"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "decimal commas and spaces": CLEAN.replace(",", " ").replace(".", ","),
    "thousands": CLEAN.replace("1551.7", '"1,551.7"').replace("1050", '"1,050"'),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1050", "1.050"),
    "accountants": CLEAN.replace("-1.5", "(1.5)").replace("-0.75", "0.75-").replace("820", "$820"),
    "full width": CLEAN.replace("-1.5", "−１．５"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below": lines(HEADER, *(row + "," for row in ROWS)),
    "titles": lines("Table 3", "Year:,2020", "Rows,6", "", HEADER, *ROWS),
    "title in spaces": lines("Table 3 of the 2020 survey") + CLEAN.replace(",", " "),
    "settings above": lines("Period,2010,2020", "", HEADER, *ROWS),
    "units": lines(HEADER, ",km2,GBP,%", *ROWS),
    "groups": lines(",Size,Money,", HEADER, *ROWS),
    "groups and units": lines(",Size,Money,", HEADER, ",(km2),(GBP),(%)", *ROWS),
    "numbered columns": lines(HEADER, ",(1),(2),(3)", *ROWS),
    "headings": lines(HEADER, "North", *ROWS[:3], "South,,,", *ROWS[3:]),
    "blank row": lines(HEADER, *ROWS[:4], "", *ROWS[4:]),
    "header again": lines(HEADER, *ROWS[:3], HEADER, *ROWS[3:]),
    "footnotes": CLEAN + '"Note: areas, in km2"\nSource:,the 2020 survey\n',
    "species": lines(HEADER + ",kind", *(f"{r},{k}" for r, k in zip(ROWS, "aabbcc", strict=True))),
    "serial numbers": lines("序号," + HEADER, *keyed(range(1, 7), ROWS)),
    "labels last": lines("area,rent,growth,town", *keyed(BARE, TOWNS)),
    "R": lines('"area" "rent" "growth"', *ROWS).replace(",", " "),
    "R with commas": lines("area,rent,growth", *ROWS),
    "write.csv": lines('"","area","rent","growth"', *keyed([f'"{t}"' for t in TOWNS])),
    "write.csv, numbered": lines('"",' + HEADER, *keyed([f'"{i}"' for i in range(1, 7)], ROWS)),
    "write.table, numbered": lines(HEADER, *keyed(range(1, 7), ROWS)).replace(",", " "),
    "to_csv, numbered": lines("," + HEADER, *keyed(range(6), ROWS)),
    "to_csv twice": lines(",Unnamed: 0," + HEADER, *keyed(range(6), keyed(range(6), ROWS))),
    "to_csv, index name below": lines(",area,rent,growth", "town,,,", *ROWS),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "Excel's empty cells": lines("表1,,,,", ",,,,", *(r + "," for r in [HEADER, *ROWS]), ",,,,"),
    "unit line": lines(
        "主要指标,,,", ",,,单位：亿元", HEADER, *ROWS, "数据来源：2020年统计年鉴,,,"
    ),
    "enumeration commas": CLEAN.replace(",", "、"),
    "MATLAB's row ends": lines(HEADER, *(row + ";" for row in ROWS)),
    "Markdown": lines(*(f"|{r}|".replace(",", "|") for r in [HEADER, "---,---,---,---", *ROWS])),
    "an official form": lines(HEADER, "甲,1,2,3", *ROWS),
    "a survey site": lines(HEADER + ",所用时间", *keyed(ROWS, [f"{i}7秒" for i in range(1, 7)])),
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_variations_give_the_same_table(read, text):
    table = read(text)
    assert (list(table.columns), list(table.index)) == (NAMES, TOWNS)
    assert_array_equal(table, X)


WITH_MORE_NUMBERS = {
    "total": CLEAN + "Total,2061.4,5370,5\n",
    "total and a rate": CLEAN + "Total,2061.4,5370,0.9\n",
    "total first": lines(HEADER, "全国,2061.4,5370,5", *ROWS),
    "unnamed total": CLEAN + ",2061.4,5370,5\n",
    "summaries": CLEAN + "合 计,2061,5370,\n均值,343.6,895,0.83\nMax,1551.7,1310,3.5\n",
    "scratch": CLEAN + "\n\nweights,0.2,0.3,0.5\n",
    "second table": CLEAN + "\n" + lines(",PC1,PC2,PC3", *keyed(TOWNS, ["1,2,3"] * 6)),
    "national rates": lines(HEADER, "全国,300,900,1.2", *ROWS),
    "weights": CLEAN + "权重,0.2,0.3,0.5\n",
    "saved scores": lines(HEADER + ",FAC1_1", *keyed(ROWS, [0.1, 0.3, -1, 2, 0, 1])),
    "subtotals": lines(
        HEADER, *ROWS[:3], "Total,1852.6,3180,1.25", *ROWS[3:], "Total,208.8,2190,3.75"
    ),
    "standardised copy": CLEAN
    + "\n"
    + lines(*(f"{t},{a},{b},{c}" for t, (a, b, c) in zip(TOWNS, X / X.std(0), strict=True))),
    "a total under any name": CLEAN + "North,2061.4,5370,5\n",
}


@pytest.mark.parametrize("text", WITH_MORE_NUMBERS.values(), ids=WITH_MORE_NUMBERS)
def test_numbers_are_set_aside_with_a_warning(read, text):
    with pytest.warns(PcastatWarning, match="Set aside .*(range|columns)="):
        table = read(text)
    assert (list(table.columns), list(table.index)) == (NAMES, TOWNS)
    assert_array_equal(table, X)


@pytest.mark.parametrize("last", ["\n343.5667,895,0.833333", "2061.4,5370,5"])
def test_a_bare_table_loses_its_summary(read, last):
    with pytest.warns(PcastatWarning, match="Set aside row"):
        assert_array_equal(read(lines(*BARE, last)), X)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_chinese_names(read, encoding):
    cities = ["北京", "上海", "天津", "重庆", "广州", "深圳"]
    table = read(lines("城市,面积,房租,增长率", *keyed(cities)), encoding)
    assert (list(table.columns), list(table.index)) == (["面积", "房租", "增长率"], cities)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (lines(*BARE), X),
        (lines(*ROWS), X),
        (lines("My data", *BARE), X),
        (lines("1,2,3", "4,5,6", "7,8,10"), [[1, 2, 3], [4, 5, 6], [7, 8, 10]]),
        (lines("1,2,3,4", *["2,2,5,1"] * 9), [[1, 2, 3, 4]] + [[2, 2, 5, 1]] * 9),
        (lines("1.5,,", *BARE), [[1.5, np.nan, np.nan], *X]),
        (lines("NA,NA,NA", *BARE), [[np.nan] * 3, *X]),
        (
            lines("a,1990,2013", "b,1850,2111", "c,1700,1905"),
            [[1990, 2013], [1850, 2111], [1700, 1905]],
        ),
        (lines(*("".join(f"{v:16.7e}" for v in row) for row in X)), X),  # MATLAB's save -ascii.
        (lines(*("".join(f"{v:15.7e}\t" for v in row) for row in X)), X),  # With -tabs.
        (lines("NaN,NaN,1.5", *BARE), [[np.nan, np.nan, 1.5], *X]),  # writematrix.
        (lines("A公司,1,5,9", *keyed(f"{c}公司" for c in "BCDEFG")), [[1, 5, 9], *X]),
        (lines("1850,2050", "900,3000", "640,4100"), [[1850, 2050], [900, 3000], [640, 4100]]),
        (lines(*(",".join(map(str, row)) for row in RANKS)), RANKS),
        (lines("1.5", "2.5", "4"), [[1.5], [2.5], [4]]),
    ],
)
def test_a_first_row_of_data_is_kept(read, text, expected):
    table = read(text)
    assert_array_equal(table, expected)
    assert table.columns[0] == "x1"
    assert "no header" in notes(table)


@pytest.mark.parametrize(
    ("header", "rows", "names"),
    [
        ("town,2019,2020,2021", ROWS, ["2019", "2020", "2021"]),
        ("2021,2020,2019", BARE, ["2021", "2020", "2019"]),
        ("town,area,2020,2021", ROWS, ["area", "2020", "2021"]),
        ("town,2019,2020,2021\n,kg,kg,kg", ROWS, ["2019", "2020", "2021"]),
        (",0,1,2", keyed(range(6)), ["0", "1", "2"]),
        ("0,1,2", BARE, ["0", "1", "2"]),
        ("sample,400,450,600", ROWS, ["400", "450", "600"]),
        ("# area rent growth", [row.replace(",", " ") for row in BARE], NAMES),
        ("town,Na,Inf,K", ROWS, ["Na", "Inf", "K"]),
        ("town,2019,,2020\n,in,out,in", ROWS, ["2019 in", "2019 out", "2020 in"]),
        ("town,Money,,growth\n,in,out,", ROWS, ["Money in", "Money out", "growth"]),
        ("town,a,a,b", ROWS, ["a", "a (2)", "b"]),
    ],
)
def test_headers(read, header, rows, names):
    table = read(lines(header, *rows))
    assert list(table.columns) == names
    assert_array_equal(table, X)


@pytest.mark.parametrize(
    ("corner", "keys"),
    [
        ("", [3, 8, 1, 20, 7, 5]),
        ("Unnamed: 0", range(6)),
        ("firm", range(1, 7)),
        ("PatientId", [901, 17, 55, 4, 230, 8]),
        ("年份", [1990, 1995, 2000, 2001, 2002, 2010]),
        ("code", ["001", "002", "010", "011", "020", "100"]),
        ("country", ["NA", "FR", "DE", "None", "UK", "US"]),
    ],
)
def test_label_columns(read, corner, keys):
    table = read(lines(f"{corner},area,rent,growth", *keyed(keys)))
    assert list(table.index) == list(keys)
    assert_array_equal(table, X)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x1", range(1, 7)),
        ("dose (mg)", range(1, 7)),
        ("dose", range(1, 7)),
        ("工龄", range(1, 7)),
        ("age", [21, 22, 23, 24, 25, 26]),
        ("NO", [12, 40, 33, 7, 19, 25]),
        ("output", [1990, 2004, 2011, 2030, 2031, 2077]),
        ("years", [3, 9, 12, 1, 5, 7]),
        ("acid", [3, 9, 12, 1, 5, 7]),
    ],
)
def test_a_variable_is_not_taken_for_labels(read, name, values):
    assert list(read(lines(f"{name},area,rent,growth", *keyed(values)))[name]) == list(values)


def test_a_panel_is_labelled_by_place_and_year(read):
    keys = ["Ely,2020", ",2021", ",2022", "Rye,2020", ",2021", ",2022"]
    table = read(lines("town,year,area,rent,growth", *keyed(keys)))
    assert list(table.index[2:4]) == ["Ely 2022", "Rye 2020"]
    assert_array_equal(table, X)


def test_labels_with_spaces_in_a_spaced_file(read):
    assert read(CLEAN.replace(",", " ").replace("York", "New York")).index[1] == "New York"


@pytest.mark.parametrize("row", ["Total,80,700,1.5", "Max,80,700,1.5", "Average,80,700,1.5"])
def test_a_real_row_is_not_taken_for_a_total(read, row):
    with pytest.warns(PcastatWarning, match="Kept row 8"):
        assert len(read(CLEAN + row)) == 7


def test_a_grade_is_not_taken_for_a_summary(read):
    grades = ["average", "good", "average", "poor", "good", "average"]
    with warnings.catch_warnings(action="ignore", category=PcastatWarning):
        assert_array_equal(read(lines("area,rent,growth,grade", *keyed(BARE, grades))), X)


def test_sparse_counts_are_not_taken_for_sums(read):
    assert len(read(lines("1,0,1", "0,1,1", "0,0,1", "0,0,0", "0,0,1", "1,1,0"))) == 6


@pytest.mark.filterwarnings("ignore:Kept row .* follows a gap")
@pytest.mark.parametrize("spacing", [(1, 1, 1, 1, 1, 1, 1, 1, 1), (0, 0, 0, 0, 0, 1, 0, 0, 0)])
def test_large_values_after_a_blank_line_are_kept(read, spacing):
    rows = [*ROWS, "Rye,1e5,9e4,70", "Wells,2e5,7e4,90", "Ripon,4e5,8e4,60"]
    assert len(read(lines(*(r + "\n" * n for r, n in zip(rows, spacing, strict=True))))) == 9


@pytest.mark.filterwarnings("ignore:Set aside .合计. as a total")
def test_a_transposed_table_loses_its_total(read):
    assert list(read("指标,甲,乙,合计\na,1,2.5,3.5\nb,7,4,11\n", transpose=True).index) == [
        "甲",
        "乙",
    ]


@pytest.mark.parametrize("mark", ["", "--", "—", "NA", "n/a", "…", "#DIV/0!", "缺失"])
def test_missing_values(read, mark):
    table = read(CLEAN.replace("1310", mark))
    assert table.isna().sum().sum() == 1
    assert np.isnan(table.loc["Bath", "rent"])
    assert "C4" in notes(table)


def test_a_row_named_jia_is_data_beside_yi(read):
    assert len(read(lines(HEADER, "甲,1,2,3", *keyed("乙丙丁戊己庚")))) == 7


@pytest.mark.filterwarnings("ignore:Set aside row 9")
def test_chinese_notes_have_chinese_quotation_marks(read):
    said = "".join(read("表 1\n" + CLEAN + "合计,1,2,3\n来源：年鉴\n").attrs["notes_zh"])
    assert "行标签取自“town”。" in said
    assert "'" not in said


def test_percentages_are_fractions(read):
    assert read("a,b\n12.3%,1.5\n7%,2\n")["a"].tolist() == [0.123, 0.07]


def test_a_stray_row_is_kept_with_a_warning(read):
    rows = [f"{100 + i * i},{200 - i},{50 + i % 3}" for i in range(8)]
    with pytest.warns(PcastatWarning, match="row 9 .* an outlier"):
        assert len(read(lines(*rows, "1,1,1"))) == 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1310", "13l0"), "Cell C4 .*'rent'.*'13l0'"),
        (CLEAN.replace("1551.7", "about 1551"), "Cell B2"),
        (CLEAN.replace("3.5", "3..5"), "Cell D7"),
        (lines(*BARE).replace("1551.7", "l551.7"), "Cell A1 .*header=1"),
        (lines("I.5,2", "0.3,4", "5,6", "7,8"), "Cell A1"),
        (lines(*BARE, "8x,1,2"), "Cell A7"),
        (CLEAN.replace("29,1310,0.5", "none yet,later,later"), "Cell B4"),
        (CLEAN.replace("1310", "1,310"), "Row 4 .* 5 fields"),
        (CLEAN[:-6], "Row 7 .* truncated"),
        (CLEAN.replace("Bath", '"Bath'), "Row 4 .* never closed"),
        (
            CLEAN.replace("Bath", '"Bath').replace("Derby", 'Derby"'),
            "Row 4 .* never closed on its line",
        ),
        ("a;b\n1,234;5\n2,345;6\n", "'1,234' could be .*decimal="),
        ("a;b\n1.234;5\n850;6\n12.500;7\n", "'1.234' could be .*decimal="),
        ("a\tb\n1.233\t5.5\n1,234\t6\n1.235\t7\n", "Cell A3 .* scale is unclear"),
        ("a;b\n1,5;5,5\n2.5;6\n3,5;7\n", "Cell A3 .*decimal="),
        ("a,b\n12%,1\n13,2\n14%,7\n", "Cell A3 .*percent sign"),
        ("2001,2002,2003\n1999.5,2010.1,1980.2\n2000.5,1990.1,2020.2\n", "header=1"),
        (lines("0,1,2", "2,2,1", "0,3,3", "1,0,2"), "could be numbers that name .*header=1"),
        (lines(HEADER, "Leeds,1551.7", *ROWS[1:]), "Row 2 .* 2 fields"),
        (lines("ND,ND,1.5", *BARE), "Cell A1"),
        (lines(HEADER + ",load", *keyed(ROWS, [f"{i}.5万" for i in range(6)])), "Cell E2"),
        (lines(HEADER + ",lead", *keyed(ROWS, ["ND"] * 4 + [0.2, 0.4])), "Cell E2"),
        (lines("town,load,a,b,c", *keyed(TOWNS, [f"{r}万,1,2,{r}" for r in range(6)])), "Cell B2"),
        (lines("load,a,b,c", *keyed([f"{i}.5kg" for i in range(6)])), "Cell A2 .*label='A'"),
        (lines("town,lead,a,b,c", *keyed(TOWNS, keyed(["ND"] * 4 + [0.2, 0.4]))), "Cell B2"),
        (HEADER, "No rows of numbers"),
        ("", "is empty"),
        ("<html><table></table></html>", "web page"),
    ],
)
def test_refusals_name_the_place_and_the_remedy(read, text, message):
    with pytest.raises(PcastatError, match=message):
        read(text)


def test_every_guess_can_be_overridden(read):
    assert read("a;b\n1,234;5\n2,345;6\n", decimal=",")["a"].tolist() == [1.234, 2.345]
    assert read("a;b\n1,234;5\n2,345;6\n", decimal=".")["a"].tolist() == [1234, 2345]
    assert read("a:b\n1.5:5\n2:6\n", delimiter=":").shape == (2, 2)
    assert read(CLEAN, "utf-16-le", encoding="utf-16-le").shape == (6, 3)
    assert read(CLEAN + "Total,2061.4,5370,5\n", range="A1:D8").index[-1] == "Total"
    assert_array_equal(read(CLEAN, range="C3:D5"), X[1:4, 1:])
    assert_array_equal(read(lines(*BARE), header=True), X[1:])
    assert list(read(lines(",km2,GBP,%", HEADER, *ROWS), header=2).columns) == NAMES
    assert len(read(lines("2019,2020,2021", *BARE), header=None)) == 7
    assert read(lines("id,a,b,c", *keyed(range(6))), label=False).shape == (6, 4)
    assert list(read(CLEAN, label="rent").index) == list(X[:, 1])
    for columns in (["growth", "area"], ["D", 2]):
        assert_array_equal(read(CLEAN.replace("1310", "oops"), columns=columns), X[:, [2, 0]])
    assert_array_equal(read(CLEAN, columns="rent:growth"), X[:, 1:])
    turned = read(CLEAN, transpose=True, columns=["York", "Ely"])
    assert list(turned.index) == NAMES
    assert_array_equal(turned, X[[1, 5]].T)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"header": 0}, "counting from 1"),
        ({"header": 99}, "within rows 1 to 7"),
        ({"range": "D4:A1"}, "not allowed"),
        ({"range": "X50:Z60"}, "No rows of numbers"),
        ({"columns": ["price"]}, "'price' is not a column.*'area'"),
        ({"columns": "town"}, "Cell A2"),
        ({"sheet": "one"}, "does not apply to a text file"),
        ({"encoding": "hex"}, "not allowed"),
        ({"encoding": "utf-32"}, "not valid"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(PcastatError, match=message):
        read(CLEAN, **options)


def test_attrs_repeat_the_read(read):
    table = read(CLEAN, range="A1:C5", columns=np.array(["rent"]))
    assert table.attrs["options"] == {"range": "A1:C5", "columns": ["rent"]}
    assert {type(note) for note in table.attrs["notes"]} == {str}
    pd.testing.assert_frame_equal(read_table(table.attrs["path"], **table.attrs["options"]), table)


def test_numbers_in_sentences_do_not_make_spaces_the_delimiter(read):
    remarks = [
        "up from 1200 in 2019",
        "see table 12",
        "counted in 2020 and again in 2021 too",
        "2018 only",
    ]
    rows = [f"town{i},{i * i},{9 - i},{remark}" for i, remark in enumerate(remarks)]
    table = read(lines("town,banks,schools,remark", *rows))
    assert table.to_dict("list") == {"banks": [0, 1, 4, 9], "schools": [9, 8, 7, 6]}
