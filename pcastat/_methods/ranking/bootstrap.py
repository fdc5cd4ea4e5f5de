"""Ranks under the weights of bootstrap samples.

A sample is held as the number of times that it drew each row, so no row is handled twice. Small
samples are worked on many at a time, and large ones on several threads.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from pcastat._core.arrays import EPSILON, Flags, Floats, Integers, ones_for_zeros
from pcastat._core.components import fit_components
from pcastat._core.conventions import Conventions
from pcastat._core.eigenpairs import leading_eigenpairs, load_lapack
from pcastat._core.parallel import spans, workers_for
from pcastat._core.robust import percentiles
from pcastat._core.scaling import Names, standardized
from pcastat._core.signs import column_signs
from pcastat._document.progress import progress
from pcastat._errors import PcastatError
from pcastat._methods.ranking import ranges
from pcastat._methods.ranking.comparison import Contest
from pcastat._methods.ranking.orientation import sums_to_zero, tied_with_next
from pcastat._methods.ranking.recipes import Recipe, component_weights, scoring_of
from pcastat._methods.ranking.scores import Scores, with_tolerance
from pcastat._methods.scaling import Scale
from pcastat._phrase import Phrase

# An eigenvalue of a cross product is accurate down to this share of the total.
_TRUSTED_SHARE = 1e-5
_FLAT = 1e4 * EPSILON
_BATCH_CELLS = 2**16
_BATCHES_A_ROUND = 48
_MOST_REDRAWS = 100

_Scorer = Callable[[Floats], Scores]
"""Takes each sample's counts to its scores of all the rows: NaN if it has nothing to rank by."""


