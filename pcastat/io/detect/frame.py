"""The chosen rows and columns of a grid as a DataFrame, with every cell checked."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io._cells import BLANK, ERROR, GROUPED, NUMBER, PERCENT, TEXT, UNSAVED, as_text
from pcastat.io._grid import INDEX, Grid, Kinds, as_slice
from pcastat.io._notes import LISTED, Notes, named, some
from pcastat.io._options import Options
from pcastat.io.detect import slips
from pcastat.io.detect.codes import CLASSES, ROLE_ROWS
from pcastat.io.detect.columns import SUSPECT, Roles
from pcastat.io.detect.layout import Layout
from pcastat.io.detect.series import are_exact_integers, are_whole

_HEAD_BYTES = 2**18
_MISSING = Phrase("Missing values ({count}): {cells}", "缺失值（{count} 个）：{cells}")
_ERRORS = Phrase(
    "Spreadsheet errors, read as missing ({count}): {cells}",
    "错误值已按缺失值读取（{count} 个）：{cells}",
)
_PERCENT = Phrase("In {names}, 5% is read as 0.05", "{names}中的百分数已换算为小数：5% 即 0.05")
_GROUPED = Phrase("{text} in cell {cell} is read as {value:g}", "{cell} 的 {text} 读作 {value:g}")
_MAYBE_HEADER = Phrase(" If it is a name, give header={row}.", "若是变量名，请指定 header={row}。")
_MAYBE_LABELS = Phrase(" If it is a label, give label={at!r}.", "若是行标签，请指定 label={at!r}。")


class Part(NamedTuple):
    """Consecutive rows of a table. `side` has their labels and kept columns."""

    values: Floats
    names: pd.Index
    side: pd.DataFrame

    def as_frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.values, self.side.index, self.names, copy=False)
        for name, column in self.side.items():
            frame[name] = column.tolist() if column.dtype == object else column.array
        return frame


def gathered(parts: Iterable[Part], path: Path) -> Part:
    """Join parts as they come, so that the values are never held twice."""
    values, names, side = next(parts := iter(parts))
    height, sides = len(values), [side]
    for more, _, side in parts:
        if (end := height + len(more)) > len(values):
            # Only text comes in several parts. Spare rows take no memory until they are filled.
            with path.open("rb") as file:
                likely = file.read(_HEAD_BYTES).count(b"\n") * path.stat().st_size // _HEAD_BYTES
            room = np.empty((max(likely * 5 // 4, 2 * end), values.shape[1]), order="F")
            room[:height], values = values[:height], room
        values[height:end], height = more, end
        sides.append(side)
    side = pd.concat(sides)
    # Numbers in one part are text, if another has text among them.
    if len({each.index.dtype for each in sides}) > 1:
        side.index = side.index.map(as_text)
    for name in (name for name in side if side[name].dtype == object):
        side[name] = _as_words(map(as_text, side[name]))
    return Part(values[:height], names, side)


def _as_words(texts: Iterable[str], gaps: Iterable[str] = ()) -> np.ndarray:
    missing = {"", "NA", "N/A", "NaN", *gaps}  # Among words, "none" and 无 are answers.
    return np.array([None if text in missing else text for text in texts], dtype=object)


def _has_leading_zeros(body: Grid, column: int) -> bool:
    return column in body.written and any(re.fullmatch(r"0\d+", c) for c in body.texts(column))


class Taker:
    """Takes the chosen columns from consecutive blocks, and checks their values."""

    def __init__(self, layout: Layout, roles: Roles, options: Options, rows_above: int) -> None:
        self._layout, self._roles, self._options = layout, roles, options
        self._columns, self._rows_above = np.array([*roles.variables], dtype=np.intp), rows_above
        self._codes = slips.MissingCodes([*roles.variables.values()], options.missing_values)
        self._names = pd.Index(list(roles.variables.values()))
        self._last_labels = [""] * len(roles.labels)
        self._counts, self._cells = dict[Phrase, int](), dict[Phrase, list[str]]()
        self._shares, self._grouped, self._level_edges = dict[int, None](), Notes(), list[int]()

    @np.errstate(all="ignore")
    def take(self, body: Grid) -> Part:
        if len(self._layout.sample.grid) and not body.stated:
            slips.require_even_lines(body, self._layout.sample.grid, self._layout.header)
        columns = as_slice(self._columns) if (np.diff(self._columns) > 0).all() else self._columns
        kinds, values = body.kinds[:, columns], body.numbers[:, columns]
        if codes := [c for c in self._options.missing_values or () if not isinstance(c, str)]:
            is_code = np.isin(values, codes)
            kinds, values = (
                np.where(is_code, np.int8(BLANK), kinds),
                np.where(is_code, np.nan, values),
            )
        if kinds.size and not kinds.min() == NUMBER == kinds.max():
            self._refuse_slips(body, kinds)
            self._describe(body, kinds)
        self._codes.feed(values)
        if (
            not self._rows_above
            and len(values) >= ROLE_ROWS
            and values.size
            and not self._options.columns
        ):
            self._level_edges = [j for j in (0, -1) if not np.ptp(values[:ROLE_ROWS, j])]
        kept = {name: self._kept(body, j) for j, name in self._roles.kept.items()}
        return Part(values, self._names, pd.DataFrame(kept, self._index(body)))

    def finish(self, notes: Notes) -> None:
        for phrase, count in self._counts.items():
            notes.add(phrase, count=count, cells=some(self._cells[phrase], count))
        if self._shares:
            notes.add(_PERCENT, names=named(self._roles.variables[j] for j in self._shares))
        notes += self._grouped[:1]
        # Sorted by class, a long table shows only one at its start.
        for j in self._level_edges:
            if self._codes.low[j] in (0, 1) and self._codes.high[j] in range(2, 11):
                notes.add(SUSPECT, "label", names=named([self._names[j]]), reason=CLASSES)
        self._codes.finish(notes)

    def _first_cells(self, chosen: np.ndarray) -> list[tuple[int, int]]:
        rows = np.flatnonzero(chosen.any(axis=1))[:LISTED]
        return [(rows[i], self._columns[j]) for i, j in np.argwhere(chosen[rows])[:LISTED]]

    def _refuse_slips(self, body: Grid, kinds: Kinds) -> None:
        names = self._roles.variables
        for row, j in self._first_cells((kinds == TEXT) | (kinds == UNSAVED)):
            advice = None
            if row == 0 and not any(self._layout.names):
                advice = _MAYBE_HEADER.format(row=body.places[0] + 1)
            elif j == self._columns[0] and not self._roles.labels:
                advice = _MAYBE_LABELS.format(at=body.letter(j))
            raise slips.bad_cell(body, row, j, names[j], advice)
        for kind in [PERCENT] if self._options.decimal else [PERCENT, GROUPED]:
            for j in self._columns[(kinds == kind).any(axis=0)]:
                slips.require_one_scale(body, j, names[j], kind)

    def _describe(self, body: Grid, kinds: Kinds) -> None:
        for phrase, chosen in ((_MISSING, kinds < ERROR), (_ERRORS, kinds == ERROR)):
            if count := int(np.count_nonzero(chosen)):
                self._counts[phrase] = self._counts.get(phrase, 0) + count
                cells = self._cells.setdefault(phrase, [])
                cells += [body.address(*cell) for cell in self._first_cells(chosen)]
        self._shares |= dict.fromkeys(self._columns[(kinds == PERCENT).any(axis=0)])
        for cell in self._first_cells(kinds == GROUPED)[:1]:
            text, value = body.text(*cell), body.numbers[cell]
            self._grouped.add(_GROUPED, "decimal", text=text, cell=body.address(*cell), value=value)

    def _index(self, body: Grid) -> Any:
        labels, self._rows_above = self._roles.labels, self._rows_above + len(body)
        if not labels:
            return pd.RangeIndex(self._rows_above - len(body), self._rows_above)
        if INDEX in labels:
            return body.cells(INDEX).to_flat_index()
        name, (j, *others) = " ".join(filter(None, labels.values())) or None, labels
        # A panel names each unit once, in a cell merged over its periods.
        if others or (self._roles.kept and body.kinds[:, j].min() <= BLANK):
            return pd.Index(self._joined_labels(body).to_pandas(), name=name)
        self._last_labels, values = [body.text(-1, j)], body.numbers[:, j]
        if are_exact_integers(values) and not _has_leading_zeros(body[:ROLE_ROWS], j):
            return pd.Index(values.astype(np.int64), name=name)
        return pd.Index(body.strings(j).to_pandas(), name=name)

    def _joined_labels(self, body: Grid) -> pa.Array:
        """Join the columns of labels, repeating each over the empty cells below it."""
        from pyarrow import compute

        levels = []
        for last, j in zip(self._last_labels, self._roles.labels, strict=True):
            if (is_empty := compute.equal(cells := body.strings(j), "")).true_count:
                cells = compute.fill_null_forward(compute.if_else(is_empty, None, cells))
            levels.append(cells.fill_null(last))
        self._last_labels = [level[-1].as_py() for level in levels]
        return compute.binary_join_element_wise(*levels, pa.scalar(" ", pa.large_string()))

    def _kept(self, body: Grid, column: int) -> np.ndarray:
        """Return a column that `keep` adds: as numbers if it holds nothing else, or as text."""
        if column in self._roles.categories or TEXT in body.kinds[:, column]:
            return _as_words(body.texts(column), map(as_text, self._options.missing_values or ()))
        numbers: np.ndarray = body.numbers[:, column]
        return numbers.astype(np.int64) if are_whole(numbers) else numbers
