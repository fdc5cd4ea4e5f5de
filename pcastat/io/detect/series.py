"""Runs of numbers that count or date things, and do not measure them."""

import numpy as np

from pcastat._core.arrays import Floats

# A short run of 1, 2, 3, ... is too easily a measurement, and a long one never is.
TELLING_RUN, LONG_RUN = 6, 20


def are_whole(values: Floats) -> bool:
    return bool(values.size and np.isfinite(values).all() and (np.trunc(values) == values).all())


def are_exact_integers(values: Floats) -> bool:
    """Say whether values are whole, and short enough for a float to have kept every digit."""
    return are_whole(values) and bool(np.abs(values).max() < 1e15)


def are_ids(values: Floats) -> bool:
    return are_whole(values) and len(np.unique(values)) == len(values)


def are_years(values: Floats) -> bool:
    return are_whole(values) and bool(values.min() >= 1800 and values.max() <= 2100)


def are_rescaled(values: Floats, others: Floats) -> bool:
    """Say whether values are a linear function of the others, but for rounding."""
    present = ~np.isnan(values + others)
    a, b = (v[present] - v[present].sum() / max(present.sum(), 1) for v in (values, others))
    return bool(len(a) > 2 and (a @ b) ** 2 > 0.9998 * (a @ a) * (b @ b))


def is_even(values: Floats, slack: float = 1e-9) -> bool:
    """Say whether values rise or fall in equal steps."""
    steps = np.diff(values)
    return bool(len(steps) and np.ptp(steps) < slack * abs(steps[0]))


def is_serial(values: Floats) -> bool:
    """Say whether values are 1, 2, 3, ... or 0, 1, 2, ..."""
    return bool(len(values) > 1 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def is_monotonic(values: Floats) -> bool:
    return bool(abs(np.sign(np.diff(values)).sum()) == len(values) - 1)


def never_skips(values: Floats) -> bool:
    """Say whether values only stay or go on by 1."""
    return bool(np.isin(np.diff(values), (0, 1)).all())


def goes_on(values: Floats) -> bool:
    """Say whether values stay, go on by 1 or start again, as months and days do."""
    steps = np.diff(values)
    return bool(((steps == 0) | (steps == 1) | (values[1:] == values.min())).all())


def run_keys(values: Floats) -> Floats:
    """Return the number of each run of equal values, or nothing if a number comes back later."""
    keys: Floats = values[np.diff(values, prepend=np.nan) != 0]
    return keys if are_ids(keys) else keys[:0]


def count_up(keys: Floats) -> bool:
    """Recognise a count with gaps in it. A sorted count of events would start at 0."""
    return len(keys) >= LONG_RUN and keys.min() > 0 and np.isin(np.diff(keys), (1, 2)).mean() > 0.7


def stand_apart(values: Floats, others: Floats, share: float = 0.5) -> bool:
    """Say whether, in over a share of its columns, a row is of another size than all the others."""
    low, high = np.fmin.reduce(np.abs(others)), np.fmax.reduce(np.abs(others))
    return bool(np.mean((np.abs(values) < low / 3) | (np.abs(values) > high * 3)) > share)
