"""Rows that sum up other rows, found by running sums in one pass over a table of any length."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io._grid import Grid, Indices, as_slice
from pcastat.io._notes import Doubt, kept
from pcastat.io.detect import sums, words
from pcastat.io.detect.header import SAMPLE_ROWS
from pcastat.io.detect.means import GroupMeans
from pcastat.io.detect.series import stand_apart
from pcastat.io.detect.sums import SLACK, Group, Row, adds_up, tally

END_ROWS, _LEAST_REACH, _MOST_REACH = 8, 256, 2**15
TOTAL = Doubt(
    "Set aside {rows} as a total, weights or other summary: {text}",
    "已略去合计、权重或统计行（{rows}）：{text}",
)
_MAYBE_TOTAL = kept("may be a summary", "可能是合计或统计行")
_WEIGHTS = kept("adds up to 1 as weights do", "之和为 1，可能是权重")
_STRAY = kept("is an outlier in nearly every column", "几乎在每一列都是异常值")
_OF_PERIOD = kept(
    "is near the sum of the rows around it, as later rows of that name may be",
    "接近相邻各行之和，后面的同名行也可能如此",
)
_EARLIER = Phrase("...", "……")


def _probes(values: Floats) -> list[int]:
    """Return up to three well-filled columns, far apart, by which to look for sums."""
    filled = (np.abs(values) > 0).sum(axis=0)
    best = np.flatnonzero(filled >= np.sort(filled)[-3:].min(initial=len(values))).tolist()
    return sorted({*best[:1], *best[len(best) // 2 :][:1], *best[-1:]})


def _line_at(body: Grid, place: int) -> Phrase:
    """Quote a row of this block or an earlier one."""
    at = int(np.searchsorted(body.places, place))
    return body.line(at) if body.places[at] == place else _EARLIER


class Totals:
    """Judges a table's rows, which may come in any number of blocks.

    A group runs from one total to the next. Its total may stand below it, or above as its head.
    """

    def __init__(self, sample: Grid, columns: Indices) -> None:
        self.aside: dict[int, Phrase] = {}
        self.doubted: dict[int, tuple[Phrase, Phrase]] = {}
        """By their places in the file: the rows as quoted, and what to say of those kept."""
        self._sample, self._columns, width = sample, as_slice(columns), len(columns)
        self._recent, self._probes = np.empty((0, width)), _probes(sample.numbers[:, columns])
        self._nothing = self._earlier = self._below_head = tally(self._recent)
        self._head, self._is_closed = Row(-1, Phrase("", ""), np.full(width, np.nan), ""), True
        self._top, self._twins = list[Row](), list[Row]()
        """The first rows, and those that repeat a group of one."""
        self._held: dict[int, sums.Proof] = {}
        """The rows that the sums leave out, with the proof so far."""
        self._unnamed_sums: dict[int, Phrase] = {}
        self._means: GroupMeans | None = None
        self._recent_places, self._of_periods = np.empty(0, np.intp), list[Row]()

    def feed(self, body: Grid, tags: dict[int, str], *, is_last: bool, is_end: bool) -> None:
        """Take the next rows. With `is_last` no more will come, and `is_end` if the file ends."""
        values, numbers = body.numbers[:, self._columns], range(len(body))

        def row_at(at: int) -> Row:
            return Row(int(body.places[at]), body.line(at), values[at].copy(), tags.get(at, ""))

        if not self._means:
            self._means = GroupMeans(values)
            self._of_periods += map(row_at, sums.totals_of_periods(values[:, self._probes]))
        for place, chance in self._means.feed(values, body.places, is_last=is_last).items():
            self.doubted[place] = _MAYBE_TOTAL, (line := _line_at(body, place))
            self.aside |= {place: line} if chance < sums.RARE else {}
        self._find_heads(body, values)
        runs = sums.sums_of_runs(values, self._recent, self._probes)
        late = numbers[-END_ROWS:] if is_end else range(0)
        at, reach, stops = 0, _LEAST_REACH, sorted({*tags, *runs, *late, len(body)})
        # A grand total, or a few rows in no group, may stand above the first head.
        if not self._top and (at := sums.first_head(values[:, self._probes])):
            for above in range(at):
                self._judge(row_at(above), None, is_late=False)
            self._is_closed = True
        while at < len(body):
            stop = at if self._below_head is self._nothing else stops[bisect_left(stops, at)]
            window, reach = values[at : min(stop, at + reach)], min(8 * reach, _MOST_REACH)
            if plain := len(window) and self._count_plain(window):
                at, self._below_head = at + plain, self._below_head.plus(tally(window[:plain]))
            if plain < len(window) or at == stop < len(body):
                self._judge(row_at(at), runs.get(at), is_late=at in late)
                at, reach = at + 1, _LEAST_REACH
        self._recent = np.vstack([self._recent, values[-SAMPLE_ROWS:]])[-SAMPLE_ROWS:]
        self._recent_places = np.r_[self._recent_places, body.places[-SAMPLE_ROWS:]][-SAMPLE_ROWS:]
        self._top += map(row_at, numbers[: END_ROWS - len(self._top)])
        if is_last:
            self._finish([row_at(at) for at in numbers[::-1][:END_ROWS] if is_end])

    def _find_heads(self, body: Grid, values: Floats) -> None:
        """Set aside the exact sums of short runs just below, whatever the groups above were."""
        # A run may begin in the last block and end in this one.
        seam = np.r_[self._recent, values[:SAMPLE_ROWS]]
        seam_places = np.r_[self._recent_places, body.places[:SAMPLE_ROWS]]
        for rows, places in (seam, seam_places), (values, body.places):
            for end, run in sums.sums_of_runs(rows[::-1], rows[:0], self._probes).items():
                at = len(rows) - 1 - end
                place = int(places[at])
                row = Row(place, _line_at(body, place), rows[at], "")
                if adds_up(row, run) == "proven":
                    self.aside.setdefault(place, row.line)

    def _count_plain(self, window: Floats) -> int:
        """Count the rows before the first at which a sum might come out in two probed columns."""
        if self._is_closed or self._head.place in self._held:
            return 0
        votes = np.zeros(len(window), np.int8)
        for j in self._probes:
            column, head = window[:, j], np.nan_to_num(self._head.values[j])
            column = np.nan_to_num(column) if np.isnan(column.sum()) else column
            # A sum that has outgrown every value cannot come out at one.
            reach = np.abs(column).max() + abs(head) + abs(self._earlier.total[j])
            if self._below_head.total[j] + np.minimum(column, 0).sum() > 2 * reach:
                continue
            running = np.cumsum(column) + self._below_head.total[j]
            hits = np.abs(running - head) < SLACK * abs(head)
            for above in {0, head, head + self._earlier.total[j]}:
                hits |= np.abs(running + above - 2 * column) < SLACK * np.abs(column)
            votes += hits
        return int(np.append(votes >= min(2, len(self._probes)), True).argmax())

    def _group(self) -> Group:
        if self._head.place in self._held:
            return self._below_head
        return self._below_head.plus(tally(self._head.values[None]))

    def _whole(self) -> Group:
        return self._earlier.plus(self._group())

    def _judge(self, row: Row, run: Group | None, *, is_late: bool) -> None:
        """Set a row aside, or else count it in its group or in a new one."""
        if is_named_sum := row.tag in words.SUM:
            self._say(adds_up(self._head, self._below_head), self._head)
        follows_total = self._head.place in self._held
        whole = self._earlier.plus(group := self._group())
        is_all = (follows_total and is_named_sum) or not self._earlier.present.any()
        groups = [whole] if is_all else [group, whole]
        runs = [run] if is_named_sum or follows_total else [run, self._below_head]
        for proof in self._proofs(row, groups, runs, is_late=is_late):
            self._say(proof, row)
            if proof == "proven":
                break
        is_summary = row.tag in words.SUMMARY or row.tag in words.GROUP_MEAN
        if is_summary or row.place in self._held:
            self._is_closed = True
            return
        # In a long group, the head's sum comes out near enough before the last rows are in.
        proof = adds_up(self._head, more := self._below_head.plus(tally(row.values[None])))
        if self._is_closed or is_named_sum or (follows_total and proof not in ("proven", "likely")):
            self._earlier, self._below_head = whole, self._nothing
            self._head, self._is_closed = row, False
        else:
            self._below_head = more
            self._say(proof, self._head)

    def _proofs(
        self, row: Row, groups: list[Group], runs: list[Group | None], *, is_late: bool
    ) -> Iterator[sums.Proof]:
        if row.tag in words.LIKELY_SUMMARY:
            yield "proven" if row.tag in words.TOTAL else "possible"
        yield from (adds_up(row, group) for group in groups + runs if group)
        if is_late or any(row.tag in names for names in sums.STATISTICS):
            yield from (sums.is_statistic(row, group) for group in groups)
        # Among other subtotals, a row that repeats another may be that of a group of one.
        if self._below_head is self._nothing and np.array_equal(row.values, self._head.values):
            self._twins.append(row)
            yield "unnamed" if self._unnamed_sums else None

    def _say(self, proof: sums.Proof, row: Row, doubt: Phrase = _MAYBE_TOTAL) -> None:
        if proof == "proven":
            self.aside[row.place] = row.line
        elif proof:
            self.doubted.setdefault(row.place, (doubt, row.line))
        if proof and proof != "possible":
            self._held.setdefault(row.place, proof)
        if proof in ("proven", "likely") and row.tag not in words.ANY_SUMMARY:
            self._unnamed_sums[row.place] = row.line

    def _finish(self, bottom: list[Row]) -> None:
        """Judge the table's ends, given its last few rows from the end inwards."""
        self._say(adds_up(self._head, self._below_head), self._head)
        if len(self._unnamed_sums) > 1:
            self.aside |= self._unnamed_sums
        if self._top[0].place <= self._sample.places[0]:
            # The mean of all the rows is that of the rest, if the first is their mean.
            first = self._top[0]
            self._say(sums.is_statistic(first._replace(tag=""), self._whole()), first)
            self._judge_end(self._top, self._sample.numbers[1:, self._columns])
        if bottom:
            self._judge_end(bottom, self._recent[:-1])
        doubted = [row for row in bottom[:2] if sums.is_extreme(row, self._recent[:-2])]
        doubted += self._twins if self._unnamed_sums else []
        for row in [*doubted, *self._below_summaries(bottom)]:
            self._say("possible", row)
        for row in self._of_periods:
            self._say("possible", row, _OF_PERIOD)

    def _below_summaries(self, bottom: list[Row]) -> Iterator[Row]:
        """Yield the few rows below a total, or the several below two: they are more statistics."""
        if self._head.place in self.aside or (self._means and self._means.leads is not None):
            return
        are_aside = [row.place in self.aside and row.place > self._top[0].place for row in bottom]
        for at in np.flatnonzero(are_aside):
            if at < sums.MOST_STATISTICS or are_aside[at - 1]:
                yield from bottom[:at]

    def _judge_end(self, end: list[Row], others: Floats) -> None:
        # An unnamed mean with data below it may be a forecast.
        for row in takewhile(lambda row: row.tag or row.place in self._held, end):
            is_sure = row.tag in words.SUMMARY or self._held.get(row.place) == "unnamed"
            self._say("proven" if is_sure else "possible", row)
        if rows := [row for row in end if row.place not in self._held]:
            for proof, row in sums.sum_together(rows, self._whole()):
                self._say(proof, row)
        if len(others) > 3:
            values = end[0].values
            is_apart = (np.abs(values) > 0).sum() > 1 and stand_apart(values, others, 0.7)
            is_one, *are_one = np.abs(np.r_[values.sum(), others.sum(axis=1)] - 1) < SLACK
            if is_one and not any(are_one) and len(values) > 2 and values.min() > 1e-6:
                self._say("proven" if is_apart else "possible", end[0], _WEIGHTS)
            elif is_apart:
                self._say("possible", end[0], _STRAY)
