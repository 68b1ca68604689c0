-- Each gene's expression against its own copy number.
-- Key: cohort, gene.
CREATE TABLE cnv_association (
    cohort VARCHAR NOT NULL, -- The cohort.
    gene VARCHAR NOT NULL, -- A gene with both expression and copy number.
    status VARCHAR NOT NULL, -- ok, too_few (under 3 tumors) or constant.
    n INTEGER NOT NULL, -- The analyzed tumors with both values.
    r DOUBLE, -- Pearson's correlation, within any batches.
    p_value DOUBLE, -- Two-sided, for r. Where both measurements have outliers, the larger of p_pearson and an outlier-proof p.
    q_value DOUBLE, -- Benjamini-Hochberg across genes.
    mean_low DOUBLE, -- The mean copy number in the gene's low mode; NULL if it has none.
    mean_middle DOUBLE, -- The mean copy number in its middle mode.
    mean_high DOUBLE, -- The mean copy number in its high mode.
    p_pearson DOUBLE -- The t-test of r, as R's cor.test gives it.
);
