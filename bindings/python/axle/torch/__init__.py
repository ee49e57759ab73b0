"""Importing this makes Axle's devices PyTorch's "axle:0", "axle:1" and so on, in the order of
`axle info`. The module is also `torch.axle`."""

import sys

import torch
from torch import Event, Stream
from torch.accelerator import (
    current_stream,
    empty_cache,
    max_memory_allocated,
    max_memory_reserved,
    memory_allocated,
    memory_reserved,
    memory_stats,
    reset_accumulated_memory_stats,
    reset_peak_memory_stats,
    set_stream,
    synchronize,
)
from torch.accelerator import get_memory_info as mem_get_info

from . import _binding, _composites, _dlpack  # noqa: F401
from ._autocast import get_amp_supported_dtype, is_bf16_supported
from ._devices import (
    current_device,
    device,
    device_count,
    find_device,
    get_device_name,
    is_available,
    is_initialized,
    set_device,
    set_memory_limit,
)
from ._fallbacks import fallback_counts, set_fallback_mode
from ._random import (
    _is_in_bad_fork,
    get_rng_state,
    get_rng_state_all,
    initial_seed,
    manual_seed,
    manual_seed_all,
    seed,
    seed_all,
    set_rng_state,
    set_rng_state_all,
)
from ._streams import borrow_stream, default_stream, stream

__all__ = [
    "Event",
    "Stream",
    "_is_in_bad_fork",
    "borrow_stream",
    "current_device",
    "current_stream",
    "default_stream",
    "device",
    "device_count",
    "empty_cache",
    "fallback_counts",
    "find_device",
    "get_amp_supported_dtype",
    "get_device_name",
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_accumulated_memory_stats",
    "reset_peak_memory_stats",
    "seed",
    "seed_all",
    "set_device",
    "set_fallback_mode",
    "set_memory_limit",
    "set_rng_state",
    "set_rng_state_all",
    "set_stream",
    "stream",
    "synchronize",
]

_initialized = True  # else torch.utils.checkpoint does not restore the generators

torch._register_device_module("axle", sys.modules[__name__])
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
