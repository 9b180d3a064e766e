"""What every trained model is to its user: the type that `relatum.load` returns."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, NoReturn, Self, overload

from relatum.runtime.errors import RelatumError

if TYPE_CHECKING:
    import numpy as np

    from relatum.records import Cluster, Link, Prediction
    from relatum.storage.model_folder import SavedModel

type Vector = "np.ndarray[tuple[int], np.dtype[np.float32]]"
type Matrix = "np.ndarray[tuple[int, int], np.dtype[np.float32]]"

NEEDS = dict.fromkeys(
    ("encode", "unknown_words", "similarity", "entailment", "neighbours", "cluster", "export"), "patterns"
)
NEEDS |= {"predict": "pairs or sentences", "discover": "pairs or sentences", "attach": "pairs"}


class WrongModel(RelatumError, AttributeError):
    """A method that only a model of another grain has."""


class Model:
    """The methods are declared here for editors and mypy. Each grain's model has those that `NEEDS` gives it."""

    def __init__(self, saved: SavedModel) -> None:
        self.saved, self.folder, self.name, self.grain = saved, saved.folder, saved.name, saved.grain

    @staticmethod
    def open(saved: SavedModel) -> Model:
        saved.verify()
        package = "pairs.stated" if saved.name == "stated" else saved.grain
        model: Model = pkgutil.resolve_name(f"relatum.{package}.model:load")(saved)
        return model

    def save(self, folder: str | Path) -> None:
        """Write the model where `relatum.load` and the commands can find it."""
        from relatum.storage.model_folder import check_vacant, copy_model

        check_vacant(target := Path(folder).expanduser().resolve(), self.name)
        copy_model(self.folder, target)

    def refuse(self, what: str, grains: str) -> NoReturn:
        raise WrongModel(f"{what} needs a model of {grains}, and this is {self.name}, a model of {self.grain}.")

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NoReturn:
            if name in NEEDS:
                self.refuse(name, NEEDS[name])
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")

    else:

        def encode(self, patterns: Iterable[str]) -> Matrix:
            """A row for each pattern."""
            raise NotImplementedError

        def unknown_words(self, patterns: Iterable[str]) -> list[list[str]]:
            """For each pattern, the words that have no vector."""
            raise NotImplementedError

        def similarity(self, first: Iterable[str], second: Iterable[str], rerank: str | None = None) -> Vector:
            """The cosine of each pair or, with `rerank="nli"`, an entailment model's score in the same range."""
            raise NotImplementedError

        def entailment(self, first: Iterable[str], second: Iterable[str], rerank: str = "nli") -> Matrix:
            """[pairs, 2]: the log-odds that the first implies the second rather than contradicts it, and back."""
            raise NotImplementedError

        def neighbours(
            self, pattern: str, k: int = 10, among: Iterable[str] | None = None, rerank: str | None = None
        ) -> list[tuple[str, float]]:
            """The `k` closest of the corpus's patterns, or of `among`, without `pattern` itself."""
            raise NotImplementedError

        def cluster(
            self, phrases: Iterable[str], threshold: float | None = None, rerank: str | None = None
        ) -> list[Cluster]:
            """Groups of synonyms, the most mentioned first."""
            raise NotImplementedError

        def export(self, target: str | Path | IO[str], patterns: Iterable[str] | None = None) -> None:
            """Write word2vec's text format. It has no spaces in its keys, so words are joined by "_"."""
            raise NotImplementedError

        def predict(self, items: Iterable[object]) -> list[Prediction]:
            """Label pairs of terms or marked sentences: tuples or strings, dicts, or a data frame's rows."""
            raise NotImplementedError

        def attach(self, corpus: str | Path) -> Self:
            """Take every pair's paths from this file, folder or glob. It is parsed once, into the cache."""
            raise NotImplementedError

        @overload
        def discover(
            self, corpus: str | Path, terms: Sequence[str] = ..., relation: str | None = ..., top: int | None = ...,
            min_probability: float = ...,
        ) -> list[Link]: ...  # fmt: skip

        @overload
        def discover(
            self, terms: Sequence[str] = ..., relation: str | None = ..., top: int | None = ...,
            min_probability: float = ..., candidates: int | None = ...,
        ) -> list[Link]: ...  # fmt: skip

        def discover(self, *arguments: object, **options: object) -> list[Link]:
            """The likeliest links of each relation: in `corpus` for a sentence model, in its own for a pair model."""
            raise NotImplementedError
