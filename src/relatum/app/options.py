"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Run = Annotated[str, typer.Argument(help="A run folder, its model/, a sweep, or builtin:NAME.", show_default=False)]
File = Annotated[Path, typer.Argument(help="A file, or - for standard input.")]
Target = Annotated[Path | None, typer.Option("--output", "-o", help="Write to this file; its ending sets the format.")]
Format = Annotated[str | None, typer.Option("--format", help="table, tsv, csv, jsonl or parquet. A pipe gets tsv.")]
Column = Annotated[str | None, typer.Option(help="Which to read, by heading or by number from 1. For pairs: X,Y.")]
Header = Annotated[bool | None, typer.Option("--header/--no-header", help="Whether the file has one.")]
Sheet = Annotated[str | None, typer.Option(help="Which sheet of a workbook to read.")]
SkipBadRows = Annotated[bool, typer.Option("--skip-bad-rows", help="Count such rows, and go on without them.")]
Rerank = Annotated[
    str | None, typer.Option(help="The judge: nli, none, or an entailment model. Only cluster has one by default.")
]
Corpus = Annotated[str | None, typer.Option(help="Text to look in: a file, folder or glob.")]
Documents = Annotated[list[str], typer.Argument(help="Files, folders or globs.", show_default=False)]
Pipeline = Annotated[str, typer.Option(help="The spaCy pipeline that parses.")]
Workers = Annotated[int | None, typer.Option(min=1, help="Processes. Default: one a core.")]
