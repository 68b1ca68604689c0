"""Chooses an elastic net's penalty by cross-validation, and does all that again without each outer fold.

A fold's deviance is Verweij and van Houwelingen's (1993): -2 times what its samples add to the
log-likelihood, at the coefficients fitted without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from markerhouse.stats.arrays import Flags, Floats, Integers, Spread
from markerhouse.stats.cox.elastic_net import Fit, Problem, follow_path, penalty_path
from markerhouse.stats.cox.followup import Followup

FOLDS = 10
_SEED = 2016
# The path ends once the deviance has been past its least for so many penalties.
_PATIENCE = 12


@dataclass
class Tuning:
    """The path of some samples' model, with an entry for each penalty that it reached."""

    fit: Fit
    folds: list[Fit]
    penalties: list[float] = field(default_factory=list)
    models: list[tuple[Integers, Floats]] = field(default_factory=list)  # the genes' rows, and their weights
    deviances: list[float] = field(default_factory=list)  # an event
    errors: list[float] = field(default_factory=list)  # of each deviance's difference from the first
    is_over: bool = False
    _first: Floats | None = None

    @property
    def best(self) -> int:
        return int(np.argmin(self.deviances))

    def record(self, problem: Problem, penalty: float, most_genes: int) -> None:
        self.is_over = self.is_over or len(self.fit.genes) > most_genes
        if self.is_over:
            return
        parts = [
            problem.loglik(f.predictor, self.fit.chosen) - problem.loglik(f.predictor, f.chosen)
            for f in self.folds
        ]
        deviances = -2 * np.array(parts) / problem.followup.event[self.fit.chosen].sum()
        self._first = deviances if self._first is None else self._first
        self.penalties.append(penalty)
        self.models.append((self.fit.genes, self.fit.weights))
        self.deviances.append(deviances.sum())
        self.errors.append(np.std(deviances - self._first, ddof=1) * np.sqrt(len(deviances)))
        self.is_over = len(self.deviances) > self.best + _PATIENCE


def seeded_folds(followup: Followup) -> Integers:
    return followup.folds(FOLDS, _SEED)


def tune(
    problem: Problem, parts: Sequence[Flags], folds: Integers, most_genes: int, spread: Spread = map
) -> list[Tuning]:
    """The path and its cross-validation within each of some parts of the samples."""
    fits: dict[bytes, Fit] = {}

    def fit_of(chosen: Flags) -> Fit:
        # Leaving out fold A and then B is the same fit as B and then A.
        if chosen.tobytes() not in fits:
            fits[chosen.tobytes()] = Fit(problem, chosen)
        return fits[chosen.tobytes()]

    tunings = [
        Tuning(fit_of(part), [fit_of(part & (folds != k)) for k in np.unique(folds[part])]) for part in parts
    ]
    penalties = penalty_path(problem)
    # The first entry is the model without genes, whichever a part's own samples would let in there.
    for tuning in tunings:
        tuning.record(problem, float(penalties[0]), most_genes)
    for penalty in follow_path(problem, list(fits.values()), penalties[1:], spread):
        for tuning in tunings:
            tuning.record(problem, penalty, most_genes)
        if all(tuning.is_over for tuning in tunings):
            break
    return tunings
