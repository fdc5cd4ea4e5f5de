"""Numbers that name things and do not measure them: identifiers, dates and classes."""

import re
from functools import cached_property

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io._cells import TEXT
from pcastat.io._grid import Grid
from pcastat.io.detect import words
from pcastat.io.detect.series import (
    are_ids,
    are_rescaled,
    are_whole,
    are_years,
    goes_on,
    is_even,
    is_monotonic,
    is_serial,
    run_keys,
)

ROLE_ROWS = 1000
"""Whether a column of numbers is a variable is settled on this many rows."""
IDENTIFIERS, ROW_NUMBERS = Phrase("identifiers", "编号"), Phrase("the rows' numbers", "行号")
DATES, CLASSES = Phrase("dates or parts of dates", "日期"), Phrase("class codes", "类别代码")
WEIGHTS = Phrase("the rows' weights", "个案权重")
SAVED = Phrase("results saved by SPSS or a survey site", "SPSS 或问卷平台附加的结果")
_CODES = Phrase("codes, going by the name", "代码（据列名）")
_STORED_AS_TEXT = Phrase("codes, as the file stores them as text", "代码（文件中存为文本）")
_AXIS = Phrase("identifiers, or an axis such as time", "编号，或时间、波长之类的坐标轴")
_SUMS = Phrase("the sum of the other variables", "其余变量之和")
# A short run of 1, 2, 3, ... is too easily a measurement, and a long one never is.
_TELLING_RUN, _LONG_RUN, _PROVING_RUN, _MOST_CLASSES = 6, 20, 40, 10
_LARGE_NUMBER = 10_000


class Column:
    """A column at a table's start."""

    def __init__(self, body: Grid, place: int, name: str) -> None:
        self.body, self.place, self.name = body, place, name
        self.kinds, self.values = body.kinds[:, place], body.numbers[:ROLE_ROWS, place]
        self.reason: Phrase | None = None
        """Why it is no variable."""

    @cached_property
    def present(self) -> Floats:
        return np.asarray(self.values[~np.isnan(self.values)])

    @cached_property
    def cells(self) -> list[str]:
        return self.body[:ROLE_ROWS].texts(self.place)

    @property
    def is_stored_as_text(self) -> bool:
        is_typed = bool(self.body.stated) and self.place in self.body.written
        return is_typed and str in map(type, self.body[:ROLE_ROWS].cells(self.place))

    @cached_property
    def is_coded(self) -> bool:
        """Whether its values are small whole numbers, with hardly a gap between them."""
        is_small = are_whole(self.present) and 0 < np.abs(self.present).max() <= 2 * _MOST_CLASSES
        return bool(is_small and np.ptp(self.present) <= len(np.unique(self.present)))


def prove(numeric: list[Column], names: list[str], *, count_rows: bool) -> None:
    """Give the reason to each column that a name or a count shows to be no variable."""
    by_name, leads = {column.name: column for column in numeric}, True
    parts = {name for name in names if name in words.DATE_PART}
    is_dated = len(parts) + any(name in words.TIME for name in names) > 1
    for column, before in zip(numeric, [None, *numeric], strict=False):
        name, values = column.name, column.values
        original = by_name.get(name[1:]) if name[:1] == "Z" else None
        if name in words.SAVED or (original and are_rescaled(values, original.values)):
            column.reason = SAVED
        elif reason := _by_name(column, leads=leads, is_dated=is_dated):
            column.reason = reason if count_rows or reason == CLASSES else None
        elif count_rows and leads and (reason := _by_run(column, before, names)):
            column.reason = reason
        elif count_rows and _is_count(values, _LONG_RUN) and name not in words.QUANTITY:
            column.reason = ROW_NUMBERS
        elif not name and column in (numeric[0], numeric[-1]) and _counts_blocks(column, numeric):
            column.reason = CLASSES
        leads = leads and bool(column.reason)
    if leads and len(numeric) == len(names):  # There would be nothing left for them to label.
        for column in numeric:
            column.reason = None


