"""Tensors and streams that PyTorch shares with the package, through DLPack."""

import axle
import axle.torch
import numpy
import pytest
import torch
from support import assert_same, held, held_briefly
from torch import accelerator


def in_axle(device):
    return axle.device(axle.torch.get_device_name(device))


def test_a_tensor_as_a_buffer(device):
    tensor = torch.arange(12.0, device=device).view(3, 4)[1:, ::2]
    buffer = axle.from_dlpack(tensor)
    assert buffer.device == in_axle(device)
    assert (buffer.address, buffer.shape, buffer.dtype) == (tensor.data_ptr(), (2, 2), "float32")
    assert buffer.strides == tensor.stride()


def test_a_buffer_keeps_its_tensor(device):
    before = accelerator.memory_allocated(device)
    buffer = axle.from_dlpack(torch.full((4,), 7, dtype=torch.uint8, device=device))
    torch.zeros(4, device=device)
    assert buffer.tobytes() == bytes([7] * 4)
    del buffer
    assert accelerator.memory_allocated(device) == before


def test_a_buffer_as_a_tensor(device):
    buffer = in_axle(device).alloc((2, 3), "float32")
    axle.copy(buffer, numpy.full((2, 3), -2, numpy.float32))
    tensor = torch.from_dlpack(buffer)
    assert tensor.data_ptr() == buffer.address
    # DLPack has a name of its own for the CPU's memory.
    assert tensor.device == (torch.device("cpu") if buffer.device.name == "cpu:0" else device)
    del buffer
    assert_same(tensor[1:] * tensor, torch.full((2, 3), 4.0))


@pytest.mark.parametrize("name", ["opencl", "minimal", "mock"])
def test_a_buffer_outlives_the_work_on_its_dropped_tensor(name):
    device = axle.torch.find_device(name)
    values = numpy.arange(1 << 18, dtype=numpy.float32)
    tensor = torch.from_dlpack(axle.to_device(in_axle(device), values))
    with held_briefly(accelerator.current_stream(device)) as gate:
        copy = tensor.clone()
        del tensor
        assert gate.is_set()
    assert_same(copy, torch.from_numpy(values))


def test_a_host_function_may_drop_a_buffers_tensor():
    device = axle.torch.find_device("minimal")
    values = numpy.arange(1 << 18, dtype=numpy.float32)
    tensors = [torch.from_dlpack(axle.to_device(in_axle(device), values))]
    with held(accelerator.current_stream(device)):
        axle.torch.borrow_stream(device).call(tensors.clear)
        copy = tensors[0].clone()
    assert_same(copy, torch.from_numpy(values))


def test_a_borrowed_stream_is_in_order_and_does_not_wait(device):
    tensor = torch.empty(8, device=device)
    with held(accelerator.current_stream(device)):
        tensor.fill_(1)
        axle.torch.borrow_stream(device).fill(tensor[4:], 5.0)
        copy = tensor.clone()
    assert copy.tolist() == [1] * 4 + [5] * 4


def test_another_stream_gets_the_tensor_only_when_it_is_ready(device):
    tensor, result = torch.zeros(8, device=device), numpy.zeros(8, numpy.float32)
    stream = axle.Stream(in_axle(device))
    with held_briefly(accelerator.current_stream(device)):
        tensor.fill_(3)
        stream.copy(result, tensor)
        stream.sync()
        assert result.tolist() == [3] * 8


def test_a_kernel_of_ones_own():
    device = axle.torch.find_device("opencl")
    source = "kernel void square(global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }"
    kernel = axle.load_module(in_axle(device), source.encode(), format="opencl-c").kernel("square")
    tensor = torch.arange(4.0, device=device) + 1
    axle.torch.borrow_stream(device).launch(kernel, 4, 1, tensor)
    assert (tensor * 2).tolist() == [2, 8, 18, 32]


def test_other_consumers(device):
    tensor = torch.arange(6, device=device)[1::2]
    assert torch.from_dlpack(tensor).data_ptr() == tensor.data_ptr()
    assert numpy.from_dlpack(tensor, device="cpu").tolist() == [1, 3, 5]
    assert torch.ones(1).__dlpack_device__() == (1, 0)
    with pytest.raises(BufferError, match="negative"):
        torch._neg_view(tensor).__dlpack__()
