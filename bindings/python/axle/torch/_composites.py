"""Operators that torch.nn expects of every added device, and that cannot fall back.

The cells of LSTM and GRU are written with other operators and registered above autograd, which so
finds their gradients. Each also returns a workspace, which only a backward of its own would read.
"""

import torch
from torch import Tensor


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


def _lstm_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    gates = _biased(input_gates, input_bias) + _biased(hidden_gates, hidden_bias)
    admit, keep, candidate, emit = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + admit.sigmoid() * candidate.tanh()
    return emit.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    input_gates: Tensor,
    hidden_gates: Tensor,
    hidden: Tensor,
    input_bias: Tensor | None = None,
    hidden_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    of_input = _biased(input_gates, input_bias).chunk(3, 1)
    of_hidden = _biased(hidden_gates, hidden_bias).chunk(3, 1)
    reset = (of_input[0] + of_hidden[0]).sigmoid()
    update = (of_input[1] + of_hidden[1]).sigmoid()
    candidate = (of_input[2] + reset * of_hidden[2]).tanh()
    return candidate + update * (hidden - candidate), hidden.new_empty(0)


_library = torch.library.Library("aten", "IMPL")
for _key in ("AutogradPrivateUse1", "PrivateUse1"):  # inference mode skips the first
    _library.impl("_thnn_fused_lstm_cell", _lstm_cell, _key)
    _library.impl("_thnn_fused_gru_cell", _gru_cell, _key)

# TransformerEncoder asks this before it turns to nested tensors, which the device lacks.
_library.impl("_nested_tensor_from_mask_left_aligned", lambda *_: False, "PrivateUse1")
