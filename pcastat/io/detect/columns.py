"""Which columns are variables, which label the rows, and which are neither."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pcastat._document.phrase import Advice, Phrase, quoted
from pcastat.io._cells import BLANK, MISSING, NUMBER, TEXT, is_number
from pcastat.io._grid import CATEGORIES, INDEX, Grid, column_position
from pcastat.io._notes import Doubt, Notes, Suspicion, named, refusal, some
from pcastat.io._options import AUTO, IfPresent, Options
from pcastat.io.detect import codes, words
from pcastat.io.detect.codes import Column
from pcastat.io.detect.layout import Layout
from pcastat.io.detect.series import are_years, is_serial
from pcastat.io.detect.suspects import suspected

_SURE_RUN = 11
_READING = words.Words(r"\d+(\.\d+)?(/\d+|[°'′].{0,12}| ?[分秒岁次个人元%])")
"""Such as 120/80, 31°20′ and 5分."""
_WORDS, _EMPTY = Phrase("text", "文本"), Phrase("no values", "没有数值")
_LONE = Phrase("one value, in the first row", "只有首行一个数值")
_SCRATCH = Phrase("a few cells beside the table", "表格旁的零散单元格")
_COLUMN = Phrase("column {letter}", "第 {letter} 列")
_SET_ASIDE = Phrase("Set aside {names}: {reason}", "已略去{names}：{reason}")
_LABELS = Advice("The row labels are from {names}", "行标签取自{names}")
SUSPECT = Suspicion(
    "Kept {names} among the variables, though the values look like {reason}",
    "{names}看起来像{reason}，现按变量保留",
)
_SPARSE = Suspicion(
    "Over a third of the cells are empty and there is no header, so they may not be one table",
    "超过三分之一的单元格为空且没有表头，它们可能不是同一张表",
)
_RENAMED = Phrase("Repeated names became {names}", "重复的变量名已改为{names}")
_IN_PANES = Doubt("Names of tables side by side became {names}", "并排各表的变量名已改为{names}")
_UNNAMED = Suspicion("The header has no name for {names}", "表头中没有{names}的名称")


class Roles(NamedTuple):
    """The columns to take, by their place in the grid, with their names."""

    variables: dict[int, str]
    labels: dict[int, str]
    kept: dict[int, str]
    """Those that are no variables of numbers, and were asked for."""
    categories: list[int]
    empty: list[int]
    """Those left out, unasked, for holding no values below their first row."""
    attrs: dict[str, Any]
    """What analyses and commands need to know of the columns."""


def find_roles(
    body: Grid, layout: Layout, options: Options, notes: Notes, late: list[int]
) -> Roles:
    """Sort the columns. Those in `late` are known to hold numbers further down."""
    columns, names = _columns_of(body, layout.names, late), list(layout.names)
    attrs = body.stated.attrs if body.stated else {}
    attrs = {key: attrs[key] for key in ("weight", "is_matrix", "n_obs") if key in attrs}

    def chosen(keys: object, option: str) -> list[Column]:
        return [columns[j] for j in select(keys, names, body.left, option)]

    labels = [] if options.label in (AUTO, False) else chosen(options.label, "label")
    numeric = [column for column in columns if not column.reason and column not in labels]
    codes.prove(numeric, layout.names, count_rows=options.label is not False)
    variables = [column for column in numeric if not column.reason]
    for number, column in enumerate(variables, 1):
        names[column.place] = column.name or f"x{number}"
    wanted = [key for key in options.keep or () if key in names or not isinstance(key, IfPresent)]
    kept = chosen([*wanted, attrs["weight"]] if "weight" in attrs else wanted, "keep")
    categories = [c for c in columns if options.categories and c not in labels and _is_category(c)]
    if is_chosen := bool(options.columns) and not options.transpose:
        variables = chosen(options.columns, "columns")
        categories = [column for column in variables if column in categories]
        variables = [column for column in variables if column not in categories]
    kept += [column for column in categories if column not in kept]
    if not variables + categories:
        raise refusal(
            "No column of numbers was found besides labels, identifiers and text. Name the "
            "variables with columns=, or check range= and delimiter=.",
            "除标签、编号和文本外，没有找到数值列。请指定 columns=，或检查 range= 和 delimiter=。",
        )
    taken = dict.fromkeys(variables + kept)
    aside = [c for c in columns if c.reason and c not in taken and c not in labels]
    is_indexed = options.label == AUTO and INDEX in body.written
    if options.label == AUTO and not is_indexed:
        labels = _best_labels(aside, min(column.place for column in variables + categories))
    _describe(aside, labels, columns, notes, is_chosen=is_chosen)
    if not options.columns and not options.transpose:
        _doubt([c for c in variables if c not in kept], labels, layout.names, options, notes)
    unique = distinct([names[c.place] or body.letter(c.place) for c in taken], notes)
    name_of = {column.place: name for column, name in zip(taken, unique, strict=True)}
    if kept:
        attrs["kept"] = [name_of[column.place] for column in kept]
        attrs["no_variables"] = [name_of[c.place] for c in kept if c not in variables + categories]
    others = {c.place: name_of.pop(c.place) for c in kept if c not in variables}
    if directions := {name_of[j]: way for j, way in layout.directions.items() if j in name_of}:
        attrs["directions"] = directions
    keys = {INDEX: ""} if is_indexed else {column.place: column.name for column in labels}
    empty = [c.place for c in aside if not is_chosen and c not in labels and _is_void(c)]
    return Roles(name_of, keys, others, [column.place for column in categories], empty, attrs)


def _columns_of(body: Grid, names: list[str], late: list[int]) -> list[Column]:
    """Return the columns, with a reason for each that is not one of numbers."""
    columns, has_header = [Column(body, j, name) for j, name in enumerate(names)], any(names)
    leading = 0
    for j in np.flatnonzero(body.kinds[:, : len(names)].min(axis=0) < NUMBER).tolist():
        column, kinds = columns[j], columns[j].kinds
        numbers, texts = (kinds >= NUMBER).sum(), (kinds == TEXT).sum()
        is_apart = has_header or (j and columns[j - 1].reason in (_EMPTY, _SCRATCH))
        if j in late:
            continue
        if not numbers + texts:
            column.reason = _EMPTY
        elif not column.name and is_apart and 2 * (kinds <= MISSING).sum() > len(kinds):
            column.reason = _SCRATCH if numbers else _WORDS if leading == j else _EMPTY
        elif numbers + texts == 1 and kinds[0] >= NUMBER and len(kinds) >= _SURE_RUN and has_header:
            column.reason = _LONE
        elif texts and _is_text(column, numbers, texts, leads=leading == j):
            column.reason = _WORDS
        leading += bool(column.reason)
    if body.stated:
        for column in columns:
            column.reason = body.stated.reasons.get(column.name, column.reason)
    return columns


def _is_text(column: Column, numbers: int, texts: int, *, leads: bool) -> bool:
    """Tell a column of text from one of numbers with slips in it, which is to be refused."""
    if column.name in words.IDENTIFIER or column.name in words.SAVED:
        return True
    if leads and (column.name in words.TIME or (column.name in words.ROW_NOUN and texts > 2)):
        return True
    cells = list(filter(None, column.cells))
    marks = {cell for cell in set(cells) if not is_number(cell)}
    # One mark, such as ND, may stand for many values.
    if numbers >= texts or (cells and not marks) or (numbers > 1 and len(marks) == 1):
        return False
    amounts = [cell for cell in cells if cell in words.NEARLY_A_NUMBER]
    # Where labels stand, 12A is one, but 1.5A and 12万 are amounts.
    if leads and not any(map(_is_amount, amounts)):
        return True
    # Amounts such as 12 kg or <0.1 vary from row to row, and grades such as 5A repeat.
    return not (2 * len(amounts) > len(cells) and (numbers or 2 * len(set(cells)) > len(cells)))


def _is_amount(cell: str) -> bool:
    unit = re.split(r"\d", cell)[-1].strip()
    return bool(re.search(r"\.\d", cell)) or (not unit.isascii() and unit in words.UNIT)


def _is_void(column: Column) -> bool:
    most = column.kinds[1:].max(initial=0)
    return bool(most < TEXT or (most == TEXT and len(set(column.cells) - {""}) == 1))


def _distinct_share(column: Column) -> float:
    return len(set(column.cells) - {""}) / len(column.cells)


def _is_category(column: Column) -> bool:
    """Recognise words or class codes whose values repeat, as the names of rows do not."""
    return column.reason in (_WORDS, codes.CLASSES, CATEGORIES) and _distinct_share(column) <= 0.8


def _best_labels(aside: list[Column], first_variable: int) -> list[Column]:
    """Return the first column that tells all rows apart, text before numbers, or else several."""
    reasons = _WORDS, codes.IDENTIFIERS, codes.ROW_NUMBERS, codes.DATES
    candidates = [column for reason in reasons for column in aside if column.reason == reason]
    candidates.sort(key=lambda column: column.kinds[0] != TEXT)
    leading = [column for column in candidates if column.place < first_variable]
    best = [column for column in leading or candidates if _distinct_share(column) == 1]
    best += [column for column in leading if all(column.cells) and _distinct_share(column) > 0.8]
    return best[:1] or [column for column in aside if column in leading][:3]


def _called(columns: Sequence[Column]) -> Phrase:
    """Refer to columns by name, or else by letter."""
    letters = [_COLUMN.format(letter=c.body.letter(c.place)) for c in columns[:20]]
    names = [quoted(c.name) if c.name else text for c, text in zip(columns, letters, strict=False)]
    return some(names, len(columns))


def _describe(
    aside: list[Column], labels: list[Column], columns: list[Column], notes: Notes, is_chosen: bool
) -> None:
    """Say what labels the rows and what is set aside. After the user's choice, warn of neither."""
    if numeric := [column for column in labels if column.reason not in (None, _WORDS)]:
        is_guess = not is_chosen and any(_is_guess(c, columns) for c in numeric if c in aside)
        notes.add(Doubt(*_LABELS) if is_guess else _LABELS, "no label", names=_called(labels))
    elif labels:
        notes.add(_LABELS, names=_called(labels))
    groups: dict[tuple[Phrase | None, bool], list[Column]] = {}
    for column in aside:
        if column not in labels and (column.name or column.kinds.max() > BLANK):
            groups.setdefault((column.reason, not is_chosen and _is_loss(column)), []).append(
                column
            )
    for (reason, is_loss), group in groups.items():
        phrase, remedy = (Doubt(*_SET_ASIDE), "columns") if is_loss else (_SET_ASIDE, "")
        notes.add(phrase, remedy, names=_called(group), reason=reason)


