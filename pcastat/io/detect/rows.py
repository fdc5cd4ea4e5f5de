"""Which rows below the header are data: not blanks, headings, footnotes, totals or other work."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from pcastat.io._cells import BLANK, ERROR, MISSING, NUMBER, TEXT, is_number
from pcastat.io._grid import INDEX, Grid, Indices, as_bytes
from pcastat.io._notes import Doubt, Findings, Notes, Suspicion, kept, rows_phrase
from pcastat.io._options import Options
from pcastat.io.detect import words
from pcastat.io.detect.gaps import BELOW, NO_NUMBERS, NO_READINGS, Gaps
from pcastat.io.detect.layout import Layout
from pcastat.io.detect.totals import END_ROWS, TOTAL, Totals

_MOST_NOTES = 20
_AGAIN = Doubt("Set aside {rows} as the header again: {text}", "已略去重复的表头（{rows}）：{text}")
_SHORT = kept("ends early, as a wrapped list does", "提前结束，可能是折行数列的末行")
_REMEDIES = {TOTAL.en: "keep", NO_READINGS.en: "missing", _AGAIN.en: "range", BELOW.en: "range"}


class RowScan:
    """Judges the rows of a table in order, alike whether they come at once or in blocks."""

    def __init__(self, layout: Layout, options: Options) -> None:
        self._layout, self._sample, self._keep_all = layout, layout.sample, options.ends_table
        self._amounts, self._found = _amounts(layout), Findings(dict)
        self._gaps = Gaps(layout, self._amounts, self._found, self._keep_all)
        self.totals, self._grades = Totals(layout.sample.grid, self._amounts), set[str]()

    def bodies(self, blocks: Iterable[Grid], notes: Notes, *, is_end: bool) -> Iterator[Grid]:
        """Yield each block's rows of data, with the summaries that `totals` sets aside."""
        bodies, count = filter(len, self._within_table(blocks)), 0
        following = next(bodies, None)
        while body := following:
            following, count = next(bodies, None), count + len(body)
            if len(self._amounts) and not self._keep_all:
                self._find_summaries(body, is_last=not following, is_end=is_end and not following)
            yield body
        self._gaps.close(is_cut_off=not is_end)
        for place, (phrase, line) in self.totals.doubted.items():
            self._found[phrase][place] = line
        for lines in self._found.values():
            for place in lines.keys() & self.totals.aside.keys():
                del lines[place]
        is_bare = not (self._layout.header or self._sample.grid.stated)
        for phrase, lines in [(TOTAL, self.totals.aside), *self._found.items()]:
            remedy = "skip_rows" if isinstance(phrase, Suspicion) else _REMEDIES.get(phrase.en, "")
            if remedy == "skip_rows" and self._layout.first_row in lines and is_bare:
                remedy = "first row"
            # Headings and footnotes are few.
            if phrase == NO_NUMBERS and len(lines) > max(min(_MOST_NOTES, 2 * count), count // 4):
                phrase = Doubt(*phrase)
            if lines:
                notes.add(phrase, remedy, rows=rows_phrase(lines), text=lines[min(lines)])

    def _within_table(self, blocks: Iterable[Grid]) -> Iterator[Grid]:
        layout, names = self._layout, self._layout.names
        years = [j for j, name in enumerate(names[:10]) if re.fullmatch(r"(19|20)\d\d", name)]
        for block in blocks:
            is_below = (block.places >= layout.first_row) & (block.places != layout.directions_row)
            grid = block.padded(len(names))[is_below]
            rows = _with_values(grid, layout)
            body = grid[self._gaps.until_end(grid, rows) if len(self._amounts) else rows]
            if len(years) > 1:
                is_header = (body.numbers[:, years] == [int(names[j]) for j in years]).all(axis=1)
                again, body = body[is_header], body[~is_header]
                self._found[_AGAIN] |= {place: again.line(0) for place in again.places}
            yield body
            if BELOW in self._found:
                return

    @np.errstate(all="ignore")
    def _find_summaries(self, body: Grid, *, is_last: bool, is_end: bool) -> None:
        tags = _tags(body, self._layout)
        # Two neighbours named "average" are of one grade, and no summaries.
        twice = {tag for at, tag in tags.items() if tags.get(at + 1) == tag}
        self._grades |= {tag for tag in twice if tag not in words.TOTAL}
        tags = {at: tag for at, tag in tags.items() if tag not in self._grades}
        if is_end:
            tags = dict.fromkeys(self._oddly_labelled(body), "?") | tags
        self.totals.feed(body, tags, is_last=is_last, is_end=is_end)
        # With no names above them, cells that stop short may not be in columns at all.
        first, last = body.kinds[-1, self._amounts[[0, -1]]]
        if is_end and first >= NUMBER and last <= BLANK and not any(self._layout.names):
            self.totals.doubted.setdefault(body.places[-1], (_SHORT, body.line(-1)))

    def _oddly_labelled(self, body: Grid) -> Iterator[int]:
        """Yield the last rows that have no label, or words under labels that are numbers."""
        sample = self._sample
        keys = sample.keys[: max(3, len(sample.keys) - END_ROWS)]
        for row in range(len(body))[-END_ROWS:]:
            label = body.text(row, sample.key)
            is_word = label[:1].isalpha() and body.kinds[row, sample.key] == TEXT
            is_bare = sample.is_labelled and not label and all(keys)
            if is_bare or (is_word and all(map(is_number, keys))):
                yield row


def _amounts(layout: Layout) -> Indices:
    """Return the columns in which a total would have to add up."""
    sample, codes = layout.sample, (words.IDENTIFIER, words.TIME, words.DATE_PART, words.CLASS)
    columns = [j for j in sample.measured if not any(layout.names[j] in each for each in codes)]
    columns = [j for j in columns if not (sample.is_labelled and j == sample.key)]
    return np.array(columns) if columns else sample.measured


def _with_values(grid: Grid, layout: Layout) -> Indices:
    """Return the rows that hold numbers, or marks for missing ones."""
    kinds, measured = grid.kinds[:, : len(layout.names)], layout.sample.measured
    if grid.stated or not len(measured):
        return np.flatnonzero((kinds > BLANK).any(axis=1) | bool(grid.stated))
    has_values = kinds[:, measured[0] :].max(axis=1) >= NUMBER
    others, key = np.flatnonzero(~has_values), layout.sample.key
    marked = others[np.isin(kinds[np.ix_(others, measured)], (MISSING, ERROR)).mean(axis=1) > 0.5]
    # A rule under the header, as in Markdown, has dashes for a label too.
    has_values[marked] = [key in measured or label != "---" for label in grid[marked].texts(key)]
    return np.flatnonzero(has_values)


def _tags(body: Grid, layout: Layout) -> dict[int, str]:
    """Return the labels that could name a summary, without spaces, by row."""
    worded = np.flatnonzero((body.kinds[:, : len(layout.names)] == TEXT).any(axis=0)).tolist()
    first, tags = layout.sample.measured[0], dict[int, str]()
    # Other cells may stand to the left of the table, and its labels next to its numbers.
    columns = sorted({*worded[: max(1, min(3, first))], *({first - 1} & {*worded})})
    for j in [INDEX] if INDEX in body.written else reversed(columns):
        from pyarrow import compute

        labels = body.strings(j)
        # Most long tables have labels that end in a digit, and the full search is slow.
        codes, ends = as_bytes(labels)
        last = np.append(codes, np.uint8(0))[ends[1:] - 1]
        names = compute.unique(labels.take(np.flatnonzero((last < ord("0")) | (last > ord("9")))))
        bare = compute.replace_substring(names, " ", "")
        hits = compute.match_substring_regex(bare, f"(?i)^(?:{words.ANY_SUMMARY})[:：]?$")
        if hits.true_count:
            rows = np.flatnonzero(compute.is_in(labels, names.filter(hits))).tolist()
            tags |= {row: body.text(row, j).replace(" ", "").rstrip(":：") for row in rows}
    return tags
