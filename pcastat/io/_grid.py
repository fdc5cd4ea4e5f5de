"""A rectangle of cells from any format, with each cell's kind, value and address."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase, quoted
from pcastat._inputs.matrix import is_unlabelled
from pcastat.io import _limits
from pcastat.io._cells import ABSENT, BLANK, MISSING, NUMBER, as_text, read_cell
from pcastat.io.detect.series import are_exact_integers

Indices = NDArray[np.intp]
Kinds = NDArray[np.int8]

INDEX = -1
"""The place in `written` of the row labels that a typed file keeps apart from its columns."""
CATEGORIES = Phrase("categories, by the file's own type", "文件中定义为分类变量")


class Stated(NamedTuple):
    """What a typed file says of its columns: their names, and why some are no variables."""

    names: list[str]
    reasons: dict[str, Phrase]
    attrs: dict[Any, Any]


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells by row and column, counting from 0. Indexing a grid picks rows."""

    numbers: Floats
    kinds: Kinds
    offsets: Indices
    places: Indices
    """Where each row is in `written`, and in the file."""
    written: Mapping[int, Any]
    """The columns that hold text: arrays of objects, or Arrow's arrays of tidy text."""
    stated: Stated | None = None
    left: int = 0
    """How many of the file's columns come before the grid's."""

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = slice(None) if rows.all() else np.flatnonzero(rows)
        rows = rows if isinstance(rows, slice) else as_slice(rows)
        by_row = self.numbers[rows], self.kinds[rows], self.offsets[rows], self.places[rows]
        return type(self)(*by_row, self.written, self.stated, self.left)

    @property
    def width(self) -> int:
        return int(self.kinds.shape[1])

    @property
    def filled(self) -> NDArray[np.bool_]:
        return self.kinds > BLANK

    @property
    def has_numbers(self) -> NDArray[np.bool_]:
        return np.asarray(self.kinds.max(axis=1, initial=0) >= NUMBER)

    def cells(self, column: int, rows: slice = slice(None)) -> Any:
        """Return cells of one column as they came."""
        if (cells := self.written.get(column)) is None:
            return self.numbers[rows, column]
        offsets = as_slice(self.offsets[rows])
        return cells[offsets] if isinstance(offsets, slice) else cells.take(offsets)

    def text(self, row: int, column: int) -> str:
        return as_text(self.cells(column, slice(row, row + 1 or None)).tolist()[0])

    def texts(self, column: int) -> list[str]:
        return list(map(as_text, self.cells(column).tolist()))

    def strings(self, column: int) -> Any:
        """Return `texts` as Arrow's array, which spares a long column a pass through Python."""
        if isinstance(cells := self.cells(column), pa.Array):
            return cells
        if cells.dtype == float and are_exact_integers(cells):
            return pa.array(cells.astype(np.int64)).cast(pa.large_string())
        return pa.array(self.texts(column), pa.large_string())

    def line(self, row: int) -> Phrase:
        """Quote the start of a row."""
        filled = [*self.written.keys() & {INDEX}, *np.flatnonzero(self.kinds[row] > BLANK)[:9]]
        words = " ".join(self.text(row, j) for j in filled[:8])
        return quoted(words[:40] + "..." * (len(words) > 40 or len(filled) > 8))

    def letter(self, column: int) -> str:
        """Return a column's letters, as a spreadsheet shows them."""
        number, letters = self.left + column + 1, ""
        while number:
            number, digit = divmod(number - 1, 26)
            letters = chr(ord("A") + digit) + letters
        return letters

    def address(self, row: int, column: int) -> str:
        return f"{self.letter(column)}{self.places[row] + 1}"

    def padded(self, width: int) -> Self:
        """Return at least so many columns."""
        if width <= self.width:
            return self
        pad = partial(np.pad, pad_width=((0, 0), (0, width - self.width)))
        numbers = pad(self.numbers, constant_values=np.nan)
        return replace(self, numbers=numbers, kinds=pad(self.kinds, constant_values=ABSENT))

    def cropped(self, columns: slice) -> Self:
        kept = range(self.width)[columns]
        written = {j - kept.start: cells for j, cells in self.written.items() if j in kept}
        written |= {INDEX: self.written[INDEX]} if INDEX in self.written else {}
        cells = self.numbers[:, columns], self.kinds[:, columns]
        return type(self)(*cells, self.offsets, self.places, written, self.stated, columns.start)


