import pytest

from relatum import RelatumError
from relatum.pairs.datasets import load_pairs
from relatum.pairs.wordnet_labels import Labeller
from relatum.training.labels import DataSettings

TRAIN = "".join(f"a{n}\tb{n}\t{'hyper' if n % 2 else 'random'}\n" for n in range(20))


def folder_of(tmp_path, **files):
    for name, text in files.items():
        (tmp_path / f"{name}.tsv").write_text(text)
    return DataSettings(path=str(tmp_path))


def test_labels_are_one_whatever_their_case_and_validation_comes_from_train(tmp_path):
    splits = load_pairs(folder_of(tmp_path, Train=TRAIN + "C\tD\tHyper\n", test="e\tf\tHYPER\n"))
    assert splits.labels == ["hyper", "random"]
    assert splits.test[0].label == "hyper"
    assert len(splits.train) + len(splits.validation) == 21
    assert {row.label for row in splits.validation} == {"hyper", "random"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"train": TRAIN, "test": "a\tb\thyper\n\nc\td\tmero\n"}, r"test\.tsv, line 3: the label 'mero'"),
        ({"train": TRAIN, "dev": "\n"}, r"dev\.tsv has no rows"),
        ({"train": TRAIN + "c\thyper\n"}, r"train\.tsv, line 21: the row has no label"),
        ({"train": "one\ttwo\tsort\n" + TRAIN}, "line 1: .*header"),
        ({"train": TRAIN.replace("random", "hyper")}, "needs two labels"),
        ({"train": "".join("\t".join(row.split()[::-1]) + "\n" for row in TRAIN.splitlines())}, "column 1 looks like"),
        ({"test": TRAIN}, "no training file"),
    ],
)
def test_bad_data_gets_file_line_and_cause(tmp_path, files, cause):
    with pytest.raises(RelatumError, match=cause):
        load_pairs(folder_of(tmp_path, **files))


def test_one_file_is_split_with_no_leak(tmp_path):
    rows = [(f"t{a}", f"t{b}", str((a + b) % 2)) for a in range(30) for b in range(a)] * 2
    rows += [(y, x, "0") for x, y, label in rows if label == "1"]
    (tmp_path / "all.csv").write_text("".join(",".join(row) + "\n" for row in rows))
    for split, keys in (("random", lambda pair: [frozenset(pair)]), ("lexical", list)):
        splits = load_pairs(DataSettings(path=str(tmp_path / "all.csv"), split=split))
        parts = (splits.train, splits.validation, splits.test)
        a, b, c = ({key for row in part for key in keys(row.item)} for part in parts)
        assert a and b and c and not (a & b or a & c or b & c)
        assert split == "lexical" or sum(map(len, parts)) == len(rows)


@pytest.mark.parametrize(
    ("name", "rows"), [("khn", 57509), ("bless", 26546), ("root09", 12762), ("evalution", 7378), ("cogalex", 7314)]
)
def test_no_row_of_a_benchmark_is_dropped(benchmarks, name, rows):
    splits = load_pairs(DataSettings(name))
    assert len(splits.train + splits.validation + splits.test) == rows


def test_wordnet_relations(wordnet):
    relation = Labeller(wordnet).relation
    expected = {("oak", "tree"): "hypernym", ("tree", "oak"): None, ("car", "automobile"): "synonym",
                ("finger", "hand"): "part_of", ("dog", "wolf"): "cohyponym", ("paris", "city"): "hypernym"}  # fmt: skip
    assert {pair: relation(*pair) for pair in expected} == expected
