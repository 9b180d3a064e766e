"""Fine-tuning on term pairs: Relatum's defaults against the recipe of Pitarch et al. (2023).

Both tune roberta-base on the same part of ROOT09, and validate after each epoch, which is not timed. The goal is
the recipe's best F1, less a point for noise, and each side's time is that to its first epoch there.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from sklearn.metrics import f1_score

from benchmarks.timing import note, precisions, require
from relatum.app.config import compose
from relatum.app.train import recipe_of
from relatum.backbones.pretrained import load_tokenizer
from relatum.backbones.span_classifier import Backbone
from relatum.pairs.datasets import load_pairs
from relatum.pairs.training import pair_classifier
from relatum.runtime.hardware import has_bf16
from relatum.runtime.machine import keep_freed_memory
from relatum.training.data import Steps
from relatum.training.finetuning import FineTuner, PromptData
from relatum.training.labels import DataSettings, Splits

BACKBONE = "FacebookAI/roberta-base"
PAIRS, EPOCHS, NOISE = 480, 10, 0.01
TEMPLATE = "Today, I finally discovered the relation between {} and {}."

Curve = Iterator[tuple[float, float]]  # after each epoch: the seconds of training so far, and F1


def curve(
    optimizer: torch.optim.Optimizer, steps: int, losses: Callable[[int], Iterator[Any]], f1: Callable[[], float]
) -> Curve:
    """Both sides warm up for a tenth of the steps, and then decay linearly."""
    from transformers import get_linear_schedule_with_warmup

    schedule, seconds = get_linear_schedule_with_warmup(optimizer, EPOCHS * steps // 10, EPOCHS * steps), 0.0
    for epoch in range(EPOCHS):
        start = time.perf_counter()
        for loss in losses(epoch):
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        seconds += time.perf_counter() - start
        score = f1()
        note(f"  epoch {epoch + 1}: {seconds:.0f} s, F1 {score:.3f}")
        yield seconds, score


def recipe(splits: Splits) -> Curve:
    """A sentence template, batches of 32, AdamW at 2e-5, float32, and every weight tuned."""
    from transformers import AutoModelForSequenceClassification

    tokenizer = load_tokenizer(BACKBONE)
    model = AutoModelForSequenceClassification.from_pretrained(BACKBONE, num_labels=len(splits.labels))

    def outputs(rows: list[Any]) -> Any:
        tokens = tokenizer([TEMPLATE.format(*row.item) for row in rows], padding=True, return_tensors="pt")
        return model(**tokens, labels=torch.from_numpy(splits.numbers(rows)))

    def losses(epoch: int) -> Iterator[Any]:
        model.train()
        return (outputs([splits.train[i] for i in batch]).loss for batch in torch.randperm(PAIRS).split(32))

    def f1() -> float:
        model.eval()
        with torch.no_grad(), torch.autocast("cpu", enabled=has_bf16()):
            predicted = outputs(splits.validation).logits.argmax(dim=1)
        return float(f1_score(splits.numbers(splits.validation), predicted, average="weighted"))

    return curve(torch.optim.AdamW(model.parameters(), 2e-5, fused=True), -(-PAIRS // 32), losses, f1)


def relatum(splits: Splits, bf16: bool) -> Curve:
    """The backbone's half of `model=fusion`, with its default settings."""
    recipe = recipe_of(compose("train", ["model=fusion", f"model.backbone.name={BACKBONE}"]))
    settings = recipe.optimizer
    backbone = Backbone.new(recipe.backbone, len(splits.labels))
    tuner = pair_classifier(backbone.network, settings, splits.labels, {}, FineTuner)

    def read(rows: list[Any]) -> tuple[Any, np.ndarray]:
        return backbone.prompter.pairs([row.item for row in rows]), splits.numbers(rows)

    data = PromptData(splits, read, settings.batch_size, 0)

    def losses(epoch: int) -> Iterator[Any]:
        tuner.train()
        for step in Steps(data.train, settings.batch_size, 0, epoch):
            with torch.autocast("cpu", enabled=bf16):
                loss = tuner.loss(step.batch)
            yield loss

    optimizer = torch.optim.AdamW(tuner.parameter_groups(), weight_decay=settings.weight_decay, fused=True)
    return curve(optimizer, data.steps_per_epoch, losses, lambda: tuner.validate(data)[tuner.monitor])


def run(corpus: str | None) -> dict[str, Any]:
    whole = load_pairs(DataSettings("root09"))
    splits = replace(whole, train=whole.train[:PAIRS])
    keep_freed_memory(True)  # for both sides
    torch.manual_seed(0)
    note("The recipe")
    theirs = list(recipe(splits))
    goal = max(f1 for _, f1 in theirs) - NOISE
    figures = {
        "baseline_f1": round(goal + NOISE, 3),
        "baseline_seconds": round(next(t for t, f1 in theirs if f1 >= goal), 1),
    }
    for name, bf16 in precisions().items():
        note(f"Relatum, {'bf16' if bf16 else 'float32'}")
        ours = list(relatum(splits, bf16))
        seconds = next((t for t, f1 in ours if f1 >= goal), None)
        figures[name.replace("ratio", "f1")] = round(max(f1 for _, f1 in ours), 3)
        require(seconds, f"Relatum did not reach an F1 of {goal:.3f}")
        figures[name] = round(figures["baseline_seconds"] / seconds, 2)
    return figures
