"""Lines that all have the usual number of fields, parsed by a library without Python's lock."""

import multiprocessing
import os
import re
from contextlib import suppress
from importlib import import_module
from typing import Any
from unicodedata import is_normalized

import numpy as np
import pyarrow as pa
from pyarrow import csv

from pcastat._core.arrays import Floats
from pcastat.io._cells import BLANK, MISSING, NUMBER, TEXT
from pcastat.io._grid import Grid, as_bytes, from_arrays, read_cells
from pcastat.io.formats.fields import SPACE

_PROCESS = os.getpid()
_NUMERIC_TYPES = pa.float64().id, pa.int64().id
_Columns = tuple[Floats, dict[int, Any]]
"""The numbers, and the columns that are not just numbers as Arrow's text."""


class RegularLines:
    """Parses blocks of a file that goes on as its head does."""

    def __init__(self, head: Grid, delimiter: str, decimal: str, width: int) -> None:
        self._delimiter, self._decimal, self._width = delimiter, decimal, width
        late = (head := head[len(head) // 2 :]).kinds[:, :width]
        worded = np.flatnonzero(((late == TEXT) | (late > NUMBER)).any(axis=0)).tolist()
        # Among words that repeat, such as <LOD, numbers may yet come. Names are not searched.
        words = (j for j in worded if late[:, j].max() == TEXT)
        self._names = {j for j in words if 2 * len(set(head.texts(j))) > len(head) + 1}
        # A number would not keep the digits of 007.
        last = {j: head.text(-1, j) for j in range(min(late.shape[1], 3))}
        self._texts = {*worded, *(j for j in last if re.fullmatch(r"0\d+|\d{16,}", last[j]))}
        self._marks = {"", *(head.text(*cell) for cell in np.argwhere(late == MISSING)[:50])}
        """The spellings of a missing value met so far. The parser is told of them."""
        self._polars: Any = None

    def load_polars(self, is_wanted: bool) -> None:
        """Use polars from now on, if it is installed. In a forked process it would deadlock."""
        is_child = os.getpid() != _PROCESS or multiprocessing.parent_process()
        if is_wanted and not is_child and self._marks == {""} and self._decimal != ",":
            with suppress(ImportError):
                self._polars = import_module("polars")

    def parse(self, lines: bytes) -> Grid | None:
        """Return the cells, or None if any line is unusual."""
        if not self._delimiter.isascii() or not self._width:
            return None
        data = _single_spaced(lines) if self._delimiter == SPACE else lines
        if not (found := self._by_polars(data) or self._by_arrow(data)):
            return None
        numbers, written = found
        kinds = (numbers == numbers).view(np.int8) * np.int8(NUMBER)
        for j, column in written.items():
            codes, ends = as_bytes(column)
            is_tidy = not column.null_count and _is_tidy(codes, ends)
            if is_tidy and j in self._names:
                kinds[:, j] = np.where(np.diff(ends), TEXT, BLANK)
                continue
            # Each distinct text is read once.
            coded = column.dictionary_encode("encode")
            cells = np.array(coded.dictionary.tolist(), dtype=object)
            places = np.from_dlpack(coded.indices).astype(np.intp)
            its_kinds, values = read_cells(cells, self._decimal)
            kinds[:, j], numbers[:, j] = its_kinds[places], values[places]
            self._marks.update(() if j in self._texts else cells[its_kinds == MISSING])
            written[j] = column if is_tidy else cells[places]
        return from_arrays(numbers, kinds, written) if kinds.max(axis=1).min() >= NUMBER else None

    def _by_arrow(self, data: bytes) -> _Columns | None:
        names = list(map(str, range(self._width)))
        texts = {str(j): pa.large_string() for j in self._texts}
        reading = csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=names)
        parsing = csv.ParseOptions(delimiter=self._delimiter, ignore_empty_lines=False)
        cells = {"null_values": list(self._marks), "decimal_point": self._decimal or "."}
        # Stating the types is quicker, but fails at a cell such as 5% or 1,234.
        for types in (dict.fromkeys(names, pa.float64()) | texts, texts):
            with suppress(pa.ArrowException):
                converting = csv.ConvertOptions(column_types=types, **cells)
                table = csv.read_csv(pa.py_buffer(data), reading, parsing, converting)
                if b'"' in data and (len(table) < data.count(b"\n") or data.count(b'"') % 2):
                    return None
                return _split(table.combine_chunks().to_batches()[0])
        return None

    def _by_polars(self, data: bytes) -> _Columns | None:
        """Polars is quicker, but lets through stray quotation marks and short lines."""
        if (pl := self._polars) is None or self._marks != {""} or b'"' in data:
            return None
        schema = {str(j): pl.String if j in self._texts else pl.Float64 for j in range(self._width)}
        try:
            frame = pl.read_csv(
                data, has_header=False, separator=self._delimiter, schema=schema, quote_char=None
            )
        except pl.exceptions.PolarsError:
            return None
        delimiters = len(frame) * (self._width - 1)
        if frame[:, -1].has_nulls() and data.count(self._delimiter.encode()) != delimiters:
            return None
        written = {j: frame[:, j].fill_null("").to_arrow() for j in self._texts}
        if written:
            frame = frame.with_columns(pl.lit(None, pl.Float64).alias(str(j)) for j in written)
        return frame.to_numpy(writable=True), written


def _split(batch: Any) -> _Columns:
    written = {}
    for j, kind in enumerate(batch.schema.types):
        if kind.id not in _NUMERIC_TYPES:
            written[j] = batch[j] if kind == pa.large_string() else batch[j].cast(pa.large_string())
            batch = batch.set_column(j, str(j), pa.nulls(len(batch), pa.float64()))
    return np.asarray(batch.to_tensor(null_to_nan=True, row_major=False), dtype=float), written


def _is_tidy(codes: np.ndarray, ends: np.ndarray) -> bool:
    """Say whether `as_text` would leave as they are the labels that end at these bytes."""
    is_space = np.r_[False, codes == ord(" "), False]
    if (is_space[1:] & is_space[:-1]).any() or (is_space[ends] | is_space[ends + 1]).any():
        return False
    if codes.size and ord(" ") <= codes.min() <= codes.max() <= ord("~"):
        return True
    return (joined := codes.tobytes().decode()).isprintable() and is_normalized("NFC", joined)


def _single_spaced(data: bytes) -> bytes:
    data = data.replace(b"\t", b" ").replace(b"\r\n", b"\n")
    while b"  " in data:
        data = data.replace(b"    ", b" ").replace(b"  ", b" ")
    return data.replace(b"\n ", b"\n").replace(b" \n", b"\n").strip(b" ")
