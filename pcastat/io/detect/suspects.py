"""Columns that look like no variables, where nothing proves it. They stay, with a warning."""

import re

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io._cells import TEXT
from pcastat.io.detect import words
from pcastat.io.detect.codes import CLASSES, DATES, IDENTIFIERS, SAVED, WEIGHTS, Column
from pcastat.io.detect.series import (
    LONG_RUN,
    TELLING_RUN,
    are_ids,
    are_whole,
    count_up,
    is_even,
    run_keys,
)

_CODES = Phrase("codes, going by the name", "代码（据列名）")
_STORED_AS_TEXT = Phrase("codes, as the file stores them as text", "代码（文件中存为文本）")
_AXIS = Phrase("identifiers, or an axis such as time", "编号，或时间、波长之类的坐标轴")
_SUMS = Phrase("the sum or the mean of the other variables", "其余变量之和或均值")
_LARGE_NUMBER, _MOST_COLUMNS = 10_000, 200


def suspected(variables: list[Column], names: list[str], *, has_key: bool) -> dict[Column, Phrase]:
    """Return the variables that look like none. With `has_key`, labels tell the rows apart."""
    # A wide table has its codes at an end.
    is_wide, half = len(variables) > _MOST_COLUMNS, _MOST_COLUMNS // 2
    named = variables[:half] + variables[half:][-half:]
    columns = variables[:2] + variables[-2:] if is_wide else variables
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
        elif _sums_up(column, variables):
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
        elif count_up(run_keys(values)):
            found[column] = IDENTIFIERS
        elif column.is_coded and len(values) >= (2 if is_first else 3) * len(set(values)):
            # Counts have zeros, and 0 and 1 alone are a variable.
            is_key = coded[:at] == columns[:at] and values.min() == 1 < values.max()
            is_alone = coded == [column] and at in (0, len(columns) - 1) and not _thins_out(values)
            is_tail = is_alone and (values.min() <= 1 < values.max() or not column.name)
            if _follow_a_plan(values) or (2 * len(coded) < len(columns) and (is_key or is_tail)):
                found[column] = CLASSES
    if len(found) == len(columns) > 1:
        found.clear()
    return found | {c: _CODES for c in named if c not in found and _has_name_of_codes(c)}


def _has_name_of_codes(column: Column) -> bool:
    name, values = column.name, column.present
    # 0 and 1 alone are a variable.
    if not are_whole(values) or values.max() <= 1:
        return False
    if name in words.CODE_SUFFIX or name in words.IDENTIFIER:
        return True
    if name in words.NUMBERED or (
        name in words.NUMBER_SUFFIX and np.median(values) > _LARGE_NUMBER
    ):
        return True
    # Family and patient can be items on a scale.
    is_unit = name in words.GROUPING and not column.is_coded
    are_few = column.is_coded or len(values) >= 2 * len(set(values))
    return are_few and (is_unit or name in words.NOMINAL or name in words.CLASS)


def _thins_out(values: Floats) -> bool:
    """Recognise counts of events, of which the highest are rare."""
    counts = np.unique(values, return_counts=True)[1]
    return bool(len(counts) > 5 and counts[-2:].mean() < counts.mean() / 4)


def _sums_up(column: Column, variables: list[Column]) -> bool:
    if len(variables) < 3 or not (column.name in words.SUM or column.name in words.MEAN):
        return False
    others = [other.values for other in variables if other is not column]
    total, times = np.nansum(others, axis=0), len(others) if column.name in words.MEAN else 1
    return np.allclose(total / times, column.values, rtol=4e-3)


def _follow_a_plan(codes: Floats) -> bool:
    """Say whether codes come in one long run each, or in a cycle."""
    levels, counts = np.unique(codes, return_counts=True)
    is_binary = levels[-1] == 1 and (np.ptp(counts) > 0 or len(codes) < 9)
    if len(levels) < 2 or len(codes) < 6 or counts.min() < 2 or is_binary:
        return False
    periods = range(2, min(len(codes) // 2, 60) + 1)
    is_in_runs = len(codes) > 8 and len(run_keys(codes)) > 0
    return bool(is_in_runs or any((codes[k:] == codes[:-k]).all() for k in periods))


def _are_identifiers(column: Column, names: list[str]) -> bool:
    """Recognise a count in any order, a code before another key, and more digits than fit."""
    values, place = column.present, column.place
    is_distinct, is_long = are_ids(values), len(values) >= LONG_RUN
    is_count = is_distinct and np.ptp(values) == len(values) - 1
    if not are_whole(values) or column.name in words.QUANTITY:
        return is_count and is_long
    # Ranks are a count too, so a short one has to lead the table, be in order or say so.
    is_plain = is_even(values) or column.name in words.RANK
    least = 3 if place == 0 else TELLING_RUN if is_plain else LONG_RUN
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
    return len(values) > LONG_RUN and is_even(values, slack=0.1)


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
