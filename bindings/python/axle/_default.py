"""The runtime that a process gets without asking for one."""

import os

from ._native import Device, Runtime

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
