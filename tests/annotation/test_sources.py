"""Every sentence keeps its place, through annotation, the path index and saving."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import relatum
from relatum.annotation.annotator import shared_annotator
from relatum.annotation.sources import annotate_paragraphs
from relatum.documents.document import Paragraph
from relatum.documents.paragraphs import paragraphs_of
from tests.conftest import tsv_rows

PIECES = [
    "The dog is here.",
    "It ran",
    " ",
    "  ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "cafe\u0301. ",
    "so\u00adft",
    "\u200b",
    "😀",
    "x" * 600,
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.booleans())
def test_offsets_bound_each_sentence_in_the_text_as_given(pipeline, text, parse):
    found = annotate_paragraphs(shared_annotator(pipeline, parse), (("a", p) for p in paragraphs_of(text)))
    quoted = [text[row["start"] : row["end"]] for row in found.sources.to_pylist()]
    assert [sentence.split() for sentence in quoted] == [sentence.split() for sentence in found.text]
    assert "".join(filter(str.isalpha, "".join(quoted))) == "".join(filter(str.isalpha, text))


def test_a_sentence_is_on_the_page_where_it_starts(pipeline):
    paragraph = Paragraph("The dog is here. It ran to the gate. The cat sat.", 100, ((3, 0), (4, 22)))
    found = annotate_paragraphs(shared_annotator(pipeline, True), [("a.pdf", paragraph)]).sources
    assert (found["page"].to_pylist(), found["start"].to_pylist()) == ([3, 3, 4], [100, 117, 137])


@pytest.mark.parametrize(
    ("run", "sentence"),
    [("pair_run", "The quokka is an animal."), ("sentence_run", "The delay was caused by the storm.")],
)
def test_every_output_names_the_document(command, request, tmp_path, run, sentence):
    (tmp_path / "docs" / "sub").mkdir(parents=True)
    text = f"It is here.\r\n\r\nSo it was.  {sentence}"
    (tmp_path / "docs" / "sub" / "a.jsonl").write_text(
        json.dumps({"text": "It is."}) + "\n" + json.dumps({"text": text})
    )
    asked = ["discover", request.getfixturevalue(run), "--corpus", "docs"]
    (row,), nested = tsv_rows(command(*asked).ok().out), json.loads(command(*asked, "--format", "jsonl").ok().out)
    for source in (row, nested, nested["evidence"][0]):
        assert (source["document"], source["page"] or None) == ("sub/a.jsonl#2", None)
        assert text[int(source["start"]) : int(source["end"])] == source["sentence"] == sentence


def test_a_saved_pair_model_keeps_its_sources(pair_run, files):
    (evidence, *_) = relatum.load(pair_run).predict([("dog", "animal")])[0].evidence
    assert (evidence.document, files.corpus.read_text()[evidence.start : evidence.end]) == (
        "corpus.txt",
        evidence.sentence,
    )
