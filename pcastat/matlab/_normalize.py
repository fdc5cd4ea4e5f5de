"""normalize."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pcastat._core.arrays import Floats, column_norms, ones_for_zeros
from pcastat._core.blocks import column_extremes
from pcastat._core.robust import median_deviations, percentiles
from pcastat._core.scaling import rounding_only, standardized
from pcastat._core.scatter import scatter
from pcastat._errors import PcastatError
from pcastat._inputs.matrix import as_array, as_vector
from pcastat._inputs.options import as_number
from pcastat.matlab import _keywords
from pcastat.matlab._calling import along, keyword, output_count, outputs
from pcastat.matlab._descriptive import std

_DEFAULT_TYPES: dict[str, Any] = {
    "zscore": "std",
    "norm": 2,
    "scale": "std",
    "range": (0, 1),
    "center": "mean",
    "medianiqr": None,
    "robust": None,
}
_CENTER_AND_SCALE = {
    "std": ("mean", "std"),
    "robust": ("median", "mad"),
    "medianiqr": ("median", "iqr"),
}


def normalize(
    A: Any, *arguments: Any, dim: _keywords.Dim = None, nargout: int | None = 1, **methods: Any
) -> Any:
    """Return N = (A - C) / S for each column, skipping NaN. The outputs are N, C and S.

    The call is normalize(A, dim, method, type), where the method is one of:

    - 'zscore' (default): 'std' (divisor n - 1), or 'robust' (median and median absolute deviation).
    - 'range': onto [0, 1], or a given interval. 'norm': by the 2-norm, or a given p-norm.
    - 'center': by the 'mean', the 'median' or given numbers.
    - 'scale': by 'std', 'mad', 'iqr', the 'first' value or given numbers. It may join 'center'.
    - 'medianiqr': by the median and the interquartile range.

    A constant column has z-scores of NaN, where `zscore` gives zeros.

    >>> normalize([1, 2, 5], "range")
    array([0.  , 0.25, 1.  ])
    """
    count = output_count(nargout, 3)
    words = list(arguments)
    if words and not isinstance(words[0], str):
        dim = words.pop(0)
    if "method" in methods:
        words.insert(0, methods.pop("method"))
    chosen = _read_methods([*words, *(word for pair in methods.items() for word in pair)])
    data = along(A, dim, "A")
    with np.errstate(all="ignore"):
        if "range" in chosen:
            values, center, scale = _onto_range(data.columns, chosen["range"])
        else:
            center, scale = _center_and_scale(data.columns, chosen)
            values = standardized(data.columns, center, scale)
    return outputs((data.restored(values), data.reduced(center), data.reduced(scale)), count)


def _read_methods(words: list[Any]) -> dict[str, Any]:
    """Return each method named, with its type."""
    chosen = {}
    while words:
        method = keyword(words.pop(0), _DEFAULT_TYPES, "a method of normalize")
        chosen[method] = _DEFAULT_TYPES[method]
        if words and chosen[method] is not None and not _joins(method, words[0]):
            chosen[method] = words.pop(0)
    if len(chosen) > 1 and set(chosen) != {"center", "scale"}:
        raise PcastatError("Only 'center' and 'scale' can be combined. Choose one method.")
    return chosen or {"zscore": "std"}


def _joins(method: str, word: object) -> bool:
    partner = {"center": "scale", "scale": "center"}.get(method, "")
    return isinstance(word, str) and len(word) > 0 and partner.startswith(word.lower())


def _center_and_scale(columns: Floats, chosen: dict[str, Any]) -> tuple[Floats, Floats]:
    method = next(iter(chosen))
    if method == "norm":
        return np.zeros(columns.shape[1]), _norms(columns, chosen["norm"])
    if method == "zscore":
        method = keyword(chosen["zscore"], ("std", "robust"), "a type of 'zscore'")
    center, scale = _CENTER_AND_SCALE.get(method, (chosen.get("center", 0), chosen.get("scale", 1)))
    if isinstance(center, str):
        center = keyword(center, ("mean", "median"), "a type of 'center'")
    if isinstance(scale, str):
        scale = keyword(scale, ("std", "mad", "first", "iqr"), "a type of 'scale'")
    figures = _figures(columns, {kind for kind in (center, scale) if isinstance(kind, str)})
    return (
        figures[center] if isinstance(center, str) else _given(center, "center", columns),
        figures[scale] if isinstance(scale, str) else _given(scale, "scale", columns),
    )


def _figures(columns: Floats, wanted: set[str]) -> dict[str, Floats]:
    """Compute the wanted figures of each column, sharing the work between them."""
    figures = {"first": columns[0].copy()}
    if wanted & {"mean", "std"}:
        summary = scatter(columns, diagonal=True)
        mean, deviation = summary.mean, summary.norms / math.sqrt(max(len(columns) - 1, 1))
        if np.isnan(deviation).any():
            deviation, mean = map(np.atleast_1d, std(columns, 0, 1, "omitnan", nargout=2))
        if wanted == {"mean", "std"}:
            deviation[rounding_only(deviation, mean, 1.0, None)] = np.nan
        figures.update(mean=mean, std=deviation)
    if wanted & {"median", "mad", "iqr"}:
        lower, middle, upper = percentiles(columns, [25, 50, 75])
        figures.update(median=middle, iqr=upper - lower)
    if "mad" in wanted:
        figures["mad"] = median_deviations(columns, figures["median"])
    return figures


def _given(value: Any, name: str, columns: Floats) -> Floats:
    numbers, width = as_array(value, name).ravel(), columns.shape[1]
    if len(numbers) not in (1, width):
        raise PcastatError(f"{name} has {len(numbers)} values. Pass one, or {width}.")
    return np.broadcast_to(numbers, width).copy()


def _norms(columns: Floats, power: Any) -> Floats:
    if isinstance(power, str):
        power = math.inf if power.lower() == "inf" else as_number(power, "norm")
    if np.array_equal(power, 2) and np.isfinite(lengths := column_norms(columns)).all():
        return lengths
    sizes = np.abs(columns)
    largest: Floats = np.fmax.reduce(sizes)
    if np.array_equal(power, math.inf):
        return largest
    power = as_number(power, "norm")
    sizes /= ones_for_zeros(largest)
    sizes **= power
    norms: Floats = largest * np.nansum(sizes, axis=0) ** (1 / power)
    return norms


def _onto_range(columns: Floats, interval: Any) -> tuple[Floats, Floats, Floats]:
    """Divide by the range itself, so that each end is met exactly. A constant goes to the lower."""
    lower, upper = as_vector(interval, "range", 2, "end")
    if lower >= upper:
        raise PcastatError(f"range is [{lower:g}, {upper:g}]. Give the lower end first.")
    least, greatest = column_extremes(columns)
    spans = ones_for_zeros(greatest - least)
    values = standardized(columns, least, spans)
    if (lower, upper) != (0, 1):
        values = np.minimum(values * (upper - lower) + lower, upper)
    scale = spans / (upper - lower)
    return values, least - lower * scale, scale
