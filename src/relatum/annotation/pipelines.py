"""Finding a spaCy pipeline, and fetching it once if it is missing."""

import importlib.metadata
import importlib.util
import json
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from relatum.runtime.errors import RelatumError
from relatum.storage.cache import cached, file_digest
from relatum.storage.downloads import download

log = logging.getLogger(__name__)

DEFAULT_PIPELINE = "en_core_web_sm"
RELEASES = "https://github.com/explosion/spacy-models/releases/download"
MAX_UNPACKED = 4_000_000_000  # bytes
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
PUBLISHED_NAME = re.compile(r"[a-z]{2,3}_(core|dep)_(web|news)_(sm|md|lg|trf)")


def find_pipeline(name: str) -> Path:
    """The data folder of a pipeline given as a folder, an installed package or a published name."""
    if Path(name).expanduser().is_dir():
        return _data_folder(Path(name).expanduser().resolve())
    if name.isidentifier() and (spec := importlib.util.find_spec(name)) and spec.origin:
        return _data_folder(Path(spec.origin).parent)
    if not PUBLISHED_NAME.fullmatch(name):
        raise RelatumError(f"'{name}' is not a folder, an installed spaCy pipeline or a published one.")
    version = ".".join(importlib.metadata.version("spacy").split(".")[:2]) + ".0"
    key = {"name": name, "version": version}
    return cached("pipelines", key, lambda folder: _fetch(name, version, folder / name), name) / name


def pipeline_identity(folder: Path) -> str:
    """Names and versions, for cache keys: another parser gives other annotations."""
    meta = json.loads((folder / "meta.json").read_text("utf-8"))
    name = f"{meta['lang']}_{meta['name']}-{meta['version']}"
    # A pipeline retrained in place keeps its name, so the weights count too.
    weights = "".join(file_digest(path)[:8] for path in sorted(folder.glob("*/model")))
    return f"{name} {weights} spacy-{importlib.metadata.version('spacy')}"


def _data_folder(root: Path) -> Path:
    config = root / "config.cfg"
    found = config if config.exists() else next(root.rglob("config.cfg"), None)
    if found is None:
        raise RelatumError(f"{root} holds no spaCy pipeline: it has no config.cfg.")
    return found.parent


def _fetch(name: str, version: str, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        unpacked = Path(scratch, "unpacked")
        if not _from_conda_forge(name, version, unpacked):
            url = f"{RELEASES}/{name}-{version}/{name}-{version}-py3-none-any.whl"
            wheel = download(url, None, Path(scratch), f"Install the spaCy pipeline {name} by hand.")
            with zipfile.ZipFile(wheel) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
                    raise RelatumError(f"{url} expands to over {MAX_UNPACKED / 1e9:.0f} GB, which no pipeline does.")
                archive.extractall(unpacked)
        shutil.copytree(_data_folder(unpacked), target)


def _from_conda_forge(name: str, version: str, prefix: Path) -> bool:
    client = next(filter(None, map(shutil.which, CONDA_CLIENTS)), None)
    if client is None:
        return False
    log.info("Fetching the spaCy pipeline %s from conda-forge, once", name)
    command = [client, "create", "--yes", "--no-deps", "--prefix", str(prefix), "--override-channels"]
    command += ["--channel", "conda-forge", f"spacy-model-{name.lower()}={version}"]
    environment = os.environ | {"CONDA_PKGS_DIRS": str(prefix.with_name("packages"))}
    # On a terminal the client draws its own progress bar. Standard output is kept for results.
    shown = sys.stderr if sys.stderr.isatty() else subprocess.DEVNULL
    result = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=shown, stderr=shown)
    if result.returncode:
        log.warning("%s could not fetch %s; trying its makers' release", Path(client).name, name)
    return result.returncode == 0
