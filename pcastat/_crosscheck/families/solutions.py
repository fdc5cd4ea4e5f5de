"""Unrotated loadings, the rotations that may follow, and the figures and code of each result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import permutations, product
from typing import get_args

import numpy as np

from pcastat._core.arrays import Floats
from pcastat._crosscheck.conventions import FORMS, TERMS, Traits
from pcastat._crosscheck.search import stage
from pcastat._crosscheck.search.agreement import Leeway, Part, signs_of
from pcastat._crosscheck.search.decomposition import Decomposition
from pcastat._crosscheck.search.readings import (
    BY_OBSERVATION,
    BY_VARIABLE,
    SQUARE,
    Reading,
    Readings,
)
from pcastat._crosscheck.search.stage import Arrangement, Choice, Stage, by_shape
from pcastat._crosscheck.terms import Terms, chosen, times
from pcastat._methods.factor.solver import rotation as engine
from pcastat._methods.factor.solver.extraction import Extraction
from pcastat._methods.factor.solver.rotation import PromaxForm, Rotation, RotationMethod

# Stopping rules move a typical loading by less than this.
_REACH = 0.01
# What optimisers leave: of a loading if many cells show it, and if one does.
_OPTIMISED, _OBLIMIN = Leeway(_REACH, 1e-4, 3e-5), Leeway(_REACH, 1e-4, 2e-5)
_ORTHOMAX, _COPIED = Leeway(_REACH, 1e-5, 2e-6), Leeway(_REACH)
_MOST_ANGLE, _MOST_STEPS, _STEPS_A_FACTOR = 2e-3, 10, 20
_KAISER = (True, False)
_COMMONEST: tuple[RotationMethod, ...] = ("varimax", "oblimin")
_RAREST: tuple[RotationMethod, ...] = ("quartimax", "equamax", "parsimax")
_UNWEIGHTED: tuple[RotationMethod, ...] = ("varimax", "quartimax")
_PROMAX = [Rotation("promax", promax_form=form) for form in get_args(PromaxForm)]
_USUAL = [*(Rotation(*each) for each in product(_COMMONEST, _KAISER)), *_PROMAX]
_RARE = [
    *(each._replace(power=power) for power in (3, 2) for each in _PROMAX),
    *(Rotation("promax", False, power=power) for power in (4, 3, 2)),
    *(Rotation(*each) for each in product(_RAREST, _KAISER)),
]
_AS_SKLEARN = Rotation("varimax", False, "sklearn", "none", tolerance=1e-6, max_iter=100)
_TO_THE_END = _AS_SKLEARN._replace(stopping="matlab", tolerance=1e-15, max_iter=5000)
_NAMED = (engine.R_ROTATION, engine.MATLAB_ROTATION, engine.SPSS_ROTATION, Rotation())
_FACTANAL_PROMAX = engine.R_ROTATION._replace(method="promax")
FACTANAL_TEST = re.compile(r"The (chi square statistic|p-value) is (\S+ on )?#")
_DIALECTS = {str(each.stopping): each for each in _NAMED}
# Where factors correlate, programs add up their parts of the communalities, or the structure.
_SHARED = "np.diag(Phi @ L.T @ L)"
_SUMS = {_SHARED: "oblique", "((L @ Phi) ** 2).sum(axis=0)": "oblique"}
_SUMS["np.diag(L.T @ S @ L)"] = "of_axes"
_OTHER_SUMS = [
    form._replace(code=form.code.replace("ss", code), when=_SUMS[code], cost=0.5)._replace(
        key="factor_sums", value="shared" if code == _SHARED else None
    )
    for form, code in product(FORMS["rotation"], _SUMS)
    if "ss" in form.code and not (form.after or "append" in form.code)
]
_ROTATED = by_shape(FORMS["rotation"] + _OTHER_SUMS)
_UNROTATED = by_shape(FORMS["extraction"] + FORMS["rotation"])


def _shuffle(correlations: Floats, printed: Floats) -> Floats:
    """Return the matrix that reorders and reverses factors to give the printed correlations."""
    every = [np.eye(len(printed))[:, list(order)] for order in permutations(range(len(printed)))]
    best = every[np.argmin([abs(abs(P.T @ correlations @ P) - abs(printed)).sum() for P in every])]
    return best * signs_of((best.T @ correlations @ best * printed)[0])


@dataclass(frozen=True, eq=False)
class Start:
    """Unrotated loadings."""

    source: Decomposition
    method: str
    loadings: Floats
    extraction: Extraction | None = None
    """How `factor_analysis` gives them."""
    code: str = ""
    """Or else the lines that do."""
    stopping: str | None = None
    in_units: bool = False
    """Whether the rows are multiplied by the standard deviations, with divisor n."""
    psi: str = ""
    """The code of the uniquenesses, where they are not what the loadings leave."""
    from_solution: float | None = None
    """Where R's optimiser was retraced: how far it leaves a communality from the solution."""
    scatter: float = 0.0
    """How far rounding error alone moved the uniquenesses at that path's end."""

    @property
    def count(self) -> int:
        return int(self.loadings.shape[1])

    @property
    def is_common(self) -> bool:
        return self.method not in ("pc", "axes")

    @property
    def elsewhere(self) -> float | None:
        return self.from_solution if (self.from_solution or 0.0) > _REACH else None

    def rotations(self, *, rare: bool) -> Iterator[list[Rotation]]:
        """Yield each criterion under its stopping rules, of which the first is the quickest."""
        if self.in_units:
            rules = (_AS_SKLEARN,) if self.stopping else (_AS_SKLEARN, _TO_THE_END)
            yield from ([rule._replace(method=each) for rule in rules] for each in _UNWEIGHTED)
            return
        criteria = _USUAL + _RARE if rare else _USUAL
        groups = ([self._under(each, rule) for rule in self._rules(each)] for each in criteria)
        yield from filter(None, groups)
        yield from self._stalled

    @cached_property
    def _stalled(self) -> list[list[Rotation]]:
        """R's varimax, and the promax that follows it, if that stalls short of the maximum."""
        if self.stopping not in (None, "r"):
            return []
        mended = self._under(Rotation(), "r")
        stalled = mended._replace(keeps_stall=True)
        best, end = (engine.rotate(self.loadings, each).matrix for each in (mended, stalled))
        return [] if (best == end).all() else [[stalled], [stalled._replace(method="promax")]]

    def _under(self, rotation: Rotation, rule: str) -> Rotation:
        dialect = _DIALECTS[rule]
        is_bare = self.extraction is None and rule != "converged"
        arrangement = "none" if is_bare else dialect.arrangement
        return rotation._replace(stopping=dialect.stopping, arrangement=arrangement)

    def _rules(self, rotation: Rotation) -> tuple[str, ...]:
        """Return the stopping rules under which programs rotate such loadings."""
        method = rotation.method
        if self.extraction is not None and self.stopping:
            return (self.stopping,)
        if self.extraction is not None:
            return ("spss", "converged", "r") if method == "oblimin" else tuple(_DIALECTS)
        if method == "oblimin" or rotation.promax_form != "r":
            return ("converged",) if self.method == "pf" else ()
        in_r = method == "varimax" or (method == "promax" and rotation.normalize)
        return ("r", "matlab") if in_r else ("matlab",)

    @cached_property
    def terms(self) -> Terms:
        values = {"unrotated": self.loadings, "m": self.count, "common": self.is_common}
        values |= {"of_axes": self.method == "axes", "covariances": not self.source.standardized}
        values["has_empty"] = self.method == "ml" and not self.loadings.any(axis=0).all()
        parent = self.source.terms
        definitions = {name: self.definitions[name] for name in ("h2", *TERMS["factors"])}
        name = "R" if self.source.standardized and not self.in_units else "S"
        factor = 1 - 1 / parent["n"] if self.in_units else 1
        return Terms({"S": lambda: parent[name] * factor}, definitions, parent, **values)

    @cached_property
    def definitions(self) -> dict[str, str]:
        found = self.source.definitions() | TERMS["factors"]
        if self.in_units:
            found["S"] += " * (n - 1) / n"
        elif self.source.standardized:
            found["S"] = "S = R"
        weights = f" * spectrum[:{self.count}]" if self.method == "axes" else ""
        found["h2"] = f"h2 = (unrotated**2{weights}).sum(axis=1)"
        if self.psi:
            found["psi"] = f"psi = {self.psi}"
        found["m"] = f"m = {self.count}"
        found["unrotated"] = self.code or "unrotated = model.unrotated.to_numpy()"
        return found