def as_slice(places: Indices) -> slice | Indices:
    """Return rising places as a slice if they are consecutive, which spares a copy."""
    is_run = len(places) and places[-1] - places[0] == len(places) - 1
    return slice(places[0], places[-1] + 1) if is_run else places


def as_bytes(strings: Any) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Return the bytes of Arrow's text, and where each string begins and the last one ends."""
    _, offsets, text = strings.buffers()
    ends = np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset)
    return np.frombuffer(text, np.uint8, ends[-1]), ends


def column_position(letters: str) -> int:
    """Return 0 for A, 26 for AA and so on."""
    return sum((ord(c) - ord("A") + 1) * 26**i for i, c in enumerate(letters.upper()[::-1])) - 1


def from_arrays(numbers: Floats, kinds: Kinds, written: Mapping[int, Any]) -> Grid:
    return Grid(numbers, kinds, rows := np.arange(len(kinds)), rows, written)


def from_rows(rows: Sequence[Sequence[Any]], decimal: str) -> Grid:
    lengths = np.array([len(row) for row in rows], dtype=np.intp)
    shape = len(rows), int(lengths.max(initial=0))
    _limits.require_within(shape[0] * shape[1], _limits.MOST_SHEET_CELLS)
    cells = np.full(shape, None, dtype=object)
    for i, row in enumerate(rows):
        cells[i, : len(row)] = row
    kinds, numbers = read_cells(cells, decimal)
    kinds[np.arange(shape[1]) >= lengths[:, None]] = ABSENT
    return from_arrays(numbers, kinds, dict(enumerate(cells.T)))


def from_frame(frame: Any, top: int = 0) -> Grid:
    """Read a DataFrame that a library has typed. `attrs["reasons"]` has those of `Stated`."""
    numeric = np.array([dtype.kind in "fiub" for dtype in frame.dtypes], dtype=bool)
    numbers = np.full(frame.shape, np.nan, order="F")
    typed = frame if numeric.all() else frame.iloc[:, numeric]
    numbers[:, numeric] = typed.to_numpy(dtype=float, na_value=np.nan)
    kinds = np.where(np.isnan(numbers), np.int8(MISSING), np.int8(NUMBER))
    written: dict[int, Any] = {} if is_unlabelled(frame.index) else {INDEX: frame.index}
    stated = Stated(list(map(as_text, frame.columns)), frame.attrs.pop("reasons", {}), frame.attrs)
    for j in np.flatnonzero(~numeric).tolist():
        column = frame.iloc[:, j]
        written[j] = np.where(column.isna(), np.array(None), column.to_numpy(object))
        kinds[:, j], numbers[:, j] = read_cells(written[j], "")
        # Categories that are words count as any other text, and may label the rows.
        if column.dtype == "category" and kinds[:, j].max(initial=0) >= NUMBER:
            stated.reasons[stated.names[j]] = CATEGORIES
    return Grid(numbers, kinds, rows := np.arange(len(frame)), top + rows, written, stated)


def stack(grids: list[Grid]) -> Grid:
    """Join consecutive blocks of a file."""
    if not grids[1:]:
        return grids[0]
    first, *others = grids = [grid.padded(max(g.width for g in grids)) for grid in grids]
    written = {
        j: np.fromiter((cell for grid in grids for cell in grid.cells(j).tolist()), object)
        for j in {j for grid in grids for j in grid.written} - {INDEX}
    }
    if INDEX in first.written:
        written[INDEX] = first.cells(INDEX).append([grid.cells(INDEX) for grid in others])
    numbers, kinds = np.vstack([g.numbers for g in grids]), np.vstack([g.kinds for g in grids])
    places = np.hstack([grid.places for grid in grids])
    return Grid(numbers, kinds, np.arange(len(places)), places, written, first.stated, first.left)


def read_cells(cells: NDArray[np.object_], decimal: str) -> tuple[Kinds, Floats]:
    """Return the kind and the value of each cell."""
    types = np.frompyfunc(type, 1, 1)(cells)
    typed, others = types == float, (types != float) & (types != type(None))  # noqa: E721
    numbers, kinds = np.full(cells.shape, np.nan), np.zeros(cells.shape, np.int8)
    numbers[typed] = cells[typed]
    kinds[typed] = np.where(np.isnan(numbers[typed]), MISSING, NUMBER)
    read = partial(read_cell, decimal=decimal)
    remembered = lru_cache(maxsize=4096)(read)
    pairs = [remembered(cell) if type(cell) is str else read(cell) for cell in cells[others]]
    kinds[others], numbers[others] = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    return kinds, numbers
