"""`task=similarity`: a pattern model against rated pairs."""

from relatum.patterns import similarity
from relatum.patterns.encoders import GAC
from relatum.patterns.model import PatternModel
from relatum.patterns.ratings import rated_pairs
from relatum.runtime.errors import RelatumError
from relatum.storage.writing import Record
from relatum.training.results import Evaluation, Result

EXAMPLES = [
    ("is caused by", "results from"),
    ("is caused by", "was born in"),
    ("is located in", "is situated in"),
    ("is located in", "is the author of"),
    ("is the author of", "wrote"),
    ("prevents", "reduces the risk of"),
    ("prevents", "is the capital of"),
]


def example_similarities(model: PatternModel) -> list[Record]:
    known = [pair for pair in EXAMPLES if not any(model.unknown_words(pair))]
    scores = model.similarity([a for a, _ in known], [b for _, b in known])
    return [{"first": a, "second": b, "similarity": float(s)} for (a, b), s in zip(known, scores, strict=True)]


def evaluate(task: Evaluation, model: PatternModel) -> Result:
    if task.data.name != "auto":
        raise RelatumError(
            f"data={task.data.name} holds no rated pairs. task=similarity takes relPatSim, or data.path=FILE."
        )
    pairs = rated_pairs(task.data.path or "relpatsim", task.data.layout)
    sides = pairs.written if task.rerank and pairs.written else (pairs.first, pairs.second)
    scores, ratings = model.similarity(sides[0], sides[1], task.rerank), pairs.means
    metrics = {
        "spearman": similarity.spearman(scores, ratings),
        "spearman_interval": similarity.bootstrap_interval(scores, ratings),
        "pairs": len(scores),
        "untaught": similarity.untaught(model, pairs, scores),
        "coverage": similarity.coverage(model, pairs),
        "agreement": similarity.agreement(pairs),
    }
    tables = {"by_length": similarity.by_length(pairs, scores)}
    if isinstance(model.encoder, GAC) and not task.rerank:
        tables["gates"] = similarity.extreme_gates(model, pairs.first + pairs.second)
    rows = zip(pairs.first, pairs.second, ratings.tolist(), scores.tolist(), strict=True)
    predictions = [dict(zip(("first", "second", "rating", "score"), row, strict=True)) for row in rows]
    # With rerank, the scores are the entailment model's alone.
    return Result(
        metrics, tables, predictions, {"model": f"rerank {task.rerank}", "dim": None, "lr": None} if task.rerank else {}
    )
