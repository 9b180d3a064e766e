"""Fixtures: a private cache, a toy corpus with its vectors and labels, and a model of each grain."""

import contextlib
import csv
import functools
import http.server
import io
import logging
import os
import re
import shutil
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from relatum import RelatumError
from relatum.annotation.pipelines import find_pipeline
from relatum.app import cli
from relatum.storage.benchmarks import benchmark_file
from tests import toy

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")
os.environ |= {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
CASES = Path(__file__).with_name("cases")
USER_ENVIRONMENT = dict(os.environ)


def pytest_collection_modifyitems(items):
    """Slow tests start first, so that other processes do the rest meanwhile."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.fixture(scope="session")
def pipeline():
    return find_pipeline("en_core_web_sm")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory, pipeline):
    """Only the pipeline comes from the user's cache, so that it is fetched once and not once a run."""
    folder = tmp_path_factory.mktemp("cache")
    if pipeline.parents[1].name == "pipelines":
        shutil.copytree(pipeline.parent, folder / "pipelines" / pipeline.parent.name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RELATUM_CACHE", str(folder))
        yield folder


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELATUM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def skip_or_fail(reason):
    (pytest.fail if os.environ.get("RELATUM_REQUIRE_BENCHMARKS") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def benchmarks():
    if not (os.environ.get("RELATUM_DATA") or os.environ.get("RELATUM_REQUIRE_BENCHMARKS")):
        pytest.skip("needs the benchmarks: set RELATUM_DATA")
    try:
        benchmark_file("relpatsim", "annotationResult.txt")
    except RelatumError as error:
        skip_or_fail(str(error))


@pytest.fixture(scope="session")
def wordnet():
    from relatum.annotation.wordnet import USUAL_FOLDERS, load_wordnet

    if not (os.environ.get("WNSEARCHDIR") or any(Path(f).expanduser().is_dir() for f in USUAL_FOLDERS)):
        skip_or_fail("needs WordNet: install wordnet-base or set WNSEARCHDIR")
    return load_wordnet()


@pytest.fixture
def server(tmp_path):
    """A folder served on loopback: (folder, URL, the paths requested)."""
    folder, requests = tmp_path / "served", []
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_error(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{httpd.server_port}", requests
        httpd.shutdown()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    def ok(self):
        assert self.status == 0, self.err
        return self

    def cause(self):
        """The one line of a refusal."""
        assert self.status != 0
        assert "Traceback" not in self.err
        assert self.err.splitlines()[-1].startswith("Error: "), self.err
        return self.err.splitlines()[-1]


def run_command(*arguments, stdin=""):
    """The `relatum` command, in this process."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with pytest.MonkeyPatch.context() as patch, contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        patch.setattr(sys, "argv", ["relatum", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        told = logging.StreamHandler(err)  # pytest's own handlers keep the command from adding one
        patch.setattr(logging.getLogger("relatum"), "handlers", [told] * (arguments[0] not in ("train", "evaluate")))
        try:
            cli.main()
        except SystemExit as stop:
            status = stop.code or 0
            if isinstance(status, str):
                status = print(status, file=err) or 1
    return Outcome(status, out.getvalue(), err.getvalue())


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return run_command


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    return toy.write(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def small(files):
    """Overrides for a run that takes a second."""
    return [f"corpus.path={files.corpus}", "vectors=word2vec", "vectors.workers=1", "dim=16", "logger=csv"]


@pytest.fixture(scope="session")
def train(tmp_path_factory, small):
    @functools.cache
    def trained(*overrides):
        folder = tmp_path_factory.mktemp("run")
        run_command("train", *small, *overrides, f"hydra.run.dir={folder}").ok()
        return folder

    return trained


@pytest.fixture(scope="session")
def pattern_run(train):
    return train("model=gac")


@pytest.fixture(scope="session")
def pair_run(train, files):
    return train("model=lexnet", f"data.path={files.pairs}", "lr=0.01", "optimizer.batch_size=20")


@pytest.fixture(scope="session")
def sentence_run(train, files, pattern_run):
    return train("model=svm", f"data.path={files.sentences}", f"encoder={pattern_run}")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, files):
    """A DeBERTa entailment model with random weights and the toy's words, whose labels are in an unusual order."""
    transformers = pytest.importorskip("transformers")
    folder, names = tmp_path_factory.mktemp("tiny"), ["NEUTRAL", "ENTAILMENT", "CONTRADICTION"]
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "x", "y", "@", "#"]
    words += sorted(set(re.findall(r"\w+|\.", files.corpus.read_text().lower())))
    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=len(words), hidden_size=32, pooler_hidden_size=32, intermediate_size=32, num_hidden_layers=2,
        num_attention_heads=2, initializer_range=0.2, relative_attention=True, position_buckets=32,
        pos_att_type=["p2c", "c2p"], share_att_key=True, position_biased_input=False,
        id2label=dict(enumerate(names)), label2id={name: n for n, name in enumerate(names)},
    )  # fmt: skip
    transformers.DebertaV2ForSequenceClassification(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, tiny):
    """A BERT with random weights and the same words."""
    import transformers

    folder, tokenizer = tmp_path_factory.mktemp("tiny_bert"), transformers.AutoTokenizer.from_pretrained(tiny)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(tokenizer), hidden_size=32, intermediate_size=32, num_hidden_layers=2, num_attention_heads=2,
        initializer_range=0.2,
    )  # fmt: skip
    transformers.BertModel(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def examples(model, split):
    """The items and the labels of one split of a run's data."""
    rows = [row for row in model.saved.examples() if row["split"] == split]
    assert rows
    return [tuple(row["item"]) for row in rows], [row["label"] for row in rows]


def tsv_rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}
