"""The names and codes that published clinical tables use for each field."""

from dataclasses import replace

import polars as pl

from markerhouse.warehouse.sources.samples.clinical_fields import without_legend
from markerhouse.warehouse.sources.samples.sample_tables import (
    ID,
    SampleTable,
    columns_called,
    patient_columns,
)
from markerhouse.warehouse.sources.tables.cells import column_key

_BIOCONDUCTOR = {"samplename", "dataset", "series", "treatment"}
_ANY_TREATMENT = """treatment treatments therapy systemictherapy systemictreatment adjuvanttherapy
    adjuvanttreatment adjuvantsystemictherapy treatmenttype therapytype"""
# Column keys, the best first: the field's own name, then the pathologist's call, then calls from expression.
_NAMES = {
    "tissue": "tissue sampletype sampletypesamples tissuetype tissuetypesamples sourcename",
    # Any of these can say that what another calls a tumor is not a primary one.
    "kind_of_sample": """sampletype samplessampletype samplestissuetype tumordescriptor samplestumordescriptor
        tumordescriptorsamples specimentype samplesspecimentype specimentypesamples sampleclass tumortype
        tumourtype primaryormetastasis primaryormetastatic""",
    "age": """age ageatinitialpathologicdiagnosis ageatdiagnosis diagnosisage ageyears ageyrs agey ageinyears
        ageatdiagnosisyears ageatdx patientage ageatinitialpathologicdiagnosisnature2012 ageatindex
        ageatindexdemographic""",
    "grade": """grade histologicgrade histologicalgrade neoplasmhistologicgrade tumorgrade tumourgrade
        elstonhistologicgrade nottinghamgrade pathologicalgrade nhg tumorgradediagnoses""",
    "stage": """stage ajccpathologictumorstage pathologicstage pathologicalstage ajccpathologicstage
        tumorstage tumourstage neoplasmdiseasestageamericanjointcommitteeoncancercode ajccstage
        ajccstagenature2012 tumorstagediagnoses ajccpathologicstagediagnoses clinicalajccstage
        clinicalstage""",
    "size_mm": """sizemm tumorsizemm tumoursizemm sizeinmm diametermm sizecm tumorsizecm tumoursizecm sizeincm
        size tumorsize tumoursize""",
    "nodes_positive": """nodespositive lymphnodespositive lymphnodesexaminedpositive positivenodes posnodes
        positivelymphnodes numberoflymphnodespositive numberoflymphnodespositivebyhe
        lymphnodesexaminedhecount""",
    "subtype": """subtype pam50 pam50subtype pam50class pam50call pam50callrnaseq pam50mrnanature2012
        claudinsubtype pam50claudinlowsubtype pam50callsunc337 molecularsubtype intrinsicsubtype
        subtypeintrinsic pam50predictionsplusclaudinlowclassificationcelllinepredictor""",
    "er": """er erstatus erstatusihc erstatusbyihc erihcstatus erihc erstatusmeasuredbyihc
        estrogenreceptorstatus breastcarcinomaestrogenreceptorstatus erstatusnature2012 pathologicaler
        estrogenreceptor erexpr""",
    "pr": """pr pgr prstatus pgrstatus prstatusihc prstatusbyihc prihcstatus prihc progesteronereceptorstatus
        breastcarcinomaprogesteronereceptorstatus prstatusnature2012 pathologicalpr progesteronereceptor
        prexpr""",
    "her2": """her2 her2status her2neu her2neustatus her2finalstatus her2clinicalstatusihcfish her2statusihc
        her2statusbyihc her2ihcstatus ihcher2 her2ihc labprocher2neuimmunohistochemistryreceptorstatus
        her2finalstatusnature2012 pathologicalher2neu her2fishstatus her2fishbin her2ihcscore her2expr""",
    "tp53_mutant": """tp53mutant tp53mutation tp53mutationstatus tp53mutstatus p53mutationstatus
        p53seqmutstatus p53mutation tp53status p53status""",
    "triple_negative": "triplenegative tnbc triplenegativestatus tnbcstatus",
    "node_positive": """nodepositive lymphnodepositive nodalstatus nodestatus lymphnodestatus lnstatus
        axillarynodestatus pathologicn pathologicaln ajccpathologicn ajccnodespathologicpn pn pnstage
        pathnstage pathologicnstage ajccpathologicndiagnoses diagnosesajccpathologicn nodecodednature2012
        neoplasmdiseaselymphnodestageamericanjointcommitteeoncancercode nstage nstatus nnodestatus01or2
        nodenature2012 lymphnodegroup node ln clinicalnodalstatus clinicalnstage clinicaln ajccclinicaln n""",
    "endocrine_therapy": f"""endocrinetherapy hormonetherapy hormonaltherapy hormonotherapy endocrinetreatment
        hormonetreatment hormonaltreatment endocrinetreated adjuvantendocrinetherapy adjuvanthormonetherapy
        adjuvanthormonaltherapy adjuvantendocrine endocrine hormonal hormone {_ANY_TREATMENT}""",
    "chemotherapy": f"""chemotherapy chemo chemotreated chemotreatment chemotherapytreatment
        adjuvantchemotherapy adjuvantchemo chemotherapyregimen chemoregimen {_ANY_TREATMENT}""",
    "batch": "",
}


