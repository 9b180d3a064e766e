"""The path index's storage: every token of a parsed corpus in flat files, and where each word occurs.

Paths are not stored. There are hundreds of millions, and any pair's can be read off the trees of
the sentences that hold both terms.
"""

import hashlib
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numba import njit

from relatum.arrays import offsets_of
from relatum.corpus.annotated import Annotated
from relatum.corpus.shards import Corpus
from relatum.progress import track
from relatum.storage.cache import cached

VERSION = 1
STAGE = "path-index"
X, Y = 0, 1  # the first two strings; no lowercased word is either
STRINGS = "strings.parquet"
DTYPES = {
    "word": np.int32, "lemma": np.int32, "pos": np.int16, "dep": np.int16, "head": np.int16,  # per token
    "offsets": np.int64, "text_offsets": np.int64, "text": np.uint8,  # per sentence
    "postings": np.uint32, "posting_offsets": np.int64,  # per word
}  # fmt: skip


def stable_hashes(strings: list[str]) -> np.ndarray:
    """The same in every corpus and process, so that a model's frequent paths carry over."""
    return np.frombuffer(b"".join(hashlib.blake2b(s.encode(), digest_size=8).digest() for s in strings), "<u8")


@dataclass(frozen=True)
class TokenStore:
    """Words and lemmas are numbers in `words`; parts of speech and labels are numbers in `tags`."""

    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.folder,)

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        return {name: np.asarray(np.memmap(self.folder / name, dtype, "r")) for name, dtype in DTYPES.items()}

    @cached_property
    def _strings(self) -> pa.Table:
        return pq.ParquetFile(self.folder / STRINGS).read().combine_chunks()

    @property
    def words(self) -> pa.ChunkedArray:
        return self._strings["string"]

    @cached_property
    def word_hashes(self) -> np.ndarray:
        return np.asarray(self._strings["hash"].to_numpy())

    @cached_property
    def _by_hash(self) -> tuple[np.ndarray, np.ndarray]:
        order = self._strings["by_hash"].to_numpy()
        return self.word_hashes[order], order

    @cached_property
    def tags(self) -> list[str]:
        return (self.folder / "tags.txt").read_text("utf-8").split("\n")

    @cached_property
    def tag_hashes(self) -> np.ndarray:
        return stable_hashes(self.tags)

    @property
    def sentences(self) -> int:
        return len(self.arrays["offsets"]) - 1

    @property
    def tokens(self) -> int:
        return len(self.arrays["word"])

    def numbers(self, words: list[str]) -> np.ndarray:
        """Each word's number, or -1. A dict of a million words would take longer to build than a query."""
        (hashes, order), wanted = self._by_hash, stable_hashes(words)
        places = np.minimum(np.searchsorted(hashes, wanted), len(hashes) - 1)
        return np.where(hashes[places] == wanted, order[places], -1)

    def sentences_with(self, word: int) -> np.ndarray:
        start, end = self.arrays["posting_offsets"][word : word + 2]
        return self.arrays["postings"][start:end]

    def text(self, sentence: int) -> str:
        start, end = self.arrays["text_offsets"][sentence : sentence + 2]
        return self.arrays["text"][start:end].tobytes().decode()


@lru_cache(maxsize=1)
def _reopened(folder: Path) -> TokenStore:
    """A worker on another host maps the files once, however many jobs name them."""
    return TokenStore(folder)


def build_store(corpus: Corpus) -> TokenStore:
    def build(folder: Path) -> None:
        words = _write_tokens(corpus, folder)
        hashes = stable_hashes(words)
        pq.write_table(pa.table({"string": words, "hash": hashes, "by_hash": np.argsort(hashes)}), folder / STRINGS)
        _write_postings(folder, len(words))

    return TokenStore(cached(STAGE, {"version": VERSION, "corpus": corpus.key}, build, corpus.settings.label))


def _write_tokens(corpus: Corpus, folder: Path) -> list[str]:
    words: dict[str, int] = {"X": X, "Y": Y}
    tags: dict[str, int] = {}
    tokens = characters = 0
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in list(DTYPES)[:-2]}
        for name in ("offsets", "text_offsets"):
            files[name].write(np.zeros(1, np.int64).tobytes())
        for shard in track(corpus.shards, "Indexing paths", "shards", len(corpus.shards)):
            text = Annotated.read(shard, ["word", "lemma", "pos", "dep", "head"])
            sentences = pq.ParquetFile(shard).read(["text"])["text"].combine_chunks()
            ends = offsets_of(pc.binary_length(sentences).to_numpy())[1:]
            arrays = {
                **{n: text[n].map(lambda s: words.setdefault(s.lower(), len(words))) for n in ("word", "lemma")},
                **{n: text[n].map(lambda s: tags.setdefault(s, len(tags))) for n in ("pos", "dep")},
                "head": text.head,
                "offsets": tokens + text.offsets[1:],
                "text_offsets": characters + ends,
                "text": np.frombuffer(sentences.buffers()[2], np.uint8, ends[-1]),
            }
            for name, array in arrays.items():
                files[name].write(np.asarray(array, DTYPES[name]).tobytes())
            tokens, characters = tokens + text.tokens, characters + int(ends[-1])
    (folder / "tags.txt").write_text("\n".join(tags), "utf-8")
    return list(words)


def _write_postings(folder: Path, words: int) -> None:
    word, lemma, sentences = (np.asarray(np.memmap(folder / n, DTYPES[n], "r")) for n in ("word", "lemma", "offsets"))
    counts = np.zeros(words, np.int64)
    _post(word, lemma, sentences, counts, np.zeros(0, np.uint32))
    offsets = offsets_of(counts)
    offsets.tofile(folder / "posting_offsets")
    with (folder / "postings").open("wb") as file:  # written out, so that a full disk is an error and no crash
        for start in range(0, offsets[-1], 1 << 22):
            file.write(bytes(4 * min(1 << 22, offsets[-1] - start)))
    postings = np.memmap(folder / "postings", np.uint32, "r+")
    _post(word, lemma, sentences, offsets[:-1].copy(), np.asarray(postings))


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