def _is_loss(column: Column) -> bool:
    """Say whether a column held numbers, or was meant to. A count of the rows adds nothing."""
    if column.reason == _WORDS:
        is_named = column.name in words.IDENTIFIER or column.name in words.SAVED
        return not is_named and bool(np.mean([c in _READING for c in column.cells[:50]]) > 0.5)
    if column.reason == codes.IDENTIFIERS and is_serial(column.values):
        return False
    return bool(column.kinds.max() >= NUMBER or (column.name and column.kinds[:20].min() > BLANK))


def _is_guess(column: Column, columns: list[Column]) -> bool:
    """Say whether the numbers that label the rows could as well be a variable."""
    values, is_late = column.values, not all(other.reason for other in columns[: column.place])
    if column.reason == codes.ROW_NUMBERS:
        is_plain = abs(values[0]) < 2 or are_years(values) or column.name
        return is_late or not is_plain or len(values) < _SURE_RUN or values[1] - values[0] != 1
    is_lone_part = column.name in words.DATE_PART and not any(c.name in words.TIME for c in columns)
    return (is_late or is_lone_part) and not (np.diff(values) >= 0).all()


def _doubt(
    variables: list[Column], labels: list[Column], names: list[str], options: Options, notes: Notes
) -> None:
    if not variables:
        return
    is_key = len(labels) == 1 and labels[0].place < variables[0].place
    suspects = suspected(variables, names, has_key=is_key and _distinct_share(labels[0]) == 1)
    for reason in dict.fromkeys(suspects.values()):
        if options.label is not False or reason == codes.CLASSES:
            group = [column for column in suspects if suspects[column] == reason]
            notes.add(SUSPECT, "label", names=_called(group), reason=reason)
    unnamed = [column for column in variables if not column.name]
    if any(names) and 0 < len(unnamed) < len(variables) and options.header == AUTO:
        notes.add(_UNNAMED, "header", names=_called(unnamed))
    is_bare = not any(names) and len(variables[0].kinds) >= _SURE_RUN
    if is_bare and np.mean([column.kinds < NUMBER for column in variables]) > 1 / 3:
        notes.add(_SPARSE, "range")


