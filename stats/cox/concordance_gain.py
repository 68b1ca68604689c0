"""What a term adds to the covariates' Harrell's C, in tumors that the models were not fitted on."""

import math

import numpy as np

from markerhouse.stats.arrays import Floats
from markerhouse.stats.cox.concordance import harrell_c
from markerhouse.stats.cox.estimates import CoxModels
from markerhouse.stats.cox.followup import Followup

_FOLDS, _SEED = 5, 1982


def concordance_gain(followup: Followup, terms: Floats, covariates: Floats) -> float:
    """The mean over seeded folds. NaN if no pair can be ordered."""
    folds, gains = followup.folds(_FOLDS, _SEED), []
    for fold in range(_FOLDS):
        is_held_out = np.zeros(followup.tumors, bool)
        is_held_out[followup.order[folds == fold]] = True
        fitted, scored = followup.among(~is_held_out), followup.among(is_held_out)
        larger, smaller = (
            harrell_c(scored, CoxModels(fitted, columns).risks())
            for columns in (np.vstack([terms, covariates]), covariates)
        )
        gains.append(larger - smaller)
    known = [gain for gain in gains if not math.isnan(gain)]
    return sum(known) / len(known) if known else math.nan
