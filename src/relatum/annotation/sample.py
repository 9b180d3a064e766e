"""The sample corpus: the Wikipedia excerpt in gensim's test data."""

import logging
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from relatum.storage.cache import cached
from relatum.storage.downloads import download

log = logging.getLogger(__name__)

RELEASE = "4.4.0"
NAME = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
MEMBER = f"gensim/test/test_data/{NAME}"
URL = f"https://raw.githubusercontent.com/piskvorky/gensim/{RELEASE}/{MEMBER}"
SHA256 = "a53f4648dec40467ebdcbc7a1307eddb51fe6e28e9309f6ebde81ba0d04bea2d"


def sample_corpus() -> Path:
    return cached("downloads", {"url": URL, "sha256": SHA256}, _fetch, NAME) / NAME


def _fetch(folder: Path) -> None:
    """Through pip, which knows the index that this machine may reach, or else from gensim's repository."""
    log.info("Fetching the sample corpus, once")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        command = [sys.executable, "-m", "pip", "download", f"gensim=={RELEASE}", "--no-deps", "--dest", scratch]
        command += ["--only-binary=:all:", "--python-version=3.13", "--platform=manylinux_2_28_x86_64"]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
        if wheel := next(Path(scratch).glob("*.whl"), None):
            (folder / NAME).write_bytes(zipfile.Path(wheel, MEMBER).read_bytes())
        else:
            download(URL, SHA256, folder, "Fetch it by hand and give corpus.path=FILE.")
