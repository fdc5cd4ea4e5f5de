"""Where a table starts, which columns it spans and what they are called, from a file's head."""

from typing import NamedTuple

import numpy as np

from pcastat._document.phrase import Advice, Phrase
from pcastat._errors import PcastatError
from pcastat.io._cells import ABSENT, BLANK, MISSING, NUMBER, TEXT
from pcastat.io._grid import Grid
from pcastat.io._notes import Doubt, Notes, Suspicion, refusal, rows_phrase
from pcastat.io._options import AUTO, Options
from pcastat.io.detect import header, words
from pcastat.io.detect.header import SAMPLE_ROWS, Sample
from pcastat.io.detect.series import are_years, is_serial
from pcastat.io.detect.slips import bad_cell
from pcastat.io.detect.special import find_directions

NO_NUMBERS = Phrase(
    "No rows of numbers were found. Check the file, and sheet=, range=, header= and delimiter=.",
    "没有找到数值行。请确认文件中有数据，并检查 sheet=、range=、header=、delimiter=。",
)
_NO_HEADER = Phrase(
    "There is no header: {rows} is data, and the variables are named x1, x2 and so on",
    "没有表头：{rows}是数据，变量依次命名为 x1、x2 等",
)
_UNSPLIT = Suspicion(
    "If {text} is the header, put quotation marks around each name",
    "若{text}是表头，请给每个名称加上引号",
)
_HEADER = Advice("The header is {rows}", "表头为{rows}")
_NUMBERED = Advice("The header is {rows}, with numbers as names", "表头为{rows}，以数字作变量名")
_ABOVE = Advice("Set aside {rows} above the table: {text}", "已略去表格上方的{rows}：{text}")
_BESIDE = Phrase(
    "Set aside the cells beside the table, from column {letter} on",
    "已略去表格右侧自 {letter} 列起的内容",
)


class Layout(NamedTuple):
    """The top of a table."""

    header: Grid
    first_row: int
    """The place in the file of the table's first row below the header, counting from 0."""
    names: list[str]
    """One for each column up to the table's last, and "" where there is none."""
    sample: Sample
    directions: dict[int, str]
    directions_row: int = -1


def find_layout(grid: Grid, options: Options, notes: Notes) -> Layout:
    if options.categories and 5 * grid.has_numbers.sum() < grid.filled.any(axis=1).sum():
        rows, sample = [] if grid.stated else [_first_filled(grid)], Sample(grid, len(grid))
    elif grid.stated:
        rows, sample = [], Sample(grid, int(grid.has_numbers.argmax()))
    else:
        return _under_header(grid, options, notes)
    if grid.stated:
        return Layout(grid[:0], 0, grid.stated.names[grid.left :][: grid.width], sample, {})
    notes.add(_HEADER, rows=rows_phrase(grid.places[rows]))
    names = [grid.text(rows[0], j) for j in range(grid.width)]
    return Layout(grid[np.array(rows)], grid.places[rows[0]] + 1, names, sample, {})


def _first_filled(grid: Grid) -> int:
    """Return the first row that is mostly filled."""
    filled = grid[:SAMPLE_ROWS].filled.sum(axis=1)
    return int((2 * filled > filled.max()).argmax())


def _under_header(grid: Grid, options: Options, notes: Notes) -> Layout:
    directions, directions_row = find_directions(grid, notes)
    grid, is_auto = grid[grid.places != directions_row], options.header == AUTO
    rows = _given_header(grid, options)
    lowest = rows[-1] + 1 if rows else 0
    start = _first_numbers(grid, lowest, options)
    later = start + 1 + np.flatnonzero(grid[start + 1 : start + 21].has_numbers)
    if is_auto and len(later) and header.names_columns(grid, start, Sample(grid, later[0])):
        lowest, start = start + 1, later[0]
    sample = Sample(grid, start)
    start = _first_sparse_row(grid, start, sample, lowest)
    rows = header.rows_above(grid, start, sample.measured) if is_auto else rows
    start, head = rows[-1] + 1 if rows else start, grid[np.array(rows, dtype=int)]
    names = header.read_names(grid, rows, sample.measured)
    end = grid.width if options.range else _right_edge(sample.grid, names)
    sample.measured = sample.measured[sample.measured < end]
    above = grid[np.setdiff1d(np.flatnonzero(grid[:start].filled.any(axis=1)), rows)]
    if len(above):
        phrase = _said(_ABOVE, above.kinds)
        notes.add(phrase, "range", rows=rows_phrase(above.places), text=above.line(0))
    if rows:
        _describe_header(head, sample, notes, is_auto=is_auto)
    else:
        notes.add(_NO_HEADER, "header", rows=rows_phrase([grid.places[start]]))
        # Names that hold the delimiter split into too many pieces to be matched with the columns.
        pieces = len(grid.text(start - 1, 0).split()) if start and is_auto else 0
        if 1 < len(sample.measured) <= pieces <= 4 * grid.width:
            notes.add(_UNSPLIT, "no header", text=grid.line(start - 1))
    if end < grid.width:
        beside = grid.kinds[start : start + SAMPLE_ROWS, end:]
        notes.add(_said(_BESIDE, beside), "range", letter=grid.letter(end + 1))
    return Layout(head, grid.places[start], names[:end], sample, directions, directions_row)


