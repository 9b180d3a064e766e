"""Getting the most from this processor."""

import functools

import torch
import torch.nn.functional as F

MIN_CONVOLVED_ROWS = 256


@functools.cache
def has_bf16() -> bool:
    """Whether the CPU multiplies bfloat16 natively. Emulated, it is slower than float32."""
    features = torch.cpu.get_capabilities()
    return any(features.get(name, False) for name in ("avx512_bf16", "amx_bf16"))


def linear(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    """`F.linear`. As a 1 × 1 convolution it goes to oneDNN, which on AMD processors is twice as fast as MKL."""
    if rows.device.type != "cpu" or len(rows) < MIN_CONVOLVED_ROWS:
        return F.linear(rows, weight, bias)
    image = rows[None, None].permute(0, 3, 1, 2)
    return F.conv2d(image, weight[:, :, None, None], bias).permute(0, 2, 3, 1).reshape(len(rows), -1)
