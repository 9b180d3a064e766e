"""Writing tables that are safe to open in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from relatum.storage.json_files import Exact, to_json
from relatum.storage.safe_writes import atomic, writing_text

Record = dict[str, Any]
NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_text(value: Any) -> str:
    """Relatum's own figures are rounded. A user's numbers are `Exact`."""
    if isinstance(value, Exact | list | tuple | dict):
        return to_json(value)
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)


def _cell(value: Any) -> str:
    text = as_text(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def column_names(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(name for record in records for name in record))


def write_rows(
    file: IO[str], records: Iterable[Record], separator: str = "\t", names: Sequence[str] | None = None
) -> None:
    """Given the `names`, rows are written as they come."""
    if names is None:
        names = column_names(records := list(records))
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerows([list(map(_cell, names))] if names else [])
    writer.writerows([_cell(record.get(name)) for name in names] for record in records)


def write_table(path: Path, records: Sequence[Record]) -> None:
    with writing_text(path) as file:
        write_rows(file, records, "," if path.suffix.lower() == ".csv" else "\t")


def write_parquet(target: Path, rows: Iterator[Record], types: Mapping[str, str] | None) -> None:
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


def write_graphml(file: IO[str], graph: Any) -> None:
    """Of a networkx MultiDiGraph. GraphML has no null and no list, so the one is left out and the other is JSON."""
    import networkx

    def plain(value: Any) -> Any:
        return _NOT_IN_XML.sub(" ", as_text(value)) if isinstance(value, str | list) else value

    def attributes(values: Record) -> Record:
        return {name: plain(value) for name, value in values.items() if value is not None}

    written, document = type(graph)(), io.BytesIO()
    written.add_nodes_from((plain(node), attributes(values)) for node, values in graph.nodes(data=True))
    edges = graph.edges(keys=True, data=True)
    written.add_edges_from((plain(x), plain(y), key, attributes(values)) for x, y, key, values in edges)
    networkx.write_graphml(written, document)
    file.write(document.getvalue().decode())
