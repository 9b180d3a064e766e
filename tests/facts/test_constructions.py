"""A test for each construction, on sentences that the default pipeline parses rightly."""

import pytest
import spacy

import relatum


def found(text, whole=False, **options):
    return {" | ".join(fact[:3]): fact for fact in relatum.extract(texts=[text], whole=whole, **options)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Marlow built the mill in 1820.", ["Marlow | built | the mill", "Marlow | built the mill in | 1820"]),
        ("The mill was built by Marlow.", ["The mill | was built by | Marlow"]),
        ("Marlow grows wheat and barley.", ["Marlow | grows | wheat", "Marlow | grows | barley"]),
        ("Marlow and Quill own a boat.", ["Marlow | own | a boat", "Quill | own | a boat"]),
        ("Marlow bought a mill and sold a farm.", ["Marlow | bought | a mill", "Marlow | sold | a farm"]),
        ("Marlow buys and sells corn.", ["Marlow | buys | corn", "Marlow | sells | corn"]),
        ("Marlow met Quill, who owns a boat.", ["Marlow | met | Quill", "Quill | owns | a boat"]),
        ("Quill visited Dover, which Marlow founded.", ["Marlow | founded | Dover"]),
        ("Marlow owns a mill built in 1820.", ["a mill | built in | 1820"]),
        ("Born in Dover, Marlow became a miller.", ["Marlow | Born in | Dover", "Marlow | became | a miller"]),
        ("Marlow began to sell flour.", ["Marlow | began to sell | flour"]),
        ("Marlow asked Quill to sell the mill.", ["Marlow | asked Quill to sell | the mill"]),
        ("Ada Marlow, a poet, left Dover.", ["Ada Marlow | is | a poet", "Ada Marlow | left | Dover"]),
        ("Paris is the capital of France.", ["Paris | is the capital of | France"]),
        ("Marlow said that Quill sold the boat.", ["Marlow | said | that Quill sold the boat"]),
        ("Quill sold the boat, Marlow said.", ["Marlow | said | Quill sold the boat"]),
        ("Marlow doesn't own a boat.", ["Marlow | doesn't own | a boat"]),
    ],
)
def test_a_construction_gives_its_facts_by_default(text, expected):
    assert set(expected) <= set(found(text))


def test_whole_gives_one_fact_for_a_clause():
    assert list(found("In 1820, Marlow built a mill near Dover.", whole=True)) == [
        "Marlow | built | a mill near Dover In 1820"
    ]


@pytest.mark.parametrize(
    ("text", "negated", "hedged"),
    [
        ("Smoking causes cancer.", False, False),
        ("Smoking does not cause cancer.", True, False),
        ("Smoking never causes cancer.", True, False),
        ("No drug causes cancer.", True, False),
        ("Smoking not only causes cancer but also ruins teeth.", False, False),
        ("Smoking may cause cancer.", False, True),
        ("Smoking probably causes cancer.", False, True),
        ("Smoking is thought to cause cancer.", False, True),
        ("If smoking causes cancer, Marlow will quit.", False, True),
        ("Did the drug really cause cancer?", False, True),
        ("Marlow claims that smoking causes cancer.", False, True),
        ("Marlow denied that smoking causes cancer.", True, True),
        ("Marlow showed that smoking causes cancer.", False, False),
        ("The drug failed to cause cancer.", True, False),
    ],
)
def test_only_an_assertion_is_neither_negated_nor_hedged(text, negated, hedged):
    about = [fact for fact in found(text, min_confidence=0).values() if fact.object == "cancer"]
    assert about
    assert {(fact.negated, fact.hedged) for fact in about} == {(negated, hedged)}


def test_a_pronoun_is_resolved_only_where_one_noun_suits():
    assert "Marlow | left | Dover" in found("Marlow is a miller. He left Dover.")
    assert not [key for key in found("Marlow met Quill. He left Dover.") if "left" in key]
    assert "He | left | Dover" in found("He left Dover.")


def test_offsets_bound_the_sentence_in_the_text_itself():
    texts = ["Nothing here", "  Café owners sell  tea.\r\n\r\nMarlow built\nthe mill. Quill sold the boat."]
    facts = list(relatum.extract(texts=texts))
    assert [fact.object for fact in facts] == ["tea", "the mill", "the boat"]
    for fact in facts:
        assert (fact.document, fact.page) == ("1", None)
        assert texts[1][fact.start : fact.end].split() == fact.sentence.split()


def test_extraction_is_lazy():
    def endless():
        while True:
            yield "Marlow built the mill. " + "x" * 100_000

    assert next(relatum.extract(texts=endless())).subject == "Marlow"


def test_the_component_gives_the_same_facts(pipeline):
    text = "Ada Marlow, a poet, left Dover in 1820. Quill may sell the boat."
    nlp = spacy.load(pipeline)
    nlp.add_pipe("relatum")
    assert [fact[:6] for fact in nlp(text)._.facts] == [fact[:6] for fact in found(text).values()] != []


@pytest.mark.parametrize(
    ("sentence", "kept", "dropped"),
    [
        ("The script creates a tree. The planner converts each query into a plan.", "into | a plan", "| each query"),
        ("The script creates a tree. Queries that name a view are rewritten by the planner.", "rewritten", "| name |"),
        ("The script creates a tree. The flag selects the tables that the planner scans.", "a tree", "| the tables$"),
    ],
)
def test_running_text_gives_no_fact_that_has_lost_what_narrows_it(sentence, kept, dropped):
    facts = "".join(f"{fact}$" for fact in found(sentence))
    assert kept in facts
    assert dropped not in facts


def test_a_possessive_gives_a_less_certain_fact():
    found = {
        fact[:3]: fact.confidence for fact in relatum.extract(texts=["Marlow's mill burned in 1900."], min_confidence=0)
    }
    assert found["Marlow", "has", "mill"] < found["Marlow's mill", "burned in", "1900"]


@pytest.mark.parametrize(
    ("sentence", "stray"),
    [
        ("Only managers and auditors may open the safe.", "Only managers"),
        ("Copper and silver belong to the same group.", "Copper"),
        ("The insulin gene (INS) region contains a risk locus.", "The insulin gene"),
    ],
)
def test_a_subject_that_only_holds_whole_is_not_split(sentence, stray):
    assert stray not in {fact.subject for fact in relatum.extract(texts=[sentence])}


@pytest.mark.parametrize(
    ("sentence", "half"),
    [
        ("Prices range from five pounds to the cost of a car.", ("Prices", "range from", "five pounds")),
        ("The valve keeps the pressure under control.", ("The valve", "keeps", "the pressure")),
    ],
)
def test_half_of_what_a_verb_needs_is_no_fact(sentence, half):
    assert half in {fact[:3] for fact in relatum.extract(texts=[sentence], min_confidence=0)}
    assert half not in {fact[:3] for fact in relatum.extract(texts=[sentence])}
