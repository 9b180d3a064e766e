"""Label sets and data splits, the same for term pairs and for sentences."""

import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from annotated_types import Ge

from relatum.runtime.errors import RelatumError, error_at
from relatum.storage.benchmarks import benchmark_splits
from relatum.storage.tables import Column, Layout

log = logging.getLogger(__name__)
LABEL_NAMES = ("label", "relation", "class", "rel", "type", "gold", "relation type", "category", "relationship")
SPLIT_NAMES = {"train": "train(ing)?", "validation": "val|valid|validation|dev", "test": "test(ing)?"}
NO_RELATION = ("other", "no_relation", "no-relation", "norelation", "none", "na", "n/a", "random", "unrelated")
NEGATIVE = ("false", "no", "negative", "0")  # these too, where no label has one of the names above
LABEL = Column(LABEL_NAMES, ("words", "code", "number"))
SPLITS = ("train", "validation", "test", "unused")
MAX_LABELS = 500
SHARES = (0.7, 0.1, 0.2)


@dataclass(frozen=True)
class DataSettings:
    name: str = "auto"
    path: str | None = None  # a folder of splits or one file; it takes the place of `name`
    split: Literal["random", "lexical"] = "random"
    seed: Annotated[int, Ge(0)] = 0  # apart from the run's, so that seeds are compared on one split
    null_label: str | None = None
    columns: tuple[str, ...] = ()
    header: bool | None = None
    sheet: str | None = None
    skip_bad_rows: bool = False

    @property
    def layout(self) -> Layout:
        return Layout(self.columns, self.header, self.sheet, self.skip_bad_rows, "data") if self.path else Layout()


class Labels(list[str]):
    """A model's labels, in the order of its scores. Those in `null` say that no relation holds."""

    def __init__(self, names: Iterable[str], null: Iterable[str] | None = None) -> None:
        super().__init__(names)
        self.null = self._named_as_null() if null is None else list(null)

    def _named_as_null(self) -> list[str]:
        are_codes = len(self) > 2 and all(
            label_key(name).lstrip("-").isdecimal() for name in self
        )  # 0 is one among many
        found = ([name for name in self if label_key(name) in names] for names in (NO_RELATION, NEGATIVE))
        return [] if are_codes else next(filter(None, found), [])

    @property
    def relations(self) -> list[str]:
        return [name for name in self if name not in self.null]

    @property
    def is_null(self) -> np.ndarray:
        return np.array([name in self.null for name in self], bool)


@dataclass(frozen=True)
class Labelled[T]:
    item: T
    label: str
    path: Path
    line: int
    id: str = ""  # in an answer file


@dataclass(frozen=True)
class Splits[T]:
    labels: Labels
    train: list[Labelled[T]]
    validation: list[Labelled[T]]
    test: list[Labelled[T]]
    unused: Sequence[Labelled[T]] = ()  # what a lexical split leaves out

    def numbers(self, rows: Sequence[Labelled[T]]) -> np.ndarray:
        return numbered((row.label for row in rows), self.labels)


def numbered(names: Iterable[str], labels: Sequence[str]) -> np.ndarray:
    number = {label: n for n, label in enumerate(labels)}
    return np.array([number[name] for name in names], np.int64)


def label_key(label: str) -> str:
    key = "".join(unicodedata.normalize("NFKC", label).split()).casefold().removesuffix(".")
    return key.removesuffix(".0") if key[:1].isdecimal() else key  # as pandas may write an integer


def normalise_labels[T](rows: Sequence[Labelled[T]], labels: Sequence[str]) -> list[Labelled[T]]:
    """Write each label as `labels` does: `Hyper` is `hyper`."""
    known = {label_key(label): label for label in labels}
    for row in rows:
        if label_key(row.label) not in known:
            cause = f"the label '{row.label}' is not in the training data, which has {', '.join(labels[:20])}"
            raise error_at(row.path, row.line, cause)
    return [replace(row, label=known[label_key(row.label)]) for row in rows]


