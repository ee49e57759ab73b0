"""DLPack with PyTorch's CPU tensors."""

import axle
import pytest
import torch
from support import allocated, held, load, read
from torch.utils import dlpack


@pytest.mark.parametrize(
    "dtype",
    [
        torch.bool,
        torch.uint8,
        torch.int64,
        torch.float16,
        torch.bfloat16,
        torch.complex128,
        torch.float8_e4m3fn,
        torch.float8_e5m2,
    ],
)
def test_both_ways_without_a_copy(cpu, dtype):
    tensor = torch.arange(12).reshape(3, 4).to(dtype).T[1:]
    for source in (tensor, dlpack.to_dlpack(tensor)):
        buffer = axle.from_dlpack(source)
        assert (f"torch.{buffer.dtype}", buffer.shape, buffer.strides) == (
            str(dtype),
            (3, 3),
            (1, 4),
        )
        for back in (torch.from_dlpack(buffer), torch.from_dlpack(buffer.__dlpack__())):
            assert (back.dtype, back.stride(), back.data_ptr()) == (
                dtype,
                (1, 4),
                tensor.data_ptr(),
            )
    assert torch.from_dlpack(cpu.alloc(2, dtype)).dtype == dtype


def test_kernels_and_copies_take_tensors_and_keep_them(runtime, cpu, cpu_stream):
    y = torch.ones(1000)
    with held(cpu_stream):
        cpu_stream.launch(load(cpu, "axpy"), 8, 128, 2, torch.arange(1000.0), y, 1000)
        torch.full((1000,), -1.0)  # it would get the freed memory
    cpu_stream.sync()
    assert torch.equal(y, 2 * torch.arange(1000.0) + 1)
    assert read(axle.to_device(runtime.device("opencl"), y[:6:2])) == [1, 5, 9]


def test_a_tensor_keeps_a_buffer_and_waits_for_its_work(cpu, cpu_stream):
    before = allocated(cpu)
    buffer = cpu_stream.alloc(1 << 20, "float32")
    cpu_stream.fill(buffer, 0.5)
    tensor = torch.from_dlpack(buffer)
    del buffer
    assert tensor.sum() == 1 << 19
    assert allocated(cpu) > before
    del tensor
    assert allocated(cpu) == before


def test_pytorchs_refusal_names_the_argument(cpu, cpu_stream):
    with pytest.raises(BufferError, match=r"argument 1 \(x\) of axpy: .*detach"):
        cpu_stream.launch(load(cpu, "axpy"), 1, 1, 2, torch.ones(1, requires_grad=True), None, 0)
