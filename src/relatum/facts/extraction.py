"""From documents to facts, a shard at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from relatum.annotation.annotated import WHOLE, Annotated
from relatum.annotation.pipelines import DEFAULT_PIPELINE, find_pipeline
from relatum.annotation.shards import CorpusSettings, annotate, annotate_piece, text_pieces
from relatum.facts.finding import find_facts
from relatum.records import Fact
from relatum.runtime.workers import run_all
from relatum.storage.cache import in_use

MIN_CONFIDENCE = 0.4
SHARDS_AT_A_TIME = 16  # so that finished facts do not pile up behind a slow reader


def likely_facts(text: Annotated, whole: bool, least: float | None) -> list[Fact]:
    return [found.fact for found in find_facts(text, whole, MIN_CONFIDENCE if least is None else least)]


def _of_shard(shard: Path, whole: bool, least: float | None) -> list[Fact]:
    return likely_facts(Annotated.read(shard, WHOLE), whole, least)


def from_corpus(settings: CorpusSettings, whole: bool, least: float | None) -> Iterator[Fact]:
    with in_use():
        shards = annotate(settings, parse=True).shards
        for start in range(0, len(shards), SHARDS_AT_A_TIME):
            jobs = [(shard, whole, least) for shard in shards[start : start + SHARDS_AT_A_TIME]]
            what = f"Extracting from part {start + 1} on, of {len(shards)}"
            for facts in run_all(
                _of_shard, jobs, what, settings.workers, total=len(jobs), scheduler=settings.scheduler
            ):
                yield from facts


def from_texts(
    texts: Iterable[str], whole: bool, least: float | None, pipeline: str = DEFAULT_PIPELINE
) -> Iterator[Fact]:
    """Nothing goes into the cache."""
    with in_use():
        folder = find_pipeline(pipeline)
        for piece in text_pieces(texts):
            yield from likely_facts(annotate_piece(piece, folder, True, None, False), whole, least)
