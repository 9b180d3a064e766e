"""Word's .docx: the paragraphs of its body and tables, as they stand with tracked changes accepted."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relatum.documents.document import Document, in_sequence
from relatum.documents.formats.base import Format, ReadOptions, check_size
from relatum.runtime.errors import RelatumError
from relatum.storage.tables.grids import OLD_WORKBOOK
from relatum.storage.text_files import check_expansion, open_bytes

MAX_BYTES = 1_000_000_000  # unpacked
_NOT_PROSE = ("toc", "code", "sourcecode", "htmlpreformatted", "macrotext", "tableoffigures")
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"  # a text box, a second time
_MARKS = {f"{_W}tab": " ", f"{_W}br": " ", f"{_W}cr": " ", f"{_W}noBreakHyphen": "-"}


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    import docx

    with open_bytes(path) as file:
        if file.read(4) == OLD_WORKBOOK:
            raise RelatumError(f"{path}: it is locked with a password, or in Word's old format")
        try:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            check_expansion(path, path.stat().st_size, unpacked)
            check_size(path, unpacked, MAX_BYTES)
            body = docx.Document(file).element.body
        except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, AttributeError) as error:
            raise RelatumError(f"{path}: it is broken, or not a Word document") from error
    yield Document(in_sequence(_text(paragraph) for paragraph in body.iter(f"{_W}p") if _is_prose(paragraph)))


def _is_prose(paragraph: Any) -> bool:
    style = (paragraph.style or "").lower()
    return not style.startswith(_NOT_PROSE) and next(paragraph.iterancestors(_FALLBACK), None) is None


def _text(paragraph: Any) -> str:
    """python-docx's own `text` leaves out inserted runs and content controls."""
    runs = (run for run in paragraph.iter(f"{_W}r") if next(run.iterancestors(f"{_W}p", f"{_W}moveFrom")) is paragraph)
    shown = (run for run in runs if run.find(f"{_W}rPr/{_W}vanish") is None)
    return "".join(
        (part.text or "") if part.tag == f"{_W}t" else _MARKS.get(part.tag, "") for run in shown for part in run
    )


FORMATS = {"docx": Format(read, (".docx",))}
