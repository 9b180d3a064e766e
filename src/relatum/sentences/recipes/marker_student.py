"""`marker_student`: a small transformer that learns from the labelled sentences and from `marker`."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from relatum.backbones.packed_classifier import PackedClassifier
from relatum.backbones.pretrained import load_tokenizer
from relatum.backbones.span_classifier import write_backbone
from relatum.backbones.tokens import Tokens
from relatum.sentences.datasets import load_sentences
from relatum.sentences.marks import Marked
from relatum.sentences.recipes.marker import Marker
from relatum.sentences.scorers import MarkerScorer
from relatum.sentences.scores import are_directed, macro_f1_of_numbers
from relatum.sentences.student_training import PackedExamples, sampled_pairs
from relatum.sentences.training import gold_numbers
from relatum.training.finetuning import FineTuner
from relatum.training.fitting import Job
from relatum.training.results import Result, measurable
from relatum.training.students import POOL, Lessons, StudentSettings, check_teacher, distil

VARIED = 0.3  # the share of the unlabelled pool that is training sentences with another entity


@dataclass(frozen=True, kw_only=True)
class MarkerStudent(Marker):
    student: StudentSettings

    def train(self, job: Job) -> Result:
        splits, student = load_sentences(self.data), self.student
        network, tokenizer = PackedClassifier(student.name, len(splits.labels)), load_tokenizer(student.name)
        teacher = student.open_teacher(job, "marker", partial(Marker.train, replace(self, name="marker")))
        check_teacher(teacher, splits.labels)
        tokens, is_directed = Tokens.of(tokenizer), are_directed(splits.labels)
        lessons = Lessons[Marked](
            lambda sentences, targets, _: PackedExamples(tokens, is_directed, sentences, targets),
            splits.labels,
            *(([row.item for row in rows], gold_numbers(splits, rows)) for rows in (splits.train, splits.validation)),
        )
        size = POOL * student.unlabelled
        pool = _varied(*lessons.train, round(VARIED * size), self.seed)
        found = sampled_pairs(self.corpus, size - len(pool), self.seed) if size else []
        pool += found if is_directed else [pair.exchanged if n % 2 else pair for n, pair in enumerate(found)]
        tuner = FineTuner(network, student.optimizer, "val_macro_f1", partial(macro_f1_of_numbers, splits.labels))
        figures = distil(job, tuner, lessons, pool, MarkerScorer(teacher).scores, student.unlabelled, self.seed)
        figures = measurable(figures, len(splits.validation))
        settings = {"scorer": "student", "temperature": tuner.temperature(), "features": None}
        settings |= {"pipeline": self.corpus.pipeline, "backbone": student.public_name}
        owes = f"{student.public_name}, taught by a tuned {teacher.settings['backbone']}"
        with self.saving_classifier(job, splits, settings, figures, owes) as folder:
            write_backbone(folder, tokenizer, network)
        return Result(figures, labels={"dim": None})


def _varied(sentences: Sequence[Marked], gold: np.ndarray, count: int, seed: int) -> list[Marked]:
    """Training sentences in which one entity gives way to that of another with the same label."""
    draw, alike = random.Random(seed), defaultdict(list)
    for sentence, label in zip(sentences, gold.tolist(), strict=True):
        alike[label].append(sentence)
    varied = []
    for place in draw.choices(range(len(sentences)), k=count):
        parts, side = list(sentences[place].parts), draw.choice((1, 3))
        parts[side] = draw.choice(alike[gold[place]]).parts[side]
        varied.append(replace(sentences[place], parts=tuple(parts)))  # type: ignore[arg-type]
    known = set(sentences)
    return [sentence for sentence in dict.fromkeys(varied) if sentence not in known]
