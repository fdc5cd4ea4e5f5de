"""Which extraction and rotation give the figures of a factor analysis."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._core.correlations import Correlations, correlations_of, given_correlations
from pcastat._crosscheck.conventions import TERMS, Traits
from pcastat._crosscheck.families.optim import Ends, stopped_in_r
from pcastat._crosscheck.families.solutions import FACTANAL_TEST, Solution, Start
from pcastat._crosscheck.search.agreement import Account, Part, room_for, union, worthiest
from pcastat._crosscheck.search.arithmetic import adds_up, is_ml_iterate
from pcastat._crosscheck.search.decomposition import Decomposition
from pcastat._crosscheck.search.readings import BY_COMPONENT, BY_VARIABLE, SQUARE, Reading, Readings
from pcastat._crosscheck.terms import Terms
from pcastat._errors import PcastatError
from pcastat._methods.factor.solver.extraction import PSYCH_NEGLIGIBLE, Extraction, extract
from pcastat._methods.factor.solver.rotation import OBLIQUE, Rotation

_Judged = list[tuple[Start, list[Account]]]
MOST_FACTORS, MOST_VARIABLES = 20, 200
_HIDDEN_FACTORS, _GUESSED_FACTORS = 2, 8
# One cell off among this many is a slip. No other treatment of the data would move just that one.
TELLING_CELLS = 12
_SPSS_FLOOR, _FEWEST_MOVED, _STEPS_A_VARIABLE, _STEPS_A_COLUMN = 0.001, 3, 10, 3
_STEPS_TO_RETRACE, _MOST_RETRACINGS, _BY_SVD = 1000, 12, ("varimax", "quartimax")
_SAME_END = 1e-8
_COMMON = [Extraction("ml"), Extraction("minres")]
_COMMON += [Extraction("paf", "spss"), Extraction("paf", "r")]
_PSYCH_START = f"np.clip(1 - 1 / np.diag(np.linalg.pinv(R, {PSYCH_NEGLIGIBLE})), 0, 1)"
_AXIS_RULES: dict[str | None, dict[str, object]] = {
    "r": {"start": _PSYCH_START, "steps": 50, "change": "abs(diagonal.sum() - previous.sum())"},
    "spss": {"start": "smc", "steps": 25, "change": "abs(diagonal - previous).max()"},
}
_AS_SKLEARN = Extraction("ml", "sklearn", 1e-8)


class Factoring:
    """The search among the factor models of one decomposition.

    A rotation stays within the span of the unrotated loadings and keeps their sum of squares, so
    a least-squares fit rules out all the rotations of a wrong extraction.
    """

    def __init__(self, source: Decomposition, every: Readings, *, common: bool) -> None:
        self._source, self._prepared, self._common = source, source.prepared, common
        self._blunders, self._effort = source.prepared.how.blunders, source.prepared.data.effort
        self._every = [reading for each in every.values() for reading in each]
        self._has_scores = any("score" in reading.claim.kinds for reading in self._every)

    def accounts(self, account: Account, readings: Readings) -> list[Account]:
        """Add to an account the models that explain the most of what it leaves."""
        wanted = _wanted(readings)
        found: list[Account] = []
        for batch in self._starts(readings):
            if self._effort.must_stop():
                break
            found += self._of_batch(batch, account, readings)
            best = _with_allowance(found, self._excused)
            if best and _is_near(best[0], wanted):
                break
        return _with_allowance(found, self._excused)

    def _of_batch(self, batch: list[Start], account: Account, readings: Readings) -> list[Account]:
        """R's stops are tried first if the communalities and the like are off, and else last."""
        judged = self._judged(batch, account, readings)
        best = worthiest([each for _, accounts in judged for each in accounts], 1)
        found = []
        if not (best and best[0].wrong > account.wrong):
            found, judged = self._with_rotations(judged, account, readings), []
        wanted, ends = _wanted(readings), Ends()
        for attempt in range(_MOST_RETRACINGS):
            is_near = any(_is_near(each, wanted) for each in worthiest(found, 1))
            if _has_exact(found, wanted) or (attempt and not is_near):
                break
            starts = list(self._as_in_r(batch, attempt, ends))
            if attempt == 1 and all(start.scatter <= _SAME_END for start in starts):
                break
            judged += self._judged(starts, account, readings)
            found += self._with_rotations(judged, account, readings)
            judged = []
        return found

    def _judged(self, starts: Iterable[Start], account: Account, readings: Readings) -> _Judged:
        if any(FACTANAL_TEST.search(claim.context) for claim in readings):
            starts = [start for start in starts if not _is_below_bound(start)]
        return [(start, self._unrotated(start, account, readings)) for start in starts]

    def _with_rotations(self, judged: _Judged, account: Account, read: Readings) -> list[Account]:
        found = [each for _, accounts in judged for each in accounts]
        worths = {start: accounts[0].worth if accounts else 0 for start, accounts in judged}
        top = max(worths.values(), default=0)
        rotated: list[Floats] = []
        for start, accounts in sorted(judged, key=lambda each: -worths[each[0]]):
            # Of two starts that differ in their uniquenesses alone, only scores need both rotated.
            is_twin = not self._has_scores and any(start.loadings is each for each in rotated)
            is_unlikelier = worths[start] < top or start.from_solution is not None
            if is_twin or (is_unlikelier and _has_exact(found, _wanted(read))):
                continue
            rotated.append(start.loadings)
            # An extraction that gives the communalities and the like rules out the others.
            if not top or (
                accounts and (worths[start] > top - 3 or _gives_uniquenesses(accounts[0]))
            ):
                base = accounts[0] if top else account
                found += self._from(start, base, base.left(read), bool(top))
        return found

    def _excused(self, account: Account) -> Account:
        """Allow for an early stop, unless the figures contradict each other."""
        excused = Account(account.base, [part.excused() for part in account.parts])
        if excused.wrong == account.wrong or not adds_up(account.findings):
            return account
        traits = account.traits
        if (traits.extraction, traits.rotation) != ("ml", "none"):
            return excused
        return excused if is_ml_iterate(account.findings, self._prepared.terms["R"]) else account

    def _unrotated(self, start: Start, account: Account, readings: Readings) -> list[Account]:
        """A count or a total alone says too little to name a model by."""
        parts = Solution(start, Rotation(None)).parts(readings)
        parts = [p for p in parts if not all(found.reading.claim.stated for found in p.findings)]
        found = (account.plus([part]) for part in parts)
        return worthiest([each for each in found if each.worth > account.worth])

    def _from(self, start: Start, base: Account, left: Readings, is_shown: bool) -> list[Account]:
        left = {c: [r for r in each if r.count <= start.count + 1] for c, each in left.items()}
        tables = [each for claim in left if not claim.stated for each in left[claim]]
        is_likely = tables and (is_shown or any(_may_span(start, each) for each in tables))
        if not (is_likely and 1 < start.count <= MOST_FACTORS):
            return []
        rotated = self._rotated(start, left)
        found = [base.plus([part]) for part in rotated]
        best = worthiest(found, 1)
        if best and best[0].traits.rotation == "promax":
            # SAS prints the varimax from which promax starts as well.
            first = (part for part in rotated if part.traits.rotation == "varimax")
            both = (base.plus([part, best[0].parts[-1]]) for part in first)
            found += (each for each in both if (each.cells & ~best[0].cells).bit_count() > 4)
        return found

    def _rotated(self, start: Start, readings: Readings) -> list[Part]:
        """Try each criterion once, and its other stopping rules only if that comes close.

        Varimax and quartimax on the data as given are tried under every rule, since those can end
        at different optima.
        """
        is_whole, wanted = start.count in self._shown, _wanted(readings)
        tried: list[tuple[Solution, Account]] = []
        near = None
        for rotations in start.rotations(rare=is_whole):
            if near and near.rotated.oblique != (rotations[0].method in OBLIQUE):
                continue
            if self._effort.must_stop():
                break
            thorough = is_whole and rotations[0].method in _BY_SVD and not self._blunders
            for rotation in rotations:
                with suppress(PcastatError, np.linalg.LinAlgError):
                    solution = Solution(start, rotation)
                    found = [Account(Traits(), [part]) for part in solution.parts(readings)]
                    tried += ((solution, each) for each in found)
                    near = solution if found and _is_near(found[0], wanted) else near
                    if not (thorough or (found and found[0].worth > wanted.bit_count() / 4)):
                        break
            if near and any(not each.wrong and _is_near(each, wanted) for _, each in tried):
                break
        parts = [each.parts[0] for _, each in tried]
        for solution, best in sorted(tried, key=lambda each: -each[1].worth)[:1]:
            if best.wrong and not self._blunders:
                swept = solution.cut_short(readings)
                is_moved = not swept and best.wrong >= _FEWEST_MOVED
                parts += solution.stopped_short(readings) if is_moved else swept
        return parts

    @cached_property
    def _shown(self) -> list[int]:
        """The numbers of factors that the figures show, that of the largest table first."""
        tables = [r for r in self._every if r.shape in (BY_VARIABLE, SQUARE) and _is_tall(r)]
        named = [r for r in tables if r.claim.required]
        tables = named or [r for r in tables if r.count > 1] or tables
        vectors = [r for r in self._every if r.shape == BY_COMPONENT]
        counts = [r.count for r in sorted(tables, key=lambda r: (-len(r.positions), -r.count))]
        counts += [r.count for r in vectors if r.count < self._prepared.shape[1]]
        return list(dict.fromkeys(counts))

    def _starts(self, readings: Readings) -> Iterator[list[Start]]:
        """Yield batches of starts, the quickest and likeliest first."""
        source, counts = self._source, self._shown
        shapes = {reading.shape for each in readings.values() for reading in each}
        more = []
        # Columns may have been left off, but that is not supposed on top of a blunder.
        if not self._blunders:
            more = [count + i for i in range(1, _HIDDEN_FACTORS + 1) for count in counts[:1]]
            more += range(1, _GUESSED_FACTORS + 1) if "variable none" in shapes else ()
        for count in dict.fromkeys([*counts, *more]):
            if count <= source.fit.rank and (count <= MOST_FACTORS or count in counts):
                yield list(self._components(count))
                if self._is_factorable and self._is_standard and count <= MOST_FACTORS:
                    common = (each for how in _COMMON for each in self._extracted(count, how))
                    yield [*self._by_code(count), *common]
        if self._is_factorable and self._prepared.is_plain and not self._blunders:
            for count in counts[:1] if BY_VARIABLE in shapes else ():
                yield list(self._in_units(count))

    @cached_property
    def _correlations(self) -> Correlations | None:
        prepared = self._prepared
        with suppress(PcastatError):
            if prepared.is_plain:
                return correlations_of(prepared.moments)
            if prepared.how.missing not in ("complete_rows", "pairwise_column_means"):
                return given_correlations(prepared.terms["R"], None, "data", None)
        return None

    @property
    def _is_factorable(self) -> bool:
        """Common factors take many iterations, so they are tried beside one blunder at most."""
        if not self._common or self._prepared.shape[1] > MOST_VARIABLES or not self._correlations:
            return False
        return self._blunders <= self._correlations.invertible

    @property
    def _is_standard(self) -> bool:
        """Whether this is the one decomposition, or the two, under which to try correlations."""
        return self._source.standardized and (self._source.scaling == "n-1" or self._has_scores)

    def _components(self, count: int) -> Iterator[Start]:
        source, axes = self._source, self._source.fit.axes[:, :count]
        code = f"unrotated = fit.coeff[:, :{count}]"
        is_usual = source.scaling in ("none", "n-1") or (self._common and "range" in source.scaling)
        if self._is_standard and self._correlations:
            yield from self._extracted(count, Extraction("pc"))
        elif is_usual:
            loadings = axes * source.deviations[:count]
            yield Start(source, "pc", loadings, code=f"{code} * np.sqrt(spectrum[:{count}])")
        if is_usual:
            yield Start(source, "axes", axes, code=code)

    def _extracted(self, count: int, extraction: Extraction) -> Iterator[Start]:
        assert self._correlations is not None
        self._effort.spend(_STEPS_A_VARIABLE * self._prepared.shape[1])
        with suppress(PcastatError):
            found = extract(self._correlations, count, extraction)
            stopping = None if extraction.stopping == "converged" else extraction.stopping
            start = Start(self._source, extraction.method, found.loadings, extraction, "", stopping)
            if found.heywood.any() and extraction.method == "ml":
                # factanal's test and scores use the bound itself, and psych's what loadings leave.
                yield replace(start, psi=f"np.maximum(1 - h2, {extraction.floor})")
            yield start
            if found.heywood.any() and extraction.method == "paf" and extraction in _COMMON:
                yield from self._by_code(count, extraction)
            if found.heywood.any() and stopping != "r" and extraction.floor > _SPSS_FLOOR:
                yield from self._extracted(count, extraction._replace(floor=_SPSS_FLOOR))

    def _as_in_r(self, batch: list[Start], attempt: int, ends: Ends) -> Iterator[Start]:
        """Yield the loadings at which factanal and psych stop, beside the converged ones."""
        correlations = self._correlations
        if self._blunders or not correlations:
            return
        for start in batch:
            is_optimised = start.extraction in _COMMON[:2] and not (start.psi or start.in_units)
            if is_optimised and start.count in self._shown[:1] and not self._effort.must_stop():
                self._effort.spend(_STEPS_TO_RETRACE)
                yield from stopped_in_r(start, correlations, attempt, ends)

    def _by_code(self, count: int, axes: Extraction | None = None) -> Iterator[Start]:
        """Yield one-step principal factors, or principal axes that pass a communality of 1."""
        method, stopping = ("paf", axes.stopping) if axes else ("pf", None)
        terms, codes = Terms({}, {}, self._prepared.terms), TERMS["extractions"]
        rule = _AXIS_RULES.get(stopping, {})
        code = codes[method].format(count=count, **rule) + codes["positive"]
        with suppress(np.linalg.LinAlgError):
            terms.run(code)
            if np.isfinite(found := terms["unrotated"]).all():
                yield Start(self._source, method, found, axes, code, stopping)

    def _in_units(self, count: int) -> Iterator[Start]:
        """Yield loadings of the covariances with divisor n, as scikit-learn gives them."""
        source, correlations = self._source, self._correlations
        assert correlations is not None
        scaled = replace(correlations, fit=correlations.fit._replace(scale=source.spreads))
        units = source.spreads * np.sqrt(1 - 1 / self._prepared.height)
        # Only loadings whose squares stay below the variances can be these.
        tables = [r for r in self._every if r.shape == BY_VARIABLE and r.count == count]
        shares = [np.square(r.figure.values).sum(axis=1) / units[r.positions] ** 2 for r in tables]
        if not any(0.05 < np.median(each) < 1.01 for each in shares):
            return
        code = "unrotated = model.unrotated.to_numpy() * (spreads * np.sqrt(1 - 1 / n))[:, None]"
        for extraction, stopping in ((_AS_SKLEARN, "sklearn"), (_COMMON[0], None)):
            with suppress(PcastatError):
                loadings = extract(scaled, count, extraction).loadings * units[:, None]
                yield Start(source, "ml", loadings, extraction, code, stopping, in_units=True)


