"""What Relatum owns in a run's folder. A run into a folder that is in use works beside it, and moves in on success."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from relatum.app.runs import ANALYSIS, METRICS, PREDICTIONS, RECORD, SWEEP, shown
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import read_json, write_json
from relatum.storage.model_folder import CHECKPOINTS, CORPUS, DATA, DESCRIPTION, HISTORY, model_files, remove_model
from relatum.storage.safe_writes import link

ARGUMENTS, SCORES, STAGED = "arguments.json", "scores.html", ".next"
_STAGES = ("last", "lexnet", "imitation")
OF_A_RUN = (RECORD, ARGUMENTS, METRICS, ANALYSIS, HISTORY, PREDICTIONS, "answers.txt", DATA, CORPUS,
            "train.log", "evaluate.log", ".hydra/config.yaml", ".hydra/hydra.yaml", ".hydra/overrides.yaml",
            *(f"{CHECKPOINTS}/{stage}.ckpt" for stage in _STAGES))  # fmt: skip
OF_A_SWEEP = (ARGUMENTS, SWEEP, "multirun.yaml", "summary.csv", "results.csv", SCORES)


def read_if_ours(path: Path, key: str) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        if key in (content := dict(read_json(path))):
            return content
    return {}


def kind_of(folder: Path) -> str | None:
    """Either "sweep" or the program that ran there. None for a folder that is not Relatum's."""
    began = read_if_ours(folder / ARGUMENTS, "is_sweep")
    if began.get("is_sweep") or read_if_ours(folder / SWEEP, "best"):
        return "sweep"
    return read_if_ours(folder / RECORD, "program").get("program") or (began.get("program", "train") if began else None)


def own_files(folder: Path) -> list[Path]:
    if (kind := kind_of(folder)) is None:
        return []
    names = OF_A_SWEEP if kind == "sweep" else OF_A_RUN
    return [*model_files(folder / "model"), *(folder / name for name in names if (folder / name).exists())]


def staging_folder(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}{STAGED}")


def final_folder(working: Path) -> Path:
    is_staged = working.name.startswith(".") and working.name.endswith(STAGED)
    return working.with_name(working.name[1 : -len(STAGED)]) if is_staged else working


def _jobs(folder: Path) -> Iterator[Path]:
    return (child for child in sorted(folder.glob("[0-9]*")) if child.name.isdecimal())


def check_replaceable(folder: Path, kind: str, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, a folder in which the result would land on something that is not its like."""
    found, own = kind_of(folder), own_files(folder)
    if found not in (None, kind):
        held = {"sweep": "a sweep", "train": "a training run", "evaluate": "an evaluation"}[found]
        raise RelatumError(f"{shown(folder)} holds {held}. Give this a folder of its own.")
    names = OF_A_SWEEP if kind == "sweep" else OF_A_RUN
    foreign = [folder / name for name in names if (folder / name).exists() and not (found or name.startswith(".hydra"))]
    model = folder / "model"
    if (
        kind != "sweep"
        and model.exists()
        and model / DESCRIPTION not in own
        and (model.is_file() or any(model.iterdir()))
    ):
        foreign.append(model)
    if foreign:
        raise RelatumError(f"{shown(foreign[0])} is not of an earlier run here. Move it, or choose another folder.")
    replaced = {path.resolve() for path in (*own, *([folder, model] if own else []))}
    for path in (inputs := list(inputs)):
        if path.resolve() in replaced:
            raise RelatumError(f"{path} is an input of this run, which would replace it. Choose another folder.")
    for job in _jobs(folder) if kind == "sweep" else ():
        check_replaceable(job, kind_of(job) or "train", inputs)


def move_in(staged: Path, folder: Path) -> None:
    """The staged run stays whole until its last file is in place, and a model's description comes last."""
    for job in (Path(), *(path.relative_to(staged) for path in (*_jobs(staged), *_jobs(staged / "scored")))):
        stale = own_files(folder / job)
        remove_model(folder / job / "model")
        for path in stale:
            path.unlink(missing_ok=True)
    new = (Path(root, name) for root, _, names in os.walk(staged) for name in names)
    for path in sorted(new, key=lambda path: (path.name == DESCRIPTION, -len(path.parts))):
        if not path.is_symlink():  # W&B's shortcuts to its latest run
            target = folder / path.relative_to(staged)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)
            link(path, target)
    write_json(folder / ARGUMENTS, read_json(folder / ARGUMENTS) | {"folder": str(folder)})
    shutil.rmtree(staged)
