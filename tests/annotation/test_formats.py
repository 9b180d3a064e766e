import bz2
import gzip
import json
import lzma
import textwrap
from dataclasses import replace

import mwparserfromhell
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum import RelatumError
from relatum.annotation import shards
from relatum.annotation.annotated import Annotated
from relatum.annotation.shards import CorpusSettings, annotate
from relatum.annotation.treebanks import vertical
from relatum.documents.document import Paragraph
from relatum.documents.formats import mediawiki
from relatum.documents.paragraphs import MAX_PARAGRAPH, MAX_WORD, bounded, paragraphs_of, tidy
from relatum.patterns.extraction import find_patterns
from tests.conftest import CASES

SENTENCES = [
    "The long river is part of the United Kingdom and of the North Sea basin.",
    "Smoking leads to cancer in many of the people who do it for years.",
]
WIKI = f"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><ns>1</ns><revision><text>Talk page.</text></revision></page>
<page><ns>0</ns><redirect title="A"/><revision><text>#REDIRECT [[A]]</text></revision></page>
<page><ns>0</ns><revision><text>{{{{Infobox|a={{{{b}}}}
|c=d}}}}[[File:A.png|thumb|A [[view]]]]
The long '''river''' ({{{{IPA|r}}}}) is part of the [[UK|United Kingdom]] and of the
[[North Sea]] basin.&lt;ref&gt;A book.&lt;/ref&gt;

