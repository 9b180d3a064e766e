"""A recipe is a model's settings, with the steps from them to its saved folder. A model's config names one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import pyarrow as pa
import pyarrow.parquet as pq
from annotated_types import Ge, Gt, Le, Lt

from relatum.annotation.shards import CorpusSettings
from relatum.storage.cache import file_digest
from relatum.storage.model_folder import DATA, saving
from relatum.storage.safe_writes import atomic
from relatum.training.calibration import label_shares
from relatum.training.fitting import Job
from relatum.training.labels import SPLITS, DataSettings, Splits
from relatum.training.learner import Optimization
from relatum.training.results import Result

MAX_DIM = 4096
Share = Annotated[float, Ge(0), Lt(1)]
Count = Annotated[int, Gt(0)]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A subclass's own fields are the keys of `model`, or else top-level keys such as `vectors`."""

    grain: str
    name: str
    dim: Annotated[int, Gt(0), Le(MAX_DIM)]
    seed: Annotated[int, Ge(0), Lt(2**32)]
    optimizer: Optimization
    corpus: CorpusSettings
    data: DataSettings

    def train(self, job: Job) -> Result:
        raise NotImplementedError

    def saving(
        self,
        job: Job,
        settings: Mapping[str, Any],
        figures: Mapping[str, float],
        data: Sequence[str],
        owes: Sequence[str | None],
    ) -> AbstractContextManager[Path]:
        """The folder to fill. Its card lists the `data` and the pretrained models that it `owes` to."""
        own = {
            key: _without_folders(v)
            for key, v in asdict(self).items()
            if key not in ("grain", "name", "corpus", "data")
        }
        sections = {
            "Data": list(map(_without_folders, data)),
            "Pretrained models that it owes to": [_without_folders(name) for name in owes if name] or ["None"],
            "Figures on validation data": [f"{name}: {value:.4g}" for name, value in figures.items()],
            "Settings": [f"{key}: `{value}`" for key, value in own.items() if key != "encoder"],
        }
        card = f"# {self.name}\n\nA Relatum model of {self.grain}, for English. Open it with `relatum.load(FOLDER)`.\n"
        card += "".join(f"\n## {title}\n\n" + "".join(f"- {line}\n" for line in own) for title, own in sections.items())
        return saving(job.folder / "model", self.grain, self.name, settings, card)

    def keep_examples(self, job: Job, splits: Splits[Any], columns: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        """Write the labelled data beside the model. Returns the settings that every classifier has."""
        rows = [
            columns(r.item) | {"label": r.label, "split": split} for split in SPLITS for r in getattr(splits, split)
        ]
        with atomic(job.folder / DATA) as temporary:
            pq.write_table(pa.Table.from_pylist(rows), temporary)
        shares = label_shares(splits.numbers(splits.train), len(splits.labels)).tolist()
        labels = {"labels": splits.labels, "null": splits.labels.null, "shares": shares, "true_shares": None}
        return labels | {"data_sha256": file_digest(job.folder / DATA)}


def _without_folders(value: Any) -> Any:
    """A model may be published, so it names no folder of this machine."""
    if isinstance(value, dict | list | tuple):
        return (
            {k: _without_folders(v) for k, v in value.items()}
            if isinstance(value, dict)
            else list(map(_without_folders, value))
        )
    is_path = isinstance(value, str) and (Path(value).expanduser().is_absolute() or Path(value).exists())
    return Path(value).name if is_path else value
