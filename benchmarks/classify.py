"""Classifying SemEval's test sentences: `marker_student` against its teacher's backbone in plain transformers.

The baseline gets the teacher's own shortened inputs, ready tokenised, in float32 batches of 32 sorted by length, and
the teacher's head. Relatum's time is that of `predict`, from strings to labels with evidence. Both are warm. The
student must come within two points of the baseline's macro-F1. It is the run in `RELATUM_STUDENT`, or else one that is
trained with the defaults and kept in the cache, which takes over an hour.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np
import torch

import relatum
from benchmarks.timing import note, require, timed
from relatum.app.runs import Run
from relatum.backbones.runner import FOLDER
from relatum.backbones.span_classifier import span_scores
from relatum.runtime.machine import keep_freed_memory
from relatum.sentences.datasets import data_files, read_labelled
from relatum.sentences.scorers import MarkerScorer, marked_prompts
from relatum.sentences.scores import macro_f1
from relatum.storage.cache import cached
from relatum.storage.model_folder import TEACHER, open_model
from relatum.storage.tables import Layout
from relatum.training.labels import DataSettings

BATCH, MAX_LOSS = 32, 2.0


def student_run() -> Path:
    def train(folder: Path) -> None:
        relatum.train("model=marker_student", "logger=csv", f"hydra.run.dir={folder / 'run'}")

    return Path(
        os.environ.get("RELATUM_STUDENT")
        or cached("benchmarks", {"model": "marker_student"}, train, "marker_student") / "run"
    )


def run(corpus: str | None) -> dict[str, Any]:
    from transformers import AutoModel

    student = relatum.load(folder := student_run())
    saved = open_model(Run(folder).record["config"]["model"]["student"]["teacher"] or folder / TEACHER)
    teacher, rows = MarkerScorer(saved), read_labelled(data_files(DataSettings("semeval"))["test"], Layout())
    sentences, gold = [row.item for row in rows], [row.label for row in rows]
    prompts = marked_prompts(teacher.backbone.prompter, sentences, teacher.labels, teacher.context)
    stock = AutoModel.from_pretrained(saved.folder / FOLDER, dtype=torch.float32).eval()
    order = np.argsort(prompts.lengths)
    batches = [prompts.batch(order[start : start + BATCH]) for start in range(0, len(order), BATCH)]

    @torch.inference_mode()
    def plain(some: list[Any]) -> np.ndarray:
        states = (stock(input_ids=batch.tokens, attention_mask=batch.mask)[0] for batch in some)
        return torch.cat([span_scores(*own, **teacher.backbone.head) for own in zip(states, some, strict=True)]).numpy()

    note("Plain transformers")
    keep_freed_memory(True)  # as Relatum does
    plain(batches[:1])
    scores, baseline = timed(plain, batches)
    theirs = [teacher.labels[best] for best in scores[np.argsort(order)].argmax(axis=1)]
    note("Relatum")
    texts = list(map(str, sentences))
    student.predict(texts[:BATCH])
    answers, seconds = timed(student.predict, texts)
    f1, baseline_f1 = (macro_f1(own, gold, teacher.labels.null) for own in ([a.label for a in answers], theirs))
    require(
        f1 >= baseline_f1 - MAX_LOSS,
        f"the student scores {f1:.1f} and the baseline {baseline_f1:.1f}, at {baseline / seconds:.1f} times its speed",
    )
    speeds = {"per_second": round(len(rows) / seconds), "baseline_per_second": round(len(rows) / baseline, 1)}
    return {"f1": round(f1, 2), "baseline_f1": round(baseline_f1, 2)} | speeds | {"ratio": round(baseline / seconds, 2)}
