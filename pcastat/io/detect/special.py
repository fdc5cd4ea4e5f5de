"""Two things that are not rows of data: a row of directions, and a triangle of correlations."""

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Advice
from pcastat.io._cells import BLANK, MISSING, TEXT
from pcastat.io._grid import Grid, from_frame
from pcastat.io._notes import Notes, rows_phrase
from pcastat.io.detect import words

_MOST_TITLES = 12
_DIRECTIONS = Advice("The directions in {rows} are no data: {text}", "{rows}是指标方向：{text}")


def find_directions(grid: Grid, notes: Notes) -> tuple[dict[int, str], int]:
    """Find a row such as 正向, 负向, 正向 at either end. Return its directions, and its place."""
    rows = np.flatnonzero(grid.filled.any(axis=1)).tolist()
    for row in rows[:_MOST_TITLES] + rows[_MOST_TITLES:][-_MOST_TITLES:]:
        columns = np.flatnonzero(grid.kinds[row] > BLANK).tolist()
        if not _direction(grid.text(row, columns[-1])):
            continue
        found = {j: way for j in columns if (way := _direction(grid.text(row, j)))}
        labels = [grid.text(row, j) for j in columns if j not in found]
        is_named = any(label in words.DIRECTION_ROW for label in labels)
        # Without such a name, 1 and -1 are data, and Min and Max the names of columns.
        texts = {grid.text(row, j) for j in found}
        is_plain = texts == {"+", "-"} or not any(t in words.MAYBE_NO_DIRECTION for t in texts)
        is_whole = len(found) > 1 and len(labels) == columns.index(min(found))
        if is_whole and (is_named or (is_plain and row > rows[0])):
            notes.add(_DIRECTIONS, rows=rows_phrase([grid.places[row]]), text=grid.line(row))
            return found, grid.places[row]
    return {}, -1


def _direction(text: str) -> str | None:
    return next((way for way, names in words.DIRECTIONS.items() if text in names), None)


def read_triangle(grid: Grid) -> Grid | None:
    """Return the whole matrix, if the grid holds one half of a correlation matrix."""
    if not grid.width - _MOST_TITLES <= len(grid) <= grid.width + 2 * _MOST_TITLES:
        return None
    dashes = grid.kinds == MISSING  # Papers put one on the diagonal.
    numbers = np.where(dashes & (dashes.sum(axis=1).max() == 1), 1, grid.numbers)
    lines = {i: row[~np.isnan(row)] for i, row in enumerate(numbers) if (np.abs(row) <= 1).any()}
    lines = _without_zero_half(lines) or {i: line for i, line in lines.items() if 1 in line}
    # Titles and headers may hold numbers, and a column before the matrix may number its rows.
    for skipped in (0, 1):
        parts = {i: line[skipped:] for i, line in lines.items()}
        parts = {i: part for i, part in parts.items() if np.abs(part).max(initial=0) == 1}
        size, lengths = len(parts), [len(part) for part in parts.values()]
        is_lower = lengths == list(range(1, size + 1))
        if size < 3 or not (is_lower or lengths == list(range(size, 0, -1))):
            continue
        matrix, half = np.zeros((size, size)), np.tril_indices if is_lower else np.triu_indices
        matrix[half(size)] = np.concatenate([*parts.values()])
        is_alone = np.isfinite(numbers[max(parts) + 1 :]).sum() < size
        if is_alone and (np.diag(matrix) == 1).all() and (matrix % 1).any():
            import pandas as pd

            names = _triangle_names(grid, list(parts))
            return from_frame(pd.DataFrame(matrix + matrix.T - np.eye(size), names, names))
    return None


def _without_zero_half(lines: dict[int, Floats]) -> dict[int, Floats] | None:
    """Return the lower triangle of a square that has zeros on its diagonal and above."""
    if any(len(line) != len(lines) or line[i:].any() for i, line in enumerate(lines.values())):
        return None
    return {row: np.r_[line[:i], 1] for i, (row, line) in enumerate(lines.items())}


def _triangle_names(grid: Grid, rows: list[int]) -> list[str]:
    def worded(row: int) -> list[str]:
        return [grid.text(row, j) for j in np.flatnonzero(grid.kinds[row] == TEXT).tolist()]

    above = worded(rows[0] - 1)[-len(rows) :] if rows[0] else []
    choices = (
        [" ".join(worded(row)) for row in rows],
        above,
        [f"x{j + 1}" for j in range(len(rows))],
    )
    return next(names for names in choices if len(set(names) - {""}) == len(rows))
