"""Cells and lines that cannot be taken as they stand: text, mixed scales and codes like 9999."""

import numpy as np

from pcastat._core.arrays import Flags, Floats
from pcastat._document.phrase import Phrase
from pcastat._errors import PcastatError
from pcastat.io._cells import ABSENT, BLANK, NUMBER, PERCENT, UNSAVED, is_number
from pcastat.io._grid import Grid
from pcastat.io._notes import Notes, Suspicion, named, refusal
from pcastat.io.detect.series import are_whole

_ENOUGH_ROWS = 20
_NINES = [10**digits - 1 for digits in range(1, 10)]
_SKIPPED = [-1, -2, -3, -7, -8, -98, 66, 77, 88, 96, 97, 98, 777, 888, 997, 998, 7777, 8888]
_CODES = [*_NINES, *(-n for n in _NINES), *_SKIPPED, 9997, 9998, 32766, 32767, 999.9, -99.9, -999.9]
_CODE = Suspicion(
    "{code:.10g} in {names} looks like a code for a missing value: the other values run from "
    "{low:g} to {high:g}. Give missing_values=[{code:.10g}] if so, or missing_values=[] if not.",
    "{names}中的 {code:.10g} 像是缺失值代码：其余数值介于 {low:g} 与 {high:g} 之间。若是，请指定 "
    "missing_values=[{code:.10g}]；若不是，请指定 missing_values=[]。",
)
_OTHER_MARK = Phrase(" Or set its decimal mark with decimal=.", "或用 decimal= 指定小数点符号。")


def bad_cell(
    grid: Grid, row: int, column: int, name: str, advice: Phrase | None = None
) -> Exception:
    """Return the refusal of text among numbers."""
    cell, text, name = (
        grid.address(row, column),
        grid.text(row, column),
        name or grid.letter(column),
    )
    if grid.kinds[row, column] == UNSAVED:
        return refusal(
            f"Cell {cell} holds a formula with no saved value. Open the workbook in Excel, WPS or "
            "LibreOffice, recalculate and save it, or leave the cell out with columns= or range=.",
            f"单元格 {cell} 的公式没有保存计算结果。请用 Excel、WPS 或 LibreOffice 打开，重新计算后"
            "保存，或用 columns= 或 range= 排除。",
        )
    more, number = (
        _OTHER_MARK if is_number(text) else advice or Phrase("", ""),
        grid.places[row] + 1,
    )
    return refusal(
        f"Cell {cell} (row {number}, column {name!r}) holds {text[:60]!r}, which is not a number. "
        f"Correct it, list it in missing_values=, or exclude it with columns= or range=.{more.en}",
        f"单元格 {cell}（第 {number} 行，“{name}”列）的内容“{text[:60]}”不是数值。请更正，或"
        f"将其列入 missing_values=，或用 columns= 或 range= 排除。{more.zh}",
    )


def require_one_scale(body: Grid, column: int, name: str, kind: int) -> None:
    """Refuse 13 among 12% and 14%, and 1,234 among 1.233 and 1.235."""
    sizes = np.abs(body.numbers[:, column])
    marked, bare = ((body.kinds[:, column] == each) & (sizes > 0) for each in (kind, NUMBER))
    if not marked.any() or not bare.any():
        return
    if kind == PERCENT:
        is_mixed = np.median(sizes[bare]) > 10 * np.median(sizes[marked])
        way = Phrase("Give all of them a percent sign, or none.", "请统一该列是否带百分号。")
    else:
        is_mixed = sizes[marked].min() > 100 * sizes[bare].max() and not are_whole(sizes[bare])
        way = Phrase("Correct it, or set the mark with decimal=.", "请更正，或指定 decimal=。")
    if is_mixed:
        rows = [int(cells.argmax()) for cells in sorted((marked, bare), key=np.sum)]
        cell, odd, usual = body.address(rows[0], column), *(body.text(i, column) for i in rows)
        raise refusal(
            f"Cell {cell} of column {name!r} holds {odd!r} among values such as {usual!r}, so "
            f"its scale is unclear. {way.en}",
            f"“{name}”列的单元格 {cell} 为 {odd}，而其他值形如 {usual}，数量级不明。{way.zh}",
        )


