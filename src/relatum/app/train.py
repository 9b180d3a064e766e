"""One training job."""

import importlib
import logging
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from annotated_types import Ge, Gt, Le, Lt

from relatum.app import results
from relatum.app.config import Config, refuse_unknown, settings
from relatum.app.jobs import Job, Result
from relatum.app.placement import is_follower
from relatum.app.resuming import changed_settings, earlier_run
from relatum.app.runs import Run, recording, shown
from relatum.app.tracking import tracking
from relatum.errors import RelatumError

log = logging.getLogger(__name__)
KEYS = ("model", "dim", "lr", "seed", "corpus", "vectors", "data", "encoder", "features", "optimizer", "trainer",
        "logger", "experiment", "resume")  # fmt: skip
DEFAULT_DATA = {"pairs": "wordnet", "sentences": "semeval"}
MAX_DIM = 4096


@dataclass(frozen=True)
class _Numbers:
    dim: Annotated[int, Gt(0), Le(MAX_DIM)]
    seed: Annotated[int, Ge(0), Lt(2**32)]


def data_label(data: Config, default: str | None) -> str | None:
    if data["path"]:
        return Path(str(data["path"])).name
    return default if data["name"] == "auto" else str(data["name"])


def run(config: Config, folder: Path, sweep: str | None = None) -> Run:
    earlier = earlier_run(config, folder, in_sweep=sweep is not None)
    if earlier and earlier.finished and earlier.folder.samefile(folder) and not changed_settings(earlier, config):
        log.info("%s has finished already.", shown(folder))
        return earlier
    if is_follower():
        with tempfile.TemporaryDirectory() as scratch:
            _train(config | {"logger": {"name": "csv"}}, Path(scratch), sweep, earlier)
        return Run(folder)
    result = _train(config, folder, sweep, earlier)
    if not sweep:
        results.show(result, "Validation")
        print(f"\nSaved run={shown(folder)}")
    return Run(folder)


def _train(config: Config, folder: Path, sweep: str | None, earlier: Run | None) -> Result:
    with recording(folder, "train", config) as record:
        record |= {"wandb": earlier.record["wandb"]} if earlier and "wandb" in earlier.record else {}
        model = config["model"]
        labels = {"grain": model["grain"], "model": model["name"]} | {key: config[key] for key in ("dim", "lr", "seed")}
        labels["data"] = data_label(config["data"], DEFAULT_DATA.get(model["grain"]))
        record |= {"sweep": sweep, "labels": labels}
        refuse_unknown(config, KEYS)
        if model["grain"] != "sentences" and (config["encoder"] or config["features"]):
            raise RelatumError(f"encoder= and features= are for sentence models, not for model={model['name']}.")
        config |= vars(settings(_Numbers, "", {key: config[key] for key in ("dim", "seed")}))
        with tracking(config, folder, record) as tracked:
            from pytorch_lightning import seed_everything

            from relatum.app.fitting import carry_over, check_trainer

            check_trainer(config)
            seed_everything(config["seed"], verbose=False)
            job = Job(config, folder, record["labels"], tracked, earlier.folder if earlier else None)
            carry_over(job)
            result: Result = importlib.import_module(f"relatum.app.jobs.{model['grain']}").train(job)
            results.keep(result, folder)
    return result
