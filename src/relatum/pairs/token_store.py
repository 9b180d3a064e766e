"""The path index's storage: every token of a parsed corpus in flat arrays, and where each word occurs.

Paths are not stored. There are hundreds of millions, and any pair's can be read off the trees of
the sentences that hold both terms.
"""

import hashlib
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit

from relatum.annotation.annotated import WHOLE, Annotated, Column, source_table
from relatum.annotation.plurals import singular_candidates
from relatum.annotation.shards import Corpus
from relatum.records import Source
from relatum.runtime.arrays import distinct, offsets_of, runs_at
from relatum.runtime.progress import track
from relatum.storage.cache import cached

VERSION = 2
STAGE = "path-index"
X, Y = 0, 1  # the first two strings; no lowercased word is either
STRINGS, DOCUMENTS = "strings.parquet", "documents.parquet"
DTYPES = {
    "word": np.int32, "lemma": np.int32, "tag": np.int16, "pos": np.int16, "dep": np.int16,   # per token
    "head": np.int16,
    "offsets": np.int64, "text_offsets": np.int64, "text": np.uint8,  # per sentence
    "sources": np.int64,  # four per sentence: its document's number, page, start and end, or -1
    "postings": np.uint32, "posting_offsets": np.int64,  # per word
}  # fmt: skip
SAMPLED_SENTENCES = 200


def stable_hashes(strings: list[str]) -> np.ndarray:
    """The same in every corpus and process, so that a model's frequent paths carry over."""
    return np.frombuffer(b"".join(hashlib.blake2b(s.encode(), digest_size=8).digest() for s in strings), "<u8")


@dataclass(frozen=True)
class TokenStore:
    """Words and lemmas are numbers in `words`; parts of speech and labels are numbers in `tags`."""

    arrays: Mapping[str, np.ndarray]
    strings: pa.Table
    tags: list[str]
    documents: pa.Array | None
    folder: Path = Path()

    @staticmethod
    @lru_cache(maxsize=1)  # a worker on another host maps the files once, however many jobs name them
    def open(folder: Path) -> "TokenStore":
        arrays = {
            n: np.asarray(np.memmap(folder / n, dtype, "r")) for n, dtype in DTYPES.items() if (folder / n).exists()
        }
        strings, tags = pq.ParquetFile(folder / STRINGS).read(), (folder / "tags.txt").read_text("utf-8").split("\n")
        documents = pq.ParquetFile(folder / DOCUMENTS).read()["name"] if "sources" in arrays else None
        return TokenStore(arrays, strings.combine_chunks(), tags, documents, folder)

    @staticmethod
    def of(text: Annotated) -> "TokenStore":
        """In memory."""
        files = {name: io.BytesIO() for name in DTYPES}
        strings, tags, documents = _write_tokens([text], files)
        arrays = {name: np.frombuffer(file.getvalue(), DTYPES[name]) for name, file in files.items()}
        arrays["posting_offsets"] = offsets = _posting_offsets(arrays, len(strings))
        arrays["postings"] = np.zeros(offsets[-1], np.uint32)
        _post(arrays["word"], arrays["lemma"], arrays["offsets"], offsets[:-1].copy(), arrays["postings"])
        return TokenStore(arrays, strings, tags, documents)

    def __reduce__(self) -> tuple[Any, ...]:
        return TokenStore.open, (self.folder,)

    @property
    def words(self) -> pa.ChunkedArray:
        return self.strings["string"]

    @cached_property
    def word_hashes(self) -> np.ndarray:
        return np.asarray(self.strings["hash"].to_numpy())

    @cached_property
    def _by_hash(self) -> tuple[np.ndarray, np.ndarray]:
        order = self.strings["by_hash"].to_numpy()
        return self.word_hashes[order], order

    @cached_property
    def tag_hashes(self) -> np.ndarray:
        return stable_hashes(self.tags)

    @property
    def sentences(self) -> int:
        return len(self.arrays["offsets"]) - 1

    @property
    def tokens(self) -> int:
        return len(self.arrays["word"])

    def annotated(self, sentences: np.ndarray, with_text: bool = False) -> Annotated:
        """These sentences, with their words in lower case."""
        starts, ends = self.arrays["offsets"][sentences], self.arrays["offsets"][sentences + 1]
        offsets = offsets_of(ends - starts)
        tokens = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        columns = {name: Column(self.arrays[name][tokens], self.tags) for name in ("tag", "pos", "dep")}
        for name in ("word", "lemma") if with_text else ("word",):
            numbers, codes = distinct(self.arrays[name][tokens].astype(np.int64))
            columns[name] = Column(codes, self.words.take(numbers).to_pylist())
        quoted = [self.sentence(number) for number in sentences.tolist()] if with_text else []
        head, sources = self.arrays["head"][tokens].astype(np.int32), source_table([source for _, source in quoted])
        return Annotated([text for text, _ in quoted], offsets, columns, head, sources)

    def numbers(self, words: list[str]) -> np.ndarray:
        """Each word's number, or -1. A dict of a million words would take longer to build than a query."""
        (hashes, order), wanted = self._by_hash, stable_hashes(words)
        places = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
        return np.where(hashes[places] == wanted, order[places], -1)

    def sentences_with(self, word: int) -> np.ndarray:
        start, end = self.arrays["posting_offsets"][word : word + 2]
        return self.arrays["postings"][start:end]

    def singular(self, term: str) -> str:
        """With its last word as the lemma that the corpus mostly gives it, or else as a singular that it has."""
        before, space, word = term.rpartition(" ")
        if not (forms := singular_candidates(word)):
            return term
        written, *numbers = self.numbers([word, *forms]).tolist()
        known = {number: form for number, form in zip(numbers, forms, strict=True) if number >= 0}
        if written >= 0:
            tokens, _ = runs_at(
                self.arrays["offsets"], self.sentences_with(written)[:SAMPLED_SENTENCES].astype(np.int64)
            )
            lemmas = Counter(self.arrays["lemma"][tokens[self.arrays["word"][tokens] == written]].tolist())
            known = {lemma: known[lemma] for lemma, _ in lemmas.most_common(1) if lemma in known}
        return before + space + next(iter(known.values()), word)

    def sentence(self, number: int) -> tuple[str, Source]:
        start, end = self.arrays["text_offsets"][number : number + 2]
        text = self.arrays["text"][start:end].tobytes().decode()
        if self.documents is None:
            return text, Source()
        document, *places = self.arrays["sources"][4 * number : 4 * number + 4].tolist()
        return text, Source(self.documents[document].as_py(), *(None if place < 0 else place for place in places))


