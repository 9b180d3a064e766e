"""Where a command's rows go: a table to a terminal, and TSV, JSON Lines or GraphML to a pipe or file."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from relatum.app.display import show_table
from relatum.errors import RelatumError
from relatum.storage.cache import atomic
from relatum.storage.writing import Record, write_rows

FORMATS = {".tsv": "tsv", ".txt": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".graphml": "graphml"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_target(target: Path, inputs: Sequence[Path | None] = ()) -> None:
    if target.is_dir() or not target.absolute().parent.is_dir():
        raise RelatumError(
            f"Cannot write {target}: {'it is a folder' if target.is_dir() else 'its folder does not exist'}."
        )
    if target.exists() and any(path and path.exists() and path.samefile(target) for path in inputs):
        raise RelatumError(f"{target} is the input. Write the result to another file.")


@contextmanager
def opened(target: Path | None) -> Iterator[IO[str]]:
    """A file that appears only when it is whole, or else standard output."""
    if target is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
    else:
        with atomic(target) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
            yield file


@dataclass(frozen=True)
class Output:
    target: Path | None
    format: str

    @classmethod
    def choose(
        cls, target: Path | None, asked: str | None, inputs: Sequence[Path | None] = (), graph: bool = False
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
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            elif self.format == "graphml":
                _write_graph(file, records)
            else:
                write_rows(file, records, "," if self.format == "csv" else "\t")


def _write_graph(file: IO[str], links: Sequence[Record]) -> None:
    import networkx

    graph: Any = networkx.MultiDiGraph()
    for number, link in enumerate(links):
        values = {name: _NOT_IN_XML.sub(" ", v) if isinstance(v, str) else v for name, v in link.items()}
        graph.add_edge(values.pop("x"), values.pop("y"), key=f"e{number}", **values)
    document = io.BytesIO()
    networkx.write_graphml(graph, document)
    file.write(document.getvalue().decode())
