"""Single rows that hold much of a component's variance."""

from __future__ import annotations

import numpy as np

from pcastat._core.components import Components
from pcastat._core.distributions import beta_tail
from pcastat._document.phrase import Advice, Phrase
from pcastat._methods.pca.state import Scored

_DOMINANT_SHARE, _DOMINANT_CHANCE = 1 / 3, 0.01
_MOST_REMARKS = 3
_DOMINATES = Phrase(
    "Row {row} alone makes up {share:.0%} of the variance of PC{number}.",
    "仅 {row} 这一个样本就占 PC{number} 方差的 {share:.0%}，对该主成分影响很大。",
)
_CHECK = Advice(
    "Check such a row's values, and compare the result without it.",
    "请核对这类样本的数据，并与剔除后的结果比较。",
)


def dominance_remarks(fit: Components, rows: Scored) -> tuple[Phrase, ...]:
    """Point out rows with over a third of a component's variance, if chance cannot explain it."""
    n, scores = fit.n_obs, rows.scores[:, : fit.rank]
    count = scores.shape[1]
    if rows.weights is not None:
        # A row that stands for several observations is judged as one of them.
        scores = scores * np.sqrt(np.minimum(rows.weights, 1))[:, None]
    peaks = np.maximum(scores.max(axis=0), -scores.min(axis=0))
    shares = np.square(peaks / fit.deviations[:count]) / (n - 1)
    remarks = []
    for j in np.flatnonzero(shares > _DOMINANT_SHARE):
        if n > 2 and chance_of_share(float(shares[j]), n) < _DOMINANT_CHANCE / (n * count):
            row = rows.labels[int(np.abs(scores[:, j]).argmax())]
            remarks.append(_DOMINATES.format(row=row, share=shares[j], number=j + 1))
    return (*remarks[:_MOST_REMARKS], _CHECK) if remarks else ()


def chance_of_share(share: float, n: float) -> float:
    """Return the chance that a given one of n normal values holds more of their variance.

    n / (n - 1) times its share is Beta(1/2, n/2 - 1).
    """
    return beta_tail(share * n / (n - 1), 0.5, n / 2 - 1)
