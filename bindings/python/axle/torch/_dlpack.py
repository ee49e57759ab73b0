"""DLPack for tensors on these devices, where "axle:N" is (kDLExtDev, N).

PyTorch exports them so, but its __dlpack_device__ does not know a device that has been renamed,
and its __dlpack__ orders streams only for CUDA.
"""

import functools
from typing import Any

import torch
from torch.utils.dlpack import DLDeviceType

_NO_SYNC = -1
_find_device = torch.Tensor.__dlpack_device__
_export = torch.Tensor.__dlpack__


@functools.wraps(_find_device)
def _dlpack_device(self: torch.Tensor) -> Any:
    if self.device.type == "axle":
        return DLDeviceType.kDLExtDev, self.device.index
    return _find_device(self)


@functools.wraps(_export)
def _dlpack(self: torch.Tensor, *, stream: Any = _NO_SYNC, **options: Any) -> Any:
    is_ours = self.device.type == "axle"
    if is_ours and self.is_neg():
        raise BufferError("Can't export tensors with the negative bit set")
    capsule = _export(self, stream=stream, **options)
    if is_ours and stream != _NO_SYNC:
        # Only the host waits, since an unknown number cannot be trusted to be a stream.
        current = torch.accelerator.current_stream(self.device)
        if stream != current.native_handle:
            current.synchronize()
    return capsule


torch.Tensor.__dlpack_device__ = _dlpack_device
torch.Tensor.__dlpack__ = _dlpack
