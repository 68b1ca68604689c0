"""Turns what a caller passes to a load into checked options."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import polars as pl
from pydantic import BaseModel, ValidationError

from markerhouse.api.pandas_anndata import (
    anndata_matrix,
    index_header,
    is_anndata,
    is_pandas,
    pandas_matrix,
    pandas_table,
)
from markerhouse.warehouse.errors import UsageError
from markerhouse.warehouse.sources.options import KINDS, MatrixOptions, Options, Source, as_list
from markerhouse.warehouse.wording import suggestion

Model = TypeVar("Model", bound=BaseModel)
TABLE_OPTIONS = {"map", "missing"}


def load_options(kind: str, files: tuple[Any, ...], options: Mapping[str, Any]) -> Options:
    given = {name: value for name, value in options.items() if value is not None}
    model = KINDS[kind]
    files = tuple(file for each in files for file in as_list(each))
    if "genes_in" in given and any(map(is_anndata, (*files, given.get("normals")))):
        raise UsageError("An AnnData object has its genes in var. Leave genes_in out.")
    given |= {name: as_table(name, given[name]) for name in TABLE_OPTIONS & given.keys()}
    if "normals" in given:
        given["normals"] = as_source(given["normals"], "matrix")
    if "probes" in given:
        given["probes"] = [as_source(table, "var") for table in as_list(given["probes"])] or None
    part = "matrix" if issubclass(model, MatrixOptions) else "obs" if "id" in model.model_fields else "var"
    if part == "obs" and (index := next(filter(None, map(index_header, files)), None)):
        given.setdefault("id", index)
    return checked(model, {"files": [as_source(file, part) for file in files], **given})


def as_table(option: str, given: Any) -> dict[str, Any]:
    """A mapping, or the NAME=VALUE texts of the command line. In `missing`, names repeat and may hold =."""
    if isinstance(given, Mapping):
        return dict(given)
    table: dict[str, Any] = {}
    for pair in map(str, as_list(given)):
        name, equals, value = map(
            str.strip, pair.rpartition("=") if option == "missing" else pair.partition("=")
        )
        if not equals:
            raise UsageError(f"--{option} is written NAME=VALUE, not {pair}.")
        table[name] = [*table.get(name, []), value] if option == "missing" else value
    return table


def as_source(given: Any, part: str) -> Source:
    """`part` is what to take of an AnnData object: its `matrix`, `obs` or `var`."""
    if isinstance(given, str | os.PathLike):
        return Path(given).expanduser()
    if isinstance(given, pl.DataFrame):
        return given
    if is_pandas(given):
        return pandas_matrix(given) if part == "matrix" else pandas_table(given)
    if is_anndata(given):
        return anndata_matrix(given) if part == "matrix" else pandas_table(getattr(given, part))
    raise UsageError(
        f"Cannot load a {type(given).__name__}. Give a path, a Polars or pandas frame, or an AnnData object."
    )


def checked(model: type[Model], values: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems: dict[str, str] = {}
        for problem in error.errors():
            # Of a value that fits no member of a union, pydantic reports each member in brackets.
            parts = [part for part in problem["loc"] if "[" not in str(part)]
            name = ".".join(str(part + 1 if isinstance(part, int) else part) for part in parts)
            if problem["type"] == "extra_forbidden":
                hint = suggestion(str(parts[-1]), _keys_at(model, parts[:-1]))
                message = f"There is no option {name}. {hint}"
            elif problem["type"] in {"missing", "too_short"}:
                message = f"The option {name} is needed."
            elif problem["type"] == "value_error":
                message = f"In {name}, {problem['ctx']['error']}."
            elif problem["type"] in {"model_type", "dict_type"}:
                message = f"The option {name} takes a table of keys and values, not {problem['input']!r:.80}."
            else:
                message = f"The option {name} cannot be {problem['input']!r:.80}. {problem['msg']}."
            problems.setdefault(name, message)
        raise UsageError("\n".join(list(problems.values())[:5])) from None


def _keys_at(model: type[BaseModel], place: list[str | int]) -> list[str]:
    """The keys of the model that is found at a place within `model`."""
    parts = iter(place)
    for part in parts:
        annotation = model.model_fields[str(part)].annotation
        if getattr(annotation, "__origin__", None) in (list, dict):
            next(parts)
        model = next(_models_in(annotation))
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    for member in get_args(annotation):
        if isinstance(member, type) and issubclass(member, BaseModel):
            yield member
