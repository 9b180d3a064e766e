"""A spaCy pipeline's convolutions and output layers, run in PyTorch on the pipeline's own weights."""

from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from spacy.language import Language
from torch import Tensor

LAYER_NORM_EPSILON = 1e-8  # Thinc's


class Network:
    """Reads one flat batch of paragraphs with `gap` zero rows between them, which is how Thinc pads.

    Every product is a channels-last convolution: that takes the window without a copy, and on the
    CPU it goes to oneDNN, which in float32 is twice as fast on AMD processors as `torch.mm`.
    """

    def __init__(self, nlp: Language, parse: bool, dtype: torch.dtype, device: torch.device) -> None:
        self.dtype, self.device = dtype, device
        pipes: dict[str, Any] = dict(nlp.pipeline)
        encode = pipes["tok2vec"].model.get_ref("encode")
        self.gap = encode.attrs["pad"]
        self.layers = []
        for block in encode.layers[0].layers:
            maxout, norm = (next(n for n in block.walk() if n.name == name) for name in ("maxout", "layernorm"))
            weight = maxout.get_param("W")  # [width, pieces, 3 × width]
            width, pieces, _ = weight.shape
            kernel = weight.transpose(1, 0, 2).reshape(pieces * width, 3, width)
            gain, shift = (torch.tensor(norm.get_param(name), device=device) for name in "Gb")
            self.layers.append((self._filter(kernel, maxout.get_param("b").T.ravel()), gain, shift))

        softmax = pipes["tagger"].model.get_ref("softmax")
        self.tagger = [torch.tensor(softmax.get_param(name), device=device) for name in "Wb"]
        if parse:
            # Two linear maps in a row; [slots, pieces, hidden] lets the parser take maxima of halves.
            project = pipes["parser"].model.get_ref("tok2vec").layers[-1]
            slots = pipes["parser"].model.get_ref("lower").get_param("W").transpose(0, 2, 1, 3)
            self.project = self._filter(project.get_param("W")[:, None], project.get_param("b"))
            flat = slots.reshape(-1, 1, slots.shape[-1])
            self.slots = self._filter(flat, np.zeros(len(flat), np.float32))

    def _filter(self, kernel: np.ndarray, bias: np.ndarray) -> tuple[Tensor, Tensor]:
        weight = torch.tensor(kernel)[:, None].permute(0, 3, 1, 2)  # [out, in, 1, window]
        placed = self.device, self.dtype
        return weight.to(*placed, memory_format=torch.channels_last), torch.tensor(bias).to(*placed)

    def _convolve(self, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        image = rows.to(self.dtype)[None, None].permute(0, 3, 1, 2)
        return F.conv2d(image, weight, bias, padding=(0, weight.shape[3] // 2)).permute(0, 2, 3, 1)[0, 0]

    def encode(self, rows: Tensor) -> Tensor:
        """[rows, width] embeddings to contextual vectors, in place."""
        rows, width = rows.to(self.device), rows.shape[1]
        for convolution, gain, shift in self.layers:
            best, *others = self._convolve(rows, *convolution).split(width, dim=1)
            for piece in others:
                best = torch.maximum(best, piece)
            rows += F.layer_norm(best.float(), (width,), gain, shift, LAYER_NORM_EPSILON)
        return rows

    def tags(self, rows: Tensor) -> np.ndarray:
        return F.linear(rows, *self.tagger).cpu().numpy().argmax(axis=1)

    def parser_features(self, rows: Tensor) -> np.ndarray:
        """[rows, slots × pieces × hidden]: what each token adds to the hidden layer from each slot."""
        return self._convolve(self._convolve(rows, *self.project), *self.slots).float().contiguous().cpu().numpy()