def _by_name(column: Column, *, leads: bool, is_dated: bool) -> Phrase | None:
    name = column.name
    if name in words.IDENTIFIER or name in words.CLASS:
        if name in words.SENTENCE or not are_whole(values := column.present):
            return None
        most = max(min(_MOST_CLASSES, 0.8 * len(values)), len(values) // 10)
        return (
            IDENTIFIERS
            if name in words.IDENTIFIER
            else CLASSES
            if len(set(values)) <= most
            else None
        )
    if name in words.TIME:
        return DATES if _are_periods(column, leads=leads, is_dated=is_dated) else None
    if name in words.CODE_SUFFIX or name in words.GROUPING:
        keys = run_keys(column.present)
        is_repeated = len(keys) > 2 and len(column.present) >= 2 * len(keys)
        is_sorted = name in words.CODE_SUFFIX and len(keys) >= _LONG_RUN and is_monotonic(keys)
        return IDENTIFIERS if is_repeated or is_sorted or _count_up(keys) else None
    if name in words.DATE_PART and are_whole(values := column.present):
        is_date = leads or is_dated or name in words.CALENDAR
        return DATES if is_date and 0 <= values.min() <= values.max() <= 53 else None
    return None


def _are_periods(column: Column, *, leads: bool, is_dated: bool) -> bool:
    """Tell dates from lengths of time, under a name such as year."""
    # Computed years can be a hair off, and quarters are written as 1990.25.
    if not are_whole(values := column.present.round(3)):
        return are_years(np.floor(values))
    is_counted = leads and values[0] in (0, 1) and np.isin(np.diff(values), (0, 1)).all()
    is_in_order = len(values) >= _LONG_RUN and np.ptp(values) > 2 and goes_on(values)
    is_calendar = (is_dated or is_in_order) and not column.name.lower().endswith("s")
    return bool(values.min() >= 1000 or is_counted or is_calendar)


def _by_run(column: Column, before: Column | None, names: list[str]) -> Phrase | None:
    """Recognise a leading column that counts the rows."""
    name, values, is_first = column.name, column.values, before is None
    # A line of totals has no number.
    if len(values) > _TELLING_RUN:
        values = np.delete(values, [end for end in (0, -1) if np.isnan(values[end])])
    is_whole, steps = are_whole(values), np.diff(values)
    if is_first and is_whole and any(re.fullmatch(r"0\d{3,}", c) for c in column.cells[:200]):
        return IDENTIFIERS
    if not name and any(names):
        is_index = is_serial(values) or (is_first and (are_ids(values) or are_years(values)))
        return IDENTIFIERS if is_index else None
    is_above_years = len(names) > 3 and all(re.match(r"(19|20)\d\d年?$", n) for n in names[1:])
    if column.place == 0 and is_above_years and not name[:1].isdigit() and are_ids(values):
        return ROW_NUMBERS
    is_yearly = are_years(values) and is_even(values) and abs(steps[0]) == 1
    if name in words.ROW_NOUN and is_whole:
        is_telling = name in words.UNIT_OF_STUDY or 2 * (np.abs(steps) == 1).sum() > len(steps)
        is_key = is_first and are_ids(values) and is_telling
        return IDENTIFIERS if is_serial(values) or is_yearly or is_key else None
    if len(values) < _TELLING_RUN or name in words.QUANTITY:
        return None
    # After a year come months and days.
    if before and before.reason == DATES and is_whole and np.ptp(values) > 9 and goes_on(values):
        return DATES
    is_axis = name and len(values) >= 5 * _PROVING_RUN and is_even(values)
    is_count = _is_count(values, _TELLING_RUN) and (name or values[0] < 2)
    return ROW_NUMBERS if (is_first and (is_axis or is_count)) or (is_yearly and not name) else None


def _is_count(values: Floats, least: int) -> bool:
    is_run = len(values) >= least and values[-1] - values[0] == len(values) - 1
    return is_run and are_whole(values) and is_even(values)


def _count_up(keys: Floats) -> bool:
    """Recognise a count with gaps in it. A sorted count of events would start at 0."""
    return len(keys) >= _LONG_RUN and keys.min() > 0 and np.isin(np.diff(keys), (1, 2)).mean() > 0.7


def _counts_blocks(column: Column, numeric: list[Column]) -> bool:
    """Recognise 1, 1, ..., 2, 2, ... as the only codes beside measurements."""
    values, others = column.values, [other for other in numeric if other is not column]
    is_in_order = values[0] >= 1 and column.is_coded and np.isin(np.diff(values), (0, 1)).all()
    if not is_in_order or len(values) < max(_PROVING_RUN, 10 * len(set(values))):
        return False
    # Beside whole numbers, the start of a long table may be that of a grid of coordinates.
    is_seen_whole = len(values) < ROLE_ROWS and values[-1] > values[0]
    is_clear = is_seen_whole or 2 * sum(are_whole(other.present) for other in others) < len(others)
    return is_clear and not any(other.is_coded for other in others)


def suspected(variables: list[Column], names: list[str], *, has_key: bool) -> dict[Column, Phrase]:
    """Return the variables that look like none. With `has_key`, labels tell the rows apart."""
    columns = [*variables[:2], *variables[-2:]] if len(variables) > 200 else variables
    coded, found = [column for column in columns if column.is_coded], {}
    is_marked = any(name in words.PROGRAM_MARK for name in names[:12] + names[-12:])
    for at, column in enumerate(columns):
        values, is_first = column.present, at == 0 and len(columns) > 1
        if is_marked and column.name in words.ADDED:
            found[column] = SAVED
        elif _are_identifiers(column, names):
            found[column] = DATES if _are_dates(values) else IDENTIFIERS
        elif column.name in words.WEIGHTS:
            found[column] = WEIGHTS
        elif column.name in words.SUM and _is_sum(column, variables):
            found[column] = _SUMS
        elif is_first and _is_axis(values) and not _is_axis(columns[1].present):
            found[column] = _AXIS
        elif column.is_stored_as_text:
            found[column] = _STORED_AS_TEXT
        elif len(values) < 4 or len(columns) < 2 or column.name in words.QUANTITY:
            continue
        elif is_first and _is_key(values, columns[1].present, has_key and bool(column.name)):
            found[column] = IDENTIFIERS
        elif _are_dates(values):
            found[column] = DATES
        elif _count_up(run_keys(values)):
            found[column] = IDENTIFIERS
        elif column.is_coded and len(values) >= (2 if is_first else 3) * len(set(values)):
            # Counts have zeros, and 0 and 1 alone are a variable.
            is_key = coded[:at] == columns[:at] and values.min() == 1 < values.max()
            is_alone = coded == [column] and at in (0, len(columns) - 1)
            is_tail = (
                is_alone
                and not _thins_out(values)
                and (values.min() <= 1 < values.max() or not column.name)
            )
            if _follow_a_plan(values) or (2 * len(coded) < len(columns) and (is_key or is_tail)):
                found[column] = CLASSES
    for column in columns:
        if column not in found and _has_name_of_codes(column):
            found[column] = _CODES
    return found if len(found) < len(columns) or len(found) == 1 else {}


def _has_name_of_codes(column: Column) -> bool:
    name, values = column.name, column.present
    # 0 and 1 alone are a variable.
    if not are_whole(values) or values.max() <= 1:
        return False
    if name in words.CODE_SUFFIX or name in words.IDENTIFIER:
        return True
    if name in words.NUMBER_SUFFIX:
        return bool(np.median(values) > _LARGE_NUMBER)
    return (name in words.NOMINAL or name in words.CLASS) and len(values) >= 2 * len(set(values))


def _thins_out(values: Floats) -> bool:
    """Recognise counts of events, of which the highest are rare."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(len(counts) > 5 and counts[-2:].mean() < counts.mean() / 4)


def _is_sum(column: Column, variables: list[Column]) -> bool:
    total = np.nansum([other.values for other in variables], axis=0)
    return len(variables) > 2 and np.allclose(total, 2 * column.values, rtol=2e-3)


def _follow_a_plan(codes: Floats) -> bool:
    """Say whether codes come in one long run each, or in a cycle."""
    levels, counts = np.unique(codes, return_counts=True)
    is_binary = levels[-1] == 1 and (np.ptp(counts) > 0 or len(codes) < 9)
    if len(levels) < 2 or len(codes) < 6 or counts.min() < 2 or is_binary:
        return False
    periods = range(2, min(len(codes) // 2, 60) + 1)
    is_in_runs = len(codes) > 8 and np.count_nonzero(np.diff(codes)) < len(levels)
    return bool(is_in_runs or any((codes[k:] == codes[:-k]).all() for k in periods))


def _are_identifiers(column: Column, names: list[str]) -> bool:
    """Recognise a count in any order, a code before another key, and more digits than fit."""
    values, place = column.present, column.place
    is_distinct, is_long = are_ids(values), len(values) >= _LONG_RUN
    is_count = is_distinct and np.ptp(values) == len(values) - 1
    if not are_whole(values) or column.name in words.QUANTITY:
        return is_count and is_long
    # Ranks are a count too, so a short one has to lead the table or to be in order.
    least = 3 if place == 0 else _TELLING_RUN if is_even(values) else _LONG_RUN
    if is_count and len(values) >= least:
        return True
    is_before_year = len(names) > 2 and names[1] in words.TIME
    is_before_name = len(names) > 2 and is_distinct and TEXT in column.body.kinds[:, 1]
    is_large = is_distinct and is_long and not column.name and np.median(values) > 1e5
    if place == 0 and (is_large or is_before_year or is_before_name):
        return True
    is_named = place < 3 and is_distinct and is_long and column.name in words.ROW_NOUN
    return is_named or bool(re.fullmatch(r"\d{16,}", column.body.text(0, place)))


def _is_axis(values: Floats) -> bool:
    return len(values) > _LONG_RUN and is_even(values, slack=0.1)


def _is_key(values: Floats, following: Floats, has_key: bool) -> bool:
    """Say whether a first column orders or names the rows, where the next does no such thing."""

    def is_sorted(column: Floats) -> bool:
        is_whole = are_whole(column) and (are_ids(column) or column.max() > 200)
        return is_whole and column[-1] > column[0] and bool((np.diff(column) >= 0).mean() >= 0.95)

    def is_code(column: Floats) -> bool:
        return are_ids(column) and column.min() >= 1e4 and len(set(np.log10(column) // 1)) == 1

    # Beside its years, a population that rises is only a population.
    if len(set(values)) < 12 or (has_key and is_sorted(values)):
        return False
    return any(sign(values) and not sign(following) for sign in (is_even, is_sorted, is_code))


def _are_dates(values: Floats) -> bool:
    """Recognise years, 202403 and 20240315."""
    return are_whole(values) and any(
        1900 <= values.min() / scale <= values.max() / scale < 2051 and max(values % scale) <= most
        for scale, most in ((1, 0), (100, 12), (10_000, 1231))
    )
