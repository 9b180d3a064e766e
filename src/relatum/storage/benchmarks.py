"""The public benchmarks: read from `RELATUM_DATA`, or downloaded from their pinned sources."""

import os
import tomllib
from pathlib import Path
from urllib.parse import quote

from relatum.runtime.errors import RelatumError
from relatum.storage.downloads import cached_download

HOST = "https://raw.githubusercontent.com"
# A file each: a GitHub repository, a commit, and each data file's path and SHA-256.
SOURCES = {p.stem: tomllib.loads(p.read_text("utf-8")) for p in sorted(Path(__file__).with_name("sources").iterdir())}


def benchmark_splits(data: str, holds: str) -> dict[str, Path]:
    """The files of the benchmark that `data=` names, by split."""
    folders = {source.get("data", name): name for name, source in SOURCES.items() if source.get("holds") == holds}
    if data not in folders:
        raise RelatumError(f"data={data} holds no {holds}. Choose from {', '.join(folders)}, or give data.path=.")
    return {split: benchmark_file(folders[data], name) for split, name in SOURCES[folders[data]]["splits"].items()}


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
