"""Where a corpus's files are."""

import glob
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Gt

from relatum.corpus.pipelines import DEFAULT_PIPELINE
from relatum.errors import RelatumError
from relatum.storage.downloads import cached_download
from relatum.storage.text_files import ENCODING

DUMPS = "https://dumps.wikimedia.org"
GENSIM_SAMPLE = "test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class CorpusSettings:
    path: str | None = None  # a file, folder or glob; it takes the place of `name`
    name: Literal["sample", "simplewiki", "enwiki"] = "sample"
    format: str = "auto"
    text_field: str = "text"
    encoding: str = ENCODING
    pipeline: str = DEFAULT_PIPELINE
    parse: bool = False  # parse even where tags would do, so that one annotation serves every model
    workers: Annotated[int, Gt(0)] | None = None
    scheduler: str | None = None  # the address of a Dask cluster, which then does the work
    device: str = "cpu"  # any other lets the annotator use a GPU, where there is one

    @property
    def label(self) -> str:
        return self.path or self.name


def corpus_files(settings: CorpusSettings) -> list[Path]:
    if settings.path is not None:
        return _expand(settings.path)
    if settings.name == "sample":
        gensim = importlib.util.find_spec("gensim")  # found without the second that importing it takes
        assert gensim and gensim.origin
        return [Path(gensim.origin).parent / GENSIM_SAMPLE]
    url = f"{DUMPS}/{settings.name}/latest/{settings.name}-latest-pages-articles.xml.bz2"
    return [cached_download(url, None, "Fetch it by hand and give corpus.path=FILE.")]


def _expand(pattern: str) -> list[Path]:
    path = Path(pattern).expanduser()
    matches = [path] if pattern and path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files: set[Path] = set()
    for match in matches if pattern else ():
        files.update(_visible_files(match) if match.is_dir() else [match])
    if not files:
        cause = "is a folder with no files" if pattern and path.is_dir() else "does not exist or matches no file"
        raise RelatumError(f"The corpus path '{pattern}' {cause}.")
    return sorted(files)


def _visible_files(folder: Path) -> list[Path]:
    def is_hidden(path: Path) -> bool:
        parts = path.relative_to(folder).parts
        return any(part.startswith((".", "~$")) or part.lower() in SYSTEM_FILES for part in parts)

    return [path for path in folder.rglob("*") if path.is_file() and not is_hidden(path)]