def require_even_lines(body: Grid, sample: Grid, header: Grid) -> None:
    """Refuse a line with a field too few or too many: its values may be in the wrong columns."""
    lengths, headed = ((grid.kinds != ABSENT).sum(axis=1) for grid in (sample, header[-1:]))
    usual = int(headed[0] if np.isin(headed, lengths).any() else np.bincount(lengths).argmax())
    last = np.flatnonzero(sample[lengths == usual].filled.any(axis=0))[-1]
    kinds = body.padded(usual).kinds
    if (is_odd := (kinds[:, last] == ABSENT) | (kinds[:, usual:] > BLANK).any(axis=1)).any():
        row = int(is_odd.argmax())
        number, line, found = body.places[row] + 1, body.line(row), sum(kinds[row] != ABSENT)
        raise refusal(
            f"Row {number} ({line.en}) has {found} fields where the table has {usual}. The file "
            "may be truncated, or a value may be left out or hold the delimiter. Correct the "
            "row, or give range= or delimiter=.",
            f"第 {number} 行（{line.zh}）有 {found} 个字段，而表格有 {usual} 个。文件可能不完整，或"
            "有数值缺漏、含有分隔符。请更正该行，或指定 range= 或 delimiter=。",
        )


class MissingCodes:
    """Looks for 9999 and the like among a table's values, which may come in blocks."""

    def __init__(self, names: list[str], declared: list[float | str] | None) -> None:
        self._names, self._declared, self._count = names, declared, 0
        self.low, self.high = np.full((2, len(names)), np.nan)
        self._codes = np.zeros((2, len(names)))
        """Each column's lowest and highest value that might be a code."""
        self._are_whole = np.ones(len(names), dtype=bool)

    def feed(self, values: Floats) -> None:
        low, high = ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
        is_round = (ends < 0) & (ends % 100 == 0)
        # Once other values have come near it, 999 is a number like them.
        is_open = ~(self.high > self.low) | (self._count < _ENOUGH_ROWS) | self._judge(ends)[1]
        for j in np.flatnonzero(((np.isin(ends, _CODES) | is_round) & is_open).any(axis=0)):
            levels, counts = np.unique(values[:, j], return_counts=True)
            is_code = np.isin(levels, _CODES)
            is_code[0] |= is_round[0, j] and counts[0] > 2
            codes, others = [*self._codes[:, j], *levels[is_code]], levels[~is_code]
            self._codes[:, j] = min(codes), max(codes)
            ends[:, j] = [f.reduce(others, initial=np.nan) for f in (np.fmin, np.fmax)]
        self._count += len(values)
        self.low, self.high = np.fmin(self.low, low), np.fmax(self.high, high)
        self._are_whole &= ~(np.floor(values[:50]) < values[:50]).any(axis=0)

    def _judge(self, codes: Floats) -> tuple[Flags, Flags]:
        """Say in which columns a value is nearly sure to be a code, and where at least likely."""
        low, high = self.low, self.high
        reach, size = np.fmax(np.abs(low), np.abs(high)), np.abs(codes)
        is_scale = self._are_whole & (reach <= 10) & (high > low)
        is_sure = (size > 90) & (is_scale | ((codes < 0) & (low >= 0)))
        is_sure |= (size > 900) & (size / 50 > reach) & (high > low)
        # Counts start at 0 too, and have long tails.
        are_answers = is_scale & ((low >= 1) | ((low == 0) & (high == 1) & (codes > 0)))
        is_off_scale = (
            are_answers & ((codes < 0) | (codes > high + 3)) & (self._count >= _ENOUGH_ROWS)
        )
        return is_sure, is_sure | is_off_scale | ((size > 90) & (size / 4 > reach))

    def finish(self, notes: Notes) -> None:
        """Refuse a code that is nearly sure to be one, and warn of one that is likely."""
        if self._declared == [] or self._count < 6:
            return
        codes, low, high = self._codes, self.low, self.high
        is_sure, is_likely = self._judge(codes)
        for code in np.unique(codes[is_likely]):
            found = np.flatnonzero((is_likely & (codes == code)).any(axis=0))
            names, span = (
                named(self._names[j] for j in found),
                (low[found].min(), high[found].max()),
            )
            notes.append(_CODE.format(code=code, names=names, low=span[0], high=span[1]))
            if is_sure[codes == code].any() and self._declared is None:
                raise PcastatError(notes[-1])