class Solution(Stage):
    """The factors of one start under one rotation, or under none."""

    def __init__(self, start: Start, rotation: Rotation, rest: Floats | None = None) -> None:
        """`rest` is a small turn back from the optimum, to where a program stopped."""
        self._rest, rotated = rest, engine.rotate(start.loadings, rotation)
        rotated = rotated if rest is None else rotated._replace(loadings=rotated.loadings @ rest)
        self.start, self.rotation, self.rotated, self.count = start, rotation, rotated, start.count
        self.is_rotated, self.effort = bool(rotation.method), start.source.prepared.data.effort
        self.effort.spend(_STEPS_A_FACTOR * self.count * self.is_rotated)
        self.forms = _ROTATED if rotation.method else _UNROTATED
        self._terms: dict[tuple[bytes, bytes], Terms] = {}
        self.leeway = _COPIED
        if start.method in ("ml", "minres") and (start.from_solution is None or start.elsewhere):
            self.leeway = _OPTIMISED
        elif start.scatter:
            allowance = min(start.scatter, _OPTIMISED.allowance)
            self.leeway = Leeway(_REACH, allowance, allowance, is_scatter=True)
        elif rotation.method == "oblimin" and rotation.stopping != "spss":
            self.leeway = _OBLIMIN
        elif rotation.method and rotation.stopping in ("converged", "matlab"):
            self.leeway = _ORTHOMAX
        # Components are exact combinations of the variables, so no variable is given more weight.
        weighted = "L / psi[:, None]" if start.is_common else "L"
        self._definitions = TERMS["rotated"] | {"B": f"B = {weighted}"}

    def terms(self, arrangement: Arrangement, reading: Reading) -> Terms:
        order, rotated, start = arrangement.order, self.rotated, self.start
        signs = np.ones(self.count) if arrangement.signs is None else arrangement.signs
        key = order.tobytes(), signs.tobytes()
        if key not in self._terms:
            values = {"L": rotated.loadings[:, order] * signs, "oblique": rotated.oblique}
            values["Phi"] = rotated.correlation[order][:, order] * np.outer(signs, signs)
            values["rotated"] = bool(self.rotation.method)
            # Unrotated components are a PCA's, and must share their signs with its other figures.
            values["distinct"] = bool(self.rotation.method) or start.is_common
            self._terms[key] = Terms({}, self._definitions, start.terms, **values)
        if reading.shape == SQUARE:
            is_r = (
                start.method == "ml"
                and self.rotation._replace(keeps_stall=False) == _FACTANAL_PROMAX
            )
            shuffle = {"shuffle": partial(_shuffle, self._terms[key]["Phi"], reading.figure.values)}
            as_factanal = is_r and reading.shown == self.count**2 <= 36
            return Terms(shuffle, {}, self._terms[key], as_factanal=as_factanal)
        if reading.shape != BY_OBSERVATION:
            return self._terms[key]
        return Terms({}, {}, self._terms[key], centered=start.source.centered_at(reading.positions))

    def cut_short(self, readings: Readings) -> list[Part]:
        """Find the number of SPSS's sweeps that gives every figure. PSPP takes too few."""
        rotation = self.rotation._replace(stopping="spss", arrangement="orthogonal")
        is_swept = not self.rotated.oblique or rotation.promax_form == "spss"
        for steps in range(2, _MOST_STEPS + 1) if is_swept and self.count > 2 else ():
            parts = Solution(self.start, rotation._replace(max_iter=steps)).parts(readings)
            if parts and not any(found.wrong for found in parts[0].findings):
                return [replace(parts[0], traits=parts[0].traits._replace(stopping="pspp"))]
        return []

    def stopped_short(self, readings: Readings) -> list[Part]:
        """Find the rotation next to this orthogonal one that gives every figure, if there is one.

        That leaves a mistyped digit far less room than an allowance for each cell would.
        """
        from scipy.optimize import linprog

        from pcastat._core.scipy_linalg import expm

        pairs = np.triu_indices(self.count, 1)

        def turned(angles: Floats) -> list[Part]:
            half = np.zeros((self.count, self.count))
            half[pairs] = angles
            return Solution(self.start, self.rotation, expm(half - half.T)).parts(readings)[:1]

        def errors(angles: Floats) -> Floats:
            findings = (found for part in turned(angles) for found in part.findings)
            each = (np.ravel((f.computed - f.reading.figure.values) / f.room) for f in findings)
            return np.asarray(np.nan_to_num(np.concatenate([[0.0], *each])))

        steps = 1e-6 * np.eye(len(pairs[0]))
        here = errors(0 * steps[0])
        moved = [] if self.rotated.oblique or self.count > 8 else [errors(step) for step in steps]
        if {len(each) for each in moved} != {len(here)}:
            return []
        # The angles that make the largest error, in rooms, the least.
        slopes, ones = (np.array(moved) - here).T / 1e-6, np.ones((len(here), 1))
        limits = [(-_MOST_ANGLE, _MOST_ANGLE)] * len(steps) + [(0, 1)]
        sides = np.block([[slopes, -ones], [-slopes, -ones]]), np.concatenate([-here, here])
        found = linprog(np.eye(len(limits))[-1], *sides, bounds=limits)
        return [] if found.x is None else turned(found.x[:-1])

    def _reach(self, reading: Reading) -> float:
        """What factanal calls its test is nothing else, however far off it is."""
        is_test = reading.claim.stated and FACTANAL_TEST.search(reading.claim.context)
        return np.inf if is_test and self.start.method == "ml" else super()._reach(reading)

    def sizes(self) -> Floats:
        return np.asarray(np.square(self.rotated.loadings).sum(axis=0))

    def directions(self, reading: Reading) -> Floats | None:
        return self.rotated.loadings[reading.positions] if reading.shape == BY_VARIABLE else None

    def part(self, arrangement: Arrangement, choices: Sequence[Choice]) -> Part:
        start, rotation = self.start, self.rotation
        is_turned = any(choice.form not in FORMS["extraction"] for choice in choices)
        stopping = start.stopping or (rotation.stopping if rotation.method else None)
        traits = Traits(
            extraction=start.method,
            n_factors=start.count,
            rotation=rotation.method or ("none" if is_turned else None),
            normalize=rotation.normalize if rotation.method else None,
            stopping=(start.stopping or "converged") if start.in_units else stopping,
            stalled=rotation.keeps_stall or None,
            elsewhere=start.elsewhere,
            units="original" if start.in_units else None,
        )
        if self._rest is not None:
            shift = np.abs(self.rotated.loadings - self.rotated.loadings @ self._rest.T).max()
            traits = traits._replace(allowance=float(shift), stopping=None)
        if rotation.method == "promax":
            traits = traits._replace(promax_form=rotation.promax_form, power=int(rotation.power))
        signs = partial(self._signs, arrangement, choices)
        return Part(traits, [], partial(self._code, arrangement, choices), signs, self.leeway)

    def _signs(self, arrangement: Arrangement, choices: Sequence[Choice]) -> Traits:
        count = max((choice.reading.count for choice in choices if choice.is_signed), default=0)
        if not count or arrangement.signs is None:
            return Traits()
        loadings = (self.rotated.loadings[:, arrangement.order] * arrangement.signs)[:, :count]
        is_sorted = bool((np.diff(self.sizes()[arrangement.order[:count]]) <= 1e-9).all())
        rules = stage.sign_rules(loadings, ("sum", "largest", "first"))
        return Traits(sign_rules=rules, factors_sorted=is_sorted)

    def _code(self, arrangement: Arrangement, choices: Sequence[Choice]) -> dict[str, str]:
        start, rotation, order = self.start, self.rotation, arrangement.order
        assert arrangement.signs is not None
        found = start.definitions | self._definitions
        if start.extraction is not None:
            bare = Rotation(None) if start.in_units else rotation
            found["model"] = f"model = {self._model(start.extraction, bare)}"
        if rotation.method is None:
            whole = "unrotated"
        elif start.extraction and not (start.code or rotation.max_iter or rotation.keeps_stall):
            whole = "model.loadings.to_numpy()"
        else:
            whole = self._rotating()
        if self._rest is not None:
            whole = f"({whole} @ np.array({self._rest.round(9).tolist()}))"
        cut = "" if chosen(order).startswith(":") else f"[:, {order.tolist()}]"
        found["L"] = f"L = {whole}{cut}{times(arrangement.signs)}"
        for reading in (choice.reading for choice in choices if choice.form.value == "unsorted"):
            shuffle = self.terms(arrangement, reading)["shuffle"].astype(int).tolist()
            found["shuffle"] = f"shuffle = np.array({shuffle})"
        inverse = "np.linalg.inv(T.T @ T)" if self.rotated.oblique else "np.eye(m)"
        return found | {"Phi": f"Phi = {inverse}"}

    def _model(self, extraction: Extraction, rotation: Rotation) -> str:
        source, usual = self.start.source, Rotation()
        table = "X" if source.prepared.is_plain else "corr=R"
        table = "Z" if self.start.in_units and source.scaling != "none" else table
        options: dict[str, object] = {"n_factors": self.count, "method": extraction.method}
        options["rotation"] = rotation.method
        if self.start.stopping:
            rotation = rotation._replace(stopping=extraction.stopping)
        for name in ("normalize", "stopping", "promax_form", "power", "arrangement"):
            if getattr(rotation, name) != getattr(usual, name):
                options[name] = getattr(rotation, name)
        if extraction.floor != Extraction().floor:
            options["min_uniqueness"] = extraction.floor
        written = ", ".join(f"{name}={value!r}" for name, value in options.items())
        return f"pcastat.factor_analysis({table}, {written})"

    def _rotating(self) -> str:
        """Return the call, or else the matrix, that rotates loadings which come from no model."""
        rotation = self.rotation
        if rotation.arrangement != "none" or rotation.keeps_stall:
            return f"(unrotated @ np.array({self.rotated.matrix.tolist()}))"
        if rotation.stopping == "r":
            call = f"pcastat.r.varimax(unrotated, normalize={rotation.normalize}).loadings"
            if rotation.method == "promax":
                call = f"pcastat.r.promax(unrotated, m={rotation.power}).loadings"
        else:
            options: dict[str, object] = {"Method": rotation.method}
            options |= {"Normalize": None if rotation.normalize else "off"}
            options |= {"Power": rotation.power if rotation.method == "promax" else None}
            options |= {"Reltol": rotation.tolerance, "Maxit": rotation.max_iter}
            written = ", ".join(f"{name}={value!r}" for name, value in options.items() if value)
            call = f"pcastat.rotatefactors(unrotated, {written}).B"
        return f"np.asarray({call})"
