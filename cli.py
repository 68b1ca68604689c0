"""The command line: options and printing only."""

import gc
import os
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import markerhouse
from markerhouse.commands import asking, building, exploring, figures, loading, results, training, warehouse
from markerhouse.commands.common import (
    STYLE,
    Db,
    opened,
    valued,
)
from markerhouse.warehouse.signals import stopping_cleanly

app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}, **STYLE)
app.add_typer(loading.app, name="load")
for group in (asking, figures, training, building, exploring, results, warehouse):
    app.add_typer(group.app)


def main() -> None:
    # Imports and compilation make many objects that all live on, and searching them for garbage is slow.
    gc.set_threshold(200_000)
    # So that a second core can read while this thread imports: it gets the GIL soon, and BLAS does not spin.
    sys.setswitchinterval(0.0002)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        with stopping_cleanly():
            app(prog_name="markerhouse")
    finally:
        gc.freeze()


@app.callback(invoke_without_command=True)
def _options(
    db: Db = None, version: Annotated[bool, Option("--version", help="Show the version.")] = False
) -> None:
    """Find and validate prognostic genes in breast cancer. To see it work: markerhouse demo"""
    if version:
        typer.echo(f"markerhouse {markerhouse.__version__}")
        raise typer.Exit
    if db:
        os.environ["MARKERHOUSE_DB"] = str(db)


@app.command()
def demo(
    folder: Annotated[Path, Argument(help="Where its files, warehouse and report go.")] = Path(
        "markerhouse-demo"
    ),
    db: Annotated[
        Path | None, valued("Its warehouse; else MARKERHOUSE_DB, else in the folder.", "PATH")
    ] = None,
) -> None:
    """Simulate cohorts with planted truth, load and build them, and show what was found."""
    with opened(db or Path(os.environ.get("MARKERHOUSE_DB") or folder / "markerhouse.duckdb")) as handle:
        typer.echo(handle.demo(folder))
