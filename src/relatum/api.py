"""The public functions. Each imports what it needs, so that `import relatum` is quick."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from relatum.graph.graph import Graph
from relatum.records import Fact
from relatum.runtime.errors import RelatumError
from relatum.training.model import Model


def load(run: str | Path, corpus: str | Path | None = None) -> Model:
    """Open a trained model, or one that comes with Relatum, such as `builtin:patterns`.

    `run` is a run folder, its `model/`, or a sweep, which gives its best job. `corpus` is a file,
    folder or glob in which a pair model looks for paths, in place of the corpus it was trained on.
    """
    from relatum.storage.model_folder import open_model

    model = Model.open(open_model(run))
    if corpus is not None and model.grain != "pairs":
        model.refuse("A corpus to look for paths in", "pairs")
    return model if corpus is None else model.attach(corpus)


def extract(
    *documents: str | Path,
    texts: Iterable[str] | None = None,
    whole: bool = False,
    min_confidence: float | None = None,
    pipeline: str = "en_core_web_sm",
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Fact]:
    """The facts that files, folders or globs state, or else `texts`, as they are found.

    A clause gives a short fact for each argument or, with `whole`, one fact. `scheduler` is a Dask cluster's address.
    """
    from relatum.annotation.shards import CorpusSettings
    from relatum.facts import extraction

    if bool(documents) == (texts is not None) or not all(isinstance(path, str | os.PathLike) for path in documents):
        raise RelatumError("Give either the documents' paths, or their text as texts=[…].")
    if texts is not None:
        return extraction.from_texts([texts] if isinstance(texts, str) else texts, whole, min_confidence, pipeline)
    first, *more = map(str, documents)
    settings = CorpusSettings(first, tuple(more), pipeline=pipeline, workers=workers, scheduler=scheduler)
    return extraction.from_corpus(settings, whole, min_confidence)


def describe(
    relations: str | Path | Mapping[str, str | Sequence[str] | Mapping[str, str | Sequence[str]]],
    examples: str | Path | Iterable[object] | None = None,
    corpus: str | Path | Iterable[object] | None = None,
    *,
    judge: str | None = None,
    encoder: str | None = None,
    pipeline: str = "en_core_web_sm",
) -> Model:
    """A sentence model of relations that are described in words, such as `{"inhibits": "X inhibits Y"}`.

    `examples` are marked sentences with labels, or a graph's file for its corrections. Given a `corpus`, of documents
    or of marked sentences, a small student learns from the `judge`'s answers on it, and the model is that student.
    """
    import tempfile

    from relatum.graph.store import is_graph
    from relatum.sentences.described import making

    with tempfile.TemporaryDirectory() as scratch:
        if isinstance(examples, str | Path) and is_graph(graph := Path(examples).expanduser()):
            Graph(graph).export(examples := Path(scratch, "corrections.tsv"), "sentence-labels")
        return making.describe(relations, examples, corpus, judge, encoder, pipeline)


def build_graph(
    documents: str | Path | Iterable[str | Path],
    path: str | Path,
    models: Iterable[str | Path | Model] = (),
    *,
    rerank: str | None = None,
    pipeline: str = "en_core_web_sm",
    workers: int | None = None,
) -> Graph:
    """Make the graph of files, folders or globs at `path`, or bring the one there up to date with them.

    Pair or sentence `models` add their links. With `rerank="none"`, no entailment model judges which phrases are one.
    """
    from relatum.annotation.shards import CorpusSettings
    from relatum.graph.building import build

    paths = [str(own) for own in ([documents] if isinstance(documents, str | os.PathLike) else documents)]
    if not paths:
        raise RelatumError("Give the documents' paths.")
    models = [models] if isinstance(models, str | os.PathLike | Model) else models
    runs = [model.folder if isinstance(model, Model) else model for model in models]
    settings = CorpusSettings(paths[0], tuple(paths[1:]), pipeline=pipeline, workers=workers)
    build(settings, Path(path).expanduser(), runs, rerank)
    return Graph(path)


def open_graph(path: str | Path) -> Graph:
    """A graph that `build_graph` or `relatum graph` made."""
    return Graph(path)


def find_pipeline(name: str = "en_core_web_sm") -> Path:
    """A spaCy pipeline's folder, for `spacy.load`. A published one is fetched once if it is not installed."""
    from relatum.annotation import pipelines

    return pipelines.find_pipeline(name)


def train(*overrides: str) -> Path:
    """`relatum train`, as in `train("model=gac", "dim=500")`. Returns the folder of the run or sweep."""
    from relatum.app.programs import run

    return run("train", list(overrides))


def evaluate(*overrides: str) -> Path:
    """`relatum evaluate`. Returns the folder that holds its metrics.json."""
    from relatum.app.programs import run

    return run("evaluate", list(overrides))


def report(*paths: str | Path, output: str | Path | None = None) -> Path:
    """`relatum report`. Returns the page's path."""
    from relatum.app.report.page import write_report

    return write_report(paths, output)
