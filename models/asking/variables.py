"""A name that a user typed becomes one source for every cohort, and then each cohort's values."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import polars as pl

from markerhouse.models.covariates import coded, read_values, unit_of
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.stats.arrays import Floats
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.held_constant import is_score, split_treatment
from markerhouse.warehouse.sources.records import CLINICAL_FIELDS
from markerhouse.warehouse.wording import suggestion

_DERIVED = ("pam50", "pam50_call", "subtype_or_pam50")
_MATRICES = ("expression", "cnv")
_CONDITION = re.compile(r"[<>=]|\b(and|or|not|in|is|like|between)\s", re.IGNORECASE)
_MOST_NUMBERED_LEVELS = 10
_LOAD_IT = "Load it with `markerhouse load clinical`, or leave it out."


class NoAnswerError(UsageError):
    """Why one cohort cannot answer. Cohorts with the same `reason` are named together."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(f"{reason} {advice}".strip())
        self.reason = reason


@dataclass(frozen=True)
class Name:
    """`source` is what `covariate_of` takes, or else starts `score:`, `subgroup:` or `condition:`."""

    given: str
    source: str

    @property
    def gene(self) -> str | None:
        kind, _, gene = split_treatment(self.source)[1].partition(":")
        return gene if kind == "expression" else None

    @property
    def title(self) -> str:
        kind, _, rest = (source := split_treatment(self.source)[1]).partition(":")
        return rest if kind in {"expression", "subgroup", "condition"} else source


@dataclass(frozen=True)
class Variable:
    """One entry an analyzed tumor, NaN where unknown: a number, or for a category its place in `levels`."""

    name: Name
    values: Floats
    levels: tuple[str, ...] = ()
    unit: float = 1.0

    @property
    def is_ordered(self) -> bool:
        return all(map(str.isdecimal, self.levels))


def find_term(cohorts: OpenCohorts, asked: Sequence[Cohort], name: str) -> Name:
    """A gene goes before a source's column of its name, which `category:` or `number:` picks."""
    if any(cohort.has("expression") and name in cohort.genes() for cohort in asked):
        return Name(name, name if name in CLINICAL_FIELDS else f"expression:{name}")
    return find_variable(cohorts, asked, name)


def find_variable(cohorts: OpenCohorts, asked: Sequence[Cohort], name: str) -> Name:
    """A clinical field or attribute goes before a gene of its name, as in the setting `covariates`."""
    treatment, rest = split_treatment(name)
    return Name(name, f"{treatment}:" * bool(treatment) + _source(cohorts, asked, rest))


def find_grouping(cohorts: OpenCohorts, asked: Sequence[Cohort], name: str) -> Name:
    """What `--by` names: a variable, a subgroup against the other tumors, or a condition."""
    if name.startswith("subgroup:"):
        return Name(name, name)
    if name not in CLINICAL_FIELDS and name not in _attributes(cohorts):
        if name in asked[0].subgroups:
            return Name(name, f"subgroup:{name}")
        if _CONDITION.search(name):
            return Name(name, f"condition:{name}")
    return find_variable(cohorts, asked, name)


def read_variable(cohort: Cohort, name: Name) -> Variable:
    values, levels = coded(_series(cohort, name))
    return Variable(name, values, levels, unit_of(name.source, values))


def read_term(cohort: Cohort, name: Name) -> Variable:
    """A yes or no is a category here, so that it has curves."""
    variable = read_variable(cohort, name)
    is_number = variable.levels or ":" in name.source or not set(_distinct(variable)) <= {0, 1}
    return variable if is_number else _numbered(variable)


def read_grouping(cohort: Cohort, name: Name) -> Variable:
    variable = read_variable(cohort, name)
    if variable.levels:
        return variable
    if len(_distinct(variable)) > _MOST_NUMBERED_LEVELS:
        raise NoAnswerError(
            f"{name.given} is a number, and --by needs groups.", 'Give a condition, as in --by "age < 50".'
        )
    return _numbered(variable)


@contextmanager
def explained(cohort: Cohort, names: Sequence[Name]) -> Iterator[None]:
    """Says which of the variables that the block reads the cohort lacks."""
    variables = [split_treatment(name.source)[1] for name in names]
    for kind, _, gene in (variable.partition(":") for variable in variables):
        if kind in _MATRICES and not (cohort.has(kind) and gene in cohort.genes(kind)):
            raise NoAnswerError(
                f"{'the copy number of ' * (kind == 'cnv')}{gene} is not measured.",
                f"`markerhouse gene {shlex.quote(gene)}` shows where it is.",
            )
    try:
        yield
    except UsageError:
        for variable in variables:
            if not is_score(variable) and not cohort.variable(variable).count():
                is_gene = variable.partition(":")[0] in _MATRICES
                advice = "All its values are missing." if is_gene else _LOAD_IT
                raise NoAnswerError(f"{variable} is known for no tumor.", advice) from None
        raise


def _source(cohorts: OpenCohorts, asked: Sequence[Cohort], name: str) -> str:
    kind, _, gene = name.partition(":")
    if name in CLINICAL_FIELDS or name in _DERIVED:
        return name
    if is_score(name):
        from markerhouse.warehouse.signatures.terms import gene_set

        return f"score:{gene_set(asked[0], name)['module'][0]}"
    if gene and (kind := kind.lower()) in _MATRICES:
        is_exact = any(cohort.has(kind) and gene in cohort.genes(kind) for cohort in asked)
        return f"{kind}:{gene if is_exact else _gene(cohorts, gene)}"
    if name in (attributes := _attributes(cohorts)):
        return name
    columns = [*attributes, *_DERIVED, *CLINICAL_FIELDS]
    # Before genes, since ER and HER2 are also earlier symbols.
    if field := next((field for field in [*CLINICAL_FIELDS, *_DERIVED] if field == name.lower()), None):
        return field
    try:
        return f"expression:{_gene(cohorts, name)}"
    except UsageError as error:
        if alike := [column for column in attributes if column.lower() == name.lower()]:
            return alike[0]
        offer = suggestion(name, columns)
        hint = f" If it is a clinical field or attribute: {offer}" if offer.startswith("Did") else ""
        raise UsageError(f"{error}{hint}") from None


def _gene(cohorts: OpenCohorts, name: str) -> str:
    from markerhouse.warehouse.gene_lookup import find_gene

    return find_gene(cohorts.store, name)


def _attributes(cohorts: OpenCohorts) -> list[str]:
    return cohorts.remember(_read_attributes)


def _read_attributes(cohorts: OpenCohorts) -> list[str]:
    return cohorts.store.column("SELECT DISTINCT attribute FROM _attributes ORDER BY attribute")


def _series(cohort: Cohort, name: Name) -> pl.Series:
    kind, _, rest = name.source.partition(":")
    if kind not in {"subgroup", "condition"}:
        with explained(cohort, [name]):
            return read_values(cohort, name.source)
    met = cohort.subgroup(rest) if kind == "subgroup" else cohort.meets(rest, "--by")
    if not met.count():
        raise NoAnswerError(f"{rest} is known for no tumor.", _LOAD_IT)
    return met.cast(pl.String)


def _distinct(variable: Variable) -> Floats:
    return np.unique(variable.values[~np.isnan(variable.values)])


def _numbered(variable: Variable) -> Variable:
    is_flag = CLINICAL_FIELDS.get(variable.name.source) == pl.Boolean
    texts = {value: str(bool(value)).lower() if is_flag else f"{value:g}" for value in _distinct(variable)}
    return Variable(variable.name, *coded(pl.Series(list(map(texts.get, variable.values)), dtype=pl.String)))
