"""JSON and JSON Lines, in and out. A user's numbers keep every digit."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

from relatum.runtime.errors import error_at
from relatum.storage.safe_writes import atomic

JSON_START = re.compile(r'\s*(\[\s*(\[\s*["\d]|\{\s*"|"|\]\s*$)|\{\s*"[^"\n]*"\s*:)')
_SPACE, _SEPARATOR = re.compile(r"\s*"), re.compile(r"\s*,?\s*")


class Exact(float):
    """A number that is written out as it was read."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number


_DECODER = json.JSONDecoder(parse_float=Exact)


def _decode(path: Path, text: str, start: int, line: int, expected: str) -> tuple[Any, int]:
    """The value at `start`, which is on `line`, and its end."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if "\\ud" in text[start:end].lower():
            json.dumps(value, ensure_ascii=False).encode()  # half an escaped pair is no character
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", "it holds a broken escape or too deep a nesting")
        line += text.rstrip().count("\n", start, getattr(error, "pos", start))
        raise error_at(path, line, f"expected {expected}: {cause}") from error
    return value, end


def json_values(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """The items of one array, or else values one after another, each with its line."""
    place = _skip(_SPACE, text, 0)
    last = len(text.rstrip())
    if text.startswith("[", place) and _skip(_SPACE, text, _decode(path, text, place, 1, "JSON")[1]) >= last:
        place, last = _skip(_SPACE, text, place + 1), last - 1
    line = 1 + text.count("\n", 0, place)
    while place < last:
        value, end = _decode(path, text, place, line, "JSON")
        yield line, value
        end = _skip(_SEPARATOR, text, end)
        line, place = line + text.count("\n", place, end), end


def _skip(pattern: re.Pattern[str], text: str, place: int) -> int:
    return found.end() if (found := pattern.match(text, place)) else place


def read_json_lines(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with the number of its line, in flat memory."""
    for number, line in enumerate(map(str.strip, lines), 1):
        if line:
            record, end = _decode(path, line, 0, number, "one JSON object a line")
            if not isinstance(record, dict) or end < len(line):
                raise error_at(path, number, "expected one JSON object a line")
            yield number, record


_encode, _PLAIN = json.JSONEncoder(ensure_ascii=False).encode, {str, int, bool, type(None)}


def to_json(value: Any) -> str:
    if type(value) is dict and all(type(v) in _PLAIN or (type(v) is float and v - v == 0) for v in value.values()):
        return _encode(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_json(str(key))}: {to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_json, value)) + "]"
    return value.text if isinstance(value, Exact) else json.dumps(_finite(value), ensure_ascii=False, default=str)


def _finite(value: Any) -> Any:
    """JSON has no NaN, so a figure that is not defined becomes null."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(path: Path, content: Any) -> None:
    with atomic(path) as temporary:
        temporary.write_text(json.dumps(_finite(content), indent=2, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))
