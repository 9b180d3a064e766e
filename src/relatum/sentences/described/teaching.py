"""The entailment model labels a sample of a corpus, and a small student learns from that."""

import logging
import os
import random
import shutil
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from relatum.annotation.shards import CorpusSettings
from relatum.backbones.packed_classifier import PackedClassifier
from relatum.backbones.pretrained import load_tokenizer
from relatum.backbones.span_classifier import write_backbone
from relatum.backbones.tokens import Tokens
from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import best_device
from relatum.sentences.datasets import parse_items
from relatum.sentences.described.judge import TEMPERATURE, Judge
from relatum.sentences.described.schema import NONE, Example
from relatum.sentences.marks import MARK, Marked
from relatum.sentences.student_training import PackedExamples, sampled_pairs
from relatum.storage.model_folder import CHECKPOINTS
from relatum.training.calibration import softmax
from relatum.training.data import ExampleData
from relatum.training.finetuning import FineTuner
from relatum.training.fitting import Job
from relatum.training.learner import Optimization

log = logging.getLogger(__name__)
Corpus = str | Path | Iterable[Any]
MIN_PAIRS, MAX_PAIRS = 20, 40_000  # of the corpus, that the cheap test looks at
PHRASE_QUESTIONS = 8000  # that the entailment model is asked, at most
MARKED_QUESTIONS = 12_000  # the same, where the corpus is marked sentences
STATEMENTS = 150  # questions about sentences that are made from the descriptions
REPEATS = 3  # how many times an example counts
BATCH, EPOCHS, MIN_STEPS, MAX_STEPS, RATE = 16, 6, 150, 900, 2e-4
HELD_OUT = 0.08
PHRASE_TOKENS, SENTENCE_TOKENS, STEP_TOKENS = 14, 50, 220  # the cost of each, in tokens of the entailment model


@dataclass(frozen=True)
class Sample:
    pairs: list[Marked]
    is_text: bool  # then few hold a relation, and either entity may be X


def open_corpus(corpus: Corpus, pipeline: str) -> Sample:
    """Documents, or marked sentences."""
    items = (
        [corpus] if isinstance(corpus, str | os.PathLike) else corpus if hasattr(corpus, "columns") else list(corpus)
    )
    if (
        isinstance(items, list)
        and items
        and all(isinstance(item, str | os.PathLike) and not MARK.search(str(item)) for item in items)
    ):
        first, *more = map(str, items)
        sample = Sample(sampled_pairs(CorpusSettings(first, tuple(more), pipeline=pipeline), MAX_PAIRS, 0), True)
    else:
        marked = list(dict.fromkeys(parse_items(items)))
        sample = Sample(random.Random(0).sample(marked, min(len(marked), MAX_PAIRS)), False)
    if len(sample.pairs) < MIN_PAIRS:
        raise RelatumError(f"The corpus has {len(sample.pairs)} pairs of terms, too few to learn from. Leave it out.")
    return sample


def teach(judge: Judge, examples: Sequence[Example], sample: Sample, scratch: Path, folder: Path) -> None:
    """Write the student in `folder`."""
    labels = [*(own.name for own in judge.relations), NONE]
    sentences, scores = _label_text(judge, sample.pairs) if sample.is_text else _label_marked(judge, sample.pairs)
    found = Counter(labels[best] for best in scores.argmax(axis=1).tolist())
    log.info("The entailment model found: %s", ", ".join(f"{name} {found[name]:,}" for name in labels))
    stated = _statements(judge, sentences, scores)
    sentences, scores = [*sentences, *stated], np.r_[scores, judge.scores(stated)]
    targets = softmax(scores / TEMPERATURE).astype(np.float32)

    texts = sorted({"".join(sentence.parts) for sentence in sentences})
    held, given = set(random.Random(0).sample(texts, max(1, int(HELD_OUT * len(texts))))), dict(examples)
    is_held = np.array(["".join(sentence.parts) in held for sentence in sentences])
    is_kept = ~is_held & np.array([sentence not in given for sentence in sentences])
    shown = [sentence for sentence, _ in examples] * REPEATS
    gold = np.eye(len(labels), dtype=np.float32)[[labels.index(label) for _, label in examples] * REPEATS]

    tokenizer, network = load_tokenizer(judge.encoder_name), PackedClassifier(judge.encoder_name, len(labels))
    make = partial(PackedExamples, Tokens.of(tokenizer), False)
    train = make([*compress(sentences, is_kept), *shown], np.r_[targets[is_kept], gold])
    data = ExampleData(train, make(list(compress(sentences, is_held)), targets[is_held]), BATCH)
    steps = int(np.clip(EPOCHS * data.steps_per_epoch, MIN_STEPS, MAX_STEPS))
    tuner = Student(network, Optimization(RATE, batch_size=BATCH, warm_up=0.1, steps=steps))
    trainer = {"accelerator": best_device().type, "devices": 1, "num_nodes": 1, "strategy": "auto", "precision": "auto"}
    Job(scratch, trainer | {"max_epochs": None}).fit(tuner, data)
    shutil.rmtree(scratch / CHECKPOINTS)
    write_backbone(folder, tokenizer, network)


