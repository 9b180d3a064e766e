"""Models of formats 1 to 3, upgraded in memory as they are opened. Their files are left as they are."""

from pathlib import Path
from typing import Any

# Whatever the other labels were, these meant no relation.
_NULL = (
    "other",
    "no_relation",
    "norelation",
    "none",
    "na",
    "n/a",
    "random",
    "unrelated",
    "false",
    "no",
    "negative",
    "0",
)


def _read(path: Path) -> Any:
    import pyarrow.parquet as pq

    return pq.ParquetFile(path).read()


def upgrade(folder: Path, grain: str, name: str, old: dict[str, Any]) -> dict[str, Any]:
    """The settings that today's format has."""
    if grain == "patterns":  # format 1 has each pattern only as lemmas
        return old | {
            "direction": None,
            "written": "written" if "written" in _read(folder / "patterns.parquet").column_names else "pattern",
        }
    null = [label for label in old["labels"] if "".join(label.split()).casefold().removesuffix(".") in _NULL]
    new = {"null": null, "shares": None, "true_shares": None, "backbone": None, "encoder": None, "features": None} | old
    if grain == "sentences":
        scorer = "marker" if new["backbone"] else "svm" if name == "svm" else "ranking"
        return new | {"scorer": scorer, "benchmark": "semeval" if old["benchmark"] else None}
    rows = examples(folder, grain)
    held = [row["label"] for row in rows if row["split"] == "validation"]
    return new | {
        "shares": [(held.count(label) + 1) / (len(held) + len(old["labels"])) for label in old["labels"]],
        "benchmark": None,
        "pairs": list(dict.fromkeys(tuple(row["item"]) for row in rows)),  # in the order of their bags
        "corpus": old["reading"],
        "cached_paths": old["source"],
    }


def examples(folder: Path, grain: str) -> list[dict[str, Any]]:
    """These formats kept the run's data in the model: a pair model all of it, a sentence model its test split."""
    if grain == "sentences":
        rows = _read(folder / "test.parquet").to_pylist()
        return [{"item": [row["sentence"]], "label": row["label"], "split": "test"} for row in rows]
    counts = dict(zip(*_read(folder / "terms.parquet").to_pydict().values(), strict=True))
    return [
        {"item": [x, y], "label": label, "split": split, "frequencies": [counts[x], counts[y]]}
        for x, y, label, split in zip(*_read(folder / "data.parquet").to_pydict().values(), strict=True)
    ]
