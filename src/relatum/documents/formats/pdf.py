"""PDF: its lines, with where and how each is set. `documents/page_layout.py` makes paragraphs of them."""

import ctypes
import re
import threading
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from relatum.documents.document import Document
from relatum.documents.formats.base import Format, ReadOptions, check_size
from relatum.documents.page_layout import Line, paragraphs_of_pages
from relatum.runtime.errors import RelatumError

MAX_BYTES, MAX_PAGES = 1_000_000_000, 10_000
MIN_CHARACTERS = 20  # a page, on average; a scan has none but a stamp or a number
CELL_GAP, COLUMN_GAP = 0.9, 2.5  # in font sizes: words further apart may be, and are, in two cells or columns
_LINE, _WORD = re.compile(r"[^\r\n\ufffe\x02]+[\ufffe\x02]?"), re.compile(r"\S+")
_FIXED_PITCH = re.compile(rb"mono|courier|consol|menlo|typewriter|cmtt|sftt|fixed|code", re.IGNORECASE)
_BOLD = re.compile(rb"bold|black|heavy|demi|cmbx|sfbx|-medi", re.IGNORECASE)
_WRONG_QUOTE = re.compile(r" ”\w")  # TeX sets a typewriter's quotes as closing ones
_LIGATURES = {0xFB00: "ff", 0xFB01: "fi", 0xFB02: "fl", 0xFB03: "ffi", 0xFB04: "ffl", 0xFFFE: "-", 2: "-", 0xAD: "-"}
_pdfium = threading.Lock()  # the library may not be entered by two threads


def read(path: Path, options: ReadOptions) -> Iterator[Document]:
    import pypdfium2 as pdfium

    check_size(path, path.stat().st_size, MAX_BYTES)
    try:
        with _pdfium, closing(pdfium.PdfDocument(path)) as document:
            if len(document) > MAX_PAGES:
                raise RelatumError(f"{path}: it has over {MAX_PAGES:,} pages")
            pages = [_lines(document[number]) for number in range(len(document))]
    except pdfium.PdfiumError as error:
        raise RelatumError(
            f"{path}: it is {'locked with a password' if 'password' in str(error) else 'broken'}"
        ) from error
    if sum(len(line.text) for page in pages for line in page) < min(10, len(pages)) * MIN_CHARACTERS // 2:
        raise RelatumError(f"{path}: it holds no text. If it is a scan, run OCR on it first")
    if any(_WRONG_QUOTE.search(line.text) for page in pages for line in page):
        pages = [[line._replace(text=line.text.replace("”", '"').replace("’", "'")) for line in page] for page in pages]
    yield Document(paragraphs_of_pages(pages))


def _lines(page: Any) -> list[Line]:
    import pypdfium2.raw as c

    with closing(page), closing(page.get_textpage()) as text:
        handle, name, box, matrix = text.raw, ctypes.create_string_buffer(128), c.FS_RECTF(), c.FS_MATRIX()
        count, height = text.count_chars(), page.get_height()
        characters = text.get_text_range()
        if len(characters) != count:  # places in the text must be places among the page's characters
            codes = (c.FPDFText_GetUnicode(handle, place) for place in range(count))
            characters = "".join(chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else " " for code in codes)

        def edges(place: int) -> tuple[float, float, float]:
            c.FPDFText_GetLooseCharBox(handle, place, box)
            return box.left, box.right, height - box.bottom

        def font(place: int) -> bytes:
            c.FPDFText_GetFontInfo(handle, place, name, len(name), None)
            return name.value

        def size(place: int) -> float:
            c.FPDFText_GetMatrix(handle, place, matrix)
            return float(c.FPDFText_GetFontSize(handle, place) * abs(matrix.d))  # 0 for text that is set sideways

        lines = []
        for found in _LINE.finditer(characters):
            words = [word.span() for word in _WORD.finditer(characters, *found.span())]
            if not words or not (points := size(words[len(words) // 2][0])):
                continue
            lefts, rights = [edges(start) for start, _ in words], [edges(end - 1)[1] for _, end in words]
            gaps = [left - right for (left, _, _), right in zip(lefts[1:], rights, strict=False)]
            widest = min(COLUMN_GAP * points, max(CELL_GAP * points, 2.5 * min(gaps, default=0)))  # a line may be loose
            starts = [0, *(n for n, gap in enumerate(gaps, 1) if not -points < gap < widest)]
            for first, end in zip(starts, [*starts[1:], len(words)], strict=True):
                middle, fonts = (first + end) // 2, [font(start) for start, _ in words[first:end]]
                written = " ".join(characters[words[first][0] : words[end - 1][1]].translate(_LIGATURES).split())
                is_code, is_bold = (all(map(kind.search, fonts)) for kind in (_FIXED_PITCH, _BOLD))
                lines.append(
                    Line(
                        written,
                        lefts[first][0],
                        rights[end - 1],
                        lefts[middle][2],
                        round(size(words[middle][0]), 1) or points,
                        is_bold,
                        is_code,
                    )
                )
        return lines


FORMATS = {"pdf": Format(read, (".pdf",), r"%PDF-")}
