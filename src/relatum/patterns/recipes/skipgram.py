"""The encoders of Takase et al.: from a corpus to a saved model."""

import itertools
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.torch

from relatum.annotation.shards import Corpus, annotate
from relatum.annotation.vocabulary import Vocabulary, build_vocabulary
from relatum.patterns.data import PatternData
from relatum.patterns.encoders import ENCODERS, NoComp
from relatum.patterns.evaluation import example_similarities
from relatum.patterns.lexicon import Lexicon
from relatum.patterns.mining import mine_patterns
from relatum.patterns.model import WEIGHTS, PatternModel
from relatum.patterns.ratings import RatedPairs, rated_pairs
from relatum.patterns.skipgram import SkipGram
from relatum.patterns.windows import FORMS, PATTERNS, Windows
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import open_model
from relatum.storage.safe_writes import link
from relatum.storage.tables import Layout
from relatum.training.fitting import Job
from relatum.training.recipe import Count, Recipe
from relatum.training.results import Result
from relatum.vectors.stage import VectorSettings, fitted_vectors


@dataclass(frozen=True)
class Mined:
    corpus: Corpus
    vocabulary: Vocabulary
    windows: Windows
    held_out: set[frozenset[str]]  # pairs of patterns


@dataclass(frozen=True, kw_only=True)
class SkipGramEncoder(Recipe):
    """The encoder called `name`, taught to predict its patterns' contexts."""

    vectors: VectorSettings
    min_pairs: Count | None
    hold_out: str | None
    start: Literal["sum", "random"] = "sum"

    def train(self, job: Job) -> Result:
        if self.name not in ENCODERS:
            raise RelatumError(f"Unknown encoder '{self.name}'. Choose from {', '.join(ENCODERS)}.")
        mined = self.mine()
        encoder = ENCODERS[self.name](self.dim, len(mined.windows.patterns))
        if self.start == "sum":
            encoder.start_as_sum()
        data = PatternData(
            mined.windows, mined.vocabulary.index, mined.vocabulary.counts, batch_size=self.optimizer.batch_size,
            seed=self.seed, subsample=self.vectors.threshold(mined.corpus), excluded=set().union(*mined.held_out),
            memorise=isinstance(encoder, NoComp),
        )  # fmt: skip
        vectors = fitted_vectors(source := self.vectors.for_patterns(mined.corpus), mined.corpus, self.dim)
        figures = job.fit(SkipGram(encoder, vectors.vectors, vectors.context, self.optimizer), data)
        settings = {"encoder": self.name, "dim": vectors.dim, "written": "written", "direction": None}
        owes, windows = [mined.corpus.annotator, source.pretrained(mined.corpus)], mined.windows
        with self.saving(job, settings, figures, [self.corpus.label], owes) as folder:
            vectors.link_into(folder)
            link(windows.folder / FORMS, folder / FORMS)
            columns = {"pattern": windows.patterns, "written": windows.written, "count": windows.counts}
            was_trained = np.isin(np.arange(len(windows.counts)), data.trained)
            pq.write_table(pa.table(columns | {"trained": was_trained}), folder / PATTERNS)
            safetensors.torch.save_file(encoder.state_dict(), folder / WEIGHTS)
        return result_of(job, figures)

    def mine(self) -> Mined:
        if self.data.path or self.data.name != "auto":
            raise RelatumError(f"model={self.name} learns from the corpus and takes no data. Did you mean corpus.path?")
        self.vectors.check(self.dim)
        held = rated_pairs(self.hold_out, Layout()) if self.hold_out else None
        vocabulary = build_vocabulary(corpus := annotate(self.corpus), self.vectors.min_count)
        windows = mine_patterns(corpus, vocabulary, self.min_pairs)
        pairs = _as_lemmas(held, Lexicon.read(vocabulary.index, windows.folder / FORMS)) if held else set()
        return Mined(corpus, vocabulary, windows, pairs)


def result_of(job: Job, figures: dict[str, float]) -> Result:
    return Result(figures, {"similarities": example_similarities(PatternModel(open_model(job.folder)))})


def _as_lemmas(rated: RatedPairs, lexicon: Lexicon) -> set[frozenset[str]]:
    """Each pair, as it is given and as the corpus would lemmatise it."""
    forms = {pattern: {pattern.lower(), " ".join(lexicon.lemmas(pattern))} for pattern in rated.first + rated.second}
    pairs = zip(rated.first, rated.second, strict=True)
    return {frozenset(pair) for first, second in pairs for pair in itertools.product(forms[first], forms[second])}
