"""Files of marked sentences: SemEval's format, a table with marks, or OpenNRE's JSON Lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from relatum import labels
from relatum.errors import RelatumError, error_at, located
from relatum.labels import LABEL_NAMES, SHARES, DataSettings, Labelled, Splits, deal, make_splits
from relatum.sentences.marks import MARK, Marked
from relatum.sentences.official import mirror
from relatum.storage.json_lines import read_json_lines
from relatum.storage.tables import Table, parse_table, read_table_lines

SENTENCE_COLUMN = {"sentence": ("sentence", "text", "sentences", "sent", "marked", "marked sentence", "example")}
VALIDATION_SHARE = 0.1
_NUMBERED = re.compile(r'\s*(\d+)\s+"(.*)"\s*')


@dataclass(frozen=True)
class Entry:
    sentence: Marked
    label: str  # empty where the file has none
    line: int
    cells: dict[str, Any]  # all that the file says of it


def read_entries(path: Path, labelled: bool) -> list[Entry]:
    lines = read_table_lines(path)
    filled = [line.strip() for line in lines[:200] if line.strip()]
    if filled and filled[0].startswith("{") and '"h"' in filled[0] and '"t"' in filled[0]:
        entries = list(_opennre(path, lines))
    elif sum(bool(_NUMBERED.fullmatch(line)) for line in filled) >= max(1, len(filled) // 4):
        entries = list(_semeval(path, lines))
    else:
        entries = _tabular(
            parse_table(path, lines, SENTENCE_COLUMN | ({"label": LABEL_NAMES} if labelled else {}), MARK)
        )
    for entry in entries:
        if labelled and not entry.label:
            raise error_at(path, entry.line, "the sentence has no label")
    return entries


def _semeval(path: Path, lines: list[str]) -> Iterator[Entry]:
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
        yield Entry(located(path, number, Marked.parse, found[2]), "".join(label), number, cells)


def _tabular(table: Table) -> list[Entry]:
    sentences = table.column("sentence")
    given = table.column("label") if "label" in table.columns else [""] * len(sentences)
    return [
        Entry(located(table.path, row.line, Marked.parse, sentence), label, row.line, cells)
        for sentence, label, row, cells in zip(sentences, given, table.rows, table.records, strict=True)
    ]


def _from_positions(record: dict[str, Any]) -> Marked:
    """`pos` counts tokens beside a `token` list, and characters beside a `text`."""
    try:
        spans = [(int(record[role]["pos"][0]), int(record[role]["pos"][1])) for role in "ht"]
        if "token" not in record:
            return Marked.at(record["text"] + "", *spans)
        tokens = record["token"]
        if not all(0 <= start <= end <= len(tokens) for start, end in spans):
            raise RelatumError("an entity lies outside the sentence")
        text = " ".join(tokens)
        starts = [min(len(text), len(" ".join([*tokens[:start], ""]))) for start, _ in spans]
        return Marked.at(text, *((a, a + len(" ".join(tokens[s:e]))) for a, (s, e) in zip(starts, spans, strict=True)))
    except (KeyError, TypeError, IndexError, ValueError, OverflowError) as error:
        raise RelatumError('expected "token" or "text", and "h" and "t", each with "pos": [start, end]') from error


def _opennre(path: Path, lines: list[str]) -> Iterator[Entry]:
    for number, record in read_json_lines(path, lines):
        label = "" if record.get("relation") is None else str(record["relation"]).strip()
        yield Entry(located(path, number, _from_positions, record), label, number, record)


def read_labelled(path: Path) -> tuple[list[Labelled[Marked]], list[str]]:
    """The sentences, and the id of each for an answer file."""
    entries = read_entries(path, labelled=True)
    ids = [str(entry.cells.get("id", number)) for number, entry in enumerate(entries, 1)]
    return [Labelled(entry.sentence, entry.label, path, entry.line) for entry in entries], ids


def data_files(settings: DataSettings) -> dict[str, Path]:
    name = "semeval" if settings.name == "auto" else settings.name
    return labels.data_files(settings.path, name, "marked sentences")


def load_sentences(settings: DataSettings) -> Splits[Marked]:
    """Validation data comes out of train, unless the folder has its own."""
    if settings.split != "random":
        raise RelatumError("data.split=lexical is for term pairs. Sentences are split at random.")
    rows = {split: read_labelled(path)[0] for split, path in data_files(settings).items()}
    if "all" in rows:
        texts = ["".join(row.item.parts) for row in rows["all"]]
        return make_splits(*deal(rows["all"], texts, SHARES, settings.seed), implied=mirror)
    return labels.given_splits(rows, settings, lambda marked: "".join(marked.parts), VALIDATION_SHARE, mirror)