def _said(phrase: Phrase, set_aside: np.ndarray) -> Phrase:
    """Make a warning of a note, if the cells hold more numbers than a title would."""
    return Doubt(*phrase) if (set_aside >= NUMBER).sum() > 2 else phrase


def _describe_header(head: Grid, sample: Sample, notes: Notes, *, is_auto: bool) -> None:
    numbers, rows = head.numbers[-1, sample.measured], rows_phrase(head.places)
    if not is_auto or np.isnan(numbers).all():
        return notes.add(_HEADER, rows=rows)
    has_words = TEXT in head.kinds or np.isnan(head.numbers[-1, 0])
    is_plain = has_words or is_serial(numbers) or is_serial(head.numbers[-1]) or are_years(numbers)
    return notes.add(_NUMBERED if is_plain else Doubt(*_NUMBERED), "no header", rows=rows)


def _given_header(grid: Grid, options: Options) -> list[int]:
    if not isinstance(options.header, list):
        return [_first_filled(grid)] if options.header is True else []
    rows = np.flatnonzero(np.isin(grid.places + 1, options.header))
    if len(rows) < len(options.header):
        first, last = grid.places[[0, -1]] + 1
        raise refusal(
            f"The header must lie within rows {first} to {last}. Correct header= or range=.",
            f"表头须位于文件的第 {first} 至 {last} 行。请更正 header= 或 range=。",
        )
    return [int(row) for row in rows]


def _first_numbers(grid: Grid, lowest: int, options: Options) -> int:
    """Return the first row with about as many numbers as its followers have."""
    rows = lowest + np.flatnonzero(grid[lowest:].has_numbers)[:30]
    if not len(rows):
        for row, j in np.argwhere(grid.kinds[:10, 1:5] == TEXT):
            if grid.text(row, j + 1) in words.NEARLY_A_NUMBER:
                raise bad_cell(grid, row, j + 1, "")
        raise PcastatError(NO_NUMBERS)
    counts = (grid.kinds[rows] >= NUMBER).sum(axis=1)
    usual = 0 if isinstance(options.header, list) else np.median(np.repeat(counts, counts))
    for row, count in zip(rows.tolist(), counts, strict=True):
        following = grid.kinds[row + 1 : row + 4]
        numbers, texts = (following >= NUMBER).sum(axis=1), (following == TEXT).sum(axis=1)
        is_data = 2 * count > usual or (count > 1 and numbers.tolist() == [count] * 3)
        if count >= usual or (is_data and not ((texts > count) & (numbers == 0)).any()):
            break
    return int(row)


def _first_sparse_row(grid: Grid, start: int, sample: Sample, lowest: int) -> int:
    """Move up over rows of data in which most values are missing or mistyped."""
    measured = sample.measured
    for row in range(start - 1, lowest - 1, -1):
        kinds, filled = grid.kinds[row, measured], np.flatnonzero(grid.kinds[row] > BLANK).tolist()
        numbers, texts = (kinds >= NUMBER).sum(), (kinds == TEXT).sum()
        is_headed = bool(header.rows_above(grid, row, measured, full=True))
        # A line such as "Year:, 2020" is a title.
        if numbers and not is_headed:
            is_short = kinds[-1] == ABSENT and grid.kinds[row, filled[0]] == TEXT
            if is_short or grid.text(row, filled[0]).endswith((":", "：")):
                break
        is_data = numbers > texts
        if (kinds == MISSING).all():
            is_data = row + 1 == start == 1 or filled[0] < measured[0] or NUMBER in grid.kinds[row]
        elif row == start - 1 and not is_data:
            if numbers:
                is_data = is_headed or not header.names_columns(grid, row, sample)
            else:
                is_data = is_headed and _has_no_readings(grid, row, sample)
        if is_data:
            start = row
        elif (kinds > BLANK).any():
            break
    return start


def _has_no_readings(grid: Grid, row: int, sample: Sample) -> bool:
    """Recognise values such as 4.2* or <0.1, or a label and then a mark such as ND all along."""
    label, cells = grid.text(row, sample.key), [grid.text(row, int(j)) for j in sample.measured]
    if all(cell in words.NEARLY_A_NUMBER for cell in cells):
        return any(mark in cell for cell in cells for mark in ".<*")
    is_one_mark = len(cells) > 1 and len({*cells}) == 1 and label not in ("", *cells)
    return is_one_mark and label not in words.UNIT and cells[0] not in words.UNIT


def _right_edge(sample: Grid, names: list[str]) -> int:
    """Return the empty column past which there is other work, or else the grid's width."""
    filled, numbers = sample.filled.sum(axis=0), (sample.kinds >= NUMBER).sum(axis=0)
    used = np.flatnonzero((filled > 0) | np.array([bool(name) for name in names]))
    seen, fullest, last = set[str](), 0, 0
    for group in np.split(used, np.flatnonzero(np.diff(used) > 1) + 1):
        own = {names[j] for j in group} - {""}
        is_foreign = bool(seen) and own <= seen
        if 2 * fullest > numbers.max() and (is_foreign or filled[group].max() < 0.8 * fullest):
            return last + 1
        seen, fullest, last = seen | own, max(fullest, numbers[group].max()), int(group[-1])
    return sample.width
