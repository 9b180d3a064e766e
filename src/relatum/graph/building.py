"""Bringing a graph up to date with its documents."""

import importlib.metadata
import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from relatum.annotation.pipelines import find_pipeline, pipeline_identity
from relatum.annotation.shards import FORMATS, CorpusSettings, Piece, named_paragraphs
from relatum.documents.document import Paragraph
from relatum.documents.files import File, report_passed_over
from relatum.graph.linking import Changes, relink
from relatum.graph.phrases import propose_relations
from relatum.graph.reading import Rows, read_piece, relation_model
from relatum.graph.store import Connection, add_indexes, replacing
from relatum.runtime.workers import run_all
from relatum.storage.cache import file_digest, in_use, key_digest
from relatum.storage.model_folder import open_model

log = logging.getLogger(__name__)

PART_CHARACTERS = 1_000_000  # a longer document is cut, and acronyms and short names hold within each part
READING = 1  # raise it when the same documents would give other statements


@in_use()
def build(documents: CorpusSettings, target: Path, runs: Sequence[str | Path], rerank: str | None) -> None:
    saved = [open_model(run) for run in runs]
    models = [(model.folder, key_digest({"files": dict(model.hashes), **model.settings})) for model in saved]
    # A pair model pools the paths of all that it is given, so it is given one document at a time.
    alone = "pairs" in [relation_model(*model).grain for model in models]
    with replacing(target) as db:
        known = {name: (kind, digest) for name, kind, digest in db.execute("SELECT * FROM file")}
        digests: dict[str, str] = {}

        def known_format(path: Path, name: str) -> str | None:
            digests[name] = file_digest(path)
            kind, digest = known.get(name, (None, None))
            return kind if digest == digests[name] and kind in FORMATS else None

        files, passed_over = documents.select_files(known_format)
        report_passed_over(passed_over)
        is_annotated = all(FORMATS[file.format].annotate for file in files)
        pipeline = None if is_annotated else find_pipeline(documents.pipeline)
        reader = key_digest({
            "version": [READING, importlib.metadata.version("relatum")], "options": vars(documents.options),
            "pipeline": pipeline and pipeline_identity(pipeline), "models": sorted(key for _, key in models),
        })  # fmt: skip
        is_read_alike = _set(db, "reader", reader)
        same = {f.name for f in files if is_read_alike and known.get(f.name) == (f.format, digests[f.name])}
        db.executemany("DELETE FROM file WHERE name = ?", zip(known.keys() - same))
        update, changes = _Update(db, documents, reader), Changes(db)
        pieces = update.pieces([file for file in files if file.name not in same], digests, alone)
        for rows in run_all(read_piece, ((piece, pipeline, models) for piece in pieces), "Reading", documents.workers):
            update.insert(rows)
        stale = update.finish()
        add_indexes(db)
        changes.remove([part for part, _ in stale])
        if not _set(db, "rerank", rerank or "nli") or update.new or stale:
            changes.count()
            if not propose_relations(db, rerank):
                _set(db, "rerank", "none")  # so that the next run tries again
            relink(db, changes)
        if stale:  # the index keeps the words of deleted rows until it is rewritten
            db.execute("INSERT INTO search (search) VALUES ('optimize')")
        gone = len({document for _, document in stale} - update.documents)
        log.info("Documents: %s read, %s removed.", f"{len(update.new):,}", f"{gone:,}")


def _set(db: Connection, name: str, value: str) -> bool:
    """Whether the setting had this value already."""
    was = db.execute("SELECT value FROM setting WHERE name = ?", [name]).fetchone()
    db.execute("REPLACE INTO setting VALUES (?, ?)", [name, value])
    return bool(was == (value,))


class _Update:
    """Parts are known by their content, so one that only moved or was renamed is not read again."""

    def __init__(self, db: Connection, documents: CorpusSettings, reader: str) -> None:
        self.db, self.options, self.reader = db, documents.options, reader
        self.new, self.documents, self._stale = set[str](), set[str](), defaultdict[str, list[tuple[int, str]]](list)
        for part, document, digest in db.execute(
            "SELECT id, document, digest FROM part WHERE file NOT IN (SELECT name FROM file)"
        ):
            self._stale[digest].append((part, document))
        self._last_part = db.execute("SELECT coalesce(max(id), 0) FROM part").fetchone()[0]
        self._parts: list[tuple[int, str, str, str]] = []  # jobs are drawn on another thread, which may not write
        self._files: list[tuple[str, str, str]] = []

    def finish(self) -> list[tuple[int, str]]:
        """The parts that no document has any more, with their old documents' names."""
        self.db.executemany("REPLACE INTO part VALUES (?, ?, ?, ?)", self._parts)
        self.db.executemany("REPLACE INTO file VALUES (?, ?, ?)", self._files)
        return [part for parts in self._stale.values() for part in parts]

    def pieces(self, files: Sequence[File], digests: Mapping[str, str], alone: bool) -> Iterator[Piece]:
        held, sizes = defaultdict[str, list[tuple[str, Paragraph]]](list), Counter[str]()
        for file in files:
            self._files.append((file.name, file.format, digests[file.name]))
            for document, paragraphs in self._parts_of(file):
                self.documents.add(document)
                digest = key_digest({"reader": self.reader, "format": file.format, "text": paragraphs})
                if self._stale.get(digest):
                    self._parts.append((self._stale[digest].pop()[0], file.name, document, digest))
                    continue
                self._last_part += 1
                self._parts.append((self._last_part, file.name, document, digest))
                self.new.add(document)
                held[file.format] += [(str(self._last_part), paragraph) for paragraph in paragraphs]
                sizes[file.format] += sum(len(paragraph.text) for paragraph in paragraphs)
                if alone or sizes[file.format] >= PART_CHARACTERS:
                    del sizes[file.format]
                    yield file.format, held.pop(file.format)
        yield from held.items()

    def _parts_of(self, file: File) -> Iterator[tuple[str, list[Paragraph]]]:
        for document, paragraphs in named_paragraphs(file, self.options):
            part, size = [], 0
            for paragraph in paragraphs:
                part.append(paragraph)
                if (size := size + len(paragraph.text)) >= PART_CHARACTERS:
                    yield document, part
                    part, size = [], 0
            if part:
                yield document, part

    def insert(self, rows: Rows) -> None:
        db, first = self.db, self.db.execute("SELECT coalesce(max(id), 0) + 1 FROM sentence").fetchone()[0]
        db.executemany("INSERT INTO sentence VALUES (NULL, ?, ?, ?, ?, ?)", rows.sentences)
        db.executemany(f"INSERT INTO statement VALUES (NULL, ? + {first}, {'?, ' * 9}NULL)", rows.statements)
        db.executemany(
            "INSERT OR IGNORE INTO term (id, text, meaning, folded) VALUES (?, ?, ?, ?)", rows.terms.values()
        )
        db.executemany("INSERT OR IGNORE INTO phrase (id, text, is_label) VALUES (?, ?, ?)", rows.phrases.values())
