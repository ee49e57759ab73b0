"""Devices, under the names that PyTorch looks for in a device's module."""

import contextlib
import operator
from typing import TypeAlias

import torch

from .._default import default_runtime
from ._binding import call

DeviceLike: TypeAlias = torch.device | str | int | None


def to_device(device: DeviceLike) -> torch.device:
    """None and "axle" are the current device. The result has an index, and exists."""
    if isinstance(device, str):
        device = torch.device(device)
    if isinstance(device, torch.device):
        if device.type != "axle":
            raise ValueError(f'device must be one of the type "axle", not "{device}"')
        device = device.index
    if device is None:
        device = current_device()
    if not isinstance(device, int):
        raise TypeError(f"device must be a torch.device, str or int, not {type(device).__name__}")
    if not 0 <= device < device_count():
        raise ValueError(f"device must be from 0 to {device_count() - 1}, not {device}")
    return torch.device("axle", device)


def device_count() -> int:
    """The first call starts every backend, and fixes the list."""
    return int(call("device_count"))


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    return bool(call("is_started") and not call("is_in_bad_fork"))


def get_device_name(device: DeviceLike = None) -> str:
    """Axle's name for it, such as "opencl:0"."""
    return str(call("device_name", to_device(device)))


def find_device(name: str) -> torch.device:
    """PyTorch's device for Axle's "cuda:1" or "opencl"."""
    full_name = default_runtime().device(name).name
    for index in range(device_count()):
        if get_device_name(index) == full_name:
            return torch.device("axle", index)
    raise ValueError(
        f"{full_name} is not among PyTorch's devices: its backend was added after they were "
        "counted, or starts only when AXLE_DEVICE names it"
    )


def current_device() -> int:
    return int(torch.accelerator.current_device_index())


def set_device(device: DeviceLike) -> None:
    torch.accelerator.set_device_index(to_device(device))


def device(device: DeviceLike) -> contextlib.AbstractContextManager[None]:
    """Makes it the current device inside a `with`. None and -1 change nothing."""
    index = None if device is None or device == -1 else to_device(device).index
    context: contextlib.AbstractContextManager[None] = torch.accelerator.device_index(index)
    return context


def set_memory_limit(limit: int | None, device: DeviceLike = None) -> None:
    """Bounds the bytes that PyTorch reserves on the device. None lifts the limit."""
    if limit is not None and not 0 < operator.index(limit) < 2**63:
        raise ValueError(f"limit must be None or a positive number of bytes, not {limit}")
    call("set_memory_limit", to_device(device), limit or 0)
