"""Skip-gram with negative sampling in gensim, keeping the context vectors."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.arrays import offsets_of
from relatum.corpus.annotated import Annotated
from relatum.corpus.shards import Corpus
from relatum.corpus.vocabulary import Vocabulary

log = logging.getLogger(__name__)

WINDOW = 5
NEGATIVES = 5


def keep_probability(counts: np.ndarray, total: int, threshold: float) -> np.ndarray:
    """The share of an item's occurrences that word2vec's subsampling keeps."""
    ratio = threshold * total / counts
    return np.minimum(1, np.sqrt(ratio) + ratio) if threshold else np.ones(len(counts))


def fit_word2vec(
    corpus: Corpus,
    vocabulary: Vocabulary,
    start: np.ndarray,
    *,
    epochs: int,
    subsample: float,
    workers: int,
    scratch: Path,
) -> tuple[np.ndarray, np.ndarray]:
    """Word and context vectors for the vocabulary. The rows of `start` that are not zero stay fixed."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec

    class Progress(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, _: Word2Vec) -> None:
            self.done += 1
            if corpus.tokens > 5_000_000:
                log.info("Word vectors: epoch %d of %d", self.done, epochs)

    logging.getLogger("gensim").setLevel(logging.ERROR)
    model = Word2Vec(
        vector_size=start.shape[1], sg=1, window=WINDOW, negative=NEGATIVES, sample=subsample,
        min_count=1, sorted_vocab=0, workers=workers, seed=0,
    )  # fmt: skip
    # Words go in as their numbers, so that no word's spelling can upset gensim's file reader.
    names = [str(number) for number in range(len(vocabulary.counts))]
    model.build_vocab_from_freq(dict(zip(names, vocabulary.counts.tolist(), strict=True)))
    assert model.wv.index_to_key == names
    fixed = start.any(axis=1)
    np.copyto(model.wv.vectors, start, where=fixed[:, None])
    model.wv.vectors_lockf = (~fixed).astype(np.float32)
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        text = Path(folder, "text")
        _write_sentences(corpus, vocabulary, pa.array(names), text)
        total = int(vocabulary.counts.sum())
        model.train(corpus_file=str(text), total_words=total, epochs=epochs, callbacks=[Progress()])
    return model.wv.vectors, model.syn1neg


def _write_sentences(corpus: Corpus, vocabulary: Vocabulary, names: pa.Array, path: Path) -> None:
    with path.open("w", encoding="ascii") as file:
        for shard in corpus.shards:
            text = Annotated.read(shard, ["lemma"])
            ids = vocabulary.ids(text["lemma"])
            offsets = offsets_of(ids >= 0)[text.offsets].astype(np.int32)
            lines = pc.binary_join(pa.ListArray.from_arrays(offsets, names.take(ids[ids >= 0])), " ")
            file.write("\n".join(lines.to_pylist()) + "\n")