def store_key(corpus: str) -> dict[str, Any]:
    return {"version": VERSION, "corpus": corpus}


def build_store(corpus: Corpus) -> TokenStore:
    def build(folder: Path) -> None:
        shards = track(corpus.shards, "Indexing paths", "shards", len(corpus.shards))
        with ExitStack() as stack:
            files = {name: stack.enter_context((folder / name).open("wb")) for name in DTYPES}
            strings, tags, documents = _write_tokens((Annotated.read(shard, WHOLE) for shard in shards), files)
        pq.write_table(strings, folder / STRINGS)
        pq.write_table(pa.table({"name": documents}), folder / DOCUMENTS)
        (folder / "tags.txt").write_text("\n".join(tags), "utf-8")
        _write_postings(folder, len(strings))

    return TokenStore.open(cached(STAGE, store_key(corpus.key), build, corpus.settings.label))


def _write_tokens(texts: Iterable[Annotated], files: Mapping[str, IO[bytes]]) -> tuple[pa.Table, list[str], pa.Array]:
    """Returns the words with their hashes, the tags, and the documents' names."""
    words, tags, documents = {"X": X, "Y": Y}, dict[str, int](), dict[str, int]()
    tokens = characters = 0
    for name in ("offsets", "text_offsets"):
        files[name].write(np.zeros(1, np.int64).tobytes())
    for text in texts:
        assert text.sources is not None
        sentences, (names, *places) = pa.array(text.text, pa.string()), text.sources.columns
        ends = offsets_of(pc.binary_length(sentences).to_numpy())[1:]
        document = Column.from_arrow(names.combine_chunks()).map(lambda s: documents.setdefault(s, len(documents)))
        arrays = {
            **{n: text[n].map(lambda s: words.setdefault(s.lower(), len(words))) for n in ("word", "lemma")},
            **{n: text[n].map(lambda s: tags.setdefault(s, len(tags))) for n in ("tag", "pos", "dep")},
            "head": text.head,
            "offsets": tokens + text.offsets[1:],
            "text_offsets": characters + ends,
            "text": np.frombuffer(sentences.buffers()[2], np.uint8, ends[-1]),
            "sources": np.column_stack([document, *(column.fill_null(-1).to_numpy() for column in places)]),
        }
        for name, array in arrays.items():
            files[name].write(np.asarray(array, DTYPES[name]).tobytes())
        tokens, characters = tokens + text.tokens, characters + int(ends[-1])
    hashes = stable_hashes(list(words))
    strings = pa.table({"string": list(words), "hash": hashes, "by_hash": np.argsort(hashes)})
    return strings, list(tags), pa.array(list(documents))


def _posting_offsets(arrays: Mapping[str, np.ndarray], words: int) -> np.ndarray:
    counts = np.zeros(words, np.int64)
    _post(arrays["word"], arrays["lemma"], arrays["offsets"], counts, np.zeros(0, np.uint32))
    return offsets_of(counts)


def _write_postings(folder: Path, words: int) -> None:
    arrays = {name: np.asarray(np.memmap(folder / name, DTYPES[name], "r")) for name in ("word", "lemma", "offsets")}
    offsets = _posting_offsets(arrays, words)
    offsets.tofile(folder / "posting_offsets")
    with (folder / "postings").open("wb") as file:  # written out, so that a full disk is an error and no crash
        for start in range(0, offsets[-1], 1 << 22):
            file.write(bytes(4 * min(1 << 22, offsets[-1] - start)))
    postings = np.asarray(np.memmap(folder / "postings", np.uint32, "r+"))
    _post(arrays["word"], arrays["lemma"], arrays["offsets"], offsets[:-1].copy(), postings)


@njit(cache=True, nogil=True)
def _post(word: np.ndarray, lemma: np.ndarray, offsets: np.ndarray, cursor: np.ndarray, postings: np.ndarray) -> None:
    """Advance each word's cursor once per sentence that holds it, noting the sentence if there is room."""
    latest = np.full(len(cursor), -1, np.int64)
    for sentence in range(len(offsets) - 1):
        for token in range(offsets[sentence], offsets[sentence + 1]):
            for number in (word[token], lemma[token]):
                if latest[number] != sentence:
                    latest[number] = sentence
                    if len(postings):
                        postings[cursor[number]] = sentence
                    cursor[number] += 1