def bootstrap_ranks(contest: Contest, n_boot: int, seed: int) -> Integers:
    """Return the entrants' ranks, with one column for each sample."""
    generator = np.random.default_rng(seed)
    height, width = contest.turned.shape
    batch, entrants = max(_BATCH_CELLS // (height * width), 1), len(contest.ranks)
    # Drawn in order of rank, a seed's samples are the same for any order of the rows.
    draw = partial(_counts, contest, np.argsort(contest.ranks, kind="stable"), generator)

    def rank(counts: Floats) -> Integers:
        scores = score(counts)
        return np.where(np.isnan(scores.values[:, :1]), 0, contest.ranked(scores))

    ranks = np.zeros((n_boot, entrants), dtype=np.min_scalar_type(entrants))
    load_lapack(width)
    with workers_for(height * width * n_boot) as workers:
        score = _scorer(contest, workers.size)
        for where in progress(spans(n_boot, batch * _BATCHES_A_ROUND), "Bootstrap"):
            # A sample of one row repeated ranks nothing, and is drawn again.
            for _ in range(_MOST_REDRAWS):
                blank = where.start + np.flatnonzero(ranks[where, 0] == 0)
                if not len(blank):
                    break
                batches = [draw(len(blank[part])) for part in spans(len(blank), batch)]
                ranks[blank] = np.vstack(workers.each(rank, batches))
            else:
                raise PcastatError(
                    Phrase(
                        "Samples of these rows have no spread to rank by. Add rows.",
                        "从这些行抽出的样本没有差异，无法排名。请增加样本。",
                    )
                )
    return np.ascontiguousarray(ranks.T)


def _counts(contest: Contest, order: Integers, generator: np.random.Generator, size: int) -> Floats:
    """Draw samples. A panel's units are drawn whole, as a unit's rows are not independent."""
    panel, weights, entrants = contest.rows.panel, contest.rows.weights, len(order)
    counts = np.empty((size, entrants))
    if panel is None and weights is not None:
        cases = max(round(weights.sum()), 2)
        counts[:, order] = generator.multinomial(cases, weights[order] / weights.sum(), size)
        return counts
    picks = generator.integers(entrants, size=(size, entrants))
    picks += entrants * np.arange(size)[:, None]
    counts[:, order] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    if panel is None:
        return counts
    return counts[:, panel.unit_of_row] * (1.0 if weights is None else weights)


def _scorer(contest: Contest, threads: int) -> _Scorer:
    spec, state = contest.spec, contest.state
    if state.ranges is not None:
        scaled, rule = state.ranges.scaled(contest.turned), contest.weight_rule(spec.recipe)
        origins = state.ranges.lowest / state.ranges.spans
        return partial(_by_ranges, scaled, origins, spec.recipe, rule)
    assert state.components is not None
    fit, count = contest.fit, len(state.components.weights)
    scale = np.full(len(fit.axes), fit.total) if fit.scale is None else fit.scale
    scaled = np.ascontiguousarray(standardized(contest.turned, fit.center, scale))
    options = spec.parts(), count, spec.scale, state.variables.names, threads

    def score(counts: Floats) -> Scores:
        weights = resampled_weights(scaled, counts, *options)
        weights[~weights.any(axis=1)] = np.nan
        return with_tolerance(weights @ scaled.T, weights, fit.center / scale)

    return score


def _by_ranges(
    scaled: Floats, origins: Floats, recipe: str, rule: ranges.WeightRule | Floats, counts: Floats
) -> Scores:
    """Let each sample set the weights and the ranges. The best and worst points stay as they are.

    Rows beyond a sample's own best point would otherwise lose by being better.
    """
    drawn, drawn_counts = _drawn(scaled, counts)
    is_drawn = drawn_counts[:, :, None] > 0
    lowest = np.where(is_drawn, drawn, 1.0).min(axis=1, keepdims=True)
    samples = (drawn - lowest) * is_drawn
    widths = samples.max(axis=1)
    widths[widths <= _FLAT] = np.inf
    entropies = np.zeros(widths.shape)
    if isinstance(rule, str) and rule == "entropy":
        entropies = ranges.entropies(samples / widths[:, None, :], drawn_counts)
    weights = ranges.weights_by(rule, entropies, widths)
    weights[~weights.any(axis=1)] = np.nan
    values = ranges.range_values(recipe, scaled, weights, widths)
    return with_tolerance(values, weights / widths, origins)


def _drawn(scaled: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Leave out the rows that no sample drew: over a third of them, for a single sample."""
    is_drawn = counts.any(axis=0)
    return scaled[is_drawn], counts[:, is_drawn]


def resampled_weights(
    scaled: Floats,
    counts: Floats,
    recipe: Recipe,
    count: int,
    scale: Scale,
    names: Names,
    threads: int = 1,
) -> Floats:
    """Rescale, decompose and weight each sample, giving weights on the `scaled` rows.

    An indicator with no spread in a sample gets no weight. A sample with none at all gives zeros.
    """
    factors = _factors(scaled, counts)
    spreads = _spreads(factors, scaled, counts, scale)
    weights, doubtful = np.zeros(spreads.shape), np.ones(len(counts), dtype=bool)
    if factors.shape[2] <= 2 * factors.shape[1] and recipe.rotation == "none":
        covariances = factors.transpose(0, 2, 1) @ factors
        covariances /= spreads[:, :, None] * spreads[:, None, :]
        weights, doubtful = _at_once(covariances, recipe, count, threads)
    for i in np.flatnonzero(doubtful):
        sample, times = _drawn(scaled, counts[i : i + 1])
        weights[i] = _alone(sample / spreads[i], times[0], recipe, count, names)
    rescaled: Floats = weights / spreads
    return rescaled


def _factors(scaled: Floats, counts: Floats) -> Floats:
    """Return a matrix for each sample whose cross product is its covariance matrix."""
    rows, counts = _drawn(scaled, counts)
    sizes = counts.sum(axis=1, keepdims=True)
    means = (counts @ rows / sizes)[:, None, :]
    factors: Floats = np.subtract(rows, means, out=rows[None] if len(counts) == 1 else None)
    factors *= np.sqrt(counts / np.maximum(sizes - 1, EPSILON))[:, :, None]
    return factors


def _spreads(factors: Floats, rows: Floats, counts: Floats, scale: Scale) -> Floats:
    """Return each sample's divisors: infinite for an indicator that has no spread."""
    if not scale:
        return np.ones((len(counts), rows.shape[1]))
    if scale == "robust":
        quartiles = (percentiles(rows[c > 0], [25, 75], weights=c[c > 0]) for c in counts)
        spreads = np.array([upper - lower for lower, upper in quartiles])
    else:
        spreads = np.sqrt(np.einsum("sij,sij->sj", factors, factors))
    return np.where(spreads > _FLAT, spreads, np.inf)


def _at_once(covariances: Floats, recipe: Recipe, count: int, threads: int) -> tuple[Floats, Flags]:
    """Return the weights, and flag the samples that need the tie rule or more accuracy."""
    size, width, _ = covariances.shape
    variances, axes = leading_eigenpairs(covariances, count + 1, threads)
    variances, axes = np.maximum(variances, 0.0), axes[:, :, :count]
    shares = variances[:, :count] / ones_for_zeros(np.einsum("sjj->s", covariances))[:, None]
    doubtful = (shares[:, -1] < _TRUSTED_SHARE) | (variances[:, 0] < _FLAT)
    if recipe.signs == "sum":
        tied = tied_with_next(np.sqrt(variances))
        doubtful |= tied.any(axis=1) | sums_to_zero(axes).any(axis=1)
    signs = column_signs(axes.transpose(1, 0, 2).reshape(width, -1), recipe.signs)
    weights = component_weights(ones_for_zeros(shares), recipe) * signs.reshape(size, count)
    if recipe.scores == "unit":
        weights /= ones_for_zeros(np.sqrt(variances[:, :count]))
    return (axes @ weights[:, :, None])[:, :, 0], doubtful


def _alone(sample: Floats, times: Floats, recipe: Recipe, count: int, names: Names) -> Floats:
    if len(sample) < 2 or times.sum() <= 1:
        return np.zeros(sample.shape[1])
    fit = fit_components(sample, Conventions(), weights=times)
    if not fit.rank:
        return np.zeros(sample.shape[1])
    return scoring_of(fit, sample, recipe, min(count, fit.rank), names, times).indicator_weights
