"""Whether computed numbers are the reported ones, and how much a candidate accounts for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pcastat._core.arrays import EPSILON, Flags, Floats, Integers, column_norms, ones_for_zeros
from pcastat._crosscheck.conventions import Traits
from pcastat._crosscheck.parse.claims import Claim
from pcastat._crosscheck.search.readings import Reading, Readings
from pcastat._crosscheck.terms import Definitions

T = TypeVar("T")
# What a cell loses of its worth of 1 if it is far off. Over half the cells must then be near.
_FAR, _NEAR = 1.9, 0.3
_SPREAD = 3


class _Precision(NamedTuple):
    """What another program's arithmetic may lose, as shares of a figure's magnitude."""

    of_figure: float
    least: float
    per_condition: float
    most: float


# Figures printed to this share of their size show the error of the arithmetic too.
_UNROUNDED = 5e-13
_DOUBLE = _Precision(16 * EPSILON, 1e-11, 16 * EPSILON, 1e-7)
_SINGLE = _Precision(2.0**-22, 2.0**-19, 2.0**-21, 1e-3)


def room_for(reading: Reading, conditions: Floats | float = 1.0) -> Floats:
    """Return how far each cell may be from the truth: its rounding, or floating-point error.

    `conditions` say how much each column magnifies that error. They are infinite for a component
    without variance, whose figures are nothing but error.
    """
    precision = _SINGLE if reading.figure.single else _DOUBLE
    size = float(reading.sizes.max()) or 1.0
    tolerance = reading.figure.tolerance
    unrounded = reading.figure.single or tolerance[0] <= _UNROUNDED * reading.sizes
    least = precision.least * unrounded
    shares = np.minimum(least + precision.per_condition * conditions, precision.most)
    arithmetic = shares * np.where(np.isinf(conditions), size, reading.sizes)
    # Most figures have one tolerance, which need not be spread over memory.
    rounding = tolerance[:1] if tolerance.strides[0] == 0 else tolerance
    room = np.maximum(rounding + precision.of_figure * size, arithmetic)
    return room if room.shape == tolerance.shape else np.broadcast_to(room, tolerance.shape)


def worths(reading: Reading, computed: Floats, room: Floats, reach: Any = 0.0) -> Any:
    """Return how much of its claim each of a stack of computed figures accounts for.

    A cell within its room is worth 1. One that is only within `reach`, as after another stopping
    rule, is worth less the further off it is, and any other counts against the figure.
    """
    errors = np.abs(computed - reading.figure.values)
    losses = np.where(errors <= room, 0.0, _FAR)
    if np.any(reach):
        near = _NEAR + 0.02 * np.log(np.clip(errors / room, 1.0, 1e9))
        losses = np.where((errors > room) & (errors <= room + reach), near, losses)
    lost = np.add.reduce(losses, axis=(-2, -1), where=np.isfinite(room))
    return reading.claim.size * (1 - lost / max(reading.shown, 1))


def agreement(values: Floats, computed: Floats) -> Any:
    """Return a number for each column that is negative where its sign should be reversed."""
    # The smaller of two sizes keeps one wild cell from outvoting the rest.
    votes = np.copysign(np.fmin(np.abs(values), np.abs(computed)), computed * values)
    return np.add.reduce(votes, axis=-2, where=np.isfinite(computed))


def signs_of(agreements: Floats) -> Floats:
    return np.where(agreements < 0, -1.0, 1.0)


def shared_signs(count: int, agreements: Iterable[Floats]) -> Floats:
    """Return one sign for each component. Where two figures disagree, the first decides."""
    votes = np.zeros(count)
    for found in agreements:
        votes[: len(found)] += np.where(votes[: len(found)] == 0, found, 0.0)
    return signs_of(votes)


def cosines(values: Floats, computed: Floats) -> Floats:
    """Return how nearly parallel each reported column is to each computed one."""
    computed = np.where(np.isfinite(computed), computed, 0.0)
    lengths = np.outer(column_norms(values), column_norms(computed))
    return np.asarray(np.abs(values.T @ computed) / ones_for_zeros(lengths))


def pairing(closeness: Floats) -> Integers:
    """Give each reported column a computed one of its own, the closest first."""
    chosen: Integers = closeness.argmax(axis=1)
    if len(set(chosen.tolist())) == len(chosen):
        return chosen
    left = np.fmax(closeness, 0.0)
    for _ in range(len(chosen)):
        row, column = divmod(int(left.argmax()), left.shape[1])
        chosen[row] = column
        left[row], left[:, column] = -1.0, -1.0
    return chosen


class Leeway(NamedTuple):
    """How far an iteration may leave a standardised loading from the solution."""

    reach: float = 0.0
    """Under another stopping rule. A figure this near is recognised, but does not match."""
    allowance: float = 0.0
    """Under an optimiser's tolerance, if several cells bear that out."""
    lone: float = 0.0
    """If a single cell shows it."""
    is_scatter: bool = False
    """Whether it was measured on paths that differ by rounding error alone."""


