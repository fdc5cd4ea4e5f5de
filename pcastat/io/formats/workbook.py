"""Workbooks: xlsx, xls and ods."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np
import python_calamine as calamine

from pcastat._document.phrase import Advice, Phrase, joined, quoted
from pcastat._errors import PcastatError
from pcastat.io import _limits
from pcastat.io._cells import BLANK, NUMBER, UNSAVED, find_decimal
from pcastat.io._grid import Grid, column_position, from_rows
from pcastat.io._notes import Doubt, Notes, Suspicion, named, refusal, rows_phrase, some
from pcastat.io._options import Options

_SMALL_SHEET, _LATER_SHEETS = 100, 2
_FAR_CELL = re.compile(rb'r="[A-Z](?:[A-Z]|\d{7})')
_FILLED_CELL = re.compile(rb'c (?:\w+="\w*" )*r="([A-Z]{1,3})(\d{1,10})"[^<>/]*><(?!/)')
_FORMULA = re.compile(
    rb'r="([A-Z]{1,3})(\d+)"([^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*)|(<is>))?'
)
_HIDDEN = re.compile(rb'<(row|col) ([^<>]*hidden="(?:1|true)"[^<>]*)')
_WITH_HIDDEN = Suspicion(
    "The sheet hides {cells}. Hidden cells are read like the rest",
    "工作表隐藏了{cells}。隐藏的单元格照常读取",
)
_COMMA = Suspicion(
    "Text such as 1,5 is read with the comma as the decimal mark",
    "形如 1,5 的文本按逗号为小数点读取",
)
_PASSED = Doubt("Passed over the numbers on {names}", "未读取工作表{names}中的数值")
_SHEET = Advice("The sheet is {name}", "读取的工作表为{name}")
_OF_SHEETS = Advice("The sheet is {name}, of {names}", "读取的工作表为{name}（共有{names}）")


class _Sheet(NamedTuple):
    name: str
    grid: Grid
    numbers: int
    notes: Notes


def read_sheet(path: Path, options: Options, notes: Notes) -> Grid:
    """Return the cells of a sheet: by default, the first visible one with a table."""
    options.require_only("a workbook", "sheet", "header", "decimal")
    with _limits.parsing(path, "a workbook"), ExitStack() as stack:
        file = stack.enter_context(path.open("rb"))
        archive = stack.enter_context(ZipFile(file)) if file.read(2) == b"PK" else None
        book = _open(path, file, archive)
        sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        shown = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
        wanted = shown or names if options.sheet is None else [_named(options.sheet, names)]
        sheet, passed = _first_table(_read(book, archive, name, options) for name in wanted)
    phrase, remedy = (_OF_SHEETS, "sheet") if names[1:] else (_SHEET, "")
    notes.add(phrase, remedy, name=quoted(sheet.name), names=named(names))
    if passed:
        notes.add(_PASSED, "sheet", names=named(passed))
    notes += sheet.notes
    return sheet.grid


def _first_table(sheets: Iterator[_Sheet]) -> tuple[_Sheet, list[str]]:
    """Return the first sheet with a table, and the names of those that may be meant instead."""
    earlier: list[_Sheet] = []
    for sheet in sheets:
        if ((sheet.grid.kinds >= NUMBER).sum(axis=1) > 1).sum() > 1:
            break
        earlier.append(sheet)
    else:
        return max(earlier, key=lambda each: each.numbers), []
    passed = [each.name for each in earlier if each.numbers > 2]
    if sheet.numbers <= _SMALL_SHEET:  # It may be a key to the data on a later sheet.
        with suppress(PcastatError, calamine.CalamineError):
            passed += (
                s.name for s in islice(sheets, _LATER_SHEETS) if s.numbers > 5 * sheet.numbers
            )
    return sheet, passed


def _open(path: Path, file: IO[bytes], archive: ZipFile | None) -> calamine.CalamineWorkbook:
    if archive is None:
        _limits.require_file(path, _limits.MOST_UNPACKED_BYTES)
        if "EncryptedPackage".encode("utf-16-le") in file.read():
            raise _limits.encrypted(path)
    else:
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise _limits.encrypted(path)
        _limits.require_unpacked(path, sum(member.file_size for member in archive.infolist()))
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as content:
                _require_open_document(content)
    try:
        # By name, the library knows which format to try, and so can say what is wrong.
        return calamine.CalamineWorkbook.from_path(path)
    except calamine.PasswordError:
        raise _limits.encrypted(path) from None
    except calamine.CalamineError:
        file.seek(0)
        return calamine.CalamineWorkbook.from_filelike(_repacked(archive) if archive else file)


def _repacked(archive: ZipFile) -> IO[bytes]:
    """Some programs give a member two different times, which the library refuses."""
    with ZipFile(packed := BytesIO(), "w") as new:
        for name in archive.namelist():
            new.writestr(name, archive.read(name))
    packed.seek(0)
    return packed


def _require_open_document(content: IO[bytes]) -> None:
    """Count a sheet's cells, of which one element may stand for millions."""
    rows = columns = widest = 0

    def count(tag: str, attributes: dict[str, str]) -> None:
        nonlocal rows, columns, widest
        if tag == "table:table":
            rows = widest = 0
        elif tag == "table:table-row":
            rows, columns = rows + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            columns += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, columns)
                if rows * widest > _limits.MOST_SHEET_CELLS:
                    _require_extent(rows, widest)

    parser = expat.ParserCreate()
    parser.StartElementHandler = count
    parser.ParseFile(content)


