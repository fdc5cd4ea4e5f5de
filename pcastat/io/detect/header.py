"""Which rows are a header, and the column names that they give."""

import re
from collections import Counter

import numpy as np

from pcastat._core.arrays import Floats
from pcastat.io._cells import BLANK, NUMBER, TEXT
from pcastat.io._grid import Grid, Indices
from pcastat.io._notes import refusal
from pcastat.io.detect import words
from pcastat.io.detect.series import (
    are_ids,
    are_whole,
    are_years,
    is_even,
    is_monotonic,
    is_serial,
    stand_apart,
)

SAMPLE_ROWS = 200
_MOST_ROWS, _MOST_ROWS_UP, _SHORTEST_AXIS = 4, 8, 10
_MISTYPED = words.Words(r"\W*\d.*|.?[.,]\d+")


class Sample:
    """The first rows of numbers from a row on, up to the first gap after the third."""

    def __init__(self, grid: Grid, start: int) -> None:
        rows = start + np.flatnonzero(grid[start : start + SAMPLE_ROWS].has_numbers)
        gaps = np.flatnonzero(np.diff(rows)[2:] > 1)
        self.grid = grid[rows[: gaps[0] + 3] if len(gaps) else rows]
        numbers, texts = (self.grid.kinds >= NUMBER).sum(0), (self.grid.kinds == TEXT).sum(0)
        mostly = (2 * numbers >= max(numbers.max(), 1)) & (numbers >= texts)
        self.measured = np.flatnonzero(mostly if mostly.any() else numbers)
        """The columns of numbers. A table of categories may have none."""
        self.key = int(self.grid.filled.any(axis=0).argmax())
        """The first column that holds anything, where row labels would be."""
        self.keys, keys = self.grid.texts(self.key), self.grid.numbers[:, self.key]
        keys = keys[~np.isnan(keys)]
        is_counted = are_whole(keys) and len(keys) > 2 and (np.abs(np.diff(keys)) == 1).all()
        self.is_labelled = bool(is_counted) or self.key not in self.measured


def rows_above(grid: Grid, start: int, measured: Indices, *, full: bool = False) -> list[int]:
    """Return the header rows above `start`, if they name most columns (with `full`, all)."""
    rows: list[int] = []
    for row in range(start - 1, max(start - _MOST_ROWS_UP, -1), -1):
        filled = np.flatnonzero(grid.kinds[row] > BLANK)
        is_lone = len(filled) == 1 and len(measured) > 1 and filled[0] <= measured[0]
        if len(rows) < _MOST_ROWS and not is_lone and np.isin(filled, measured).any():
            rows.insert(0, row)
        elif rows:
            break
    kinds = grid.kinds[rows][:, measured]
    is_named = kinds.max(axis=0, initial=BLANK) > BLANK
    if full or not rows:
        return rows if is_named.all() else []
    is_worded = (kinds[-1] == TEXT).sum() > 2
    return rows if is_named.mean() > 0.5 or is_named[1:].all() or is_worded else []


