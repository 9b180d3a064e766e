"""Relations from descriptions: the files, the model through each interface, and the real judge's answers."""

import gc
import subprocess
import sys

import numpy as np
import pytest
import spacy

import relatum
from relatum.backbones.tokens import Unavailable
from relatum.runtime.machine import has_gpu
from relatum.sentences.described.schema import read_examples, read_relations, template
from tests.conftest import skip_or_fail, snapshot, tsv_rows

RELATIONS = {"causes": ["X causes Y", "Y is due to X"], "part_of": "X is part of Y"}
SENTENCES = [
    "The <e2>fire</e2> was caused by the <e1>storm</e1>.",
    "The <e1>wheel</e1> is a part of the <e2>car</e2>.",
    "The <e1>dog</e1> stands near the <e2>forest</e2> " + "in the valley " * 300,
]


def chances(model, sentences):
    return np.array([list(answer.probabilities.values()) for answer in model.predict(sentences)])


@pytest.fixture(scope="module")
def describe(tiny, tiny_bert):
    return lambda *given, **options: relatum.describe(*given, judge=tiny, encoder=tiny_bert, **options)


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("x  inhibits y", "A inhibits B"),
        ("X's mother is Y", "A's mother is B"),
        ("X causes X-linked Y", "A causes X-linked B"),
        ("X is a Y-based firm", "A is a B-based firm"),
        ("{Y} sets {0} in <X>", "B sets {0} in A"),
    ],
)
def test_x_and_y_are_found_as_people_write_them(description, expected):
    assert template(description).format(x="A", y="B") == expected


@pytest.mark.parametrize(
    "content",
    [
        "relation\tdescription\ntreats\tX treats Y\ncauses\tX causes Y\ntreats\tY is cured by X\n",
        "treats,X treats Y\ncauses,X causes Y\nTreats,Y is cured by X\n",
        "My relations\n\nDescription;Name\nX treats Y;treats\n;\nX causes Y;causes\nY is cured by X;treats\n",
    ],
)
def test_a_table_of_relations_is_read_however_it_was_saved(tmp_path, content):
    (file := tmp_path / "relations.csv").write_text(content)
    assert read_relations(file) == read_relations({"treats": ["X treats Y", "Y is cured by X"], "causes": "X causes Y"})


@pytest.mark.parametrize(
    "header", ["", "relation\tdescription\tx\ty\n", "Relation\tDescription\tSubject type\tObject type\n"]
)
def test_kinds_are_read(tmp_path, header):
    (file := tmp_path / "relations.tsv").write_text(
        f"{header}treats\tX treats Y\tDrug\tdisease\ncauses\tX causes Y\t\t\n"
    )
    assert [own.kinds for own in read_relations(file)] == [{"x": "drug", "y": "disease"}, {}]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("binds\tbinds to", "needs an X and a Y"), ("None\tX ignores Y", "named"), ("binds\t", "no description")],
)
def test_a_bad_row_is_named_before_any_work(command, tmp_path, row, cause):
    (file := tmp_path / "relations.tsv").write_text(f"relation\tdescription\ntreats\tX treats Y\n{row}\n")
    said = command("describe", file, "-o", tmp_path / "model").cause()
    assert cause in said
    assert "relations.tsv" in said
    assert "--skip" not in said  # which this command lacks
    assert "3" in said.replace(str(file), "")


def test_examples_take_any_name_for_none_and_a_direction():
    given = [(SENTENCES[0], "Causes(e2,e1)"), (SENTENCES[1], "Other")]
    (first, label), (_, other) = read_examples(given, read_relations(RELATIONS))
    assert (first.entities, label, other) == (("fire", "storm"), "causes", "none")
    with pytest.raises(relatum.RelatumError, match=r"Example 0.*'cause' is none of"):
        read_examples([(SENTENCES[0], "cause")], read_relations(RELATIONS))


def test_a_saved_model_outlives_its_maker_and_no_answer_depends_on_its_batch(describe, tmp_path, monkeypatch):
    model = describe(RELATIONS)
    together, scratch = chances(model, SENTENCES), model.folder
    model.save(tmp_path / "model")
    del model
    gc.collect()
    assert not scratch.exists()
    monkeypatch.setenv("RELATUM_CACHE", str(tmp_path / "cache"))  # which knows no answer
    saved = relatum.load(tmp_path / "model")
    assert saved.labels == ["causes", "part_of", "none"]
    np.testing.assert_allclose(np.log(together), np.log([chances(saved, [own])[0] for own in SENTENCES]), atol=0.01)
    assert saved.predict([]) == []


def test_one_example_moves_the_answer_toward_it(describe):
    plain, taught = describe(RELATIONS), describe(RELATIONS, [(SENTENCES[1], "part_of")])
    alike = [SENTENCES[1].replace("The", "A")]
    assert chances(taught, alike)[0, 1] > 1.5 * chances(plain, alike)[0, 1]
    assert taught.predict(SENTENCES)[1].label == "part_of"