def _require_extent(rows: int, columns: int) -> None:
    english = f"cells up to a sheet's last filled one ({rows:,} rows by {columns:,} columns)"
    what = Phrase(english, f"个单元格（{rows:,} 行、{columns:,} 列）")
    _limits.require_within(rows * columns, _limits.MOST_SHEET_CELLS, what)


def _named(sheet: str | int, names: list[str]) -> str:
    if str(sheet) in names and (isinstance(sheet, str) or sheet > len(names)):
        return str(sheet)
    if str(sheet).isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    known = named(names)
    english = f"There is no sheet={sheet!r}. Give one of {known.en}, or its number counting from 1."
    raise refusal(english, f"没有 sheet={sheet!r}。请给出{known.zh}之一，或其序号（从 1 起）。")


def _read(book: Any, archive: ZipFile | None, name: str, options: Options) -> _Sheet:
    xml, is_stale = _sheet_xml(archive, name)
    # The size that a sheet states may be wrong, and the library sets memory aside for all of it.
    if _FAR_CELL.search(xml) and (cells := _FILLED_CELL.findall(xml)):
        letters = {cell[0].decode() for cell in cells}
        _require_extent(int(cells[-1][1]), max(map(column_position, letters)) + 1)
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    _require_extent(last_row + 1, last_column + 1)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
    for row in rows:
        if calamine.CellError in map(type, row):
            row[:] = [c.value if isinstance(c, calamine.CellError) else c for c in row]
    unsaved = _unsaved(xml, is_stale)
    for i, j in unsaved:
        rows += [[] for _ in range(i + 1 - len(rows))]
        rows[i] += [None] * (j + 1 - len(rows[i]))
    first = (cell for row in rows[:2000] for cell in row)
    grid = from_rows(rows, decimal := options.decimal or find_decimal(first, doubted=""))
    np.maximum(grid.kinds, BLANK, out=grid.kinds)
    for place in unsaved:
        grid.kinds[place], grid.numbers[place] = UNSAVED, np.nan
    notes = Notes()
    if decimal == "," and not options.decimal:
        notes.add(_COMMA, "decimal")
    if hidden := _hidden(xml, grid):
        is_settled = options.range or options.columns or options.skip_rows
        phrase = Phrase(*_WITH_HIDDEN) if is_settled else _WITH_HIDDEN
        notes.add(phrase, "hidden", cells=joined(hidden))
    return _Sheet(name, grid, int((grid.kinds >= NUMBER).sum()), notes)


def _sheet_xml(archive: ZipFile | None, name: str) -> tuple[bytes, bool]:
    """Return an .xlsx sheet's source, and whether its writer asks for it to be recalculated."""
    if archive is None or "xl/workbook.xml" not in archive.namelist():
        return b"", False
    book = archive.read("xl/workbook.xml")
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    member = target[1:] if target.startswith("/") else f"xl/{target}"
    return archive.read(member), b'fullCalcOnLoad="1"' in book


def _unsaved(xml: bytes, is_stale: bool) -> list[tuple[int, int]]:
    """Return the formulas with no value. Some writers put 0 for all, and ask to recalculate."""
    formulas = _FORMULA.findall(xml) if 0 <= xml.find(b"<f") < xml.rfind(b"</sheetData>") else []
    are_zeros = is_stale and all(value in (b"", b"0") for *_, value, _ in formulas)
    return [
        (int(row) - 1, column_position(letters.decode()))
        for letters, row, attributes, value, inline in formulas
        if are_zeros or not (value or inline or b't="str"' in attributes)
    ]


def _hidden(xml: bytes, grid: Grid) -> list[Phrase]:
    """Name the hidden rows and columns that hold numbers."""
    places: dict[bytes, list[int]] = {b"row": [], b"col": []}
    for tag, attributes in _HIDDEN.findall(xml) if b"hidden=" in xml else ():
        if ends := [int(end) for end in re.findall(rb'\b(?:r|min|max)="(\d+)"', attributes)]:
            places[tag] += range(min(ends) - 1, min(max(ends), max(grid.kinds.shape)))
    rows = [i for i in places[b"row"] if (grid.kinds[i : i + 1] >= NUMBER).any()]
    letters = [grid.letter(j) for j in places[b"col"] if (grid.kinds[:, j : j + 1] >= NUMBER).any()]
    columns = Phrase("column {letters}", "第 {letters} 列").format(letters=some(letters))
    return ([rows_phrase(rows)] if rows else []) + ([columns] if letters else [])
