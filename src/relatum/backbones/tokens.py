"""A pretrained model's tokenizer, which opens without PyTorch or transformers."""

import json
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from tokenizers import Encoding, Tokenizer

from relatum.runtime.errors import RelatumError

MIN_WIDTH = 256  # a narrower model gains nothing by bfloat16 or by OpenVINO
Inputs = Mapping[str, np.ndarray]
_tokenising = threading.Lock()  # a call sets the tokenizer's own truncation


class Unavailable(RelatumError):
    """A pretrained model that cannot be fetched or opened."""


@dataclass(frozen=True)
class Tokens:
    splitter: Tokenizer
    start: int | None
    end: int | None
    padding: int | None
    unknown: int | None
    has_types: bool  # whether the model is told which of two texts a token is from

    @classmethod
    def of(cls, tokenizer: Any) -> Self:
        """From one of transformers'."""
        splitter = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        special = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id, tokenizer.unk_token_id
        return cls(splitter, *special, "token_type_ids" in tokenizer.model_input_names)

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(Tokenizer.from_file(str(folder / "tokens.json")), *json.loads((folder / "special.json").read_text()))

    def write(self, folder: Path) -> None:
        self.splitter.save(str(folder / "tokens.json"), pretty=False)
        special = [self.start, self.end, self.padding, self.unknown, self.has_types]
        (folder / "special.json").write_text(json.dumps(special))

    def split(self, texts: Sequence[str | tuple[str, str]], most: int | None = None) -> list[Encoding]:
        """Texts or pairs of texts. Given the `most` tokens, they are whole inputs, with the model's special tokens.

        Users' text is never read for special tokens.
        """
        with _tokenising:
            self.splitter.encode_special_tokens = True
            self.splitter.no_padding()
            self.splitter.enable_truncation(most) if most else self.splitter.no_truncation()
            return list(self.splitter.encode_batch(list(texts), add_special_tokens=bool(most)))

    def inputs(self, rows: Sequence[Encoding]) -> Inputs:
        inputs = {"input_ids": padded([row.ids for row in rows], self.padding or 0)}
        inputs["attention_mask"] = padded([row.attention_mask for row in rows])
        return inputs | ({"token_type_ids": padded([row.type_ids for row in rows])} if self.has_types else {})


def padded(rows: Sequence[Sequence[int]], padding: int = 0) -> np.ndarray:
    array = np.full((len(rows), max(map(len, rows))), padding, np.int64)
    for target, row in zip(array, rows, strict=True):
        target[: len(row)] = row
    return array