def distinct(names: list[str], notes: Notes) -> list[str]:
    """Number the repeats of a name."""
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        new = name
        while seen[name] > 1 and (new := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        result.append(new)
    if renamed := [new for new in result if new not in taken]:
        is_in_panes = len(taken) > 1 and names[: len(taken)] * (len(names) // len(taken)) == names
        notes.add(
            *((_IN_PANES, "columns") if is_in_panes else (_RENAMED, "")), names=named(renamed)
        )
    return result


def select(keys: object, names: list[str], left: int = 0, option: str = "columns") -> list[int]:
    """Return the places of the columns that the user asked for, each once."""
    listed = keys if isinstance(keys, list) else [keys]
    return list(dict.fromkeys(j for key in listed for j in _locate(key, names, option, left)))


def _locate(key: object, names: list[str], option: str, left: int) -> list[int]:
    """Find a column by name, letter or number from 1, a run such as "B:E", or a list "A,C"."""
    text, first, last = str(key).strip(), -1, -1
    if text in names and not (isinstance(key, int) and key <= len(names) + left):
        return [names.index(text)]
    if len(parts := re.split("[,，]", text)) > 1:
        return [j for part in parts for j in _locate(part, names, option, left)]
    if text.count(":") == 1:
        first, last = (_locate(end, names, option, left)[0] for end in text.split(":"))
    elif re.fullmatch(r"\d+|[A-Z]{1,3}", text):
        first = last = (int(text) - 1 if text.isdecimal() else column_position(text)) - left
    if 0 <= first <= last < len(names):
        return list(range(first, last + 1))
    known = named(filter(None, names))
    raise refusal(
        f"{option}={key!r} is not a column of the table. Give a column's letter, its number "
        f"counting from 1, or its name: {known.en}.",
        f"{option}={key!r} 不是表格中的列。请给出列的字母、序号（从 1 起）或名称：{known.zh}。",
    )
