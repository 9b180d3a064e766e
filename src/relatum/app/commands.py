"""The commands that use a trained model: read the user's rows, ask the model, add columns."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import relatum
from relatum.app.output import Output, check_target, opened
from relatum.errors import RelatumError, located
from relatum.prediction import Prediction
from relatum.storage.model_folder import open_model
from relatum.storage.tables import Table, read_table
from relatum.storage.writing import Record

log = logging.getLogger(__name__)
PHRASE_NAMES = ("phrase", "pattern", "relation", "predicate", "phrases", "patterns", "relations", "relation phrase",
                "relation phrases", "rel", "text")  # fmt: skip


def _load(run: Path, command: str, *grains: str, corpus: str | None = None) -> Any:
    saved = open_model(run)
    if saved.grain not in grains:
        raise RelatumError(
            f"{command} needs a model of {' or '.join(grains)}, and {run} holds {saved.name}, a model of {saved.grain}."
        )
    return relatum.load(saved.folder, corpus)


def _phrase_table(path: Path, column: str | None, model: Any) -> Table:
    table = read_table(path, {"phrase": (column,) if column else PHRASE_NAMES})
    if column and table.header is None:
        raise RelatumError(f"{path} has no column headed '{column}'.")
    for row, phrase in zip(table.rows, table.column("phrase"), strict=True):
        if len(phrase) > 200:  # only these can be past the limit on words
            located(path, row.line, model.lemmatise, [phrase])
    return table


def _extended(cells: Mapping[str, Any], added: Mapping[str, Any]) -> Record:
    """The user's columns come first and are never overwritten."""
    record = dict(cells)
    for name, value in added.items():
        while name in record:
            name = f"relatum_{name}"
        record[name] = value
    return record


def _check_known(model: Any, patterns: Sequence[str]) -> None:
    for pattern, vector, unknown in zip(patterns, model.encode(patterns), model.unknown_words(patterns), strict=True):
        if not vector.any():
            raise RelatumError(f"The model has no vector for '{pattern}'.")
        if unknown:
            log.warning("Passed over, as the model does not know it: %s", ", ".join(unknown))


def similar(run: Path, first: str, second: str, rerank: str | None, output: Output) -> None:
    model = _load(run, "similar", "patterns")
    if not rerank:
        _check_known(model, [first, second])
    record = {"first": first, "second": second, "similarity": float(model.similarity([first], [second], rerank)[0])}
    if rerank:
        (odds,) = model.entailment([first], [second], rerank).tolist()
        record |= dict(zip(("first_implies_second", "second_implies_first"), odds, strict=True))
    output.write([record])


def neighbours(
    run: Path, pattern: str, k: int, among: Path | None, column: str | None, rerank: str | None, output: Output
) -> None:
    model = _load(run, "neighbours", "patterns")
    _check_known(model, [pattern])
    candidates = _phrase_table(among, column, model).column("phrase") if among else None
    output.write(
        [{"pattern": found, "similarity": score} for found, score in model.neighbours(pattern, k, candidates, rerank)]
    )


def cluster(
    run: Path, file: Path, threshold: float | None, column: str | None, rerank: str | None, output: Output
) -> None:
    model = _load(run, "cluster", "patterns")
    table = _phrase_table(file, column, model)
    phrases = table.column("phrase")
    groups = model.cluster(phrases, threshold, rerank)
    log.info("%s distinct phrases in %s groups", f"{len(set(phrases)):,}", f"{len(groups):,}")
    if output.format == "table":
        return output.write(
            [{"canonical": g.name, "count": g.count, "also": " | ".join(g.members[1:])} for g in groups]
        )
    added = {
        member: {"cluster": n, "canonical": group.name} for n, group in enumerate(groups, 1) for member in group.members
    }
    output.write([_extended(cells, added[phrase]) for cells, phrase in zip(table.records, phrases, strict=True)])


def _answer(answer: Prediction, output: Output) -> Record:
    record: Record = {"predicted": answer.label, "probability": answer.probabilities[answer.label]}
    if not output.is_flat:
        return record | {
            "probabilities": answer.probabilities,
            "evidence": list(map(asdict, answer.evidence)),
            "note": answer.note,
        }
    best = answer.evidence[0] if answer.evidence else None
    if output.format == "table":
        return record | {
            "evidence": (best.gloss if "<e1>" in best.sentence else best.sentence or best.gloss)
            if best
            else answer.note
        }
    record |= {f"p({label})": probability for label, probability in answer.probabilities.items()}
    return record | {"path": best and best.path, "evidence": best and best.sentence, "note": answer.note}


def classify(run: Path, file: Path, corpus: str | None, output: Output) -> None:
    if open_model(run).grain == "sentences":
        from relatum.sentences.datasets import read_entries

        entries = read_entries(file, labelled=False)
        rows = [entry.cells for entry in entries]
        answers = _load(run, "classify", "sentences", corpus=corpus).predict_marked(
            [entry.sentence for entry in entries]
        )
    else:
        from relatum.pairs.datasets import TERM_COLUMNS, pairs_of

        table = read_table(file, TERM_COLUMNS)
        rows, pairs = table.records, pairs_of(table)
        answers = _load(run, "classify", "pairs", "sentences", corpus=corpus).predict(pairs)
    output.write([_extended(cells, _answer(answer, output)) for cells, answer in zip(rows, answers, strict=True)])


def discover(
    run: Path, terms: list[str], corpus: str | None, relation: str | None, top: int, least: float, output: Output
) -> None:
    options = {"relation": relation, "top": top, "min_probability": least}
    if open_model(run).grain == "sentences":
        if corpus is None:
            raise RelatumError("A sentence model discovers relations in raw text. Give it with --corpus.")
        links = relatum.load(run).discover(corpus, terms, **options)
    else:
        links = _load(run, "discover", "pairs", "sentences", corpus=corpus).discover(terms, **options)
    records = []
    for link in links:
        record = {"x": link.x, "relation": link.relation, "y": link.y, "probability": link.probability}
        record |= {"sentence": link.evidence[0].sentence} | (
            {} if output.format == "table" else {"path": link.evidence[0].path}
        )
        records.append(record if output.is_flat else record | {"evidence": list(map(asdict, link.evidence))})
    output.write(records)


def export(run: Path, among: Path | None, column: str | None, target: Path | None) -> None:
    if target:
        check_target(target, [among])
    model = _load(run, "export", "patterns")
    phrases = _phrase_table(among, column, model).column("phrase") if among else None
    with opened(target) as file:
        model.export(file, phrases)