def _is_below_bound(start: Start) -> bool:
    """Say whether a uniqueness is one that psych can report, and factanal cannot."""
    if start.method != "ml" or start.psi or start.in_units:
        return False
    return bool(np.square(start.loadings).sum(axis=1).max() > 1 - Extraction().floor)


def _is_tall(reading: Reading) -> bool:
    """A wide, transposed part of a figure would fit any span."""
    rows = len(reading.positions)
    return rows > reading.count or rows == reading.height or not reading.transposed


def _wanted(readings: Readings) -> int:
    """Return the cells that must be explained, or all if most are in tables of no known kind."""
    tables = union(claim for claim in readings if not claim.stated)
    required = union(claim for claim in readings if claim.required)
    return required if 4 * (tables & ~required).bit_count() < required.bit_count() else tables


def _is_near(account: Account, wanted: int) -> bool:
    """Say whether all is recognised, and so much agrees that no other model would do better."""
    count = account.cells.bit_count()
    is_telling = count > TELLING_CELLS
    return not wanted & ~account.cells and account.wrong <= is_telling * max(count / 10, 1)


def _gives_uniquenesses(account: Account) -> bool:
    """Say whether the uniquenesses are exact. Loadings can be near another model's by chance."""
    return any(found.kind == "uniquenesses" and not found.wrong for found in account.findings)


