"""The spaCy component `relatum`, which gives `doc._.relations` and `doc._.facts`."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from relatum import api
from relatum.annotation.annotated import Annotated, Token, source_table
from relatum.facts.extraction import likely_facts
from relatum.records import Fact, Relation, Source
from relatum.runtime.errors import RelatumError
from relatum.storage.model_folder import copy_model
from relatum.training.links import RelationModel

MAX_BATCH = 64
KEY = "relatum.relations"  # in `doc.user_data`, as plain values, so that a `Doc` can be saved and sent


def _relations(doc: Doc) -> list[Relation]:
    """Tokens are counted when asked for, as a later component may merge or split them."""

    def tokens(characters: Any) -> tuple[int, int]:
        span = doc.char_span(characters[0], characters[1], alignment_mode="expand")
        assert span is not None
        return span.start, span.end

    return [kept | {"x": tokens(kept["x_chars"]), "y": tokens(kept["y_chars"])} for kept in doc.user_data.get(KEY, ())]


def _facts(doc: Doc) -> list[Fact]:
    """Found when asked for, so they cost nothing otherwise."""
    return likely_facts(_annotated([doc]), False, None) if len(doc) else []


Doc.set_extension(
    "relations", getter=_relations, setter=lambda doc, kept: doc.user_data.update({KEY: kept}), force=True
)

Doc.set_extension("facts", getter=_facts, force=True)


@Language.factory(
    "relatum", default_config={"run": None, "min_probability": 0.5}, assigns=["doc._.relations"], requires=["token.dep"]
)
def make_component(nlp: Language, name: str, run: str | None, min_probability: float) -> Callable[[Doc], Doc]:
    return RelationFinder(run, min_probability) if run else _facts_only


def _facts_only(doc: Doc) -> Doc:
    return doc


class RelationFinder:
    """Runs a sentence or pair model over each `Doc`. A saved pipeline holds a copy of the model."""

    def __init__(self, run: str, min_probability: float) -> None:
        self.run = run if run.startswith("builtin:") else Path(run).expanduser().absolute()
        self.min_probability = min_probability

    @cached_property
    def classifier(self) -> RelationModel:
        """Opened on first use: in a pipeline that is being loaded, `run` is where the model once was."""
        model = api.load(self.run)
        return model if isinstance(model, RelationModel) else model.refuse("The component", "pairs or sentences")

    def to_disk(self, path: Path, exclude: Iterable[str] = ()) -> None:
        copy_model(self.classifier.folder, Path(path).resolve())

    def from_disk(self, path: Path, exclude: Iterable[str] = ()) -> Self:
        if Path(path).is_dir():
            self.run = Path(path).absolute()
            vars(self).pop("classifier", None)
        return self

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = MAX_BATCH) -> Iterator[Doc]:
        # A pair model pools the paths of its text, so each doc is a text of its own.
        for batch in minibatch(docs, min(batch_size, MAX_BATCH) if self.classifier.grain == "sentences" else 1):
            for doc in batch:
                doc.user_data[KEY] = []
            tokens = [token for doc in batch for token in doc]
            text = _annotated(batch)
            for link, *places in sorted(
                self.classifier.links_in(text, self.min_probability) if tokens else (),
                key=lambda f: (f.x.start, f.y.start),
            ):
                x, y = (tokens[own.start].doc[tokens[own.start].i :][: len(own)] for own in places)
                x.doc.user_data[KEY].append(
                    {"label": link.relation, "probability": link.probability, "x_text": x.text, "y_text": y.text}
                    | {"x_chars": (x.start_char, x.end_char), "y_chars": (y.start_char, y.end_char)}
                    | {"path": link.evidence[0].path if link.evidence else ""}
                )
            yield from batch


def _annotated(docs: list[Doc]) -> Annotated:
    if any(len(doc) and not doc.has_annotation("DEP") for doc in docs):
        raise RelatumError("The relatum component needs a dependency parse. Add it after the parser.")
    sentences = [sentence for doc in docs for sentence in doc.sents]
    rows = [
        (s.text, [Token(t.text, t.lemma_ or t.text, t.tag_, t.pos_, t.dep_, t.head.i - t.i) for t in s])
        for s in sentences
    ]
    sources = source_table([Source("", None, s.start_char, s.end_char) for s in sentences])
    return replace(Annotated.from_tokens(rows, parsed=True), sources=sources)
