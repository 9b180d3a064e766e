"""Where a command's rows go: a table to a terminal, and TSV, JSON Lines, Parquet or GraphML to a pipe or file."""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from relatum.app.display import show_table
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import to_json
from relatum.storage.safe_writes import atomic, check_target, writing_text
from relatum.storage.writing import Record, as_text, column_names, write_rows

FORMATS = {
    ".tsv": "tsv",
    ".txt": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".graphml": "graphml",
    ".parquet": "parquet",
}
TABLE_ROWS = 200  # shown at a time
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@contextmanager
def opened(target: Path | None) -> Iterator[IO[str]]:
    """A file that appears only when it is whole, or else standard output."""
    if target is None:
        yield sys.stdout
    else:
        with writing_text(target) as file:
            yield file


@dataclass(frozen=True)
class Output:
    target: Path | None
    format: str

    @classmethod
    def choose(
        cls, target: Path | None, asked: str | None, inputs: Iterable[Path | None] = (), graph: bool = False
    ) -> "Output":
        """Settled before the work starts, so that a mistake here costs nothing."""
        known = ["table", "tsv", "csv", "jsonl", *(["parquet"] if target else []), *(["graphml"] if graph else [])]
        usual = (
            FORMATS.get(target.suffix.lower(), target.suffix or "tsv")
            if target
            else "table"
            if sys.stdout.isatty()
            else "tsv"
        )
        chosen = (asked or usual).lower()
        if chosen not in known[bool(target) :]:
            raise RelatumError(
                f"Cannot write the format '{chosen}' here. Choose from {', '.join(known[bool(target) :])}."
            )
        if target:
            check_target(target, inputs)
        return cls(target, chosen)

    @property
    def is_flat(self) -> bool:
        return self.format != "jsonl"

    def write(self, records: Iterable[Record], types: Mapping[str, str] | None = None) -> None:
        """Given the columns' Arrow `types`, rows are written as they come."""
        rows = iter(records)
        if not (first := list(islice(rows, 1))):
            print("Nothing found.", file=sys.stderr)
        rows = chain(first, rows)
        if self.format == "table":
            while page := list(islice(rows, TABLE_ROWS if types else None)):
                show_table(page)
        elif self.format == "parquet" and self.target:
            _write_parquet(self.target, rows, types)
        else:
            with opened(self.target) as file:
                if self.format == "jsonl":
                    file.writelines(to_json(record) + "\n" for record in rows)
                elif self.format == "graphml":
                    _write_graph(file, list(rows))
                else:
                    write_rows(file, rows, "," if self.format == "csv" else "\t", list(types) if types else None)


def _write_parquet(target: Path, rows: Iterator[Record], types: Mapping[str, str] | None) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(cells: list[Any]) -> pa.Array:
        try:
            return pa.array(cells)
        except (pa.ArrowException, OverflowError):  # of mixed types
            return pa.array(list(map(as_text, cells)))

    with atomic(target) as temporary:
        if types is None:
            listed = list(rows)
            pq.write_table(
                pa.table({name: column([row.get(name) for row in listed]) for name in column_names(listed)}), temporary
            )
            return
        with pq.ParquetWriter(temporary, schema := pa.schema(types.items())) as writer:
            while part := list(islice(rows, 50_000)):
                writer.write_table(pa.Table.from_pylist(part, schema))


def _write_graph(file: IO[str], links: Sequence[Record]) -> None:
    import networkx

    graph: Any = networkx.MultiDiGraph()
    for number, link in enumerate(links):
        values = {
            name: _NOT_IN_XML.sub(" ", v) if isinstance(v, str) else v for name, v in link.items() if v is not None
        }
        graph.add_edge(values.pop("x"), values.pop("y"), key=f"e{number}", **values)
    document = io.BytesIO()
    networkx.write_graphml(graph, document)
    file.write(document.getvalue().decode())
