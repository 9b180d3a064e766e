"""Checked downloads, which are tried again and carry on where they broke off."""

import importlib.metadata
import logging
import time
from pathlib import Path

from relatum.runtime.errors import RelatumError
from relatum.runtime.progress import track
from relatum.storage.cache import cached, file_digest

log = logging.getLogger(__name__)

TRIES, FIRST_WAIT, MAX_WAIT, TIMEOUT = 4, 0.5, 60, 60  # tries in a row that bring nothing; seconds
TRANSIENT = (408, 416, 429, 500, 502, 503, 504)
CHUNK = 1 << 16


def download(url: str, sha256: str | None, folder: Path, otherwise: str) -> Path:
    """Fetch `url` into `folder`. If that fails, the error ends with `otherwise`: what to do by hand."""
    import requests

    log.info("Downloading %s", url)
    target = folder / url.rsplit("/", 1)[1]
    part, failures, most = target.with_name(f"{target.name}.part"), 0, 0
    part.touch()
    while True:
        try:
            _fetch_rest(url, part)
            break
        except requests.RequestException as error:
            reply, size = error.response, part.stat().st_size
            failures, most = 1 if size > most else failures + 1, max(size, most)
            if failures == TRIES or (reply is not None and reply.status_code not in TRANSIENT):
                cause = type(error).__name__ if reply is None else f"HTTP {reply.status_code} {reply.reason}"
                raise RelatumError(f"Could not download {url} ({cause}). {otherwise}") from error
            asked = "" if reply is None else reply.headers.get("Retry-After", "")
            time.sleep(min(MAX_WAIT, int(asked)) if asked.isdecimal() else FIRST_WAIT * 2 ** (failures - 1))
    _version_file(part).unlink(missing_ok=True)
    if sha256 and file_digest(part) != sha256:
        part.unlink()
        raise RelatumError(f"{url} does not match its checksum. {otherwise}")
    return part.replace(target)


def _version_file(part: Path) -> Path:
    return part.with_suffix(".version")


def _fetch_rest(url: str, part: Path) -> None:
    import requests

    # Wikimedia refuses a client that does not name itself.
    agent = f"Relatum/{importlib.metadata.version('relatum')} {requests.utils.default_user_agent()}"
    headers, version = {"User-Agent": agent, "Accept-Encoding": "identity"}, _version_file(part)
    if size := part.stat().st_size:
        headers["Range"] = f"bytes={size}-"
        if version.exists():  # with If-Range, a file that has changed comes whole
            headers["If-Range"] = version.read_text("utf-8")
    with requests.get(url, headers=headers, stream=True, timeout=TIMEOUT) as reply:
        if reply.status_code == 416:
            part.write_bytes(b"")
        reply.raise_for_status()
        tag = reply.headers.get("ETag", "W/")
        if validator := reply.headers.get("Last-Modified") if tag.startswith("W/") else tag:
            version.write_text(validator, "utf-8")
        chunks = -(-int(reply.headers.get("Content-Length", 0)) // CHUNK) or None
        with part.open("ab" if reply.status_code == 206 else "wb") as file:
            file.writelines(track(reply.iter_content(CHUNK), "Downloading", "blocks", chunks))


def cached_download(url: str, sha256: str | None, otherwise: str) -> Path:
    name, key = url.rsplit("/", 1)[1], {"url": url, "sha256": sha256}
    return cached("downloads", key, lambda to: download(url, sha256, to, otherwise), name, resumable=True) / name
