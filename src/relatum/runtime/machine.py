"""What can be asked of this machine without importing PyTorch."""

import ctypes
import functools
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # of glibc's mallopt
LARGEST_REUSED = 32 << 20  # bytes; glibc allows no more


@functools.cache
def has_gpu() -> bool:
    """PyTorch is asked only where there is a driver."""
    try:
        ctypes.CDLL("nvcuda.dll" if platform.system() == "Windows" else "libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def keep_freed_memory(keep: bool) -> None:
    """glibc hands a step's freed tensors back to the system, and the next step faults them in again,
    page by page. For a transformer that is a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1 if keep else 2 * LARGEST_REUSED)
        if not keep:
            libc.malloc_trim(0)
