"""Numbers that name things and do not measure them: identifiers, dates and classes."""

import re
from functools import cached_property

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io._grid import Grid
from pcastat.io.detect import words
from pcastat.io.detect.series import (
    LONG_RUN,
    TELLING_RUN,
    are_ids,
    are_rescaled,
    are_whole,
    are_years,
    count_up,
    goes_on,
    is_even,
    is_monotonic,
    is_serial,
    never_skips,
    run_keys,
)

ROLE_ROWS = 1000
"""Whether a column of numbers is a variable is settled on this many rows."""
IDENTIFIERS, ROW_NUMBERS = Phrase("identifiers", "编号"), Phrase("the rows' numbers", "行号")
DATES, CLASSES = Phrase("dates or parts of dates", "日期"), Phrase("class codes", "类别代码")
WEIGHTS = Phrase("the rows' weights", "个案权重")
SAVED = Phrase("results saved by SPSS or a survey site", "SPSS 或问卷平台附加的结果")
_PROVING_RUN, _MOST_CLASSES = 40, 10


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
        elif count_rows and _is_count(values, LONG_RUN) and name not in words.QUANTITY:
            column.reason = ROW_NUMBERS
        elif not name and column in (numeric[0], numeric[-1]) and _counts_blocks(column, numeric):
            column.reason = CLASSES
        leads = leads and bool(column.reason)
    if leads and len(numeric) == len(names):  # There would be nothing left for them to label.
        for column in numeric:
            column.reason = None


def _by_name(column: Column, *, leads: bool, is_dated: bool) -> Phrase | None:
    name = column.name
    if name in words.SENTENCE and column.is_coded:
        return None
    if name in words.IDENTIFIER:
        return IDENTIFIERS if are_whole(column.present) else None
    if name in words.CLASS and are_whole(values := column.present):
        most = max(min(_MOST_CLASSES, 0.8 * len(values)), len(values) // 10)
        return CLASSES if len(set(values)) <= most else None
    if name in words.TIME:
        return DATES if _are_periods(column, leads=leads, is_dated=is_dated) else None
    if name in words.CODE_SUFFIX or name in words.GROUPING:
        return IDENTIFIERS if _are_keys(column) else None
    if name in words.DATE_PART and are_whole(values := column.present):
        is_date = leads or is_dated or name in words.CALENDAR
        return DATES if is_date and 0 <= values.min() <= values.max() <= 53 else None
    return None


def _are_keys(column: Column) -> bool:
    """Say whether each number has one run of rows, as the units of a panel have."""
    keys, height = run_keys(column.present), len(column.present)
    # The start of a long table may show only its first unit.
    if len(keys) > (0 if height == ROLE_ROWS else 2) and height >= 2 * len(keys):
        return True
    is_sorted = column.name in words.CODE_SUFFIX and len(keys) >= LONG_RUN and is_monotonic(keys)
    return is_sorted or count_up(keys)


def _are_periods(column: Column, *, leads: bool, is_dated: bool) -> bool:
    """Tell dates from lengths of time, under a name such as year."""
    # Computed years can be a hair off, and quarters are written as 1990.25.
    if not are_whole(values := column.present.round(3)):
        return are_years(np.floor(values))
    is_counted = leads and values[0] in (0, 1) and never_skips(values)
    is_in_order = len(values) >= LONG_RUN and np.ptp(values) > 2 and goes_on(values)
    is_calendar = (is_dated or is_in_order) and not column.name.lower().endswith("s")
    return bool(values.min() >= 1000 or is_counted or is_calendar)


def _by_run(column: Column, before: Column | None, names: list[str]) -> Phrase | None:
    """Recognise a leading column that counts the rows."""
    name, values, is_first = column.name, column.values, before is None
    # A line of totals has no number.
    if len(values) > TELLING_RUN:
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
    if len(values) < TELLING_RUN or name in words.QUANTITY:
        return None
    # After a year come months and days.
    if before and before.reason == DATES and is_whole and np.ptp(values) > 9 and goes_on(values):
        return DATES
    is_axis = name and len(values) >= 5 * _PROVING_RUN and is_even(values)
    is_count = _is_count(values, TELLING_RUN) and (name or values[0] < 2)
    return ROW_NUMBERS if (is_first and (is_axis or is_count)) or (is_yearly and not name) else None


def _is_count(values: Floats, least: int) -> bool:
    is_run = len(values) >= least and values[-1] - values[0] == len(values) - 1
    return is_run and are_whole(values) and is_even(values)


def _counts_blocks(column: Column, numeric: list[Column]) -> bool:
    """Recognise 1, 1, ..., 2, 2, ... as the only codes beside measurements."""
    values, others = column.values, [other for other in numeric if other is not column]
    is_in_order = values[0] >= 1 and column.is_coded and never_skips(values)
    if not is_in_order or len(values) < max(_PROVING_RUN, 10 * len(set(values))):
        return False
    # Beside whole numbers, the start of a long table may be that of a grid of coordinates.
    is_seen_whole = len(values) < ROLE_ROWS and values[-1] > values[0]
    is_clear = is_seen_whole or 2 * sum(are_whole(other.present) for other in others) < len(others)
    return is_clear and not any(other.is_coded for other in others)
