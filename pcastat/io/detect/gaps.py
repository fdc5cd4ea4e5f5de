"""Rows without numbers: blanks, headings and footnotes, and whether a table goes on after them."""

import re

import numpy as np

from pcastat._document.phrase import Advice, Phrase
from pcastat.io._cells import TEXT, is_number
from pcastat.io._grid import Grid, Indices
from pcastat.io._notes import Doubt, Findings, kept
from pcastat.io.detect import words
from pcastat.io.detect.header import SAMPLE_ROWS
from pcastat.io.detect.layout import Layout
from pcastat.io.detect.series import are_rescaled, stand_apart
from pcastat.io.detect.slips import bad_cell

NO_NUMBERS = Phrase("Skipped {rows}, with no numbers: {text}", "已跳过没有数值的{rows}：{text}")
NO_READINGS = Doubt("Skipped {rows}, with no readings: {text}", "已跳过没有读数的{rows}：{text}")
BELOW = Doubt(
    "Set aside the numbers below the table, from {rows} on: {text}",
    "已略去表格下方自{rows}起的数值：{text}",
)
_BLANK = Advice("Skipped the blank {rows}; the table goes on", "已跳过表中的空行（{rows}）")
_AFTER_GAP = kept("follows a gap, and may be other work", "在间隔之后，可能不属于本表")


