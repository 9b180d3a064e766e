"""The annotation stage: corpus files to Parquet shards, on all cores and resumably."""

import codecs
import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated as With
from typing import Any, Literal

import joblib
import pyarrow.parquet as pq
from annotated_types import Gt

from relatum.annotation.annotated import Annotated, source_table
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline, pipeline_identity
from relatum.annotation.sample import sample_corpus
from relatum.annotation.sources import annotate_paragraphs
from relatum.annotation.treebanks import conllu, vertical
from relatum.documents import formats
from relatum.documents.document import Paragraph
from relatum.documents.files import File, KnownFormat, report_passed_over, select_documents
from relatum.documents.formats.base import ReadOptions
from relatum.documents.paragraphs import bounded, paragraphs_of
from relatum.records import Source
from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import best_device, has_bf16
from relatum.runtime.workers import run_all
from relatum.storage.cache import cached, file_digest, key_digest
from relatum.storage.downloads import cached_download
from relatum.storage.safe_writes import atomic

log = logging.getLogger(__name__)

FORMATS = formats.FORMATS | conllu.FORMATS | vertical.FORMATS
DUMPS = "https://dumps.wikimedia.org"
SHARD_CHARACTERS, TEXT_CHARACTERS = 4_000_000, 500_000
GPU_WORKERS = 8  # each holds half a gigabyte of the GPU
VERSION = 2  # raise it when the same files and settings would give other shards
Piece = tuple[str, list[tuple[str, Paragraph]]]  # a format, and paragraphs with their documents' names


@dataclass(frozen=True)
class CorpusSettings:
    path: str | None = None  # a file, folder or glob; it takes the place of `name`
    more_paths: tuple[str, ...] = ()
    name: Literal["sample", "simplewiki", "enwiki"] = "sample"
    format: str = "auto"
    text_field: str = "text"
    encoding: str | None = None
    pipeline: str = DEFAULT_PIPELINE
    parse: bool = False  # parse even where tags would do, so that one annotation serves every model
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    workers: With[int, Gt(0)] | None = None
    scheduler: str | None = None  # the address of a Dask cluster, which then does the work
    device: str = "cpu"  # any other lets the annotator use a GPU, where there is one

    @property
    def label(self) -> str:
        return (self.path or self.name) + (f" and {len(self.more_paths)} more" if self.more_paths else "")

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(self.text_field, self.encoding)

    @property
    def bf16(self) -> bool:
        native = has_bf16("cpu" if self.device == "cpu" else best_device().type)
        return native if self.precision == "auto" else self.precision == "bf16"

    @property
    def location(self) -> str:
        if self.path is not None:
            return self.path
        if self.name == "sample":
            return str(sample_corpus())
        url = f"{DUMPS}/{self.name}/latest/{self.name}-latest-pages-articles.xml.bz2"
        return str(cached_download(url, None, "Fetch it by hand and give corpus.path=FILE."))

    def select_files(self, known: KnownFormat | None = None) -> tuple[list[File], dict[str, str]]:
        """The documents, and why each other file is passed over."""
        if self.format not in ("auto", *FORMATS):
            raise RelatumError(f"Unknown corpus.format '{self.format}'. Choose from auto, {', '.join(FORMATS)}.")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError as error:
            raise RelatumError(f"Unknown corpus.encoding '{self.encoding}'.") from error
        forced, english = None if self.format == "auto" else self.format, Path(self.pipeline).name.startswith("en_")
        return select_documents(
            [self.location, *self.more_paths], FORMATS, self.options, forced=forced, english=english, known=known
        )


