"""JSON Lines, in."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from relatum.errors import error_at


def read_json_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with the number of its line."""
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                record = json.loads(line)
                if "\\ud" in line.lower():
                    json.dumps(record, ensure_ascii=False).encode()  # half an escaped pair is no character
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it holds a broken escape or too deep a nesting")
                raise error_at(path, number, f"expected one JSON object a line: {cause}") from error
            if not isinstance(record, dict):
                raise error_at(path, number, "expected one JSON object a line")
            yield number, record
