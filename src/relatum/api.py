"""The public functions. Each imports what it needs, so that `import relatum` is quick."""

from pathlib import Path

from relatum.training.model import Model


def load(run: str | Path, corpus: str | Path | None = None) -> Model:
    """Open a trained model.

    `run` is a run folder, its `model/`, or a sweep, which gives its best job. `corpus` is a file,
    folder or glob in which a pair model looks for paths, in place of the corpus it was trained on.
    """
    from relatum.storage.model_folder import open_model

    model = Model.open(open_model(run))
    if corpus is not None and model.grain != "pairs":
        model.refuse("A corpus to look for paths in", "pairs")
    return model if corpus is None else model.attach(corpus)


def find_pipeline(name: str = "en_core_web_sm") -> Path:
    """A spaCy pipeline's folder, for `spacy.load`. A published one is fetched once if it is not installed."""
    from relatum.annotation import pipelines

    return pipelines.find_pipeline(name)


def train(*overrides: str) -> Path:
    """`relatum train`, as in `train("model=gac", "dim=500")`. Returns the folder of the run or sweep."""
    from relatum.app.programs import run

    return run("train", list(overrides))


def evaluate(*overrides: str) -> Path:
    """`relatum evaluate`. Returns the folder that holds its metrics.json."""
    from relatum.app.programs import run

    return run("evaluate", list(overrides))


def report(*paths: str | Path, output: str | Path | None = None) -> Path:
    """`relatum report`. Returns the page's path."""
    from relatum.app.report.page import write_report

    return write_report(paths, output)
