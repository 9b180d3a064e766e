"""WordNet: where the database is found, and the little of it that Relatum uses."""

import os
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.cache import cached, file_digest
from relatum.storage.downloads import download
from relatum.storage.text_files import read_lines

URL = "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz"
SHA256 = "658b1ba191f5f98c2e9bae3e25c186013158f30ef779f191d2a44e5d25046dc8"
USUAL_FOLDERS = ("/usr/share/wordnet", "/usr/local/WordNet-3.0/dict", "~/nltk_data/corpora/wordnet")
NOUNS = ("data.noun", "index.noun")
DATABASE = (*NOUNS, "data.verb", "data.adj", "data.adv")
SYNSETS, SENSES = FILES = ("wordnet-synsets.parquet", "wordnet-senses.parquet")


class Synset(NamedTuple):
    offset: str
    supersense: int
    words: list[str]
    pointers: list[list[str]]  # symbol, offset, part of speech, and the numbers of the two words in hexadecimal


@dataclass(frozen=True)
class WordNet:
    """The nouns. Synsets are numbered from 0. Terms are lowercased, with spaces."""

    folder: Path

    def __post_init__(self) -> None:
        _ = self._synsets, self.senses  # now, as the folder may be replaced or pruned

    @cached_property
    def _synsets(self) -> pa.Table:
        return pq.ParquetFile(self.folder / SYNSETS).read()

    @cached_property
    def senses(self) -> dict[str, list[int]]:
        """Each term's synsets, the commonest first."""
        table = pq.ParquetFile(self.folder / SENSES).read()
        return dict(zip(table["term"].to_pylist(), table["synsets"].to_pylist(), strict=True))

    @cached_property
    def hypernyms(self) -> list[list[int]]:
        return list(self._synsets["hypernyms"].to_pylist())

    @cached_property
    def wholes(self) -> list[list[int]]:
        """What each synset is a part, member or substance of."""
        return list(self._synsets["wholes"].to_pylist())

    @cached_property
    def supersenses(self) -> list[int]:
        return list(self._synsets["supersense"].to_pylist())

    def ancestors(self, synsets: list[int], levels: int = 20) -> set[int]:
        found: set[int] = set()
        for _ in range(levels):
            synsets = [above for synset in synsets for above in self.hypernyms[synset] if above not in found]
            found.update(synsets)
        return found


def load_wordnet() -> WordNet:
    """From `WNSEARCHDIR`, else from where packages put it, else downloaded once from Princeton."""
    source = find_database()

    def build(folder: Path) -> None:
        nouns = list(synsets("noun"))
        number = {synset.offset: n for n, synset in enumerate(nouns)}

        def targets(*symbols: str) -> list[list[int]]:
            return [[number[pointer[1]] for pointer in noun.pointers if pointer[0] in symbols] for noun in nouns]

        columns = {
            "supersense": [noun.supersense for noun in nouns],
            "hypernyms": targets("@", "@i"),
            "wholes": targets("#p", "#m", "#s"),
        }
        index = list(_entries(source / "index.noun"))
        senses = {
            "term": [fields[0].replace("_", " ") for fields in index],
            "synsets": [[number[offset] for offset in fields[-int(fields[2]) :]] for fields in index],
        }
        pq.write_table(pa.table(columns), folder / SYNSETS)
        pq.write_table(pa.table(senses), folder / SENSES)

    return WordNet(cached("wordnet", {name: file_digest(source / name) for name in NOUNS}, build, "nouns"))


def synsets(part_of_speech: str) -> Iterator[Synset]:
    for fields in _entries(find_database() / f"data.{part_of_speech}"):
        end = 4 + 2 * int(fields[3], 16)
        words = [word.partition("(")[0].replace("_", " ").lower() for word in fields[4:end:2]]  # "galore(ip)"
        pointers = [fields[i : i + 4] for i in range(end + 1, end + 1 + 4 * int(fields[end]), 4)]
        yield Synset(fields[0], int(fields[1]), words, pointers)


def antonyms() -> dict[str, list[str]]:
    found: dict[str, dict[str, None]] = {}
    for part_of_speech in ("verb", "adj", "adv", "noun"):
        entries = {synset.offset: synset for synset in synsets(part_of_speech)}
        for _, _, words, pointers in entries.values():
            for symbol, offset, _, numbers in pointers:
                if symbol == "!":
                    opposite = entries[offset].words[int(numbers[2:], 16) - 1]
                    found.setdefault(words[int(numbers[:2], 16) - 1], {})[opposite] = None
    return {word: list(opposites) for word, opposites in found.items()}


def _entries(path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith(" "):  # the licence is indented
            fields = line.partition(" | ")[0].split()
            if len(fields) < 7:
                raise error_at(path, number, "this is not an entry of WordNet's database")
            yield fields


def find_database() -> Path:
    chosen = os.environ.get("WNSEARCHDIR")
    for folder in (Path(name).expanduser() for name in ([chosen] if chosen else USUAL_FOLDERS)):
        if all((folder / name).is_file() for name in NOUNS):
            return folder
    if chosen:
        raise RelatumError(f"WNSEARCHDIR is {chosen}, which lacks WordNet's {' and '.join(NOUNS)}.")

    def fetch(folder: Path) -> None:
        path = download(URL, SHA256, folder, "Install wordnet-base, or set WNSEARCHDIR to WordNet's dict folder.")
        with tarfile.open(path) as archive:
            for member in archive:
                if Path(member.name).name in DATABASE and (file := archive.extractfile(member)):
                    (folder / Path(member.name).name).write_bytes(file.read())
        path.unlink()

    return cached("downloads", {"url": URL, "sha256": SHA256, "files": DATABASE}, fetch, "WordNet 3.0")
