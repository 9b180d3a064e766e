"""Checked downloads."""

import logging
import sys
from pathlib import Path

from relatum.errors import RelatumError
from relatum.storage.cache import cached

log = logging.getLogger(__name__)


def download(url: str, sha256: str | None, folder: Path, otherwise: str) -> Path:
    """Fetch `url` into `folder`. If that fails, the error ends with `otherwise`: what to do by hand."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)
    log.info("Downloading %s", url)
    name = url.rsplit("/", 1)[1]
    try:
        return Path(pooch.retrieve(url, sha256, name, folder, progressbar=sys.stderr.isatty()))
    except ValueError as error:
        raise RelatumError(f"{url} does not match its checksum. {otherwise}") from error
    except OSError as error:
        raise RelatumError(f"Could not download {url} ({type(error).__name__}). {otherwise}") from error


def cached_download(url: str, sha256: str | None, otherwise: str) -> Path:
    name = url.rsplit("/", 1)[1]
    key = {"url": url, "sha256": sha256}
    return cached("downloads", key, lambda folder: download(url, sha256, folder, otherwise), name) / name
