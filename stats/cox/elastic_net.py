"""The elastic-net Cox model (Simon, Friedman, Hastie and Tibshirani 2011), along a path of penalties.

For n samples it minimizes, over the genes' coefficients b and the covariates' unpenalized ones,

    - log-likelihood / n + penalty * sum( a |b| + (1 - a) b^2 / 2 ),  with a = 1/2

Few genes are ever in a model. Each fit works on those alone, and one matrix product then gives every gene's
gradient for all the folds at once, which shows whether another must enter. So nothing is screened out.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from markerhouse.stats.arrays import Flags, Floats, Integers, Spread, Values
from markerhouse.stats.compiled import vector_kernel
from markerhouse.stats.cox.breslow import breslow
from markerhouse.stats.cox.followup import Followup

LASSO_SHARE = 0.5
_PENALTIES, _LEAST_PENALTY = 60, 0.01
_MOST_ENTERING = 40
# The gradients of all genes are found in single precision.
_SLACK = 1 + 1e-5
_TOLERANCE = 1e-12
_STEPS_A_ROUND, _MOST_ROUNDS, _MOST_SWEEPS = 20, 10, 1000
_GENES_AT_ONCE = 2048


@dataclass(frozen=True)
class Problem:
    """`genes` and `covariates` have a column for each sample, in the follow-up's order, and no NaN."""

    followup: Followup
    genes: Values
    covariates: Floats

    def loglik(self, predictor: Floats, chosen: Flags) -> float:
        return breslow(self.followup.steps, predictor, chosen, np.empty(len(predictor)))


class Fit:
    """The model of some samples, as it moves down the path."""

    def __init__(self, problem: Problem, chosen: Flags) -> None:
        self.chosen = chosen
        self._problem, self._n = problem, int(chosen.sum())
        self._candidates: Integers = np.empty(0, np.int64)
        self._beta = np.zeros(len(problem.covariates))
        self.predictor, self._expected = np.zeros((2, len(chosen)))
        self.solve(0.0)

    @property
    def genes(self) -> Integers:
        """The rows of those that are in the model."""
        return self._candidates[np.flatnonzero(self._gene_part)]

    @property
    def weights(self) -> Floats:
        return self._gene_part[np.flatnonzero(self._gene_part)]

    @property
    def residuals(self) -> Floats:
        """A gene's gradient is its product with these."""
        return np.asarray((self._problem.followup.event * self.chosen - self._expected) / self._n)

    def admit(self, gradients: Values, least: float) -> bool:
        """Make candidates of the genes outside whose gradients are largest and above `least`, if any are."""
        sizes = np.abs(gradients)
        sizes[self._candidates] = 0
        entering = np.flatnonzero(sizes > max(least, 0))
        entering = entering[np.argsort(-sizes[entering], kind="stable")[:_MOST_ENTERING]]
        self._candidates = np.append(self._candidates, entering)
        self._beta = np.append(self._beta, np.zeros(len(entering)))
        return bool(entering.size)

    def prune(self) -> None:
        self._candidates, self._beta = (
            self.genes,
            np.append(self._beta[: len(self._problem.covariates)], self.weights),
        )

    def solve(self, penalty: float) -> None:
        """Among the candidates."""
        problem, free = self._problem, len(self._problem.covariates)
        design = np.vstack([problem.covariates, problem.genes[self._candidates]])
        data = problem.followup.steps, problem.followup.event, self.chosen, design
        penalties = np.repeat([0, self._n * penalty], [free, len(self._candidates)]).astype(np.float64)
        for _ in range(_MOST_ROUNDS):
            breslow(problem.followup.steps, self.predictor, self.chosen, self._expected)
            rooted = design * np.sqrt(self._expected)
            if _descend(*data, rooted @ rooted.T, penalties, self._beta, self.predictor, self._expected):
                break

    @property
    def _gene_part(self) -> Floats:
        return self._beta[len(self._problem.covariates) :]


