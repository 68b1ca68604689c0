-- The mode of each analyzed tumor, for the genes that have cutoffs. A missing value has no row.
CREATE VIEW mode_labels AS
SELECT
    cohort, -- The cohort.
    gene, -- The gene.
    sample, -- The tumor.
    CASE
        WHEN expression.value::DOUBLE < fits.cutoff_low THEN 'low'
        WHEN expression.value::DOUBLE > fits.cutoff_high THEN 'high'
        ELSE 'middle'
    END AS mode -- low, middle or high.
/* Joined all at once, DuckDB would pair genes with tumors first, and then read the values of every gene. */
FROM (FROM expression SEMI JOIN (FROM clinical WHERE analyzed) AS tumors USING (cohort, sample)) AS expression
JOIN mode_fits AS fits USING (cohort, gene)
WHERE fits.cutoff_low IS NOT NULL;
