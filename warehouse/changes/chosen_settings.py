"""Stores the settings that a user chooses, once they are checked against the cohort's data."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

import polars as pl

from markerhouse import sql
from markerhouse.warehouse.changes.derived_samples import lineage, refresh_family
from markerhouse.warehouse.cohort import Cohort, require_cohort
from markerhouse.warehouse.conditions import CALLS
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.held_constant import covariate_of, is_score, split_treatment, strata_of
from markerhouse.warehouse.settings import parse_setting, require_setting, resolve_settings, setting_text
from markerhouse.warehouse.signatures.coverage import described_sets, require_scored
from markerhouse.warehouse.signatures.published import labels_among
from markerhouse.warehouse.signatures.terms import gene_set, module_origin
from markerhouse.warehouse.sources.records import CLINICAL_FIELDS, YIELDING_FIELDS
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import examples, suggestion

_MOST_CODES = 25
# A curated field wins over the source's column of the same name in another case.
_WINNING = [field for field in CLINICAL_FIELDS if field not in YIELDING_FIELDS]
COHORT_LISTS = ("modes.reference", "shares_patients_with", "scores.reference")


def choose_settings(store: Store, cohort: str, choices: Mapping[str, object]) -> None:
    """A value of None or empty text brings back the default."""
    require_cohort(store, cohort)
    for key, choice in choices.items():
        text = "" if choice is None else setting_text(choice).strip()
        require_setting(key)
        store.delete("_settings", cohort=cohort, key=key)
        if text:
            value = _checked(store, cohort, key, parse_setting(key, text))
            store.insert("_settings", cohort=cohort, key=key, value=setting_text(value))
    for name, parent, _ in lineage(store, cohort):
        resolve_settings(store, name, parent)
    if "scores.reference" in choices:
        refresh_family(store, cohort)
    chosen = Cohort(store, cohort)
    method = chosen.setting("modes.method")
    if choices.get("modes.tails") and method != "tails":
        raise UsageError(
            f"modes.tails would be ignored, as {cohort} uses {method}. Set modes.method=tails too."
        )
    if method == "transfer" and not chosen.setting("modes.reference"):
        raise UsageError(
            "modes.method=transfer needs the cohorts to take shares from: set modes.reference too."
        )


def references(store: Store, key: str) -> dict[str, list[str]]:
    """The cohorts that each cohort names in one of COHORT_LISTS."""
    rows = store.rows("SELECT cohort, value FROM settings WHERE key = $key ORDER BY cohort", key=key)
    return {cohort: parse_setting(key, value) for cohort, value in rows}


def refuse_cycles(store: Store) -> None:
    try:
        TopologicalSorter(references(store, "modes.reference")).prepare()
    except CycleError as error:
        raise UsageError(
            f"modes.reference would form a cycle: {' -> '.join(reversed(error.args[1]))}. "
            "A subset inherits its parent's; modes.reference=none on the subset stops that."
        ) from None


def _checked(store: Store, cohort: str, key: str, value: list[str]) -> object:
    if key == "endpoints":
        loaded = store.column(sql.text("select/endpoints"), cohort=cohort)
        for endpoint in value or ["none"]:
            if endpoint not in loaded:
                raise UsageError(f"{cohort} has no endpoint {endpoint}. {suggestion(endpoint, loaded)}")
    if key in COHORT_LISTS:
        for other in value:
            require_cohort(store, other)
        if cohort in value:
            raise UsageError(f"{key} of {cohort} must name other cohorts, not itself.")
    if key == "scores.reference" and len(value) > 1:
        raise UsageError(f"scores.reference takes one cohort, not {examples(value)}.")
    if key == "covariates":
        return list(dict.fromkeys(_covariate(store, cohort, name) for name in value))
    if key == "strata":
        names = list(dict.fromkeys(_spelled(store, cohort, name) for name in value))
        strata_of(Cohort(store, cohort), names)
        return names
    return value


def _covariate(store: Store, cohort: str, name: str) -> str:
    """The stored spelling of a covariate that the cohort has values for."""
    treatment, name = split_treatment(name)
    kind, _, gene = name.partition(":")
    if is_score(name):
        return _score(Cohort(store, cohort), name)
    if gene and kind.lower() in {"expression", "cnv"}:
        name = f"{kind.lower()}:{gene.strip()}"
    else:
        name = _spelled(store, cohort, name)
        if treatment is None and name not in _WINNING:
            _refuse_codes(Cohort(store, cohort).variable(name))
    name = f"{treatment}:{name}" if treatment else name
    covariate_of(Cohort(store, cohort), name)
    return name


def _score(cohort: Cohort, term: str) -> str:
    genes = gene_set(cohort, term)
    if module_origin(cohort, genes["module"][0]):
        raise UsageError(f"{term} is a result, and cannot be a setting. Export it, and load modules.gmt.")
    used = [label is not None for label in labels_among(genes["gene"], cohort.genes())]
    require_scored(cohort, term, described_sets(cohort, genes.with_columns(used=pl.Series(used))))
    return f"score:{genes['module'][0]}"


def _spelled(store: Store, cohort: str, name: str) -> str:
    attributes = store.column(
        "SELECT DISTINCT attribute FROM clinical_attributes WHERE cohort = $c", c=cohort
    )
    known = {known.lower(): known for known in [*CLINICAL_FIELDS, *CALLS, *sorted(attributes), *_WINNING]}
    if name.lower() not in known:
        raise UsageError(f"{cohort} has no field or attribute {name}. {suggestion(name, known.values())}")
    return name if name in attributes and name.lower() not in _WINNING else known[name.lower()]


def _refuse_codes(values: pl.Series) -> None:
    """A few whole numbers may count something or stand for sites or clusters, and only the user knows."""
    levels = values.drop_nulls().unique().sort()
    if values.dtype.is_numeric() and 2 < len(levels) <= _MOST_CODES and (levels == levels.round()).all():
        raise UsageError(
            f"{values.name} takes the values {examples(f'{level:g}' for level in levels)}. "
            f"Write category:{values.name} if they are codes, or number:{values.name} if they are amounts."
        )
