"""Getting the most from this processor."""

import functools

import torch
import torch.nn.functional as F

MIN_CONVOLVED_ROWS = 256
FOR_ONEDNN = (2, 1)  # a dilation that does nothing; without one, a single thread gets a slower 1 × 1 convolution


@functools.cache
def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@functools.cache
def has_bf16(device: str = "cpu") -> bool:
    """Whether this kind of device multiplies bfloat16 natively. Emulated, it is slower than float32."""
    if device != "cpu":
        return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return any(features.get(name, False) for name in ("avx512_bf16", "amx_bf16"))


@functools.cache
def _has_avx512() -> bool:
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def linear(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """`F.linear`. As a 1 × 1 convolution it goes to oneDNN, which unlike MKL uses an AMD processor's AVX-512."""
    if not (rows.is_cpu and len(rows) >= MIN_CONVOLVED_ROWS and _has_avx512()):
        return F.linear(rows, weight, bias)
    image = rows[None, None].permute(0, 3, 1, 2)
    product = F.conv2d(image, weight[:, :, None, None], bias, dilation=FOR_ONEDNN)
    return product.permute(0, 2, 3, 1).reshape(len(rows), -1)
