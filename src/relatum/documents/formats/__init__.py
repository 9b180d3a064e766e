"""The formats of raw text. Each file here may name some in its `FORMATS`."""

from relatum.documents.formats.base import Format
from relatum.runtime.plugins import registered

FORMATS: dict[str, Format] = registered(__name__, "FORMATS")
