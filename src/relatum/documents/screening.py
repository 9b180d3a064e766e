"""Telling English prose from what else a folder holds."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from relatum.storage.text_files import suffix

_NOT_DOCUMENTS = """doc odt rtf epub xml zip tar tgz zst 7z rar png jpg jpeg gif webp tif tiff bmp ico
    svg mp3 mp4 wav mov ppt pptx eml mbox msg ics vcf log lock map ipynb graphml relatum"""
NOT_DOCUMENTS = {f".{ending}" for ending in _NOT_DOCUMENTS.split()}
_PROSE_ENDINGS = (".en", ".in", ".out", ".raw", ".src", ".tex", ".org", ".wiki", ".adoc", ".me", ".test", ".dev")
_CODE_START = re.compile(
    r"#!/|<(\?xml|!doctype|svg|html)\b|([A-Z][\w-]+: [^\n]*\n)*(Received|MIME-Version|Message-ID|Content-T[\w-]+): ",
    re.I,
)
_ENGLISH = {"the", "and", "with", "that", "are", "from", "this", "which", "by", "it", "were", "has", "have", "be"}
MIN_ENGLISH, MIN_WORDS, SURE = 0.08, 8, 0.95  # a share of the words; words to judge by; a probability


@functools.cache
def _code_names() -> set[str]:
    from pygments.lexers import get_all_lexers

    names = {name.removeprefix("*") for _, _, names, _ in get_all_lexers(plugins=False) for name in names}
    return {name for name in names if name not in _PROSE_ENDINGS and not name[1:].isdecimal()}


def is_source_code(path: Path, start: str) -> bool:
    """Or markup, or mail."""
    return bool({suffix(path), path.name} & _code_names() or _CODE_START.match(start))


@functools.cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def why_not_prose(paragraphs: Sequence[str], english: bool, is_alone: bool) -> str | None:
    """Judged by a file's first paragraphs. A file that is named alone is meant as text."""
    text = " ".join(paragraphs)
    words = re.findall(r"[^\W\d_]+", text.lower())
    if not text.strip():
        return "it holds no text"
    if sum(word in _ENGLISH for word in words) >= MIN_ENGLISH * max(1, len(words)):
        return None
    has_sentences = any(p.count(" ") > 3 or p.rstrip().endswith((".", "!", "?", "。")) for p in paragraphs)
    if not is_alone and (not has_sentences or 2 * sum(map(len, words)) < len("".join(text.split()))):
        return "it holds no prose"
    if english and (len(words) >= MIN_WORDS or not text.isascii()):
        language, chance = _identifier().classify(text)
        if language not in ("en", "la") and chance > SURE:
            return f"it is not English (it reads as '{language}')"
    return None
