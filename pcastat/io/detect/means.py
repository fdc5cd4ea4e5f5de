"""Rows that are the means of groups, as under each set of replicates, found under any name."""

import numpy as np

from pcastat._core.arrays import Floats
from pcastat.io._grid import Indices
from pcastat.io.detect.sums import (
    LONGEST_RUN,
    MOST_STATISTICS,
    NO_COINCIDENCE,
    coincidence,
    last_places,
    tally,
)

_SEARCHED_COLUMNS = 20


class GroupMeans:
    """Follows a table from mean to mean. One whose first groups have none is not searched."""

    def __init__(self, start: Floats) -> None:
        self._rest = start[:0], np.empty(0, np.intp)
        """The values and the places of the rows whose group may go on in the next block."""
        self.leads = next((leads for leads in (False, True) if _is_grouped(start, leads)), None)
        """Whether the means stand above their groups, or None if there are none."""

    def feed(self, values: Floats, places: Indices, *, is_last: bool) -> dict[int, float]:
        """Return the places of means and spreads, each with the chance that it is a coincidence."""
        if self.leads is None:
            return {}
        values, places = np.r_[self._rest[0], values], np.r_[self._rest[1], places]
        at, found = 0, dict[int, float]()
        while at < len(values) - (0 if is_last else LONGEST_RUN + MOST_STATISTICS):
            summaries, length = _next_group(values[at:], self.leads)
            if not summaries and at >= len(values) - MOST_STATISTICS:
                summaries = {0: 1.0}  # After the last group comes a summary of them all.
            found |= {int(places[at + row]): chance for row, chance in summaries.items()}
            at += length
        self._rest = values[at:], places[at:]
        return found


def _is_grouped(values: Floats, leads: bool) -> bool:
    """Say whether the table starts with two or more groups whose means chance does not explain."""
    at, chances = 0, list[float]()
    while len(chances) < 10 and (group := _next_group(values[at:], leads))[0]:
        at, chances = at + group[1], [*chances, next(iter(group[0].values()))]
    return len(chances) > 1 and bool(np.prod(sorted(chances)[1:]) < np.sqrt(NO_COINCIDENCE))


def _next_group(values: Floats, leads: bool) -> tuple[dict[int, float], int]:
    """Return the summaries of the group that starts here and its length, or else one plain row."""
    window = values[: LONGEST_RUN + 1, :_SEARCHED_COLUMNS]
    members, rows = (window[1:], window[:1]) if leads else (window[:-1], window[1:])
    misses = np.abs(np.nancumsum(members, axis=0) / np.cumsum(members == members, axis=0) - rows)
    is_mean = ~(misses > 0.51 * last_places(rows)).any(axis=1) & np.isfinite(misses).any(axis=1)
    if not is_mean[1:].any():
        return {}, 1
    size = int(is_mean[1:].argmax()) + 2
    group, first = tally(values[leads : leads + size]), 0 if leads else size
    # Each row of the group was one more try.
    found = {first: min(size * coincidence(values[first], group), 1)}
    for row in range(0 if leads else len(values))[size + 1 : size + MOST_STATISTICS]:
        if (chance := coincidence(values[row], group)) == 1:
            break
        found[row] = chance
    return found, size + len(found)
