"""The arithmetic by which a row proves to be a sum or a statistic of other rows."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Literal, NamedTuple

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._document.phrase import Phrase
from pcastat.io.detect import words

Proof = Literal["proven", "likely", "unnamed", "possible"] | None
"""A second likely sum proves the first, and the table's end proves an unnamed statistic."""

STATISTICS = [words.MEAN, *[words.SPREAD] * 4, words.HIGH, words.LOW]
"""The names of a mean, two variances, two deviations, a maximum and a minimum."""
SLACK = 0.002
"""Published totals are often those of the unrounded figures."""
NO_COINCIDENCE, _ODD, RARE = 1e-7, 1e-4, 3e-3
_EXACT, _MOST_COLUMNS, LONGEST_RUN, _MOST_ABOVE, MOST_STATISTICS = 1e-8, 0.8, 199, 6, 4
_NEAR_HALF, _LEAST_PERIOD = 0.01, 10


class Row(NamedTuple):
    place: int
    line: Phrase
    values: Floats
    tag: str
    """Its label without spaces, if that could name a summary."""


class Group(NamedTuple):
    """Some rows, summed up by column."""

    present: Floats
    total: Floats
    squares: Floats
    low: Floats
    high: Floats

    def plus(self, other: "Group") -> "Group":
        sums = self.present + other.present, self.total + other.total, self.squares + other.squares
        return Group(*sums, np.fmin(self.low, other.low), np.fmax(self.high, other.high))


def tally(values: Floats) -> Group:
    low, high = (f.reduce(values, initial=np.nan) for f in (np.fmin, np.fmax))
    total, present = values.sum(axis=0), np.full(values.shape[1], float(len(values)))
    if np.isnan(total).any():
        gaps = np.isnan(values)
        values, present = np.where(gaps, 0, values), present - gaps.sum(axis=0)
        total = values.sum(axis=0)
    return Group(present, total, np.einsum("ij,ij->j", values, values), low, high)


def last_places(values: Floats) -> Floats:
    """Return the unit of each value's last decimal."""
    units = 10.0 ** -np.arange(11)
    counts = values[..., None] / units
    is_whole = np.abs(counts - counts.round()) <= 1e-13 * np.abs(counts)
    is_whole[..., -1] = True
    return np.asarray(units[is_whole.argmax(axis=-1)])


def _agreement(values: Floats, expected: Floats, units: Floats) -> tuple[np.ndarray, Floats]:
    """Return where values agree with those expected, and in what share of the columns."""
    misses = np.abs(values - expected)
    compared = np.isfinite(misses) & ((values != 0) | (expected != 0))
    agrees = compared & (misses <= SLACK * np.abs(values) + np.minimum(units, 0.5))
    return agrees, agrees.sum(axis=-1) / np.maximum(compared.sum(axis=-1), 1)


def adds_up(row: Row, group: Group) -> Proof:
    misses = np.abs(row.values - group.total)
    if not (misses <= SLACK * np.abs(row.values) + 0.5).any():
        return None
    units = last_places(row.values)
    agrees, share = _agreement(row.values, np.where(group.present, group.total, np.nan), units)
    least = np.clip(np.isfinite(misses).sum(), 1, 2)
    if row.tag in words.SUM:  # A row of totals adds up the amounts, but not the rates.
        return "proven" if share >= 0.5 and agrees.sum() >= least else None
    # A row may repeat another, and in a straight line through 0 the third is the first two's sum.
    agrees &= (group.total != group.high) & (group.total != group.low)
    count, parts = group.present.max(), group.high / group.total
    is_line = count < 5 and np.ptp(parts) < 1e-3 and parts[0] > 1.1 / count
    if is_line or agrees.sum() < least:
        return None
    # Columns that hold the same figure are one piece of evidence.
    chances = np.fmin(np.maximum(misses, units) / np.abs(row.values), 1)[agrees]
    chance = chances[np.unique(row.values[agrees], return_index=True)[1]].prod()
    if len(chances) > 1 and not (misses > _EXACT * np.abs(row.values)).any():
        # Of positive values, at most one in n is n times the mean.
        chance /= 1 if (group.low < 0).any() else count
        return "proven" if chance < 10 * NO_COINCIDENCE else "likely" if chance < RARE else None
    if chance > NO_COINCIDENCE:
        return None
    # It has to agree to its last digit, but for the rounding of each row.
    rounding = units * np.sqrt(np.maximum(group.present - 2, 0)) + _EXACT * np.abs(row.values)
    if (misses <= rounding).sum() >= _MOST_COLUMNS * np.isfinite(misses).sum():
        return "proven"
    return "possible" if share > 0.3 and (group.low >= 0).any() else None


