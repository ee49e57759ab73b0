"""torch.autocast("axle"), which casts the operators that it casts for CUDA, to the same types."""

from collections.abc import Callable
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

_KEY = torch.DispatchKey.AutocastPrivateUse1

# PyTorch tells which operators it casts, but not how. Those in neither set run in float32.
_NARROWED = {
    *("addbmm", "addmm", "addmv", "addr", "baddbmm", "bmm", "matmul", "mm", "mv"),
    *("chain_matmul", "einsum", "linalg_multi_dot", "linalg_vecdot", "linear", "prelu"),
    *("_convolution", "convolution", "conv1d", "conv2d", "conv3d", "conv_tbc"),
    *("conv_transpose1d", "conv_transpose2d", "conv_transpose3d"),
    *("_thnn_fused_gru_cell", "gru_cell", "_thnn_fused_lstm_cell", "lstm_cell"),
    *("rnn_relu_cell", "rnn_tanh_cell", "scaled_dot_product_attention"),
}
_PROMOTED = {
    *("addcdiv", "addcmul", "atan2", "bilinear", "cross", "dot", "grid_sampler", "index_put"),
    *("scatter_add", "tensordot", "vdot"),
}


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def is_bf16_supported() -> bool:
    return True


def _can_cast(value: object) -> bool:
    return (
        isinstance(value, torch.Tensor)
        and value.device.type == "axle"
        and value.is_floating_point()
        and value.dtype != torch.float64
    )


def _dtype_for(name: str, arguments: object) -> torch.dtype:
    narrow = torch.get_autocast_dtype("axle")
    if name in _PROMOTED:
        all_narrow = all(leaf.dtype == narrow for leaf in tree_leaves(arguments) if _can_cast(leaf))
        return narrow if all_narrow else torch.float32
    return narrow if name in _NARROWED else torch.float32


def _casting(name: str, overload: str) -> Callable[..., Any]:
    def call(*positional: object, **named: object) -> Any:
        arguments = positional, named
        with torch._C._ExcludeDispatchKeyGuard(torch.DispatchKeySet(_KEY)):
            dtype = _dtype_for(name, arguments)
            positional, named = tree_map(lambda x: x.to(dtype) if _can_cast(x) else x, arguments)
            return getattr(getattr(torch.ops.aten, name), overload)(*positional, **named)

    return call


_others = torch.library.Library("_", "IMPL")
_others.fallback(torch.library.fallthrough_kernel, _KEY.name)

_library = torch.library.Library("aten", "IMPL")
for _operator in torch._C._dispatch_get_registrations_for_dispatch_key("AutocastCUDA"):
    _space, _, _full_name = _operator.partition("::")
    if _space == "aten":
        _name, _, _overload = _full_name.partition(".")
        _library.impl(_full_name, _casting(_name, _overload or "default"), _KEY.name)
