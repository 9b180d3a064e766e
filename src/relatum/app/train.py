"""One training job."""

import dataclasses
import inspect
import logging
import pkgutil
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from annotated_types import Ge, Gt

from relatum.app import results
from relatum.app.config import Config, compose, refuse_unknown, settings
from relatum.app.resuming import changed_settings, earlier_run
from relatum.app.runs import OUTPUTS, Run, newest_run, recording, shown
from relatum.app.tracking import tracking
from relatum.runtime.errors import RelatumError
from relatum.runtime.ranks import is_follower
from relatum.storage.model_folder import CHECKPOINTS, HISTORY, TEACHER
from relatum.storage.safe_writes import atomic
from relatum.training.results import Result

if TYPE_CHECKING:
    from relatum.training.recipe import Recipe

log = logging.getLogger(__name__)
KEYS = ("model", "dim", "lr", "seed", "corpus", "vectors", "data", "encoder", "features", "optimizer", "trainer",
        "logger", "experiment", "resume")  # fmt: skip
DEFAULT_DATA = {"pairs": "wordnet", "sentences": "semeval"}


@dataclass(frozen=True)
class _Length:
    max_epochs: Annotated[int, Gt(0)] | None
    max_steps: Annotated[int, Ge(-1)]
    log_every_n_steps: Annotated[int, Gt(0)]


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
    return Run(folder)


def _train(config: Config, folder: Path, sweep: str | None, earlier: Run | None) -> Result:
    with recording(folder, "train", config) as record:
        record |= {"wandb": earlier.record["wandb"]} if earlier and "wandb" in earlier.record else {}
        model = config["model"]
        labels = {"grain": model["grain"], "model": model["name"]} | {key: config[key] for key in ("dim", "lr", "seed")}
        labels["data"] = data_label(config["data"], DEFAULT_DATA.get(model["grain"]))
        record |= {"sweep": sweep, "labels": labels}
        recipe = recipe_of(config)
        with tracking(config, folder, record) as tracked:
            from pytorch_lightning import Trainer, seed_everything
            from pytorch_lightning.loggers import WandbLogger

            from relatum.training.fitting import Job, check_trainer

            trainer = config["trainer"]
            refuse_unknown(trainer, inspect.signature(Trainer.__init__).parameters, "trainer.")
            settings(_Length, {name: trainer[name] for name in _Length.__annotations__}, "trainer.{}".format)
            check_trainer(trainer)
            if earlier and not earlier.folder.samefile(folder):
                _copy_progress(earlier.folder, folder)
            seed_everything(recipe.seed, verbose=False)
            result = recipe.train(Job(folder, trainer, [WandbLogger(experiment=tracked)] if tracked else []))
            labels |= result.labels
            results.keep(result, folder)
    return result


def recipe_of(config: Config) -> "Recipe":
    """The recipe that the model's config names, with the top-level settings that it has fields for."""
    refuse_unknown(config, KEYS)
    own = dict(config["model"])
    cls = pkgutil.resolve_name(own.pop("_target_"))
    fields = {field.name for field in dataclasses.fields(cls)}
    if "encoder" not in fields and (config["encoder"] or config["features"]):
        raise RelatumError(
            f"model={own['name']} takes no encoder= or features=, which are for sentence models on features."
        )
    shared = {key: config[key] for key in KEYS if key in fields} | {
        "optimizer": config["optimizer"] | {"lr": config["lr"]}
    }
    recipe: Recipe = settings(
        cls,
        own | shared,
        lambda key: key.replace("optimizer.lr", "lr") if key.split(".")[0] in shared else f"model.{key}",
    )
    if "encoder" in fields and not config["encoder"] and config["features"] != "basic":
        return dataclasses.replace(recipe, **{"encoder": str(find_or_train(("patterns",), "gac", config))})  # type: ignore[arg-type]
    return recipe


def _copy_progress(earlier: Path, folder: Path) -> None:
    names = f"{CHECKPOINTS}/*.ckpt", HISTORY, f"{TEACHER}/{CHECKPOINTS}/*.ckpt"
    for path in (path for name in names for path in earlier.glob(name)):
        (folder / path.relative_to(earlier)).parent.mkdir(parents=True, exist_ok=True)
        with atomic(folder / path.relative_to(earlier)) as temporary:
            shutil.copyfile(path, temporary)


def find_or_train(grains: tuple[str, ...], default_model: str, config: Config, overrides: Sequence[str] = ()) -> Path:
    """The newest suitable run; with none, the default model, trained now."""
    if found := newest_run(grains):
        log.info("Using the newest suitable run: %s (%s)", shown(found.folder), found.labels["model"])
        return found.folder
    log.info("No finished run suits this, so model=%s is trained first.", default_model)
    fresh = compose("train", [f"model={default_model}", *overrides]) | {"logger": config["logger"]}
    return run(fresh, OUTPUTS.absolute() / f"train-{time.strftime('%Y%m%d-%H%M%S')}-default").folder