class Gaps:
    """Follows a table's gaps from block to block. `amounts` are its columns of measurements."""

    def __init__(self, layout: Layout, amounts: Indices, found: Findings, keep_all: bool) -> None:
        self._layout, self._sample, self._amounts = layout, layout.sample, amounts
        self._found, self._keep_all = found, keep_all
        self._count, self._spacing, self._has_headings = 0, 0, False
        self._blanks, self._lines = list[int](), list[Grid]()
        """The rows since the last one of data: the places of the empty ones, and the others."""

    @np.errstate(all="ignore")
    def until_end(self, grid: Grid, rows: Indices) -> Indices:
        """Cut a block's rows of numbers at the gap that ends the table, if there is one."""
        if not self._count and len(rows) > 4:
            self._spacing = int(np.diff(rows[:5]).min()) - 1
        starts = np.r_[0, rows + 1]
        for at in np.flatnonzero((rows > starts[:-1]) | (rows == 0)).tolist():
            self._extend(grid[starts[at] : rows[at]])
            if grid.places[rows[at]] <= self._sample.grid.places[0]:
                self._has_headings |= bool(self._lines)
            elif len(self._blanks) > self._spacing or self._lines:
                if not self._goes_on(grid[rows[at : at + SAMPLE_ROWS]], self._count + at):
                    self._found[BELOW][grid.places[rows[at]]] = grid.line(rows[at])
                    return rows[:at]
                self._found[_BLANK] |= dict.fromkeys(self._blanks, _BLANK)
            self.close()
        self._extend(grid[starts[-1] :])
        self._count += len(rows)
        return rows

    def _extend(self, gap: Grid) -> None:
        is_filled = gap.filled[:, : len(self._layout.names)].any(axis=1)
        self._blanks += gap.places[~is_filled].tolist()
        self._lines += [gap[row : row + 1] for row in np.flatnonzero(is_filled)]

    def close(self, *, is_cut_off: bool = False) -> None:
        """Note the gap's lines. With `is_cut_off`, what follows it is out of sight."""
        for line in self._lines:
            is_adjacent = (
                line is self._lines[0] and min(self._blanks, default=np.inf) > line.places[0]
            )
            phrase = NO_READINGS if self._is_sample(line, is_adjacent) else NO_NUMBERS
            self._found[phrase][line.places[0]] = line.line(0)
        if is_cut_off and len(self._blanks) > self._spacing:
            self._found[_AFTER_GAP][self._blanks[-1] + 1] = Phrase("...", "……")
        self._blanks, self._lines = [], []

    def _worded(self, line: Grid) -> list[int]:
        """Return where a line has words for numbers, if it mostly has and is not the header."""
        header, measured = self._layout.header, self._sample.measured
        worded = list(measured[line.kinds[0, measured] == TEXT])
        is_header = line.line(0) in map(header.line, range(len(header)))
        return [] if is_header or 2 * len(worded) <= len(measured) else worded

    def _is_sample(self, line: Grid, is_adjacent: bool) -> bool:
        """Recognise a sample with no readings, and refuse one whose readings are mistyped."""
        sample, names, worded = self._sample, self._layout.names, self._worded(line)
        label, cells = line.text(0, sample.key), [line.text(0, j) for j in worded]
        if is_adjacent and cells and all(cell in words.NEARLY_A_NUMBER for cell in cells):
            raise bad_cell(line, 0, worded[0], names[worded[0]])
        # A row typed with another delimiter stays in its first cell.
        parts, count = re.split("[,;，；、 ]+", label), len(sample.measured)
        if 1 < count <= len(parts) <= len(names) and all(map(is_number, parts[-count:])):
            raise bad_cell(line, 0, sample.key, names[sample.key])
        if not (sample.is_labelled and label and line.filled.sum() == 1):
            return is_adjacent and len(cells) > 1 and not any(c in words.UNIT for c in cells)
        is_name = len(label) <= max(map(len, sample.keys)) and not re.search("[:：]|续表", label)
        is_numbered = re.sub(r"\d+", "0", label) == re.sub(r"\d+", "0", sample.keys[0])
        return is_adjacent and (is_numbered or (is_name and not self._has_headings))

    def _goes_on(self, below: Grid, above: int) -> bool:
        """Say whether the rows after a gap are more of the table. Their size only raises doubt."""
        sample, length = self._sample, len(self._blanks) + len(self._lines)
        header = next(filter(self._worded, self._lines), None)
        if header and (self._keep_all or length == 1):
            column = self._worded(header)[0]
            raise bad_cell(header, 0, column, self._layout.names[column])
        # A summary has a shape of its own, so the row after it tells.
        keys = enumerate(below[:12].texts(sample.key))
        row, key = next(((row, key) for row, key in keys if key not in words.SUMMARY), (-1, ""))
        if self._keep_all or (0 < above < 3 and length == 1) or row < 0:
            return True
        first, new = sample.grid.numbers[:, self._amounts], below.numbers[:, self._amounts]
        repeats = sample.is_labelled and key == sample.keys[0]
        if header or (repeats and 4 < above == len(first) and _is_rescaled(new[:above], first)):
            return False
        if sample.is_labelled and not self._blanks and not repeats:
            return True
        if self._changes_shape(below[row : row + 1], key):
            return False
        is_long = self._blanks and length > 1 + self._spacing
        # With neither names nor labels, nothing shows that two blocks are one matrix.
        is_bare = not (sample.is_labelled or any(self._layout.names))
        if repeats or is_long or is_bare or stand_apart(new[row], first, 0.4):
            self._found[_AFTER_GAP][below.places[row]] = below.line(row)
        return True

    def _changes_shape(self, row: Grid, key: str) -> bool:
        sample = self._sample
        loses_label = sample.is_labelled and all(sample.keys) and not key
        # A slip such as 8x in a row of data is for the reader to refuse, with its address.
        is_word = row.kinds[0, sample.key] == TEXT and not key[:1].isdigit()
        least, filled = (g.filled[:, self._amounts].sum(axis=1).min() for g in (sample.grid, row))
        return loses_label or (is_word and all(map(is_number, sample.keys))) or 2 * filled <= least


def _is_rescaled(new: np.ndarray, first: np.ndarray) -> bool:
    """Recognise the same rows again, standardised or otherwise prepared."""
    is_other = new.shape == first.shape and not np.array_equal(new, first)
    return is_other and bool(np.mean(list(map(are_rescaled, first.T[:20], new.T))) > 0.8)
