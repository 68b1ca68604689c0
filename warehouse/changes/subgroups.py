"""Adds and drops subgroups. Each function returns what to tell the user."""

from markerhouse.warehouse.caching.curated_cache import CuratedCache
from markerhouse.warehouse.changes.names import require_name
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.conditions import subgroup_condition
from markerhouse.warehouse.errors import QueryError, UsageError
from markerhouse.warehouse.runs import discard_stale
from markerhouse.warehouse.sandbox import names_in
from markerhouse.warehouse.store import Store
from markerhouse.warehouse.wording import examples

_MOST_LISTED = 20


def add_subgroup(store: Store, name: str, where: str, *, replace: bool) -> str:
    where, existing = where.strip(), _conditions(store)
    if not where:
        raise UsageError(f'The subgroup {name} needs a condition, such as --where "er AND age < 50".')
    if existing.get(name) == where:
        return f"{name} is already that subgroup: nothing changed."
    if name in existing and not replace:
        raise UsageError(f"{name} is already the subgroup {existing[name]}. Add --replace to redefine it.")
    require_name(name, "subgroup", existing.keys() - {name})
    sizes = _sizes(store, where)
    _put(store, name, where)
    return f"Added the subgroup {name}. {sizes}".strip()


def drop_subgroup(store: Store, name: str) -> str:
    subgroup_condition(_conditions(store), name)
    _put(store, name, None)
    # Here, so that nobody is told that a build would make its results again.
    discard_stale(store)
    return f"Dropped the subgroup {name}."


def _conditions(store: Store) -> dict[str, str]:
    return dict(store.rows("SELECT subgroup, condition FROM subgroups"))


def _put(store: Store, name: str, where: str | None) -> None:
    store.delete("_subgroups", subgroup=name)
    store.insert("_subgroups", subgroup=name, condition=where)


def _sizes(store: Store, where: str) -> str:
    """A condition that no cohort can work out is a mistake, while one that some can is usual."""
    names_in(where, "--where")
    cache, errors = CuratedCache(store), []
    sizes: dict[str, str] = {}
    cohorts = store.column("SELECT cohort FROM cohorts WHERE parent IS NULL AND n_tumor > 0 ORDER BY cohort")
    for name in cohorts:
        try:
            met = Cohort(store, name, cache=cache).meets(where, "--where")
        except QueryError as error:
            errors.append(f"{name}: {error}")
        else:
            sizes |= {name: f"{met.sum():,} of {met.count():,} in {name}"} if met.count() else {}
    if cohorts and len(errors) == len(cohorts):
        raise QueryError(f"No cohort can define this subgroup. In {errors[0]}")
    unable = [name for name in cohorts if name not in sizes]
    found = (
        f"Of the tumors of known status it has {examples(sizes.values(), _MOST_LISTED)}. " if sizes else ""
    )
    return found + (f"It cannot be defined in {examples(unable, _MOST_LISTED)}." if unable else "")