== Health ==
{{| class="wikitable"
| cell
|}}
{SENTENCES[1]}
* item
[[Category:Rivers]]</text></revision></page></mediawiki>"""
CONLLU = """# text = Smoking leads to cancer.
1\tSmoking\tsmoking\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tleads\tlead\tVERB\t_\t_\t0\troot\t_\t_
3-4\ttocancer\t_\t_\t_\t_\t_\t_\t_\t_
3\tto\tto\tADP\t_\t_\t4\tcase\t_\t_
4\tcancer\tcancer\tNOUN\t_\t_\t2\tobl\t_\t_
"""
VERTICAL = (
    '<text id="a">\n<s>\nSmoking\tNN\tsmoking\nleads\tVVZ\tlead\nto\tTO\tto\ncancer\tNN\t<unknown>\n</s>\n</text>\n'
)
PLAIN = "\n".join(SENTENCES).encode()


def parquet():
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table({"id": [1, 2, 3], "text": [*SENTENCES, None]}), sink)
    return sink.getvalue().to_pybytes()


def sentences(path, parse=False, **options):
    corpus = annotate(CorpusSettings(str(path), **options), parse)
    return [text for shard in corpus.shards for text in Annotated.read(shard, ["text", "word"]).text]


RAW = {
    "lines.txt": PLAIN,
    "windows.TXT": b"\xef\xbb\xbf" + PLAIN.replace(b"\n", b"\r\n\r\n"),
    "wrapped.txt": "\n\n".join(textwrap.fill(sentence, 30) for sentence in SENTENCES).encode(),
    "a.txt.gz": gzip.compress(PLAIN),
    "a.bz2": bz2.compress(PLAIN),
    "a.xz": lzma.compress(PLAIN),
    "a.jsonl": "\n\n".join(json.dumps({"id": 1, "Text": sentence}) for sentence in SENTENCES).encode(),
    "a.parquet": parquet(),
    "utf-16.txt": PLAIN.decode().encode("utf-16"),
    "array.json": json.dumps([{"text": sentence} for sentence in SENTENCES], indent=1).encode(),
    "pubtator.txt": "7|t|{}\n7|a|{}\n7\t4\t8\tlong\tDisease\tD1\n".format(*SENTENCES).encode(),
    "a.csv": ("id;text\n" + "".join(f"1;{sentence}\n" for sentence in SENTENCES)).encode(),
    "dump.xml.bz2": bz2.compress(WIKI.encode()),
}


@pytest.mark.parametrize("name", RAW)
def test_every_raw_format_gives_the_same_sentences(tmp_path, name):
    (tmp_path / name).write_bytes(RAW[name])
    assert sentences(tmp_path / name) == SENTENCES


@given(
    st.lists(st.sampled_from(["[[a]]", "[[a b|c]]s", "[[a|b|c]]", "[[*a]]", "[[a#b]]", "[[:a]]", "[[a|&amp;]]", " "]))
)
def test_wiki_links_read_as_the_parser_alone_reads_them(pieces):
    markup = "".join(pieces)
    assert mediawiki.prose(markup) == [mwparserfromhell.parse(markup).strip_code()]


@pytest.mark.parametrize(("name", "content"), [("a.conllu", CONLLU), ("UKWAC-1.xml", VERTICAL)])
def test_annotated_files_need_no_pipeline_and_yield_patterns(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    (shard,) = annotate(CorpusSettings(str(tmp_path), pipeline="none")).shards
    text = Annotated.read(shard, ["lemma", "tag", "pos"])
    assert text["lemma"].strings() == ["smoking", "lead", "to", "cancer"]
    assert find_patterns(text).tolist() == [[0, 1, 3, 0, 3]]


def test_a_parse_is_kept_only_where_every_sentence_has_one():
    parsed, tagged = "It\tit\tPP\t1\t2\tSBJ\nrains\train\tVVZ\t2\t0\tROOT", "Go\tVV\tgo"
    twice, mixed = vertical.convert([parsed, parsed]), vertical.convert([parsed, tagged])
    assert (twice.head.tolist(), twice["dep"].strings()) == ([1, 0, 1, 0], ["SBJ", "ROOT"] * 2)
    assert (mixed.head, mixed.text) == (None, ["It rains", "Go"])
    assert (mixed["lemma"].strings(), mixed["tag"].strings()) == (["it", "rain", "go"], ["PRP", "VBZ", "VB"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b" \n\n", "holds no text"),
        ("a.jsonl", b'{"text": "A."}\n{"body": "B."}', "line 2: no text field 'text' among body"),
        ("a.jsonl", b'{"text": "A."}\n{"text": ', "line 2: expected one JSON object"),
        ("a.txt.gz", gzip.compress(PLAIN)[:-9], "Cannot read"),
        ("a.xml", WIKI[:-30].encode(), r"line \d+: broken XML"),
        ("a.pdf", b"%PDF", "a.pdf"),
        ("a.conllu", CONLLU.replace("0\troot", "4\troot").encode(), "cycle"),
        ("a.conllu", CONLLU.replace("\tnsubj", "").encode(), "line 2: CoNLL-U needs 10"),
        ("a.vert", VERTICAL.encode(), "needs a dependency parse"),
    ],
)
def test_bad_corpora_get_a_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RelatumError, match=cause):
        sentences(tmp_path / name, parse=True)


def test_a_folder_a_glob_and_an_edit(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, content in (("a.txt", SENTENCES[0]), ("sub/b.txt", SENTENCES[1]), (".DS_Store", "\0")):
        (tmp_path / name).write_text(content)
    assert sentences(tmp_path) == sentences(tmp_path / "**" / "*.txt") == SENTENCES
    (tmp_path / "a.txt").write_text(SENTENCES[0].replace("long", "wide"))
    assert "wide" in sentences(tmp_path)[0]


def test_shards_serve_only_the_same_parser_and_precision(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("Cats chase mice.")
    settings = CorpusSettings(str(tmp_path))
    parsed = annotate(settings, parse=True)
    assert annotate(replace(settings, parse=True)).folder == parsed.folder != annotate(settings).folder
    assert len({annotate(replace(settings, precision=precision)).folder for precision in ("bf16", "fp32")}) == 2
    monkeypatch.setattr(shards, "pipeline_identity", lambda _: "a newer parser")
    assert annotate(settings, parse=True).folder != parsed.folder


def test_sentences_on_their_own_lines_are_not_joined():
    for lines in (SENTENCES * 3, ["the cat sat on the mat", "a dog lay on the rug"] * 3, ["A title", *SENTENCES]):
        assert [paragraph.text for paragraph in paragraphs_of("\n".join(lines))] == lines


def test_a_long_word_is_cut_and_nothing_is_lost():
    pieces = [tidy(part.text) for part in bounded(Paragraph("x" * 30_000 + " end", 0))]
    assert max(map(len, " ".join(pieces).split())) == MAX_WORD
    assert "".join(pieces).replace(" ", "") == "x" * 30_000 + "end"


def test_a_line_of_a_million_characters_is_shared_by_two_workers(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 20 * MAX_PARAGRAPH)
    (tmp_path / "a.txt").write_text(" ".join(SENTENCES * 7200))
    assert sentences(tmp_path, workers=2) == SENTENCES * 7200


def test_an_interrupted_run_keeps_its_shards(tmp_path, monkeypatch):
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 1)
    (tmp_path / "a.txt").write_text("One is first.\nTwo is next.\nThree is last.")
    written, write = [], shards.write_shard

    def fail_once(path, *arguments):
        written.append(path.stem[-1])
        if len(written) == 2:
            raise OSError("No space left on device")
        write(path, *arguments)

    monkeypatch.setattr(shards, "write_shard", fail_once)
    with pytest.raises(OSError, match="No space"):
        sentences(tmp_path)
    assert len(sentences(tmp_path)) == 3
    assert written == ["0", "1", "1", "2"]


def test_only_the_prose_of_a_mixed_folder_is_read_and_the_rest_is_named(caplog):
    assert sentences(CASES / "mixed-folder") == (CASES / "mixed-folder" / "notes.txt").read_text().strip().split("\n\n")
    for name in ("readings.csv", "german.txt: it is not English", "script.py", "drawing.svg", "message.eml"):
        assert name in caplog.text
    with pytest.raises(RelatumError, match="not English"):
        sentences(CASES / "mixed-folder" / "german.txt")


def test_links_are_followed_once_and_runs_are_no_documents(tmp_path, pair_run):
    for name, text in (("docs/a.txt", SENTENCES[0]), ("elsewhere/b.txt", SENTENCES[1])):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    for name, target in {"one": "../elsewhere", "two": "../elsewhere", "loop": ".", "c.txt": "a.txt"}.items():
        (tmp_path / "docs" / name).symlink_to(target)
    (tmp_path / "docs" / "run").symlink_to(pair_run)
    assert sentences(tmp_path / "docs") == SENTENCES


def test_accents_survive_in_a_corpus_that_was_saved_on_windows(tmp_path):
    (tmp_path / "a.txt").write_bytes(PLAIN + b"\n" * 600_000 + "Zoë’s café is shut.".encode("cp1252"))
    assert sentences(tmp_path / "a.txt") == [*SENTENCES, "Zoë’s café is shut."]


def test_wikiextractors_tags_bound_documents():
    (shard,) = annotate(CorpusSettings(str(CASES / "wikiextractor-output.txt"))).shards
    text = Annotated.read(shard, ["text", "word", "sources"])
    assert text.text == ["The flood was caused by heavy rain.", "The fire was caused by a heater."]
    assert text.sources["document"].to_pylist() == ["wikiextractor-output.txt#41", "wikiextractor-output.txt#42"]


def test_a_templates_text_is_kept_or_its_sentence_is_dropped():
    assert sentences(CASES / "mediawiki-inline-templates.xml") == [
        "The flood was caused by a storm 5 km from the town.",
        "The fire was caused by a lamp called la veilleuse in the mill.",
    ]
    markup = (
        "{{Short|a}}\nIt rose ({{IPA|r}}) fast.{{cn}} It cost {{US$|5}} a day. So <math>x</math> grew.{{x|1}} It fell."
    )
    assert [tidy(paragraph) for paragraph in mediawiki.prose(markup)] == ["It rose fast. It fell."]
