"""The pattern stage: from shards to the patterns worth keeping and their windows."""

import logging
import zlib
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.annotation.annotated import Annotated
from relatum.annotation.shards import Corpus
from relatum.annotation.vocabulary import Vocabulary, is_word
from relatum.patterns.extraction import find_patterns
from relatum.patterns.inflections import inflections
from relatum.patterns.windows import CONTEXT, FORMS, PATTERNS, WINDOWS, Windows
from relatum.runtime.arrays import distinct, offsets_of, ranges
from relatum.runtime.errors import RelatumError
from relatum.runtime.workers import run_all
from relatum.storage.cache import cached
from relatum.storage.counting import database, open_parts

log = logging.getLogger(__name__)

VERSION = 2
IN_PATTERN_VOTES = 1000  # how a word is read inside patterns outweighs how it is read elsewhere
_CONTEXTS = [f"c{i}" for i in range(2 * CONTEXT)]

_KEEP_PATTERNS = """
    CREATE TABLE kept AS
    SELECT *, row_number() OVER (ORDER BY count DESC, pattern) AS number
    FROM (SELECT pattern, sum(n)::BIGINT AS count, count(*) AS argument_pairs
          FROM (SELECT pattern, count(*) AS n FROM found GROUP BY pattern, arguments)
          GROUP BY pattern HAVING argument_pairs >= ?)"""
_KEPT_AS_WRITTEN = """
    SELECT kept.* EXCLUDE number, written FROM kept JOIN (
        SELECT pattern, arg_max(written, (n, written)) AS written
        FROM (SELECT pattern, written, count(*) AS n FROM found SEMI JOIN kept USING (pattern) GROUP BY ALL)
        GROUP BY pattern) USING (pattern)
    ORDER BY number"""
_SORTED_WINDOWS = f"""
    SELECT {", ".join(_CONTEXTS)} FROM found JOIN kept USING (pattern) ORDER BY number, place"""
_COMMONEST_LEMMAS = """
    SELECT form, first(lemma ORDER BY votes DESC, lemma) AS lemma
    FROM (SELECT form, lemma, sum(votes) AS votes FROM forms SEMI JOIN known USING (lemma) GROUP BY ALL)
    GROUP BY form ORDER BY form"""


def default_min_pairs(tokens: int) -> int:
    """ReVerb asks for 20 distinct argument pairs at web scale; the root scales that down."""
    return int(np.clip(round(20 * (tokens / 2e9) ** 0.5), 1, 20))


def mine_patterns(corpus: Corpus, vocabulary: Vocabulary, min_pairs: int | None = None) -> Windows:
    least = min_pairs or default_min_pairs(corpus.tokens)

    def build(folder: Path) -> None:
        with database(folder) as (connection, scratch):
            jobs = ((shard, number, vocabulary, scratch) for number, shard in enumerate(corpus.shards))
            scheduler = corpus.settings.scheduler
            parts = list(run_all(_mine_shard, jobs, "Extracting patterns", threads=True, scheduler=scheduler))
            open_parts(connection, "found", [found for found, _ in parts])
            open_parts(connection, "forms", [forms for _, forms in parts])
            connection.execute(_KEEP_PATTERNS, [least])
            kept = connection.sql(_KEPT_AS_WRITTEN).to_arrow_table()
            if not kept.num_rows:
                raise RelatumError(
                    f"The corpus {corpus.settings.label} has no relational patterns: no verb phrase joins two "
                    f"noun phrases{f' with {least} distinct pairs of them' if least > 1 else ''}."
                )
            pq.write_table(kept, folder / PATTERNS)
            with (folder / WINDOWS).open("wb") as file:
                for batch in connection.sql(_SORTED_WINDOWS).to_arrow_reader(1 << 18):
                    file.write(np.column_stack([column.to_numpy() for column in batch.columns]).tobytes())
            connection.register("known", pa.table({"lemma": vocabulary.words}))
            seen = dict(connection.sql(_COMMONEST_LEMMAS).fetchall())
        forms = {form: lemma for form, lemma in (inflections(corpus.pipeline) | seen).items() if form != lemma}
        columns = {"form": list(forms), "lemma": list(forms.values())}
        pq.write_table(
            pa.table({name: pa.array(cells, pa.string()) for name, cells in columns.items()}), folder / FORMS
        )
        log.info("Kept %s patterns, seen %s times", f"{kept.num_rows:,}", f"{pc.sum(kept['count']).as_py():,}")

    key = {"version": VERSION, "vocabulary": vocabulary.key, "min_pairs": least}
    return Windows(cached("patterns", key, build, corpus.settings.label))


def _mine_shard(shard: Path, number: int, vocabulary: Vocabulary, scratch: Path) -> tuple[Path, Path]:
    text = Annotated.read(shard, ["word", "lemma", "tag"])
    sentence, start, end, left, right = find_patterns(text).T
    lemmas, ids = text["lemma"], vocabulary.ids(text["lemma"])

    # As in word2vec, punctuation and rare words are gone before the window is counted.
    rank, words = offsets_of(ids >= 0), ids[ids >= 0]
    steps = np.arange(CONTEXT)
    places = np.hstack([rank[start, None] - CONTEXT + steps, rank[end, None] + steps])
    inside = (places >= rank[text.offsets[sentence], None]) & (places < rank[text.offsets[sentence + 1], None])
    contexts = np.where(inside, np.append(words, -1)[np.where(inside, places, -1)], -1).astype(np.int32)

    lowered = pa.array([lemma.lower() for lemma in lemmas.values], pa.string())
    lengths = rank[end] - rank[start]
    spellings = pa.array([word.lower() for word in text["word"].values], pa.string())
    tokens = np.flatnonzero(ids >= 0)[ranges(rank[start], lengths)]

    def joined(words: pa.Array) -> pa.Array:
        return pc.binary_join(pa.ListArray.from_arrays(offsets_of(lengths).astype(np.int32), words), " ")

    names = lemmas.map(lambda lemma: zlib.crc32(lemma.lower().encode()), np.uint64)
    rare_words = offsets_of(lemmas.map(is_word, bool) & (ids < 0))
    found = pa.table(
        {
            "pattern": joined(lowered.take(lemmas.codes[tokens])),
            "written": joined(spellings.take(text["word"].codes[tokens])),
            "arguments": names[left] << np.uint64(32) | names[right],
            "place": np.random.default_rng(number).integers(1 << 62, size=len(start)),
            **dict(zip(_CONTEXTS, np.ascontiguousarray(contexts.T), strict=True)),
        }
    ).filter((rare_words[end] == rare_words[start]) & (lengths > 0))

    votes = np.ones(text.tokens)
    votes[ranges(start, end - start)] = IN_PATTERN_VOTES
    readings, reading = distinct(text["word"].codes.astype(np.int64) << 32 | lemmas.codes)
    forms = {"form": spellings.take(readings >> 32), "lemma": lowered.take(readings & 0xFFFFFFFF)}

    paths = scratch / f"found-{shard.name}", scratch / f"forms-{shard.name}"
    pq.write_table(found, paths[0])
    pq.write_table(pa.table(forms | {"votes": np.bincount(reading, votes)}), paths[1])
    return paths
