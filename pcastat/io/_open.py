"""A file of any format as blocks of cells. A format's module is imported on use."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from pcastat.io import _limits
from pcastat.io._cells import MISSING, TEXT
from pcastat.io._grid import Grid, from_frame
from pcastat.io._notes import Notes, refusal
from pcastat.io._options import Options, range_slices
from pcastat.io.formats import DELIMITED, MATLAB, PARQUET, STATISTICAL, WORKBOOK, R

_ZIP, _COMPOUND = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in PARQUET or path.is_dir()


def can_stream(path: Path, options: Options) -> bool:
    return (is_parquet(path) or path.suffix.lower() in DELIMITED) and not options.transpose


def open_cells(path: Path, options: Options, notes: Notes, *, stream: bool) -> Iterable[Grid]:
    suffix = path.suffix.lower()
    if not path.is_dir():
        _limits.require_file(path, None if stream else _limits.MOST_BYTES)
    if is_parquet(path):
        from pcastat.io.formats import parquet

        options.require_only("a Parquet file")
        groups = parquet.row_groups(path)
        return parquet.blocks(path, groups) if stream else [parquet.read_whole(path, groups)]
    with path.open("rb") as file:
        head = file.read(256)
    # Many programs export plain text as .xls, and Octave and save -ascii write it as .mat.
    if suffix in (*DELIMITED, ".xls"):
        suffix = ".xlsx" if head.startswith((_ZIP, _COMPOUND)) else ".txt"
    elif suffix in MATLAB and b"\0" not in head and not head.startswith(b"MA"):
        suffix = ".txt"
    if suffix in MATLAB + R + STATISTICAL:
        from pcastat.io.formats import arrays, statistical

        read = statistical.read_statistical if suffix in STATISTICAL else arrays.read_variables
        return [from_frame(read(path, options, notes))]
    if suffix not in DELIMITED + WORKBOOK:
        known = ".csv, .tsv, .txt, .xlsx, .xls, .ods, .mat, .sav, .dta, .rds, .parquet"
        english = f"{path.name} is not of a format that pcastat reads. Save it as one of {known}."
        raise refusal(english, f"不能读取 {path.name} 的格式。请另存为以下格式之一：{known}。")
    if suffix in WORKBOOK:
        from pcastat.io.formats.workbook import read_sheet

        return [read_sheet(path, options, notes)]
    from pcastat.io.formats.text import TextFile

    return TextFile(path, options, notes).parse(path.open("rb"))


def as_asked(blocks: Iterable[Grid], options: Options, *, is_end: bool = True) -> Iterator[Grid]:
    """Yield the cells that the user's options leave, with the user's words for missing values."""
    rows, columns = range_slices(options.range or "A1")
    skipped, stop = np.array(options.skip_rows or [], int) - 1, rows.stop or np.inf
    marks = [mark for mark in options.missing_values or () if isinstance(mark, str)]
    last = -1
    for block in filter(len, blocks):
        places, last = block.places, block.places[-1]
        grid = block[(rows.start <= places) & (places < stop) & ~np.isin(places, skipped)]
        grid = grid.cropped(columns) if options.range else grid
        if marks:
            for j in np.flatnonzero((grid.kinds == TEXT).any(axis=0)).tolist():
                grid.kinds[grid.strings(j).to_pandas().isin(marks), j] = MISSING
        if len(grid):
            yield grid
        if last + 1 >= stop:
            return
    # A run such as 15:999 may overshoot, but a row of its own is mistyped.
    if is_end and len(strays := skipped[(skipped > last) & ~np.isin(skipped - 1, skipped)]):
        raise refusal(
            "skip_rows= names row {row}, but the file ends at row {last}. Correct the number.",
            "skip_rows= 指定了第 {row} 行，但文件只有 {last} 行。请更正行号。",
            row=strays[0] + 1,
            last=last + 1,
        )
