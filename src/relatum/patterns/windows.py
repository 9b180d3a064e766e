"""Every kept pattern's occurrences with their context words, on disk and grouped by pattern."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from relatum.runtime.arrays import offsets_of

CONTEXT = 5  # words on each side
PATTERNS, WINDOWS, FORMS = "patterns.parquet", "windows.int32", "forms.parquet"


@dataclass(frozen=True)
class Windows:
    """Patterns are numbered from the most frequent. Each one's windows lie together, shuffled."""

    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return Windows, (self.folder,)  # another process maps the file itself

    @cached_property
    def _table(self) -> Any:
        return pq.ParquetFile(self.folder / PATTERNS).read()

    @cached_property
    def patterns(self) -> list[str]:
        return list(self._table["pattern"].to_pylist())

    @cached_property
    def written(self) -> list[str]:
        """Each pattern as the corpus most often writes it."""
        return list(self._table["written"].to_pylist())

    @cached_property
    def counts(self) -> np.ndarray:
        return np.asarray(self._table["count"].to_numpy())

    @cached_property
    def offsets(self) -> np.ndarray:
        return offsets_of(self.counts)

    @cached_property
    def contexts(self) -> np.ndarray:
        """[windows, 2 × CONTEXT] word numbers, with -1 past the ends of the sentence."""
        return np.asarray(np.memmap(self.folder / WINDOWS, np.int32, "r")).reshape(-1, 2 * CONTEXT)
