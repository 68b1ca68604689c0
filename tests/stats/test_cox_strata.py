"""Strata in the Cox engine, the log-rank tests and the cutoff search."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from markerhouse.stats.cox.estimates import LEFT_OUT, CoxModels, compare_groups, fit_terms
from markerhouse.stats.cox.followup import Followup
from markerhouse.stats.cox.log_rank import log_rank_test
from markerhouse.stats.cox.maxstat import best_splits
from support.cox_reference import assert_close, signed_root, table

COHORT, GENES = table("cohort"), table("genes")
CODES = table("codes")[GENES.columns].fill_null(LEFT_OUT).to_numpy().T.astype(np.int8)
each_times = pytest.mark.parametrize("times", ["exact", "tied"])


def followup(times):
    return Followup(COHORT[times], COHORT["event"], table("strata")["site"])


def assert_matches(found, expected):
    for name in ("n", "events", "coefficient", "standard_error"):
        assert_close(getattr(found, name).ravel(), expected[name])
    assert_close(found.z.ravel(), signed_root(expected))


@each_times
@pytest.mark.parametrize("covariates", [[], ["age", "grade2", "grade3"]])
def test_genes_match_r(times, covariates):
    expected = table("strata_columns", times=times, model="+".join([*covariates, "z"]), term="z")
    models = CoxModels(followup(times), COHORT[covariates].to_numpy().T)
    found = models.genes(GENES.to_numpy().T, np.ones(GENES.width))
    assert_matches(found, expected)
    assert_close(found.ph_p_value, expected["ph_p_value"])


@each_times
@pytest.mark.parametrize("covariates", [[], ["age"]])
def test_modes_match_r(times, covariates):
    expected = table("strata_columns", times=times, model="+".join([*covariates, "low", "high"]))
    models = CoxModels(followup(times), COHORT[covariates].to_numpy().T)
    assert_matches(models.groups(CODES, 2), expected.filter(expected["term"] != "age"))


@each_times
@pytest.mark.parametrize("gene", GENES.columns)
def test_a_whole_model_matches_r(times, gene):
    expected = table("strata_columns", times=times, model="age+grade2+grade3+z", gene=gene)
    design = np.vstack([COHORT["age", "grade2", "grade3"].to_numpy().T, GENES[gene]])
    found = fit_terms(followup(times), design)
    assert_matches(found, expected)
    assert_close(found.ph_p_value, expected["ph_p_value"])
    scale = found.standard_error * found.standard_error[-1]
    assert_close(found.covariance[-1] / scale, expected["covariance_with_last"] / scale, atol=1e-7)
    assert_close(found.loglik, expected["loglik"][0])
    complete = CoxModels(followup(times).complete_in(design))
    assert_close(complete.logliks(design[None]), expected["loglik"][:1])


@each_times
def test_log_rank_tests_match_r(times):
    expected = table("strata_ranks", times=times)
    high = np.where(CODES < 0, CODES, CODES == 2)
    assert_close(compare_groups(followup(times), high).chi_square, expected["two"])
    found = [log_rank_test(followup(times), codes) for codes in CODES]
    assert [test.df for test in found] == [2] * len(CODES)
    assert_close([test.chi_square for test in found], expected["three"])
    assert_close([test.trend_chi_square for test in found], expected["trend"])


def test_martingale_residuals_worked_by_hand():
    # The first stratum's hazards are 1/2 and 1; the second's is 1/2.
    found = CoxModels(Followup([2, 1, 5, 3], [1, 1, 0, 1], [0, 0, 1, 1])).residuals()
    assert_close(found, [-0.5, 0.5, -0.5, 0.5])


def slow_best_split(years, events, strata, values):
    scores = np.zeros(len(years))
    for own in (strata == stratum for stratum in np.unique(strata)):
        later = (years[own] > years[own, None]).sum(axis=1)
        scores[own] = events[own] - (years[own] <= years[own, None]) @ (events[own] / (later + 1))
        scores[own] -= scores[own].mean()
    parts = [(own, own.sum(), scores[own].var(ddof=1)) for own in (strata == s for s in np.unique(strata))]
    count, best = len(values), (np.nan, np.nan)
    fewest, most = count // 10, 9 * count // 10
    least = sum(n * v for _, n, v in parts) * min(m * (count - m) for m in (fewest, most)) / count**2
    for cutoff in np.unique(values):
        low = values <= cutoff
        variance = sum(v * low[own].sum() * (~low[own]).sum() / n for own, n, v in parts)
        if fewest <= low.sum() <= most and variance >= least * (1 - 1e-9):
            statistic = abs(scores[low].sum()) / np.sqrt(variance)
            best = best if statistic <= best[1] * (1 + 1e-9) else (cutoff, statistic)
    return best


@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1, 6]))
def test_the_best_split_within_strata_equals_a_slow_search(seed, offset):
    random = np.random.default_rng(seed)
    strata = np.arange(70) % 3
    years, events = np.ceil(random.exponential(1 + 3 * strata)), random.random(70) < 0.6
    values = (np.round(random.normal(size=(2, 70)), 1) + offset * (strata - 1)).astype(np.float32)
    values[1, :8], years[random.random(70) < 0.1] = np.nan, np.nan
    found = best_splits(Followup(years, events, strata), values)
    for row, kept in enumerate(~np.isnan(values + years)):
        expected = slow_best_split(years[kept], events[kept], strata[kept], values[row, kept])
        assert_close([found.cutoff[row], found.statistic[row]], expected)


def test_strata_that_differ_in_both_risk_and_expression_give_no_finding():
    random = np.random.default_rng(1)
    strata = np.arange(300) % 2
    years, events = random.exponential(5 - 4 * strata), random.random(300) < 0.2 + 0.6 * strata
    values = (random.normal(size=(4000, 300)) + 1.5 * strata).astype(np.float32)
    merged, apart = Followup(years, events), Followup(years, events, strata)
    assert np.mean(CoxModels(merged).genes(values, np.ones(4000)).p_two_sided < 0.05) > 0.3
    assert 0.04 < np.mean(CoxModels(apart).genes(values, np.ones(4000)).p_two_sided < 0.05) < 0.065
    assert np.mean(best_splits(apart, values).p_maxstat < 0.05) < 0.06
