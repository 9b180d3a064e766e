"""The saved-model format: a folder of JSON, safetensors and Parquet files, with a version."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.errors import RelatumError
from relatum.storage.writing import read_json, write_json

FORMAT_VERSION = 3  # each version so far only adds to the one before, so all are read as they are
DESCRIPTION = "model.json"


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    grain: str  # "patterns", "pairs" or "sentences"
    name: str
    settings: dict[str, Any]


@contextmanager
def saving(folder: Path, grain: str, name: str, settings: Mapping[str, Any]) -> Iterator[Path]:
    """A folder to fill, which becomes `folder` only when it is whole."""
    partial = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir(parents=True)
    try:
        yield partial
        sizes = {p.relative_to(partial).as_posix(): p.stat().st_size for p in partial.rglob("*") if p.is_file()}
        description = {"format_version": FORMAT_VERSION, "grain": grain, "name": name, "settings": settings}
        write_json(partial / DESCRIPTION, description | {"files": dict(sorted(sizes.items()))})
        if (folder / DESCRIPTION).exists():
            shutil.rmtree(folder)
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def link(source: Path, target: Path) -> None:
    """Share a file that never changes, so that a sweep's models hold one copy of their vectors."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def open_model(path: str | Path) -> SavedModel:
    """The model in a run folder, a `model/` folder, or a sweep's best job."""
    given = Path(path).expanduser()
    if not given.is_dir():
        raise RelatumError(f"There is no run folder {given}.")
    if (given / "sweep.json").exists() and (best := read_json(given / "sweep.json")["best"]):
        given /= best
    folder = next((f for f in (given, given / "model") if (f / DESCRIPTION).exists()), None)
    if folder is None:
        raise RelatumError(f"{given} holds no finished model: it has no model/{DESCRIPTION}.")
    try:
        description = read_json(folder / DESCRIPTION)
        if description["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise RelatumError(
                f"{folder} has format version {description['format_version']}, and this Relatum reads "
                f"up to version {FORMAT_VERSION}. Upgrade Relatum."
            )
        for name, size in description["files"].items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                raise RelatumError(f"{folder / name} is missing or damaged. Copy the whole model folder again.")
        return SavedModel(folder, description["grain"], description["name"], description["settings"])
    except (ValueError, KeyError, TypeError) as error:
        raise RelatumError(f"{folder / DESCRIPTION} is damaged or not a Relatum model.") from error
