"""Tables to claims. A table is cut in every way that might make sense, and the data decide."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pcastat._crosscheck.conventions import KINDS, MATRICES, hints_in
from pcastat._crosscheck.parse.figures import Figure, Labels, figure_of, rounding_of
from pcastat._crosscheck.parse.lines import LITERAL_ROW, Line, Word, read_lines
from pcastat._crosscheck.parse.tables import TextTable, read_tables, stem_of
from pcastat._errors import PcastatError
from pcastat._phrase import Phrase, say

MOST_CHARACTERS = 10_000_000
_MOST_TABLES, _MOST_STATED = 200, 2_000
_MOST_STRIPS, _MOST_EXTRAS, _TITLE_LINES = 24, 3, 4
_CONTEXT_WORDS = 12
_Grid = list[list[Word | None]]


@dataclass(frozen=True, eq=False)
class Claim:
    """Numbers that may be one figure. Claims that cut a table differently share `cells`."""

    figure: Figure
    cells: int
    """A bit for each of its numbers, among all that were given."""
    name: str | None = None
    """The keyword under which it was given, which limits what it may be."""
    hints: tuple[str, ...] = ()
    """The kinds of figure that its title or label suggests."""
    context: str = ""
    required: bool = True
    """Whether it is a failure, and no mere gap in what is known, if nothing reproduces it."""
    stated: bool = False
    """Whether it is one number in a sentence, which only the words around it can identify."""

    @property
    def kinds(self) -> set[str]:
        """What its keyword says that it is, or else what its title suggests."""
        return {self.name} if self.name else set(self.hints)

    @cached_property
    def size(self) -> int:
        return self.cells.bit_count()


class Paste(NamedTuple):
    """The claims of a text, and which of its numbers only number rows and columns."""

    claims: list[Claim]
    layout: int
    tables: list[TextTable]
    lines: list[Line]


def mask_of(ids: Iterable[int]) -> int:
    """Return the integer that has these bits."""
    places = np.fromiter(ids, np.intp)
    flags = np.zeros(places.max(initial=0) + 1, dtype=bool)
    flags[places] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def read_text(text: str, name: str, numbers: list[str], variables: Collection[str] = ()) -> Paste:
    """Cut a text into claims, and add its numbers to `numbers`."""
    if len(text) > MOST_CHARACTERS:
        raise PcastatError(
            Phrase(
                f"{name} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
                "Paste the leading rows only, or pass an array or a file.",
                f"{name}= 有 {len(text):,} 个字符，而上限为 {MOST_CHARACTERS:,}。请只粘贴前几行，"
                "或改用文件。",
            )
        )
    try:
        lines = list(read_lines(text, numbers))
        tables = read_tables(lines)
        if len(tables) > _MOST_TABLES:
            raise PcastatError(
                Phrase(
                    f"it has over {_MOST_TABLES} tables. Paste one analysis at a time.",
                    f"其中的表超过 {_MOST_TABLES} 张。请一次只粘贴一个分析的输出。",
                )
            )
        claims = [claim for table in tables for claim in _cuts(table, variables)]
    except PcastatError as error:
        raise PcastatError(
            Phrase(
                f"Cannot read the text of {name}: {error}",
                f"无法读取 {name}= 的文本：{say(error, 'zh')}",
            )
        ) from None
    claims += (claim for line in lines[:_MOST_STATED] for claim in _stated(line))
    if not claims:
        raise PcastatError(
            Phrase(
                f"Found no table of numbers in {name}, which begins {text.strip()[:40]!r}. Paste "
                "the numbers as the program printed them. Print the array in full, if it is cut "
                "short.",
                f"在 {name}= 中找不到数表，其开头为 {text.strip()[:40]!r}。"
                "请按软件的输出原样粘贴；若输出被省略，请完整打印。",
            )
        )
    return Paste(claims, mask_of(i for table in tables for i in table.layout), tables, lines)


def _stated(line: Line) -> Iterator[Claim]:
    """Yield each number that stands by itself, with the words around it and # in its place."""
    for i, word in enumerate(line.words if len(line.cells) < 2 else ()):
        if word.ids and word.value is not None:
            before = line.between(max(i - _CONTEXT_WORDS, 0), i)
            context = f"{before} # {line.between(i + 1, i + 5)}"
            if hints := hints_in(context, stated=True):
                figure = figure_of(np.array([[word.value]]), word.half_unit)
                required = any(KINDS[hint].firm for hint in hints)
                yield Claim(figure, mask_of(word.ids), None, hints, context, required, stated=True)


