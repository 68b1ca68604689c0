-- How each gene's tumors are cut into low, middle and high, and the three-mode fit behind it.
-- Key: cohort, gene.
CREATE TABLE mode_fits (
    cohort VARCHAR NOT NULL, -- The cohort.
    gene VARCHAR NOT NULL, -- The gene.
    method VARCHAR NOT NULL, -- fit, transfer or tails. The mixture's columns are NULL except under fit.
    status VARCHAR NOT NULL, -- ok, tied_at_cutoff (ties left an outer mode empty), or why there is no result: all_missing, too_few_tumors, constant, too_few_normals, mostly_one_value, collapsed_variance, not_in_reference, not_trimodal_in_reference.
    trimodal BOOLEAN, -- The paper's rule: three distinct means, with every weight and share above 0.01. Noise often passes it.
    supported BOOLEAN, -- The tumors have three modes: the gene is trimodal, with three peaks, and delta_bic and lead_over_rivals are above 0, also once any batches are levelled.
    peaks TINYINT, -- The peaks of the tumors' fitted density, 1 to 3.
    mu_low DOUBLE, -- The low mode's mean; mu_middle where the fit has no low mode.
    mu_middle DOUBLE, -- The mean of the middle mode and of the normals.
    mu_high DOUBLE, -- The high mode's mean; mu_middle where the fit has no high mode.
    sigma DOUBLE, -- The standard deviation that the modes share.
    pi_low DOUBLE, -- The low mode's weight among tumors.
    pi_middle DOUBLE, -- The middle mode's weight among tumors.
    pi_high DOUBLE, -- The high mode's weight among tumors.
    loglik DOUBLE, -- The log-likelihood of tumors and normals at these parameters.
    delta_bic DOUBLE, -- The BIC of the best simpler model less that of three modes; above 0 favours three. NULL if the normals are constant.
    lead_over_rivals DOUBLE, -- The fit's least lead in log-likelihood over skewed, heavy-tailed or flat curves, beyond a margin. NULL unless the gene meets the rest of supported.
    separation DOUBLE, -- The smaller gap between means, over sigma, times the root of the smallest share.
    cutoff_low DOUBLE, -- Tumors strictly below this are low. NULL where the gene has no labels.
    cutoff_high DOUBLE, -- Tumors strictly above this are high. NULL where the gene has no labels.
    low_is_fallback BOOLEAN, -- cutoff_low is the tumors' 10% quantile, as the two modes do not cross between their means.
    high_is_fallback BOOLEAN, -- cutoff_high is the tumors' 90% quantile, as the two modes do not cross between their means.
    share_low DOUBLE, -- The share of measured tumors labelled low.
    share_middle DOUBLE, -- The share of measured tumors labelled middle.
    share_high DOUBLE -- The share of measured tumors labelled high.
);
