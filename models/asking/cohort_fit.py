"""One Cox model of a term, in one cohort and endpoint."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from markerhouse.models.asking.kept import kept
from markerhouse.models.asking.selection import Selection
from markerhouse.models.asking.splits import Split
from markerhouse.models.asking.variables import Variable
from markerhouse.models.gene_tests import FEWEST_IN_A_MODE
from markerhouse.models.survival import SurvivalModel
from markerhouse.stats.arrays import Flags, Floats
from markerhouse.stats.cox.calibration import USUAL_SHARES, CalibratedModels
from markerhouse.stats.cox.estimates import Fit, fit_terms
from markerhouse.stats.cox.followup import Followup

Row = dict[str, Any]

_NUMBERS = ("hazard_ratio", "ci_low", "ci_high", "z", "p_value", "ph_p_value", "standard_error", "inflation")


@dataclass(frozen=True)
class CohortFit:
    """With `by`, the term has its own effect and baseline hazard at each level."""

    selection: Selection
    model: SurvivalModel
    term: Variable
    split: Split | None
    by: Variable | None = None
    is_modes: bool = False

    @property
    def keys(self) -> Row:
        cohort = self.selection.cohort.name
        return {"cohort": cohort, "endpoint": self.model.endpoint, "adjusted": self.model.adjusted}

    @kept
    def cox(self) -> CalibratedModels:
        """Whatever the term's gaps, as in a scan, so that the inflation is the same as there."""
        if self.by is None:
            return self.model.cox
        return CalibratedModels(self.model.followup.within(self.by_codes), self.model.covariates.matrix)

    @kept
    def by_codes(self) -> Floats:
        """Numbered as they first appear, so that the noise that calibrates a test ignores their names."""
        assert self.by
        known = ~np.isnan(self.by.values)
        _, first, level = np.unique(self.by.values[known], return_index=True, return_inverse=True)
        codes = np.full(len(known), np.nan)
        codes[known] = first.argsort().argsort()[level]
        return codes

    @kept
    def followup(self) -> Followup:
        """Of the tumors in the model."""
        return self.cox.followup.complete_in(self.common_columns)

    @property
    def events(self) -> int:
        return int(self.followup.event.sum())

    @kept
    def groups(self) -> list[int | None]:
        """The group that each of `common_columns` stands for."""
        if self.split is None:
            return [None]
        return [code for code in range(len(self.split.levels)) if code != self.split.reference]

    @kept
    def common_columns(self) -> Floats:
        """The term, with one effect for all tumors."""
        if self.split is None:
            return self.term.values[np.newaxis] / self.term.unit
        codes = self.split.codes
        return np.where(np.isnan(codes), np.nan, codes == np.array(self.groups)[:, None])

    @property
    def has_two_groups(self) -> bool:
        """That are large enough to test. A number needs none, and a search has limits of its own."""
        if self.split is None or self.split.search:
            return True
        _, sizes = np.unique(self.split.codes[self.followup.order], return_counts=True)
        return bool(np.count_nonzero(sizes >= FEWEST_IN_A_MODE) > 1)

    @kept
    def parts(self) -> dict[str | None, Flags]:
        """The model's tumors at each level of `by` that has any; without it, all of them."""
        inside = np.zeros(self.followup.tumors, bool)
        inside[self.followup.order] = True
        if self.by is None:
            return {None: inside}
        at_level = {level: inside & (self.by.values == code) for code, level in enumerate(self.by.levels)}
        return {level: members for level, members in at_level.items() if members.any()}

    @kept
    def columns(self) -> Floats:
        return np.vstack([self.common_columns * members for members in self.parts.values()])

    @kept
    def fit(self) -> Fit:
        """Of `columns`, and then the covariates'."""
        found = fit_terms(self.followup, np.vstack([self.columns, self.model.covariates.matrix]))
        own = np.repeat([self._inflation(level) for level in self.parts], len(self.groups))
        shared = float(self.cox.term_inflation(self.events)) if self.model.adjusted else 1.0
        inflation = np.r_[own, np.full(len(self.model.covariates.columns), shared)]
        return replace(found, inflation=found.inflation * inflation)

    def term_rows(self) -> list[Row]:
        """A row for each coefficient: the term's, and then the covariates'."""
        rows = self._coefficients()
        places = [(level, group) for level in self.parts for group in self.groups]
        for row, (level, group) in zip(rows, places, strict=False):
            members = self.parts[level]
            row |= {"term": self.term.name.given, "level": level, "is_term": True}
            row |= {"n": int(members.sum()), "events": self.events_of(members)}
            if self.split and group is not None:
                self._as_group(row, self.split, group, members)
            if not row["events"]:
                row["status"] = "no_outcomes"
        for row, column in zip(rows[len(places) :], self.model.covariates.columns, strict=True):
            row |= {"term": self.selection.covariates[column.name].given, "is_term": False}
            row |= {"level": column.level, "reference": column.reference}
            if row["status"] == "infinite" and column.level and not self.events_of(column.values == 1):
                row["status"] = "no_events"
        return rows

    def _coefficients(self) -> list[Row]:
        fit = self.fit
        p_value = fit.p_two_sided
        if self.is_modes:
            p_value[: len(self.columns)] = fit.p_worse[: len(self.columns)]
        numbers = [fit.hazard_ratio, fit.ci_low, fit.ci_high, fit.z, p_value, fit.ph_p_value]
        table = np.column_stack([*numbers, fit.widened_error, fit.inflation]).tolist()
        common = self.keys | {"n": len(self.followup.order), "events": self.events}
        return [
            common | {"status": status} | dict(zip(_NUMBERS, row, strict=True))
            for status, row in zip(fit.status.tolist(), table, strict=True)
        ]

    def _as_group(self, row: Row, split: Split, group: int, members: Flags) -> None:
        own, reference = (members & (split.codes == code) for code in (group, split.reference))
        row["level"] = ": ".join(filter(None, (row["level"], split.levels[group])))
        row["reference"] = split.levels[split.reference]
        untested = {
            "empty": not own.any(),
            "reference_empty": not reference.any(),
            "too_few_tumors": min(own.sum(), reference.sum()) < FEWEST_IN_A_MODE,
        }
        if reason := next((status for status, holds in untested.items() if holds), None):
            row |= dict.fromkeys(_NUMBERS) | {"status": reason}
        elif not self.events_of(own):
            row["status"] = "no_events"
        elif not self.events_of(reference):
            row["status"] = "reference_no_events"
        if split.search and row["z"] is not None:
            # The search inflates the hazard ratio, so no interval would hold the truth 95 times in 100.
            row |= dict.fromkeys(("ci_low", "ci_high", "standard_error"))
            inflation = row["inflation"] if self.model.adjusted else 1.0
            row["p_value"] = split.search.calibrated_p(np.array([row["z"] / inflation**0.5])).item()

    def events_of(self, members: Flags) -> int:
        return int((members[self.followup.order] & self.followup.event).sum())

    def _inflation(self, level: str | None) -> float:
        """At a level of `by`, it is that of the level's tumors alone."""
        cox, members = self.cox, self.parts[level]
        if self.by and level is not None:
            at_level = self.by.values == self.by.levels.index(level)
            cox = CalibratedModels(self.model.followup.among(at_level))
        if self.split is None:
            inflation = float(cox.term_inflation(self.events_of(members)))
        else:
            inflation = float(cox.group_inflation(self.events_of(members), self._shares(self.split, members)))
        if level is not None and self.model.adjusted:
            # The covariates are fitted on all levels' events, and add what they add there.
            plain = CalibratedModels(self.cox.followup).term_inflation(self.events)
            inflation *= max(1.0, float(self.cox.term_inflation(self.events) / plain))
        return inflation

    def _shares(self, split: Split, members: Flags) -> tuple[float, ...]:
        """For noise groups: the reference's share, and the rest in equal parts."""
        if self.is_modes:
            return USUAL_SHARES[2]
        reference = float(np.clip((split.codes[members] == split.reference).mean(), 0.02, 0.98))
        return (reference, *[(1 - reference) / len(self.groups)] * len(self.groups))
