"""Cuts genes into low, middle and high as a cohort's settings say: by a mixture fit, or at given shares."""

from collections.abc import Callable
from functools import partial

import polars as pl

from markerhouse.models.batches import recorded_batches
from markerhouse.models.open_cohorts import OpenCohorts
from markerhouse.stats.arrays import Flags, read_only
from markerhouse.stats.batch_levels import levelled
from markerhouse.stats.mixture.cuts import cut_at_shares
from markerhouse.stats.mixture.fit import FEWEST_NORMALS, fit_modes
from markerhouse.warehouse.cohort import Blocks, Cohort

Scan = Callable[[Callable[[pl.DataFrame], pl.DataFrame], Blocks], pl.DataFrame]


class NoModesError(Exception):
    """The cohort's method lacks what it needs; the message says what."""


def mode_fits(
    cohort: Cohort, genes: pl.Series, scan: Scan, fits_of: Callable[[str], pl.DataFrame]
) -> pl.DataFrame:
    """Rows of `mode_fits`. `scan` maps a function over blocks; `fits_of` gives a reference's rows."""
    method = cohort.setting("modes.method")
    if method == "fit":
        rows = _fit(cohort, genes, scan)
    else:
        shares = _reference_shares(cohort, genes, fits_of) if method == "transfer" else _tails(cohort, genes)
        to_cut, rows = shares.filter(status="ok").drop("status"), shares.filter(pl.col("status") != "ok")
        cuts = [scan(_cut_block, cohort.blocks(to_cut))] if to_cut.height else []
        rows = pl.concat([*cuts, rows.select("gene", "status")], how="diagonal")
    return rows.with_columns(method=pl.lit(method))


def mode_cutoffs(cohorts: OpenCohorts, cohort: Cohort, gene: str) -> tuple[float, float] | str:
    """One gene's cutoffs as a build would store them, or why it has none."""
    try:
        [fit] = _fit_of_gene(cohorts, gene, cohort.name).to_dicts()
    except NoModesError as reason:
        return str(reason).removesuffix(".")
    if fit.get("cutoff_low") is None:
        return "it is not trimodal" if fit["status"] == "ok" else str(fit["status"]).replace("_", " ")
    return fit["cutoff_low"], fit["cutoff_high"]


def _fit_of_gene(cohorts: OpenCohorts, gene: str, name: str) -> pl.DataFrame:
    cohort, stored = cohorts.open(name), cohorts.store.select("mode_fits", cohort=name, gene=gene)
    if stored.height:
        return stored
    if not cohort.has("expression") or gene not in cohort.genes():
        raise NoModesError(f"{name} does not measure it.")
    return mode_fits(cohort, pl.Series("gene", [gene]), _in_turn, partial(_fit_of_gene, cohorts, gene))


def _in_turn(function: Callable[[pl.DataFrame], pl.DataFrame], blocks: Blocks) -> pl.DataFrame:
    return pl.concat(map(function, blocks)).fill_nan(None)


def _fit(cohort: Cohort, genes: pl.Series, scan: Scan) -> pl.DataFrame:
    if (normals := len(cohort.normals)) < FEWEST_NORMALS:
        raise NoModesError(
            f"modes.method=fit needs {FEWEST_NORMALS} normals, and there are {normals}. "
            "Load more, or set modes.method to tails or transfer."
        )
    published = cohort.setting("modes.protocol") == "published"
    return scan(
        partial(_fit_block, published, recorded_batches(cohort)), cohort.blocks(genes, normals=True)
    ).with_columns(
        pl.col("trimodal", "supported", "low_is_fallback", "high_is_fallback").cast(pl.Boolean),
        pl.col("peaks").cast(pl.Int8),
    )


def _fit_block(published: bool, batches: list[Flags], block: pl.DataFrame) -> pl.DataFrame:
    tumors, normals = (read_only(block[column].to_numpy()) for column in ("values", "normals"))
    fits = fit_modes(tumors, normals, published=published)
    if batches and (supported := fits["supported"] == 1).any():
        # Three batches at three levels make three peaks by themselves.
        again = fit_modes(levelled(tumors[supported], batches), normals[supported], published=published)
        fits["supported"][supported] = again["supported"] == 1
    return pl.DataFrame({"gene": block["gene"], **fits})


def _tails(cohort: Cohort, genes: pl.Series) -> pl.DataFrame:
    low, high = cohort.setting("modes.tails")
    return genes.to_frame().with_columns(status=pl.lit("ok"), share_low=low, share_high=high)


def _reference_shares(
    cohort: Cohort, genes: pl.Series, fits_of: Callable[[str], pl.DataFrame]
) -> pl.DataFrame:
    """Each gene's outer shares averaged over the reference cohorts, or why it has none."""
    if not (references := cohort.setting("modes.reference")):
        raise NoModesError(
            "modes.method=transfer needs modes.reference. Set it to a cohort that has normals."
        )
    fits = []
    for name in references:
        rows = fits_of(name)
        if rows.filter(method="fit").is_empty():
            raise NoModesError(
                f"the reference {name} has no mixture fits. Set modes.reference to a cohort with normals."
            )
        fits.append(rows.select("gene", "trimodal", "share_low", "share_high"))
    pooled = (
        pl.concat(fits)
        .group_by("gene")
        .agg(
            pl.col("share_low", "share_high").sort().mean(),
            status=pl.when(pl.col("trimodal").sum() == len(references))
            .then(pl.lit("ok"))
            .when(pl.len() == len(references))
            .then(pl.lit("not_trimodal_in_reference")),
        )
    )
    shares = genes.to_frame().join(pooled, on="gene", how="left", maintain_order="left")
    return shares.with_columns(pl.col("status").fill_null("not_in_reference"))


def _cut_block(block: pl.DataFrame) -> pl.DataFrame:
    shares = block["share_low"].to_numpy(), block["share_high"].to_numpy()
    return pl.DataFrame(
        {"gene": block["gene"], **cut_at_shares(read_only(block["values"].to_numpy()), *shares)}
    )