def _cuts(table: TextTable, variables: Collection[str]) -> Iterator[Claim]:
    """Yield the rows whose labels say what they are, and the cuts of all the other rows."""
    above = [line.text.strip()[:200] for line in reversed(table.above[-_TITLE_LINES:])]
    own = table.above[-1:] if len(table.headings) > 1 else []
    title = next((text for text in above[len(own) :] if hints_in(text)), "")
    is_named = [label not in variables and bool(hints_in(label[:200])) for label in table.labels]
    body = [i for i, named in enumerate(is_named) if not named]
    for i in (i for i, named in enumerate(is_named) if named):
        yield from _row(table, i, table.labels[i], required=True)
    if not body:
        return
    labels = _labels([table.labels[i] for i in body])
    grid = [table.grid[i] for i in body]

    def cut(columns: Sequence[int], context: str, *, required: bool) -> Iterator[Claim]:
        headings = _labels([table.headings[j] for j in columns] if table.headings else [""])
        cells = [[row[j] for j in columns] for row in grid]
        return _claim(table, cells, (labels, headings), context, required)

    groups = _groups(table) if len(body) > 1 or any(table.labels) else [range(table.width)]
    for columns in groups:
        heading = table.headings[columns[0]] if table.headings else ""
        is_own = hints_in(heading) if stem_of(heading, table.headings) is None else ()
        is_titled = len(columns) > 1 or len(groups) == 1 or stem_of(heading, table.headings)
        # SPSS repeats a heading for each stage of its analysis.
        is_repeated = is_own and KINDS[is_own[0]].firm
        for each in [[j] for j in columns] if is_repeated else [columns]:
            yield from cut(each, heading if is_own else title, required=bool(is_own or is_titled))
    if len(groups) > 1 and not any(map(hints_in, table.headings[:30])):
        yield from cut(range(table.width), "", required=False)
    if len(body) > 1 and 1 < table.width <= _MOST_STRIPS:
        for j in (j for columns in groups if len(columns) > 1 for j in columns):
            heading = table.headings[j] if table.headings else ""
            if stem_of(heading, table.headings) is None and not hints_in(heading):
                yield from cut([j], title, required=False)
        for count in () if table.headings else range(2, table.width)[-_MOST_EXTRAS:]:
            yield from cut(range(count), title, required=False)
    is_known = table.labels[body[0]] in variables or any(map(hints_in, table.headings[:9]))
    is_known = is_known or bool({*hints_in(title)} & {*MATRICES, "structure"})
    if 1 < len(body) <= _MOST_STRIPS // 3 and table.width > 1 and not is_known:
        for i in body:
            yield from _row(table, i, "", required=False)
    if table.loose and not labels and all(None not in row for row in grid[:-1]):
        cells: _Grid = [[cell for row in grid for cell in row if cell]]
        yield from _claim(table, cells, (None, None), title, required=False)


def _row(table: TextTable, i: int, context: str, *, required: bool) -> Iterator[Claim]:
    headings = _labels(table.headings or [""])
    return _claim(table, [table.grid[i]], (None, headings), context, required)


def _groups(table: TextTable) -> list[Sequence[int]]:
    """Gather the columns that are headed alike: PC1, PC2 and so on, or "ctr" again and again."""
    if not table.headings:
        return [range(table.width)]
    groups: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for j, heading in enumerate(table.headings):
        stem = stem_of(heading, table.headings[:200])
        groups[(heading, -1) if stem is None else (stem, seen[heading])].append(j)
        seen[heading] += 1
    return list(groups.values())


def _labels(labels: list[str]) -> Labels:
    is_positional = any(re.fullmatch(r"\[.*\]|", label) for label in labels)
    return None if is_positional else tuple(labels)


def _lacks_decimals(cell: Word) -> bool:
    """2.967533e+06 ends at the units too, but it was rounded there."""
    return cell.half_unit == 0.5 and "e" not in cell.text.lower()


def _claim(
    table: TextTable, grid: _Grid, labels: tuple[Labels, Labels], context: str, required: bool
) -> Iterator[Claim]:
    """Yield the claim of some cells, unless all are blank."""
    ids = [i for row in grid for cell in row if cell for i in cell.ids]
    if not ids:
        return
    values = np.array([[cell.value if cell else 0.0 for cell in row] for row in grid])
    half_units = np.array([[cell.half_unit if cell else np.nan for cell in row] for row in grid])
    blanks, first = np.isnan(half_units), np.array([c.half_unit for c in table.grid[0] if c])
    # A number such as 4.4e-16 beside ordinary ones is what arithmetic leaves of a zero.
    noise = 1e-13 * np.nanmax([0.0, *(abs(cell.value or 0.0) for cell in table.grid[0] if cell)])
    half_units[np.abs(values) < noise] = np.maximum(half_units[np.abs(values) < noise], noise)
    hints = hints_in(context)
    whole = np.array([[bool(cell and _lacks_decimals(cell)) for cell in row] for row in grid])
    if table.rows[0].text.startswith(LITERAL_ROW):
        # Neither NumPy's printing nor a typed literal keeps trailing zeros.
        half_units = np.fmin(half_units, rounding_of(values))
    elif whole.all() and hints == ("complexities",):
        # psych rounds them to one decimal, which R drops if it is 0 in every row.
        half_units[:] = 0.05
    elif whole.all() and "u2" in table.headings:
        # So it does with the loadings' two decimals, however many the uniquenesses need.
        half_units[:] = 0.005
    elif whole.any():
        # MATLAB prints an exact zero as 0, and a spreadsheet 2.000 as 2.
        others = (
            half_units[half_units < 0.5].tolist() or first[(first < 0.5) & (first > noise)].tolist()
        )
        half_units[whole] = max(others, default=0.5)
    # A blank hides a loading no larger than the smallest shown.
    cutoff = np.nanmin(np.abs(values) + half_units)
    if np.isinf(values * table.factor).any():
        raise PcastatError(
            Phrase(
                "its common factor puts the numbers out of range. Check the exponent.",
                "公共因子使这些数超出范围。请检查指数。",
            )
        )
    tolerance = np.where(blanks, cutoff, half_units)
    figure = figure_of(values * table.factor, tolerance * table.factor, *labels)
    figure = figure._replace(layout="flat" if 1 in values.shape else "matrix")
    if blanks.any():
        figure = figure._replace(blanks=blanks, loose=table.loose)
    required = required and any(KINDS[hint].firm for hint in hints)
    yield Claim(figure, mask_of(ids), None, hints, context, required)
