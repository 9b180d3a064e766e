"""Paths against trees drawn by hand and against a graph library."""

from collections import Counter

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from relatum import RelatumError
from relatum.annotation.shards import CorpusSettings
from relatum.pairs import path_index
from relatum.pairs.noun_terms import noun_terms
from relatum.pairs.sources import open_paths


def index_of(folder, *sentences):
    """A sentence is words of the form word:lemma:POS:head:label, with heads counted from 1."""
    lines = []
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            word, lemma, pos, head, label = token.split(":")
            lines.append(f"{number}\t{word}\t{lemma or word}\t{pos}\t_\t_\t{head}\t{label}\t_\t_")
        lines.append("")
    (folder / "corpus.conllu").write_text("\n".join(lines))
    return open_paths(CorpusSettings(str(folder / "corpus.conllu")))[0]


def paths(index, x, y, cap=99, frequent=None):
    bags = index.bags([(x, y)], cap, frequent)
    return {bags.spell(path): count for path, count in zip(bags.path, bags.count, strict=True)}


IS_A = "Cats:cat:NOUN:2:nsubj are:be:VERB:0:ROOT small::ADJ:4:amod animals:animal:NOUN:2:attr .::PUNCT:4:punct"
SUCH_AS = "animals:animal:NOUN:0:ROOT such::ADJ:3:amod as::ADP:1:prep cats:cat:NOUN:3:pobj"
BARE = "X/NOUN/nsubj/>_be/VERB/ROOT/^_Y/NOUN/attr/<"


def test_the_bare_path_its_satellites_and_the_swap(tmp_path):
    index = index_of(tmp_path, IS_A, IS_A, SUCH_AS)
    expected = {BARE: 2, BARE + "_small/ADJ/amod/V": 2, "Y/NOUN/ROOT/^_as/ADP/prep/<_X/NOUN/pobj/<": 1}
    assert paths(index, "cat", "animal") == expected
    assert paths(index, "animal", "cat") == {
        path.translate(str.maketrans("XY", "YX")): n for path, n in expected.items()
    }
    assert paths(index, "cat", "animal", cap=1) == {BARE: 2}
    assert paths(index, "cat", "dog") == paths(index, "cat", "cat") == {}


def test_a_subordinate_clause_with_a_satellite_of_x(tmp_path):
    index = index_of(
        tmp_path,
        "I::PRON:2:nsubj know::VERB:0:ROOT the::DET:4:det cat::NOUN:5:nsubj has:have:VERB:2:ccomp fur::NOUN:5:dobj",
    )
    bare = "X/NOUN/nsubj/>_have/VERB/ccomp/^_Y/NOUN/dobj/<"
    assert paths(index, "cat", "fur") == {bare: 1, f"the/DET/det/V_{bare}": 1}


def test_multiword_and_unusual_terms(tmp_path):
    index = index_of(
        tmp_path,
        "Sports:sport:NOUN:2:compound cars:car:NOUN:3:nsubj need::VERB:0:ROOT TCP/IP::NOUN:3:dobj",
        "東京::PROPN:2:nsubj a_b::VERB:0:ROOT t::NOUN:5:compound -::PUNCT:5:punct shirts:shirt:NOUN:2:dobj",
    )
    assert (
        paths(index, "sports car", "tcp/ip")
        == paths(index, "sports_cars", "tcp/ip")
        == {"X/NOUN/nsubj/>_need/VERB/ROOT/^_Y/NOUN/dobj/<": 1}
    )
    assert paths(index, "東京", "t-shirt") == {"X/PROPN/nsubj/>_a_b/VERB/ROOT/^_Y/NOUN/dobj/<": 1}
    assert paths(index, "sports car", "car") == {}
    assert "sports car" in noun_terms(index.store, 1)


def test_only_paths_of_enough_distinct_pairs_are_frequent(tmp_path):
    index = index_of(
        tmp_path, IS_A, IS_A, IS_A.replace("Cats:cat", "Dogs:dog").replace("small", "big"), SUCH_AS, SUCH_AS
    )
    assert paths(index, "cat", "animal", frequent=index.frequent_paths(["cat", "dog", "animal"], 2)) == {BARE: 2}
    assert index.cooccurrences(["cat", "dog", "animal"], 9) == [("cat", "animal", 4), ("dog", "animal", 1)]
    assert index.cooccurrences(["cat", "animal"], 9, involving=["dog"]) == [("dog", "animal", 1)]


@st.composite
def trees(draw):
    order = draw(st.permutations(range(draw(st.integers(2, 9)))))
    return {node: order[draw(st.integers(max(0, i - 2), i - 1))] if i else None for i, node in enumerate(order)}


@given(trees())
def test_any_tree_gives_the_shortest_path(tmp_path_factory, heads):
    sentence = " ".join(f"w{n}::NOUN:{0 if heads[n] is None else heads[n] + 1}:dep" for n in sorted(heads))
    index = index_of(tmp_path_factory.mktemp("tree"), sentence)
    graph = networkx.Graph((node, head) for node, head in heads.items() if head is not None)
    x, y = 0, len(heads) - 1
    route = networkx.shortest_path(graph, x, y)

    def node(n, way):
        return f"{ {x: 'X', y: 'Y'}.get(n, f'w{n}') }/NOUN/{'ROOT' if heads[n] is None else 'dep'}/{way}"

    ways = ["^" if heads[n] not in route else ">" if route.index(heads[n]) > i else "<" for i, n in enumerate(route)]
    bare = list(map(node, route, ways))
    variants = [bare] + [[node(n, "V"), *bare] for n in heads if heads[n] == x and n not in route]
    variants += [[*bare, node(n, "V")] for n in heads if heads[n] == y and n not in route]
    assert paths(index, "w0", f"w{y}") == Counter("_".join(nodes) for nodes in variants if len(nodes) <= 6)


def test_a_pair_in_one_of_three_sentences_counts_once_by_lookup_and_by_scan(tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("The sun rose. Cats chase mice. Mice are small.")
    index = open_paths(CorpusSettings(str(tmp_path)))[0]
    looked_up = paths(index, "cat", "mouse")
    monkeypatch.setattr(path_index, "FEW_PAIRS", 0)
    monkeypatch.setattr(path_index, "CHUNK", 1)
    assert looked_up == paths(index, "cat", "mouse") == {"X/NOUN/nsubj/>_chase/VERB/ROOT/^_Y/NOUN/dobj/<": 1}
    bags = index.bags([("mouse", "cat")], 9)
    assert (bags.quote(bags.sentence[0])[0], bags.gloss(0)) == ("Cats chase mice.", "Y chase X")


def test_triplets_stand_in_for_a_corpus(tmp_path):
    odd = "X/NOUN/nsubj/>_a_b/c/VERB/ROOT/^_Y/NOUN/dobj/<"
    (tmp_path / "t").write_text(f"cat\tanimal\t{BARE}\nCat\tanimal\t{BARE}\n\nanimal\tcat\t{odd}\n")
    source, _ = open_paths(CorpusSettings(str(tmp_path / "t")))
    assert paths(source, "cat", "animal") == {BARE: 2, "Y/NOUN/nsubj/>_a_b/c/VERB/ROOT/^_X/NOUN/dobj/<": 1}
    assert "a_b/c" in {node.lemma for node in source.bags([("cat", "animal")], 9).nodes}
    (tmp_path / "t").write_text(f"cat\tanimal\t{BARE}\ncat\tanimal\n")
    with pytest.raises(RelatumError, match="line 2"):
        open_paths(CorpusSettings(str(tmp_path / "t")))