class Student(FineTuner):
    """Its validation data is labelled by the teacher, so it has a loss and no score."""

    max_epochs = 30

    def __init__(self, network: PackedClassifier, optimization: Optimization) -> None:
        super().__init__(network, optimization, "val_loss", lambda *_: 0.0)

    def figures(self, outputs: list[tuple[torch.Tensor, torch.Tensor]]) -> dict[str, float]:
        return {"val_loss": float(self.criterion(*(torch.cat(parts) for parts in zip(*outputs, strict=True))))}


def _label_marked(judge: Judge, pairs: list[Marked]) -> tuple[list[Marked], np.ndarray]:
    pairs = pairs[: MARKED_QUESTIONS // len(judge.templates)]
    _foretell(judge, len(pairs) * (len(judge.templates) + 1) * SENTENCE_TOKENS, len(pairs))
    return pairs, judge.scores(pairs)


def _label_text(judge: Judge, pairs: list[Marked]) -> tuple[list[Marked], np.ndarray]:
    """Whole sentences, those with the most promising phrase first, as far as the questions go."""
    likeness, is_shown = judge.promise(pairs)
    promise, sentences = np.where(is_shown, 1, likeness), dict[str, list[int]]()
    for place, pair in enumerate(pairs):
        sentences.setdefault("".join(pair.parts), []).append(place)
    phrases, chosen = set[tuple[str | None, int]](), list[list[int]]()
    for places in sorted(sentences.values(), key=lambda own: -promise[own].max()):
        if 2 * len(phrases) < PHRASE_QUESTIONS:
            phrases.update((pairs[places[row]].phrase, n) for row, n in np.argwhere(promise[places] >= 0).tolist())
            chosen.append(places)
    _foretell(judge, 2 * len(phrases) * (PHRASE_TOKENS + SENTENCE_TOKENS / 8), len(chosen))
    readings = [reading for places in chosen for n in places for reading in (pairs[n], pairs[n].exchanged)]
    return readings, judge.scores(readings)


def _foretell(judge: Judge, tokens: float, sentences: int) -> None:
    steps = np.clip(EPOCHS * sentences / BATCH, MIN_STEPS, MAX_STEPS)
    minutes = (tokens + steps * STEP_TOKENS) / judge.entailment.tokens_per_second() / 60
    log.info(
        "Labelling %s sentences and training on them will take about %d min.", f"{sentences:,}", max(1, round(minutes))
    )


def _statements(judge: Judge, sentences: Sequence[Marked], scores: np.ndarray) -> list[Marked]:
    """Each description said of the corpus's likeliest terms, so that the student meets it however rare it is."""
    stated = []
    for template, owner in zip(judge.templates, judge.owners.tolist(), strict=True):
        for place in np.argsort(-scores[:, owner], kind="stable")[
            : max(1, STATEMENTS // len(judge.templates) ** 2)
        ].tolist():
            x, y = sentences[place].entities
            starts = [len(template[: template.index(slot)].format(x=x, y=y)) for slot in ("{x}", "{y}")]
            spans = [(start, start + len(entity)) for start, entity in zip(starts, (x, y), strict=True)]
            sentence = Marked.at(f"{template.format(x=x, y=y)}.", *spans)
            stated += [sentence, sentence.exchanged]
    return list(dict.fromkeys(stated))
