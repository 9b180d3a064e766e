"""The public benchmarks: read from `RELATUM_DATA`, or downloaded from their pinned sources."""

import os
import tomllib
from pathlib import Path
from urllib.parse import quote

from relatum.errors import RelatumError
from relatum.storage.downloads import cached_download

HOST = "https://raw.githubusercontent.com"
SOURCES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def benchmark_file(benchmark: str, name: str) -> Path:
    source = SOURCES[benchmark]
    path, sha256 = source["files"][name]
    url = f"{HOST}/{source['repository']}/{source['commit']}/{quote(path)}"
    if folder := os.environ.get("RELATUM_DATA"):
        local = Path(folder).expanduser() / benchmark / name
        if not local.is_file():
            raise RelatumError(f"RELATUM_DATA lacks {benchmark}/{name}. Save {url} as {local}.")
        return local
    return cached_download(url, sha256, f"Save it as FOLDER/{benchmark}/{name} and set RELATUM_DATA=FOLDER.")