def penalty_path(problem: Problem) -> Floats:
    """From the least penalty that keeps every gene out, falling evenly on a log scale."""
    gradients = _gradients(problem, [Fit(problem, np.ones(problem.genes.shape[1], bool))], map)
    return np.asarray(
        np.abs(gradients).max() / LASSO_SHARE * np.geomspace(_SLACK, _LEAST_PENALTY, _PENALTIES)
    )


def follow_path(
    problem: Problem, fits: Sequence[Fit], penalties: Floats, spread: Spread = map
) -> Iterator[float]:
    """Yields each penalty once all the fits have reached it. `spread` is a `map`, which may use threads."""
    gradients, previous = _gradients(problem, fits, spread), penalties[0]
    for penalty in penalties.tolist():
        for fit, own in zip(fits, gradients, strict=True):
            fit.prune()
            # The strong rule's guess at who will enter (Tibshirani et al. 2012).
            fit.admit(own, LASSO_SHARE * (2 * penalty - previous))
        unsettled = list(range(len(fits)))
        while unsettled:
            moving = [fits[at] for at in unsettled]
            list(spread(Fit.solve, moving, [penalty] * len(moving)))
            gradients[unsettled] = _gradients(problem, moving, spread)
            unsettled = [
                at for at in unsettled if fits[at].admit(gradients[at], LASSO_SHARE * penalty * _SLACK)
            ]
        previous = penalty
        yield penalty


def _gradients(problem: Problem, fits: Sequence[Fit], spread: Spread) -> Values:
    residuals = np.array([fit.residuals for fit in fits], np.float32)
    blocks = np.split(problem.genes, range(_GENES_AT_ONCE, len(problem.genes), _GENES_AT_ONCE))
    return np.hstack(list(spread(lambda block: (block @ residuals.T).T, blocks)))


@vector_kernel
def _descend(
    steps: Integers,
    event: Flags,
    chosen: Flags,
    design: Floats,
    curvature: Floats,
    penalties: Floats,
    beta: Floats,
    predictor: Floats,
    expected: Floats,
) -> bool:
    """Minimize a quadratic model by coordinates, and move there, a few times. Returns whether it has settled.

    `curvature` is X' diag(expected) X, which is above the information where it was found. Where a step shows
    that it no longer is, it is doubled.
    """
    size, samples = design.shape
    gradient, slope, trial, tried = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(samples)
    least, scale = math.inf, 1.0
    trial[:] = beta
    for _ in range(_STEPS_A_ROUND):
        objective, tried[:] = 0.0, 0.0
        for j in range(size):
            objective += penalties[j] * (LASSO_SHARE * abs(trial[j]) + (1 - LASSO_SHARE) * trial[j] ** 2 / 2)
            for i in range(samples if trial[j] else 0):
                tried[i] += trial[j] * design[j, i]
        objective -= breslow(steps, tried, chosen, expected)
        if objective <= least + _TOLERANCE * samples:
            least = objective
            for i in range(samples):
                predictor[i], tried[i] = tried[i], event[i] * chosen[i] - expected[i]
            for j in range(size):
                total = 0.0
                for i in range(samples):
                    total += design[j, i] * tried[i]
                beta[j], gradient[j] = trial[j], total
        else:
            scale *= 2
        for j in range(size):
            trial[j], slope[j] = beta[j], gradient[j]
        for sweep in range(_MOST_SWEEPS):
            largest = 0.0
            for j in range(size):
                own = scale * curvature[j, j]
                pull = slope[j] + own * trial[j]
                shrunk = math.copysign(max(abs(pull) - penalties[j] * LASSO_SHARE, 0.0), pull)
                change = shrunk / (own + penalties[j] * (1 - LASSO_SHARE)) - trial[j] if own > 0 else 0.0
                for other in range(size if change else 0):
                    slope[other] -= scale * curvature[j, other] * change
                trial[j], largest = trial[j] + change, max(largest, own * change * change)
            if largest < _TOLERANCE * samples:
                if sweep == 0 and objective == least:
                    return True
                break
    breslow(steps, predictor, chosen, expected)
    return False