def test_saving_replaces_nothing_but_an_earlier_described_model(describe, sentence_run, tmp_path):
    model = describe(RELATIONS)
    (tmp_path / "README.md").write_text("Mine")
    for folder in (tmp_path, tmp_path / "README.md", sentence_run / "model"):
        before = snapshot(tmp_path), snapshot(sentence_run)
        with pytest.raises(relatum.RelatumError, match="another name"):
            model.save(folder)
        assert (snapshot(tmp_path), snapshot(sentence_run)) == before
    model.save(tmp_path / "model")
    describe({"eats": "X eats Y"}).save(tmp_path / "model")
    assert relatum.load(tmp_path / "model").labels == ["eats", "none"]


@pytest.mark.parametrize("kind", ["documents", "sentences"])
def test_a_corpus_gives_a_student_and_says_how_long_it_takes(describe, files, tmp_path, caplog, kind):
    (text := tmp_path / "text.txt").write_text(files.corpus.read_text()[:4000])
    marked = [
        f"The <e1>{a}</e1> is near the <e2>{b}</e2>."
        for a in ("dog", "oak", "car")
        for b in text.read_text().split()[:20]
    ]
    with caplog.at_level("INFO"):
        model = describe(RELATIONS, [(SENTENCES[1], "part_of")], text if kind == "documents" else marked)
    assert "will take about" in caplog.text
    assert (model.folder / "backbone").is_dir()
    assert model.predict(SENTENCES)[1].probabilities["part_of"] > model.predict(SENTENCES)[0].probabilities["part_of"]


@pytest.mark.parametrize("model", ["svm", "marker"])
def test_few_labels_get_no_score_and_a_pointer(command, small, tiny, tmp_path, model):
    rows = [f"The <e1>{x}</e1> {verb} the <e2>car</e2>.\t{verb}" for x in "abcdefghijkl" for verb in ("hit", "left")]
    (file := tmp_path / "few.tsv").write_text("\n".join(rows))
    own = "features=basic" if model == "svm" else f"model.backbone.name={tiny}"
    done = command("train", *small, f"model={model}", own, f"data.path={file}").ok()
    assert "f1" not in (done.out + done.err).lower()
    assert "relatum describe" in done.err


@pytest.mark.slow
def test_the_real_judge_minds_direction_denial_and_kinds_through_each_interface(command, pipeline, tmp_path):
    try:
        relatum.describe(
            {"inhibits": "X inhibits Y", "founded_by": {"description": "X was founded by Y", "x": "company"}}
        ).save(folder := tmp_path / "model")
    except Unavailable as error:
        skip_or_fail(str(error))
    expected = {
        "<e1>Aspirin</e1> inhibits <e2>cyclooxygenase</e2> in platelets.": "inhibits",
        "<e2>Thrombin</e2> is strongly inhibited by <e1>hirudin</e1>.": "inhibits",
        "<e2>Aspirin</e2> inhibits <e1>cyclooxygenase</e1> in platelets.": "none",
        "<e1>Aspirin</e1> does not inhibit <e2>thrombin</e2>.": "none",
        "There is no evidence that <e1>aspirin</e1> inhibits <e2>thrombin</e2>.": "none",
        "<e1>Aspirin</e1> and <e2>thrombin</e2> were kept on ice.": "none",
        "<e2>Maria Okafor</e2> founded <e1>Castell Software</e1> in 1994.": "founded_by",
        "The city of <e1>Rome</e1> was founded by <e2>Romulus</e2>.": "none",
    }
    (file := tmp_path / "sentences.txt").write_text("\n".join(expected))
    assert [row["predicted"] for row in tsv_rows(command("classify", folder, file).ok().out)] == list(expected.values())
    script = "import sys, relatum; relatum.load(sys.argv[1]).predict(sys.argv[2:]); print('torch' in sys.modules)"
    said = subprocess.check_output([sys.executable, "-c", script, folder, next(iter(expected))], text=True)
    assert said.strip() == str(has_gpu())

    text = "Hirudin inhibits thrombin. Heparin does not inhibit trypsin. The samples of plasma were kept on ice."
    (document := tmp_path / "notes.txt").write_text(text)
    assert [(link.x, link.relation, link.y) for link in relatum.load(folder).discover(document)] == [
        ("Hirudin", "inhibits", "thrombin")
    ]
    nlp = spacy.load(pipeline)
    nlp.add_pipe("relatum", config={"run": str(folder)})
    assert [(own["x_text"], own["y_text"]) for own in nlp(text)._.relations] == [("Hirudin", "thrombin")]
    graph = relatum.build_graph(document, tmp_path / "kb.relatum", [folder], rerank="none")
    assert ("hirudin", "thrombin") in [(link.x.lower(), link.y) for link in graph.links(relation="inhibits")]

    for link in graph.links():
        (graph.reject if link.relation == "inhibits" else graph.accept)(link)
    corrected = relatum.describe({"inhibits": "X inhibits Y"}, examples=tmp_path / "kb.relatum")
    assert corrected.predict(["<e1>Hirudin</e1> inhibits <e2>thrombin</e2>."])[0].label == "none"
