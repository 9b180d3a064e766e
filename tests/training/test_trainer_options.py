"""Lightning's options, on models whose tables are updated a row at a time."""

import json
import multiprocessing
import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from pytorch_lightning.plugins import MixedPrecision

from relatum.training.data import ExampleData, Step
from relatum.training.fitting import Job
from relatum.training.learner import Learner, Optimization
from relatum.training.row_adam import RowTable

TRAINER = {
    "accelerator": "cpu",
    "devices": 1,
    "num_nodes": 1,
    "strategy": "auto",
    "precision": "32-true",
    "max_epochs": 3,
}


class Rows(list):
    def batch(self, items, epoch, random):
        return [torch.from_numpy(items), torch.tensor(os.getpid())]


class Table(Learner):
    def __init__(self, each_step=None):
        super().__init__(RowTable(8, 2), Optimization(0.1))
        self.makers, self.each_step = set(), each_step

    def loss(self, batch):
        if self.training:
            self.makers.add(int(batch[1]))
            self.each_step and self.each_step(self.global_step)
        return (self.network(batch[0]) - 1).square().mean()


def fit(folder, learner, workers=0, **options):
    data = ExampleData(Rows(range(8)), Rows(range(8)), batch_size=2)
    data.workers = workers
    Job(folder, TRAINER | options).fit(learner, data)
    return learner.network.weight.detach()


@pytest.mark.parametrize(
    "options",
    [["trainer.strategy=ddp"], ["+trainer.gradient_clip_val=1000"], ["trainer.precision=16-mixed"],
     ["trainer.precision=bf16-mixed", "+trainer.gradient_clip_val=1", "+trainer.gradient_clip_algorithm=value"]],
)  # fmt: skip
@pytest.mark.parametrize("model", ["nocomp", "lexnet"])
def test_an_option_changes_little(train, files, model, options):
    given = [f"model={model}", "trainer.max_epochs=2", *[f"data.path={files.pairs}"] * (model == "lexnet")]
    usual, changed = (json.loads((train(*given, *more) / "metrics.json").read_text()) for more in ([], options))
    assert changed["val_loss"] == pytest.approx(usual["val_loss"], rel=0.05)


def test_a_loss_scaler_changes_no_weight_and_an_overflow_is_skipped(tmp_path_factory):
    def scaled(scale):
        plugin = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", init_scale=scale))
        return fit(tmp_path_factory.mktemp("run"), Table(), precision=None, plugins=[plugin])

    torch.testing.assert_close(scaled(1024.0), fit(tmp_path_factory.mktemp("run"), Table()))
    assert not scaled(float("inf")).any()


def test_loader_workers_serve_every_epoch_and_change_nothing(tmp_path_factory):
    weights = fit(tmp_path_factory.mktemp("run"), learner := Table(), workers=2)
    assert len(learner.makers - {os.getpid()}) == 2
    torch.testing.assert_close(weights, fit(tmp_path_factory.mktemp("run"), Table()), rtol=0, atol=0)


def test_sigterm_to_the_loader_workers_too_leaves_a_checkpoint(tmp_path):
    def terminate(step):
        for worker in (learner.makers | {os.getpid()}) if step == 5 else ():
            os.system(f"kill -{signal.SIGTERM} {worker}; sleep 0.2")  # from outside, as a scheduler sends it

    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path, learner := Table(terminate), workers=2)
    assert torch.load(Path(tmp_path, "checkpoints", "last.ckpt"))["global_step"] == 6
    assert not learner.makers & {child.pid for child in multiprocessing.active_children()}


def test_each_step_seeds_the_generator_of_its_device(monkeypatch):
    seeds, learner = [], Table()
    monkeypatch.setattr(torch.mps, "manual_seed", seeds.append)
    monkeypatch.setattr(Table, "device", SimpleNamespace(type="mps"))
    learner.on_train_batch_start(Step(None, 1, 17), 0)
    assert seeds == [17]
