"""Paragraphs in, annotated sentences out."""

import functools
import os
import threading
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import torch
from spacy.language import Language
from spacy.pipeline import Sentencizer

from relatum.annotation.annotated import Annotated, Column, Token
from relatum.annotation.fast import rules
from relatum.annotation.fast.arc_eager import ArcEager
from relatum.annotation.fast.network import Network
from relatum.annotation.fast.token_types import Tokenised, TokenTypes
from relatum.runtime.arrays import distinct, offsets_of, ranges
from relatum.runtime.errors import RelatumError
from relatum.runtime.hardware import has_bf16

BLOCK_ROWS = 1024  # a block's activations stay in the processor's cache
GPU_BLOCK_ROWS = 32_768
MAX_STRINGS = 1_000_000  # spaCy's vocabulary only grows, so past this the pipeline is loaded afresh

_thread = threading.local()


class Annotator:
    """Tags and lemmas, and with `parse` the dependency tree, as the pipeline itself would give them."""

    def __init__(self, pipeline: Path, parse: bool, bf16: bool | None = None, gpu: bool = False) -> None:
        self.pipeline, self.parse = pipeline, parse
        gpus = torch.cuda.device_count() if gpu else 0
        self.device = torch.device(f"cuda:{os.getpid() % gpus}" if gpus else "cpu")  # workers spread over the GPUs
        self.dtype = torch.bfloat16 if (has_bf16(self.device.type) if bf16 is None else bf16) else torch.float32
        self._load()

    def _load(self) -> None:
        self.nlp = spacy.load(self.pipeline, exclude=["ner", "senter", *([] if self.parse else ["parser"])])
        if self.parse and not self.nlp.has_pipe("parser"):
            raise RelatumError(f"The spaCy pipeline {self.pipeline} has no parser, and this needs one.")
        self.known_strings = len(self.nlp.vocab.strings)
        self.fast = _FastPath(self.nlp, self.parse, self.dtype, self.device) if _has_fast_path(self.nlp) else None

    def __call__(self, paragraphs: list[str]) -> Annotated:
        """`paragraphs` are not empty and hold no white space but single inner spaces."""
        if len(self.nlp.vocab.strings) > self.known_strings + MAX_STRINGS:
            self._load()
        if self.fast and paragraphs:
            return self.fast(paragraphs)
        return Annotated.from_tokens(list(self._stock_sentences(paragraphs)), self.parse)

    def _stock_sentences(self, paragraphs: list[str]) -> Iterator[tuple[str, list[Token]]]:
        sentencizer = Sentencizer()
        for doc in self.nlp.pipe(paragraphs):
            for sentence in (doc if doc.has_annotation("SENT_START") else sentencizer(doc)).sents:
                yield (
                    sentence.text,
                    [Token(t.text, t.lemma_ or t.text, t.tag_, t.pos_, t.dep_, t.head.i - t.i) for t in sentence],
                )


def shared_annotator(pipeline: Path, parse: bool, bf16: bool | None = None, gpu: bool = False) -> Annotator:
    """One annotator per thread, so that what it has looked up serves later calls."""
    if not hasattr(_thread, "annotators"):
        _thread.annotators = functools.lru_cache(maxsize=2)(Annotator)
    return _thread.annotators(pipeline, parse, has_bf16() if bf16 is None else bf16, gpu)


