"""PyTorch's streams, also as the package's own."""

import contextlib
import ctypes

import torch

from .._default import default_runtime
from .._native import Stream
from ._devices import DeviceLike, get_device_name, to_device

_CAPSULE_NAME = b"axle_stream"  # a capsule keeps a pointer to these bytes
_new_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))
_borrowed: dict[torch.Stream, Stream] = {}


def default_stream(device: DeviceLike = None) -> torch.Stream:
    current = torch.accelerator.current_stream(to_device(device))
    return torch.Stream(
        stream_id=0, device_index=current.device_index, device_type=current.device_type
    )


def stream(stream: torch.Stream | None) -> contextlib.AbstractContextManager[object]:
    """Makes it the current stream inside a `with`. None changes nothing."""
    return contextlib.nullcontext() if stream is None else stream


def _borrow(source: torch.Stream) -> Stream:
    device = default_runtime().device(get_device_name(source.device))
    if source not in _borrowed or _borrowed[source].closed:
        capsule = _new_capsule(source.native_handle, _CAPSULE_NAME, None)
        _borrowed[source] = Stream.from_capsule(device, capsule)
    return _borrowed[source]


def borrow_stream(source: torch.Stream | DeviceLike = None) -> Stream:
    """That stream, or that device's current one, as an axle.Stream. What is queued on it is in
    order with PyTorch's operators."""
    if isinstance(source, torch.Stream):
        return _borrow(source)
    return _borrow(torch.accelerator.current_stream(to_device(source)))