def _moments(group: Group) -> Floats:
    """Return the mean, two variances and two deviations: of the rows, and of their population."""
    mean = group.total / group.present
    variances = (group.squares - group.total * mean) / (group.present - np.c_[[0, 1]])
    return np.array([mean, *variances, *np.sqrt(np.maximum(variances, 0))])


def is_statistic(row: Row, group: Group) -> Proof:
    """Without the name of a mean, spread or extreme, a row has to be one to its last digit."""
    figures, units = np.r_[_moments(group), [group.high, group.low]], last_places(row.values)
    misses, shares = np.abs(row.values - figures), _agreement(row.values, figures, units)[1]
    chances = np.fmin(np.maximum(misses, units) / (group.high - group.low), 1).prod(axis=1)
    is_named = np.array([row.tag in each for each in STATISTICS])
    if (is_named & (shares >= _MOST_COLUMNS) & (chances < 0.01)).any():
        return "proven"
    if len(row.values) > 1 and group.present.min() > 10 and (row.values == group.present).all():
        return "likely"
    # A design's centre point is a mean too.
    if np.allclose(2 * row.values, group.low + group.high, rtol=SLACK):
        return None
    chance = coincidence(row.values, group)
    return "unnamed" if chance < NO_COINCIDENCE else "possible" if chance < _ODD else None


def coincidence(values: Floats, group: Group) -> float:
    """Return the chance that a row is the group's mean or spread by accident, or else 1."""
    mean, *_, deviation = moments = _moments(group)
    units, variation, error = last_places(values), deviation / mean, deviation / group.present**0.5
    # From 0, the range is the largest value. That of a sum and one of two parts is the other.
    has_range = (np.abs(group.low) > 2 * units) & (group.present > 2)
    width = np.where(has_range, group.high - group.low, np.nan)
    misses = np.abs(values - np.r_[moments, [error, variation, 100 * variation, width]])
    # Only digits far finer than the spread are evidence. Skewed amounts crowd near 0.
    fineness = units / np.where(group.low < 0, deviation, np.minimum(deviation, np.abs(values)))
    chances = np.where((misses <= units) & (fineness < 0.2), 2 * fineness, 1)
    distinct = np.unique(values, return_index=True)[1]
    return float(chances[~(misses > units).any(axis=1)][:, distinct].prod(axis=1).min(initial=1))


def is_extreme(row: Row, others: Floats) -> bool:
    """Recognise the best or the worst point of a short table. Small numbers tie by chance."""
    if not 4 < len(others) < 100 or len(row.values) < 3 or len(np.unique(others)) < 16:
        return False
    extremes = np.fmax.reduce(others).tolist(), np.fmin.reduce(others).tolist()
    return row.values.tolist() in extremes and row.values.tolist() not in others.tolist()


