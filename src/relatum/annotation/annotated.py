"""Annotated sentences as flat arrays, and their Parquet form."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from relatum.records import Source

TAGGED = ("word", "lemma", "tag", "pos")
PARSED = (*TAGGED, "dep")
WHOLE = ("text", "head", "sources", *PARSED)
_NAMES = pa.dictionary(pa.int32(), pa.string())
SOURCES = pa.schema({"document": _NAMES, "page": pa.int32(), "start": pa.int64(), "end": pa.int64()})


def source_table(rows: Sequence[Source]) -> pa.Table:
    return pa.table(list(map(list, zip(*rows, strict=True))) or [[]] * len(SOURCES), schema=SOURCES)


def source_at(table: pa.Table | None, sentence: int) -> Source:
    if table is None or "document" not in table.column_names:
        return Source()
    return Source(*(table[name][sentence].as_py() for name in SOURCES.names))


@dataclass(frozen=True)
class Column:
    """A string per token, held as codes into a list of values. A value may be listed twice."""

    codes: np.ndarray
    values: Sequence[str]

    @classmethod
    def of(cls, strings: Iterable[str]) -> Self:
        return cls.from_arrow(pa.array(strings, pa.string()).dictionary_encode())

    @classmethod
    def from_arrow(cls, array: pa.DictionaryArray) -> Self:
        return cls(array.indices.to_numpy(), array.dictionary.to_pylist())

    def to_arrow(self) -> pa.DictionaryArray:
        # Parquet wants each value once.
        values = pa.array(self.values, pa.string()).dictionary_encode()
        return pa.DictionaryArray.from_arrays(values.indices.to_numpy()[self.codes], values.dictionary)

    def map(self, function: Callable[[str], Any], dtype: Any = np.int32) -> np.ndarray:
        """`function` of each token's string, called once per value."""
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def strings(self, start: int = 0, end: int | None = None) -> list[str]:
        return [self.values[code] for code in self.codes[start:end].tolist()]


@dataclass(frozen=True)
class Annotated:
    """Sentences laid end to end: sentence `i` holds tokens `offsets[i]` to `offsets[i + 1]`."""

    text: Sequence[str]
    offsets: np.ndarray
    columns: Mapping[str, Column]
    head: np.ndarray | None = None  # how many tokens ahead each token's head is; 0 for a root
    sources: pa.Table | None = None  # a row of `SOURCES` for each sentence

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    @property
    def tokens(self) -> int:
        return int(self.offsets[-1])

    def write(self, path: Path) -> None:
        flat = {name: column.to_arrow() for name, column in self.columns.items()}
        if self.head is not None:
            flat["head"] = pa.array(self.head, pa.int32())
        offsets = pa.array(self.offsets, pa.int32())
        lists = {name: pa.ListArray.from_arrays(offsets, values) for name, values in flat.items()}
        places = dict(zip(SOURCES.names, self.sources.columns, strict=True)) if self.sources else {}
        columns = {"text": pa.array(self.text, pa.string()), **lists, **places}
        table = pa.table(columns, metadata={"tokens": str(self.tokens)})
        dictionaries = ["document", "page", *(f"{name}.list.element" for name in lists)]
        pq.write_table(
            table, path, compression="zstd", use_dictionary=dictionaries, write_statistics=False,
            dictionary_pagesize_limit=1 << 26, column_encoding=dict.fromkeys(("start", "end"), "DELTA_BINARY_PACKED"),
        )  # fmt: skip

    @classmethod
    def read(cls, path: Path, names: Sequence[str]) -> Self:
        """The named columns of a shard; "text", "head" and "sources" are read only if named."""
        file = pq.ParquetFile(path)
        table = file.read([name for name in names if name != "sources"])
        lists = {name: table[name].combine_chunks() for name in table.column_names if name != "text"}
        sources = file.read(SOURCES.names) if "sources" in names else None
        offsets = next(iter(lists.values())).offsets.to_numpy().astype(np.int64)
        head = lists.pop("head").values.to_numpy() if "head" in lists else None
        columns = {name: Column.from_arrow(array.values) for name, array in lists.items()}
        return cls(table["text"].to_pylist() if "text" in names else (), offsets, columns, head, sources)

    @classmethod
    def from_tokens(cls, sentences: Sequence[tuple[str, Sequence["Token"]]], parsed: bool) -> Self:
        """From (text, tokens) pairs."""
        tokens = [token for _, sentence in sentences for token in sentence]
        columns = {name: Column.of([getattr(t, name) for t in tokens]) for name in (PARSED if parsed else TAGGED)}
        offsets = np.cumsum([0, *(len(sentence) for _, sentence in sentences)])
        head = np.array([token.head for token in tokens], np.int32) if parsed else None
        return cls([text for text, _ in sentences], offsets, columns, head)


class Token(NamedTuple):
    word: str
    lemma: str
    tag: str
    pos: str
    dep: str = ""
    head: int = 0
