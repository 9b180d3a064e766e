"""The commands that use a trained model: read the user's rows, ask the model, add columns."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from relatum import api
from relatum.app.output import Output, opened
from relatum.app.run_folders import own_files
from relatum.records import Evidence, Fact, Prediction, Source
from relatum.runtime.errors import RelatumError
from relatum.storage.json_files import read_json
from relatum.storage.model_folder import CORPUS, model_files, open_model
from relatum.storage.safe_writes import check_target
from relatum.storage.tables import Layout, Row, Table, read_table
from relatum.storage.writing import Record
from relatum.training.model import Model

log = logging.getLogger(__name__)
FACT_TYPES = dict.fromkeys(Fact._fields, "string") | {"negated": "bool", "hedged": "bool", "confidence": "double"}
FACT_TYPES |= dict.fromkeys(("page", "start", "end"), "int64")


def inputs(run: str, file: Path | None = None, corpus: str | None = None) -> Iterator[Path | None]:
    """The files that a command reads. They are listed only if its output exists."""
    folder = open_model(run).folder
    yield from (file, *model_files(folder), *own_files(folder.parent))
    if not corpus and folder.with_name(CORPUS).exists():
        corpus = read_json(folder.with_name(CORPUS))["path"]
    if corpus:
        yield from corpus_files(corpus)


def corpus_files(corpus: str) -> list[Path]:
    from relatum.annotation.shards import CorpusSettings

    try:
        return [file.path for file in CorpusSettings(corpus).select_files()[0]]
    except RelatumError:
        return [Path(corpus)]


def _phrases(path: Path, layout: Layout, model: Model) -> tuple[Table, list[Row], list[str]]:
    from relatum.patterns.model import PHRASE

    def phrase(row: Row) -> str:
        if len(text := table.cell(row, "phrase")) > 200:  # only these can be past the limit on words
            model.unknown_words([text])
        return text

    table = read_table(path, PHRASE, layout)
    rows = table.read(phrase)
    return table, [row for row, _ in rows], [text for _, text in rows]


def _among(path: Path | None, layout: Layout, model: Model) -> list[str] | None:
    return list(filter(None, _phrases(path, layout, model)[2])) if path else None


def _extended(cells: Mapping[str, Any], added: Mapping[str, Any]) -> Record:
    """The user's columns come first and are never overwritten."""
    record = dict(cells)
    for name, value in added.items():
        while name in record:
            name = f"relatum_{name}"
        record[name] = value
    return record


def _check_known(model: Model, patterns: Sequence[str]) -> None:
    for pattern, vector, unknown in zip(patterns, model.encode(patterns), model.unknown_words(patterns), strict=True):
        if not vector.any():
            raise RelatumError(f"The model has no vector for '{pattern}'.")
        if unknown:
            log.warning("The model does not know: %s", ", ".join(unknown))


def similar(run: str, first: str, second: str, rerank: str | None, output: Output) -> None:
    model = api.load(run)
    record = {"first": first, "second": second, "similarity": float(model.similarity([first], [second], rerank)[0])}
    if rerank and rerank != "none":
        (odds,) = model.entailment([first], [second], rerank).tolist()
        record |= dict(zip(("first_implies_second", "second_implies_first"), odds, strict=True))
    else:
        _check_known(model, [first, second])
    output.write([record])


def neighbours(
    run: str, pattern: str, k: int, among: Path | None, layout: Layout, rerank: str | None, output: Output
) -> None:
    model = api.load(run)
    found = model.neighbours(pattern, k, _among(among, layout, model), rerank)
    _check_known(model, [pattern])
    output.write([{"pattern": other, "similarity": score} for other, score in found])


def cluster(run: str, file: Path, threshold: float | None, layout: Layout, rerank: str | None, output: Output) -> None:
    model = api.load(run)
    table, rows, phrases = _phrases(file, layout, model)
    groups = model.cluster(list(filter(None, phrases)), threshold, rerank)
    log.info("%s distinct phrases in %s groups", f"{len(set(phrases) - {''}):,}", f"{len(groups):,}")
    if empty := phrases.count(""):
        log.warning("%d of %d rows have an empty phrase, and are kept without a group", empty, len(rows))
    if output.format == "table":
        return output.write(
            [
                {"canonical": g.name, "count": g.count, "also": " | ".join(g.members[1:]), "inverse": g.inverse}
                for g in groups
            ]
        )
    added: dict[str, Record] = {"": {"cluster": None, "canonical": None, "inverse": None}}
    added |= {
        member: {"cluster": n, "canonical": g.name, "inverse": g.inverse}
        for n, g in enumerate(groups, 1)
        for member in g.members
    }
    output.write([_extended(cells, added[phrase]) for cells, phrase in zip(table.records(rows), phrases, strict=True)])