def _has_exact(accounts: Sequence[Account], wanted: int) -> bool:
    return any(_is_near(each, wanted) and not each.wrong for each in worthiest(accounts, 1))


def _may_span(start: Start, reading: Reading) -> bool:
    """Say whether some rotation of the start could give most of a figure."""
    values = reading.figure.values
    if reading.shape == BY_COMPONENT and reading.count == start.count:
        total = np.square(start.loadings).sum()
        shares = total * np.array([1, 1 / len(start.loadings), 100 / len(start.loadings)])
        return bool(np.isclose([[values.sum()], [values.max()]], shares, rtol=2e-3).any())
    if reading.shape != BY_VARIABLE or reading.count > start.count or not _is_tall(reading):
        return reading.shape == SQUARE and reading.count == start.count and reading.claim.required
    if reading.count < 2 and not reading.claim.required:
        return False
    if reading.is_fluid:
        return reading.count == start.count and not start.source.prepared.how.blunders
    slack = 10 * start.source.prepared.data.rounding + 2e-4 * np.abs(start.loadings).max()
    room = room_for(reading, 1e5) + slack * (1 + 20 * (start.method in ("ml", "minres")))
    bases = [start.loadings]
    if {"score_weights", "coeff"} & reading.claim.kinds and len(bases[0]) <= MOST_VARIABLES:
        bases.append(start.terms["inverse"] @ start.loadings)
    start.source.prepared.data.effort.spend(_STEPS_A_COLUMN * reading.count * len(bases))
    return any(_spanned(basis[reading.positions], values, room) for basis in bases)


def _spanned(basis: Floats, values: Floats, room: Floats) -> bool:
    """Say whether at least half the columns are combinations of the basis, within their room."""
    inside = 0
    for column, weights in zip(values.T, 1 / room.T, strict=True):
        design, target = basis * weights[:, None], column * weights
        inside += np.square(target - design @ np.linalg.lstsq(design, target)[0]).mean() <= 1
    return bool(2 * inside >= values.shape[1])


def _with_allowance(
    accounts: Sequence[Account], excuse: Callable[[Account], Account]
) -> list[Account]:
    """Return the best accounts, with an optimiser's allowance if none is exact without it.

    Where some account has far fewer cells off, those may be slips, and nothing excuses the rest.
    """
    best = worthiest(accounts)
    if not best or not best[0].wrong:
        return best
    most = 2 * best[0].wrong if best[0].wrong > 1 else 1
    alike = [each for each in accounts if each.cells == best[0].cells]
    # Among scattered paths, the fewest cells off is a matter of luck.
    near = [a for a in alike if a.wrong <= most or any(p.leeway.is_scatter for p in a.parts)]
    return worthiest([excuse(each) for each in near])
