"""Loads the compiled binding, and gives it the package's runtime."""

import atexit
import os
from typing import Any

import torch

from .._default import default_runtime
from ..torch_build import find_library


def call(name: str, *arguments: object) -> Any:
    """Calls a function of library.cpp. It is an operator only in form, so tracers must miss it."""
    with torch._C.DisableTorchFunction(), torch._C._DisableTorchDispatch():
        return getattr(torch.ops.axle, name)(*arguments)


def _attach() -> None:
    if not call("is_started"):
        call("attach", default_runtime().handle)


def _load() -> None:
    taken_by = torch._C._get_privateuse1_backend_name()
    if taken_by != "privateuseone":
        raise ImportError(f'PyTorch has room for one added device, and has "{taken_by}" already')
    # What can fail comes first, since PyTorch forgets no device.
    library = find_library()
    default_runtime()
    torch.ops.load_library(str(library))
    torch.utils.rename_privateuse1_backend("axle")
    _attach()
    os.register_at_fork(after_in_child=_attach)
    atexit.register(call, "await_launches_at_exit")


_load()