def _has_fast_path(nlp: Language) -> bool:
    """Whether the pipeline is built like en_core_web_sm, _md and _lg."""
    names = [name for name in nlp.pipe_names if name != "parser"]
    if nlp.lang != "en" or names != ["tok2vec", "tagger", "attribute_ruler", "lemmatizer"]:
        return False
    parts = nlp.config["components"]
    listener = {"tok2vec": {"@architectures": "spacy.Tok2VecListener.v1"}}
    expected = {
        "tok2vec": {
            "embed": {"@architectures": "spacy.MultiHashEmbed.v2"},
            "encode": {"@architectures": "spacy.MaxoutWindowEncoder.v2", "window_size": 1},
        },
        "tagger": listener,
        "parser": listener | {"extra_state_tokens": False, "hidden_width": 64, "maxout_pieces": 2, "use_upper": True},
    }
    features = set(parts["tok2vec"]["model"].get("embed", {}).get("attrs", ()))
    return (
        all(_includes(parts[name]["model"], want) for name, want in expected.items() if nlp.has_pipe(name))
        and features <= {"ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}
        and not (nlp.has_pipe("parser") and parts["parser"].get("learn_tokens"))
        and _includes(parts["lemmatizer"], {"factory": "lemmatizer", "mode": "rule", "overwrite": False})
        and rules.supports(nlp)
    )


def _includes(config: Any, expected: Any) -> bool:
    if isinstance(expected, dict):
        return all(key in config and _includes(config[key], value) for key, value in expected.items())
    return bool(config == expected)


class _FastPath:
    def __init__(self, nlp: Language, parse: bool, dtype: torch.dtype, device: torch.device) -> None:
        self.types = TokenTypes(nlp)
        self.network = Network(nlp, parse, dtype, device)
        self.block_rows = BLOCK_ROWS if device.type == "cpu" else GPU_BLOCK_ROWS
        self.parser = ArcEager(nlp.get_pipe("parser")) if parse else None
        self.tags = list(nlp.get_pipe("tagger").labels)  # type: ignore[attr-defined]
        self.rules = rules.Rules(nlp, self.tags, self.parser.labels if self.parser else [""])

    def __call__(self, paragraphs: list[str]) -> Annotated:
        text = self.types.tokenise(paragraphs)
        tags, (head, labels, starts_sentence) = self._predict(text)
        pos, lemma = self.rules.apply(text, self.types.words, tags, labels)
        types, place = distinct(text.types)
        word = Column(place, [self.types.words[t] for t in types.tolist()])
        columns = {"word": word, "lemma": lemma, "tag": Column(tags, self.tags), "pos": pos}
        if self.parser:
            columns["dep"] = Column(labels, self.parser.labels)
            offsets = np.append(np.flatnonzero(starts_sentence), len(tags))
        else:
            offsets = self._split_at_full_stops(text, tags)
        whole = "".join(paragraphs)
        characters = offsets_of(self.types.widths[text.types])[offsets].tolist()
        sentences = [whole[start:end].rstrip() for start, end in pairwise(characters)]
        return Annotated(sentences, offsets, columns, head if self.parser else None)

    @torch.inference_mode()
    def _predict(self, text: Tokenised) -> tuple[np.ndarray, np.ndarray]:
        gap, vectors = self.network.gap, self.types.vectors
        lengths = np.diff(text.paragraphs)
        first_rows = offsets_of(lengths + gap)
        tags = np.empty(len(text.types), np.int32)
        parses = np.zeros((3, len(text.types)), np.int32)
        first = 0
        while first < len(lengths):
            fitting = np.searchsorted(first_rows, first_rows[first] + self.block_rows - gap, "right") - 1
            end = max(first + 1, int(fitting))
            tokens = slice(text.paragraphs[first], text.paragraphs[end])
            starts = first_rows[first:end] - first_rows[first] + gap
            places = ranges(starts, lengths[first:end])
            # oneDNN compiles a kernel per shape, so sizes are rounded up.
            block = np.zeros((-(-(places[-1] + 1 + gap) // 64) * 64, vectors.shape[1]), np.float32)
            block[places] = vectors[text.types[tokens]]
            rows = self.network.encode(torch.from_numpy(block))
            tags[tokens] = self.network.tags(rows)[places]
            if self.parser:
                features = self.network.parser_features(rows)
                parses[:, tokens] = self.parser.parse(features, starts, lengths[first:end])
            first = end
        return tags, parses

    def _split_at_full_stops(self, text: Tokenised, tags: np.ndarray) -> np.ndarray:
        """Without a parse, a sentence ends at the first space after a token tagged as a full stop."""
        may_start = np.append(True, self.types.spaced[text.types])
        may_start[text.paragraphs] = True
        breaks = np.flatnonzero(may_start)
        stops = np.flatnonzero(np.array([tag == "." for tag in self.tags])[tags])
        return np.union1d(breaks[np.searchsorted(breaks, stops, "right")], text.paragraphs)
