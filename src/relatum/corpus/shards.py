"""The annotation stage: corpus files to Parquet shards, on all cores and resumably."""

import codecs
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import joblib
import pyarrow.parquet as pq

from relatum.corpus.annotated import Annotated
from relatum.corpus.formats import FORMATS, format_of
from relatum.corpus.formats.base import ReadOptions
from relatum.corpus.pipelines import find_pipeline, pipeline_identity
from relatum.corpus.sources import CorpusSettings, corpus_files
from relatum.errors import RelatumError
from relatum.storage.cache import atomic, cached, file_digest, lookup
from relatum.workers import run_all

log = logging.getLogger(__name__)

SHARD_CHARACTERS = 4_000_000
GPU_WORKERS = 8  # each holds half a gigabyte of the GPU
VERSION = 1  # raise it when the same files and settings would give other shards


@dataclass(frozen=True)
class Corpus:
    folder: Path
    settings: CorpusSettings
    pipeline: Path | None  # None where every file came annotated

    @property
    def key(self) -> str:
        return self.folder.name

    @cached_property
    def shards(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    @cached_property
    def tokens(self) -> int:
        return sum(int(pq.read_schema(shard).metadata[b"tokens"]) for shard in self.shards)


def annotate(settings: CorpusSettings, parse: bool = False) -> Corpus:
    """The corpus's shards, from the cache if they are there. Parsed shards also serve for tags."""
    if settings.format not in ("auto", *FORMATS):
        raise RelatumError(f"Unknown corpus.format '{settings.format}'. Choose from auto, {', '.join(FORMATS)}.")
    try:
        codecs.lookup(settings.encoding)
    except LookupError as error:
        raise RelatumError(f"Unknown corpus.encoding '{settings.encoding}'.") from error
    files = [
        (path, format_of(path) if settings.format == "auto" else settings.format) for path in corpus_files(settings)
    ]
    options = ReadOptions(settings.text_field, settings.encoding)
    raw = [file for file in files if not FORMATS[file[1]].annotated]
    if len(raw) == len(files) and next(pieces(files, options, 1), None) is None:
        raise _empty(settings)
    pipeline = find_pipeline(settings.pipeline) if raw else None
    key = {
        "version": VERSION,
        "files": [[file_digest(path), name] for path, name in files],
        "options": vars(options),
        "pipeline": pipeline and pipeline_identity(pipeline),
    }
    parse = parse or settings.parse

    def build(folder: Path) -> None:
        log.info("%s %s", "Parsing" if parse else "Tagging", settings.label)
        named = ((folder / f"{n:06}.parquet", piece) for n, piece in enumerate(pieces(files, options)))
        gpu = settings.device != "cpu"
        jobs = ((path, *piece, pipeline, parse, gpu) for path, piece in named if not path.exists())
        workers = settings.workers or (min(joblib.cpu_count(), GPU_WORKERS) if gpu else None)
        for _ in run_all(write_shard, jobs, "Annotating", workers, scheduler=settings.scheduler):
            pass
        if not any(folder.glob("*.parquet")):
            raise _empty(settings)

    label = f"{settings.label} ({'parsed' if parse else 'tagged'})"
    folder = lookup("corpus", key | {"parse": True})
    return Corpus(folder or cached("corpus", key | {"parse": parse}, build, label, resumable=True), settings, pipeline)


def _empty(settings: CorpusSettings) -> RelatumError:
    return RelatumError(f"The corpus {settings.label} holds no text.")


def pieces(
    files: Sequence[tuple[Path, str]], options: ReadOptions, characters: int | None = None
) -> Iterator[tuple[str, list[str]]]:
    """A shard's worth of units at a time, all of one format. Small files share a shard."""
    for name in dict.fromkeys(name for _, name in files):
        units, size = [], 0
        for path in (path for path, other in files if other == name):
            for unit in FORMATS[name].read(path, options):
                units.append(unit)
                size += len(unit)
                if size >= (characters or SHARD_CHARACTERS):
                    yield name, units
                    units, size = [], 0
        if units:
            yield name, units


def write_shard(path: Path, format_name: str, units: list[str], pipeline: Path | None, parse: bool, gpu: bool) -> None:
    sentences = FORMATS[format_name].convert(units)
    if not isinstance(sentences, Annotated):
        from relatum.corpus.annotation.annotator import shared_annotator

        assert pipeline
        sentences = shared_annotator(pipeline, parse, gpu)(sentences)
    elif parse and sentences.head is None:
        raise RelatumError(f"This needs a dependency parse, and the {format_name} files have no heads.")
    if sentences.tokens:
        with atomic(path) as temporary:
            sentences.write(temporary)
