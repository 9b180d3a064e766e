"""Training and scoring pattern encoders."""

import itertools
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from annotated_types import Ge, Gt

from relatum.app.config import settings
from relatum.app.jobs import Job, Result
from relatum.app.runs import CHECKPOINTS
from relatum.errors import RelatumError
from relatum.extras import require
from relatum.patterns import similarity
from relatum.patterns.encoders import ENCODERS, GAC, NoComp
from relatum.patterns.lexicon import Lexicon
from relatum.patterns.model import PatternModel, save
from relatum.patterns.ratings import RatedPairs, read_rated_pairs, relpatsim
from relatum.patterns.windows import FORMS, Windows
from relatum.storage.model_folder import open_model
from relatum.vectors.table import WordVectors, write_vectors

EXAMPLES = [
    ("is caused by", "results from"),
    ("is caused by", "was born in"),
    ("is located in", "is situated in"),
    ("is located in", "is the author of"),
    ("is the author of", "wrote"),
    ("prevents", "reduces the risk of"),
    ("prevents", "is the capital of"),
]


@dataclass(frozen=True)
class PatternSettings:
    grain: str
    name: str
    min_pairs: Annotated[int, Gt(0)] | None
    hold_out: str | None
    teachers: dict[str, Any] | None = None
    retention: Annotated[float, Ge(0)] = 0.0


def _rated(source: str | None) -> RatedPairs:
    return relpatsim() if source in (None, "relpatsim") else read_rated_pairs(Path(str(source)).expanduser())


def train(job: Job) -> Result:
    from relatum.app.fitting import fit, optimization
    from relatum.corpus.shards import annotate
    from relatum.corpus.sources import CorpusSettings
    from relatum.corpus.vocabulary import build_vocabulary
    from relatum.patterns.data import PatternData
    from relatum.patterns.mining import mine_patterns
    from relatum.patterns.skipgram import SkipGram
    from relatum.vectors.stage import VectorSettings, fitted_vectors

    config, dim = job.config, job.config["dim"]
    model = settings(PatternSettings, "model", config["model"])
    source = settings(CorpusSettings, "corpus", config["corpus"])
    vector_settings = settings(VectorSettings, "vectors", config["vectors"])
    optimizer = optimization(config)
    if model.teachers:
        require("transformers", "transformers")
    elif model.name not in ENCODERS:
        raise RelatumError(f"Unknown encoder '{model.name}'. Choose from {', '.join(ENCODERS)}.")
    if config["data"]["path"] or config["data"]["name"] != "auto":
        raise RelatumError(f"model={model.name} learns from the corpus and takes no data. Did you mean corpus.path?")
    vector_settings.check(dim)
    held = _rated(model.hold_out) if model.hold_out else None

    corpus = annotate(source)
    vocabulary = build_vocabulary(corpus, vector_settings.min_count)
    windows = mine_patterns(corpus, vocabulary, model.min_pairs)
    held_pairs = _as_lemmas(held, Lexicon.read(vocabulary.index, windows.folder / FORMS)) if held else set()
    if model.teachers:
        figures = _distil(job, model, windows, fitted_vectors(vector_settings, corpus, dim), held_pairs)
    else:
        encoder = ENCODERS[model.name](dim, len(windows.patterns))
        data = PatternData(
            windows, vocabulary.index, vocabulary.counts, batch_size=optimizer.batch_size, seed=config["seed"],
            subsample=vector_settings.threshold(corpus), excluded=set().union(*held_pairs),
            memorise=isinstance(encoder, NoComp),
        )  # fmt: skip
        vectors = fitted_vectors(vector_settings, corpus, dim)
        figures = fit(SkipGram(encoder, vectors.vectors, vectors.context, optimizer), data, job)
        save(job.folder / "model", model.name, encoder, vectors, windows, data.trained)
    return Result(figures, {"similarities": _examples(PatternModel(open_model(job.folder)))})


def _as_lemmas(rated: RatedPairs, lexicon: Lexicon) -> set[frozenset[str]]:
    """Each pair, as it is given and as the corpus would lemmatise it."""
    forms = {pattern: {pattern.lower(), " ".join(lexicon.lemmas(pattern))} for pattern in rated.first + rated.second}
    pairs = zip(rated.first, rated.second, strict=True)
    return {frozenset(pair) for first, second in pairs for pair in itertools.product(forms[first], forms[second])}


def _distil(
    job: Job, model: PatternSettings, windows: Windows, vectors: WordVectors, excluded: set[frozenset[str]]
) -> dict[str, float]:
    from relatum.app.fitting import fit, optimization
    from relatum.patterns.distillation import syllabus
    from relatum.patterns.distillation.student import Distiller, LessonData, Student

    optimizer, teachers = optimization(job.config), settings(syllabus.Teachers, "model.teachers", model.teachers or {})
    taught = syllabus.prepare(windows, vectors.index, vectors.dim, teachers, excluded)
    student = Student(vectors.vectors, int(taught.pairs.phrases.words.max()) + 1)
    for stage, lessons in (("imitation", taught.patterns), (None, taught.pairs)):
        data = LessonData(lessons, taught.texts, optimizer.batch_size, job.config["seed"])
        figures = fit(Distiller(student, optimizer, model.retention), data, job, stage)
    with tempfile.TemporaryDirectory(dir=job.folder / CHECKPOINTS) as folder:
        write_vectors(Path(folder), vectors.words, student.word_vectors())
        seen = taught.patterns.numbers.ravel()
        save(job.folder / "model", model.name, student.encoder, WordVectors(Path(folder)), windows, seen)
    return figures


def _examples(model: PatternModel) -> list[Any]:
    known = [pair for pair in EXAMPLES if not any(model.unknown_words(pair))]
    scores = model.similarity([a for a, _ in known], [b for _, b in known])
    return [{"first": a, "second": b, "similarity": float(s)} for (a, b), s in zip(known, scores, strict=True)]


def evaluate(job: Job, model: PatternModel) -> Result:
    if (name := job.config["data"]["name"]) != "auto":
        raise RelatumError(f"data={name} holds no rated pairs. task=similarity takes relPatSim, or data.path=FILE.")
    pairs = _rated(job.config["data"]["path"])
    rerank = job.config["rerank"] and str(job.config["rerank"])
    sides = pairs.written if rerank and pairs.written else (pairs.first, pairs.second)
    scores, ratings = model.similarity(sides[0], sides[1], rerank), pairs.means
    if rerank:  # the scores are the entailment model's alone
        job.labels.update(model=f"rerank {rerank}", dim=None, lr=None)
    metrics = {
        "spearman": similarity.spearman(scores, ratings),
        "spearman_interval": similarity.bootstrap_interval(scores, ratings),
        "pairs": len(scores),
        "coverage": similarity.coverage(model, pairs),
        "agreement": similarity.agreement(pairs),
    }
    tables: dict[str, list[Any]] = {"by_length": similarity.by_length(pairs, scores)}
    if isinstance(model.encoder, GAC) and not rerank:
        tables["gates"] = similarity.extreme_gates(model, pairs.first + pairs.second)
    rows = zip(pairs.first, pairs.second, ratings.tolist(), scores.tolist(), strict=True)
    return Result(metrics, tables, [dict(zip(("first", "second", "rating", "score"), r, strict=True)) for r in rows])
