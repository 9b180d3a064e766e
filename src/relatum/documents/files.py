"""Which files a corpus has, and which of them are documents."""

import glob
import logging
import os
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from relatum.documents.formats.base import Format, ReadOptions
from relatum.documents.screening import NOT_DOCUMENTS, is_source_code, why_not_prose
from relatum.runtime.errors import RelatumError
from relatum.storage.safe_writes import PARTIAL
from relatum.storage.text_files import open_bytes, suffix

log = logging.getLogger(__name__)

SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
OWN_FILES = (".relatum", ".relatum-journal", PARTIAL)
RESULTS = {"run.json": '"program"', "arguments.json": '"is_sweep"', "model.json": '"format_version"'}
MAX_NAMED = 20
SAMPLE = 6000  # characters that a file is judged by
READ_WHOLE = 1_000_000  # bytes; a smaller file is read to its end, in case it is broken there


type KnownFormat = Callable[[Path, str], str | None]  # for a file that was judged before, and has not changed


class File(NamedTuple):
    path: Path
    name: str  # its path below the folder that was given
    format: str


def list_files(pattern: str) -> dict[Path, str]:
    """The files of a file, folder or glob, with their names. Each is listed once, however many links lead to it."""
    path = Path(pattern).expanduser()
    if pattern and path.exists():
        matches, root = [path], path if path.is_dir() else path.parent
    else:
        matches = sorted(map(Path, glob.glob(str(path), recursive=True))) if pattern else []  # noqa: PTH207
        root = next((parent for parent in path.parents if not glob.has_magic(str(parent))), path)
    seen: set[Path] = set()
    found = [file for match in matches for file in (_walk(match, seen) if match.is_dir() else [match])]
    if not found:
        cause = "is a folder with no files" if pattern and path.is_dir() else "does not exist or matches no file"
        raise RelatumError(f"The corpus path '{pattern}' {cause}.")
    once = {file.resolve(): file for file in sorted(found, key=lambda file: (file.is_symlink(), file), reverse=True)}
    return {
        file: os.fsencode(file.relative_to(root).as_posix()).decode(errors="replace") for file in sorted(once.values())
    }


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Without hidden files, and without Relatum's own runs and models."""
    waiting = [folder]
    while waiting:
        if (current := waiting.pop()).resolve() in seen or (current != folder and _holds_results(current)):
            continue
        seen.add(current.resolve())
        try:
            children = sorted(current.iterdir(), reverse=True)
        except OSError as error:
            log.warning("Passed over the folder %s: %s", current, error.strerror)
            continue
        for child in children:
            if child.name.startswith((".", "~$")) or child.name.lower() in SYSTEM_FILES or child.suffix in OWN_FILES:
                continue
            if child.is_dir():
                waiting.insert(0 if child.is_symlink() else len(waiting), child)  # a folder's own name comes first
            elif child.is_file() or (child.is_symlink() and not child.exists()):
                yield child


def _holds_results(folder: Path) -> bool:
    files = ((folder / name, key) for name, key in RESULTS.items())
    return any(os.path.isfile(path) and key.encode() in path.read_bytes() for path, key in files)  # noqa: PTH113


def format_of(path: Path, formats: Mapping[str, Format]) -> str:
    """By the file's first characters, then by its name. What is neither is plain text."""
    with open_bytes(path) as file:
        head = file.read(4096)
    is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))
    start = (
        head.decode("utf-16" if is_wide else "utf-8-sig", "replace").lstrip().replace("\r\n", "\n").replace("\r", "\n")
    )
    by_start = (name for name, own in formats.items() if own.signature and re.match(own.signature, start))
    by_name = (name for name, own in formats.items() if suffix(path) in own.suffixes)
    if found := next(by_start, None) or next(by_name, None):
        return found
    if suffix(path) in NOT_DOCUMENTS or is_source_code(path, start):
        raise RelatumError(f"{path}: this kind of file cannot be read as a corpus")
    return "text"


def select_documents(
    patterns: Sequence[str],
    formats: Mapping[str, Format],
    options: ReadOptions,
    *,
    forced: str | None,
    english: bool,
    known: KnownFormat | None = None,
) -> tuple[list[File], dict[str, str]]:
    """The files to read, and why each of the others is passed over. For a file named alone, that is an error."""
    files, passed_over, is_alone = [], {}, len(patterns) == 1 and Path(patterns[0]).expanduser().is_file()
    listed: dict[Path, tuple[Path, str]] = {}
    for path, name in (file for pattern in patterns for file in list_files(pattern).items()):
        listed.setdefault(path.resolve(), (path, name))
    uses = Counter(name for _, name in listed.values())
    for path, short in listed.values():
        name = short if uses[short] == 1 else path.as_posix()  # two folders may each have an index.html
        try:
            if known and (kind := known(path, name)):
                files.append(File(path, name, kind))
                continue
            kind = forced or format_of(path, formats)
            is_raw = formats[kind].convert is None and not formats[kind].annotate
            if (
                is_raw
                and not forced
                and (why := why_not_prose(_sample(path, formats[kind], options), english, is_alone))
            ):
                raise RelatumError(f"{path}: {why}")
            files.append(File(path, name, kind))
        except RelatumError as error:
            if is_alone:
                raise
            passed_over[name] = str(error).replace(str(path), "").removeprefix("Cannot read").strip(" ,:.")
    if not files:
        raise RelatumError(f"{', '.join(patterns)} has no document that can be read. {' '.join(_reasons(passed_over))}")
    return files, passed_over


def _sample(path: Path, kind: Format, options: ReadOptions) -> list[str]:
    with closing(kind.read(path, options)) as documents:  # type: ignore[type-var]
        paragraphs = (paragraph for document in documents for paragraph in document.paragraphs)
        sample, size = [], 0
        for paragraph in paragraphs:  # a page may open with many headings
            sample.append(paragraph.text[:1000])
            if (size := size + len(sample[-1])) > SAMPLE:
                break
        if path.stat().st_size < READ_WHOLE:
            deque(paragraphs, 0)
        return sample


def _reasons(passed_over: Mapping[str, str]) -> Sequence[str]:
    names: dict[str, list[str]] = {}
    for name, why in passed_over.items():
        names.setdefault(why, []).append(name)
    return [
        ", ".join(own[:MAX_NAMED]) + (f" and {len(own) - MAX_NAMED:,} more" if own[MAX_NAMED:] else "") + f": {why}."
        for why, own in names.items()
    ]


def report_passed_over(passed_over: Mapping[str, str]) -> None:
    if passed_over:
        log.warning("Passed over %d files:\n  %s", len(passed_over), "\n  ".join(_reasons(passed_over)))
