"""The saved-model format: a folder of JSON, safetensors and Parquet files, with a version and their hashes."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError
from relatum.storage import migrations
from relatum.storage.cache import file_digest
from relatum.storage.json_files import read_json, write_json

FORMAT_VERSION = 4
BUILTIN = Path(__file__).parents[1] / "builtin"
DESCRIPTION, CARD = "model.json", "README.md"
# Beside the model's folder: the run's labelled examples, where its corpus is, its curves and its checkpoints.
DATA, CORPUS, HISTORY, CHECKPOINTS = "data.parquet", "corpus.json", "history.csv", "checkpoints"
TEACHER = "teacher"  # a student's, where the run trained it too


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    grain: str  # "patterns", "pairs" or "sentences"
    name: str
    settings: dict[str, Any]
    hashes: Mapping[str, str]
    examples: Callable[[], list[dict[str, Any]]]  # each with its `item`, `label` and `split`; none without the run

    def verify(self) -> None:
        for name, digest in self.hashes.items():
            if name != CARD and file_digest(self.folder / name) != digest:
                raise _damaged(self.folder / name)


def _damaged(path: Path) -> RelatumError:
    return RelatumError(f"{path} is missing or damaged. Copy the whole model folder again.")


@contextmanager
def _filling(folder: Path) -> Iterator[Path]:
    """A folder to fill, whose files move into `folder` only when they are all there."""
    filled = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(filled, ignore_errors=True)
    filled.mkdir(parents=True)
    try:
        yield filled
        remove_model(folder)
        for name in sorted(_names(filled), key=DESCRIPTION.__eq__):  # the last makes the folder a model
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            os.replace(filled / name, folder / name)  # noqa: PTH105
    finally:
        shutil.rmtree(filled, ignore_errors=True)


def _names(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


@contextmanager
def saving(folder: Path, grain: str, name: str, settings: Mapping[str, Any], card: str) -> Iterator[Path]:
    with _filling(folder) as filled:
        yield filled
        (filled / CARD).write_text(card, "utf-8")
        names = _names(filled)
        description = {"format_version": FORMAT_VERSION, "grain": grain, "name": name, "settings": settings}
        description["files"] = {name: (filled / name).stat().st_size for name in names}
        write_json(filled / DESCRIPTION, description | {"sha256": {name: file_digest(filled / name) for name in names}})


def model_files(folder: Path) -> list[Path]:
    """What Relatum wrote in a model's folder, its description first. Nothing, if it is someone else's."""
    try:
        description = read_json(folder / DESCRIPTION)
        names = [DESCRIPTION, *description["files"]] if {"format_version", "grain"} <= set(description) else []
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return [folder / name for name in names if (folder / name).parent.resolve().is_relative_to(folder.resolve())]


def remove_model(folder: Path) -> None:
    """Files that the user put there stay."""
    for path in model_files(folder):
        path.unlink(missing_ok=True)
        for parent in path.relative_to(folder).parents:
            with suppress(OSError):
                (folder / parent).rmdir()


def copy_model(folder: Path, target: Path) -> None:
    """In place of the model that is there, once the copy is whole."""
    if not (target.exists() and target.samefile(folder)):
        names = [path.relative_to(folder).as_posix() for path in model_files(folder)[1:] if path.exists()]
        with _filling(target) as filled:
            for name in (*names, DESCRIPTION):
                (filled / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / name, filled / name)


def check_vacant(target: Path, name: str) -> None:
    """A model may go in a new or empty folder, or take the place of one of its own kind."""
    is_free = not target.exists() or (target.is_dir() and not any(target.iterdir()))
    if not (is_free or (model_files(target) and read_json(target / DESCRIPTION).get("name") == name)):
        raise RelatumError(f"{target} exists, and holds no earlier {name} model. Give another name.")


def _run_examples(folder: Path, digest: str | None) -> list[dict[str, Any]]:
    import pyarrow.parquet as pq

    path = folder.with_name(DATA)
    return list(pq.ParquetFile(path).read().to_pylist()) if path.is_file() and file_digest(path) == digest else []


def holds_a_run(path: str) -> bool:
    return any((Path(path).expanduser() / name).exists() for name in (DESCRIPTION, "model", "sweep.json", ".hydra"))


def open_model(path: str | Path) -> SavedModel:
    """The model in a run folder, a `model/` folder or a sweep's best job, or one that comes with Relatum."""
    given = Path(path).expanduser()
    if (name := str(path)).startswith("builtin:"):
        known = {f"builtin:{folder.name}": folder for folder in sorted(BUILTIN.glob("*/"))}
        if name not in known:
            raise RelatumError(f"There is no model {name}. Relatum comes with {', '.join(known)}.")
        given = known[name]
    if not given.is_dir():
        raise RelatumError(f"There is no run folder {given}.")
    if (given / "sweep.json").exists() and (best := read_json(given / "sweep.json")["best"]):
        given /= best
    folder = next((f.resolve() for f in (given, given / "model") if (f / DESCRIPTION).exists()), None)
    if folder is None:
        raise RelatumError(f"{given} holds no finished model: it has no model/{DESCRIPTION}.")
    try:
        description = read_json(folder / DESCRIPTION)
        if (version := description["format_version"]) not in range(1, FORMAT_VERSION + 1):
            cause = f"{folder} has format version {version}, and this Relatum reads up to version {FORMAT_VERSION}"
            raise RelatumError(f"{cause}. Upgrade Relatum.")
        for name, size in description["files"].items():
            if name != CARD and not ((folder / name).is_file() and (folder / name).stat().st_size == size):
                raise _damaged(folder / name)
        grain, name, settings = description["grain"], description["name"], description["settings"]
        if grain not in ("patterns", "pairs", "sentences"):
            raise ValueError(grain)
        if version < FORMAT_VERSION:
            upgraded = migrations.upgrade(folder, grain, name, settings)
            return SavedModel(folder, grain, name, upgraded, {}, partial(migrations.examples, folder, grain))
        examples = partial(_run_examples, folder, settings.get("data_sha256"))
        return SavedModel(folder, grain, name, settings, description["sha256"], examples)
    except (ValueError, KeyError, TypeError) as error:
        raise RelatumError(f"{folder / DESCRIPTION} is damaged or not a Relatum model.") from error