def known_columns(field: str, columns: list[str]) -> list[str]:
    """The columns that may hold a field, the best first."""
    if field == "patient":
        return patient_columns(columns)
    bare = {column: without_legend(column) for column in columns}
    ranked = dict.fromkeys(columns_called(_NAMES[field].split(), bare.values()))
    return [column for name in ranked for column in columns if bare[column] == name]


def columns_of_later_fields(columns: list[str]) -> list[str]:
    """Those that nodal status and treatment are read from, or by."""
    fields = ("nodes_positive", "node_positive", "endocrine_therapy", "chemotherapy")
    wanted = _BIOCONDUCTOR.union(*(known_columns(field, columns) for field in fields))
    return [column for column in columns if column in wanted]


def is_vague(column: str) -> bool:
    """Whether a name that may hold a field is as often something else, such as a trial's arm."""
    return column_key(column) in ("n", *_ANY_TREATMENT.split())


def decoded(column: str) -> str:
    """The name of a column's hidden twin, in which a known layout's codes are spelled out."""
    return f" {column}"


def decode_layout(table: SampleTable, notes: list[str]) -> SampleTable:
    frame = table.frame
    keys = set(map(column_key, frame.columns))
    if "metabricid" in keys or frame[ID].str.contains(r"^(MB|MTS)[-.]T?\d{4}$").all():
        frame = _decode_metabric(frame, notes)
    elif _BIOCONDUCTOR.issubset(frame.columns):
        notes.append(
            "Read treatment as Bioconductor's breastCancer packages code it: 0 is none, 1 chemotherapy, "
            "and 2 endocrine therapy and others, which leaves chemotherapy unknown."
        )
        codes = {"0": "none", "1": "chemotherapy", "2": "endocrine therapy and others"}
        frame = frame.with_columns(frame["treatment"].replace(codes).alias(decoded("treatment")))
    return replace(table, frame=frame)


def _decode_metabric(frame: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """Sizes are in millimetres, and the discovery table writes an unknown stage as 0."""
    for name in columns_called(["size", "tumorsize"], frame.columns):
        in_mm = frame[name].str.replace(r"^([\d.]+)$", "$1 mm")
        frame = frame.with_columns(in_mm.alias(decoded(name)))
    for name in columns_called(["stage"], frame.columns):
        zero = frame[name].is_in(["0", "0.0"])
        # The validation table has a true stage 0, in 1% of its rows.
        if zero.sum() * 20 > frame.height:
            frame = frame.with_columns(
                pl.when(zero).then(pl.lit("")).otherwise(frame[name]).alias(decoded(name))
            )
            notes.append(f"Stage 0 means unknown in METABRIC's discovery table ({zero.sum():,} rows).")
    return frame