def _source(evidence: Evidence | None) -> Record:
    return {name: getattr(evidence, name, None) for name in Source._fields}


def _answer(answer: Prediction, output: Output) -> Record:
    record: Record = {"predicted": answer.label, "probability": answer.probabilities[answer.label]}
    if not output.is_flat:
        return record | {name: value for name, value in asdict(answer).items() if name != "label"}
    best = next(iter(answer.evidence), None)
    if output.format == "table":
        shown = (best.gloss if "<e1>" in best.sentence else best.sentence or best.gloss) if best else answer.note
        return record | {"evidence": shown} | ({"document": best.document} if best and best.document else {})
    record |= {f"p({label})": probability for label, probability in answer.probabilities.items()}
    return (
        record | {"path": best and best.path, "evidence": best and best.sentence, "note": answer.note} | _source(best)
    )


def classify(run: str, file: Path, layout: Layout, corpus: str | None, output: Output) -> None:
    from relatum.training.labels import LABEL, label_key
    from relatum.training.links import RelationModel

    if not isinstance(model := api.load(run, corpus), RelationModel):
        model.refuse("classify", "pairs or sentences")
    if model.grain == "sentences":
        from relatum.sentences.datasets import read_entries

        entries = read_entries(file, False, layout)
        rows, answers = [entry.cells for entry in entries], model.predict([str(entry.sentence) for entry in entries])
    else:
        from relatum.pairs.datasets import read_pair_table

        known = {label_key(label) for label in model.labels if not label.isdecimal()}
        table, pairs = read_pair_table(
            file, replace(LABEL, optional=True, telltale=lambda c: label_key(c) in known), layout
        )
        rows, answers = table.records([row for row, _ in pairs]), model.predict([pair for _, pair in pairs])
    output.write([_extended(cells, _answer(answer, output)) for cells, answer in zip(rows, answers, strict=True)])


def discover(
    run: str,
    terms: list[str],
    corpus: str | None,
    relation: str | None,
    top: int | None,
    least: float,
    output: Output,
    tree: bool,
) -> None:
    if (model := api.load(run)).grain != "sentences":
        links = (model.attach(corpus) if corpus else model).discover(terms, relation, top, least)
    elif corpus:
        links = model.discover(corpus, terms, relation, top, least)
    else:
        raise RelatumError("A sentence model discovers relations in raw text. Give it with --corpus.")
    if tree and links:
        from relatum.pairs.tree import tree_lines

        with opened(output.target) as file:
            return file.writelines(f"{line}\n" for line in tree_lines(links))
    records = []
    for link in links:
        best = link.evidence[0]
        record = {
            "x": link.x,
            "relation": link.relation,
            "y": link.y,
            "probability": link.probability,
            "sentence": best.sentence,
        }
        record |= {"document": best.document} if output.format == "table" else {"path": best.path} | _source(best)
        records.append(record if output.is_flat else record | {"evidence": list(map(asdict, link.evidence))})
    output.write(records)


def extract(documents: list[str], output: Output, **options: Any) -> None:
    facts = api.extract(*documents, **options)
    if output.format == "table":
        notes = ((fact, " ".join(name for name in ("negated", "hedged") if getattr(fact, name))) for fact in facts)
        shown = (
            {n: getattr(fact, n) for n in ("subject", "relation", "object", "document")} | {"note": note}
            for fact, note in notes
        )
        return output.write(shown, FACT_TYPES)
    output.write((fact._asdict() for fact in facts), FACT_TYPES)


def export(run: str, among: Path | None, layout: Layout, target: Path | None) -> None:
    if target:
        check_target(target, inputs(run, among))
    model = api.load(run)
    phrases = _among(among, layout, model)
    with opened(target) as file:
        model.export(file, phrases)
