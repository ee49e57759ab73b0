"""DLPack with PyTorch's CPU tensors."""

import ctypes
import weakref

import axle
import numpy as np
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


def test_a_negative_stride_is_refused_before_pytorch_aborts_on_it(cpu):
    with pytest.raises(BufferError, match="negative stride"):
        torch.from_dlpack(cpu.alloc((2, 2))[:, ::-1])


class Tensor(ctypes.Structure):
    """axle_tensor."""

    _fields_ = (
        *((name, ctypes.c_uint32) for name in ("struct_size", "flags")),
        *((name, ctypes.c_void_p) for name in ("device", "data")),
        *((name, ctypes.c_uint32) for name in ("kind", "dtype", "ndim", "reserved")),
        *((name, ctypes.POINTER(ctypes.c_int64)) for name in ("shape", "strides")),
    )


def capsule_call(name, result, *params):
    return ctypes.PYFUNCTYPE(result, *params)((f"PyCapsule_{name}", ctypes.pythonapi))


@pytest.mark.parametrize("library", [np, torch])
@pytest.mark.parametrize(
    ("suffix", "name", "version"),
    [("", b"dltensor_versioned", (1, 0)), ("_legacy", b"dltensor", None)],
)
def test_the_c_library_borrows_and_lends(cpu_stream, library, suffix, name, version):
    def call(function, *args):
        c = ctypes.CDLL(f"{axle.get_library_dir()}/libaxle-dlpack.so.1")
        assert c[f"axle_dlpack_{function}{suffix}"](*args) == 0

    class Lender:
        def __dlpack__(self, **asked):
            call("export", ctypes.byref(tensor), release, None, ctypes.byref(lent))
            new = capsule_call("New", ctypes.py_object, *[ctypes.c_void_p] * 3)
            return new(lent, name, None)

        def __dlpack_device__(self):
            return 1, 0

    memory = np.arange(12, dtype="int16").reshape(3, 4).copy()
    alive, address = weakref.ref(memory), memory.ctypes.data
    capsule = library.asarray(memory).T[1:].__dlpack__(max_version=version)
    get = capsule_call("GetPointer", ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    borrowed, lent = ctypes.c_void_p(get(capsule, name)), ctypes.c_void_p()
    ctypes.pythonapi.PyCapsule_SetName(ctypes.py_object(capsule), used := b"used_" + name)
    del memory, capsule, used
    tensor, releases = Tensor(ctypes.sizeof(Tensor)), []
    call("import", None, borrowed, ctypes.byref(tensor))
    assert (tensor.data, tensor.shape[:2], tensor.strides[:2]) == (address + 2, [3, 3], [1, 4])

    release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(releases.append)
    back = library.from_dlpack(Lender())
    assert (back.dtype, back[0].tolist(), releases) == (library.int16, [1, 5, 9], [])
    del back
    assert releases == [None]

    with held(cpu_stream):
        call("delete", ctypes.c_void_p(cpu_stream.handle), borrowed)
        assert alive() is not None
    cpu_stream.sync()
    assert alive() is None
