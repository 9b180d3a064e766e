"""Counts that may not fit in memory."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_LIMIT = "1200MB"
MAX_THREADS = 4  # each needs buffers within the limit


@contextmanager
def database(folder: Path) -> Iterator[tuple["DuckDBPyConnection", Path]]:
    """A DuckDB connection of bounded memory, and a scratch folder in `folder` that it spills to."""
    import duckdb
    import joblib

    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        config = {
            "memory_limit": MEMORY_LIMIT,
            "threads": min(joblib.cpu_count(), MAX_THREADS),
            "temp_directory": str(Path(scratch, "spill")),
            "preserve_insertion_order": False,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield connection, Path(scratch)
            except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
                raise OSError(f"Counting in {folder} failed: {str(error).splitlines()[0]}") from error


def open_parts(connection: "DuckDBPyConnection", name: str, parts: list[Path]) -> None:
    """Make the Parquet files `parts` the view `name`."""
    connection.read_parquet([str(part) for part in parts]).create_view(name)
