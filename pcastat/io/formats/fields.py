"""Lines of text as rows of fields, and which delimiter makes a table of them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from pcastat.io._cells import MISSING, is_number, read_cell
from pcastat.io._notes import refusal
from pcastat.io.detect.words import UNIT

SPACE = " "
"""As a delimiter: any run of spaces and tabs."""
Rows = list[list[str]]

_DELIMITERS, _END = "\t;,|，；、", "\0end"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 40, 400


def split_head(text: str, delimiter: str) -> tuple[Rows, int]:
    """Return the first rows, and the commonest length of those with numbers."""
    tally = Counter[int]()
    for row in (rows := split_fields(text, delimiter, 0, 0)):
        tally[len(row)] += sum(map(is_number, row[:5] + row[5:][-5:]))
    width = max(tally, key=tally.__getitem__, default=0)
    rows = _with_whole_words(rows, width) if delimiter == SPACE else rows
    # R writes no field above the rows' names, so its header is one short.
    start = next((i for i, row in enumerate(rows) if len(row) == width), 0)
    header, body = rows[start - 1], [row for row in rows if len(row) == width]
    if start and 0 < len(header) == width - 1 and any(row[-1] for row in body):
        keys, numbers = {row[0] for row in body}, set(map(is_number, header))
        are_ids = len(keys) == len(body) and (all(map(str.isdigit, keys)) or '\n"' in text)
        if (are_ids and not is_number(header[0])) or (
            len(numbers) == 1 and not is_number(body[0][0])
        ):
            header.insert(0, "")
    return rows, width


def split_fields(text: str, delimiter: str, top: int, width: int) -> Rows:
    """Split whole lines that usually have `width` fields, and `top` rows above them."""
    rows: Rows = []
    try:
        rows.extend(_reader(io.StringIO(text.removesuffix("\n") + f"\n{_END}"), delimiter))
    except csv.Error:
        rows.append([])
    is_closed = rows.pop() == [_END]
    row = _first_swallowing(rows, delimiter) if len(rows) < text.count("\n") else len(rows)
    if row < len(rows) or not is_closed:
        raise refusal(
            f"Row {top + row + 1} has a quotation mark that is never closed on its line, or a "
            "field of over 131,072 characters. The file may be truncated; correct that row.",
            f"第 {top + row + 1} 行有未闭合的引号，或某字段超过 131,072 个字符。请更正该行。",
        )
    return _with_whole_words(rows, width) if width and delimiter == SPACE else rows


def _reader(lines: Iterable[str], delimiter: str) -> Iterable[list[str]]:
    if delimiter == SPACE:
        lines = (re.sub("[\t\u3000\xa0]", " ", line).strip() for line in lines)
        # NumPy writes its header as a comment, and Octave a matrix's name and size.
        lines = (
            re.sub("^# ((Created by|name:|type:|rows:|columns:) .*)?", "", line) + "\n"
            for line in lines
        )
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _first_swallowing(rows: Rows, delimiter: str) -> int:
    """Return the row in which a stray quotation mark hides numbers, or else the count of rows."""
    for i, row in enumerate(rows):
        for field in row:
            cut = field.partition("\n")[0].split(delimiter)[1:] if "\n" in field else []
            if len(cut) >= max(len(row) - 1, 1) and all(map(is_number, cut)):
                return i
    return len(rows)


def _with_whole_words(rows: Rows, width: int) -> Rows:
    """Undo the splitting at spaces of titles, footnotes and labels such as New York."""
    lengths = [len(row) for row in rows if any(map(is_number, row[-1:]))][-4:]
    if len(lengths) > 2 and {b - a for a, b in pairwise(lengths)} in ({1}, {-1}):
        return rows  # A triangle.
    rows = [row if len(row) == width else _rejoined(row, width) for row in rows]
    # A title may happen to have as many words as the header below it.
    for i, (upper, lower) in enumerate(pairwise(rows[:_SAMPLE_LINES])):
        if any(map(is_number, lower)):
            break
        if len(upper) == len(lower) and 2 * sum(w in UNIT for w in lower) < width:
            rows[i] = [" ".join(upper)]
    return rows


def _rejoined(row: list[str], width: int) -> list[str]:
    values = [is_number(field) or read_cell(field, ".")[0] == MISSING for field in row]
    extra = len(row) - width
    if extra > 0 and width > 1 and not any(values[: extra + 1]) and all(values[extra + 1 :]):
        return [" ".join(row[: extra + 1]), *row[extra + 1 :]]
    is_prose = row and not values[0] and 2 * sum(values) <= len(row)
    return [" ".join(row)] if is_prose and extra != -1 else row


def find_delimiter(head: str) -> str:
    """Return the delimiter under which most digits fall into cells that are numbers."""
    lines = [line for line in head.split("\n") if line.strip()]
    half = _SAMPLE_LINES // 2
    lines = [line[:_SAMPLE_CHARACTERS] for line in lines[:half] + lines[half:][-half:]]
    marks = [mark for mark in _DELIMITERS if any(mark in line for line in lines)]
    if not marks:
        return SPACE
    # Each line apart, as cutting it short may have left a quotation open.
    tables = {m: [row for line in lines for row in _reader([line], m)] for m in (*marks, SPACE)}
    digits = {mark: _digits_in_numbers(rows) for mark, rows in tables.items()}
    best = max(marks, key=lambda mark: (digits[mark], sum(len(row) > 1 for row in tables[mark])))
    if best == "\t" and digits[best]:
        return SPACE if _mixes_tabs_and_spaces(tables[best], tables[SPACE]) else best
    # Sentences hold numbers too, but spaces cut them into rows of any length.
    is_headed = len(tables[best][0]) > 1 and not any(map(is_number, tables[SPACE][0]))
    is_prose = is_headed and _regular(tables[best]) > 2 * _regular(tables[SPACE])
    return best if is_prose or digits[best] >= 0.6 * digits[SPACE] else SPACE


def _regular(rows: Rows) -> int:
    """Count the rows of the commonest length."""
    return max(Counter(map(len, rows)).values())


def _digits_in_numbers(rows: Rows) -> int:
    numbers = (field for row in rows if len(row) > 1 for field in row if is_number(field))
    return sum(sum(map(str.isdigit, field)) for field in numbers)


def _mixes_tabs_and_spaces(by_tabs: Rows, by_spaces: Rows) -> bool:
    fields = (field for row in by_tabs for field in row if not is_number(field))
    crowded = any(field.split() and all(map(is_number, field.split())) for field in fields)
    # Above the header, lines without tabs are titles.
    start = max(next((i for i, row in enumerate(by_spaces) if any(map(is_number, row))), 0) - 1, 0)
    return _regular(by_spaces[start:]) + crowded > _regular(by_tabs[start:])
