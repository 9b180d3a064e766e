"""From descriptions, and perhaps examples and a corpus, to a saved model."""

__lazy_modules__ = ["relatum.sentences.described.teaching"]

import logging
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import safetensors.numpy

from relatum.annotation.pipelines import DEFAULT_PIPELINE
from relatum.backbones.entailment import DEFAULT_MODEL, Entailment
from relatum.sentences.described.judge import ENCODER, TEMPERATURE, Judge
from relatum.sentences.described.model import WEIGHTS, DescribedModel
from relatum.sentences.described.schema import NONE, Described, Example, Relations, read_examples, read_relations
from relatum.sentences.described.teaching import Corpus, Sample, open_corpus, teach
from relatum.storage.cache import in_use
from relatum.storage.model_folder import open_model, saving

log = logging.getLogger(__name__)
NAME = "described"


@in_use()
def describe(
    given: Relations, examples: str | Path | Iterable[Any] | None, corpus: "Corpus | None", judge_name: str | None,
    encoder_name: str | None, pipeline: str,
) -> DescribedModel:  # fmt: skip
    relations = read_relations(given)
    known = [] if examples is None else read_examples(examples, relations)
    sample = None if corpus is None else open_corpus(corpus, pipeline)
    return make(relations, known, sample, judge_name, encoder_name, pipeline)


def make(
    relations: list[Described], known: list[Example], sample: "Sample | None" = None, judge_name: str | None = None,
    encoder_name: str | None = None, pipeline: str = DEFAULT_PIPELINE,
) -> DescribedModel:  # fmt: skip
    """The model lives in a temporary folder until it is saved."""
    names = [_lasting(name) for name in (judge_name or DEFAULT_MODEL, encoder_name or ENCODER)]
    judge = Judge(relations, Entailment(names[0]), names[1])
    judge.fit(known)

    settings: dict[str, Any] = {
        "scorer": NAME,
        "labels": [*(own.name for own in relations), NONE],
        "null": [NONE],
        "features": None,
    }
    settings |= {
        "temperature": TEMPERATURE,
        "shares": None,
        "true_shares": None,
        "benchmark": None,
        "pipeline": pipeline,
    }
    settings |= {"relations": list(map(asdict, relations)), "backbone": None}
    lines = [f"- {own.name}: {template.format(x='X', y='Y')}" for own in relations for template in own.templates]
    card = f"# {NAME}\n\nA Relatum model of sentences, for English. Open it with `relatum.load(FOLDER)`.\n\n"
    card += "\n".join(
        [*lines, f"\nIt had {len(known)} examples, and owes to {Path(names[0]).name} and {Path(names[1]).name}.\n"]
    )
    scratch = Path(tempfile.mkdtemp(prefix="relatum-"))
    try:
        with saving(scratch / "model", "sentences", NAME, settings, card) as folder:
            if sample is None:
                settings |= {"judge": names[0], "encoder": names[1]}
                safetensors.numpy.save_file(judge.fitted, folder / WEIGHTS)
            else:
                settings |= {"backbone": Path(names[1]).name, "temperature": 1.0}
                teach(judge, known, sample, scratch, folder)
        model = DescribedModel(open_model(scratch / "model"))
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(model, shutil.rmtree, scratch, ignore_errors=True)
    return model


def _lasting(name: str) -> str:
    """A name on the Hub, or a folder as it can be found from anywhere."""
    return str(Path(name).expanduser().absolute()) if Path(name).expanduser().is_dir() else name
