import csv
import json

import pyarrow.parquet as pq
import pytest

import relatum
from tests.conftest import tsv_rows


@pytest.fixture
def documents(tmp_path):
    (tmp_path / "docs/old").mkdir(parents=True)
    (tmp_path / "docs/mill.md").write_text("# The mill\n\nMarlow **built** the mill.\n")
    (tmp_path / "docs/old/boat.txt").write_text("The boat was built by Quill.\n")
    return tmp_path / "docs"


READERS = {
    "tsv": lambda path: tsv_rows(path.read_text()),
    "csv": lambda path: list(csv.DictReader(path.read_text("utf-8-sig").splitlines())),
    "jsonl": lambda path: list(map(json.loads, path.read_text().splitlines())),
    "parquet": lambda path: pq.read_table(path).to_pylist(),
}


@pytest.mark.parametrize("ending", READERS)
def test_each_format_has_the_fields_of_a_fact(command, documents, tmp_path, ending):
    command("extract", documents, "-o", f"facts.{ending}").ok()
    rows = READERS[ending](tmp_path / f"facts.{ending}")
    assert list(rows[0]) == list(relatum.Fact._fields)
    assert {(row["document"], row["subject"]) for row in rows} == {("mill.md", "Marlow"), ("old/boat.txt", "The boat")}


@pytest.mark.parametrize("kind", ["tsv", "csv", "jsonl"])
def test_facts_pipe_into_cluster(command, documents, kind):
    facts = command("extract", documents, "--format", kind).ok().out
    rows = tsv_rows(command("cluster", "--rerank", "none", stdin=facts).ok().out)
    assert {(row["canonical"], row["inverse"]) for row in rows} == {
        ("built", "was built by"),
        ("was built by", "built"),
    }


def test_output_never_lands_on_a_document(command, documents):
    command("extract", documents, "-o", documents / "old/boat.txt").cause()
    assert (documents / "old/boat.txt").read_text() == "The boat was built by Quill.\n"


def test_text_in_place_of_a_path_is_refused():
    with pytest.raises(relatum.RelatumError, match="texts="):
        relatum.extract(["Marlow built the mill."])
