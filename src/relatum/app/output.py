"""Where a command's rows go: a table to a terminal, and TSV, JSON Lines, Parquet or GraphML to a pipe or file."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from relatum.app.display import show_table
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import to_json
from relatum.storage.safe_writes import check_target, writing_text
from relatum.storage.writing import Record, write_graphml, write_parquet, write_rows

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
            write_parquet(self.target, rows, types)
        else:
            with opened(self.target) as file:
                if self.format == "jsonl":
                    file.writelines(to_json(record) + "\n" for record in rows)
                elif self.format == "graphml":
                    write_graphml(file, _as_graph(rows))
                else:
                    write_rows(file, rows, "," if self.format == "csv" else "\t", list(types) if types else None)


def _as_graph(links: Iterable[Record]) -> Any:
    import networkx

    graph: Any = networkx.MultiDiGraph()
    for number, link in enumerate(map(dict, links)):
        graph.add_edge(link.pop("x"), link.pop("y"), key=f"e{number}", **link)
    return graph
