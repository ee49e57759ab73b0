"""One device, stream, memory and event API over every accelerator."""

from ._default import default_runtime, device, devices, load_backend
from ._native import Device, Error, Runtime, __version__
from ._paths import get_cmake_dir, get_include, get_library_dir, get_prefix

__all__ = [
    "Device",
    "Error",
    "Runtime",
    "__version__",
    "default_runtime",
    "device",
    "devices",
    "get_cmake_dir",
    "get_include",
    "get_library_dir",
    "get_prefix",
    "load_backend",
]
