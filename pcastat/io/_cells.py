"""What one cell holds: a number as people write it, a mark for a missing value, or text."""

import datetime
import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from pcastat.io._notes import refusal

# ABSENT lies past the end of a line of text, and every kind from NUMBER on stands for a number.
# GROUPED is 1,234, which 1.234 could be mistyped as. UNSAVED is a formula with no saved value.
ABSENT, BLANK, MISSING, ERROR, TEXT, NUMBER, PERCENT, GROUPED, UNSAVED = range(-1, 8)

# Na is sodium.
_MISSING = re.compile(
    r"(?i)[-–—―_.…*?/\\]{1,3}|[—―]{4,6}|:|#?(?-i:(?!Na$))n[./]?a\.?|<na>|-?nan|null|none|nil|missing"
    r"|n\.d\.|\\n|无|空|缺|缺失|暂无|无数据"
)
_ERROR = re.compile(r"#(DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|Err:\d{3}")
# Not NFKC, which would turn 10² into 102.
_PLAIN = (
    {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys(map(ord, "−–‐"), ord("-"))
    | dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000"), ord(" "))
    | dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\ufeff$¥￥€£"), None)
)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_BREAK_IN_CHINESE = re.compile(r"(?<=[^\0-\u04ff])\n|\n(?=[^\0-\u04ff])")
_EITHER = re.compile(r"[-+(]?[1-9]\d{0,2}[.,]\d{3}[-)%]?")
_UNGROUPED = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
_PLACES = {"": 0, "%": 2, "‰": 3}
_SPELT_OUT = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")
}
_LONGEST_NUMBER, _ENOUGH_VOTES = 400, 100


@cache
def _number_pattern(decimal: str) -> re.Pattern[str]:
    """With no known decimal mark, a comma inside a number is left unread."""
    point, group = decimal or ".", {".": ",", ",": ".", "": ""}[decimal]
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d+"
    digits = rf"(?:{whole})(?:[{point}]\d+|\.(?=[eE]))?|[{point}]\d+"
    return re.compile(rf"([-+]?) ?({digits})(?:[eEdD]([-+]?\d{{1,4}}))? ?([%‰]?)", re.ASCII)


def read_cell(cell: object, decimal: str) -> tuple[int, float]:
    """Return a cell's kind and its value, which is NaN unless it is a number.

    >>> read_cell("(1.234,5)", ",")[1], read_cell("12.5%", ".")[1]
    (-1234.5, 0.125)
    """
    if isinstance(cell, str):
        return _read_text(cell, decimal)
    if isinstance(cell, int | float):
        return (MISSING if math.isnan(cell) else NUMBER), float(cell)
    return (BLANK if cell is None else TEXT), math.nan


def _read_text(text: str, decimal: str) -> tuple[int, float]:
    if text[:1].isalpha() and text[-1].isdigit() and not text.startswith("Err:"):
        return TEXT, math.nan
    if decimal != "," and text[-1:].isdigit() and "_" not in text:
        with suppress(ValueError):
            return NUMBER, float(text)
    # A row of a matrix copied from MATLAB code ends in a semicolon.
    text = text.translate(_PLAIN).strip().removesuffix(";")
    if not text or _MISSING.fullmatch(text):
        return (MISSING if text else BLANK), math.nan
    if text.lower() in _SPELT_OUT:
        return NUMBER, _SPELT_OUT[text.lower()]
    if _ERROR.fullmatch(text):
        return ERROR, math.nan
    return _read_number(text, decimal) if len(text) <= _LONGEST_NUMBER else (TEXT, math.nan)


def _read_number(text: str, decimal: str) -> tuple[int, float]:
    if text[0] + text[-1] == "()":
        text = "-" + text[1:-1]
    elif text[-1] == "-":
        text = "-" + text[:-1]
    found = _number_pattern(decimal).fullmatch(text if decimal == "," else text.removesuffix("."))
    if not found:
        return TEXT, math.nan
    sign, digits, exponent, share = found.groups()
    point = decimal or "."
    bare = digits.translate(_UNGROUPED[point])
    value = float(f"{sign}{bare}e{int(exponent or 0) - _PLACES[share]}")
    if share:
        return PERCENT, value
    return (GROUPED if point not in digits and _EITHER.fullmatch(digits) else NUMBER), value


def is_number(text: str) -> bool:
    """Say whether text is a number under either decimal mark."""
    return any(_read_text(text, mark)[0] >= NUMBER for mark in ".,")


def find_decimal(cells: Iterable[object], doubted: str) -> str:
    """Return the decimal mark that most cells prove, or "" if none does.

    Where all the evidence is like 1,234 or 1.234, the marks in `doubted` are refused.
    """
    votes, doubtful = {".": 0, ",": 0}, None
    for cell in cells:
        if max(votes.values()) >= _ENOUGH_VOTES:
            break
        if isinstance(cell, str) and ("," in cell or "." in cell):
            marks = [mark for mark in votes if _read_text(cell, mark)[0] >= NUMBER]
            if len(marks) == 1:
                votes[marks[0]] += 1
            elif marks and any(mark in cell for mark in doubted):
                doubtful = doubtful or cell.strip()
    if any(votes.values()) or not doubted:
        return max(votes, key=votes.__getitem__)
    if doubtful:
        mark, other = (",", ".") if "," in doubtful else (".", ",")
        raise refusal(
            f"The {mark!r} in {doubtful!r} could be a decimal mark or separate thousands, and "
            f"no other cell settles it. Give decimal={mark!r} for the first, or decimal="
            f"{other!r} for the second.",
            f"{doubtful!r} 中的 {mark!r} 可能是小数点，也可能是千位分隔符。若是前者，请指定 "
            f"decimal={mark!r}；若是后者，请指定 decimal={other!r}。",
        )
    return ""


def as_text(cell: object) -> str:
    """Write a cell as a name or a label: on one line, and 1984 rather than 1984.0."""
    if isinstance(cell, str):
        if not (cell.isascii() and cell.isprintable()):
            lines = "\n".join(line.strip() for line in _CONTROL.sub("", cell).splitlines())
            cell = unicodedata.normalize("NFC", _BREAK_IN_CHINESE.sub("", lines))
        return " ".join(cell.split())
    if isinstance(cell, float):
        return "" if math.isnan(cell) else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else str(cell)
