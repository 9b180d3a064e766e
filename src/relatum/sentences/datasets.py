"""Files of marked sentences: SemEval's format, a table with marks, or records with the entities' positions."""

import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum.runtime.errors import RelatumError, error_at
from relatum.sentences.marks import MARK, Marked
from relatum.sentences.scores import mirror
from relatum.storage.tables import Column, Layout, cells_of, parse_table, read_bytes, usable_rows
from relatum.storage.tables.grids import is_binary_table
from relatum.storage.text_files import decode_lines
from relatum.training import labels
from relatum.training.labels import LABEL, SHARES, DataSettings, Labelled, Splits, make_splits, stratified_split

_NAMES = ("sentence", "text", "sentences", "sent", "marked", "marked sentence", "example", "token", "tokens")
SENTENCE = {"sentence": Column(_NAMES, telltale=MARK.search)}
VALIDATION_SHARE = 0.1
_NUMBERED = re.compile(r'\s*(\d+)\s+"(.*)"\s*')
Span = tuple[int, int]
_Row = tuple[int, str, str, dict[str, Any]]  # line, sentence, label and all the cells


@dataclass(frozen=True)
class Entry:
    sentence: Marked
    label: str  # empty where the file has none
    line: int
    cells: dict[str, Any]  # all that the file says of it


def read_entries(path: Path, labelled: bool, layout: Layout) -> list[Entry]:
    content = read_bytes(path)
    lines = [] if is_binary_table(content) else list(decode_lines(path, io.BytesIO(content)))
    filled = [line for line in lines[:200] if line.strip()]
    if sum(bool(_NUMBERED.fullmatch(line)) for line in filled) >= max(1, len(filled) // 4):
        rows = list(_semeval(path, lines))
    else:
        table = parse_table(path, content, SENTENCE | ({"label": LABEL} if labelled else {}), layout)
        rows = [
            (row.line, table.cell(row, "sentence"), table.cell(row, "label") if labelled else "", cells)
            for row, cells in zip(table.rows, table.records(), strict=True)
        ]

    def entry(row: _Row) -> Entry:
        line, sentence, label, cells = row
        has_positions = not MARK.search(sentence) and ("subj_start" in cells or {"h", "t"} <= set(cells))
        marked = from_positions(cells) if has_positions else Marked.parse(sentence)
        if labelled and not label:
            raise RelatumError("the sentence has no label")
        return Entry(marked, label, line, cells)

    return [made for _, made in usable_rows(path, [(row[0], row) for row in rows], entry, layout)]


def _semeval(path: Path, lines: list[str]) -> Iterator[_Row]:
    """A numbered sentence in quotes, then perhaps its label, then perhaps a comment."""
    blocks: list[tuple[int, re.Match[str], list[str]]] = []
    for number, line in enumerate(lines, 1):
        if found := _NUMBERED.fullmatch(line):
            blocks.append((number, found, []))
        elif line.strip() and not line.lstrip().lower().startswith("comment"):
            if MARK.search(line) or (blocks and blocks[-1][2]):
                raise error_at(path, number, "expected a number, a tab and a sentence in double quotes")
            if blocks:
                blocks[-1][2].append(line.strip())
    for number, found, label in blocks:
        cells = {"id": found[1], "sentence": found[2]} | ({"label": label[0]} if label else {})
        yield number, found[2], "".join(label), cells


def _spans(record: dict[str, Any]) -> Iterator[tuple[Span, Span]]:
    """Where the two entities stand, with exclusive ends. FewRel lists every mention of each."""
    if "subj_start" in record:  # TACRED
        first, second = ([(int(record[f"{role}_start"]), int(record[f"{role}_end"]) + 1)] for role in ("subj", "obj"))
    elif isinstance(record["h"], dict):  # OpenNRE
        first, second = ([(int(record[role]["pos"][0]), int(record[role]["pos"][1]))] for role in "ht")
    else:
        first, second = ([(int(tokens[0]), int(tokens[-1]) + 1) for tokens in record[role][2]] for role in "ht")
    return itertools.product(first, second)


def from_positions(record: dict[str, Any]) -> Marked:
    """Positions count tokens beside a list of them, and characters beside a `text`."""
    try:
        spans = min(_spans(record), key=lambda pair: min(pair)[1] > max(pair)[0])  # the first that do not overlap
        if (tokens := record.get("token") or record.get("tokens")) is None:
            return Marked.at(record["text"] + "", *spans)
        if not all(0 <= start <= end <= len(tokens) for start, end in spans):
            raise RelatumError("an entity lies outside the sentence")
        text = " ".join(tokens)
        starts = [min(len(text), len(" ".join([*tokens[:start], ""]))) for start, _ in spans]
        return Marked.at(text, *((a, a + len(" ".join(tokens[s:e]))) for a, (s, e) in zip(starts, spans, strict=True)))
    except (KeyError, TypeError, IndexError, ValueError, OverflowError) as error:
        raise RelatumError("expected the entities' positions as OpenNRE, TACRED or FewRel give them") from error


def parse_items(items: Iterable[object]) -> list[Marked]:
    """Marked sentences given in Python."""
    marked = []
    for place, (sentence,) in enumerate(cells_of(items, SENTENCE)):
        try:
            marked.append(Marked.parse(sentence))
        except RelatumError as error:
            raise RelatumError(f"Item {place}, '{sentence[:60]}': {error}.") from None
    return marked


def read_labelled(path: Path, layout: Layout) -> list[Labelled[Marked]]:
    entries = enumerate(read_entries(path, True, layout), 1)
    return [Labelled(e.sentence, e.label, path, e.line, str(e.cells.get("id", number))) for number, e in entries]


def data_files(settings: DataSettings) -> dict[str, Path]:
    name = "semeval" if settings.name == "auto" else settings.name
    return labels.data_files(settings.path, name, "marked sentences")


def load_sentences(settings: DataSettings) -> Splits[Marked]:
    """Validation data comes out of train, unless the folder has its own."""
    if settings.split != "random":
        raise RelatumError("data.split=lexical is for term pairs. Sentences are split at random.")
    rows = {split: read_labelled(path, settings.layout) for split, path in data_files(settings).items()}
    if "all" in rows:
        texts = ["".join(row.item.parts) for row in rows["all"]]
        train, validation, test = stratified_split(rows["all"], texts, SHARES, settings.seed)
        return make_splits(train, validation, test, settings.null_label, mirror)
    return labels.given_splits(rows, settings, lambda marked: "".join(marked.parts), VALIDATION_SHARE, mirror)
