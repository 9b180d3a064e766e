"""Where a command's rows go: a table to a terminal, and TSV, JSON Lines or GraphML to a pipe or file."""

import io
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from relatum.app.display import show_table
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import to_json
from relatum.storage.safe_writes import check_target, writing_text
from relatum.storage.writing import Record, write_rows

FORMATS = {".tsv": "tsv", ".txt": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".graphml": "graphml"}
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
        known = ["table", "tsv", "csv", "jsonl", *(["graphml"] if graph else [])]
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

    def write(self, records: Sequence[Record]) -> None:
        if not records:
            print("Nothing found.", file=sys.stderr)
        if self.format == "table":
            return show_table(records)
        with opened(self.target) as file:
            if self.format == "jsonl":
                file.writelines(to_json(record) + "\n" for record in records)
            elif self.format == "graphml":
                _write_graph(file, records)
            else:
                write_rows(file, records, "," if self.format == "csv" else "\t")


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
