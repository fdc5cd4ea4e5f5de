"""Numbers leave a table only on proof, and whatever is set aside or doubted is said."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pcastat import PcastatError, PcastatWarning, read_table
from tests.io.towns import BARE, CLEAN, HEADER, NAMES, ROWS, TOWNS, keyed, lines, notes

MEASURED = np.random.default_rng(0).normal(50, 9, (24, 3)).round(2)
ANSWERS = np.random.default_rng(1).integers(1, 6, (30, 4)).astype(float)


def as_lines(values):
    return [",".join(f"{value:.10g}" for value in row) for row in values]


def with_column(name, values, last=False):
    frame = pd.DataFrame(MEASURED, columns=list("abc"))
    frame.insert(3 if last else 0, name, values)
    return frame.to_csv(index=False)


@pytest.mark.parametrize("name", ["Max", "SD", "ALL", "中国"])
def test_one_cell_that_adds_up_is_no_proof(read, name):
    table = read(lines(HEADER, *ROWS[:2], f"{name},1823.6,900,1.5", *ROWS[2:]))
    assert table.index[2] == name


def test_a_diagnosis_called_all_is_a_label(read):
    labels = ["ALL"] * 20 + ["AML"] * 10
    assert_array_equal(read(lines("kind,a,b,c,d", *keyed(labels, as_lines(ANSWERS)))), ANSWERS)


def test_a_straight_line_has_no_totals(read):
    x = np.arange(12)[:, None] * [1.37, 25.91, 703.3]
    assert_allclose(read(lines("x1,x2,x3", *as_lines(x))), x)


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("name", ["Total", "小计", "Region {}"])
def test_subtotals_are_found_anywhere(read, name, above):
    x = np.random.default_rng(2).lognormal(3, 1, (6000, 4)).round(2)
    rows = []
    for k, part in enumerate(np.split(x, [7, 50, 900, 3100])):
        body = keyed([f"s{k}-{i}" for i in range(len(part))], as_lines(part))
        total = keyed([name.format(k)], as_lines([part.sum(axis=0)]))
        rows += total + body if above else body + total
    with pytest.warns(PcastatWarning, match="Set aside rows .* total"):
        assert_array_equal(read(lines("site,a,b,c,d", *rows)), x)


def test_random_tables_lose_nothing_and_seldom_warn(read, recwarn):
    rng = np.random.default_rng(3)
    for _ in range(120):
        shape = rng.integers(5, 200), rng.integers(2, 9)
        kinds = rng.poisson(0.4, shape), rng.integers(-2, 3, shape), rng.lognormal(0, 1, shape)
        x = kinds[rng.integers(3)].round(2)
        assert_array_equal(read(lines(",".join("abcdefgh"[: shape[1]]), *as_lines(x))), x)
    assert len(recwarn) <= 3


@pytest.mark.parametrize("gap", [["", ""], [""]])
def test_larger_rows_after_a_gap_are_kept_and_named(read, gap):
    with pytest.warns(PcastatWarning, match="follows a gap.*range="):
        assert len(read(lines(*BARE, *gap, "1e5,9e4,70", "2e5,7e4,90", "4e5,8e4,60"))) == 9


@pytest.mark.parametrize(
    ("name", "values"),
    [("Class", [1, 2, 3] * 8), ("idArticle", range(900, 0, -38)), ("Year", [2020, 2021] * 12)],
)
def test_a_plain_name_sets_a_column_aside_and_keep_returns_it(read, name, values):
    text = lines("site," + with_column(name, values, last=True).replace("\n", "\ns{},")[:-5])
    text = text.format(*range(24))
    with pytest.warns(PcastatWarning, match=f"Set aside '{name}'.*columns="):
        assert_array_equal(read(text), MEASURED)
    assert read(text, keep=[name])[name].tolist() == list(values)
    assert read(text, columns="B:E").shape == (24, 4)


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("parish", np.cumsum(np.arange(24) ** 2) + 1017, "identifiers"),
        ("rpm", range(1900, 2140, 10), "identifiers"),
        ("Vuosi", [2019, 2020, 2021] * 8, "dates"),
        ("rank", np.random.default_rng(2).permutation(24) + 1, "identifiers"),
        ("target", np.random.default_rng(2).integers(0, 3, 24), "class codes"),
        ("vineyard", np.repeat([1, 2, 3], 8), "class codes"),
    ],
)
def test_values_alone_only_raise_a_doubt(read, name, values, kind):
    with pytest.warns(PcastatWarning, match=f"Kept '{name}' .* like {kind}.*label= or columns="):
        assert read(with_column(name, values)).shape == (24, 4)
    assert_array_equal(read(with_column(name, values), label=name), MEASURED)


def test_parts_of_a_date_label_the_rows(read):
    keys = [f"2022,{3 + i // 3},{1 + i % 3}" for i in range(6)]
    assert read(lines("year,month,day,area,rent,growth", *keyed(keys))).index[4] == "2022 4 2"


def test_several_columns_can_label_the_rows(read):
    text = lines("k," + HEADER, *keyed([7, 3, 7, 3, 7, 3], ROWS))
    for label in (["k", "town"], "k,town", "A:B"):
        assert read(text, label=label).index[1] == "3 York"


def test_tests_before_and_after_are_variables(read):
    assert read(lines("PRE_1,PRE_2,POST_1,POST_2", *as_lines(ANSWERS))).shape == (30, 4)


def test_true_and_false_are_one_and_zero(read):
    table = read(lines(HEADER + ",port", *keyed(ROWS, ["TRUE", "false"] * 3)))
    assert table["port"].tolist() == [1, 0] * 3


@pytest.mark.parametrize("code", [9999, -99, 99])
def test_a_code_among_answers_is_refused_until_it_is_declared(read, code):
    x = ANSWERS.copy()
    x[[3, 9], 1] = code
    text = lines("a,b,c,d", *as_lines(x))
    with pytest.raises(PcastatError, match=rf"{code} in 'b' .*missing_values=\[{code}\]"):
        read(text)
    assert_array_equal(read(text, missing_values=[code]), np.where(x == code, np.nan, x))
    assert_array_equal(read(text, missing_values=[]), x)


def test_a_code_for_a_skipped_question_is_doubted(read):
    x = ANSWERS.copy()
    x[[3, 9], 1] = -3
    with pytest.warns(PcastatWarning, match="-3 in 'b' looks like a code"):
        read(lines("a,b,c,d", *as_lines(x)))


def test_a_score_of_99_is_a_score(read):
    assert read(CLEAN.replace("78.1", "99")).loc["Derby", "area"] == 99


def test_words_and_colons_for_missing_values(read):
    table = read(CLEAN.replace("1310", "ND").replace("78.1", ":"), missing_values="ND")
    assert np.argwhere(table.isna()).tolist() == [[2, 1], [4, 0]]


@pytest.mark.parametrize("row", ["指标属性,正向,负向,正向", "direction,1,-1,1", ",+,-,+"])
@pytest.mark.parametrize("last", [False, True])
def test_a_row_of_directions(read, row, last):
    table = read(lines(HEADER, *ROWS, row) if last else lines(HEADER, row, *ROWS))
    assert (list(table.columns), list(table.index)) == (NAMES, TOWNS)
    assert table.attrs["directions"] == {"area": "benefit", "rent": "cost", "growth": "benefit"}


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\na,1,,\nb,0.5,1,\nc,-0.2,0.3,1\n",
        ",a,b,c\na,1,0.5,-0.2\nb,,1,0.3\nc,,,1\n",
        "a b c\n0 0 0\n.5 0 0\n-.2 .3 0\n",
        ",a,b,c\na,-,,\nb,0.5,-,\nc,-0.2,0.3,-\n",
        "a 1\nb .5 1\nc -.2 .3 1\n",
        "a b c\n1.00\n0.50 1.00\n-0.20 0.30 1.00\n",
        "a\tb\tc\n1\n0.5\t1\n-0.2\t0.3\t1\n",
        "a,b,c\n1,0.5,-0.2\n1,0.3\n1\n",
    ],
)
def test_a_triangle_of_correlations_is_read_whole(read, text):
    table = read(text)
    assert_array_equal(table, [[1, 0.5, -0.2], [0.5, 1, 0.3], [-0.2, 0.3, 1]])
    assert list(table.columns) == list(table.index) == list("abc")
    assert "triangle" in notes(table)


def test_wavelengths_above_reflectances_are_asked_about(read):
    text = lines("443,490,560", *as_lines(MEASURED / 50))
    with pytest.raises(PcastatError, match="header=1"):
        read(text)
    assert list(read(text, header=1).columns) == ["443", "490", "560"]


def test_a_survey_export_is_named_by_its_codes(read):
    wording = ",".join(f'"{"How often, if at all, " * 9}item {j}"' for j in range(4))
    references = ",".join(f'"{{""ImportId"":""QID{j}""}}"' for j in range(4))
    table = read(lines("Q1,Q2,Q3,Q1", wording, references, *as_lines(ANSWERS)))
    assert list(table.columns) == ["Q1", "Q2", "Q3", "Q1 (2)"]
    assert_array_equal(table, ANSWERS)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (lines("town,acid,protein,", "red,mg/100g,1,2", *ROWS), ["acid", "protein 1", "protein 2"]),
        (lines("Regional housing data", "area,rent,growth", *BARE).replace(",", "\t"), NAMES),
        (lines("Regional housing data", "area,rent,growth", *BARE).replace(",", " "), NAMES),
    ],
)
def test_the_variables_keep_their_names(read, text, names):
    assert list(read(text).columns) == names


def test_a_comma_before_a_tab_is_the_delimiter(read):
    assert read("85,\t1.250\n78,\t2.125\n92,\t3.500\n")["x2"].tolist() == [1.25, 2.125, 3.5]


def test_a_line_just_past_its_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr("pcastat.io._limits.MOST_LINE_BYTES", 200_000)
    monkeypatch.delattr("pcastat.io.formats.fields.split_fields")
    with pytest.raises(PcastatError, match="200,001 bytes on one line"):
        read("1," * 100_000 + "1\n")


def test_the_codes_of_a_design_are_doubted(read):
    keys = [f"{1 + i // 8},{1 + i % 4}" for i in range(24)]
    with pytest.warns(PcastatWarning, match="Kept 'field', 'plot' .* class codes"):
        read(lines("field,plot,a,b,c", *keyed(keys, as_lines(MEASURED))))


def test_identifiers_and_text_make_no_table(read):
    with pytest.raises(PcastatError, match="No column of numbers"):
        read(lines("序号,town", *keyed(range(1, 7), TOWNS)))


def test_numbered_columns_above_labels_are_a_header(read):
    assert read(lines("0,1", *keyed(TOWNS, [1.5, 2, 4, 3, 9, 7]))).shape == (6, 1)


def test_weights_below_a_table_are_set_aside(read):
    with pytest.warns(PcastatWarning, match="Set aside row 25 as a total, weights"):
        assert_array_equal(read(lines(*as_lines(MEASURED), "0.35,0.45,0.2")), MEASURED)


def test_a_code_before_the_names_is_doubted(read):
    with pytest.warns(PcastatWarning, match="Kept 'parish' .* identifiers"):
        read(lines("parish," + HEADER, *keyed([911, 17, 4050, 88, 1203, 7], ROWS)))


def test_sorted_groups_beside_other_codes_are_doubted(read):
    keys = [f"{1 + i // 10},{1 + i * i % 3}" for i in range(24)]
    with pytest.warns(PcastatWarning, match="Kept column A, column B .* class codes"):
        read(lines(*keyed(keys, as_lines(MEASURED))))


def test_codes_in_no_pattern_before_the_measurements_are_doubted(read):
    keys = as_lines(np.random.default_rng(7).integers(1, 4, (24, 2)))
    with pytest.warns(PcastatWarning, match="Kept 'B', 'IN' .* class codes"):
        assert read(lines("B,IN,a,b,c", *keyed(keys, as_lines(MEASURED)))).shape == (24, 5)


@pytest.mark.parametrize("place", [0, 3])
def test_an_unnamed_count_of_blocks_is_set_aside(read, place):
    x = np.random.default_rng(8).normal(50, 9, (60, 3)).round(2)
    text = lines(*as_lines(np.insert(x, place, np.repeat([1, 2, 3], [25, 20, 15]), axis=1)))
    with pytest.warns(PcastatWarning, match="Set aside column .: class codes"):
        assert_array_equal(read(text), x)
    assert read(text, columns="A:D").shape == (60, 4)


def test_a_long_axis_of_equal_steps_labels_the_rows(read):
    x = np.random.default_rng(9).normal(50, 9, (300, 3)).round(2)
    text = lines("shift,a,b,c", *as_lines(np.c_[9 - np.arange(300) / 100, x]))
    with pytest.warns(PcastatWarning, match="labels are from 'shift'.*label=False"):
        assert_array_equal(read(text), x)
    assert read(text, label=False).shape == (300, 4)


def test_names_that_hold_the_delimiter_are_asked_about(read):
    rows = [row.replace(",", " ") for row in BARE]
    with pytest.warns(PcastatWarning, match="quotation marks around each name"):
        read(lines("floor area mean rent growth", *rows))
    assert read(lines('"floor area" "mean rent" growth', *rows)).columns[1] == "mean rent"
    with pytest.warns(PcastatWarning, match="Set aside 'per': no values"):
        read(lines("area per head", "1.5 ___ 7", "2.5 ___ 9", "4.5 ___ 3"))


def test_one_subtotal_amid_thousands_of_rows(read):
    x = np.random.default_rng(4).integers(1, 100, (6000, 4))
    with pytest.warns(PcastatWarning, match="Set aside row 3001 as a total"):
        assert_array_equal(read(lines(*as_lines(np.insert(x, 3000, x[2990:3000].sum(0), 0)))), x)


@pytest.mark.filterwarnings("ignore:Kept row")
def test_nearly_proportional_columns_prove_no_total(read):
    rng = np.random.default_rng(5)
    x = (rng.lognormal(10, 1.5, (20_000, 1)) * rng.normal(1, 0.002, (20_000, 4))).round()
    assert_array_equal(read(lines("a,b,c,d", *as_lines(x))), x)


def test_ten_times_the_rows_under_new_names_are_new_rows(read):
    rows = keyed([f"s{i}" for i in range(48)], as_lines(np.r_[MEASURED, MEASURED * 10]))
    with pytest.warns(PcastatWarning, match="follows a gap"):
        assert len(read(lines("site,a,b,c", *rows[:24], "", "", *rows[24:]))) == 48


@pytest.mark.parametrize("name", ["COD mg/L", "lines of code", "age group"])
def test_a_measurement_may_have_a_word_for_codes_in_its_name(read, name):
    values = np.random.default_rng(6).permutation(900)[:24]
    assert read(with_column(name, values, last=True)).shape == (24, 4)


def test_hours_in_no_order_are_labels_only_with_a_warning(read):
    with pytest.warns(PcastatWarning, match="labels are from 'hour'.*label=False"):
        read(with_column("hour", [5, 2, 7] * 8))


def test_infinity_is_left_for_the_analysis_to_refuse(read):
    x = np.where(MEASURED > 60, np.inf, MEASURED)
    assert_array_equal(read(lines("a,b,c", *as_lines(x))), x)


@pytest.mark.parametrize(
    ("keys", "units"),
    [
        (["Ely,2020", "Ely,2021", "Ely,2022", "Rye,2020", "Rye,2021", "Rye,2022"], ["Ely", "Rye"]),
        (["Ely,2020年", ",2021年", ",2022年", "Rye,2020年", ",2021年", ",2022年"], ["Ely", "Rye"]),
        (["11,2020", "11,2021", "11,2022", "32,2020", "32,2021", "32,2022"], [11, 32]),
    ],
)
def test_a_kept_column_is_no_part_of_the_labels(read, keys, units):
    table = read(lines("code,year,area,rent,growth", *keyed(keys)), keep="year")
    assert list(table.index) == [unit for unit in units for _ in range(3)]
    assert list(table.columns) == [*NAMES, "year"]


@pytest.mark.filterwarnings("ignore::pcastat.PcastatWarning")
@pytest.mark.parametrize("header", [["Table 1", "id,a,b,c"], []])
def test_statements_say_what_was_done_and_give_no_advice(read, header):
    rows = [*keyed(range(1, 7)), "Max,80,700,1.5", "合计,1,2,3"] if header else BARE
    attrs = read(lines(*header, *rows)).attrs
    said = " ".join(attrs["statements"] + attrs["statements_zh"])
    assert "=" not in said
    assert "Kept" not in said
    assert not any(word in said for word in ("Read ", "utf-8", "header is", "labels", "above"))
    assert ("Set aside row 10 as a total" if header else "There is no header") in said


def test_a_rising_population_beside_its_years_is_no_identifier(read):
    keys = [f"{1990 + i},{500_000 + 7 * i * i}" for i in range(24)]
    assert read(lines("Year,people,a,b,c", *keyed(keys, as_lines(MEASURED)))).shape == (24, 4)


def test_a_cycle_of_codes_is_doubted_in_a_short_table(read):
    with pytest.warns(PcastatWarning, match="Kept 'player' .* class codes"):
        read(lines("player,area,rent,growth", *keyed([1, 2, 3] * 2)))


def test_a_row_of_zeros_that_ends_in_1_is_no_weights(read):
    x = np.r_[np.abs(MEASURED[:6]) / 100, [[5e-17, 3e-33, 1]]]
    assert_allclose(read(lines(*as_lines(x))), x)


def test_many_rows_named_world_are_no_totals(read):
    values = np.random.default_rng(0).integers(1, 9, 900)
    keys = [f"{'World' if i > 600 else f'land {i // 30}'},m{i % 30}" for i in range(900)]
    assert len(read(lines("region,mode,value", *keyed(keys, values)))) == 900


def test_the_means_of_named_groups(read):
    rows = []
    for k, part in enumerate(np.split(MEASURED, 4)):
        rows += keyed([f"s{k}{i}" for i in range(6)], as_lines(part))
        rows += keyed([f"zone {k} average"], as_lines([part.mean(axis=0) + 5 * (k == 1)]))
    with pytest.warns(PcastatWarning) as warned:
        table = read(lines("site,a,b,c", *rows))
    assert_array_equal(table.drop("zone 1 average"), MEASURED)
    assert [str(each.message)[:20] for each in warned] == [
        "Set aside rows 8, 22",
        "Kept row 15 as data,",
    ]


def test_a_lone_total_under_one_column(read):
    x = np.random.default_rng(1).normal(50, 9, (12, 2)).round(6)
    with pytest.warns(PcastatWarning, match="Set aside row 14 as a total"):
        table = read(lines("trial,a,b", *keyed(range(1, 13), as_lines(x)), f",,{x[:, 1].sum()}"))
    assert_array_equal(table, x)


@pytest.mark.parametrize(("name", "first"), [("t", 1), ("reading", 11253)])
def test_a_long_count_is_no_variable_wherever_it_stands(read, name, first):
    text = with_column(name, range(first, first + 24), last=True)
    with pytest.warns(PcastatWarning, match=f"labels are from '{name}'.*label=False"):
        assert_array_equal(read(text), MEASURED)
    assert read(text, label=False).shape == (24, 4)
    assert read(text.replace(name, "age"), columns="A:D").shape == (24, 4)


@pytest.mark.parametrize("name", ["county_fips", "dist_cod", "Siruta", "Jahr", "Anno", "labels"])
def test_more_plain_names(read, name):
    with pytest.warns(PcastatWarning, match=f"'{name}'"):
        assert_array_equal(read(with_column(name, [2019, 2020, 2021] * 8, last=True)), MEASURED)


def test_large_unnamed_numbers_that_never_repeat_are_doubted(read):
    ids = np.random.default_rng(0).lognormal(15, 2, 24).round()
    with pytest.warns(PcastatWarning, match="Kept column A .* identifiers"):
        assert read(lines(*as_lines(np.c_[ids, MEASURED]))).shape == (24, 4)


def test_classes_sorted_through_a_long_table_are_doubted(read):
    x = np.c_[np.random.default_rng(0).normal(size=(4500, 3)), np.repeat([0, 1, 2], 1500)]
    with pytest.warns(PcastatWarning, match="Kept 'target' .* class codes"):
        assert read(lines("a,b,c,target", *as_lines(x))).shape == x.shape


def test_weeks_in_equal_steps_above_labelled_rows_are_a_header(read):
    rows = keyed("abcd", as_lines(MEASURED.reshape(-1, 6)[:4] / 9))
    assert list(read(lines("周数,1,3,5,7,9,11", *rows)).columns) == ["1", "3", "5", "7", "9", "11"]


@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        ([*as_lines(MEASURED), "51.5,,"], "row 25 .* ends early"),
        (
            [",".join(["2.5", "7"][i % 2] if j <= i else "" for j in range(12)) for i in range(12)],
            "empty",
        ),
    ],
)
def test_cells_that_may_be_no_table_are_doubted(read, rows, doubt):
    with pytest.warns(PcastatWarning, match=doubt):
        read(lines(*rows))


def test_a_matrix_written_as_code_is_refused(read):
    with pytest.raises(PcastatError, match="holds code"):
        read(lines("X = [1\t2\t3", "];", "Y=[0.5\t0.7\t0.2", "];"))


def test_braces_in_the_name_of_a_refused_file(tmp_path):
    (tmp_path / "{0}.csv").touch()
    with pytest.raises(PcastatError, match=r"\{0\}.csv is empty"):
        read_table(tmp_path / "{0}.csv")