def names_columns(grid: Grid, row: int, below: Sample) -> bool:
    """Say whether a row with numbers in it is a header. Where nothing suggests so, it is data."""
    measured, kinds = below.measured, grid.kinds[row, below.measured]
    columns = measured[kinds >= NUMBER]
    values, body = grid.numbers[row, columns], below.grid.numbers[:, columns]
    worded = [cell for j in measured[kinds == TEXT] if (cell := grid.text(row, j)) not in _MISTYPED]
    if _divides_groups(grid, row, columns):
        return True
    is_headed = bool(rows_above(grid, row, measured, full=True))
    if any(cell in words.UNIT for cell in worded) or 2 * len(worded) >= len(measured):
        return not is_headed and bool((np.trunc(values) == values).all())
    # pandas numbers every column from 0, those of text too.
    is_counted = grid.numbers[row, 0] == 0 and is_serial(grid.numbers[row, : measured[-1] + 1])
    if is_counted and (below.grid.kinds[:, : measured[-1]] == TEXT).all(axis=0).any():
        return True
    has_corner, years = _has_corner(grid, row, below), np.unique(values)
    if len(values) > 1 and are_years(years) and has_corner:
        return True
    if len(years) > 1 and are_years(years) and years[0] >= 1900 and np.diff(years).max() <= 10:
        is_unlike = np.mean((body > 1700) & (body < 2300)) < 0.25
        return _unless_doubted(grid, row, is_unlike, doubted=not is_headed and is_even(values))
    if is_headed:
        return _numbers_columns(grid, row, columns, below)
    if has_corner and len(values) and is_monotonic(values):
        is_named = any(grid.text(row, j) for j in range(columns[0]))
        return is_named or is_serial(values) or stand_apart(values, body)
    # A spectrometer's steps drift, though far less than a growing economy's.
    is_axis = len(values) >= _SHORTEST_AXIS and len(body) > 2 and is_even(values, slack=0.25)
    if is_axis and stand_apart(values, body, 0.9) and not any(map(is_monotonic, body[:3])):
        return True
    written_whole = not any(re.search(r"[.,]0+$", grid.text(row, j)) for j in columns[:3])
    return written_whole and _are_steps(grid, row, values, body)


def _divides_groups(grid: Grid, row: int, columns: Indices) -> bool:
    """Recognise 7, 14, 28, 7, 14, 28 under names that each span three columns."""
    starts = np.flatnonzero(grid.kinds[row - 1, columns] == TEXT)
    if not row or len(starts) < 2 or starts[0] or len(columns) < 2 * len(starts):
        return False
    first, *others = np.split(grid.numbers[row, columns], starts[1:])
    return len(set(first)) == len(first) and all(np.array_equal(first, each) for each in others)


def _has_corner(grid: Grid, row: int, below: Sample) -> bool:
    """Say whether the cell above the row labels is empty, or a word such as "City"."""
    corner, keys = grid.text(row, below.key), below.grid.numbers[:, below.key]
    if below.key in below.measured:
        has_labels = is_serial(keys) or are_years(keys) or (not corner and are_ids(keys))
        return has_labels and bool(grid.kinds[row, below.key] < NUMBER)
    # Above B公司 and C公司, A公司 is one more label.
    nouns = words.ROW_NOUN, words.IDENTIFIER, words.TIME
    are_nouns = [any(cell in each for each in nouns) for cell in (corner, *below.keys[:5])]
    return not corner or (are_nouns[0] and not any(are_nouns[1:]))


def _numbers_columns(grid: Grid, row: int, columns: Indices, below: Sample) -> bool:
    """Yearbooks number their columns (1), (2), (3), and official forms 甲, 1, 2, 3."""
    values = grid.numbers[row, columns]
    if is_serial(-values):
        return all(grid.text(row, j)[:1] in "(（" for j in columns)
    return is_serial(values) and grid.text(row, 0) in ("甲", "栏次") and "乙" not in below.keys


def _are_steps(grid: Grid, row: int, values: Floats, body: Floats) -> bool:
    """Recognise 0, 1, 2, ... or 400, 410, 420, ... above rows that are nothing of the kind."""
    if len(body) < 3:
        return is_serial(values) and len(values) >= _SHORTEST_AXIS and not any(map(is_even, body))
    if not is_even(values):
        is_rising = len(values) > 2 and are_whole(values) and (np.diff(values) > 0).all()
        return _unless_doubted(grid, row, False, is_rising and stand_apart(values, body, 0.9))
    is_fractional = np.mean(body % 1 > 0) > 0.5
    if len(values) == 2:
        return _unless_doubted(grid, row, False, values.tolist() == [0, 1] and is_fractional)
    if any(map(is_even, body[:2])) or (np.sort(body, axis=1) == values).all():  # Rankings.
        return False
    if not is_serial(values):
        is_labelled = grid.kinds[row, 0] == TEXT and len(values) > 4 and are_whole(values)
        return bool(is_labelled or (len(values) >= 4 and stand_apart(values, body)))
    # pandas numbers columns from 0, and no program numbers them from 1.
    is_likely = values[0] == 0 or len(values) >= 6
    is_unlike = is_fractional or stand_apart(values, body)
    is_sure = is_likely and (is_unlike or values[-1] > np.nanmax(body) + 1)
    return _unless_doubted(grid, row, is_sure, is_likely or (len(values) > 3 and is_unlike))


