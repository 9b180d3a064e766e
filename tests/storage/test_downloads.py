import hashlib
import http.server
import io
import shutil
import tarfile
import threading
import zipfile
from pathlib import Path

import pytest

from relatum import RelatumError
from relatum.annotation import pipelines, shards, wordnet
from relatum.storage import benchmarks, downloads

pytestmark = pytest.mark.usefixtures("empty_cache")


@pytest.fixture
def published(server, monkeypatch):
    folder, url, _ = server
    source = {
        "repository": "a",
        "commit": "b",
        "files": {"train.tsv": ["K&H.tsv", hashlib.sha256(b"rows").hexdigest()]},
    }
    monkeypatch.delenv("RELATUM_DATA", raising=False)
    monkeypatch.setattr(benchmarks, "HOST", url)
    monkeypatch.setitem(benchmarks.SOURCES, "toy", source)
    (folder / "a" / "b").mkdir(parents=True)
    return folder / "a" / "b" / "K&H.tsv"


def test_a_benchmark_is_fetched_once_and_again_if_cut_short(published, server):
    published.write_text("rows")
    benchmarks.benchmark_file("toy", "train.tsv")
    path = benchmarks.benchmark_file("toy", "train.tsv")
    assert len(server[2]) == 1
    path.write_text("r")
    assert benchmarks.benchmark_file("toy", "train.tsv").read_text() == "rows"


def test_failures_say_which_file_goes_where(published, monkeypatch, tmp_path):
    with pytest.raises(RelatumError, match=r"Could not download.*HTTP 404.*toy/train\.tsv.*RELATUM_DATA"):
        benchmarks.benchmark_file("toy", "train.tsv")
    published.write_text("other rows")
    with pytest.raises(RelatumError, match="checksum"):
        benchmarks.benchmark_file("toy", "train.tsv")
    monkeypatch.setenv("RELATUM_DATA", str(tmp_path))
    with pytest.raises(RelatumError, match=rf"Save http.* as {tmp_path}/toy/train\.tsv"):
        benchmarks.benchmark_file("toy", "train.tsv")


def test_without_conda_a_pipeline_comes_from_its_release(server, monkeypatch):
    folder, url, requests = server
    (folder / "xx_core_web_sm-3.8.0").mkdir()
    with zipfile.ZipFile(folder / "xx_core_web_sm-3.8.0" / "xx_core_web_sm-3.8.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("xx_core_web_sm/xx_core_web_sm-3.8.0/config.cfg", "[nlp]")
    monkeypatch.setattr(pipelines, "RELEASES", url)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    found = {pipelines.find_pipeline("xx_core_web_sm") for _ in range(2)}
    assert [(path / "config.cfg").read_text() for path in found] == ["[nlp]"]
    assert pipelines.find_pipeline(str(*found)) in found
    with pytest.raises(RelatumError, match="not a folder"):
        pipelines.find_pipeline("my/pipline")
    assert len(requests) == 1


def test_a_named_corpus_is_its_latest_dump(server, monkeypatch):
    folder, url, _ = server
    (folder / "simplewiki" / "latest").mkdir(parents=True)
    (folder / "simplewiki" / "latest" / "simplewiki-latest-pages-articles.xml.bz2").write_text("dump")
    monkeypatch.setattr(shards, "DUMPS", url)
    assert Path(shards.CorpusSettings(name="simplewiki").location).read_text() == "dump"


def test_wordnet_is_fetched_when_it_is_not_installed(server, monkeypatch):
    folder, url, _ = server
    database = {
        "data.noun": "  1 ©\n001 03 n 01 animal 0 001 ~ 002 n 0000 | a\n002 05 n 01 hot_dog 0 001 @ 001 n 0000 | b\n",
        "index.noun": "animal n 1 1 ~ 1 0 001\nhot_dog n 1 1 @ 1 0 002\n",
    }
    with tarfile.open(folder / "wn.tar.gz", "w:gz") as archive:
        for name, text in database.items():
            member = tarfile.TarInfo(f"dict/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    digest = hashlib.sha256((folder / "wn.tar.gz").read_bytes()).hexdigest()
    for name, value in {"USUAL_FOLDERS": (), "URL": f"{url}/wn.tar.gz", "SHA256": digest}.items():
        monkeypatch.setattr(wordnet, name, value)
    found = wordnet.load_wordnet()
    assert found.ancestors(found.senses["hot dog"]) == set(found.senses["animal"])


def test_a_download_names_itself_tries_again_and_carries_on_where_it_broke_off(monkeypatch):
    content, seen = bytes(range(256)) * 1024, []

    class Flaky(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            self.send_response(503 if len(seen) == 1 else 206 if start else 200)
            self.send_header("Content-Length", str(len(content) - start))
            self.send_header("ETag", '"first"')
            self.end_headers()
            self.wfile.write(content[start : {1: 0, 2: 2 * downloads.CHUNK}.get(len(seen))])

    monkeypatch.setattr(downloads, "FIRST_WAIT", 0)
    with http.server.HTTPServer(("127.0.0.1", 0), Flaky) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/dump"
        assert downloads.cached_download(url, hashlib.sha256(content).hexdigest(), "").read_bytes() == content
        httpd.shutdown()
    assert [(h["Range"], h["If-Range"]) for h in seen] == [(None, None)] * 2 + [("bytes=131072-", '"first"')]
    assert all(headers["User-Agent"].startswith("Relatum/") for headers in seen)