def sum_together(rows: list[Row], whole: Group) -> Iterator[tuple[Proof, Row]]:
    """Yield the first row, or the first few such as regions, if they add up to all the rest."""
    whole = whole._replace(high=np.full_like(whole.high, np.inf))  # That of the rest is unknown.
    positive = list(takewhile(lambda row: not (row.values <= 0).any(), rows))
    for count in range(1, min(max(len(positive), 1), int(whole.present.max()) // 3) + 1):
        total = np.nansum([row.values for row in rows[:count]], axis=0)
        together, rest = rows[0]._replace(values=total, tag=""), whole.total - total
        if adds_up(together, whole._replace(total=rest)) == "proven":
            yield from (("proven", row) for row in rows[:count])
        elif count == 1 and adds_up(together, whole._replace(total=rest / 2)) == "proven":
            yield "possible", rows[0]  # The rest would count everything twice.


def first_head(values: Floats) -> int:
    """Return the first of the top few rows that is the sum of the next two or more, or else 0."""
    for at, row in enumerate(values[:_MOST_ABOVE]):
        misses = np.abs(np.nancumsum(values[at + 1 :], axis=0)[1:] - row)
        # A grand total comes near half of what follows it, so the very first has to be exact.
        if (misses <= (SLACK if at else _EXACT) * np.abs(row)).all(axis=1).any():
            return at
    return 0


def totals_of_periods(values: Floats) -> list[int]:
    """Return a row and its twin one period on, if each is near the sum of its period's other rows.

    A published total is seldom exact, as some units are missing or estimated.
    """

    def are_halves(parts: Floats, wholes: Floats) -> np.ndarray:
        return np.asarray(np.abs(parts / wholes - 0.5) < _NEAR_HALF)

    amounts = np.nan_to_num(values[: 2 * LONGEST_RUN])
    first = amounts[: len(amounts) // 2]
    hits = are_halves(np.maximum.accumulate(first), first.cumsum(axis=0)) & (amounts >= 0).all(0)
    for last, j in np.argwhere(hits[_LEAST_PERIOD - 1 :]).tolist():
        period = last + _LEAST_PERIOD
        one, two = amounts[: 2 * period, j].reshape(2, period)
        at, is_varied = int(one.argmax()), len(np.unique(one)) > period // 2
        if is_varied and two.argmax() == at and are_halves(two[at], two.sum()):
            return [at, at + period]
    return []


def sums_of_runs(values: Floats, before: Floats, probes: list[int]) -> dict[int, Group]:
    """Return the rows that add up a short run just above in three columns, each with its run.

    Among so many runs some come near by chance, so these have to agree exactly.
    """
    if len(probes) < 3:
        return {}
    lead = np.concatenate([before[:, probes[0]], values[:, probes[0]]])
    ends = 3 + np.flatnonzero(lead[3:] > (1 - _EXACT) * (lead[2:-1] + lead[1:-2] + lead[:-3]))
    ends = ends[ends >= len(before)]
    if not len(ends) or not 0 <= lead.min() <= lead.max() < np.inf:
        return {}
    running = np.append(0, lead).cumsum()
    starts = np.searchsorted(running, running[ends] - lead[ends] * (1 + _EXACT))
    if not (np.abs(running[ends] - running[starts] - lead[ends]) < _EXACT * lead[ends]).any():
        return {}
    columns = np.concatenate([before[:, probes].T, values[:, probes].T], axis=1)
    sums = np.c_[np.zeros(len(probes)), np.cumsum(columns, axis=1)]
    misses = np.abs(sums[:, ends] - sums[:, starts] - columns[:, ends])
    hits = (misses < _EXACT * columns[:, ends]).all(axis=0) & (ends - starts <= LONGEST_RUN)
    # Small counts add up by chance, and a column's copy adds nothing to the proof.
    hits &= (columns[1:, ends] != lead[ends]).all(axis=0)
    hits &= (columns[:, ends] % 1 > 0).any(axis=0) | (columns[:, ends].min(axis=0) > 20)
    return {
        end: tally(np.r_[before[len(before) + start :], values[max(start, 0) : end]])
        for start, end in (np.c_[starts[hits], ends[hits]] - len(before)).tolist()
    }
