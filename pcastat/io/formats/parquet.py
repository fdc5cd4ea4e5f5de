"""Parquet files and folders of them, whole or a few rows at a time."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from pyarrow import RecordBatch, ipc, parquet

from pcastat._document.progress import progress
from pcastat.io import _limits
from pcastat.io._grid import Grid, from_frame
from pcastat.io._notes import refusal
from pcastat.io.formats import PARQUET

_BATCH_CELLS, _BUFFER_BYTES = 2**19, 2**16
_HELD_CELLS, _BAND_COLUMNS = 2**22, 24


class RowGroup(NamedTuple):
    file: Path
    number: int
    top: int
    """The rows above it, in all the files."""
    height: int
    width: int


def _files_of(path: Path) -> list[Path]:
    """Return a file, or a folder's Parquet files, with part.2 before part.10."""
    if not path.is_dir():
        return [path]
    names = (file.relative_to(path) for file in path.rglob("*") if file.suffix.lower() in PARQUET)
    files = [path / name for name in names if not any(part[0] in "._" for part in name.parts)]
    if not files:
        _limits.require_file(path)
    return sorted(files, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), str(file)))


def row_groups(path: Path) -> list[RowGroup]:
    """Return the row groups that hold rows, in order."""
    groups: list[RowGroup] = []
    top, names = 0, None
    for each in _files_of(path):
        with _opened(each) as file:
            if (names := names or file.schema_arrow.names) != file.schema_arrow.names:
                english = f"{each.name} has other columns than the first file. Read each alone."
                raise refusal(english, f"{each.name} 的列与第一个文件不同。请逐个读取。")
            for i in range(file.num_row_groups):
                height = file.metadata.row_group(i).num_rows
                groups.append(RowGroup(each, i, top, height, len(names)))
                top += height
    return [group for group in groups if group.height]


def read_whole(path: Path, groups: list[RowGroup]) -> Grid:
    """Read a file or folder whole, with the index that pandas may have stored in it."""
    _limits.require_within(sum(group.height * group.width for group in groups))
    frames = []
    for each in dict.fromkeys(group.file for group in groups):
        with _opened(each) as file:
            frames.append(_as_frame(file.read(), each.relative_to(path)))
    if len(frames) < 2:
        return from_frame(frames[0] if frames else pd.DataFrame())
    is_counted = all(f.index.name is None and f.index.dtype.kind == "i" for f in frames)
    return from_frame(pd.concat(frames, ignore_index=is_counted))


def blocks(path: Path, groups: list[RowGroup]) -> Iterator[Grid]:
    """Yield a few megabytes at a time."""
    for group in progress(groups, path.name, len(groups)):
        with _opened(group.file) as file:
            top, rows = group.top, max(_BATCH_CELLS // group.width, 1000)
            for batch in _group_batches(file, group, rows):
                yield from_frame(_as_frame(batch, group.file.relative_to(path)), top)
                top += batch.num_rows


def _group_batches(file: Any, group: RowGroup, rows: int) -> Iterator[Any]:
    """Read a row group. A large and wide one goes through temporary files, a band at a time.

    The library holds a page and a dictionary, some megabytes, for every column that it is reading.
    """
    names = file.schema_arrow.names
    bands = [names[i : i + _BAND_COLUMNS] for i in range(0, len(names), _BAND_COLUMNS)]
    if len(bands) == 1 or group.height * group.width <= _HELD_CELLS:
        yield from file.iter_batches(rows, [group.number], use_threads=False)
        return
    with ExitStack() as stack:
        readers = []
        for band in bands:
            spill = stack.enter_context(tempfile.TemporaryFile())
            found = file.iter_batches(rows, [group.number], band, use_threads=False)
            first = next(found)
            with ipc.new_stream(spill, first.schema) as writer:
                for batch in chain([first], found):
                    writer.write_batch(batch)
            spill.seek(0)
            readers.append(ipc.open_stream(spill))
        for pieces in zip(*readers, strict=True):
            columns = [column for piece in pieces for column in piece.columns]
            yield RecordBatch.from_arrays(columns, schema=file.schema_arrow)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    # Without a buffer, or with pre-buffering, a whole row group is read at once.
    with (
        _limits.parsing(path, "a Parquet file"),
        parquet.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file,
    ):
        yield file


def _as_frame(table: Any, place: Path) -> pd.DataFrame:
    frame: pd.DataFrame = table.to_pandas()
    numeric = [f.name for f in table.schema if str(f.type).startswith(("decimal", "bool"))]
    frame = frame.astype({name: float for name in numeric if name in frame}) if numeric else frame
    durations = frame.select_dtypes("timedelta").items()
    frame = frame.assign(**{str(name): each.dt.total_seconds() for name, each in durations})
    # A folder named year=2020 stands for a column.
    pairs = (part.partition("=") for part in place.parts[:-1])
    return frame.assign(**{k: f"{k}={v}" for k, sign, v in pairs if sign and k not in frame})
