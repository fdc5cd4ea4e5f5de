"""Text files: the head settles how they are written, and the body follows in blocks."""

import codecs
import io
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

import charset_normalizer
import pyarrow as pa

from pcastat._core.ahead import map_ahead
from pcastat._document.phrase import Advice, Phrase
from pcastat._document.progress import progress
from pcastat.io import _limits
from pcastat.io._cells import NUMBER, find_decimal
from pcastat.io._grid import Grid, from_rows
from pcastat.io._notes import Notes, refusal
from pcastat.io._options import Options
from pcastat.io.formats import fields

_ENCODINGS, _ENCODING_BYTES = ["utf_8", "utf_16", "gb18030", "cp1252"], 2**20
_HEAD_BYTES, _HEAD_LINES, _FIRST_LINES = 2**14, 12, 1500
_BLOCK_BYTES, _BLOCK_CELLS, _PIECE_BYTES, _QUOTED_LINES = 2**23, 2**20, 2**15, 100
_LARGE_BYTES = 80 * 10**6  # From here on, polars makes up for the time that it takes to load.
_BLOCKS_AHEAD, _NARROW_COLUMNS = 13, 200  # As many as are parsed while a command loads pandas.
_DOUBTED_MARKS = {",": "", ";": ",."}  # Semicolons come from countries where 1.234 is a thousand.
_DELIMITER_NAMES = {",": Phrase("commas", "逗号"), ";": Phrase("semicolons", "分号")}
_DELIMITER_NAMES |= {"\t": Phrase("tabs", "制表符"), " ": Phrase("spaces or tabs", "空格或制表符")}
_WRITTEN = Advice("The text is {name}, separated by {mark}", "文本编码为 {name}，以{mark}分隔")
_LINE_BYTES = Phrase("bytes on one line", "字节在同一行")


