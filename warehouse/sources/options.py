"""The options of each load. The CLI, the Python API and study files all fill these models."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from markerhouse.warehouse.errors import UsageError

Source = Path | pl.DataFrame
# What `load signatures published` reads.
PUBLISHED = Path(__file__).parent / "published" / "published.json"


def as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Sources = Annotated[list[Source], BeforeValidator(as_list), Field(min_length=1)]
Texts = Annotated[list[str], BeforeValidator(as_list)]


class Options(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        arbitrary_types_allowed=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    files: Sources


class MatrixOptions(Options):
    probes: Sources | None = None
    symbol_column: str | None = None
    genes_in: Literal["rows", "columns"] | None = None
    columns: str | None = None
    duplicates: Literal["first", "mean", "drop"] | None = None


class ExpressionOptions(MatrixOptions):
    normals: Source | None = None
    tissue: Literal["tumor", "cell_line"] | None = None
    scale: Literal["counts", "linear", "log2", "ln", "log10", "z"] | None = None
    floor: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    collapse: Literal["sum", "mean", "median", "max"] | None = None
    normalize: Literal["quantile", "median"] | None = None
    batches: Literal["adjust", "ignore"] | None = None


class CnvOptions(MatrixOptions):
    build: str | None = None


class GarpOptions(MatrixOptions):
    pass


class ClinicalOptions(Options):
    id: str | None = None
    map: dict[str, str] = {}
    missing: dict[str, Texts] = {}
    where: str | None = None


class OutcomeOptions(Options):
    endpoint: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]
    time: str | None = None
    unit: Literal["days", "months", "years"] | None = None
    start: str | None = None
    end: str | None = None
    date_format: str | None = None
    event: str
    event_value: Texts = []
    where: str | None = None
    visits: bool = False
    id: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        numbers, dates = (self.time, self.unit), (self.start, self.end)
        if not ((all(numbers) and not any(dates)) or (all(dates) and not self.time)):
            raise UsageError("Give either --time and --unit, or --start and --end.")
        return self


class GeneOptions(Options):
    build: str | None = None


class SignatureOptions(Options):
    trained_on: Texts = []

    @field_validator("files")
    @classmethod
    def _with_published(cls, files: list[Source]) -> list[Source]:
        word = Path(PUBLISHED.stem)
        return [PUBLISHED if isinstance(f, Path) and f == word and not f.is_file() else f for f in files]


KINDS: dict[str, type[Options]] = {
    "expression": ExpressionOptions,
    "clinical": ClinicalOptions,
    "outcomes": OutcomeOptions,
    "cnv": CnvOptions,
    "garp": GarpOptions,
    "genes": GeneOptions,
    "signatures": SignatureOptions,
}
