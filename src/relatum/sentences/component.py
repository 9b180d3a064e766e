"""The spaCy component `relatum`, which puts relations on `doc._.relations`."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import relatum
from relatum.corpus.annotated import Annotated, Token
from relatum.errors import RelatumError
from relatum.labels import means_no_relation
from relatum.prediction import Prediction
from relatum.sentences.discovery import propose
from relatum.sentences.official import undirect

MAX_BATCH = 64


@Language.factory(
    "relatum", default_config={"min_probability": 0.5}, assigns=["doc._.relations"], requires=["token.dep"]
)
def make_component(nlp: Language, name: str, run: str, min_probability: float) -> "RelationFinder":
    return RelationFinder(run, min_probability)


class RelationFinder:
    """Runs a sentence or pair model over nearby nouns. Each relation is a dict of plain values, so that
    a `Doc` can still be saved and sent between processes: `x` and `y` are (start, end) tokens."""

    def __init__(self, run: str, min_probability: float) -> None:
        self.run, self.min_probability = run, min_probability
        self.model = relatum.load(run)
        if not hasattr(self.model, "predict"):
            raise RelatumError(f"The component needs a sentence or pair model, and {run} holds a pattern encoder.")
        Doc.set_extension("relations", default=[], force=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return RelationFinder, (self.run, self.min_probability)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = MAX_BATCH) -> Iterator[Doc]:
        for batch in minibatch(docs, min(batch_size, MAX_BATCH)):
            for doc in batch:
                doc._.relations = []
            for x, y, answer in self._classify(batch):
                label, is_inverted = undirect(answer.label)
                x, y = (y, x) if is_inverted else (x, y)
                probability = answer.probabilities[answer.label]
                if not means_no_relation(label) and probability >= self.min_probability:
                    x.doc._.relations.append(
                        {"label": label, "probability": probability, "x": (x.start, x.end), "y": (y.start, y.end)}
                        | {
                            "x_text": x.text,
                            "y_text": y.text,
                            "path": answer.evidence[0].path if answer.evidence else "",
                        }
                    )
            yield from batch

    def _classify(self, docs: list[Doc]) -> Iterator[tuple[Span, Span, Prediction]]:
        found = [
            (doc[a.start : a.stop], doc[b.start : b.stop], marked)
            for doc in docs
            for a, b, marked in propose(_annotated(doc))
        ]
        if hasattr(self.model, "predict_marked"):
            both = [
                (x, y, m)
                for a, b, marked in found
                for (x, y), m in zip(((a, b), (b, a)), self.model.readings(marked), strict=False)
            ]
            answers = self.model.predict_marked([marked for _, _, marked in both])
        else:
            both = [(x, y, marked) for a, b, marked in found for x, y in ((a, b), (b, a))]
            answers = self.model.predict([(_term(x), _term(y)) for x, y, _ in both])
        return ((x, y, answer) for (x, y, _), answer in zip(both, answers, strict=True))


def _term(span: Span) -> str:
    return span[:-1].text_with_ws + (span[-1].lemma_ or span[-1].text)


def _annotated(doc: Doc) -> Annotated:
    if len(doc) and not doc.has_annotation("DEP"):
        raise RelatumError("The relatum component needs a dependency parse. Add it after the parser.")
    sentences = [
        (s.text, [Token(t.text, t.lemma_, t.tag_, t.pos_, t.dep_, t.head.i - t.i) for t in s]) for s in doc.sents
    ]
    return Annotated.from_tokens(sentences, parsed=True)
