"""Transformers in OpenVINO. Once converted, a model opens in a second, without PyTorch or transformers."""

import functools
import logging
import os
import sys
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from relatum.backbones.tokens import Inputs

log = logging.getLogger(__name__)
NETWORK = "network.xml"
MAX_ERROR = {"fp32": 0.01, "bf16": 0.1}  # the length of the outputs' difference, as a share of theirs


@functools.cache
def _openvino() -> Any:
    # With this module, importing OpenVINO reports to Google Analytics. Without it, OpenVINO uses a stub.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino

    return openvino


@functools.cache
def _core() -> Any:
    return _openvino().Core()


def cpu_precision() -> str:
    return "bf16" if "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES") else "fp32"


class OpenVinoBackend:
    def __init__(self, folder: Path) -> None:
        options = {"INFERENCE_PRECISION_HINT": cpu_precision().replace("fp", "f"), "ENABLE_CPU_PINNING": False}
        threads = os.environ.get("OMP_NUM_THREADS", "")  # as a worker among several is given
        options["INFERENCE_NUM_THREADS"] = int(threads) if threads.isdecimal() else 0
        self._compiled, self._lock = _core().compile_model(folder / NETWORK, "CPU", options), threading.Lock()

    def __call__(self, inputs: Inputs) -> np.ndarray:
        with self._lock:
            return np.asarray(self._compiled(dict(inputs))[0])


def convert(model: Any, trials: Sequence[Inputs], folder: Path) -> None:
    """Write the model in OpenVINO's format, unless it cannot be converted or then answers the `trials` otherwise."""
    import torch

    from relatum.backbones.pretrained import as_tensors

    class FirstOutput(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: torch.Tensor) -> Any:
            return self.model(**dict(zip(trials[0], tensors, strict=True)))[0]

    network, examples = FirstOutput().eval(), [tuple(as_tensors(trial, "cpu").values()) for trial in trials]
    shapes = tuple(
        {n: torch.export.Dim.AUTO for n, size in enumerate(tensor.shape) if size > 1} for tensor in examples[0]
    )
    try:
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            converted = _openvino().convert_model(torch.export.export(network, examples[0], dynamic_shapes=(shapes,)))
            for port, name in zip(converted.inputs, trials[0], strict=True):
                port.get_tensor().set_names({name})
            _openvino().save_model(converted, folder / NETWORK)
            backend = OpenVinoBackend(folder)
            for trial, example in zip(trials, examples, strict=True):
                expected = network(*example).numpy()
                error = np.linalg.norm(backend(trial) - expected) / np.linalg.norm(expected)
                if not error <= MAX_ERROR[cpu_precision()]:
                    raise ValueError(f"its outputs differ by {error:.1%}")
    except Exception as error:  # each architecture may fail in its own way, and PyTorch can still run it
        log.warning("PyTorch runs this model, as OpenVINO does not: %s", str(error).strip().partition("\n")[0])
        for path in folder.glob("network.*"):
            path.unlink()
