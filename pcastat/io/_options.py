"""The reader's options, checked once and kept as plain values."""

import re
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pcastat._errors import PcastatError, require_choice
from pcastat._inputs.options import as_count, as_flag
from pcastat.io._cells import NUMBER, read_cell
from pcastat.io._grid import column_position
from pcastat.io._notes import refusal

AUTO = "auto"
_MOST_SKIPPED = 10**6
_CORNER = r"\$?([A-Z]{1,4})?\$?([1-9]\d{0,9})?"
_FOR_SOME_FILES = {"sheet", "header", "encoding", "delimiter", "decimal", "variable"}
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


class IfPresent(str):
    """The name of a column to keep, which the file need not have."""


@dataclass(frozen=True)
class Options:
    """What the user settled. See `read_table`."""

    sheet: str | int | None = None
    range: str | None = None
    header: str | bool | list[int] = AUTO
    label: str | bool | int | list[str | int] = AUTO
    columns: list[str | int] | None = None
    transpose: bool = False
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    variable: list[str] | None = None
    missing_values: list[float | str] | None = None
    keep: list[str | int] | None = None
    categories: bool = False
    skip_rows: list[int] | None = None

    def given(self) -> dict[str, Any]:
        """Return the options that differ from their defaults."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    @property
    def ends_table(self) -> bool:
        """Whether the range names a last row, which makes data of every row of numbers in it."""
        return self.range is not None and range_slices(self.range)[0].stop is not None

    def require_only(self, kind: str, *allowed: str) -> None:
        """Refuse an option that is for other kinds of file."""
        for name in sorted(self.given().keys() & _FOR_SOME_FILES - {*allowed}):
            english = f"The option {name}= does not apply to {kind}. Leave it out."
            raise refusal(english, f"选项 {name}= 不适用于这种文件，请去掉。")


def check_options(**given: Any) -> Options:
    """Check `read_table`'s keywords."""
    # As in pandas, None says that there is no header or label column.
    given |= {name: False for name in ("header", "label") if given.get(name, AUTO) is None}
    return Options(**{k: _checked(k, value) for k, value in given.items() if value is not None})


def _checked(name: str, value: Any) -> Any:
    if name in ("transpose", "categories"):
        return as_flag(value, name)
    if name in ("header", "label") and (value is False or (type(value) is str and value == AUTO)):
        return value
    if name == "sheet":
        return _name_or_number(value, name)
    if name in ("range", "decimal", "encoding", "delimiter"):
        return _text(name, str(value))
    items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
    if name == "missing_values":
        return list(map(_missing_value, items))
    if name == "skip_rows":
        parts = (part for item in items for part in re.split("[,，]", str(item)))
        return sorted({row for part in parts for row in _rows(part)})
    if not items and name != "keep":
        raise PcastatError(f"{name}=[] selects nothing. Name at least one, or leave it out.")
    if name == "header":
        return value is True or _header(items)
    items = [str(item) if name == "variable" else _name_or_number(item, name) for item in items]
    return items[0] if name == "label" and len(items) == 1 else items


def range_slices(text: str) -> tuple[slice, slice]:
    """Return the rows and columns of a range such as B2:F20, B:F, 2:20 or B2 (and onwards)."""
    found = re.fullmatch(f"{_CORNER}(?::{_CORNER})?", text.strip().upper())
    if found and any(found.groups()):
        left, top, right, bottom = found.groups()
        rows = slice(int(top or 1) - 1, int(bottom) if bottom else None)
        columns = slice(column_position(left or "A"), column_position(right) + 1 if right else None)
        if all(part.stop is None or part.start < part.stop for part in (rows, columns)):
            return rows, columns
    raise _not_allowed("range", text, "cells such as 'B2:F20'", "单元格范围，如 'B2:F20'")


def _not_allowed(name: str, value: object, english: str, chinese: str) -> PcastatError:
    english = f"{name}={value!r} is not allowed. Give {english}."
    return refusal(english, f"{name}={value!r} 无效。请给出{chinese}。")


def _missing_value(value: object) -> float | str:
    if not isinstance(value, str | int | float | np.number):
        raise _not_allowed("missing_values", value, "a list such as [9999, 'ND']", "数值或文本")
    kind, number = read_cell(str(value), ".")
    return number if kind >= NUMBER else str(value).strip()


def _rows(value: object) -> range:
    found = re.fullmatch(r"([1-9]\d{0,9})(?:[-:：](\d{1,10}))?", str(value).strip())
    if not found or not 0 <= int(found[2] or found[1]) - int(found[1]) < _MOST_SKIPPED:
        raise _not_allowed("skip_rows", value, "rows such as 2 or '5:7'", "行号，如 2 或 '5:7'")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


def _name_or_number(value: object, name: str) -> str | int:
    if not isinstance(value, str):
        return as_count(value, name)
    return value if isinstance(value, IfPresent) else str(value)


def _header(rows: list[Any]) -> list[int]:
    try:
        return sorted({as_count(row, "header") for row in rows})
    except PcastatError:
        english = "the row of names, counting from 1 as a spreadsheet does, or header=False"
        chinese = "变量名所在的行号（从 1 起）；没有表头时用 header=False"
        raise _not_allowed("header", rows if rows[1:] else rows[0], english, chinese) from None


def _text(name: str, value: str) -> str:
    if name == "range":
        range_slices(value)
    elif name == "decimal":
        require_choice(name, value, (".", ","))
    elif name == "encoding":
        try:
            "a".encode(value)
        except (LookupError, ValueError):
            raise _not_allowed(name, value, "one such as 'gbk'", "编码，如 'gbk'") from None
    elif len(value := _DELIMITER_NAMES.get(value, value)) != 1 or value in '"\r\n\0':
        raise _not_allowed(name, value, "one character, 'tab' or 'space'", "一个字符")
    return value
