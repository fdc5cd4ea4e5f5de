"""The table of conventions.toml, and the typed record of those that a candidate follows."""

from __future__ import annotations

import re
import tomllib
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from pcastat._document.phrase import Phrase


class Kind(NamedTuple):
    """A kind of figure."""

    shape: str
    """What its rows and its columns stand for."""
    en: str
    zh: str
    key: str = ""
    """The convention that names its form."""
    signed: bool = False
    """Whether a column changes sign with its component."""
    kin: str = ""
    """The other kinds that may be given under its keyword."""
    names: str = ""
    """What scripts call it, the likeliest name first."""
    hint: str = ""
    """A pattern for the titles and labels that programs give it. # stands for a lone number."""
    firm: bool = True
    """Whether the hint is so sure that a figure which has it must be reproduced."""


class Option(NamedTuple):
    """One value of a convention. With a `kind`, it is a form that such a figure takes."""

    key: str = ""
    value: Any = None
    cost: float = 0.0
    """How unusual it is. Of the explanations that fit, the least unusual is reported."""
    code: str = ""
    en: str = ""
    zh: str = ""
    kind: str = ""
    when: str = ""
    """A condition on the analysis, without which it is not tried."""
    after: str = ""
    """A pattern that the figure's title or label must have."""
    divisor: str | None = None


class Traits(NamedTuple):
    """The conventions of a candidate, in the order of their sentences. None says nothing."""

    transposed_data: bool | None = None
    id_column: str | None = None
    lost_row: str | None = None
    dropped_rows: tuple[int, ...] | None = None
    variables: tuple[str, ...] | None = None
    weight_column: str | None = None
    corr_decimals: int | None = None
    row_weights: str | None = None
    missing: str | None = None
    center: bool | None = None
    scaling: str | None = None
    divisor: str | None = None
    order: str | None = None
    components: tuple[int, ...] | None = None
    regression: str | None = None
    coefficients: str | None = None
    scores: str | None = None
    variances: str | None = None
    shares: str | None = None
    cumulative_shares: str | None = None
    tsquared: str | int | None = None
    extraction: str | None = None
    n_factors: int | None = None
    rotation: str | None = None
    normalize: bool | None = None
    promax_form: str | None = None
    power: float | None = None
    stopping: str | None = None
    stalled: bool | None = None
    elsewhere: float | None = None
    units: str | None = None
    allowance: float | None = None
    empty_factors: str | None = None
    factor_scores: str | None = None
    factor_correlations: str | None = None
    structure_signs: str | None = None
    factor_sums: str | None = None
    factors_sorted: bool | None = None
    sorted_rows: bool | None = None
    pcr_components: int | None = None
    pls_components: int | None = None
    slopes: str | None = None
    intercept: str | None = None
    recipe: str | None = None
    n_components: int | None = None
    composite_signs: str | None = None
    composite_rotation: str | None = None
    composite_scores: str | None = None
    composite_weights: str | None = None
    composite_unit: str | None = None
    relations: tuple[tuple[str, str], ...] | None = None
    n_obs: int | None = None
    transposed_figures: tuple[str, ...] | None = None
    signs: str | None = None
    sign_rules: tuple[str, ...] | None = None
    flipped: tuple[int, ...] | None = None
    tied: tuple[int, ...] | None = None

    def stated(self) -> dict[str, Any]:
        return {key: v for key, v in zip(self._fields, self, strict=True) if v is not None}

    def filled(self, other: Traits) -> Traits:
        """Take from the other what these say nothing of."""
        return Traits(**(other.stated() | self.stated()))

    @property
    def cost(self) -> float:
        found = (option(key, value) for key, value in self.stated().items())
        return sum(each.cost for each in found if each)


_TABLE = tomllib.loads(files(__package__).joinpath("conventions.toml").read_text("utf-8"))
KINDS = {name: Kind(**fields) for name, fields in _TABLE["kinds"].items()}
TERMS: dict[str, dict[str, str]] = _TABLE["terms"]
PROGRAMS: dict[str, Any] = _TABLE["programs"]
OBJECTS: dict[str, dict[str, str]] = _TABLE["objects"]
SAID = {name: Phrase(**texts) for name, texts in _TABLE["phrases"].items()}
FORMS = {
    stage: [Option(**{"key": KINDS[fields["kind"]].key, **fields}) for fields in forms]
    for stage, forms in _TABLE["forms"].items()
}
OPTIONS = {
    key: {value: Option(key, value, **fields) for value, fields in values.items()}
    for key, values in _TABLE["options"].items()
}
for _form in (form for forms in FORMS.values() for form in forms if form.en):
    OPTIONS.setdefault(_form.key, {})[_form.value] = _form
KEYWORDS = [name for name, kind in KINDS.items() if kind.names]
MATRICES = ("coeff", "score", "loadings")


def option(key: str, value: object) -> Option | None:
    """Return the table's line for a value, if there is anything to say of it."""
    values = OPTIONS.get(key)
    if values is None or (isinstance(value, tuple) and not value):
        return None
    return values.get(str(value).lower()) or values.get("*")


def sentence(key: str, value: object) -> Phrase | None:
    """Return what is said of a value. Its fields are other conventions."""
    found = option(key, value)
    if found is None or not found.en:
        return None
    frame = OPTIONS[key].get("frame", Option(en="{0}.", zh="{0}。"))
    return Phrase(frame.en.replace("{0}", found.en), frame.zh.replace("{0}", found.zh))


@lru_cache(maxsize=4096)
def hints_in(text: str, *, stated: bool = False) -> tuple[str, ...]:
    """Return the kinds of figure that a title, a label or a script's name for one suggests."""
    assigned = re.match(r"\$([\w.]+)$|([\w.]+) ?=", text)
    name = (assigned[1] or assigned[2]).lower() if assigned else text.lower() * (len(text) > 4)
    return tuple(
        key
        for key, kind in KINDS.items()
        if stated == (kind.shape == "none none")
        if name in kind.names.split() or (kind.hint and re.search(kind.hint, text, re.I))
    )
