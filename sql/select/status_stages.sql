-- Each stage, and the cohorts whose results are current, skipped, absent or of an older method.
WITH marked AS (
    SELECT
        * REPLACE (if(fingerprint IN (SELECT fingerprint FROM older), 'older', status) AS status),
        count(coalesce(cohort, other_cohort)) OVER (PARTITION BY stage) > 0 AS runs_by_cohort
    FROM runs
),
states AS (
    SELECT
        stages.place,
        stages.stage,
        cohorts.cohort,
        coalesce(
            min('skipped') FILTER (cohorts.n_tumor = 0),
            min('older') FILTER (runs.status = 'older'),
            /* The run for the whole warehouse speaks for a cohort only in a stage that has no other. */
            min(runs.status) FILTER (coalesce(runs.cohort, runs.other_cohort) IS NOT NULL),
            min(runs.status) FILTER (NOT runs.runs_by_cohort)
        ) AS state
    FROM stages
    CROSS JOIN cohorts
    LEFT JOIN marked AS runs ON runs.stage = stages.stage AND (
        cohorts.cohort IN (runs.cohort, runs.other_cohort) OR coalesce(runs.cohort, runs.other_cohort) IS NULL
    )
    GROUP BY ALL
)
SELECT
    stage,
    coalesce(string_agg(cohort, ', ' ORDER BY cohort) FILTER (state = 'built'), '') AS built,
    coalesce(string_agg(cohort, ', ' ORDER BY cohort) FILTER (state = 'skipped'), '') AS skipped,
    coalesce(string_agg(cohort, ', ' ORDER BY cohort) FILTER (state IS NULL), '') AS not_run,
    coalesce(string_agg(cohort, ', ' ORDER BY cohort) FILTER (state = 'older'), '') AS older_method
FROM states
GROUP BY place, stage
ORDER BY place;
