"""The one route from a file to its table, whether that is gathered or handed on in chunks.

The file's start settles the layout and the columns. Its rows are then judged block by block.
Nothing here loads pandas before the text's parser is under way, so that the two overlap.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pcastat._document.phrase import Advice, Phrase
from pcastat._errors import PcastatError
from pcastat.io import _limits
from pcastat.io._cells import NUMBER
from pcastat.io._grid import Grid, stack
from pcastat.io._notes import Doubt, Notes, Suspicion, refusal, statement
from pcastat.io._open import as_asked, can_stream, open_cells
from pcastat.io._options import Options
from pcastat.io.detect.codes import ROLE_ROWS
from pcastat.io.detect.columns import find_roles
from pcastat.io.detect.header import SAMPLE_ROWS
from pcastat.io.detect.layout import NO_NUMBERS, find_layout
from pcastat.io.detect.rows import RowScan
from pcastat.io.detect.special import read_triangle

if TYPE_CHECKING:
    from pcastat.io.detect.frame import Part

_MOST_START_CELLS = 10**5
_LATE = Doubt("Cell {cell} has a number, under empty cells", "{cell} 有数值，而该列开头为空")
_AGAIN = Phrase(
    "The end of the file changes how its start is read, so it has to be read again.",
    "文件末尾的内容改变了对开头的判断，需要重新读取。",
)
_TRIANGLE = Phrase("A triangle of correlations is mirrored", "相关系数的三角阵已按对称补全")
_STREAMED = Advice(
    "Reading {count} variables from {name} in chunks.", "正在从 {name} 分块读取 {count} 个变量。"
)


class ReadAgain(PcastatError):
    """The file's end overturned what was handed on. The next pass knows better."""


class Table:
    """The table in a file. Each iteration reads it afresh, and yields DataFrames."""

    def __init__(self, path: Path, options: Options, *, stream: bool) -> None:
        if stream and not can_stream(path, options):
            raise refusal(
                "Only text and Parquet files, untransposed, are read in chunks. Read this whole.",
                "只有不转置的文本和 Parquet 文件可以分块读取。请整体读取此文件。",
            )
        self.path, self.options, self._stream = path.absolute(), options, stream
        self.notes = Notes()
        """What the start showed, and after a whole pass what the rest did."""
        self._totals, self._late = list[int](), list[int]()
        """What a pass has found: summary rows, and numbers in columns that start empty."""
        self._begun: Iterator[Part] | None = self._begin()

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_begun": None}

    def __iter__(self) -> Iterator[Any]:
        return (part.as_frame() for part in self.read())

    @property
    def columns(self) -> list[str]:
        return [*self.roles.variables.values(), *self.roles.kept.values()]

    @property
    def attrs(self) -> dict[str, Any]:
        """Where the table came from, and what the file says of it. Reports quote `statements`."""
        from pcastat._inputs.sources import file_stamp

        said = [statement(note) for note in self.notes if not isinstance(note, Advice | Suspicion)]
        return {
            "statements": [each.en for each in said],
            "statements_zh": [each.zh for each in said],
            "notes": [note.en for note in self.notes],
            "notes_zh": [note.zh for note in self.notes],
            "path": str(self.path),
            "options": self.options.given(),
            "stamp": file_stamp(self.path),
            **self.roles.attrs,
        } | ({"streamed": True} if self._stream else {})

    def read(self) -> "Iterator[Part]":
        parts, self._begun = self._begun or self._begin(), None
        return parts

    @np.errstate(all="ignore")  # Cells may hold infinity, or numbers whose sums overflow.
    def _begin(self) -> "Iterator[Part]":
        """Read as far as the first rows of data."""
        path, options, notes = self.path, self.options, self.notes
        notes.clear()
        blocks = as_asked(open_cells(path, options, notes, stream=self._stream), options)
        start = _start_of(blocks)
        if not (options.columns or options.keep or start.stated) and read_triangle(start):
            # The start of a large triangle is a triangle too.
            if matrix := read_triangle(start := stack([start, *blocks])):
                notes.add(_TRIANGLE)
            start = matrix or start
        self.layout = find_layout(start, options, notes)
        parts = self.parts(chain([start], blocks), notes, is_start=True)
        if (first := next(parts, None)) is None:
            raise PcastatError(NO_NUMBERS)
        if self._stream:
            notes.insert(0, _STREAMED.format(count=len(self.roles.variables), name=path.name))
        return chain([first], parts)

    def parts(
        self, blocks: Iterable[Grid], notes: Notes, *, is_start: bool = False, is_end: bool = True
    ) -> "Iterator[Part]":
        """Yield the data of consecutive blocks."""
        from pcastat.io.detect.frame import Taker

        scan, withheld = RowScan(self.layout, self.options), set(self._totals)
        taker, late = None, dict[int, str]()
        for body in scan.bodies(blocks, notes, is_end=is_end):
            withheld |= {place for place in scan.totals.aside if place >= body.places[0]}
            if not len(body := body[~np.isin(body.places, list(withheld))]):
                continue
            if is_start and not taker:
                self.roles = find_roles(body, self.layout, self.options, notes, self._late)
                self.first_row = body.places[0]
            above, self.last_row = body.places[0] - self.first_row, body.places[-1]
            taker = taker or Taker(self.layout, self.roles, self.options, above)
            for j in set(self.roles.empty) - set(late):
                rows = np.flatnonzero((body.kinds[:, j] >= NUMBER) & (body.places > self.first_row))
                late.update((j, body.address(row, j)) for row in rows[:1])
            if not self._stream:
                _limits.require_within((self.last_row + 1) * body.width)
            yield taker.take(body)
        self._totals, self._late = [*scan.totals.aside], [*self._late, *late]
        for cell in late.values():
            notes.add(_LATE, "columns", cell=cell)
        if late or not withheld.issuperset(self._totals):
            raise ReadAgain(_AGAIN)
        if taker:
            taker.finish(notes)


def _start_of(blocks: Iterator[Grid]) -> Grid:
    """Join as many blocks as it takes to find the layout. Some numbers may be above the table."""
    found, rows, cells = [], 0, 0
    for block in blocks:
        found.append(block)
        rows, cells = rows + block.has_numbers.sum(), cells + block.kinds.size
        if rows > SAMPLE_ROWS + ROLE_ROWS or (rows > 30 and cells > _MOST_START_CELLS):
            break
    if not cells:
        raise PcastatError(NO_NUMBERS)
    return stack(found)
