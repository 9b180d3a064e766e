"""The corpus's words: lowercased lemmas, most frequent first."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from relatum.annotation.annotated import Annotated, Column
from relatum.annotation.shards import Corpus
from relatum.runtime.errors import RelatumError
from relatum.runtime.workers import run_all
from relatum.storage.cache import cached
from relatum.storage.counting import database, open_parts

WORDS = "words.parquet"


@dataclass(frozen=True)
class Vocabulary:
    """Every lemma with a letter or digit that is seen often enough."""

    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.folder,)

    @property
    def key(self) -> str:
        return self.folder.name

    @cached_property
    def words(self) -> list[str]:
        return list(pq.ParquetFile(self.folder / WORDS).read(["word"])["word"].to_pylist())

    @cached_property
    def counts(self) -> np.ndarray:
        return np.asarray(pq.ParquetFile(self.folder / WORDS).read(["count"])["count"].to_numpy())

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def ids(self, lemmas: Column) -> np.ndarray:
        """Each token's word number, or -1."""
        find = self.index.get
        return lemmas.map(lambda lemma: find(lemma.lower(), -1))


@lru_cache(maxsize=1)
def _reopened(folder: Path) -> Vocabulary:
    """A worker on another host reads the words once, however many jobs name them."""
    return Vocabulary(folder)


def is_word(token: str) -> bool:
    return token.isalnum() or any(map(str.isalnum, token))


def default_min_count(tokens: int) -> int:
    return 1 if tokens < 200_000 else 2 if tokens < 5_000_000 else 5 if tokens < 500_000_000 else 20


def build_vocabulary(corpus: Corpus, min_count: int | None = None) -> Vocabulary:
    least = min_count or default_min_count(corpus.tokens)

    def build(folder: Path) -> None:
        with database(folder) as (connection, scratch):
            jobs = ((shard, scratch / shard.name) for shard in corpus.shards)
            parts = run_all(_count, jobs, "Counting words", threads=True, scheduler=corpus.settings.scheduler)
            open_parts(connection, "parts", list(parts))
            query = "SELECT word, sum(n)::BIGINT AS count FROM parts GROUP BY word HAVING count >= ?"
            table = connection.sql(f"{query} ORDER BY count DESC, word", params=[least]).to_arrow_table()
        if not table.num_rows:
            raise RelatumError(f"The corpus {corpus.settings.label} has no word seen {least} or more times.")
        pq.write_table(table, folder / WORDS)

    return Vocabulary(cached("vocabulary", {"corpus": corpus.key, "min_count": least}, build, corpus.settings.label))


def _count(shard: Path, target: Path) -> Path:
    lemmas = Annotated.read(shard, ["lemma"])["lemma"]
    counts = np.bincount(lemmas.codes, minlength=len(lemmas.values))
    table = pa.table({"word": [lemma.lower() for lemma in lemmas.values], "n": counts})
    pq.write_table(table.filter([is_word(lemma) and " " not in lemma for lemma in lemmas.values]), target)
    return target
