"""A file that the workers of a Dask cluster read, each its own part."""

import copy
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from pcastat._errors import import_extra
from pcastat.io import _limits
from pcastat.io._grid import Grid
from pcastat.io._notes import Doubt, Notes, refusal
from pcastat.io._open import as_asked, is_parquet
from pcastat.io._table import ReadAgain, Table
from pcastat.io.formats import parquet
from pcastat.io.formats.text import TextFile

_PART_BYTES = 2**25

_Reader = Callable[[], Iterator[Grid]]


def on_workers(table: Table) -> Any:
    """Return a Dask DataFrame. The workers must see a file under the same path as this machine."""
    frames, path = import_extra("dask.dataframe", "dask"), table.path
    empty = pd.DataFrame(columns=table.columns, dtype=float)
    parts = _groups(path) if is_parquet(path) else _lines(TextFile(path, table.options, Notes()))
    ends = [part is parts[-1] for part in parts]
    read = partial(_read_part, copy.copy(table), empty)
    return frames.from_map(read, parts, ends, meta=empty, enforce_metadata=False)


def _groups(path: Path) -> list[_Reader]:
    """Join small row groups, so that each part is worth a task."""
    parts: dict[int, list[parquet.RowGroup]] = {}
    for group in parquet.row_groups(path):
        parts.setdefault(8 * group.top * group.width // _PART_BYTES, []).append(group)
    return [partial(parquet.blocks, path, groups) for groups in parts.values()]


def _lines(text: TextFile) -> list[_Reader]:
    """Cut a file at line ends, and have the workers count the rows of each part."""
    from dask.delayed import delayed

    path, size = text.path, text.path.stat().st_size
    with path.open("rb") as file:
        start = file.read(2**20)
        if b"\0" in "\n".encode(text.encoding) or (b"\r" in start and b"\n" not in start):
            raise refusal(
                "A cluster cannot share out a file in UTF-16 or with old Mac line ends. Save it "
                "as UTF-8, or read it on this machine.",
                "集群无法分读 UTF-16 或旧式 Mac 换行的文件。请另存为 UTF-8，或在本机读取。",
            )
        # The first part holds the whole head.
        cuts = [0, min(_line_start(file, max(_PART_BYTES, 2 * len(text.head_bytes))), size)]
        while cuts[-1] < size:
            cuts.append(min(_line_start(file, cuts[-1] + _PART_BYTES), size))
    pieces = [partial(_bytes, path, size, *ends) for ends in pairwise(cuts)]
    heights = delayed(list(map(delayed(lambda read: len(read().splitlines())), pieces))).compute()
    heights[0] -= len(text.head_bytes.splitlines()) - len(text.head)
    spans = pairwise(accumulate(heights, initial=0))
    return [partial(_blocks, text, read, *span) for read, span in zip(pieces, spans, strict=True)]


def _line_start(file: BinaryIO, offset: int) -> int:
    file.seek(offset)
    return offset + len(file.readline(_limits.MOST_LINE_BYTES))


def _bytes(path: Path, size: int, start: int, stop: int) -> bytes:
    if not path.is_file() or path.stat().st_size != size:
        raise refusal(
            f"A worker has no file {str(path)!r} of {size:,} bytes. Put the file where every "
            "machine sees it under that path.",
            f"某个工作节点上没有 {size:,} 字节的文件 {str(path)!r}。请让各机器都能访问它。",
        )
    with path.open("rb") as file:
        file.seek(start)
        return file.read(stop - start)


def _blocks(text: TextFile, read: Callable[[], bytes], top: int, bottom: int) -> Iterator[Grid]:
    for block in text.parse(io.BytesIO(read()), top):
        yield block
    if block.places[-1] + 1 != bottom:
        raise refusal(
            f"After row {top}, a quoted field runs over several lines, which a cluster cannot "
            "share out. Read the file on this machine.",
            f"第 {top} 行之后有跨行的带引号字段，集群无法分读。请在本机读取。",
        )


def _read_part(table: Table, empty: pd.DataFrame, read: _Reader, is_end: bool) -> pd.DataFrame:
    """Read a part. It cannot know what the others hold, so a doubt about its rows is a refusal."""
    table, notes, frames = copy.copy(table), Notes(), []
    with suppress(ReadAgain):
        blocks = as_asked(read(), table.options, is_end=is_end)
        for part in table.parts(blocks, notes, is_end=is_end):
            frames.append(part.as_frame())
    for doubt in (note for note in notes if isinstance(note, Doubt)):
        raise refusal(
            f"A cluster cannot settle this; give the option, or read the file here. {doubt}",
            f"集群无法确定以下情况；请给出相应选项，或在本机读取。{doubt.zh}",
        )
    return pd.concat(frames) if frames else empty