def make_splits[T](
    train: Sequence[Labelled[T]],
    validation: Sequence[Labelled[T]],
    test: Sequence[Labelled[T]],
    null_label: str | None = None,
    implied: Callable[[str], str] = str,
) -> Splits[T]:
    """Labels take their commonest spelling in `train`. Each also brings the label `implied(label)`."""
    commonest: dict[str, str] = {}
    for label, _ in Counter(row.label for row in train).most_common():
        commonest.setdefault(label_key(label), label)
    if len(commonest) < 2:
        raise RelatumError(f"{train[0].path}: training needs two labels, and every row has '{train[0].label}'.")
    if len(commonest) > MAX_LABELS:
        raise RelatumError(f"{train[0].path} has {len(commonest):,} labels, and the limit is {MAX_LABELS}.")
    commonest = {label_key(implied(label)): implied(label) for label in commonest.values()} | commonest
    if null_label is not None and label_key(null_label) not in commonest:
        raise RelatumError(f"data.null_label={null_label} is none of the labels: {', '.join(commonest.values())}.")
    null = None if null_label is None else [commonest[label_key(null_label)]]
    labels = Labels([commonest[key] for key in sorted(commonest)], null)
    if not labels.null and all(label.isdecimal() for label in labels):
        log.warning("Every label counts as a relation. If one means that none holds, name it with data.null_label=.")
    if not validation:
        raise RelatumError(f"{train[0].path} has too few rows to set some aside for validation.")
    train, validation, test = (normalise_labels(rows, labels) for rows in (train, validation, test))
    return Splits(labels, train, validation, test)


def check_first_label[T](rows: Sequence[Labelled[T]]) -> None:
    """A header with unfamiliar names would otherwise be learnt as a class of its own."""
    counts = Counter(label_key(row.label) for row in rows)
    first = rows[0]
    if counts.pop(label_key(first.label)) == 1 and len(counts) > 1 and min(counts.values()) > 2:
        cause = f"no other row has the label '{first.label}'. Give data.header=true or data.header=false"
        raise error_at(first.path, first.line, cause)


def stratified_split[T](
    rows: Sequence[Labelled[T]], groups: Sequence[Hashable], shares: Sequence[float], seed: int
) -> list[list[Labelled[T]]]:
    """Split at random, label by label. Rows of one group stay together, and the first part sees every label."""
    members = defaultdict(list)
    for row, key in zip(rows, groups, strict=True):
        members[key].append(row)
    listed = list(members.values())
    parts: list[list[Labelled[T]]] = [[] for _ in shares]
    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(shares)))
    for place in np.random.default_rng(seed).permutation(len(listed)):
        group = listed[place]
        is_new = any(label_key(row.label) not in counts for row in group)
        part = 0 if is_new else int(np.argmin(counts[label_key(group[0].label)] / shares))
        parts[part] += group
        for row in group:
            counts[label_key(row.label)][part] += 1
    return [sorted(part, key=lambda row: row.line) for part in parts]


def given_splits[T](
    rows: Mapping[str, list[Labelled[T]]],
    settings: DataSettings,
    group: Callable[[T], Hashable],
    validation_share: float,
    implied: Callable[[str], str] = str,
) -> Splits[T]:
    """From rows by split. Validation data comes out of train, a `group` at a time, unless it is given."""
    if "train" not in rows:
        raise RelatumError(f"{settings.path} has no training file, such as train.tsv.")
    parts = [rows["train"], rows.get("validation", [])]
    if "validation" not in rows:
        shares = 1 - validation_share, validation_share
        parts = stratified_split(rows["train"], [group(row.item) for row in rows["train"]], shares, settings.seed)
    return make_splits(parts[0], parts[1], rows.get("test", []), settings.null_label, implied)


def data_files(path: str | None, benchmark: str, holds: str) -> dict[str, Path]:
    """Those at `path`, or else the benchmark's. By split, or under "all" for one file."""
    if path is None:
        return benchmark_splits(benchmark, holds)
    given = Path(path).expanduser()
    return _split_files(given) if given.is_dir() else {"all": given}


def test_file(files: Mapping[str, Path], settings: DataSettings) -> Path:
    if not (path := files.get("test") or files.get("all")):
        raise RelatumError(f"{settings.path or settings.name} has no test file, such as test.tsv.")
    return path


def _split_files(folder: Path) -> dict[str, Path]:
    """The train, validation and test files of a folder, told by their names."""
    found = {}
    for split, names in SPLIT_NAMES.items():
        named = re.compile(rf"(?<![a-z])({names})(?![a-z])")
        files = [
            p
            for p in sorted(folder.iterdir())
            if p.is_file() and p.name[0] not in ".~" and named.search(p.name.lower())
        ]
        if len(files) > 1:
            raise RelatumError(f"{folder} has several {split} files: {', '.join(p.name for p in files)}. Keep one.")
        if files:
            found[split] = files[0]
    if len(set(found.values())) < len(found):
        raise RelatumError(f"{folder} has a file that is named for two splits. Rename it.")
    return found
