"""Records with a text field: JSON Lines, Parquet, CSV and TSV."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.corpus.formats.base import Format, ReadOptions
from relatum.corpus.paragraphs import bounded, unwrap
from relatum.errors import RelatumError, error_at
from relatum.storage.json_lines import read_json_lines
from relatum.storage.tables import read_table
from relatum.storage.text_files import open_bytes, read_lines


def _field(names: Iterable[str], wanted: str) -> str | None:
    return wanted if wanted in names else next((n for n in names if n.lower() == wanted.lower()), None)


def _lacks(names: Iterable[str], wanted: str) -> str:
    return f"no text field '{wanted}' among {', '.join(names)}; choose one with corpus.text_field="


def _paragraphs(text: str | None) -> Iterator[str]:
    for paragraph in unwrap((text or "").splitlines()):
        yield from bounded(paragraph)


def read_jsonl(path: Path, options: ReadOptions) -> Iterator[str]:
    for number, record in read_json_lines(path, read_lines(path, options.encoding)):
        field = _field(record, options.text_field)
        if field is None:
            raise error_at(path, number, _lacks(record, options.text_field))
        if not isinstance(record[field], str | None):
            raise error_at(path, number, f"the field '{field}' is not text")
        yield from _paragraphs(record[field])


def read_parquet(path: Path, options: ReadOptions) -> Iterator[str]:
    with open_bytes(path) as raw:
        try:
            file = pq.ParquetFile(raw)
            field = _field(file.schema_arrow.names, options.text_field)
            if field is None:
                raise RelatumError(f"{path}: {_lacks(file.schema_arrow.names, options.text_field)}")
            for batch in file.iter_batches(1024, columns=[field]):
                for text in batch[field].cast(pa.large_string()).to_pylist():
                    yield from _paragraphs(text)
        except pa.ArrowException as error:
            raise RelatumError(f"Cannot read text from {path}: {error}") from error


def read_rows(path: Path, options: ReadOptions) -> Iterator[str]:
    table = read_table(path, {"text": (options.text_field,)}, encoding=options.encoding)
    for row in table.rows:
        yield from _paragraphs(table.cell(row, "text"))


FORMATS = {
    "jsonl": Format(read_jsonl, (".jsonl", ".ndjson", ".json"), r'\{\s*"[^"\n]+"\s*:'),
    "parquet": Format(read_parquet, (".parquet", ".pq"), "PAR1[\x00-\x1f]"),
    "table": Format(read_rows, (".csv", ".tsv")),
}
