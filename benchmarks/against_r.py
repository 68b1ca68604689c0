"""Hands R the warehouse's own numbers, times it, and compares its answers with ours."""

import numpy as np
import polars as pl
from measure import in_r

from markerhouse.models.survival import survival_model
from markerhouse.warehouse.cohort import Cohort
from markerhouse.warehouse.connection import reading

# R is timed on a random sample of genes with about this many values, and its time is scaled to all.
# Its quick scans get a larger sample, so that the cost of forking is not scaled up with them.
_SLOW_SAMPLE, _QUICK_SAMPLE = 3_000_000, 16_000_000
# The columns of each stage that are compared, and the rows that hold them. R has no inflation.
_COMPARED = {
    "survival": {"p_value": "mode_survival WHERE adjusted AND mode = 'high' AND inflation = 1"},
    "grade": {"p_value": "mode_grade WHERE mode = 'high'"},
    "quartiles": dict.fromkeys(["p_value", "hazard_ratio"], "quartile_survival"),
    "cox": {
        "p_value": "gene_survival WHERE adjusted AND inflation = 1",
        "ph_p_value": "gene_survival WHERE adjusted",
    },
    "cutpoints": dict.fromkeys(["statistic", "hazard_ratio"], "best_cutoffs"),
}


class Peer:
    def __init__(self, warehouse, cohort_name, folder, slow_sample=_SLOW_SAMPLE):
        self.slow_sample = slow_sample
        self.warehouse, self.cohort, self.folder = warehouse, cohort_name, folder
        fits = warehouse.query("FROM mode_fits WHERE cohort = $c ORDER BY gene", c=cohort_name)
        self.genes = {"genes": fits, "labelled": fits.drop_nulls("cutoff_low")}
        self.samples = {}
        with reading(warehouse.path) as store:
            cohort = Cohort(store, cohort_name)
            self.tumors = len(cohort.tumors)
            for name, genes in self.genes.items():
                size = min(genes.height, _QUICK_SAMPLE // self.tumors)
                self.samples[name] = genes.sample(size, shuffle=True, seed=1)
                cohort.values(self.samples[name]["gene"]).tofile(folder / f"{name}.f32")
            clinical = store.select("clinical", cohort=cohort_name, analyzed=True).sort("sample")
            clinical.hstack(cohort.outcomes("os")).write_csv(folder / "tumors.csv")
            design = survival_model(cohort, "os", covariates=cohort.setting("covariates")).covariates
        pl.DataFrame(design.matrix.T).fill_nan(None).write_csv(folder / "design.csv")
        self.samples["labelled"].write_csv(folder / "labelled.csv")

    def scan(self, stage):
        """R's seconds for all the cohort's genes, and a remark on how far its answers are from ours."""
        which = "labelled" if stage in {"survival", "grade"} else "genes"
        values = self.slow_sample if stage in {"modes", "survival", "cox"} else _QUICK_SAMPLE
        sample = self.samples[which].head(values // self.tumors)
        seconds = in_r(self.folder, stage, str(sample.height)) * self.genes[which].height / sample.height
        if stage not in _COMPARED:
            return seconds, ""
        theirs = pl.read_csv(self.folder / f"r-{stage}.csv", infer_schema_length=None)
        remarks = [
            self._agreement(sample.select("gene", r=theirs[column]), column, rows)
            for column, rows in _COMPARED[stage].items()
        ]
        return seconds, "; ".join(filter(None, remarks))

    def _agreement(self, theirs, column, rows):
        ours = self.warehouse.query(f"FROM (FROM {rows}) WHERE cohort = $c AND status = 'ok'", c=self.cohort)
        ours = ours.filter(endpoint="os") if "endpoint" in ours.columns else ours
        both = theirs.join(ours.select("gene", column), on="gene").drop_nulls()
        # Past the smallest normal double, p-values lose their digits, and R's fwrite misprints them.
        both = both.filter(pl.max_horizontal(column, "r") > np.finfo(float).tiny)
        gaps = np.abs(both[column].to_numpy() / both["r"].to_numpy() - 1)
        return f"{column} within {gaps.max():.0e} of R in {len(gaps):,} genes" if len(gaps) else ""