def _unless_doubted(grid: Grid, row: int, is_header: object, doubted: object) -> bool:
    """Return the verdict on a row, but refuse to take a doubted one for data."""
    if doubted and not is_header:
        raise refusal(
            "Row {row} ({line}) could be numbers that name the columns, or data like the rows "
            "below it. Give header={row} for the first, or header=False for the second.",
            "第 {row} 行（{line}）可能是以数字作变量名，也可能是数据。若是前者，请指定 "
            "header={row}；若是后者，请指定 header=False。",
            row=grid.places[row] + 1,
            line=grid.line(row),
        )
    return bool(is_header)


def read_names(grid: Grid, header: list[int], measured: Indices) -> list[str]:
    """Return a name for each column. Group names and units join in only to tell twins apart."""
    levels = [[grid.text(row, j) for j in range(grid.width)] for row in header]
    if not levels:
        return [""] * grid.width
    levels[-1][0] = levels[-1][0].removeprefix("# ")
    # Qualtrics writes the questions' codes, their wording and then its own references.
    if any(cell.startswith('{"ImportId"') for cell in levels[-1]):
        return levels[0]
    candidates = [levels[0], *(level for level in levels[1:] if not _are_units(level, measured))]
    best = next((level for level in candidates if _names_all(level, measured, levels[0])), None)
    if best is None:
        best = levels[0] = _combined(candidates, measured)
    order = [best, *reversed(candidates), *levels]
    names = [next((level[j] for level in order if level[j]), "") for j in range(grid.width)]
    for level in levels:
        counts = Counter(names[j] for j in measured)
        is_above = levels.index(level) < levels.index(best)
        for j, other in enumerate(_filled_on(level) if is_above else level):
            if counts[names[j]] > 1 and names[j] not in ("", other):
                names[j] = (f"{other} {names[j]}" if is_above else f"{names[j]} {other}").strip()
    return names


def _are_units(level: list[str], measured: Indices) -> bool:
    cells = [level[j] for j in measured if level[j]]
    return 2 * sum(cell in words.UNIT for cell in cells) > len(cells)


def _names_all(level: list[str], measured: Indices, top: list[str]) -> bool:
    """Say whether a row names every column. Under another, 1 and 2 or mg/L only qualify it."""
    cells = {level[j] for j in measured} - {""}
    are_repeats = any(re.fullmatch(r"\d{1,2}|[mµμk]?g/.*", cell) for cell in cells)
    return len(cells) == len(measured) and (level is top or not are_repeats)


def _combined(levels: list[list[str]], measured: Indices) -> list[str]:
    """Name each column from the top down, adding a lower row where a name spans several columns."""
    names = list(levels[0])
    for level in levels[1:]:
        spread = _filled_on(names)
        counts = Counter(spread[j] for j in measured if names[j] or level[j])
        for j, (wide, lower) in enumerate(zip(spread, level, strict=True)):
            if lower and (not wide or wide.isdigit() or counts[wide] > 1):
                names[j] = f"{wide} {lower}".strip()
    return names


def _filled_on(cells: list[str]) -> list[str]:
    """Repeat each text over the empty cells after it, which a merged cell leaves."""
    last = ""
    return [last := cell or last for cell in cells]
