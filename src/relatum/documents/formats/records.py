"""Records with a text field: JSON Lines, Parquet and every kind of table."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.documents.document import Document
from relatum.documents.formats.base import Format, ReadOptions
from relatum.documents.paragraphs import paragraphs_of
from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.json_files import read_json_lines
from relatum.storage.tables import Column, Layout, read_table
from relatum.storage.text_files import open_bytes, read_lines


def _field(names: Iterable[str], wanted: str) -> str | None:
    return wanted if wanted in names else next((n for n in names if n.lower() == wanted.lower()), None)


def _lacks(names: Iterable[str], wanted: str) -> str:
    return f"no text field '{wanted}' among {', '.join(names)}; choose one with corpus.text_field="


def _document(text: str | None, record: Mapping[str, Any], row: int) -> Document:
    name = record.get(_field(record, "id") or "id")
    return Document(paragraphs_of(text or ""), str(row if name in (None, "") else name))


def read_jsonl(path: Path, options: ReadOptions) -> Iterator[Document]:
    for row, (number, record) in enumerate(read_json_lines(path, read_lines(path, options.encoding)), 1):
        field = _field(record, options.text_field)
        if field is None:
            raise error_at(path, number, _lacks(record, options.text_field))
        if not isinstance(record[field], str | None):
            raise error_at(path, number, f"the field '{field}' is not text")
        yield _document(record[field], record, row)


def read_parquet(path: Path, options: ReadOptions) -> Iterator[Document]:
    with open_bytes(path) as raw:
        try:
            file = pq.ParquetFile(raw)
            if (field := _field(names := file.schema_arrow.names, options.text_field)) is None:
                raise RelatumError(f"{path}: {_lacks(names, options.text_field)}")
            batches = file.iter_batches(1024, columns=list({field, _field(names, "id") or field}))
            texts = (b.cast(pa.schema([(name, pa.large_string()) for name in b.schema.names])) for b in batches)
            for row, record in enumerate((record for batch in texts for record in batch.to_pylist()), 1):
                yield _document(record[field], record, row)
        except pa.ArrowException as error:
            raise RelatumError(f"Cannot read text from {path}: {error}") from error


def read_rows(path: Path, options: ReadOptions) -> Iterator[Document]:
    chosen = [] if options.text_field == "text" else [options.text_field]
    wanted = {"text": Column(("text",), telltale=lambda cell: cell.count(" ") > 4)}
    table = read_table(path, wanted, Layout(chosen, group="corpus"), options.encoding)
    for number, (row, record) in enumerate(zip(table.rows, table.records(), strict=True), 1):
        yield _document(table.cell(row, "text"), record, number)


FORMATS = {
    "jsonl": Format(read_jsonl, (".jsonl", ".ndjson"), r'\{\s*"[^"\n]+"\s*:([^\n]*\}\s*\n\s*\{|[^\n]{2000})'),
    "parquet": Format(read_parquet, (".parquet", ".pq"), "PAR1[\x00-\x1f]"),
    "table": Format(read_rows, (".csv", ".tsv", ".json", ".xlsx", ".xls", ".ods"), r'(\[\s*)?\{\s*"[^"\n]+"\s*:'),
}
