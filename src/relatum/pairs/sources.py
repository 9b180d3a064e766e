"""Where a pair model's paths come from: a parsed corpus, or files of paths."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from relatum.annotation.pipelines import find_pipeline
from relatum.annotation.shards import Corpus, CorpusSettings, annotate, content_of, shard_key
from relatum.documents.files import list_files
from relatum.pairs import path_files
from relatum.pairs.path_files import PathFiles, holds_paths
from relatum.pairs.path_index import PathIndex
from relatum.pairs.token_store import STAGE, TokenStore, build_store, store_key
from relatum.runtime.errors import RelatumError
from relatum.storage.cache import key_digest, lookup, reopen
from relatum.storage.json_files import read_json
from relatum.storage.model_folder import CORPUS, SavedModel

PathSource = PathIndex | PathFiles
READING = ("name", "format", "text_field", "encoding", "pipeline", "precision")


def open_paths(settings: CorpusSettings, min_pairs: int | None = None) -> tuple[PathSource, Corpus | None]:
    files = list(list_files(settings.location))
    if settings.format == "triplets" or (settings.format == "auto" and holds_paths(files[0])):
        return PathFiles.read(files, min_pairs), None
    corpus = annotate(settings, parse=True)
    return PathIndex(build_store(corpus), settings.scheduler), corpus


def describe(
    source: PathSource | None, corpus: Corpus | None, settings: CorpusSettings, min_pairs: int | None
) -> dict[str, Any]:
    """How a saved model knows its corpus again: by its content, and not by where it or its index lies."""
    resolved = replace(settings, precision="bf16" if settings.bf16 else "fp32")
    content = source.content if isinstance(source, PathFiles) else corpus and corpus.content
    kind = "paths" if corpus is None else "text" if corpus.pipeline else "annotated"
    return {
        "corpus": {name: getattr(resolved, name) for name in READING},
        "trained_on": {"content": content, "kind": kind, "min_pairs": min_pairs, "is_named": settings.path is None},
    }


def training_paths(saved: SavedModel) -> PathSource:
    """The paths of the model's own corpus. If the cache has lost them, they are built again from the same files."""
    settings, known = CorpusSettings(**saved.settings["corpus"]), saved.settings.get("trained_on")
    if folder := _in_cache(settings, known) if known else reopen(*saved.settings["cached_paths"]):
        return PathIndex(TokenStore.open(folder)) if folder.parent.name == STAGE else PathFiles(folder)
    beside = saved.folder.with_name(CORPUS)
    settings = replace(settings, path=read_json(beside)["path"] if beside.exists() else None)
    if (
        known
        and (settings.path or (known["is_named"] and settings.name == "sample"))
        and _is_unchanged(settings, known)
    ):
        return open_paths(settings, known["min_pairs"])[0]
    where = f", and {settings.path} is gone or has changed" if settings.path else ""
    raise RelatumError(
        f"This needs the text that the model was trained on. Its paths are not in the cache{where}. "
        "Give that text, or any other, with --corpus, or in Python with load(run, corpus=…)."
    )


def _in_cache(settings: CorpusSettings, known: dict[str, Any]) -> Path | None:
    if known["kind"] == "paths":
        return lookup(path_files.STAGE, path_files.cache_key(known["content"], known["min_pairs"]))
    pipeline = find_pipeline(settings.pipeline) if known["kind"] == "text" else None
    return lookup(STAGE, store_key(key_digest(shard_key(known["content"], settings, pipeline, True))))


def _is_unchanged(settings: CorpusSettings, known: dict[str, Any]) -> bool:
    try:
        if known["kind"] == "paths":
            return bool(path_files.content_of(list_files(settings.location)) == known["content"])
        return bool(content_of(settings.select_files()[0], settings.options) == known["content"])
    except RelatumError:
        return False
