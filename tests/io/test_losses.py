"""Nothing that was meant as data vanishes, and nothing else passes for data, without a word."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from pcastat import PcastatError, PcastatWarning
from tests.io.towns import CLEAN, HEADER, NAMES, ROWS, TOWNS, X, keyed, lines

AMOUNTS = np.random.default_rng(0).lognormal(4, 0.4, (30, 4)).round(2)
PLACES = [f"p{i}" for i in range(30)]


def as_lines(values):
    return [",".join(f"{value:.10g}" for value in row) for row in values]


def table_of(above=(), below=()):
    return lines("place,a,b,c,d", *above, *keyed(PLACES, as_lines(AMOUNTS)), *below)


@pytest.mark.parametrize("cells", ["4.3*,2.1*,7*", "<0.01,<0.01,<0.01", '"4,3","2,1","7,5"'])
def test_a_last_row_of_near_numbers_is_refused(read, cells):
    with pytest.raises(PcastatError, match="Cell B8"):
        read(CLEAN + f"Rye,{cells}\n")
    assert_array_equal(read(CLEAN + f"Rye,{cells}\n", skip_rows=8), X)


@pytest.mark.parametrize("rows", [["Rye,ND,ND,ND", *ROWS], [*ROWS, "Rye,ND,ND,ND"]])
def test_a_sample_with_no_readings_at_either_end(read, rows):
    with pytest.warns(PcastatWarning, match="'Rye ND ND ND'.*missing_values="):
        read(lines(HEADER, *rows))
    assert read(lines(HEADER, *rows), missing_values="ND").loc["Rye"].isna().all()


@pytest.mark.parametrize("form", ["{}.5±0.3", "{}.5 ± 0.31 ab", "{}.5 (0.3)", "'{}.5"])
def test_a_column_of_near_numbers_is_refused(read, form):
    with pytest.raises(PcastatError, match="Cell E2"):
        read(lines(HEADER + ",lead", *keyed(ROWS, map(form.format, range(6)))))


@pytest.mark.parametrize("marks", [900, 4000])
def test_numbers_after_a_long_run_of_one_mark(read, monkeypatch, marks):
    monkeypatch.setattr("pcastat.io.formats.text._BLOCK_BYTES", 20_000)
    x = np.random.default_rng(1).normal(50, 9, (marks + 600, 3)).round(2)
    x[:marks, 2] = np.nan
    text = lines("a,b,lead", *as_lines(x)).replace("nan", "<LOD")
    with pytest.raises(PcastatError, match="Cell C2 .*'<LOD'"):
        read(text)
    assert_array_equal(read(text, missing_values="<LOD"), x)


def test_numbers_under_spanning_names_belong_to_the_header(read):
    table = read(lines("mix,strength,,modulus,", ",7,28,7,28", *keyed(PLACES, as_lines(AMOUNTS))))
    assert list(table.columns) == ["strength 7", "strength 28", "modulus 7", "modulus 28"]
    assert_array_equal(table, AMOUNTS)


@pytest.mark.parametrize("end", ["above", "below"])
def test_regions_that_together_add_up_to_the_rest(read, end):
    regions = keyed(["East", "Middle", "West"], as_lines(AMOUNTS[i::3].sum(0) for i in range(3)))
    with pytest.warns(PcastatWarning, match="Set aside rows (2-4|32-34) as a total"):
        assert_array_equal(read(table_of(**{end: regions})), AMOUNTS)


def test_the_highest_and_lowest_marks(read):
    below = keyed(["最高分", "最低分"], as_lines([AMOUNTS.max(0), AMOUNTS.min(0)]))
    with pytest.warns(PcastatWarning, match="Set aside rows 32-33"):
        assert_array_equal(read(table_of(below=below)), AMOUNTS)


def test_rows_below_the_mean_are_doubted_and_can_be_skipped(read):
    below = keyed(["Mean", "RSD%"], as_lines([AMOUNTS.mean(0), [33, 41, 37, 45]]))
    with pytest.warns(PcastatWarning) as warned:
        read(table_of(below=below))
    assert "Kept row 33" in str(warned[-1].message)
    assert_array_equal(read(table_of(below=below), skip_rows="32:33"), AMOUNTS)


@pytest.mark.parametrize("name", ["Weight", "满分", "LOD"])
def test_a_first_row_of_settings_is_doubted_and_can_be_skipped(read, name):
    text = table_of(above=[f"{name},40,50,60,70"])
    with pytest.warns(PcastatWarning, match="Kept row 2 .*skip_rows="):
        read(text)
    table = read(text, skip_rows=[2])
    assert list(table.columns) == list("abcd")
    assert_array_equal(table, AMOUNTS)


def test_a_part_of_the_row_above_is_doubted(read):
    with pytest.warns(PcastatWarning, match="Kept row 5 .*summary"):
        read(lines(HEADER, *ROWS[:3], "其中：市区,12,700,1", *ROWS[3:]))


def test_growth_under_a_column_of_years_is_doubted(read):
    with pytest.warns(PcastatWarning, match="Kept row 8 .*summary"):
        read(lines("年份,a,b,c", *keyed(range(2015, 2021)), "年均增长,50,700,1.5"))


@pytest.mark.parametrize("height", [2, 3, 4, 5])
def test_a_short_table_has_no_means(read, height):
    assert_array_equal(read(lines(*as_lines(AMOUNTS[:height]))), AMOUNTS[:height])


@pytest.mark.parametrize(
    "row", ["Type,benefit,cost,benefit", "方向,↑,↓,↑", ",benefit,cost,benefit"]
)
def test_more_rows_of_directions(read, row):
    table = read(lines(HEADER, row, *ROWS))
    assert table.attrs["directions"] == dict(
        zip(NAMES, ["benefit", "cost", "benefit"], strict=True)
    )
    assert list(table.index) == TOWNS


def test_more_codes_for_missing_values(read):
    answers = np.random.default_rng(2).integers(1, 6, (30, 4))
    answers[3, 1] = 88
    with pytest.warns(PcastatWarning, match="88 in 'b' looks like a code"):
        read(lines("a,b,c,d", *as_lines(answers)))
    readings = AMOUNTS.copy()
    readings[4, 2] = -200
    assert_array_equal(read(lines("a,b,c,d", *as_lines(readings))), readings)
    readings[5:7, 2] = -200
    with pytest.raises(PcastatError, match=r"missing_values=\[-200\]"):
        read(lines("a,b,c,d", *as_lines(readings)))


def test_an_axis_with_a_unit_and_rounded_steps_is_doubted(read):
    axis = (4000 - 1.9286 * np.arange(30)).round(2)
    with pytest.warns(PcastatWarning, match="Kept 'Wavenumber .1/cm.' .* an axis"):
        read(lines("Wavenumber (1/cm),a,b,c,d", *as_lines(np.c_[axis, AMOUNTS])))


def test_leading_zeros_make_identifiers(read):
    codes = ["000616", "600519", "002415", "300750", "000002", "601318"]
    assert list(read(lines("Stkcd,area,rent,growth", *keyed(codes))).index) == codes


def test_tables_side_by_side_are_named(read):
    with pytest.warns(PcastatWarning, match="side by side"):
        read(lines("a,b,a,b", *as_lines(AMOUNTS)))


@pytest.mark.parametrize("rows", [0, "5:2", "x", 1.5])
def test_rows_to_skip_count_from_1(read, rows):
    with pytest.raises(PcastatError, match="skip_rows=.* is not allowed"):
        read(CLEAN, skip_rows=rows)


@pytest.mark.parametrize("options", [{}, {"header": 1}])
def test_a_first_row_of_near_numbers_is_refused(read, options):
    with pytest.raises(PcastatError, match="Cell B2"):
        read(lines(HEADER, "Rye,4.3*,2.1*,7*", *ROWS), **options)


def test_a_first_row_with_one_number_in_a_sparse_column(read):
    rows = ["NA,NA,0.9", *(f"{a},{b},NA" for a, b in X[:, :2])]
    assert read(lines("x,y,z", *rows)).shape == (7, 3)


def test_a_row_typed_with_another_comma_is_refused(read):
    with pytest.raises(PcastatError, match="Cell A8"):
        read(CLEAN + "Rye，12.5，700，1\n")


@pytest.mark.parametrize("form", ["{}分", "12{}/80", "31°2{}′"])
def test_readings_that_are_left_out_as_text_are_named(read, form):
    with pytest.warns(PcastatWarning, match="Set aside 'more': text"):
        read(lines(HEADER + ",more", *keyed(ROWS, map(form.format, [1, 2] * 3))))


def test_a_header_of_years_that_is_repeated(read):
    header = "town,2019,2020,2021"
    with pytest.warns(PcastatWarning, match="row 5 as the header again"):
        assert_array_equal(read(lines(header, *ROWS[:3], header, *ROWS[3:])), X)


def test_the_best_and_the_worst_point_are_doubted(read):
    below = keyed(["A+", "A-"], as_lines([AMOUNTS.max(0), AMOUNTS.min(0)]))
    with pytest.warns(PcastatWarning, match="Kept rows 32-33 .*summary"):
        read(table_of(below=below))


def test_row_names_of_r_that_look_like_numbers_leave_the_names_in_place(read):
    names = ['"4"', '"4.1"', '"2"', '"4.2"', '"1"', '"2.1"']
    text = lines('"area" "rent" "growth"', *keyed(names)).replace(",", " ")
    with pytest.warns(PcastatWarning, match="no name for column A"):
        assert_array_equal(read(text)[NAMES], X)
    assert list(read(text, label="A").columns) == NAMES


def test_a_series_of_the_whole_country_has_no_totals(read):
    rows = keyed([f"全国,{year}" for year in range(2015, 2021)])
    assert_array_equal(read(lines("地区,年份,a,b,c", *rows)), X)


def test_rows_to_skip_as_people_type_them(read):
    assert list(read(CLEAN, skip_rows="2，5：6").index) == ["York", "Bath", "Ely"]


@pytest.mark.parametrize("later", ["", "7"])
def test_a_column_with_one_value_in_its_first_row(read, monkeypatch, recwarn, later):
    monkeypatch.setattr("pcastat.io.formats.text._BLOCK_BYTES", 20_000)
    x = np.random.default_rng(3).normal(50, 9, (5000, 2)).round(2)
    table = read(lines("a,b,error", *keyed(as_lines(x), ["0.5", *[""] * 4998, later])))
    assert list(table.columns) == ["a", "b", "error"][: 3 if later else 2]
    assert [str(each.message)[:28] for each in recwarn] == ["Set aside 'error': one value"] * (
        not later
    )


def test_more_rows_of_words_than_notes_would_take(read):
    rows = [line for row in keyed(PLACES, as_lines(AMOUNTS)) for line in (row, "see above")]
    with pytest.warns(PcastatWarning, match="Skipped rows 3, 5, .*no numbers"):
        assert_array_equal(read(lines("place,a,b,c,d", *rows)), AMOUNTS)


def test_parts_of_a_date_in_french(read):
    keys = [f"2022,{3 + i // 3},{1 + i % 3}" for i in range(6)]
    assert_array_equal(read(lines("annee,mois,jour,a,b,c", *keyed(keys))), X)


def test_sums_that_leave_some_columns_empty(read):
    x = np.random.default_rng(4).integers(1, 60, (20, 7))
    rows = []
    for k, part in enumerate(np.split(x, 2)):
        sums = [f"{total}" * (j not in (0, 3, 6)) for j, total in enumerate(part.sum(axis=0))]
        rows += keyed([f"s{k}{i}" for i in range(10)], as_lines(part))
        rows.append(",".join([f"zone {k} sum", *sums]))
    with pytest.warns(PcastatWarning, match="Set aside rows 12, 23 as a total"):
        assert_array_equal(read(lines("site,a,b,c,d,e,f,g", *rows)), x)
    assert len(read(CLEAN.replace("Bath", "Gypsum"))) == 6


def test_the_second_counter_of_a_folded_table_is_doubted(read):
    folded = np.c_[range(1, 16), AMOUNTS[:15], range(16, 31), AMOUNTS[15:]]
    with pytest.warns(PcastatWarning, match="Kept column F .* identifiers"):
        read(lines(*as_lines(folded)))


@pytest.mark.parametrize("place", [0, 7, 30])
def test_a_sample_with_nothing_but_its_name(read, place):
    rows = keyed(PLACES, as_lines(AMOUNTS))
    rows.insert(place, "p77,,,,")
    with pytest.warns(PcastatWarning, match=f"row {place + 2}, with no readings: 'p77'"):
        assert_array_equal(read(lines("place,a,b,c,d", *rows)), AMOUNTS)


def test_a_lone_name_is_a_heading_only_among_headings(read):
    with pytest.warns(PcastatWarning, match="row 5, with no readings: 'Rye'"):
        read(lines(HEADER, *ROWS[:3], "Rye,,,", *ROWS[3:]))
    assert_array_equal(read(lines(HEADER, "East,,,", *ROWS[:3], "West,,,", *ROWS[3:])), X)


def test_the_range_analysis_under_a_design_is_doubted(read):
    rows = keyed([*range(1, 10), "k1", "k2", "k3", "R"], as_lines(AMOUNTS[:13]))
    with pytest.warns(PcastatWarning, match="Kept rows 11-14 .*summary"):
        read(lines("试验号,a,b,c,d", *rows))


@pytest.mark.parametrize("name", ["Weight (%)", "European Union - 27 countries (from 2020)"])
def test_more_last_rows_that_are_doubted(read, name):
    with pytest.warns(PcastatWarning, match="Kept row 32 .*summary"):
        read(table_of(below=[f"{name},40,50,60,70"]))


def test_a_table_of_nothing_but_near_numbers_names_a_cell(read):
    with pytest.raises(PcastatError, match="Cell B2 .*'1.5±0.1'"):
        read(lines("site,a,b", "x,1.5±0.1,2.5±0.2", "y,3.5±0.1,4.5±0.2"))


def test_a_skipped_row_past_the_end_is_refused_unless_a_run_overshoots(read):
    with pytest.raises(PcastatError, match="names row 70, but the file ends at row 7"):
        read(CLEAN, skip_rows=[2, 70])
    assert_array_equal(read(CLEAN, skip_rows="6:999"), X[:4])


@pytest.mark.parametrize("name", ["mean", "平均分", "Rank", "名次", "tel"])
def test_a_last_column_of_means_ranks_or_telephone_numbers_is_doubted(read, name):
    rng = np.random.default_rng(0)
    x = rng.uniform(50, 99, (12, 3)).round(1)
    ranks, numbers = (-x.sum(1)).argsort().argsort() + 1, rng.integers(10**10, 2 * 10**10, 12)
    last = {"Rank": ranks, "名次": ranks, "tel": numbers}.get(name, x.mean(1).round(1))
    rows = (f"s{i},{a},{b},{c},{last[i]}" for i, (a, b, c) in enumerate(x))
    with pytest.warns(PcastatWarning, match=f"Kept '{name}' among the variables"):
        assert read(lines(f"pupil,a,b,c,{name}", *rows)).shape == (12, 4)


def test_bare_matrices_one_below_the_other_are_doubted(read):
    rows = as_lines(AMOUNTS[:8])
    with pytest.warns(PcastatWarning, match="Kept row 6 .* follows a gap"):
        assert_array_equal(read(lines(*rows[:4], "", *rows[4:])), AMOUNTS[:8])
    assert_array_equal(read("\n\n".join(rows)), AMOUNTS[:8])


def test_a_few_numbers_in_a_page_of_words_are_doubted(read):
    words = [f"{name},what the column holds" for name in ("line", "speed", "length", "weight")]
    with pytest.warns(PcastatWarning, match="Skipped rows 3-6, with no numbers"):
        read(lines("name,meaning", "type,100", *words))


def test_a_column_of_sums_is_doubted(read):
    x = np.c_[AMOUNTS, AMOUNTS.sum(axis=1)]
    with pytest.warns(
        PcastatWarning, match="Kept '总分' .* the sum or the mean of the other variables"
    ):
        read(lines("a,b,c,d,总分", *as_lines(x)))
    assert read(lines("a,b,c,总分", *as_lines(AMOUNTS))).shape == (30, 4)


@pytest.mark.parametrize(
    ("header", "doubt"),
    [
        ("ResponseId,Progress,Duration (in seconds),Q1,Q2", "'Progress', 'Duration .* saved by"),
        ("place,a,b,RES1,PRED1", "'RES1', 'PRED1' .* saved by"),
        ("place,a,b,c,wgt", "'wgt' .* weights"),
    ],
)
def test_columns_that_programs_add_are_doubted(read, header, doubt):
    with pytest.warns(PcastatWarning, match=doubt):
        assert_array_equal(read(lines(header, *keyed(PLACES, as_lines(AMOUNTS)))), AMOUNTS)
    assert_array_equal(read(lines("Progress,seed,RES1,weight", *as_lines(AMOUNTS))), AMOUNTS)


def test_months_and_days_after_a_year_under_any_name(read):
    days = pd.date_range("2021-01-01", periods=400)
    x = np.random.default_rng(5).normal(9, 2, (400, 2)).round(2)
    table = read(lines("YEAR,MO,DY,a,b", *as_lines(np.c_[days.year, days.month, days.day, x])))
    assert_array_equal(table, x)
    assert table.index[40] == "2021 2 10"


def test_a_month_and_a_day_need_no_year(read):
    rows = keyed(as_lines(AMOUNTS), [f"{5 + i // 15},{1 + i % 15}" for i in range(30)])
    with pytest.warns(PcastatWarning, match="labels are from 'Month', 'Day'|Set aside 'Month'"):
        assert_array_equal(read(lines("a,b,c,d,Month,Day", *rows)), AMOUNTS)


def test_subjects_with_numbers_of_their_own(read):
    ids = np.random.default_rng(6).permutation(900)[:30]
    assert list(read(lines("Subject,a,b,c,d", *keyed(ids, as_lines(AMOUNTS)))).index) == list(ids)


@pytest.mark.parametrize("code", [-9999, 32766])
def test_a_code_far_from_signed_values_is_refused(read, code):
    x = AMOUNTS - 50
    x[4, 1] = code
    with pytest.raises(PcastatError, match=rf"missing_values=\[{code}\]"):
        read(lines("a,b,c,d", *as_lines(x)))


def test_names_above_three_rows_of_particulars(read):
    header = ["指标名称,面积,房租,增长", "频率,月,月,月", "单位,%,%,%", "指标ID,M01,M02,M03"]
    assert list(read(lines(*header, *ROWS)).columns) == ["面积", "房租", "增长"]


def test_a_stray_first_row_may_be_a_header(read):
    with pytest.warns(PcastatWarning, match="Kept row 1 .*header= or skip_rows="):
        read(lines("0.5,1,2,4", *as_lines(AMOUNTS)))


def test_a_skipped_row_is_not_looked_at(read):
    text = lines("made,on,the,day", HEADER, "a,note", *ROWS)
    assert list(read(text, skip_rows=[1, 3]).columns) == NAMES


def test_a_lone_quotation_mark_is_refused(read):
    with pytest.raises(PcastatError, match="never closed"):
        read('"')
