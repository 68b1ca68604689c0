-- The values of every matrix, under the names of genes and samples.
CREATE VIEW _measurements AS
/* A row a gene, not one for each matrix: DuckDB skips other genes' values only if it joins under 50 rows. */
WITH labels AS (SELECT gene, gene_id, list(matrix_id) AS matrices FROM _matrix_rows GROUP BY gene, gene_id)
SELECT slots.cohort, slots.kind, labels.gene, slots.sample, cells.value
FROM _values AS cells
JOIN labels USING (gene_id)
/* With =, DuckDB would pair genes with samples first, and then have too many pairs to skip values by gene. */
JOIN _slots AS slots ON slots.matrix_id IS NOT DISTINCT FROM cells.matrix_id AND slots.slot = cells.slot
WHERE cells.value IS NOT NULL AND list_contains(labels.matrices, cells.matrix_id);