@dataclass(frozen=True, eq=False)
class Finding:
    """One figure beside what a candidate gives for it."""

    reading: Reading
    kind: str
    computed: Floats
    room: Floats
    code: Callable[[str], list[str]]
    """Takes a name, and returns the lines that assign the figure to it."""
    traits: Traits = Traits()  # noqa: RUF009
    unit: Floats | float = 0.0
    """How much the figure moves with a standardised loading."""
    reach: float = 0.0
    whole: Callable[[], Finding] | None = None
    """Judges all the rows, where only the first have been."""
    plain_room: Floats | None = None
    """The room before an allowance widened it."""

    @cached_property
    def differs(self) -> Flags:
        errors = self.computed - self.reading.figure.values
        differs: Flags = ~(np.abs(errors, out=errors) <= self.room)
        return differs & np.isfinite(self.room) if differs.any() else differs

    @cached_property
    def wrong(self) -> int:
        return int(np.count_nonzero(self.differs))

    @cached_property
    def worth(self) -> float:
        if not self.wrong or (self.differs.size > 10_000 and not self.whole):
            return self.reading.claim.size - _FAR * self.wrong
        return float(worths(self.reading, self.computed, self.room, self.reach * self.unit))

    @property
    def excused(self) -> Flags:
        """The cells that fit only with the allowance."""
        if self.plain_room is None:
            return np.zeros_like(self.differs)
        return replace(self, room=self.plain_room).differs & ~self.differs

    @property
    def excess(self) -> Floats:
        """How far each cell that differs is beyond its room, in standardised loadings."""
        beyond = np.abs(self.computed - self.reading.figure.values) - self.room
        return np.asarray(np.nan_to_num((beyond / self.unit)[self.differs], nan=np.inf))


@dataclass(frozen=True, eq=False)
class Part:
    """The findings of one analysis, which share its conventions and the terms of its code."""

    traits: Traits
    findings: list[Finding]
    definitions: Callable[[], Definitions]
    later: Callable[[], Traits] = Traits
    """Traits that have no part in the search, and cost time to find."""
    leeway: Leeway = Leeway()  # noqa: RUF009

    def excused(self) -> Part:
        """Allow for an optimiser that stopped short, as far as the figures bear that out.

        An early stop moves many cells, and a slip of the hand moves one. So the worst cell may
        exceed its rounding by a few times what the next one does. A lone cell may exceed it only
        by the optimiser's tolerance, and by a tenth of its last digit.
        """
        wrong = [found for found in self.findings if found.wrong]
        if not wrong or not self.leeway.allowance:
            return self
        beyond = np.sort(np.concatenate([found.excess for found in wrong]))
        digit = min(float(np.min((2 * f.room / f.unit)[f.differs])) for f in wrong)
        allowed = min(self.leeway.lone, digit / 10)
        if len(beyond) > 1:
            spread = beyond[-2] * (_SPREAD if len(beyond) < 5 else 2)
            allowed = float(min(max(allowed, spread), self.leeway.allowance))
        if beyond[0] > allowed:
            return self
        widened = [_widened(found, allowed) for found in self.findings]
        return replace(self, findings=widened, traits=self.traits._replace(allowance=allowed))


def _widened(found: Finding, allowed: float) -> Finding:
    rest = found.whole
    whole = None if rest is None else lambda: _widened(rest(), allowed)
    return replace(
        found, room=found.room + allowed * found.unit, whole=whole, plain_room=found.room
    )


def disjoint(items: Iterable[T], measure: Callable[[T], tuple[Claim, float]]) -> list[T]:
    """Choose among claims that cut a table in different ways: the worthiest first."""
    listed, kept, taken = list(items), set(), 0
    for i in sorted(range(len(listed)), key=lambda i: -measure(listed[i])[1]):
        cells = measure(listed[i])[0].cells
        if not cells & taken:
            kept.add(i)
            taken |= cells
    return [item for i, item in enumerate(listed) if i in kept]


@dataclass(frozen=True, eq=False)
class Account:
    """A candidate: what was done to the data, and the analyses that explain some of the claims."""

    base: Traits
    parts: Sequence[Part] = ()

    def plus(self, parts: Sequence[Part]) -> Account:
        """Add parts. Where two explain the same numbers, the better finding stays."""
        every = [*self.parts, *parts]
        findings = (found for part in every for found in part.findings)
        kept = set(disjoint(findings, lambda found: (found.reading.claim, found.worth)))
        left = (replace(part, findings=[f for f in part.findings if f in kept]) for part in every)
        return Account(self.base, [part for part in left if part.findings])

    def left(self, read: Readings) -> Readings:
        """Return the claims that have cells which are not yet reproduced."""
        done = union(found.reading.claim for found in self.findings if not found.wrong)
        return {claim: every for claim, every in read.items() if claim.cells & ~done and every}

    def finished(self) -> Account:
        """Judge every row."""
        each = ((part, [f.whole() if f.whole else f for f in part.findings]) for part in self.parts)
        return Account(self.base, [replace(part, findings=whole) for part, whole in each])

    @cached_property
    def findings(self) -> list[Finding]:
        return [found for part in self.parts for found in part.findings]

    @cached_property
    def worth(self) -> float:
        return round(sum(found.worth for found in self.findings), 6)

    @cached_property
    def wrong(self) -> int:
        return sum(found.wrong for found in self.findings)

    @cached_property
    def cells(self) -> int:
        """The bits of the numbers that were compared."""
        return union(found.reading.claim for found in self.findings)

    @cached_property
    def traits(self) -> Traits:
        """A later analysis has the last word, and the first figure of a kind names its form."""
        traits = self.base
        for part in reversed(self.parts):
            traits = traits.filled(part.traits)
            for found in part.findings:
                traits = traits.filled(found.traits)
        turned = [f for f in self.findings if f.reading.transposed and f.traits.transposed_figures]
        names = tuple(found.reading.claim.name or found.kind for found in turned)
        return traits._replace(transposed_figures=names) if names else traits

    @cached_property
    def cost(self) -> float:
        return self.traits.cost


def union(claims: Iterable[Claim]) -> int:
    return reduce(or_, (claim.cells for claim in claims), 0)


def worthiest(accounts: Sequence[Account], most: int = 60) -> list[Account]:
    """Return the accounts that explain the most, the simplest first."""
    top = max((account.worth for account in accounts), default=0)
    return sorted((a for a in accounts if a.worth == top), key=lambda a: a.cost)[:most]
