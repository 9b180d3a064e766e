"""The annotator against stock spaCy."""

import functools
import itertools

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from relatum.annotation import annotator
from relatum.annotation.annotator import Annotator
from relatum.annotation.shards import CorpusSettings
from relatum.documents.formats import mediawiki
from relatum.documents.paragraphs import tidy

ATTRIBUTES = {"word": "text", "lemma": "lemma_", "tag": "tag_", "pos": "pos_", "dep": "dep_"}
AWKWARD = [
    "Let's go, y'all: I'm gonna say it ain't so.",
    "There is",
    "let",
    "'s 東京 :) e.g. a/b_c",
    "What did you talk about?",
]


@pytest.fixture(scope="module")
def text():
    pages = itertools.islice(mediawiki.read(CorpusSettings().select_files()[0][0].path, None), 2)
    prose = (tidy(paragraph.text) for page in pages for paragraph in mediawiki.convert(page.paragraphs[0].text))
    return AWKWARD + list(filter(None, prose))


@functools.cache
def stock(pipeline, parse):
    return spacy.load(pipeline, exclude=["ner", *([] if parse else ["parser"])])


@functools.cache
def exact(pipeline):
    return Annotator(pipeline, parse=True, bf16=False)


def agreement(ours, docs):
    tokens = [token for doc in docs for token in doc]
    shares = [
        np.mean(np.array(column.strings()) == [getattr(t, ATTRIBUTES[name]) for t in tokens])
        for name, column in ours.columns.items()
    ]
    return min(shares + ([] if ours.head is None else [np.mean(ours.head == [t.head.i - t.i for t in tokens])]))


@pytest.mark.parametrize("parse", [False, True])
def test_it_gives_what_spacy_gives(pipeline, text, parse):
    docs = list(stock(pipeline, parse).pipe(text))
    fast = Annotator(pipeline, parse, bf16=False)
    assert fast.fast is not None
    fast(text[::3])  # the second call mixes known and new strings
    assert agreement(fast(text), docs) > 0.9995
    assert agreement(fast(AWKWARD), docs[: len(AWKWARD)]) == 1
    assert agreement(Annotator(pipeline, parse, bf16=True)(text), docs) >= 0.995


@given(st.lists(st.text("ab I'.,(é1-n t\n", max_size=30).map(tidy).filter(bool), min_size=1, max_size=4))
def test_any_text_gives_spacys_tokens_and_sentences(pipeline, paragraphs):
    docs, ours = list(stock(pipeline, True).pipe(paragraphs)), exact(pipeline)(paragraphs)
    assert agreement(ours, docs) == 1
    assert list(ours.text) == [sentence.text for doc in docs for sentence in doc.sents]


def test_tags_alone_split_sentences_at_full_stops(pipeline):
    found = Annotator(pipeline, parse=False)(['Dr. Lee said "Stop." Was it 3.5 km? Yes', "No."])
    assert list(found.text) == ['Dr. Lee said "Stop."', "Was it 3.5 km?", "Yes", "No."]


def test_another_architecture_goes_through_spacy(tmp_path):
    nlp = spacy.blank("de")
    nlp.add_pipe("attribute_ruler").add([[{"ORTH": "Hunde"}]], {"LEMMA": "Hund", "TAG": "NNS"})
    nlp.to_disk(tmp_path)
    found = Annotator(tmp_path, parse=False)(["Hunde bellen. Ja."])
    assert found["lemma"].strings(0, 2) == ["Hund", "bellen"]
    assert found.offsets.tolist() == [0, 3, 5]


def test_the_vocabulary_does_not_grow_for_ever(pipeline, monkeypatch):
    monkeypatch.setattr(annotator, "MAX_STRINGS", 1000)
    tagger = Annotator(pipeline, parse=False)
    for batch in range(3):
        tagger([" ".join(f"w{batch}x{n}" for n in range(1100))])
    assert len(tagger.fast.types.words) == 1100
