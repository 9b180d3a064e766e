"""Where a pair model's paths come from: a parsed corpus, or files of triplets."""

from relatum.corpus.shards import Corpus, annotate
from relatum.corpus.sources import CorpusSettings, corpus_files
from relatum.pairs.path_index import PathIndex
from relatum.pairs.token_store import STAGE, TokenStore, build_store
from relatum.pairs.triplets import Triplets, holds_triplets
from relatum.storage.cache import reopen

PathSource = PathIndex | Triplets


def open_paths(settings: CorpusSettings, min_pairs: int | None = None) -> tuple[PathSource, Corpus | None]:
    files = corpus_files(settings)
    if settings.format == "triplets" or (settings.format == "auto" and holds_triplets(files[0])):
        return Triplets.read(files, min_pairs), None
    corpus = annotate(settings, parse=True)
    return PathIndex(build_store(corpus), settings.scheduler), corpus


def address(source: PathSource) -> list[str]:
    """How a saved model names its source in the cache, without naming a path of this machine."""
    folder = source.store.folder if isinstance(source, PathIndex) else source.folder
    return [folder.parent.name, folder.name]


def find_source(stage: str, name: str) -> PathSource | None:
    if folder := reopen(stage, name):
        return PathIndex(TokenStore(folder)) if stage == STAGE else Triplets(folder)
    return None
