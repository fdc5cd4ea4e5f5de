"""Wording that the reader's notes, warnings and refusals share."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pcastat._document.phrase import Phrase, joined, quoted
from pcastat._errors import PcastatError

Findings = defaultdict[Phrase, dict[int, Phrase]]
"""For each thing to say of rows: their places in the file, and the rows as quoted."""

LISTED = 8
_ROW, _ROWS = Phrase("row {rows}", "第 {rows} 行"), Phrase("rows {rows}", "第 {rows} 行")
_MORE = Phrase("{first} and {more} more", "{first} 等（另有 {more} 项）")
_REMEDIES = {
    "range": Phrase("range= sets the table's cells", "range= 指定表格范围"),
    "keep": Phrase("range= with a last row keeps it", "range= 指明末行以保留"),
    "skip_rows": Phrase("range= or skip_rows= leaves it out", "range= 或 skip_rows= 排除"),
    "first row": Phrase("header= or skip_rows= settles it", "header= 作为表头，或 skip_rows= 排除"),
    "hidden": Phrase("skip_rows= and columns= leave them out", "skip_rows= 和 columns= 排除"),
    "missing": Phrase(
        "missing_values= or skip_rows= settles it", "missing_values= 或 skip_rows= 处理"
    ),
    "columns": Phrase("columns= names the variables", "columns= 指定变量"),
    "label": Phrase("label= or columns= leaves it out", "label= 或 columns= 将其排除"),
    "no label": Phrase("label=False makes it a variable", "label=False 将其作为变量"),
    "header": Phrase("header= names the header's rows", "header= 指定表头所在的行"),
    "no header": Phrase("header=False says that there is none", "header=False 表明没有表头"),
    "decimal": Phrase("decimal= sets the decimal mark", "decimal= 指定小数点符号"),
    "sheet": Phrase("sheet= picks the sheet", "sheet= 选择工作表"),
    "variable": Phrase("variable= picks the arrays", "variable= 选择数组"),
}


class Doubt(Phrase):
    """A note that deserves a warning."""


class Suspicion(Doubt):
    """A warning about something that was left as it is."""


class Notes(list[Phrase]):
    """What the reader has to say of a file."""

    def add(self, note: Phrase, remedy: str = "", /, **values: object) -> None:
        """Fill in a note, and end it with the option that settles the matter."""
        english, chinese = note.format(**values)
        if way := _REMEDIES.get(remedy):
            english, chinese = f"{english}; {way.en}", f"{chinese}；可用 {way.zh}"
        self.append(type(note)(f"{english}.", f"{chinese}。"))


def kept(english: str, chinese: str) -> Suspicion:
    english = f"Kept {{rows}} as data, though it {english}: {{text}}"
    return Suspicion(english, f"{{rows}}{chinese}，现按数据保留：{{text}}")


def statement(note: Phrase) -> Phrase:
    """Return what a note says was done, without its remedy."""
    return Phrase(re.sub(r"; \w+=[^;]*$", ".", note.en), re.sub("；可用 [^；]*$", "。", note.zh))


def refusal(english: str, chinese: str, /, **values: object) -> PcastatError:
    """Return an error that the command line can say in either language."""
    # With no values to fill in, braces are the user's own, as in a file's name.
    phrase = Phrase(english, chinese)
    return PcastatError(phrase.format(**values) if values else phrase)


def some(items: Sequence[Any], total: int | None = None) -> Phrase:
    """List the first few items, and count the rest of the `total`."""
    first, more = joined(items[:LISTED]), (total or len(items)) - len(items[:LISTED])
    return _MORE.format(first=first, more=more) if more else first


def named(names: Iterable[str]) -> Phrase:
    return some(list(map(quoted, names)))


def rows_phrase(places: Iterable[int]) -> Phrase:
    """Refer to rows of the file, given counting from 0, with runs as 3-7."""
    numbers = np.array(sorted(places)) + 1
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
    listed = some([f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in runs])
    return (_ROW if len(numbers) == 1 else _ROWS).format(rows=listed)
