"""Listing and pruning the cache."""

import sys
import time

from relatum.app.output import Output
from relatum.runtime.errors import RelatumError
from relatum.runtime.folders import cache_root
from relatum.storage.cache import entries

DAY = 24 * 3600


def list_entries(output: Output) -> None:
    found = entries()
    output.write(
        [
            {"stage": entry.stage, "of": entry.label, "megabytes": round(entry.size / 1e6, 1)}
            | {"last_used": time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.last_used)), "key": entry.folder.name}
            for entry in found
        ]
    )
    print(f"{sum(entry.size for entry in found) / 1e9:.2f} GB in {cache_root()}", file=sys.stderr)


def prune(days: float, stage: str | None) -> None:
    found = entries()
    stages = sorted({entry.stage for entry in found})
    if stage and stage not in stages:
        raise RelatumError(f"The cache has no stage '{stage}'. It has: {', '.join(stages) or 'nothing'}.")
    old = (entry for entry in found if stage in (None, entry.stage) and time.time() - entry.last_used >= days * DAY)
    removed = [entry for entry in old if entry.remove()]
    print(f"Removed {len(removed)} of {len(found)} entries, {sum(entry.size for entry in removed) / 1e9:.2f} GB.")
