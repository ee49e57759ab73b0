"""The runtime that a process gets without asking for one."""

import os

from ._loading import require_device
from ._native import Buffer, Device, Runtime, Stream

# Of two threads that make one, setdefault picks a winner without a lock that a fork could inherit.
_runtimes: dict[None, Runtime] = {}
os.register_at_fork(after_in_child=_runtimes.clear)


def default_runtime() -> Runtime:
    """Made on first use, and anew in a forked child."""
    return _runtimes.get(None) or _runtimes.setdefault(None, Runtime())


def device(name: str | None = None) -> Device:
    """A device such as "cpu" or "cuda:1". None is AXLE_DEVICE, else the best one."""
    return default_runtime().device(name)


def devices() -> list[Device]:
    """All devices. This starts every backend."""
    return default_runtime().devices()


def load_backend(path: str | os.PathLike[str]) -> str:
    """Adds a plugin to the default runtime, and gives its backend's name."""
    return default_runtime().load_backend(path)


def copy(dst: object, src: object) -> None:
    """Waits for the queued work of each Buffer, and copies between any devices and the host."""
    default_runtime().copy(dst, src)


def as_buffer(source: object, /, *, stream: Stream | None = None) -> Buffer:
    """A Buffer over an object with the buffer protocol or DLPack, without a copy."""
    return default_runtime().as_buffer(source, stream=stream)


def from_dlpack(source: object, /, *, stream: Stream | None = None) -> Buffer:
    """A Buffer over a DLPack tensor, ready for the stream, or without one ready now."""
    return default_runtime().from_dlpack(source, stream=stream)


def to_device(device: Device, source: object) -> Buffer:
    """A copy on the device, with the same shape and dtype. It blocks, as copy() does."""
    require_device(device)
    original = device.runtime.as_buffer(source)
    result = device.alloc(original.shape, original.dtype)
    device.runtime.copy(result, original)
    return result