@dataclass(frozen=True)
class Corpus:
    folder: Path
    settings: CorpusSettings
    pipeline: Path | None  # None where every file came annotated
    content: str  # a hash of the files and of how they are read

    @property
    def key(self) -> str:
        return self.folder.name

    @property
    def annotator(self) -> str | None:
        return pipeline_identity(self.pipeline).partition(" ")[0] if self.pipeline else None

    @cached_property
    def shards(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    @cached_property
    def tokens(self) -> int:
        return sum(int(pq.read_schema(shard).metadata[b"tokens"]) for shard in self.shards)


def content_of(files: Iterable[File], options: ReadOptions) -> str:
    return key_digest({"files": [[file_digest(f.path), f.name, f.format] for f in files], "options": vars(options)})


def shard_key(content: str, settings: CorpusSettings, pipeline: Path | None, parse: bool) -> dict[str, Any]:
    annotator = pipeline and {"pipeline": pipeline_identity(pipeline), "bf16": settings.bf16}
    return {"version": VERSION, "content": content, "annotator": annotator, "parse": parse}


def annotate(settings: CorpusSettings, parse: bool = False) -> Corpus:
    """The corpus's shards, from the cache if they are there."""
    files, passed_over = settings.select_files()
    report_passed_over(passed_over)
    pipeline = None if all(FORMATS[file.format].annotate for file in files) else find_pipeline(settings.pipeline)
    content, parse = content_of(files, settings.options), parse or settings.parse

    def build(folder: Path) -> None:
        log.info("%s %s", "Parsing" if parse else "Tagging", settings.label)
        named = ((folder / f"{n:06}.parquet", piece) for n, piece in enumerate(pieces(files, settings.options)))
        gpu = settings.device != "cpu"
        jobs = ((path, piece, pipeline, parse, settings.bf16, gpu) for path, piece in named if not path.exists())
        workers = settings.workers or (min(joblib.cpu_count(), GPU_WORKERS) if gpu else None)
        for _ in run_all(write_shard, jobs, "Annotating", workers, scheduler=settings.scheduler):
            pass
        if not any(folder.glob("*.parquet")):
            raise RelatumError(f"The corpus {settings.label} holds no text.")

    label = f"{settings.label} ({'parsed' if parse else 'tagged'})"
    folder = cached("corpus", shard_key(content, settings, pipeline, parse), build, label, resumable=True)
    return Corpus(folder, settings, pipeline, content)


def named_paragraphs(file: File, options: ReadOptions) -> Iterator[tuple[str, Iterable[Paragraph]]]:
    """Each of a file's documents. Its paragraphs are read before the next one is."""
    kind = FORMATS[file.format]
    for document in kind.read(file.path, options):
        name = file.name if document.id is None else f"{file.name}#{document.id}"
        is_prose = not (kind.convert or kind.annotate)
        yield name, chain.from_iterable(map(bounded, document.paragraphs)) if is_prose else document.paragraphs


def pieces(files: Iterable[File], options: ReadOptions) -> Iterator[Piece]:
    """A shard's worth of paragraphs at a time, all of one format. Small files share a shard."""
    by_format: dict[str, list[File]] = {}
    for file in files:
        by_format.setdefault(file.format, []).append(file)
    for kind, alike in by_format.items():
        held, size = [], 0
        for name, paragraphs in (document for file in alike for document in named_paragraphs(file, options)):
            for paragraph in paragraphs:
                held.append((name, paragraph))
                if (size := size + len(paragraph.text)) >= SHARD_CHARACTERS:
                    yield kind, held
                    held, size = [], 0
        if held:
            yield kind, held


def text_pieces(texts: Iterable[str]) -> Iterator[Piece]:
    """The same for strings, which are named by their position."""
    held, size = list[tuple[str, Paragraph]](), 0
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise RelatumError(f"Item {number} is {text!r}, not text.")
        held += [(str(number), paragraph) for paragraph in paragraphs_of(text)]
        if (size := size + len(text)) >= TEXT_CHARACTERS and held:
            yield "text", held
            held, size = [], 0
    if held:
        yield "text", held


def annotate_piece(piece: Piece, pipeline: Path | None, parse: bool, bf16: bool | None, gpu: bool) -> Annotated:
    kind, named = FORMATS[piece[0]], piece[1]
    if kind.annotate:
        text: Annotated = kind.annotate([paragraph.text for _, paragraph in named])
        if parse and text.head is None:
            raise RelatumError(f"This needs a dependency parse, and the {piece[0]} files have no heads.")
        return replace(text, sources=source_table([Source(name) for name, _ in named]))
    from relatum.annotation.annotator import shared_annotator

    assert pipeline
    if kind.convert:
        named = [(name, paragraph) for name, markup in named for paragraph in kind.convert(markup.text)]
    return annotate_paragraphs(shared_annotator(pipeline, parse, bf16, gpu), named)


def write_shard(path: Path, *job: Any) -> None:
    if (sentences := annotate_piece(*job)).tokens:
        with atomic(path) as temporary:
            sentences.write(temporary)