class TextFile:
    """How a text file is written, and its first rows, however long the rest may be."""

    def __init__(self, path: Path, options: Options, notes: Notes) -> None:
        options.require_only("a text file", "header", "encoding", "delimiter", "decimal")
        self.path, self.encoding = path, options.encoding or find_encoding(path)
        with _decoded(path.open("rb"), self.encoding) as file:
            self.head_bytes = _read_head(file)
        text = _as_text(self.head_bytes).removeprefix("\ufeff")
        _require_plain_text(path, text)
        self._delimiter = delimiter = options.delimiter or fields.find_delimiter(text)
        rows, self._width = fields.split_head(text, delimiter)
        cells = (field for row in rows for field in row[:1000])
        self._decimal = options.decimal or find_decimal(cells, _DOUBTED_MARKS.get(delimiter, ","))
        self.head = from_rows(rows, self._decimal)
        mark = _DELIMITER_NAMES.get(delimiter, repr(delimiter))
        notes.add(_WRITTEN, name=self.encoding.replace("_", "-"), mark=mark)
        if self._decimal == ",":
            notes.add(Advice("The decimal mark is a comma", "小数点为逗号"))

    def parse(self, source: IO[bytes], top: int = 0) -> Iterator[Grid]:
        """Yield the lines of an open file, or of a part of it that has `top` rows above it."""
        with _decoded(source, self.encoding) as file:
            if top == 0:
                _read_head(file)
                yield replace(self.head, kinds=self.head.kinds.copy())
                top = len(self.head)
            for piece in chain.from_iterable(self._parsed_blocks(file)):
                if not isinstance(piece, Grid):
                    rows = fields.split_fields(_as_text(piece), self._delimiter, top, self._width)
                    piece = from_rows(rows, self._decimal)
                yield replace(piece, places=top + piece.places)
                top += len(piece)

    def _parsed_blocks(self, file: IO[Any]) -> Iterator[list[Grid | bytes]]:
        line, total = len(self.head_bytes) // len(self.head) + 1, self.path.stat().st_size
        # A cell of text takes some three times the memory of a number.
        worded = int((self.head.kinds[-1] != NUMBER).sum())
        size = min(_BLOCK_BYTES, _BLOCK_CELLS * line // (self._width + 2 * worded + 1))
        # The analysis of a wide table needs the memory, and far outlasts the loading of pandas.
        is_narrow = self._width <= _NARROW_COLUMNS
        size, depth = (size, _BLOCKS_AHEAD) if is_narrow else (size // 2, 2)
        # The first block, which settles the layout, is short.
        lines = min(_FIRST_LINES, _HEAD_LINES + _BLOCK_CELLS // 8 // (self._width + 1))
        if not (first := _read_lines(file, min(lines * line, size))):
            return
        from pcastat.io.formats.regular import RegularLines

        regular = RegularLines(self.head, self._delimiter, self._decimal, self._width)

        def pieces(data: bytes) -> list[Grid | bytes]:
            if grid := regular.parse(data):
                return [grid]
            # Cut small, one unusual line slows down only its neighbours.
            return [
                regular.parse(each) or each for each in _blocks_of(io.BytesIO(data), _PIECE_BYTES)
            ]

        wants_polars = is_narrow and total > _LARGE_BYTES
        regular.load_polars(wants_polars and "polars" in sys.modules)
        blocks = map_ahead(pieces, chain([first], _blocks_of(file, size)), depth)
        regular.load_polars(wants_polars)  # While it loads, pyarrow parses.
        yield from progress(blocks, self.path.name, total // size + 2)
        pa.default_memory_pool().release_unused()


def find_encoding(path: Path) -> str:
    with path.open("rb") as file:
        sample = file.read(_ENCODING_BYTES)
    if len(sample) == _ENCODING_BYTES:
        # After an aligned pair of ASCII bytes, no encoding is in the middle of a character.
        ends = range(len(sample), 0, -2)
        sample = sample[: next((end for end in ends if sample[end - 2 : end].isascii()), None)]
    # At the default threshold, a table's digits and marks can pass for garbled text.
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=1.0, preemptive_behaviour=False
    )
    if not matches:
        raise _other_encoding()
    # Bytes are hardly ever valid UTF-8 by chance. The other matches come best first.
    return min(matches, key=lambda each: each.encoding != "utf_8").encoding


def _other_encoding() -> Exception:
    return refusal(
        "The file is not valid text in the expected encoding, or it is truncated. Name the right "
        "one, as in encoding='gbk', encoding='cp1251' or encoding='utf-16-le'.",
        "文件不是预期编码的文本，或不完整。请指定编码，如 encoding='gbk' 或 encoding='utf-16-le'。",
    )


def _require_plain_text(path: Path, head: str) -> None:
    if re.match(r"\s*<(!doctype|html|table|\?xml|meta|head)", head, re.IGNORECASE):
        english = f"{path.name} is a web page or XML. Save it as .xlsx from a spreadsheet program."
        raise refusal(english, f"{path.name} 其实是网页或 XML。请用表格软件打开，另存为 .xlsx。")
    if re.search(r"^ *\w+ *= *\[", head, re.MULTILINE):
        english = f"{path.name} holds code, such as x = [...]. Save the numbers alone in a file."
        raise refusal(english, f"{path.name} 的内容是代码，如 x = [...]。请把数值单独保存。")
    if 4 * head.count("\0") > len(head):
        raise _other_encoding()


def _decoded(file: IO[bytes], encoding: str) -> IO[Any]:
    """Return a file as text, unless it is in the UTF-8 and the line ends that the parser takes."""
    has_mac_line_ends = re.search(rb"\r[^\n]", file.read(_PIECE_BYTES))
    file.seek(0)
    is_ready = codecs.lookup(encoding).name == "utf-8" and not has_mac_line_ends
    return file if is_ready else io.TextIOWrapper(file, encoding)


def _as_text(data: bytes) -> str:
    try:
        return data.decode().replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeError as error:
        raise _other_encoding() from error


def _read_head(file: IO[Any]) -> bytes:
    head = _read_lines(file, _HEAD_BYTES)
    while head.count(b"\n") < _HEAD_LINES and (more := _read_lines(file, 1)):
        head += more
    return head


def _blocks_of(file: IO[Any], size: int) -> Iterator[bytes]:
    return iter(lambda: _read_lines(file, size), b"")


def _read_lines(file: IO[Any], size: int) -> bytes:
    """Read about `size` bytes as UTF-8, and on to a line end that is outside quotation marks."""
    as_bytes: Any = bytes if isinstance(file, io.BufferedIOBase) else str.encode
    if as_bytes is bytes:  # Finding the line's end first spares a copy of the block.
        start = file.seek(size, io.SEEK_CUR) - size
        size += len(file.readline(_PIECE_BYTES))
        file.seek(start)
    try:
        parts = [as_bytes(file.read(size))]
        quotes = parts[0].count(b'"') if b'"' in parts[0] else 0
        begun = len(parts[0]) - parts[0].rfind(b"\n") - 1
        while begun or (quotes % 2 and len(parts) < _QUOTED_LINES and parts[-1]):
            parts.append(as_bytes(file.readline(_limits.MOST_LINE_BYTES + 2)))
            length = begun + len(parts[-1].rstrip(b"\r\n"))
            _limits.require_within(length, _limits.MOST_LINE_BYTES, _LINE_BYTES)
            quotes, begun = quotes + parts[-1].count(b'"'), 0
    except UnicodeError as error:
        raise _other_encoding() from error
    return b"".join(parts)
