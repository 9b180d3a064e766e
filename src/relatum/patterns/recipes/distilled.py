"""`gac_distilled`: a GAC taught by a sentence encoder and an entailment model."""

import itertools
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import safetensors.torch
import torch
import torch.nn.functional as F
from annotated_types import Ge

from relatum.annotation.shards import annotate
from relatum.annotation.vocabulary import build_vocabulary
from relatum.patterns.distillation import targets
from relatum.patterns.distillation.student import Distiller, Student, TargetData, direction_block
from relatum.patterns.mining import mine_patterns
from relatum.patterns.model import SPELLING, WEIGHTS
from relatum.patterns.recipes.skipgram import SkipGramEncoder, result_of
from relatum.patterns.spelling import fit_spelling
from relatum.patterns.windows import FORMS, PATTERNS
from relatum.training.fitting import Job
from relatum.training.recipe import Count
from relatum.training.results import Result
from relatum.vectors.published import published_vectors
from relatum.vectors.stage import TYPICAL_NORM, fitted_vectors
from relatum.vectors.table import write_rows, write_vectors

IMITATION_SHARE = 0.3  # of the steps that the pairs get


@dataclass(frozen=True, kw_only=True)
class DistilledEncoder(SkipGramEncoder):
    teachers: targets.Teachers
    retention: Annotated[float, Ge(0)]
    more_text: tuple[str, ...]
    max_words: Count | None  # with a limit, vectors are also kept in a byte a number

    def train(self, job: Job) -> Result:
        mined = self.mine()
        more = [annotate(replace(self.corpus, path=path)) for path in self.more_text]
        corpora = [mined.windows, *(mine_patterns(corpus, build_vocabulary(corpus)) for corpus in more)]
        if self.vectors.source == "published":
            start = published_vectors(self.vectors.path, self.vectors.pipeline)
        else:
            start = fitted_vectors(self.vectors, mined.corpus, self.dim)

        def pretrained(words: list[str]) -> torch.Tensor:
            rows = torch.tensor([start.index.get(word, -1) for word in words], dtype=torch.int64)
            return TYPICAL_NORM * F.normalize(start.vectors[rows]) * (rows >= 0)[:, None]

        block = direction_block(self.dim)
        taught = targets.prepare(corpora, mined.vocabulary.index, self.dim - block, self.teachers, mined.held_out)
        student = Student(pretrained(taught.words), self.dim)
        first = replace(self.optimizer, steps=max(1, round(IMITATION_SHARE * self.optimizer.steps)))
        for stage, examples, optimizer in (("imitation", taught.patterns, first), (None, taught.pairs, self.optimizer)):
            data = TargetData(examples, taught.texts, optimizer.batch_size, self.seed)
            figures = job.fit(Distiller(student, optimizer, self.retention), data, stage)

        listed = dict.fromkeys(
            itertools.chain(taught.words, mined.vocabulary.words, start.words * (self.vectors.source != "published"))
        )
        others = [
            word
            for word in list(listed)[len(taught.words) :]
            if word in start.index and (word.isalpha() or not self.max_words)
        ]
        others = others[: self.max_words and max(0, self.max_words - len(taught.words))]
        words, vectors, in_bytes = taught.words + others, student.word_vectors(pretrained(others)), bool(self.max_words)
        settings = {"encoder": "gac", "dim": self.dim, "written": "written", "direction": block}
        owes = [
            mined.corpus.annotator,
            self.vectors.pretrained(mined.corpus),
            self.teachers.encoder,
            self.teachers.entailment,
        ]
        with self.saving(
            job, settings, figures, [self.corpus.label, *self.more_text, "WordNet's antonyms"], owes
        ) as folder:
            write_vectors(folder, words, vectors, in_bytes=in_bytes)
            write_rows(
                folder / SPELLING,
                fit_spelling(words[: self.max_words or 50_000], vectors[: self.max_words or 50_000]),
                in_bytes,
            )
            forms = pq.read_table(mined.windows.folder / FORMS)
            pq.write_table(forms.filter(pc.is_in(forms["lemma"], pa.array(words))), folder / FORMS, compression="zstd")
            columns = {
                "pattern": taught.texts[: len(taught.written)],
                "written": taught.written,
                "count": taught.counts,
            }
            table = pa.table(columns | {"trained": np.ones(len(taught.written), bool)}).sort_by(
                [("count", "descending")]
            )
            pq.write_table(table, folder / PATTERNS, compression="zstd", compression_level=19, use_dictionary=["count"])
            safetensors.torch.save_file(student.encoder.state_dict(), folder / WEIGHTS)
        return result_of(job, figures)
