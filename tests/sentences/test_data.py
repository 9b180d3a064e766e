import csv
import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum import RelatumError
from relatum.sentences import scores as official
from relatum.sentences.datasets import data_files, load_sentences, read_labelled
from relatum.sentences.marks import Marked
from relatum.sentences.parsing import parse
from relatum.storage.tables import Layout
from relatum.training.labels import DataSettings

SENTENCE, LABEL = 'A <e2>"big" fire</e2> , they say , caused <e1>smoke</e1> .', "Cause-Effect(e2,e1)"
TEXT = (
    SENTENCE.translate({ord(c): None for c in "<>/12"})
    .replace('e"big" firee', '"big" fire')
    .replace("esmokee", "smoke")
)
QUOTED = SENTENCE.replace('"', '""')


@pytest.mark.parametrize(
    "content",
    [
        f'1\t"{SENTENCE}"\r\n{LABEL}\r\nComment: <e1>not</e1> a sentence\r\n\r\n',
        f"{SENTENCE}\t{LABEL}\n",
        f"{LABEL}\t{SENTENCE}\n",
        f'My data\nID,Relation,Text\n7,"{LABEL}","{QUOTED}"\n',
        f"sentence;label\n{SENTENCE.replace('<e1>', '<E1>')};{LABEL}\n",
        json.dumps({"token": TEXT.split(), "h": {"pos": [8, 9]}, "t": {"pos": [1, 3]}, "relation": LABEL}),
        json.dumps({"text": TEXT, "h": {"pos": [33, 38]}, "t": {"pos": [2, 12]}, "relation": LABEL}),
    ],
)
def test_every_format_gives_the_same_sentence(tmp_path, content):
    (tmp_path / "a.txt").write_text(content)
    (row,) = read_labelled(tmp_path / "a.txt", Layout())
    assert (str(row.item), row.label) == (SENTENCE, LABEL)


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("<e1>a</e1> and b", "<e2> is missing"),
        ("<e1>a <e2>b</e2></e1>", "nested"),
        ("<e1>a <e2>b</e1> c</e2>", "nested or overlap"),
        ("<e1> </e1> and <e2>b</e2>", "<e1> is empty"),
        ("<e1>a</e1> <e1>b</e1> <e2>c</e2>", "<e1> is repeated"),
        ("</e1>a<e1> <e2>c</e2>", "comes before"),
    ],
)
def test_a_bad_mark_gets_file_line_and_cause(tmp_path, sentence, cause):
    (tmp_path / "a.tsv").write_text(f"{SENTENCE}\tOther\n\n{sentence}\tOther\n")
    with pytest.raises(RelatumError, match=rf"a\.tsv, line 3: .*{cause}"):
        read_labelled(tmp_path / "a.tsv", Layout())


part = st.text("ab I'.,é1-nt s", max_size=8)
entity = part.filter(str.strip)


@given(st.tuples(part, entity, part, entity, part))
def test_an_entity_is_whole_tokens_wherever_its_marks_fall(pipeline, parts):
    (parsed,) = parse([Marked(parts)], pipeline, entity_types=False)
    for tokens, text in zip((parsed.first, parsed.second), parts[1::2], strict=True):
        assert "".join(parsed.words[t] for t in tokens).startswith(text.replace(" ", "").lower())
    assert (parsed.path[0][0] in parsed.first, parsed.path[-1][0] in parsed.second) == (True, True)


def test_sentences_that_share_a_text_are_parsed_as_they_are_alone(pipeline):
    marked = [
        Marked.parse("The <e1>flood</e1> in <e2>Paris</e2> came from rain."),
        Marked.parse("<e2>Smoke</e2> harms <e1>lung</e1>s."),
        Marked.parse("The flood in <e1>Paris</e1> came from <e2>rain</e2>."),
    ]
    assert parse(marked, pipeline, True) == [parse([sentence], pipeline, True)[0] for sentence in marked]


def test_the_official_score_by_hand():
    gold = ["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other", "B(e1,e2)"]
    given_ = ["A(e1,e2)", "A(e1,e2)", "B(e1,e2)", "A(e1,e2)", None]
    # A: 1 hit, 3 answers, 2 gold. B: 1 hit, 1 answer, 2 gold.
    assert official.macro_f1(given_, gold, ["Other"]) == pytest.approx((40 + 200 / 3) / 2)


def test_the_official_scorers_figures(benchmarks):
    cases = Path(os.environ.get("RELATUM_DATA", ""), "semeval2010", "scorer-cases")
    if not cases.is_dir():
        pytest.skip("needs semeval2010/scorer-cases in RELATUM_DATA")
    rows = read_labelled(data_files(DataSettings())["test"], Layout())
    ids, gold = [row.id for row in rows], [row.label for row in rows]
    _, *expected = csv.reader((cases / "expected.tsv").read_text().splitlines(), delimiter="\t")
    assert len(expected) == 5
    for name, figure in expected:
        answers = dict(line.split() for line in (cases / name).read_text().splitlines())
        assert f"{official.macro_f1(list(map(answers.get, ids)), gold, ['Other']):.2f}" == figure


def test_semeval_has_its_sizes(benchmarks):
    splits = load_sentences(DataSettings())
    assert (len(splits.train) + len(splits.validation), len(splits.test), len(splits.labels)) == (8000, 2717, 19)
