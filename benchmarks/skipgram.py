"""GAC's training against padded batches of single windows: the time to the same held-out loss.

Both sides use Adam, the same windows and the same precision, in a bare loop. Each gets its best batch size
and rate at each dimension, by a search that stops only where no neighbouring setting is better. The target is the best
loss that the baseline ends any trial with. Then both run again, and their losses are checked on one schedule.
"""

import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import count, product
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from benchmarks.timing import note, precisions, require
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.annotation.vocabulary import build_vocabulary
from relatum.patterns.data import PatternData
from relatum.patterns.encoders import GAC
from relatum.patterns.mining import mine_patterns
from relatum.patterns.skipgram import SkipGram
from relatum.runtime.arrays import owners, ranges
from relatum.runtime.machine import keep_freed_memory
from relatum.training.data import Steps
from relatum.training.learner import Optimization
from relatum.vectors.stage import VectorSettings, fitted_vectors
from relatum.vectors.word2vec import NEGATIVES

Setting = tuple[int, float]  # a batch size, and a rate
FIRST: Setting = 256, 0.009
SIZE_STEP, RATE_STEP = 4, 3
BASELINE_SECONDS, TRIAL_SHARE = 20, 5  # Relatum's trials get a fifth of the baseline's time
Outcome = tuple[float, float]  # a held-out loss, and the seconds to it


def baseline_losses(model: SkipGram, data: PatternData, size: int) -> Iterator[Tensor]:
    train, phrases, random = data.train, data.phrases, np.random.default_rng(0)
    lengths = torch.from_numpy(np.diff(phrases.offsets))
    padded = torch.zeros(len(lengths), int(lengths.max()), dtype=torch.long)  # last word first
    rows = owners(lengths.numpy())
    padded[rows, phrases.offsets[rows + 1] - 1 - np.arange(len(rows))] = torch.from_numpy(phrases.words)
    patterns, windows = np.repeat(train.rows, train.used), ranges(train.first, train.used)
    noise = torch.from_numpy(np.searchsorted(data.noise, random.random(10_000_000)))  # word2vec's table
    while True:
        for items in np.array_split(random.permutation(len(windows)), max(1, len(windows) // size)):
            n = lengths[patterns[items]]
            x = model.vectors[padded[patterns[items], : n.max()]]
            wx, h = model.network.from_word(x), x.new_zeros(len(x), x.shape[2])
            for t, (x_t, wx_t) in enumerate(zip(x.unbind(1), wx.unbind(1), strict=True)):
                i, f = torch.sigmoid(wx_t + model.network.from_state(h)).chunk(2, dim=1)
                h = torch.where((t < n)[:, None], torch.tanh(f * h + i * x_t), h)
            contexts = data.windows.contexts[windows[items]]
            owner, place = np.nonzero(random.random(contexts.shape) < data.keep[contexts])
            drawn = noise[torch.randint(len(noise), (len(owner), NEGATIVES))]
            targets = torch.cat([torch.from_numpy(contexts[owner, place])[:, None], drawn], dim=1)
            scores = (F.embedding(targets, model.context) * h[owner][:, None]).sum(dim=2)
            yield (F.softplus(-scores[:, 0]).sum() + F.softplus(scores[:, 1:]).sum()) / len(items)


def relatum_losses(model: SkipGram, data: PatternData, size: int) -> Iterator[Tensor]:
    for epoch in count():
        steps = Steps(data.train, size, 0, epoch)
        yield from (model.loss(steps[step].batch) for step in range(len(steps)))


def descend(
    losses: Callable[..., Iterator[Tensor]],
    vectors: Any,
    data: PatternData,
    bf16: bool,
    seconds: float,
    size: int,
    rate: float,
    target: float = 0,
) -> Outcome:
    """The held-out loss after `seconds`, or the first at `target`, and when it came."""
    model = SkipGram(GAC(vectors.dim), vectors.vectors, vectors.context, Optimization(rate))
    optimizer, stream = torch.optim.Adam(model.parameters(), rate, fused=True), losses(model, data, size)
    with torch.autocast("cpu", enabled=bf16):
        next(stream)  # setting up is not timed
    spent, curve = 0.0, []
    while spent < seconds and not (curve and curve[-1][0] <= target):
        start = time.perf_counter()
        while time.perf_counter() - start < (max(0.1, spent / 20) if target else seconds):
            with torch.autocast("cpu", enabled=bf16):
                loss = next(stream)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        spent += time.perf_counter() - start
        curve.append((model.validate(data)["val_loss"], spent))
    return curve[-1]


def tuned(trial: Callable[[int, float], Outcome]) -> tuple[Setting, float]:
    """The best setting and its loss, by going downhill from `FIRST`."""
    loss_at = cache(lambda setting: trial(*setting)[0])
    best, last = FIRST, None
    while best != last:
        size, rate = last = best
        sizes = [(own, rate) for own in (size * SIZE_STEP, max(1, size // SIZE_STEP))]
        rates = [(size, round(own, 8)) for own in (rate * RATE_STEP, rate / RATE_STEP)]
        best = min((best, *sizes, *rates), key=loss_at)
    return best, loss_at(best)


def run(corpus: str | None, dims: tuple[int, ...] = (300, 500)) -> dict[str, Any]:
    text, settings = annotate(CorpusSettings(corpus), parse=True), VectorSettings()
    words = build_vocabulary(text)
    windows = mine_patterns(text, words)
    data = PatternData(windows, words.index, words.counts, batch_size=256, subsample=settings.threshold(text))

    keep_freed_memory(True)  # for both sides
    figures: dict[str, Any] = {}
    for dim, (name, bf16) in product(dims, precisions().items()):
        task = fitted_vectors(settings, text, dim), data, bf16
        theirs, target = tuned(partial(descend, baseline_losses, *task, BASELINE_SECONDS))
        _, baseline = descend(baseline_losses, *task, BASELINE_SECONDS, *theirs, target)
        ours, _ = tuned(partial(descend, relatum_losses, *task, baseline / TRIAL_SHARE))
        reached, seconds = descend(relatum_losses, *task, 2 * BASELINE_SECONDS, *ours, target)
        note(f"dim {dim}, bf16 {bf16}: loss {target:.3f} in {baseline:.1f} s {theirs}, against {seconds:.1f} s {ours}")
        require(reached <= target, "Relatum did not reach the baseline's loss")
        figures[f"{name}_{dim}"] = round(baseline / seconds, 1)
    return figures | {"ratio": min(figures[f"ratio_{dim}"] for dim in dims)}
