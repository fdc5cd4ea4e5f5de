"""`read_table`: the table of numbers in a file."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from pcastat._document.phrase import Advice, Phrase
from pcastat._errors import PcastatError, warn
from pcastat._inputs.matrix import is_unlabelled
from pcastat._inputs.sources import checksum
from pcastat.io._cells import as_text
from pcastat.io._notes import Doubt, named, refusal
from pcastat.io._options import AUTO, check_options
from pcastat.io._table import ReadAgain, Table
from pcastat.io.detect import words
from pcastat.io.detect.columns import distinct, select
from pcastat.io.detect.frame import gathered

_READ = Advice(
    "Read {rows} row(s) of {count} variable(s) from {name}{cells}.",
    "已从 {name}{cells}读取 {rows} 行、{count} 个变量。",
)
_CELLS = Phrase(" (cells {first}:{last})", "（单元格 {first}:{last}）")
_TOTALS = Doubt("Set aside {names} as a total", "已略去合计列{names}")
_TRANSPOSED = Advice("Transposed: the file's rows are the variables", "已转置：文件中的各行为变量")


def read_table(
    path: str | os.PathLike[str],
    sheet: str | int | None = None,
    range: str | None = None,
    *,
    header: str | bool | int | Iterable[int] | None = AUTO,
    label: str | bool | int | Iterable[str | int] | None = AUTO,
    columns: str | int | Iterable[str | int] | None = None,
    transpose: bool = False,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    variable: str | Iterable[str] | None = None,
    missing_values: float | str | Iterable[float | str] | None = None,
    keep: str | int | Iterable[str | int] | None = None,
    categories: bool = False,
    skip_rows: str | int | Iterable[str | int] | None = None,
) -> pd.DataFrame:
    """Find the table of numbers in a text file, workbook, MATLAB, R, SPSS, Stata or Parquet file.

    Returns the variables as floats, with the row labels as the index. Numbers leave the table only
    on proof, such as a total that adds up, and a `PcastatWarning` names those set aside or doubted.
    `attrs["notes"]` says all that was done (`attrs["notes_zh"]` in Chinese), and `attrs["path"]`
    and `attrs["options"]` repeat the read. Numbers in options count from 1.

    - `sheet`: a name or number. By default, the first sheet with a table.
    - `range`: cells such as "B2:F20". Down to a stated last row, every row of numbers is kept.
    - `skip_rows`: rows of the file to leave out, such as [2, "15:17"].
    - `header`: the row or rows with the names, True for the first, or False for none.
    - `label`: the column or columns of row labels (by name, letter or number), or False for none.
    - `columns`: the variables, by name, letter or number, or as a run such as "B:E".
    - `transpose`: the file has one variable to a row. `columns` then picks among those.
    - `encoding`, `delimiter`, `decimal`: how text is written, such as "gbk", ";" and ",".
    - `variable`: the array or arrays to read from a MATLAB or R file.
    - `missing_values`: codes or words that mean missing, such as [9999, "ND"]; [] for none.
    - `keep`: columns to return though they are no variables, such as classes. Those come last.
    - `categories`: also return, as text, the columns of words or class codes whose values repeat.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "towns.csv")
    ...     _ = file.write_text("Survey\\ntown;area;rent\\nEly;1,5;7\\nRye;2,5;9\\n")
    ...     table = read_table(file)
    >>> table.to_dict()
    {'area': {'Ely': 1.5, 'Rye': 2.5}, 'rent': {'Ely': 7.0, 'Rye': 9.0}}
    """
    if not isinstance(path, str | os.PathLike):
        raise PcastatError(f"path must name a file, but is a {type(path).__name__}.")
    options = check_options(**{name: value for name, value in locals().items() if name != "path"})
    table = Table(Path(os.path.expanduser(path)), options, stream=False)
    frame = read_whole(table)
    for note in table.notes:
        if isinstance(note, Doubt):
            warn(note)
    return frame


def read_whole(table: Table) -> pd.DataFrame:
    """Return all of a table, without a warning."""
    try:
        frame = gathered(table.read(), table.path).as_frame()
    except ReadAgain:
        return read_whole(table)
    used, grid = [*table.roles.variables, *table.roles.categories], table.layout.header
    first = f"{grid.letter(min(used))}{table.first_row + 1}"
    cells = _CELLS.format(first=first, last=f"{grid.letter(max(used))}{table.last_row + 1}")
    count = frame.shape[1] - len(table.roles.attrs.get("no_variables", ()))
    if table.options.transpose:
        frame = _transposed(frame, table)
        count = frame.shape[1]
    read = {"rows": len(frame), "count": count, "name": table.path.name}
    table.notes.insert(0, _READ.format(cells=Phrase("", " ") if grid.stated else cells, **read))
    frame.attrs = table.attrs | {"checksum": checksum(frame)}
    return frame


def _transposed(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    options, notes = table.options, table.notes
    if table.roles.attrs.get("kept") or options.categories:
        english = "A table with keep=, categories or SPSS's weights cannot be transposed."
        raise refusal(english, "带有 keep=、分类变量或 SPSS 权重的表格不能转置。")
    labels = [""] * len(frame) if is_unlabelled(frame.index) else frame.index
    names = distinct([as_text(label) or f"x{i}" for i, label in enumerate(labels, 1)], notes)
    unnamed = all(name == f"x{j}" for j, name in enumerate(frame.columns, 1))
    totals = [name for name in frame.columns if "".join(name.split()) in words.TOTAL]
    if totals and not options.range:
        notes.add(_TOTALS, "keep", names=named(totals))
        frame = frame.drop(columns=totals)
    turned = pd.DataFrame(frame.to_numpy().T, None if unnamed else frame.columns, names)
    notes.add(_TRANSPOSED)
    return turned.iloc[:, select(options.columns, names)] if options.columns else turned
